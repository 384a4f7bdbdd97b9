"""Frames: building them, changing their columns, and choosing their rows."""

import re
from typing import TYPE_CHECKING

from imbal_audit.flow import selection
from imbal_audit.flow.call import Call
from imbal_audit.flow.effects import effect
from imbal_audit.flow.effects.arrays import concatenate, is_across
from imbal_audit.flow.estimators import features_of
from imbal_audit.flow.join import as_data, join
from imbal_audit.flow.measures import by_hand
from imbal_audit.flow.subscripts import column, column_names, set_column
from imbal_audit.flow.trace import LabelColumn
from imbal_audit.flow.values import Const, Data, Dict, Function, Method, Seq, Slice, Value, constant, data_in, number

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


_CLASS_QUERY = re.compile(r"\s*`?([^`=!<>]+?)`?\s*[=!]=[^&|]*$")


def _in_place(call: Call, result: Data) -> Value:
    if constant(call.get(None, "inplace")) and isinstance(call.first, Data):
        call.first.rows = result.rows
    return result


@effect
def table(machine: "Machine", call: Call) -> Value:
    source = call.get(0, "data")
    if source is None or isinstance(source, Const):
        return number()
    records = (
        [source]
        if isinstance(source, Dict)
        else [each for each in getattr(source, "items", ()) if isinstance(each, Dict | Seq)]
    )
    names = call.get(None, "columns")
    cells: dict[object, list[Value]] = {}
    for record in records:
        keys = [constant(each) for each in names.items] if isinstance(names, Seq) else range(99)
        for name, cell in record.entries.items() if isinstance(record, Dict) else zip(keys, record.items, strict=False):
            cells.setdefault(name, []).append(cell)
    columns = {name: as_data(Seq(values)) for name, values in cells.items() if data_in(*values)}
    if not columns:
        data = as_data(source)
        return data.but(is_table=data.role == "rows")
    special = {name: each for name, each in columns.items() if each.role != "rows"}
    if len(special) == len(columns) and not any(each.is_predicted for each in special.values()):
        return number(*special.values(), columns=special)
    return selection.side_by_side(list(columns.values())).but(
        is_table=True, role="rows", prediction=None, columns=special
    )


@effect
def append(machine: "Machine", call: Call) -> Value:

    owner, added = call.data(0), call.get(1, "other", "values") or Data()
    if isinstance(added, Dict):
        added = table(machine, call.with_arguments(added))
    call.arguments = [owner, added]
    return concatenate(machine, call)


@effect
def merge(machine: "Machine", call: Call) -> Value:
    left, right = call.data(0, "left"), call.data(1, "right", "other")
    if call.name == "merge" and constant(call.get(None, "how")) != "left" and not left.rows.parts:
        left = selection.some_rows(machine, left, (right.rows.sources, right.rows.parts), call.place)  # the matches
    return left.but(rows=left.rows.marked(mark for mark in right.rows.marks if mark not in right.rows.resamplings))


@effect
def assign(machine: "Machine", call: Call) -> Value:
    frame = call.data(0).but(is_table=True)
    for name, value in call.keywords.items():
        set_column(frame, Const(name), value)
    for value in call.arguments[1:]:
        set_column(frame, number(), value)
    return frame


@effect
def insert(machine: "Machine", call: Call) -> Value:
    set_column(call.data(0), call.get(2, "column") or Data(), call.get(3, "value") or Data())
    return call.first


@effect
def take_column(machine: "Machine", call: Call) -> Value:
    name = constant(call.get(int(call.is_method)))
    if call.is_method and not call.data(0).is_known:  # a dict's `get` or `pop`
        return join([call.get(2) or Data(), Data(key=name if isinstance(name, str) else "")])
    return column(call.data(0) if call.is_method else Data(is_table=True), name if isinstance(name, str) else "")


