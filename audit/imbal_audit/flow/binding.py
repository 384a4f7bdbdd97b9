"""Reading and assigning names, and unpacking into several."""

from typing import TYPE_CHECKING

from imbal_audit.flow.attributes import set_attribute
from imbal_audit.flow.containers import unpack
from imbal_audit.flow.session import is_session, save_to_session
from imbal_audit.flow.subscripts import set_item
from imbal_audit.flow.values import Const, Data, External, Seq, Value
from imbal_audit.syntax.ir import Node

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def look_up(machine: "Machine", name: str) -> Value:
    scope = machine.frame.scope
    while True:
        value: Value | None = scope.names.get(name)
        if value is not None:
            return value
        if scope.parent is None:
            break
        scope = scope.parent
    found = machine.libraries.undefined(name, scope.star_imports, External)
    if machine.libraries.is_meaningless(found.dotted):
        # Set by code that we cannot see, but the same object wherever it is used.
        value = scope.names[name] = Data()
        return value
    return found


def bind_name(machine: "Machine", name: str, value: Value) -> None:
    scope = machine.frame.scope
    machine.put(scope.outer.get(name, scope).names, name, value)


def assign(machine: "Machine", target: Node, value: Value) -> None:
    kind = target[0]
    if kind == "name":
        if not target[1].strip("_") and isinstance(value, Data) and value.rows.parts:
            value.rows.parts[-1].discarded = True
        bind_name(machine, target[1], value)
    elif kind in ("attr", "index"):
        owner = machine.evaluate(target[1])
        key = Const(target[2]) if kind == "attr" else machine.evaluate(target[2])
        if is_session(owner):
            save_to_session(machine, key, value, machine.place(*target[3:5]))
        elif kind == "attr":
            set_attribute(machine, owner, target[2], value)
        else:
            set_item(machine, owner, key, value, target)
    elif kind in ("tuple", "list"):
        _assign_each(machine, target[1], value)


def _assign_each(machine: "Machine", targets: list[Node], value: Value) -> None:
    star = next((i for i, target in enumerate(targets) if target[0] == "star"), None)
    size = max(len(value.items), len(targets) - 1) if star is not None and isinstance(value, Seq) else len(targets)
    items = unpack(machine, value, size)
    if star is not None:
        end = size - (len(targets) - star - 1)
        items[star:end] = [Seq(items[star:end])]
    for target, item in zip(targets, items, strict=True):
        assign(machine, target[1] if target[0] == "star" else target, item)
