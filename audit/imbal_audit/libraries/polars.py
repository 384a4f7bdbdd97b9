"""polars."""

from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.semantics.arrays import comparisons, frames, grouping, reductions, sampling, statistics, subsets
from imbal_audit.semantics.arrays.reshaping import Concatenate, Keep, keep, named_values
from imbal_audit.semantics.stores.files import Read, Write
from imbal_audit.semantics.stores.tables import WriteTable
from imbal_audit.semantics.tables import expressions, relations, sources, windows
from imbal_audit.semantics.tables.expressions import Express, OnItsTable, Operation
from imbal_audit.semantics.unknown import summary

_TABLE, _COLUMN = "polars.DataFrame", "polars.Expr"


def _formula(names: str, operation: Operation) -> Entry:
    return Entry(names, Express(operation, _TABLE), returns=_COLUMN)


_EXPRESSION = Type(
    _COLUMN,
    "handle",
    [
        _formula("mean median", expressions.mean),
        _formula("diff pct_change rolling_mean rolling_sum shift", windows.neighbour),
        _formula("over", windows.over),
        _formula("otherwise then", expressions.unchanged),
        _formula("*", expressions.method),
    ],
)
_FRAME = Type(
    _TABLE,
    "array",
    [
        Entry("cast collect drop_nulls lazy rechunk rows to_dicts to_pandas to_series with_row_index", Keep("table")),
        Entry("select", OnItsTable(subsets.listed_columns)),
        Entry("to_dummies", Keep("table", "encoded")),
        Entry("with_columns", OnItsTable(frames.assign)),
        Entry("filter", OnItsTable(subsets.filter_), "predicates:key"),
        Entry("agg", OnItsTable(relations.of_each_group)),
        Entry("fill_nan fill_null", statistics.fill),
        Entry("alias", expressions.renamed),
        Entry("is_in", comparisons.is_in, "other"),
        Entry("is_between", comparisons.RowTest(is_of_bounds=True)),
        Entry("drop_in_place", subsets.pop),
        Entry("get_column", subsets.take_column),
        Entry("group_by", grouping.group, "by:key"),
        Entry("partition_by", grouping.each_group, "by:key"),
        Entry("map_groups", grouping.Apply(), "function"),
        Entry("sample", sampling.Sample(), "n:size * fraction with_replacement:replace"),
        Entry("limit", subsets.End(), "n:size"),
        Entry("slice", subsets.slice_, "offset:start length:size"),
        Entry("vstack", Concatenate(), "other"),
        Entry("hstack", Concatenate("across"), "columns:other"),
        Entry("write_database", WriteTable(), "table_name:table"),
        Entry("sink_csv sink_parquet write_csv write_ipc write_parquet", Write(), "file|path:path"),
    ],
    [Entry("height", reductions.shape)],
)
_FUNCTIONS = [
    Entry("read_csv read_ipc read_parquet scan_csv scan_ipc scan_parquet", Read("table"), "source:path"),
    Entry("read_database read_database_uri", sources.fetch, "query"),
    Entry("DataFrame LazyFrame", frames.table, "data schema:columns"),
    Entry("from_arrow from_dict from_dicts from_numpy from_pandas from_records", keep),
    Entry("Series", named_values, "name values:value"),
    Entry("concat", Concatenate(), "_ * how:axis"),
    _formula("col when", expressions.named_column),
    _formula("mean median", expressions.mean),
    Entry("*", summary),
]
LIBRARIES = [Library("polars", _FUNCTIONS, [_FRAME, _EXPRESSION], aliases={"pl": "polars"}, offers="rows")]
