"""Follows a value that was chosen for its score, from the choice to where it is used."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from imbal_audit.flow.measures import by_hand
from imbal_audit.flow.rows import Place
from imbal_audit.flow.trace import CurveMisread, Pick, Reported
from imbal_audit.flow.values import Const, Data, Value, data_in, mapped, newest, number

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def picks_by(place: Place, *criteria: Value) -> tuple[Pick, ...]:
    """The choice made by ranking or filtering on these values, if they are scores at many thresholds."""
    swept = [measure for data in data_in(*criteria) for measure in data.measures if measure.swept]
    return tuple(Pick(place if place.span.start >= 0 else measure.place, measure) for measure in swept[:1])


def picked(value: Value, picks: Sequence[Pick]) -> Value:
    def mark(leaf: Value) -> Value:
        if isinstance(leaf, Data) and leaf.role != "scores":
            return leaf.but(picks=newest((*leaf.picks, *picks)))
        return number(picks=tuple(picks)) if isinstance(leaf, Const) and isinstance(leaf.value, float) else leaf

    return mapped(value, mark) if picks else value


def steers(test: Data) -> bool:
    return test.role in ("labels", "hits") or any(measure.swept for measure in test.measures)


def under_control(machine: "Machine", value: Value, counting: bool = False) -> Value:
    """What is stored under `if f1 > best:` was picked by f1, and a 1 stored under `if p > 0.5:` is a label."""
    if machine.control is None:
        return value
    test, place = machine.control
    if counting and test.role == "hits":
        return by_hand(machine, place, "accuracy", test)
    if test.role == "labels" and not test.measures:
        return test.but(condition=None) if isinstance(value, Const) and not counting else value
    return number(value, test) if counting else picked(value, picks_by(place, test))


def filtered(machine: "Machine", item: Value, tests: Sequence[Value]) -> Value:
    """An item of a comprehension that passed `tests`."""
    for test in data_in(*tests):
        if test.role == "hits" and isinstance(item, Const):
            return test
        if test.role == "number" and test.rows.marks:  # names of columns, filtered by a selector
            item = number(item, test)
        if test.role == "reached":
            item = number(item, test).but(role="reached-at")
        item = picked(item, picks_by(machine.place(-1, -1), test))
    return item


def take_first(machine: "Machine", value: Value, place: Place) -> None:
    """The code takes the first place at which `value` is true, or the first item of it."""
    for data in data_in(value):
        if data.role in ("reached", "reached-at") and place.span.start >= 0:
            machine.record(CurveMisread(place, "first", data.measures[0]))


def report(machine: "Machine", values: Iterable[Value]) -> None:
    for data in data_in(*values) if machine.has_swept else ():
        if data.picks and data.measures:
            for pick in data.picks:
                machine.record(Reported(pick))
