"""Evaluates expressions."""

from collections.abc import Callable, Sequence
from typing import Any

from imbal_audit.domain.data import Data
from imbal_audit.domain.join import bounded
from imbal_audit.domain.values import Const, Dict, Seq, Slice, Value, softened
from imbal_audit.interpret import branches, functions, loops, paths
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.containers import constants_set_in, key_of, overlay, spread
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.names import bind, look_up
from imbal_audit.syntax import nodes


def evaluate(machine: Machine, node: nodes.Expression) -> Value:
    return _EVALUATE[type(node)](machine, node)


def _read(value: Value) -> Value:
    if type(value) is Data and value.rows.parts:
        value.rows.parts[-1].uses.add("read")
    return value


def _name(machine: Machine, node: nodes.Name) -> Value:
    return _read(look_up(machine, machine.frame.scope, node.name))


def _attribute(machine: Machine, node: nodes.Attribute) -> Value:
    return _read(machine.get_attribute(evaluate(machine, node.owner), node.name, node))


def _subscript(machine: Machine, node: nodes.Subscript) -> Value:
    return _read(machine.get_item(evaluate(machine, node.owner), evaluate(machine, node.key), node))


def _extended(machine: Machine, items: Sequence[Value], many: Value) -> tuple[list[Value], bool]:
    """`[*items, *many]`, and whether its length is unknown."""
    more, is_open = spread(machine, many)
    joined = [*items, *(map(_read, more) if isinstance(many, Seq) else more)]
    kept = [*bounded(joined)]
    return kept, is_open or len(kept) < len(joined)


def _display(machine: Machine, node: nodes.Display) -> Value:
    items: list[Value] = []
    is_exact = True
    for item in node.items:
        if type(item) is nodes.Starred:
            items, is_open = _extended(machine, items, many := evaluate(machine, item))
            is_exact = is_exact and not is_open and machine.is_exact(many) and not machine.turns
        else:
            items.append(evaluate(machine, item))
    return Seq(items, node.is_tuple, is_exact)


def make_call(machine: Machine, node: nodes.CallSite) -> Call:
    arguments: list[Value] = []
    keywords: dict[str, Value] = {}
    has_hidden_keywords = is_open_ended = False
    for argument in node.arguments:
        keyword, value = argument.keyword, _EVALUATE[type(argument.value)](machine, argument.value)
        if not keyword:
            arguments.append(softened(value) if is_open_ended else value)  # it may be another parameter's
        elif keyword == "*":
            arguments, is_open = _extended(machine, arguments, value)
            is_open_ended |= is_open
        elif keyword != "**":
            keywords[keyword] = value
        else:
            entries = value.entries if isinstance(value, Dict) else {None: value, **constants_set_in(value)}
            keywords.update((key, item) for key, item in entries.items() if isinstance(key, str))
            has_hidden_keywords |= not all(isinstance(key, str) for key in entries)
            has_hidden_keywords |= not (entries or machine.is_exact(value))
    return Call(machine.place(node), arguments, keywords, node, has_hidden_keywords, is_open_ended)


def _call(machine: Machine, node: nodes.CallSite) -> Value:
    function = node.function
    if type(function) is nodes.Attribute:
        owner = _EVALUATE[type(function.owner)](machine, function.owner)
        return machine.call_method(owner, function.name, make_call(machine, node))
    return machine.call(_EVALUATE[type(function)](machine, function), make_call(machine, node))


def _dict(machine: Machine, node: nodes.DictDisplay) -> Value:
    made = Dict(is_exact=all(key for key, _ in node.pairs))
    for key, written in node.pairs:
        name, value = key and key_of(evaluate(machine, key)), evaluate(machine, written)
        if key:
            made.entries[name] = value
        else:
            source = value if isinstance(value, Dict) else Dict({value: Data(), **constants_set_in(value)})
            overlay(machine, made, source)
    return made


def _template(machine: Machine, node: nodes.Template) -> Value:
    parts = [evaluate(machine, part) for part in node.parts]
    machine.show(parts)
    return paths.text("".join(map(paths.text_of, parts)), *parts)


def _walrus(machine: Machine, node: nodes.Walrus) -> Value:
    bind(machine, node.name, value := evaluate(machine, node.value))
    return value


def _yield(machine: Machine, node: nodes.Yield) -> Value:
    value = evaluate(machine, node.value)
    machine.frame.yielded += machine.items(value) if isinstance(node.value, nodes.Starred) else [value]
    return Data()


def _binary(machine: Machine, node: nodes.Binary) -> Value:
    operation = machine.compare if type(node) is nodes.Compare else machine.binary
    return operation(node.operator, evaluate(machine, node.left), evaluate(machine, node.right), node)


_EVALUATE: dict[type, Callable[[Machine, Any], Value]] = {
    nodes.Constant: lambda machine, node: Const(node.value),
    nodes.Opaque: lambda machine, node: paths.text(paths.text_of(unknown := Data()), unknown),
    nodes.Name: _name,
    nodes.Attribute: _attribute,
    nodes.Subscript: _subscript,
    nodes.Bounds: lambda machine, node: Slice(*[bound and evaluate(machine, bound) for bound in node.parts]),
    nodes.CallSite: _call,
    nodes.Starred: lambda machine, node: evaluate(machine, node.value),
    nodes.Display: _display,
    nodes.DictDisplay: _dict,
    nodes.Template: _template,
    nodes.Walrus: _walrus,
    nodes.Yield: _yield,
    nodes.Unary: lambda machine, node: machine.unary(node.operator, evaluate(machine, node.value)),
    nodes.Binary: _binary,
    nodes.Compare: _binary,
    nodes.Logic: branches.logic,
    nodes.Ternary: branches.ternary,
    nodes.Comprehension: loops.comprehension,
    nodes.FunctionDef: functions.define,
}
