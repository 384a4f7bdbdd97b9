"""`if` statements and conditional expressions."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from imbal_audit.flow.paths import has_hole
from imbal_audit.flow.rows import Condition, Conditions, Place
from imbal_audit.flow.state import Exit
from imbal_audit.flow.thresholds import steers, take_first
from imbal_audit.flow.values import Class, Const, Data, Estimator, Function, Instance, Value
from imbal_audit.syntax.ir import Node, Program

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def truth(value: Value) -> bool | None:
    if isinstance(value, Const):
        return None if value.soft or has_hole(value.value) else bool(value.value)
    return True if isinstance(value, Estimator | Function | Class | Instance) else None


def condition(value: Value, holds: bool) -> Condition:
    tested = value.condition if isinstance(value, Data) else None
    return tested._replace(holds=tested.holds == holds) if tested else Condition(value, bool, holds)


def _enter(machine: "Machine", conditions: Conditions, test: Value | None, node: Node | None) -> None:
    machine.conditions = conditions
    if isinstance(test, Data) and node and steers(test):
        machine.control = test, _place_of(machine, node)


def _place_of(machine: "Machine", test: Node) -> Place:
    while test[0] in ("logic", "unary"):
        test = test[2]
    return machine.place(*test[4:6] if test[0] in ("compare", "call") else (-1, -1))


def _gives_up(test: Node, body: Program) -> bool:
    """A guard that seems sure to fail means that we missed an assignment; the program's author saw it pass."""
    last = body[-1] if body else ("", "")
    is_missing = test[0] == "compare" and test[1] == "Is" and test[2][0] in ("name", "attr")
    is_message = last[0] == "return" and last[1][0] in ("const", "text")
    return (last[0] == "leave" and last[1] == "raise") or (is_missing and is_message)


def if_(machine: "Machine", node: Node) -> Exit:
    _, written, otherwise = node
    arms: list[Callable[[], Exit]] = []
    conditions, test, test_node = machine.conditions, None, None

    def arm(conditions: Conditions, test: Value | None, test_node: Node | None, body: Program) -> Exit:
        _enter(machine, conditions, test, test_node)
        return machine.execute(body)

    for test_node, body in written:
        test = machine.evaluate(test_node)
        known = truth(test)
        if known and not _gives_up(test_node, body):
            otherwise = body
            break
        if known is None:
            if body and body[-1][0] in ("leave", "return") and body[-1][1] not in ("continue", "raise"):
                take_first(machine, test, _place_of(machine, test_node))
            arms.append(partial(arm, (condition(test, True), conditions), test, test_node, body))
            conditions = condition(test, False), conditions
    if not arms:
        return machine.execute(otherwise)
    return machine.fork([*arms, partial(arm, conditions, test, test_node, otherwise)])


def choice(machine: "Machine", node: Node) -> Value:
    test = machine.evaluate(node[1])
    known = truth(test)
    if known is not None:
        return machine.evaluate(node[2 if known else 3])
    if isinstance(test, Data) and test.role in ("labels", "hits", "mask") and node[2][0] == node[3][0] == "const":
        return test.but(condition=None)

    def way(holds: bool, branch: Node) -> Value:
        machine.conditions = condition(test, holds), machine.conditions
        return machine.evaluate(branch)

    return machine.any_of([partial(way, True, node[2]), partial(way, False, node[3])])
