"""polars."""

from imbal_audit.libraries.table import Library, table

_FUNCTIONS = {
    "read table": "read_csv read_ipc read_parquet scan_csv scan_ipc scan_parquet",
    "table": "DataFrame LazyFrame",
    "keep": "from_numpy from_pandas",
    "named-column": "Series",
    "concatenate": "concat",
    "take-column": "col",
    "summary": "*",
}
_METHODS = {
    "keep table": "cast collect drop_nulls fill_nan fill_null lazy select to_pandas to_series with_row_index",
    "keep table encoded": "to_dummies",
    "assign": "with_columns",
    "take-column": "get_column",
    "group": "group_by",
    "apply": "map_groups",
    "end": "limit",
    "slice": "slice",
    "concatenate pairwise": "vstack",
    "concatenate pairwise across": "hstack",
    "write": "sink_csv sink_parquet write_csv write_ipc write_parquet",
}
LIBRARIES = [Library("polars", table(_FUNCTIONS), table(_METHODS))]
