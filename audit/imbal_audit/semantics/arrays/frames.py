"""Frames: building them, changing their columns, and choosing their rows."""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from imbal_audit.domain.data import ALL_STRATA, Comparison, Data, Layout, Origin, as_data, data_in, number, setting
from imbal_audit.domain.events import LabelColumn
from imbal_audit.domain.join import join
from imbal_audit.domain.objects import External, Function, Method
from imbal_audit.domain.values import NONE, Const, Dict, Seq, Slice, Value, constant, is_text
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.paths import has_hole
from imbal_audit.semantics.arrays import selection
from imbal_audit.semantics.arrays.columns import (
    as_special,
    chosen_by_ranking,
    column,
    column_names,
    note_filled,
    note_one_value,
    set_column,
    with_column,
)
from imbal_audit.semantics.arrays.indexing import named_part
from imbal_audit.semantics.arrays.parts import rows_or_columns, some_rows
from imbal_audit.semantics.arrays.reshaping import Concatenate, Keep, features_in, is_across
from imbal_audit.semantics.arrays.stacking import side_by_side, stack
from imbal_audit.semantics.arrays.statistics import applied
from imbal_audit.semantics.scoring.measures import by_hand, note_breakdown
from imbal_audit.semantics.unknown import summary, unknown_call

_CLASS_QUERY = re.compile(r"\s*`?([^`=!<>]+?)`?\s*[=!]=[^&|]*$")


def maybe_in_place(machine: Machine, call: Call, result: Value) -> Value:
    if call.option("inplace") and isinstance(call.receiver, Data) and isinstance(result, Data):
        machine.update(call.receiver, result)
    return result


def _ranks_columns(values: Data) -> bool:
    relates = values.origin.statistic and values.origin.statistic.relates_columns
    return values.role == "number" and not values.origin.measures and bool(relates or values.rows.trainings)


def _records(source: Value) -> Sequence[Value]:
    """A dict of dicts is as a rule one of results by name, whichever way round it is then read."""
    if isinstance(source, Dict) and source.entries and all(isinstance(each, Dict) for each in source.entries.values()):
        return [*source.entries.values()]
    return source.items if isinstance(source, Seq) else [source]


def table(machine: Machine, call: Call) -> Value:
    source, names = call.get("data"), call.get("columns")
    if source is None or isinstance(source, Const):
        return number()
    cells: dict[Hashable, list[Value]] = {}
    keys = [constant(each) for each in names.items] if isinstance(names, Seq) else range(99)
    for record in _records(source):
        named = zip(keys, record.items, strict=False) if isinstance(record, Seq) else ()
        for name, cell in record.entries.items() if isinstance(record, Dict) else named:
            cells.setdefault(name, []).append(cell)
    columns = {name: as_data(Seq(values)) for name, values in cells.items() if data_in(*values)}
    if not columns:
        data = chosen_by_ranking(as_data(source), names or Seq())
        data = data.but(layout=data.layout._replace(kept=column_names(names))) if column_names(names) else data
        return data.having("table").lacking("bare") if data.role == "rows" else data.lacking("table")
    if ranking := next(filter(_ranks_columns, columns.values()), None):
        return ranking
    special = {name: as_special(each) for name, each in columns.items() if each.role != "rows"}
    if len(special) == len(columns) and not any(each.is_predicted for each in special.values()):
        return number(*special.values()).but(layout=Layout(special=special))
    made = side_by_side(list(columns.values())).having("table").lacking("bare").with_some_columns()
    return made.but(role="rows", layout=made.layout._replace(special=special), origin=Origin(None, *made.origin[1:]))


def is_boolean(kind: Value | None) -> bool:
    return (kind.dotted if isinstance(kind, External) else str(constant(kind))).rstrip("_").endswith("bool")


def filled(machine: Machine, call: Call) -> Value:
    if is_boolean(call.get("mode")):
        return Data(role="mask")
    note_filled(machine, call.first)
    return summary(machine, call)


def append(machine: Machine, call: Call) -> Value:
    added = call.get("other") or Data()
    added = table(machine, call.with_roles(data=added)) if isinstance(added, Dict) else added
    return Concatenate()(machine, call.with_roles(data=call.data(), other=added, axis=call.get("axis") or Const(0)))


class Merge(NamedTuple):
    how: str  # by default

    def __call__(self, machine: Machine, call: Call) -> Value:
        left, right = call.data(), call.data("other")
        if left.is_predicted and right.is_predicted:
            return side_by_side([left, right])
        if right.rows.resamplings and not (left.rows.parts or left.rows.marks):  # the other is a table to look up
            left, right = right, left
        if call.option("how") == "outer" and left.is_stratum and right.is_stratum:  # two classes have no matches
            return stack(machine, [left, right], call.place)
        if call.option("how", self.how) not in ("left", "outer") and not left.rows.parts:
            left = some_rows(machine, left, (right.rows.sources, right.rows.parts), call.place)  # the matches
        return applied(left.marked(mark for mark in right.rows.marks if mark not in right.rows.resamplings), [right])


