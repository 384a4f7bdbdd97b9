"""Decides what is run, and in which order: each file, then the functions that nothing called."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence

from imbal_audit.domain.events import LimitReached
from imbal_audit.domain.objects import Class, External, Function, FunctionId, Instance, Module, Scope
from imbal_audit.domain.steps import Launch, in_order
from imbal_audit.domain.storage import EntryPoint, Storage
from imbal_audit.domain.trace import NOWHERE, Place, Run
from imbal_audit.domain.values import Const, Value, leaves
from imbal_audit.faults import Span
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.imports import run_file
from imbal_audit.interpret.machine import Frame, Machine

_MOST_PASSES = 4
_MOST_LAUNCHES = 8
_LAUNCHES = External("builtins.__imbal_launches__")  # its table says where a project keeps its commands


def interpret(start: Callable[[Storage], Machine], entries: Sequence[str], called: Collection[FunctionId]) -> Machine:
    """Go over the entries again, writers first, until every reader has seen what is saved for it."""
    storage, order = Storage(), entries
    for _ in range(_MOST_PASSES):
        machine = start(storage)
        machine.budget.called.update(called)
        _Pass(machine).run(order)
        if (writers := storage.end_pass()) is None:
            break
        order = in_order(order, writers)
    for place in storage.too_early:
        reason = f"what it loads had not settled after {_MOST_PASSES} passes over the code that saves it"
        place.run.events[LimitReached].append(LimitReached(place, reason, matters=True))
    return machine


class _Pass:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._scripts: dict[str, Run] = {}
        self._leftovers: dict[tuple[str, bool], Run] = {}
        self._instances: dict[tuple[str, str], Value] = {}

    def run(self, entries: Sequence[str]) -> None:
        uncalled = self._machine.budget.uncalled
        for entry in entries:
            self._run_script(entry)
        rank = {entry: position for position, entry in enumerate(entries)}
        while waiting := [each for each in uncalled.values() if each.path in rank]:
            waiting.sort(key=lambda function: (rank[function.path], function.id))
            for function in _callers_first(waiting):
                if function.id in uncalled:
                    self._call(function)

    def _run_script(self, path: str) -> None:
        """Once for each way in which the project launches it."""
        machine = self._machine
        self._begin(EntryPoint(path))
        start = Place(Span(path, 0, 0), Run(path, is_whole=False), None, None)
        machine.trace.runs.append(start.run)
        found = machine.call(_LAUNCHES, Call(start))
        launches: list[Launch | None] = [each for each in leaves(found) if isinstance(each, Launch)]
        if launches[_MOST_LAUNCHES:]:
            reason = f"the script is launched in more than {_MOST_LAUNCHES} ways"
            start.run.events[LimitReached].append(LimitReached(start, reason, matters=True))
        for turn, launch in enumerate(launches[:_MOST_LAUNCHES] or [None]):
            self._begin(EntryPoint(path, turn=turn), launch)
            machine.run = self._scripts[path] = Run(path)
            run_file(machine, Module(path, Scope()), machine.run, "__main__")
            self._run_steps()

    def _begin(self, entry: EntryPoint, launch: Launch | None = None) -> None:
        self._machine.storage.begin(entry, launch)
        self._machine.budget.begin()
        self._machine.conditions = None

    def _run_steps(self) -> None:
        for step in self._machine.storage.schedule.steps():
            self._machine.run.is_script = True  # the framework runs it on the project's own data
            self._machine.budget.begin()
            step()

    def _call(self, function: Function) -> None:
        machine, path, name = self._machine, function.path, function.node.name
        # What an estimator computes in its own methods is part of some user's evaluation, and never all of it.
        is_whole = not (function.owner and machine.catalog.is_an_estimator(function.owner))
        if (path, is_whole) not in self._leftovers:
            run = self._leftovers[path, is_whole] = Run(path, is_whole)
            run.is_script = False
            run.follow(self._scripts[path])
            machine.trace.runs.append(run)
        machine.run, machine.frame = self._leftovers[path, is_whole], Frame(path, function.scope)
        if not (function.node.parameters or function.scope.parent):
            machine.run.mains.append(Span(path, function.node.start, function.node.end))
        self._begin(EntryPoint(path, function.id))
        machine.budget.mark_called(function)
        call, receiver = Call(machine.place(NOWHERE), has_hidden_keywords=True), None
        if function.owner and "staticmethod" not in function.decorators:
            receiver = function.owner if "classmethod" in function.decorators else self._instance(function.owner, call)
            call = call.with_unknown_arguments(receiver)
        if not isinstance(receiver, Instance):
            machine.escape(machine.call(function, call))
        elif name != "__init__":
            before = dict(receiver.attributes)
            machine.escape(machine.call(function, call), receiver)
            # What a method adds is there for the next. What it replaces is not, since we do not know their order.
            receiver.attributes.update(before)
        self._run_steps()

    def _instance(self, cls: Class, call: Call) -> Value:
        if (cls.path, cls.name) not in self._instances:
            made = self._instances[cls.path, cls.name] = self._machine.call(cls, call)
            if isinstance(made, Instance):
                made.is_guessed = True
                self._machine.loosen(*made.attributes.values())
                for name, value in list(made.attributes.items()):
                    if (
                        isinstance(value, Const) and not value.value
                    ):  # set by a method that may have been called already
                        del made.attributes[name]
        return self._instances[cls.path, cls.name]


def _name(function: Function) -> str:
    """By which other code would reach it."""
    return function.owner.name if function.owner and function.node.name.startswith("__") else function.node.name


def _callers_first(functions: Sequence[Function]) -> Iterator[Function]:
    """Each function after all that mention it, as far as cycles allow, so that it gets real arguments if it can."""
    by_name = defaultdict(list)
    for function in functions:
        by_name[_name(function)].append(function)
    mentions = {each: sorted(by_name.keys() & each.node.mentions - {_name(each)}) for each in functions}
    mentioned = Counter(name for names in mentions.values() for name in names)
    ready = [function for function in functions if not mentioned[_name(function)]]
    for function in ready:
        yield function
        for name in mentions[function]:
            mentioned[name] -= 1
            if not mentioned[name]:
                ready += by_name[name]
    yield from functions
