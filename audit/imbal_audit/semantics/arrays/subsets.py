"""Calls that take or drop some of a table's rows or columns."""

import re
from collections.abc import Hashable
from typing import NamedTuple

from imbal_audit.domain.data import ALL_STRATA, Comparison, Data, as_data, number, setting
from imbal_audit.domain.events import LabelColumn
from imbal_audit.domain.join import join
from imbal_audit.domain.values import NONE, Const, Seq, Slice, Value, constant, is_text
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.operators import ORDER_SIGNS
from imbal_audit.interpret.paths import has_hole
from imbal_audit.semantics.arrays import selection
from imbal_audit.semantics.arrays.columns import chosen_by_ranking, column, column_names, columns
from imbal_audit.semantics.arrays.frames import maybe_in_place
from imbal_audit.semantics.arrays.parts import rows_or_columns, some_rows
from imbal_audit.semantics.arrays.reshaping import Keep, features_in, is_across
from imbal_audit.semantics.arrays.siblings import without_siblings
from imbal_audit.semantics.scoring.choices import cap
from imbal_audit.semantics.unknown import unknown_call

_TEST, _ASSIGNMENT = re.compile("[<>]|[=!]="), re.compile(r"\s*[\w`]+\s*=[^=]")
_BOUND_QUERY = re.compile(r"""\s*(\w+)\s*([<>]=?)\s*(?:["']([^"']+)["']|([0-9]{1,18}))\s*""")
_CLASS_QUERY = re.compile(r"\s*`?([^`=!<>]+?)`?\s*[=!]=[^&|]*$")


def take_column(machine: Machine, call: Call) -> Value:
    name = constant(call.first) if isinstance(constant(call.first), str) else ""
    if call.receiver and not call.data().is_known:  # a dict's `get` or `pop`
        return join([call.at(1) or Data(), setting(name)])
    return column(call.data() if call.receiver else Data(traits=["table"]), name)


def drop(machine: Machine, call: Call) -> Value:
    data, gone = call.data().having("table"), call.get("key") or call.get("columns") or Seq()
    if len(call.arguments) > 1 and all(map(is_text, call.arguments)) and not is_across(call):
        gone = Seq(call.arguments)  # each name is an argument
    gone = machine.guarded(gone) if isinstance(gone, Data) else gone  # a statistic may decide which columns go
    rows = as_data(gone)
    are_rows = "random" in rows.traits or (rows.role != "number" and (rows.is_known or rows.is_stratum))
    are_rows &= not is_across(call)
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


def listed_columns(machine: Machine, call: Call) -> Value:
    names = call.first if isinstance(call.first, Seq) and not call.arguments[1:] else Seq(call.arguments, is_exact=True)
    return columns(call.data(), names) if column_names(names) else some_columns(machine, call)


def take(machine: Machine, call: Call) -> Value:
    data, key = features_in(call.subject), call.get("key")
    key = key and selection.as_key(key, data)
    are_names = as_data(key).role == "number" and as_data(key).rows.marks
    if key and (call.option("axis") in (0, "index") or (as_data(key).is_known and not (are_names or is_across(call)))):
        return selection.select(machine, data, key, call.place)
    if data.role == "groups" or call.option("axis") in (0, "index"):  # by a function, or a pattern for their labels
        rows = data.but(role="rows", stratum=ALL_STRATA)
        return some_rows(machine, rows, call.place, call.place, is_blind=data.role == "groups")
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
    if isinstance(key, Data) and (key.role == "labels" or call.data().role == key.role == "number"):
        return machine.get_item(call.subject, key, call.place.span)
    is_count = key and (isinstance(key, Const) or (as_data(key).role == "number" and not as_data(key).rows.parts))
    return End()(machine, call.with_roles(data=call.subject, size=key)) if key and is_count else take(machine, call)


def slice_(machine: Machine, call: Call) -> Value:
    return selection.select(machine, call.data(), Slice(call.get("start"), call.given("size")), call.place)


def query(machine: Machine, call: Call) -> Value:
    tested = (call.data().layout.special.get(word) for word in re.findall(r"\w+", str(constant(call.first))))
    if caps := [choice for each in tested if each for choice in cap(call.place, each)]:
        return call.data().chosen_by(caps)
    return maybe_in_place(machine, call, selection.select(machine, call.data(), _mask_from(call.first), call.place))


def _mask_from(written: Value) -> Data:
    match = _CLASS_QUERY.match(text := str(constant(written)))
    is_settled = is_text(written) and "@" not in text and not has_hole(text)
    bound = _BOUND_QUERY.fullmatch(text)
    key = (bound[1], ORDER_SIGNS[bound[2]], bound[3] or int(bound[4])) if bound else text  # as a mask's would be
    return selection.class_mask(match and match[1]).but(comparison=Comparison(key=key if is_settled else None))


def evaluate(machine: Machine, call: Call) -> Value:
    """A text that tests each row, or one that makes columns."""
    text = str(constant(call.first))
    return _mask_from(call.first) if _TEST.search(text) and not _ASSIGNMENT.match(text) else some_columns(machine, call)


def distinct_rows(machine: Machine, call: Call) -> Value:
    """By one column, that is a row for each customer or patient."""
    data, by = as_data(Keep("table")(machine, call)), call.given("columns")
    if call.option("how") is False:  # all that occur twice go, as when a sample is taken out of its table
        data = some_rows(machine, data, call.place, call.place)
    is_by_one = len(column_names(by)) == 1 if by else data.layout.column or len(data.layout.kept or ()) == 1
    return maybe_in_place(machine, call, without_siblings(data) if is_by_one else data)


class End(NamedTuple):
    """The first or last rows."""

    is_last: bool = False

    def __call__(self, machine: Machine, call: Call) -> Value:
        data, size = call.data(), call.get("size")
        if constant(size) in (-1, 0, 1) and data.is_stratum:  # one row for each group, as a patient's last visit
            each = without_siblings(data).but(role="rows", stratum=ALL_STRATA)
            return some_rows(machine, each, call.place, call.place)
        if data.role == "groups":
            return selection.draw(machine, data, call.place, call.name, size or number())
        if data.role == "number" or size is None:
            return data.but(role="number")
        end = size if as_data(size).quantity.counted else number()
        key = Slice(machine.unary("Minus", end), None) if self.is_last else Slice(None, end)
        return selection.select(machine, data, key, call.place)
