"""Puts off what an imported module binds until it is used. Each script imports anew, and uses little of a package."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from imbal_audit.domain.data import Data
from imbal_audit.domain.objects import Deferred, Scope
from imbal_audit.domain.trace import Run
from imbal_audit.domain.values import Store, Value
from imbal_audit.interpret.machine import Frame, Machine
from imbal_audit.interpret.names import bind
from imbal_audit.syntax.nodes import Assign, ClassDef, Constant, FunctionDef, Name


@contextmanager
def outermost(machine: Machine, run: Run, frame: Frame) -> Iterator[None]:
    """A file's top level is inside no branch or loop of the code that needs it."""
    outer = machine.run, machine.frame, machine.conditions, machine.guard, machine.repeats, machine.turns
    machine.run, machine.frame = run, frame
    machine.conditions, machine.guard, machine.repeats, machine.turns = None, None, 1, ()
    yield
    machine.run, machine.frame, machine.conditions, machine.guard, machine.repeats, machine.turns = outer


def deferred(find: Callable[[], Value]) -> Deferred:
    found: list[Value] = []

    def resolve() -> Value:
        if not found:
            found.append(Data())  # two modules may each import the name from the other
            found[0] = find()
        return found[0]

    return Deferred(resolve)


def bind_definition(machine: Machine, node: FunctionDef | ClassDef, define: Callable[[], Value]) -> None:
    """One that looks relevant never waits, since its decorator may be all that makes it known."""
    frame = machine.frame
    can_wait = not frame.scope.parent and _can_wait(machine, node.name) and not machine.budget.looks_relevant(node)
    bind(machine, node.name, _later(machine, frame, define) if can_wait else define())


def put_off(machine: Machine, node: Assign) -> bool:
    """Not once the module has done something for the rules to see, since the order of its steps then matters."""
    target, frame = node.targets[0], machine.frame
    if machine.run.events or type(target) is not Name or not _can_wait(machine, target.name):
        return False
    if node.targets[1:] or node.value is None or type(node.value) is Constant:
        return False
    names_as_now = Scope(frame.scope, Store(frame.scope.names))
    bind(machine, target.name, _later(machine, Frame(frame.path, names_as_now), partial(machine.evaluate, node.value)))
    return True


def _can_wait(machine: Machine, name: str) -> bool:
    is_imported = not (machine.run.is_whole or machine.frame.function)
    return is_imported and machine.budget.account.is_spent_with_imports and name not in machine.frame.scope.names


def _later(machine: Machine, frame: Frame, make: Callable[[], Value]) -> Deferred:
    run = machine.run

    def make_in_its_module() -> Value:
        with machine.budget.importing(), outermost(machine, run, frame):
            value = make()
        machine.run.follow(run)
        return value

    return deferred(make_in_its_module)
