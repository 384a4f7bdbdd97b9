"""Evaluates lowered expressions."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from imbal_audit.flow import branches, comparisons, functions, loops, operators, paths
from imbal_audit.flow.attributes import get_attribute
from imbal_audit.flow.binding import bind_name, look_up
from imbal_audit.flow.call import Call
from imbal_audit.flow.containers import items_of, key_of
from imbal_audit.flow.join import bounded
from imbal_audit.flow.subscripts import get_item
from imbal_audit.flow.thresholds import report
from imbal_audit.flow.values import Const, Data, Dict, Seq, Slice, Value
from imbal_audit.syntax.ir import Node

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def _read(value: Value) -> Value:
    if type(value) is Data and value.rows.parts:
        value.rows.parts[-1].uses.add("read")
    return value


def _name(machine: "Machine", node: Node) -> Value:
    value: Value = machine.frame.scope.names.get(node[1]) or look_up(machine, node[1])
    return _read(value) if type(value) is Data else value


def _attr(machine: "Machine", node: Node) -> Value:
    return _read(get_attribute(machine, machine.evaluate(node[1]), node[2], node[3:5]))


def _index(machine: "Machine", node: Node) -> Value:
    return _read(get_item(machine, machine.evaluate(node[1]), machine.evaluate(node[2]), node[3:5]))


def _slice(machine: "Machine", node: Node) -> Value:
    return Slice(*(bound and machine.evaluate(bound) for bound in node[1:]))


def _spread(machine: "Machine", nodes: Sequence[Node]) -> list[Value]:
    values: list[Value] = []
    for node in nodes:
        if node[0] != "star":
            values.append(EVALUATE[node[0]](machine, node))
        elif isinstance(many := machine.evaluate(node[1]), Seq):
            values += map(_read, many.items)
        else:
            values += items_of(machine, many)
    return values if len(values) <= len(nodes) else list(bounded(tuple(values)))


def _sequence(machine: "Machine", node: Node) -> Value:
    return Seq(_spread(machine, node[1]), node[0] == "tuple", all(each[0] != "star" for each in node[1]))


def _call(machine: "Machine", node: Node) -> Value:
    _, function, argument_nodes, keyword_nodes, start, end, _ = node
    callee = machine.evaluate(function[1] if function[0] == "attr" else function)
    arguments = _spread(machine, argument_nodes)
    keywords: dict[str, Value] = {}
    hidden = False
    for name, value_node in keyword_nodes:
        value = machine.evaluate(value_node)
        if name:
            keywords[name] = value
        elif isinstance(value, Dict):
            keywords.update((key, item) for key, item in value.entries.items() if isinstance(key, str))
            hidden = hidden or not all(isinstance(key, str) for key in value.entries)
        else:
            hidden = True
    call = Call(machine.place(start, end), arguments, keywords, node, hidden)
    return machine.call_method(callee, function[2], call) if function[0] == "attr" else machine.call(callee, call)


def _dict(machine: "Machine", node: Node) -> Value:
    made = Dict(is_exact=all(key for key, _ in node[1]))
    for key, value_node in node[1]:
        name = key and key_of(machine.evaluate(key))
        value = machine.evaluate(value_node)
        if key:
            made.entries[name] = value
        else:
            made.entries.update(value.entries if isinstance(value, Dict) else {value: Data()})
    return made


def _text(machine: "Machine", node: Node) -> Value:
    parts = [machine.evaluate(part) for part in node[1]]
    report(machine, parts)
    return paths.text("".join(map(paths.text_of, parts)), *parts)


def _walrus(machine: "Machine", node: Node) -> Value:
    value = machine.evaluate(node[2])
    bind_name(machine, node[1], value)
    return value


def _yield(machine: "Machine", node: Node) -> Value:
    value = machine.evaluate(node[1])
    machine.frame.yielded += items_of(machine, value) if node[2] else [value]
    return Data()


EVALUATE: dict[str, Callable[["Machine", Node], Value]] = {
    "const": lambda machine, node: Const(node[1]),
    "name": _name,
    "attr": _attr,
    "index": _index,
    "slice": _slice,
    "call": _call,
    "tuple": _sequence,
    "list": _sequence,
    "star": lambda machine, node: machine.evaluate(node[1]),
    "dict": _dict,
    "text": _text,
    "walrus": _walrus,
    "yield": _yield,
    "binary": lambda machine, node: operators.binary(
        machine, node[1], machine.evaluate(node[2]), machine.evaluate(node[3])
    ),
    "logic": operators.logic,
    "unary": operators.unary,
    "compare": comparisons.compare,
    "choice": branches.choice,
    "lambda": lambda machine, node: functions.define(machine, node[1]),
    "comprehension": loops.comprehension,
}
