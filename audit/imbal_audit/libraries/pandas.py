"""pandas."""

from imbal_audit.libraries.table import Library, table

_FUNCTIONS = {
    "read table": "read_csv read_feather read_json read_orc read_parquet read_sas read_table",
    "read table sheets": "read_excel read_hdf",
    "read": "read_pickle",
    "data-set": "read_gbq read_sql read_sql_query read_sql_table",
    "write": "to_pickle",
    "table": "DataFrame from_dict from_records",
    "keep": "Categorical cut Index qcut Series to_datetime to_numeric",
    "keep table encoded": "get_dummies",
    "keep coded": "factorize",
    "concatenate": "concat",
    "merge": "merge",
    "cross-table": "crosstab",
    "summary": "*",
}
_METHODS = {
    "keep table": """bfill convert_dtypes drop_duplicates dropna ffill fillna infer_objects interpolate eval
        reset_index select_dtypes set_axis set_index sort_index to_frame""",
    "keep": "abs add as_matrix compute div mask mul replace sub to_list to_numpy lower strip transform",
    "rename": "rename",
    "take": "filter reindex",
    "take-column": "get pop",
    "drop": "difference drop",
    "query": "query",
    "end": "head tail",
    "sample": "sample",
    "group": "groupby",
    "one-group": "get_group",
    "apply": "apply applymap map pipe",
    "append pairwise": "_append append union",
    "merge": "join merge",
    "assign": "assign",
    "insert": "insert",
    "where": "where",
    "sort": "nlargest nsmallest sort_values",
    "best-position": "idxmax idxmin",
    "comparison Equal": "eq isin",
    "comparison NotEqual": "ne",
    "comparison GreaterThan": "ge gt",
    "comparison LessThan": "le lt",
    "cross-table": "crosstab",
    "counter": "unique",
    "tally": "value_counts",
    "write sheets": "to_excel to_hdf",
    "write": "to_csv to_feather to_json to_parquet to_pickle",
    "summary": """agg corr count describe duplicated isna isnull items keys memory_usage mode notna notnull nunique
        quantile size skew to_dict to_markdown to_string""",
}
_ARROW = {"read table": "read_csv read_table", "write": "write_csv write_table", "keep": "from_pandas"}
LIBRARIES = [Library("pyarrow", table(_ARROW)), Library("pandas cudf dask modin", table(_FUNCTIONS), table(_METHODS))]
