"""Arithmetic, comparisons and logic."""

import operator
import re
from typing import TYPE_CHECKING, Any

from imbal_audit.flow import paths
from imbal_audit.flow.branches import condition, truth
from imbal_audit.flow.join import as_data, bounded, join, weight
from imbal_audit.flow.measures import by_hand
from imbal_audit.flow.rows import Condition, Place, Resampling
from imbal_audit.flow.selection import resampled_by_hand, stack, thin
from imbal_audit.flow.thresholds import report
from imbal_audit.flow.values import NONE, Const, Data, Dict, Either, Seq, Store, Value, constant, newest, number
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
_PERCENT_FIELD = re.compile(r"%[-+ #0-9.]*[a-z]")


def _is_text(value: Value) -> bool:
    return isinstance(value, Const) and isinstance(value.value, str)


def _is_sure(value: Value) -> bool:
    return isinstance(value, Const) and truth(value) is not None


def _text_operation(machine: "Machine", name: str, left: Value, right: Value) -> Value:
    if name == "Divide":
        return paths.joined(left, right)
    fields = list(right.items) if isinstance(right, Seq) else [right]
    report(machine, [left, *fields])
    if name == "Add":
        return paths.text(paths.text_of(left) + paths.text_of(right), left, right)
    if name == "Modulo":
        pending = iter(fields)
        filled = _PERCENT_FIELD.sub(lambda _: paths.text_of(next(pending, right)), paths.text_of(left))
        return paths.text(filled, left, *fields)
    return number()


def binary(machine: "Machine", name: str, left: Value, right: Value) -> Value:
    if isinstance(left, Either) and _is_text(left.options[0]):
        return join(binary(machine, name, option, right) for option in left.options)
    if (_is_text(left) or _is_text(right)) and not any(isinstance(v, Data) and v.is_table for v in (left, right)):
        return _text_operation(machine, name, left, right)
    if isinstance(left, Seq) and isinstance(right, Seq):
        return Seq(bounded(left.items + right.items))
    if isinstance(left, Dict) and isinstance(right, Dict):
        return Dict(Store({**left.entries, **right.entries}))
    if name == "Multiply" and isinstance(left, Seq):
        return Seq(_repeated(item) for item in left.items)
    if isinstance(left, Const | Seq) and isinstance(right, Data):
        left, right = right, left
    if not isinstance(left, Data):
        return number()
    return _with_constant(left, name, right) if isinstance(right, Const) else _combine(machine, name, left, right)


def _repeated(item: Value) -> Value:
    if isinstance(item, Data) and item.of_class is not None and item.rows.parts:
        return thin(item, item.rows.parts[-1].split.place, "copies of one class")
    return item


def _with_constant(data: Data, name: str, other: Const) -> Data:
    if data.counted:
        return data.but(share=(data.share, name, other.value))
    return data.but(role="number" if data.role in ("recall", "reached") else data.role, condition=None)


def _combine(machine: "Machine", name: str, left: Data, other: Value) -> Data:
    right = as_data(other)
    pair = left, right
    if name == "Add" and left.role == right.role == "rows" and (left.thinned or right.thinned):
        return stack(machine, pair, (left.thinned or right.thinned).place)  # type: ignore[union-attr]
    leader = max(pair, key=weight)
    follower = right if leader is left else left
    if name in ("BitAnd", "BitOr", "And", "Or", "Multiply") and follower.role == "mask":
        if leader.role in ("labels", "hits") and follower.of_class is not None and name not in ("BitOr", "Or"):
            counted = by_hand(machine, follower.place or machine.place(-1, -1), "rare", leader)
            return leader.but(role="mask", prediction=None, measures=counted.measures, condition=None)
        if name == "BitOr" and leader.role == "mask" and leader.is_random != follower.is_random:
            by_class, chance = sorted(pair, key=lambda each: each.is_random)
            if by_class.of_class is not None and chance.place:
                pending = Resampling(chance.place, "a random mask", by_class.rows, column=by_class.of_class)
                return resampled_by_hand(machine, by_class, pending)
    role = leader.role
    if leader.is_predicted and follower.role != "number":
        # A blend of predictions is a score; a residual is neither score nor label.
        role = (
            "scores"
            if follower.is_predicted and not name.startswith("Bit")
            else role
            if follower.is_predicted
            else "rows"
        )
    elif role in ("recall", "precision", "reached", "reached-at"):
        role = "number"
    return leader.but(
        rows=leader.rows.marked(follower.rows.marks if follower.role != "number" else ()),
        role="scores" if role == "labels" and name == "Divide" else role,
        measures=newest(left.measures + right.measures),
        picks=newest(left.picks + right.picks),
        varying=left.varying or right.varying,
        of_class=leader.of_class if leader.of_class is not None or leader.role != "mask" else follower.of_class,
        is_synthetic=left.is_synthetic or right.is_synthetic or (follower.is_random and leader.of_class is not None),
        condition=None,
        counted=left.counted if right.counted is None else None if left.counted else right.counted,
        share=(leader.share, name, follower) if left.counted or right.counted else leader.share,
    )


def logic(machine: "Machine", node: Node) -> Value:
    left = machine.evaluate(node[2])
    decisive = node[1] == "Or"
    known = truth(left)
    if known is not None:
        return left if known == decisive else machine.evaluate(node[3])
    outer, machine.conditions = machine.conditions, (condition(left, not decisive), machine.conditions)
    right = machine.evaluate(node[3])
    machine.conditions = outer
    if truth(right) == decisive and not _is_text(right) and isinstance(right, Const):
        return right if isinstance(right.value, bool) else join([left, right])
    if isinstance(left, Data) and isinstance(right, Data) and {left.role, right.role} != {"rows"}:
        return _combine(machine, node[1], left, right)
    return join([left, right])


def unary(machine: "Machine", node: Node) -> Value:
    value = machine.evaluate(node[2])
    if node[1] == "Not":
        known = truth(value)
        if known is not None:
            return Const(not known)
        inputs = [value] if isinstance(value, Data) else []
        return number(*inputs, condition=condition(value, False))
    if isinstance(value, Const) and isinstance(value.value, int | float):
        return Const(-value.value if node[1] == "Minus" else value.value, value.soft)
    if not isinstance(value, Data):
        return number()
    return _with_constant(value, node[1], NONE).but(complement_of=value if value.role == "mask" else None)


def compare(machine: "Machine", node: Node) -> Value:
    _, name, left_node, right_node, start, end = node
    left, right = machine.evaluate(left_node), machine.evaluate(right_node)
    if (known := _compare_constants(name, left, right)) is not None:
        return Const(known)
    return compare_values(name, left, right, machine.place(start, end))


def _compare_constants(name: str, left: Value, right: Value) -> bool | None:
    if _is_sure(left) and _is_sure(right):
        one, other = constant(left), constant(right)
        if name in _EQUALITY:
            return bool(one == other) == _EQUALITY[name]
        if name in _ORDER and isinstance(one, int | float) and isinstance(other, int | float):
            return bool(_ORDER[name](one, other))
        if name in ("In", "NotIn") and isinstance(one, str) and isinstance(other, str):
            return (one in other) == (name == "In")
    if name in _EQUALITY and _is_sure(right) and constant(right, 0) is None and truth(left):
        return not _EQUALITY[name]
    if name in ("In", "NotIn") and _is_sure(left) and isinstance(right, Seq) and len(right.items) > 1:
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
    shared = {"condition": tested, "place": place, "thinned": None, "columns": {}}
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
    rows = one.rows._replace(traits=one.rows.traits - {"balanced"})
    return one.but(rows=rows, role="mask", of_class=one.column, **shared)
