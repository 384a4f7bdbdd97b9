"""pandas, and the libraries that mirror it."""

from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.semantics.arrays import (
    arithmetic,
    comparisons,
    frames,
    grouping,
    indexing,
    reductions,
    reshaping,
    running,
    sampling,
    statistics,
    subsets,
)
from imbal_audit.semantics.arrays.comparisons import Operator
from imbal_audit.semantics.arrays.reshaping import Keep, keep
from imbal_audit.semantics.scoring.metrics import cross_table
from imbal_audit.semantics.stores.files import Read, Write
from imbal_audit.semantics.stores.settings import as_records
from imbal_audit.semantics.stores.tables import WriteTable, read_table
from imbal_audit.semantics.tables.sources import fetch
from imbal_audit.semantics.unknown import summary

_SOURCE = "filepath_or_buffer|path|path_or_buf|io:path"
_FRAME = Type(
    "pandas.DataFrame",
    "array",
    [
        Entry(
            "bfill convert_dtypes dropna explode ffill infer_objects interpolate sort_index to_frame",
            Keep("table"),
        ),
        Entry("reset_index", reshaping.renumber),
        Entry("drop_duplicates", subsets.distinct_rows, "subset:columns * keep:how inplace"),
        Entry("add_prefix add_suffix eval select_dtypes set_axis set_index", subsets.some_columns, "* inplace"),
        Entry("abs compute lower pow rename_axis strip", keep),
        Entry("as_matrix to_list to_numpy", Keep("bare")),
        Entry("add clip fillna mask replace", statistics.fill, "* inplace"),
        Entry("mul multiply", arithmetic.Scale("Multiply"), "other"),
        Entry("div divide", arithmetic.Scale("Divide"), "other"),
        Entry("sub subtract", running.subtract),
        Entry("transform", statistics.per_group),
        Entry("agg aggregate", statistics.aggregate),
        Entry("kurt kurtosis median mode quantile sem skew std var", statistics.Summarise()),
        Entry("corr corrwith", statistics.Summarise(relates_columns=True)),
        Entry("cummax cummin cumprod cumsum", running.Running(is_a_total=True)),
        Entry("diff ewm expanding pct_change rolling", running.Running(), "* closed"),
        Entry("shift", running.Running(is_a_lag=True)),
        Entry("cumcount", running.position_in_group),
        Entry("rename", frames.rename, "mapper:columns * columns inplace"),
        Entry("filter", subsets.filter_, "items|arg:key * like|regex:columns axis"),
        Entry("reindex", subsets.take, "labels:key * index:key axis columns"),
        Entry("get", subsets.take_column),
        Entry("remove", subsets.remove_name),
        Entry("pop", subsets.pop),
        Entry("drop difference", subsets.drop, "labels|other:key axis * index:key columns inplace"),
        Entry("at_time between_time truncate xs", subsets.rows_by_label),
        Entry("query", subsets.query),
        Entry("head nth", subsets.End(), "n:size"),
        Entry("tail", subsets.End(is_last=True), "n:size"),
        Entry("sample", sampling.Sample(), "n:size frac:fraction replace weights"),
        Entry("groupby", grouping.group, "by:key"),
        Entry("get_group", grouping.one_group),
        Entry("apply", grouping.Apply(takes_columns=True), "func:function axis"),
        Entry("applymap map", grouping.Apply(), "func|arg:function"),
        Entry("pipe", grouping.pipe),
        Entry("_append append union", frames.append, "other|to_append:other"),
        Entry("merge", frames.Merge("inner"), "right:other how on:key"),
        Entry("join", frames.Merge("left"), "other on:key how"),
        Entry("assign", frames.assign),
        Entry("insert", frames.insert, "_ column:key value"),
        Entry("where", reshaping.where),
        Entry("sort_values", reductions.sort, "* key:function inplace"),
        Entry("nsmallest", reductions.bottom),
        Entry("nlargest", reductions.top),
        Entry("idxmax", reductions.BestPosition(is_highest=True), "axis"),
        Entry("idxmin", reductions.BestPosition(), "axis"),
        Entry("isin", comparisons.is_in, "values:other"),
        Entry("between", comparisons.RowTest(is_of_bounds=True)),
        Entry("contains endswith fullmatch match startswith", comparisons.RowTest()),
        Entry("eq", Operator("Equal"), "other"),
        Entry("ne", Operator("NotEqual"), "other"),
        Entry("ge gt", Operator("GreaterThan"), "other"),
        Entry("le lt", Operator("LessThan"), "other"),
        Entry("unique", reductions.distinct),
        Entry("value_counts", statistics.frequencies, "* normalize:fraction"),
        Entry("items", statistics.pairs),
        Entry("isna isnull", statistics.Flags(are_gaps=True)),
        Entry("duplicated notna notnull", statistics.Flags()),
        Entry("pivot_table", statistics.pivot, "values:columns _ columns:key aggfunc:function"),
        Entry("to_excel to_hdf", Write(), "excel_writer|path_or_buf:path sheet_name|key:sheet"),
        Entry("to_dict", as_records),
        Entry("to_gbq to_sql", WriteTable(), "name|destination_table:table * schema:subset"),
        Entry("to_csv to_feather to_json to_parquet to_pickle", Write(), "path|path_or_buf:path"),
        Entry("count", reductions.length),
        Entry("describe keys memory_usage nunique size to_markdown to_string", summary),
    ],
    [
        Entry("at iat iloc ix loc", indexing.locator),
        Entry("array cat dt str", reshaping.view),
        Entry("values", reshaping.values),
        Entry("index", reshaping.row_labels),
        Entry("groups", grouping.labels_by_group),
        Entry("codes", Keep(row_trait="coded")),
        Entry("name", grouping.group_name),
        Entry("columns dtypes empty", reductions.no_rows),
    ],
)
_FUNCTIONS = [
    Entry(
        "read_csv read_feather read_json read_orc read_parquet read_sas read_table",
        Read("table"),
        f"{_SOURCE} * skiprows|nrows|filters:partial",
    ),
    Entry("read_excel read_hdf", Read("table"), f"{_SOURCE} sheet_name|key:sheet * skiprows|nrows:partial"),
    Entry("read_pickle", Read(), _SOURCE),
    Entry("read_gbq read_sql read_sql_query", fetch, "sql|query|query_or_table:query"),
    Entry("read_sql_table", read_table, "table_name:table * schema:subset"),
    Entry("to_pickle", Write(), "obj:data filepath_or_buffer:path"),
    Entry(
        "DataFrame from_dict from_pandas from_records from_spmatrix json_normalize",
        frames.table,
        "data * columns",
        _FRAME.name,
    ),
    Entry("Categorical Index Series to_datetime to_numeric", keep),
    Entry("cut qcut", comparisons.Bins(outer_edges=2), "x:data bins|q:size"),
    Entry("get_dummies", Keep("table", "encoded")),
    Entry("factorize", Keep(row_trait="coded")),
    Entry("concat", reshaping.Concatenate(), "_ axis"),
    Entry("merge", frames.Merge("inner"), "left:data right:other how on:key"),
    Entry(
        "merge_asof", frames.Merge("left"), "left:data right:other on:key * allow_exact_matches:exact direction:mode"
    ),
    Entry("merge_ordered", frames.Merge("left"), "left:data right:other on:key"),
    Entry("pivot_table", statistics.pivot, "data values:columns _ columns:key aggfunc:function"),
    Entry("crosstab", cross_table, "index:data columns:other"),
    Entry("isna isnull notna notnull", statistics.Flags()),
    Entry("*", summary),
]
_ARROW = [
    Entry("read_csv read_table", Read("table"), "input_file|source:path * filters:partial"),
    Entry("write_csv write_table", Write(), "data|table:data output_file|where:path"),
    Entry("from_pandas", keep),
]
LIBRARIES = [
    Library("pandas cudf dask modin", _FUNCTIONS, [_FRAME], aliases={"pd": "pandas"}, offers="rows"),
    Library("pyarrow", _ARROW),
]
