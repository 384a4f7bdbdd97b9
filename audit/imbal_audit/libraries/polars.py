"""polars."""

from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.semantics.arrays import frames, reductions, sampling
from imbal_audit.semantics.arrays.reshaping import Concatenate, Keep, keep, keep_last
from imbal_audit.semantics.stores.files import Read, Write
from imbal_audit.semantics.stores.tables import WriteTable, read_query
from imbal_audit.semantics.unknown import summary

_FRAME = Type(
    "polars.DataFrame",
    "array",
    [
        Entry("cast collect drop_nulls fill_nan fill_null lazy to_pandas to_series with_row_index", Keep("table")),
        Entry("select", frames.some_columns),
        Entry("to_dummies", Keep("table", "encoded")),
        Entry("with_columns", frames.assign),
        Entry("get_column", frames.take_column),
        Entry("group_by", frames.group, "by:key"),
        Entry("partition_by", frames.each_group, "by:key"),
        Entry("map_groups", frames.Apply(), "function"),
        Entry("sample", sampling.Sample(), "n:size * fraction with_replacement:replace"),
        Entry("limit", frames.End(), "n:size"),
        Entry("slice", frames.slice_, "offset:start length:size"),
        Entry("vstack", Concatenate(), "other"),
        Entry("hstack", Concatenate("across"), "columns:other"),
        Entry("write_database", WriteTable(), "table_name:table"),
        Entry("sink_csv sink_parquet write_csv write_ipc write_parquet", Write(), "file|path:path"),
    ],
    [Entry("height", reductions.shape)],
)
_FUNCTIONS = [
    Entry("read_csv read_ipc read_parquet scan_csv scan_ipc scan_parquet", Read("table"), "source:path"),
    Entry("read_database read_database_uri", read_query, "query"),
    Entry("DataFrame LazyFrame", frames.table, "data schema:columns"),
    Entry("from_numpy from_pandas", keep),
    Entry("Series", keep_last, "name values:value"),
    Entry("concat", Concatenate(), "_ * how:axis"),
    Entry("col", frames.take_column),
    Entry("*", summary),
]
LIBRARIES = [Library("polars", _FUNCTIONS, [_FRAME], aliases={"pl": "polars"}, offers="rows")]
