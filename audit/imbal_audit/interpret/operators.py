"""Arithmetic and comparisons of Python's own values. Each gives None where those do not settle it."""

import operator
from collections.abc import Callable
from typing import Any

from imbal_audit.domain.data import Data, number
from imbal_audit.domain.join import bounded, join
from imbal_audit.domain.objects import External, Instance
from imbal_audit.domain.trace import Condition
from imbal_audit.domain.values import Const, Dict, Either, Seq, Value, constant, is_text
from imbal_audit.interpret import texts
from imbal_audit.interpret.branches import condition, truth
from imbal_audit.interpret.constants import are_one_member, computed, is_none, is_sure
from imbal_audit.interpret.containers import key_as_value, overlay, without
from imbal_audit.interpret.machine import Machine
from imbal_audit.syntax.nodes import Binary, Constant, Name, Spanned, Unary, Update

EQUALITY = {"Equal": True, "Is": True, "NotEqual": False, "IsNot": False}
ORDER_SIGNS = {"<": "LessThan", "<=": "LessThanEqual", ">": "GreaterThan", ">=": "GreaterThanEqual"}
ORDER: dict[str, Callable[[float, float], bool]] = {
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "Subtract": operator.sub,
    "Multiply": operator.mul,
    "Divide": operator.truediv,
    "FloorDivide": operator.floordiv,
    "Modulo": operator.mod,
    "BitAnd": operator.and_,
    "BitOr": operator.or_,
    "BitXor": operator.xor,
}
_LARGEST = 2**63


def _is_the_same_each_time(machine: Machine, node: Spanned) -> bool:
    """Unlike a counter, whose first step is the only one that we may see."""
    if isinstance(node, Binary) and not isinstance(node, Update):
        return _is_the_same_each_time(machine, node.left) and _is_the_same_each_time(machine, node.right)
    if isinstance(node, Unary):
        return _is_the_same_each_time(machine, node.value)
    if isinstance(node, Name):
        scope = machine.frame.scope
        return node.name not in scope.outer and machine.is_of_this_turn(scope.names.born)
    return isinstance(node, Constant)


def _calculated(machine: Machine, name: str, left: Value, right: Value, node: Spanned) -> Value | None:
    is_certain = _is_the_same_each_time(machine, node)
    if name not in _ARITHMETIC or not (is_certain or name == "Multiply"):  # no counter is kept by a product
        return None
    result = computed(machine, _ARITHMETIC[name], left, right)
    return Const(constant(result), not is_certain) if result and abs(constant(result)) < _LARGEST else None


def binary(machine: Machine, name: str, left: Value, right: Value, node: Spanned) -> Value | None:
    if isinstance(left, Either) and is_text(left.options[0]):
        return join(machine.binary(name, option, right, node) for option in left.options)
    if is_text(left) or is_text(right):
        is_column = any(isinstance(each, Data) and "table" in each.traits for each in (left, right))
        return None if is_column else texts.text_operation(machine, name, left, right)
    if isinstance(left, Const) and isinstance(right, Const):
        return _calculated(machine, name, left, right, node)
    if isinstance(left, Seq) and isinstance(right, Seq) and name == "Subtract" and all(map(is_text, left.items)):
        return Seq(without(left.items, right.items))
    if isinstance(left, Seq) and isinstance(right, Seq):
        items = bounded(both := left.items + right.items)
        is_fixed = all(each.is_tuple and each.is_exact for each in (left, right)) and items is both
        return Seq(items, is_tuple=is_fixed, is_exact=is_fixed and _is_the_same_each_time(machine, node))
    if isinstance(left, Dict) and (isinstance(right, Dict) or name == "BitOr"):
        overlay(machine, merged := machine.copy_of(left), right)
        return merged
    if isinstance(right, Dict) and name == "BitOr":
        return Dict({left: Data(), **right.entries})
    return None


def unary(machine: Machine, name: str, value: Value) -> Value | None:
    if name == "Not":
        known, comparison = truth(machine, value), value.comparison if isinstance(value, Data) else None
        return (
            Const(not known)
            if known is not None
            else number(value).but(comparison=comparison, condition=condition(value, False))
        )
    if isinstance(value, Const) and isinstance(value.value, int | float):
        changed = {"Minus": -value.value, "BitInvert": -value.value - 1}.get(name, value.value)
        return Const(changed, value.is_soft)
    return value if name == "Await" else None


def tested(name: str, left: Value, right: Value) -> Condition | None:
    return Condition(left, constant(right), EQUALITY[name]) if name in EQUALITY and is_sure(right) else None


def compare(machine: Machine, name: str, left: Value, right: Value) -> bool | None:
    if is_sure(left) and is_sure(right):
        one, other = constant(left), constant(right)
        if name in EQUALITY:
            return bool(one == other) == EQUALITY[name]
        if name in ORDER and any(isinstance(one, kind) and isinstance(other, kind) for kind in (int | float, str)):
            return ORDER[name](one, other)
        if name in ("In", "NotIn") and isinstance(one, str) and isinstance(other, str):
            return (one in other) == (name == "In")
    if name in ("Is", "IsNot") and isinstance(left, Data) and isinstance(right, Data) and left.rows.parts:
        return None if left is not right and left.rows.same_as(right.rows) else (left is right) == EQUALITY[name]
    if name in EQUALITY and is_none(right) and (isinstance(left, Instance) or truth(machine, left)):
        return not EQUALITY[name]
    if name in EQUALITY and isinstance(left, External) and isinstance(right, External):
        return None if (is_same := are_one_member(left, right)) is None else is_same == EQUALITY[name]
    if name in ("In", "NotIn") and (is_in := _is_in(machine, left, right)) is not None:
        return is_in == (name == "In")
    return None


def _is_in(machine: Machine, item: Value, container: Value) -> bool | None:
    if not (isinstance(item, Const | External) and machine.is_exact(container)):
        return None
    members = map(key_as_value, container.entries) if isinstance(container, Dict) else getattr(container, "items", ())
    answers = {compare(machine, "Equal", item, each) for each in members}
    if True in answers:
        return None if isinstance(container, Dict) else True  # the key may have been set on one branch only
    return None if None in answers else False
