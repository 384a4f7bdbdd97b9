"""Frames: building them, joining them, and giving them columns."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from imbal_audit.domain.data import Data, Layout, Origin, as_data, data_in, number
from imbal_audit.domain.objects import External, Function
from imbal_audit.domain.rows import LATER
from imbal_audit.domain.values import Const, Dict, Seq, Value, constant
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.columns import (
    chosen_by_ranking,
    column_names,
    note_filled,
    note_one_value,
    set_column,
    with_column,
)
from imbal_audit.semantics.arrays.parts import some_rows
from imbal_audit.semantics.arrays.reshaping import Concatenate
from imbal_audit.semantics.arrays.siblings import gathered
from imbal_audit.semantics.arrays.stacking import side_by_side, stack
from imbal_audit.semantics.arrays.statistics import applied
from imbal_audit.semantics.unknown import summary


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
        headings = [constant(each) for each in names.items] if isinstance(names, Seq) and column_names(names) else []
        return number().but(layout=Layout(special=dict.fromkeys(headings, number())) if headings else None)
    source = gathered(machine, source, call.place)
    cells: dict[Hashable, list[Value]] = {}
    keys = [constant(each) for each in names.items] if isinstance(names, Seq) else range(99)
    for record in _records(source):
        named = zip(keys, record.items, strict=False) if isinstance(record, Seq) else ()
        for name, cell in record.entries.items() if isinstance(record, Dict) else named:
            cells.setdefault(name, []).append(cell)
    columns = {name: as_data(Seq(values)) for name, values in cells.items() if data_in(*values)}
    if not columns:
        data = as_data(source)
        data = chosen_by_ranking(data, names) if names and "bare" not in data.traits else data
        data = data.but(layout=data.layout._replace(kept=column_names(names))) if column_names(names) else data
        return data.having("table").lacking("bare") if data.role == "rows" else data.lacking("table")
    if ranking := next(filter(_ranks_columns, columns.values()), None):
        return ranking
    special = {name: each.as_column() for name, each in columns.items() if each.role != "rows"}
    has_scores = any(each.origin.measures for each in special.values())  # so what we do not know is their settings
    has_rows = any(each.role == "rows" and (each.is_known or not has_scores) for each in columns.values())
    if not has_rows and not any(each.is_predicted for each in special.values()):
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
        if (left.is_predicted and right.is_predicted) or (left.is_predicted and left.layout.kept and right.is_known):
            return side_by_side([left, right])
        keeps_left = call.option("how", self.how) in ("left", "outer")
        is_a_look_up = not (keeps_left or left.rows.parts or left.rows.marks or right.layout.kept)
        if is_a_look_up and right.rows.resamplings:
            left, right = right, left
        if call.option("how") == "outer" and left.is_stratum and right.is_stratum:  # two classes have no matches
            return stack(machine, [left, right], call.place)
        if not (keeps_left or left.rows.parts):
            left = some_rows(machine, left, (right.rows.sources, right.rows.parts), call.place)  # the matches
        joined = left.marked(mark for mark in right.rows.marks if mark not in right.rows.resamplings)
        is_moved = any(right.layout.made_from.get(key) == LATER for key in column_names(call.get("key")))
        is_earlier = call.option("exact") is False and call.option("mode", "backward") == "backward"
        return joined if is_moved or is_earlier else applied(joined, [right])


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


def rename(machine: Machine, call: Call) -> Value:
    data, names = call.data(), call.get("columns")
    renamed = {constant(new): str(old) for old, new in names.entries.items()} if isinstance(names, Dict) else {}
    special = {
        **data.layout.special,
        **{new: data.layout.special[old] for new, old in renamed.items() if old in data.layout.special},
    }
    result = data.but(
        layout=data.layout._replace(made_from={**data.layout.made_from, **renamed}, special=special, dropped=None)
    )
    return maybe_in_place(machine, call, result.having("table") if data.role == "rows" else result)
