"""Clients that run a query and return a table."""

from imbal_audit.interpret import builtins
from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.semantics.arrays.reshaping import keep
from imbal_audit.semantics.stores.settings import handle
from imbal_audit.semantics.tables.sources import fetch

_RESULT = Type(
    "duckdb.DuckDBPyRelation", "array", [Entry("df fetchdf result to_dataframe to_df", keep)], is_sealed=True
)
_RUN = Entry("execute query query_and_wait sql", fetch, "query", _RESULT.name)
_CONNECTION = Type("duckdb.DuckDBPyConnection", "handle", [_RUN])
LIBRARIES = [
    Library("duckdb", [_RUN, Entry("connect", handle, returns=_CONNECTION.name)], [_CONNECTION, _RESULT]),
    Library("google", [Entry("bigquery.Client", handle, returns=_CONNECTION.name)]),
    Library("pandas_gbq awswrangler", [Entry("read_gbq read_sql_query", fetch, "query_or_table|sql:query")]),
    Library("sqlalchemy", [Entry("text", builtins.same)]),
]
