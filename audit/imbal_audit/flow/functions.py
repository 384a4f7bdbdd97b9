"""Runs the project's own functions, once for each call."""

from typing import TYPE_CHECKING

from imbal_audit.flow.call import Call
from imbal_audit.flow.call_log import identity
from imbal_audit.flow.join import bounded, join
from imbal_audit.flow.state import Frame
from imbal_audit.flow.trace import Refused
from imbal_audit.flow.values import (
    NONE,
    Class,
    Const,
    Data,
    Dict,
    External,
    Function,
    Scope,
    Seq,
    Store,
    Value,
    mapped,
)
from imbal_audit.syntax.ir import Node

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

DEEPEST_CALL = 2000


def define(machine: "Machine", node: Node) -> Function:
    _, name, parameters, _, decorators, _, _ = node
    defaults = {each[0]: machine.evaluate(each[2]) for each in parameters if each[2]}
    marks = frozenset(each[1] if each[0] == "name" else each[2] for each in decorators if each[0] in ("name", "attr"))
    function = Function(node, machine.frame.path, machine.frame.scope, defaults, marks)
    if name != "<lambda>" and identity(function) not in machine.log.called:
        machine.log.uncalled[identity(function)] = function
    return function


def _bind(machine: "Machine", function: Function, call: Call) -> Store:
    names = Store()
    arguments, keywords = list(call.arguments[::-1]), {**function.declared, **call.keywords}
    for name, star, _, annotation in function.node[2]:
        if star == "*":
            names[name], arguments = Seq(arguments[::-1], is_tuple=True), []
        elif star == "**":
            names[name] = (
                Data()
                if call.has_hidden_keywords and not keywords
                else Dict(Store(keywords), is_exact=not call.has_hidden_keywords)
            )
        elif arguments and not star:
            names[name] = arguments.pop()
        elif name in keywords:
            names[name] = keywords.pop(name)
        elif name in function.defaults and not call.has_hidden_keywords:
            names[name] = function.defaults[name]
        else:
            names[name] = _guess(machine, function, function.defaults.get(name), annotation, call)
    return names


def _guess(machine: "Machine", function: Function, default: Value | None, annotation: Node | None, call: Call) -> Value:
    """An argument that the caller, whom we cannot see, may or may not give."""
    if isinstance(default, Const) and default.value is not None:
        return default.softened()
    if default is not None and not isinstance(default, Const):
        return mapped(default, lambda leaf: leaf)  # no longer exact
    declared = function.scope.names.get(annotation[1]) if annotation and annotation[0] == "name" else None
    if isinstance(declared, Class) and declared.fields:
        return machine.call(declared, Call(call.place, has_hidden_keywords=True))
    if isinstance(declared, External) and machine.libraries.lookup(declared.dotted).effect == "classifier":
        return machine.call(declared, Call(call.place, has_hidden_keywords=True))
    return Data()


def call_function(machine: "Machine", function: Function, call: Call) -> Value:
    log = machine.log
    if log.depth >= DEEPEST_CALL:
        machine.record(Refused(call.place, f"Calls nest more than {DEEPEST_CALL:,} deep here"))
    if log.active[function] >= 2 or log.depth >= DEEPEST_CALL:
        return Data()
    log.mark_called(function)
    return log.result(function, call, lambda: _run(machine, function, call))


def _run(machine: "Machine", function: Function, call: Call) -> Value:
    log = machine.log
    log.active[function] += 1
    log.depth += 1
    scope = Scope(function.scope, _bind(machine, function, call))
    receiver = call.arguments[0] if function.owner and call.arguments else None
    callers = None if call.place.span.start < 0 else (call.place.span, call.place.callers)
    frame = Frame(function.path, scope, function, receiver, callers)
    outer = machine.frame, machine.conditions, machine.control
    machine.frame, machine.control = frame, None
    if machine.execute(function.node[3]) is None and not frame.results:
        frame.results.append(NONE)
    if frame.early_changes:
        machine.merge([{}, *frame.early_changes])
    machine.frame, machine.conditions, machine.control = outer
    log.active[function] -= 1
    log.depth -= 1
    return Seq(bounded(tuple(frame.yielded))) if frame.yielded else join(frame.results)
