"""Runs the project's own functions, once for each call."""

from collections import Counter
from collections.abc import Hashable
from typing import TYPE_CHECKING

from imbal_audit.flow.call import Call
from imbal_audit.flow.join import join
from imbal_audit.flow.rows import Resampling
from imbal_audit.flow.state import Frame
from imbal_audit.flow.trace import TooDeep
from imbal_audit.flow.values import (
    NONE,
    Class,
    Const,
    Data,
    Dict,
    Estimator,
    External,
    Function,
    Instance,
    Scope,
    Seq,
    Store,
    Value,
    leaves,
)
from imbal_audit.syntax.ir import Node

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

DEEPEST_CALL = 2000
_FREE_CALLS = 8  # of one function in one run; later calls run only if their arguments are of a new kind
_MOST_KINDS = 200


def identity(function: Function) -> tuple[str, int]:
    return function.path, function.node[6]


class CallLog:
    """Knows which functions were never called, and keeps a tree of calls from growing exponentially."""

    def __init__(self) -> None:
        self.uncalled: dict[tuple[str, int], Function] = {}
        self.called: set[tuple[str, int]] = set()
        self.active: Counter[Function] = Counter()
        self.depth = 0
        self.counts: Counter[tuple[str, int]] = Counter()
        self.results: dict[tuple[str, int], dict[Hashable, Value]] = {}

    def mark_called(self, function: Value | None) -> None:
        if isinstance(function, Function):
            self.called.add(identity(function))
            self.uncalled.pop(identity(function), None)

    def begin(self) -> None:
        self.counts.clear()
        self.results.clear()


def _kind(value: Value) -> Hashable:
    """What about an argument can change the findings."""
    if isinstance(value, Data):
        resampled = frozenset(mark.place.span for mark in value.rows.marks if isinstance(mark, Resampling))
        learned = frozenset(training.place.span for training in value.rows.trainings)
        parts = frozenset((p.split.place.span, p.side) for p in value.rows.parts if p.split.kind != "manual")
        return value.role, resampled, learned, parts
    if isinstance(value, Const):
        return value.value if isinstance(value.value, str | bool) else None
    if isinstance(value, Estimator):
        return value.place.span
    if isinstance(value, Function):
        return identity(value)
    if isinstance(value, Instance):
        held = leaves(*value.attributes.values())
        return value.cls, frozenset(_kind(each) for each in held if not isinstance(each, Instance))
    return value.dotted if isinstance(value, External) else type(value)


def _kinds_captured(function: Function) -> Hashable:
    """One wrapper may close over many functions."""
    captured = function.scope.names.values() if function.scope.parent else ()
    return tuple(_kind(each) for each in captured if isinstance(each, Function | Data))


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
    arguments, keywords = list(call.arguments[::-1]), dict(call.keywords)
    for name, star, _, annotation in function.node[2]:
        if star == "*":
            names[name], arguments = Seq(arguments[::-1]), []
        elif star == "**":
            names[name] = Data() if call.has_hidden_keywords and not keywords else Dict(Store(keywords))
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
        return Const(default.value, soft=True, is_path=default.is_path)
    if default is not None and not isinstance(default, Const):
        return default
    declared = function.scope.names.get(annotation[1]) if annotation and annotation[0] == "name" else None
    if isinstance(declared, Class) and declared.fields:
        return machine.call(declared, Call(call.place, has_hidden_keywords=True))
    if isinstance(declared, External) and machine.libraries.lookup(declared.dotted).effect == "classifier":
        return machine.call(declared, Call(call.place, has_hidden_keywords=True))
    return Data()


def call_function(machine: "Machine", function: Function, call: Call) -> Value:
    log, key = machine.log, identity(function)
    if log.depth >= DEEPEST_CALL:
        machine.record(TooDeep(call.place))
    if log.active[function] >= 2 or log.depth >= DEEPEST_CALL:
        return Data()
    log.mark_called(function)
    log.counts[key] += 1
    if log.counts[key] <= _FREE_CALLS:
        return _run(machine, function, call)
    kind = call.place.span, _kinds_captured(function), tuple(map(_kind, leaves(*call.values)))
    known = log.results.setdefault(key, {})
    if kind not in known:
        if len(known) >= _MOST_KINDS and call.place.callers:
            return Data()
        known[kind] = Data()  # for a closure that makes and calls its like without end
        known[kind] = _run(machine, function, call)
    return known[kind]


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
    return Seq(frame.yielded) if frame.yielded else join(frame.results)