@effect
def drop(machine: "Machine", call: Call) -> Value:
    data, gone = call.data(0).but(is_table=True), call.get(1, "index", "labels", "columns", "obj") or Seq()
    rows = as_data(gone)
    names_rows = rows.role != "number" and (rows.is_known or rows.is_random)
    if names_rows and "columns" not in call.keywords and not is_across(call, 2):
        return _in_place(call, selection.remove(machine, data, rows, call.place))
    if len(names := column_names(gone)) == 1:
        machine.record(LabelColumn(str(*names), is_certain=False))
    return _in_place(call, data.but(rows=data.rows.without_columns(names)))


@effect
def take(machine: "Machine", call: Call) -> Value:
    data, key = features_of(call), call.get(1, "indices", "labels", "index")
    if call.name == "filter" and key is None and call.keywords.keys() - {"items", "like", "regex", "axis"}:
        key = Data(role="mask", of_class=next(iter(call.keywords)))  # polars' `filter(fraud=1)`
    if call.name == "take" and call.is_method and key and (isinstance(key, Const) or as_data(key).role == "number"):
        return end(machine, call)  # tf.data
    is_rows = key and as_data(key).is_known and not is_across(call, 2)
    return selection.select(machine, data, key, call.place) if key and is_rows else data.but()


@effect
def slice_(machine: "Machine", call: Call) -> Value:
    return selection.select(
        machine, call.data(0), Slice(call.get(1, "offset"), call.given(2, "length"), None), call.place
    )


@effect
def query(machine: "Machine", call: Call) -> Value:
    match = _CLASS_QUERY.match(str(constant(call.get(1, "expr"))))
    return selection.select(machine, call.data(0), Data(role="mask", of_class=match and match[1]), call.place)


@effect
def end(machine: "Machine", call: Call) -> Value:
    """The first or last rows."""
    data, size = call.data(0), call.get(1, "n")
    if data.role == "groups":
        return selection.draw(machine, data, call.place, call.name, size or number())
    if data.role == "number" or size is None:
        return data.but(role="number")
    key = Slice(number(), None, None) if call.name in ("tail", "skip") else Slice(None, number(), None)
    return selection.select(machine, data, key, call.place)


@effect
def group(machine: "Machine", call: Call) -> Value:
    data, key = call.data(0), call.get(1, "by") or Data()
    by = [*data_in(key), *(data.columns[name] for name in column_names(key) & data.columns.keys())]
    if predicted := [each for each in (*by, *data.columns.values()) if each.is_predicted]:
        by_hand(machine, call.place, "rare", predicted[0])
    if data.role == "number":
        return data.but()
    return data.but(
        role="groups", of_class=min(map(str, column_names(key)), default=as_data(key).column), is_table=True
    )


@effect
def one_group(machine: "Machine", call: Call) -> Value:
    data = call.data(0)
    return selection.select(machine, data.but(role="rows"), Data(role="mask", of_class=data.of_class), call.place)


@effect
def apply(machine: "Machine", call: Call) -> Value:
    data, function = call.data(0), call.get(1, "func", "arg", "function") or Data()
    if call.name == "pipe":
        return machine.call(function, Call(call.place, [data, *call.arguments[2:]], call.keywords))
    if data.role == "groups":
        result = machine.call(function, Call(call.place, [one_group(machine, call)], call.keywords))
        keeps_rows = isinstance(result, Data) and result.rows.parts
        return selection.stack(machine, [as_data(result)], call.place) if keeps_rows else number()
    if not isinstance(function, Function | Method):
        return data.but()
    by_column = call.name == "apply" and data.is_table and not data.column and not is_across(call, 2)
    made = as_data(machine.call(function, Call(call.place, [data.but(varying=not by_column)], call.keywords)))
    if made.role == "labels":
        return made
    if data.role == "number":
        return number(data, made)
    rows = data.rows.marked(made.rows.marks).having(["encoded"] * ("coded" in made.rows.traits))
    return data.but(rows=rows if by_column else data.rows)


@effect
def rename(machine: "Machine", call: Call) -> Value:
    data, names = call.data(0), call.get(1, "columns", "mapper")
    renamed = {constant(new): str(old) for old, new in names.entries.items()} if isinstance(names, Dict) else {}
    if constant(call.get(None, "inplace")):
        data.made_from = {**data.made_from, **renamed}
    return data.but(is_table=data.role == "rows", made_from={**data.made_from, **renamed})
