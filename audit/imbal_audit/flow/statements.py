"""Executes lowered statements."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from imbal_audit.flow import branches, functions, loops
from imbal_audit.flow.binding import assign, bind_name
from imbal_audit.flow.call import Call
from imbal_audit.flow.effects.settings import declared_arguments
from imbal_audit.flow.operators import binary
from imbal_audit.flow.state import Exit, Frame
from imbal_audit.flow.thresholds import under_control
from imbal_audit.flow.values import NEVER, Class, External, Function, Partial, Scope, Seq, Value
from imbal_audit.syntax.ir import Node

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def _do(machine: "Machine", node: Node) -> Exit:
    return "raise" if machine.evaluate(node[1]) is NEVER else None


def _assign(machine: "Machine", node: Node) -> None:
    is_counting = node[2][0] == "binary" and node[2][2] == node[1][0]
    value = under_control(machine, machine.evaluate(node[2]), is_counting)
    for target in node[1]:
        assign(machine, target, value)


def _field(machine: "Machine", node: Node) -> None:
    if node[2]:
        bind_name(machine, node[1], under_control(machine, machine.evaluate(node[2])))


def _update(machine: "Machine", node: Node) -> None:
    _, target, operator, operand = node
    old, change = machine.evaluate(target), under_control(machine, machine.evaluate(operand), counting=True)
    new = binary(machine, operator, old, change)
    if isinstance(old, Seq) and isinstance(new, Seq):
        machine.set_items(old, new.items)
    else:
        assign(machine, target, new)


def _return(machine: "Machine", node: Node) -> Exit:
    machine.frame.results.append(under_control(machine, machine.evaluate(node[1])))
    return "return"


def _leave(machine: "Machine", node: Node) -> Exit:
    kind: Exit = node[1]
    return kind


def _with(machine: "Machine", node: Node) -> Exit:
    for manager, target in node[1]:
        value = machine.evaluate(manager)
        if target:
            assign(machine, target, value)
    return machine.execute(node[2])


def _try(machine: "Machine", node: Node) -> Exit:
    _, body, handlers, cleanup = node
    arms = [body, *(handler for handler in handlers if handler and handler[-1][0] != "leave")]
    if len(arms) > 1:
        ending = machine.fork(lambda arm=arm: machine.execute(arm) for arm in arms)
    else:
        ending = machine.execute(body)
    return machine.execute(cleanup) or (None if handlers and ending == "raise" else ending)


def _def(machine: "Machine", node: Node) -> None:
    function = functions.define(machine, node)
    machine.frame.defined.append(function)
    if "setter" not in function.decorators:
        bind_name(machine, node[1], _decorated(machine, function, node[4]))


def _decorated(machine: "Machine", value: Value, decorators: Sequence[Node]) -> Value:
    """The project's own decorators are run. A library's is taken to leave the flow of rows as it is."""
    if isinstance(value, Function) and decorators and (declared := declared_arguments(machine, value)):
        value.declared = declared
    for node in reversed(decorators):
        head = machine.evaluate(node[1] if node[0] == "call" else node)
        if isinstance(head, Function | Partial):
            decorator = machine.evaluate(node) if node[0] == "call" else head
            result = machine.call(decorator, Call(machine.place(-1, -1), [value]))
            value = result if isinstance(result, Function | Partial) else value
    return value


def _class(machine: "Machine", node: Node) -> None:
    _, name, base_nodes, body, decorators = node
    bases = [machine.evaluate(base) for base in base_nodes]
    parents = [base for base in bases if isinstance(base, Class)]
    outer = machine.frame
    scope = Scope(outer.scope)
    machine.frame = Frame(outer.path, scope, callers=outer.callers)
    machine.execute(body)
    methods, machine.frame = machine.frame.defined, outer
    fields = [field for parent in parents for field in parent.fields] + [each[1] for each in body if each[0] == "field"]
    made = Class(name, outer.path, scope.names, list(dict.fromkeys(fields)))
    # Keeping each ancestor's last mention puts a shared base after all its children, as Python does.
    ancestors = [ancestor for parent in parents for ancestor in parent.lineage]
    made.lineage = [made, *reversed(dict.fromkeys(reversed(ancestors)))]
    made.library_bases = [base for base in bases if isinstance(base, External)]
    made.library_bases += [base for parent in parents for base in parent.library_bases]
    for method in methods:
        method.owner, method.scope = made, outer.scope
    bind_name(machine, name, _decorated(machine, made, decorators))


def _import(machine: "Machine", node: Node) -> None:
    bind_name(machine, *machine.importer.import_(node))


def _from(machine: "Machine", node: Node) -> None:
    for name, value in machine.importer.import_from(node).items():
        bind_name(machine, name, value)


def _outer(machine: "Machine", node: Node) -> None:
    scope = machine.frame.scope
    for name in node[2]:
        home = scope
        while home.parent and (home is scope or node[1] == "global" or name not in home.names):
            home = home.parent
        scope.outer[name] = home


EXECUTE: dict[str, Callable[["Machine", Node], Exit]] = {
    "do": _do,
    "assign": _assign,
    "field": _field,
    "update": _update,
    "return": _return,
    "leave": _leave,
    "if": branches.if_,
    "for": loops.for_,
    "while": loops.while_,
    "with": _with,
    "try": _try,
    "def": _def,
    "class": _class,
    "import": _import,
    "from": _from,
    "outer": _outer,
}
