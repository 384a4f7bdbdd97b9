"""Comparisons, which decide branches, cut scores into labels, and tell classes apart."""

import operator
from typing import TYPE_CHECKING, Any

from imbal_audit.flow.branches import truth
from imbal_audit.flow.containers import key_of
from imbal_audit.flow.join import as_data, weight
from imbal_audit.flow.rows import Condition, Place
from imbal_audit.flow.trace import LabelColumn
from imbal_audit.flow.values import Const, Data, Seq, Value, constant, newest, number
from imbal_audit.syntax.ir import Node

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


_EQUALITY = {"Equal": True, "Is": True, "NotEqual": False, "IsNot": False}


_ORDER: dict[str, Any] = {
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}


def _is_sure(value: Value) -> bool:
    return isinstance(value, Const) and truth(value) is not None


def compare(machine: "Machine", node: Node) -> Value:
    _, name, left_node, right_node, start, end = node
    left, right = machine.evaluate(left_node), machine.evaluate(right_node)
    if (known := _compare_constants(machine, name, left, right)) is not None:
        return Const(known)
    if isinstance(left, Data) and left.column and constant(right) in (0, 1, -1):
        machine.record(LabelColumn(left.column, is_certain=False))
    return compare_values(name, left, right, machine.place(start, end))


def _compare_constants(machine: "Machine", name: str, left: Value, right: Value) -> bool | None:
    if _is_sure(left) and _is_sure(right):
        one, other = constant(left), constant(right)
        if name in _EQUALITY:
            return bool(one == other) == _EQUALITY[name]
        if name in _ORDER and isinstance(one, int | float) and isinstance(other, int | float):
            return bool(_ORDER[name](one, other))
        if name in ("In", "NotIn") and isinstance(one, str) and isinstance(other, str):
            return (one in other) == (name == "In")
    if name in ("Is", "IsNot") and isinstance(left, Data) and isinstance(right, Data) and left.rows.parts:
        return None if left is not right and left.rows.same_as(right.rows) else (left is right) == _EQUALITY[name]
    if name in _EQUALITY and _is_sure(right) and constant(right, 0) is None and truth(left):
        return not _EQUALITY[name]
    if name in ("In", "NotIn") and _is_sure(left) and isinstance(right, Seq) and machine.is_exact(right):
        found = any(constant(item, item) == constant(left) for item in right.items)
        return found == (name == "In") if all(map(_is_sure, right.items)) else None
    return None


def compare_values(name: str, left: Value, right: Value, place: Place) -> Data:
    tested = None
    if name in _EQUALITY and isinstance(right, Const) and _is_sure(right):
        tested = Condition(left, right.value, _EQUALITY[name])
    if name not in _ORDER and name not in ("Equal", "NotEqual"):
        return number(condition=tested)
    one, other = (
        each if isinstance(each, Data) else as_data(each) if isinstance(each, Seq) else number()
        for each in (left, right)
    )
    rising = name.startswith("Greater")
    if (weight(other) > weight(one) and not (other.varying or other.picks)) or (other.role == "recall" != one.role):
        one, other, rising = other, one, not rising
    if one.role in ("number", "recall", "precision"):
        reached = one.role == "recall" and rising and name in _ORDER
        return number(one, other, condition=tested, place=place).but(role="reached" if reached else "number")
    shared: dict[str, object] = {"condition": tested, "place": place, "thinned": None, "columns": {}}
    if name in _ORDER:
        cut = {"picks": newest(one.picks + other.picks), "swept": one.swept or other.varying, **shared}
        if one.is_predicted:
            return one.but(role="labels", **cut)
        splits_classes = constant(right) in (0, 0.5, 1) and bool(one.column)
        return one.but(role="mask", of_class=one.column if splits_classes else None, **cut)
    if one.is_predicted:
        against_truth = other.role in ("rows", "mask") and (other.is_known or not other.varying or one.varying)
        return one.but(role="hits" if against_truth else "labels", **shared)
    # Telling one class from the rest makes a rare class out of balanced data.
    rows = one.rows.lacking("balanced")
    return one.but(rows=rows, role="mask", of_class=one.column, equals=key_of(right), **shared)
