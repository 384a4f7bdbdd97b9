"""Defines the project's own functions, and runs them once for each call."""

from collections.abc import Iterator

from imbal_audit.domain.data import Data
from imbal_audit.domain.events import LimitReached
from imbal_audit.domain.join import bounded, join
from imbal_audit.domain.objects import Class, Estimator, External, Function, Instance, Scope, resolved
from imbal_audit.domain.values import (
    NONE,
    Const,
    Dict,
    Seq,
    Store,
    Value,
    constant,
    is_written_empty,
    leaves,
    mapped,
    softened,
)
from imbal_audit.interpret.budget import OverBudget
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.containers import entries_of
from imbal_audit.interpret.machine import Frame, Machine
from imbal_audit.interpret.names import waiting
from imbal_audit.interpret.overrides import may_fill
from imbal_audit.syntax.nodes import Attribute, Formal, FunctionDef, Name


def define(machine: Machine, node: FunctionDef) -> Function:
    defaults = {
        each.name: waiting(machine.frame.scope, each.default) or machine.evaluate(each.default)
        for each in node.parameters
        if each.default
    }
    marks = frozenset([each.name for each in node.decorators if isinstance(each, Name | Attribute)])
    function = Function(node, machine.frame.path, machine.frame.scope, defaults, marks)
    if node.name != "<lambda>" and function.id not in machine.budget.called:
        machine.budget.uncalled[function.id] = function
    return function


def _bind(machine: Machine, function: Function, call: Call) -> Store:
    names = Store()
    arguments, keywords = list(call.arguments[::-1]), {**function.supplied, **call.keywords}
    for parameter in function.node.parameters:
        name, kind = parameter.name, parameter.kind
        if kind == "*":
            is_open = call.is_open_ended or call.has_hidden_keywords
            rest = arguments[::-1] or [Data()] * call.is_open_ended
            names[name], arguments = Seq(rest, is_tuple=True, is_exact=not is_open), []
        elif kind == "**":
            unseen = {Data(): Data()} if call.has_hidden_keywords else {}
            names[name] = Data() if unseen and not keywords else Dict({**keywords, **unseen}, is_exact=not unseen)
        elif arguments and kind == "plain":
            names[name] = arguments.pop()
        elif name in keywords:
            names[name] = keywords.pop(name)
        elif name in function.defaults and not (call.has_hidden_keywords or (call.is_open_ended and kind == "plain")):
            names[name] = resolved(function.defaults[name])
        else:
            names[name] = _guess(machine, function, parameter, call)
    return names


def _guess(machine: Machine, function: Function, parameter: Formal, call: Call) -> Value:
    """An argument that the caller, whom we cannot see, may or may not give."""
    default, annotation = resolved(function.defaults.get(parameter.name, NONE)), parameter.annotation
    if not (isinstance(default, Const) and default.value is None):
        return mapped(softened(default), lambda leaf: leaf)  # no longer exact
    declared = resolved(function.scope.names.get(annotation.name, NONE)) if isinstance(annotation, Name) else None
    if isinstance(declared, Class) and declared.fields:
        return machine.call(declared, call.with_unknown_arguments())
    if isinstance(declared, External):
        model = machine.inherited(
            Class(declared.dotted.rpartition(".")[2], "", Store(), [], [], [declared]), call.with_arguments()
        )
        return model if isinstance(model, Estimator) and model.kind == "classifier" else Data()
    return Data()


def _empty_around(function: Function) -> Iterator[Value]:
    """The empty containers that it reaches by name."""
    scope: Scope | None = function.scope
    while scope:
        yield from filter(is_written_empty, (scope.names[name] for name in scope.names.keys() & function.node.mentions))
        scope = scope.parent


def _as_handed_on(machine: Machine, function: Function, call: Call) -> Call:
    """A decorator that has bound its `*args` by the function's signature, where we lose them, passes those on."""
    wrapper = machine.frame.function
    if not (wrapper and function.node.decorators and [each.kind for each in wrapper.node.parameters] == ["*", "**"]):
        return call
    given, named = (machine.frame.scope.names.get(each.name) for each in wrapper.node.parameters)
    is_lost = all(type(each) is Data and not each.is_known for each in call.arguments)
    if not (is_lost and type(given) is Seq and given.is_exact and wrapper.scope is not function.scope):
        return call
    keywords = {name: each for name, each in entries_of(named or Data())[0].items() if isinstance(name, str)}
    return Call(call.place, given.items, keywords, has_hidden_keywords=True)


def call_function(machine: Machine, function: Function, call: Call) -> Value:
    has_run, call = False, _as_handed_on(machine, function, call) if call.has_hidden_keywords else call

    def run() -> Value:
        nonlocal has_run
        has_run = True
        return _run(machine, function, call)

    try:
        result = machine.budget.result(function, call, run)
    except OverBudget as limit:
        if limit.matters or not machine.run.own(LimitReached):
            machine.run.events[LimitReached].append(LimitReached(call.place, limit.reason, limit.matters))
        result = Data()
    if not has_run:
        may_fill(machine, *call.values, *_empty_around(function))
        if machine.turns and any(type(each) in (Estimator, Instance) for each in leaves(result, *call.values)):
            machine.may_start_afresh()
    return result


def _run(machine: Machine, function: Function, call: Call) -> Value:
    callers = (call.place.span, call.place.callers) if call.place.is_written else None
    frame = Frame(function.path, Scope(function.scope, _bind(machine, function, call)), callers, function)
    if machine.budget.is_recursing(function):  # this call stands for all deeper ones, whose counters differ
        names = frame.scope.names
        machine.soften(names, [name for name, value in names.items() if type(constant(value)) in (int, float)])
    frame.receiver = call.arguments[0] if function.owner and call.arguments else None
    outer = machine.frame, machine.conditions, machine.guard
    frame.caller, machine.frame, machine.guard = machine.frame, frame, None
    if machine.execute(function.node.body) is None and not frame.results:
        frame.results.append(NONE)
    if frame.early_changes:
        machine.merge([{}, *frame.early_changes])
    machine.frame, machine.conditions, machine.guard = outer
    if not frame.yielded:
        return join(frame.results)
    return join(frame.yielded) if "contextmanager" in function.decorators else Seq(bounded(frame.yielded))