def assign(machine: Machine, call: Call) -> Value:
    frame = call.data().having("table")
    for name, value in call.keywords.items():
        value = machine.call(value, call.with_arguments(frame)) if isinstance(value, Function) else value
        note_one_value(machine, frame, Const(name), value)
        frame = with_column(frame, Const(name), value)
    for value in data_in(*call.arguments):  # each bears its name
        name = value.layout.column
        frame = with_column(frame, Const(name) if name else number(), value.named(value.layout.made_from.get(name, "")))
    return frame


def insert(machine: Machine, call: Call) -> Value:
    set_column(machine, call.data(), call.get("key") or Data(), call.get("value") or Data())
    return call.subject


def take_column(machine: Machine, call: Call) -> Value:
    name = constant(call.first) if isinstance(constant(call.first), str) else ""
    if call.receiver and not call.data().is_known:  # a dict's `get` or `pop`
        return join([call.at(1) or Data(), setting(name)])
    return column(call.data() if call.receiver else Data(traits=["table"]), name)


def drop(machine: Machine, call: Call) -> Value:
    data, gone = call.data().having("table"), call.get("key") or call.get("columns") or Seq()
    gone = machine.guarded(gone) if isinstance(gone, Data) else gone  # a statistic may decide which columns go
    rows = as_data(gone)
    are_rows = ("random" in rows.traits or (rows.role != "number" and rows.is_known)) and not is_across(call)
    if call.get("key") and (are_rows or (call.option("axis") == 0 and isinstance(gone, Data))):
        return maybe_in_place(machine, call, selection.remove(machine, data, rows, call.place))
    if len(names := column_names(gone)) == 1:
        machine.record(LabelColumn(str(*names), is_certain=False))
    data = data if is_across(call) else rows_or_columns(data, call.get("key"), is_dropped=True)
    return maybe_in_place(machine, call, chosen_by_ranking(_without(data, names), gone))


def _without(data: Data, names: frozenset[Hashable]) -> Data:
    return data.but(data.rows.without_columns(names), layout=data.layout.without(names))


def remove_name(machine: Machine, call: Call) -> Value:
    """From a list of a table's columns."""
    if (names := call.data()).role != "number":
        return unknown_call(machine, call)
    machine.update(names, _without(names, column_names(call.first)))
    return NONE


def pop(machine: Machine, call: Call) -> Value:
    if "bare" in call.data().traits:  # a list of rows
        row = some_rows(machine, data := call.data(), call.place, call.place)
        machine.update(data, selection.remove(machine, data, row, call.place))
        return row
    taken = take_column(machine, call)
    machine.update(data := call.data(), _without(data, column_names(call.first)))
    return taken


def some_columns(machine: Machine, call: Call) -> Value:
    data = call.data()
    return maybe_in_place(
        machine, call, data.with_some_columns().having("table") if data.role == "rows" else data.but()
    )


def take(machine: Machine, call: Call) -> Value:
    data, key = features_in(call.subject), call.get("key")
    are_names = as_data(key).role == "number" and as_data(key).rows.marks
    if key and (call.option("axis") in (0, "index") or (as_data(key).is_known and not (are_names or is_across(call)))):
        return selection.select(machine, data, key, call.place)
    if data.role == "groups" or call.option("axis") in (0, "index"):  # by a function, or a pattern for their labels
        return some_rows(machine, data.but(role="rows", stratum=ALL_STRATA), call.place, call.place)
    data = data if is_across(call) else rows_or_columns(data, key)
    return chosen_by_ranking(data.with_some_columns(), key or call.get("columns") or Seq())


def rows_by_label(machine: Machine, call: Call) -> Value:
    return some_rows(machine, call.data(), call.place, call.place) if call.data().is_known else Data()


def filter_(machine: Machine, call: Call) -> Value:
    """A keyword that is no parameter names a column, and keeps the rows with its value."""
    parameters = {name for names in call.signature.keywords.values() for name in names}
    if not call.arguments and (named := [name for name in call.keywords if name not in parameters]):
        return selection.select(machine, call.data(), selection.class_mask(named[0]), call.place)
    return take(machine, call)


def take_some(machine: Machine, call: Call) -> Value:
    """Rows by position, or so many from the start."""
    key = call.get("key")
    is_count = key and (isinstance(key, Const) or as_data(key).role == "number")
    return End()(machine, call.with_roles(data=call.subject, size=key)) if key and is_count else take(machine, call)


def slice_(machine: Machine, call: Call) -> Value:
    return selection.select(machine, call.data(), Slice(call.get("start"), call.given("size")), call.place)


def query(machine: Machine, call: Call) -> Value:
    match = _CLASS_QUERY.match(text := str(constant(call.first)))
    is_settled = is_text(call.first) and "@" not in text and not has_hole(text)
    mask = selection.class_mask(match and match[1]).but(comparison=Comparison(key=text if is_settled else None))
    return selection.select(machine, call.data(), mask, call.place)


def distinct_rows(machine: Machine, call: Call) -> Value:
    """By one column, that is a row for each customer or patient."""
    data, by = as_data(Keep("table")(machine, call)), call.given("columns")
    if call.option("how") is False:  # all that occur twice go, as when a sample is taken out of its table
        data = some_rows(machine, data, call.place, call.place)
    is_by_one = len(column_names(by)) == 1 if by else data.layout.column or len(data.layout.kept or ()) == 1
    return maybe_in_place(machine, call, data.but(data.rows.one_of_each_source()) if is_by_one else data)


class End(NamedTuple):
    """The first or last rows."""

    is_last: bool = False

    def __call__(self, machine: Machine, call: Call) -> Value:
        data, size = call.data(), call.get("size")
        if constant(size) in (-1, 0, 1) and data.is_stratum:  # one row for each group, as a patient's last visit
            each = data.but(data.rows.one_of_each_source(), "rows", stratum=ALL_STRATA)
            return some_rows(machine, each, call.place, call.place)
        if data.role == "groups":
            return selection.draw(machine, data, call.place, call.name, size or number())
        if data.role == "number" or size is None:
            return data.but(role="number")
        end = size if as_data(size).quantity.counted else number()
        return selection.select(machine, data, Slice(number(), None) if self.is_last else Slice(None, end), call.place)


def group(machine: Machine, call: Call) -> Value:
    data, key = call.data(), call.get("key") or Data()
    if predicted := [each for each in (*data_in(key), *data.layout.special.values()) if each.is_predicted]:
        by_hand(machine, call.place, "rare", predicted[0])
    elif data.role == "hits":
        note_breakdown(machine, call.place, data, as_data(key).layout.column)
    if data.role == "number":
        return data.but()
    name = min(map(str, column_names(key)), default=as_data(key).layout.column)
    return data.but(role="groups").of_stratum(name).having("table")


def one_group(machine: Machine, call: Call) -> Value:
    data = call.data()
    return selection.select(machine, data.but(role="rows"), selection.class_mask(data.stratum.column), call.place)


def each_group(machine: Machine, call: Call) -> Value:
    groups = as_data(group(machine, call))
    return Seq([one_group(machine, call.with_roles(data=groups))]) if groups.role == "groups" else groups


def labels_by_group(machine: Machine, call: Call) -> Value:
    if call.data().role != "groups":
        return named_part(machine, call)
    return Dict({number(): as_data(one_group(machine, call)).lacking("table")})


def pipe(machine: Machine, call: Call) -> Value:
    return machine.call(call.first, Call(call.place, [call.subject, *call.arguments[1:]], call.keywords))


class Apply(NamedTuple):
    takes_columns: bool = False  # of a table, unless the axis says otherwise

    def __call__(self, machine: Machine, call: Call) -> Value:
        data, function = call.data(), call.get("function") or Data()
        if data.role == "groups":
            result = machine.call(function, Call(call.place, [one_group(machine, call)], call.keywords))
            return stack(machine, [result], call.place) if isinstance(result, Data) and result.rows.parts else number()
        if not isinstance(function, Function | Method | External):
            keys = [each for each in function.entries if isinstance(each, Data)] if isinstance(function, Dict) else []
            return applied(data.but(), [function, *keys])
        by_column = self.takes_columns and "table" in data.traits and not data.layout.column and not is_across(call)
        given = data.lacking("varying") if by_column else data.having("varying")
        made = as_data(machine.call(function, Call(call.place, [given], call.keywords)))
        if is_across(call) and made.layout != given.layout:  # it gives something other than the row
            data = data.but(layout=data.layout.without(frozenset()))
        if made.role == "labels":
            return made
        if data.role == "number":
            return number(data, made)
        if by_column and made.role == "number" and made.origin.statistic:  # one for each column
            return made
        if made.role == "number":  # as when it looks each row up in a table of statistics
            return applied(data.but(), [made])
        if made.stratum.is_synthetic:
            return data.but(stratum=made.stratum)
        rows = data.rows.marked(made.rows.marks) if by_column else data.rows
        return data.but(rows.having("encoded") if by_column and "coded" in made.rows.traits else rows)


def rename(machine: Machine, call: Call) -> Value:
    data, names = call.data(), call.get("columns")
    renamed = {constant(new): str(old) for old, new in names.entries.items()} if isinstance(names, Dict) else {}
    result = data.but(layout=data.layout._replace(made_from={**data.layout.made_from, **renamed}, dropped=None))
    return maybe_in_place(machine, call, result.having("table") if data.role == "rows" else result)
