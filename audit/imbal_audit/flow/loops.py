"""Loops and comprehensions. A short list is walked item by item; anything else runs once, for all its items."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from imbal_audit.flow.binding import assign
from imbal_audit.flow.branches import truth
from imbal_audit.flow.containers import items_of, key_of
from imbal_audit.flow.join import join
from imbal_audit.flow.rows import Resampling
from imbal_audit.flow.state import Exit
from imbal_audit.flow.thresholds import filtered
from imbal_audit.flow.values import Const, Data, Dict, Scope, Seq, Store, Value, constant, number
from imbal_audit.syntax.ir import Node

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

_MOST_REPEATS = 32  # of one body, over all the loops around it
_MOST_NAMES = 6
_MOST_NUMBERS = 3


def _turns(machine: "Machine", source: Value) -> Sequence[Value]:
    if isinstance(source, Seq) and not source.items and machine.is_exact(source):
        return []
    items = items_of(machine, source)
    kinds = {type(constant(item)) for item in items}
    if kinds <= {int, float} and (float in kinds or len(items) > _MOST_NUMBERS):
        return [Data(role="number", varying=True)]
    if len(items) > _MOST_NAMES and all(isinstance(item, Const) for item in items):
        return [number()]  # columns, as a rule
    return items if len(items) * machine.repeats <= _MOST_REPEATS else [join(items)]


def _repeat(machine: "Machine", turns: Sequence[Value], turn: Callable[[Value], Exit]) -> Exit:
    outer = machine.repeats, machine.conditions
    machine.repeats *= max(len(turns), 1)
    machine.loops += 1
    ending: Exit = None
    for item in turns:
        ending = turn(item)
        machine.conditions = outer[1]
        if ending not in (None, "continue"):
            break
    machine.repeats = outer[0]
    machine.loops -= 1
    return ending


def _loop(machine: "Machine", turns: Sequence[Value], turn: Callable[[Value], Exit], otherwise: Sequence[Node]) -> Exit:
    scope, marks = machine.frame.scope, len(machine.run.own(Resampling))
    before = dict(scope.names) if len(turns) == 1 and machine.repeats < _MOST_REPEATS else {}
    ending = _repeat(machine, turns, turn)
    if len(machine.run.own(Resampling)) > marks and ending is None and _carries_resampling(before, scope):
        machine.repeats *= 2
        _repeat(machine, turns, turn)
        machine.repeats //= 2
    if ending in ("return", "raise"):
        return machine.fork([lambda: ending, lambda: machine.execute(otherwise)])
    return machine.fork([lambda: None, lambda: machine.execute(otherwise)]) if otherwise else None


def _carries_resampling(before: dict[str, Value], scope: Scope) -> bool:
    """A variable from before the loop now holds resampled rows, which the next turn will see."""
    return any(
        isinstance(old, Data)
        and isinstance(new := scope.names.get(name), Data)
        and new is not old
        and len(new.rows.resamplings) > len(old.rows.resamplings)
        for name, old in before.items()
    )


def _assigned(body: Sequence[Node]) -> Iterator[str]:
    for statement in body:
        if statement[0] in ("assign", "update"):
            targets = statement[1] if statement[0] == "assign" else [statement[1]]
            yield from (target[1] for target in targets if target[0] == "name")
        elif statement[0] == "if":
            for block in (*(arm[1] for arm in statement[1]), statement[2]):
                yield from _assigned(block)


def _forget_first_values(machine: "Machine", body: Sequence[Node]) -> None:
    """One pass stands for all turns, so the counters and flags that the body changes must not decide a branch."""
    names = machine.frame.scope.names
    machine.doubt(names, _assigned(body))
    for statement in body:
        if statement[0] == "update" and statement[1][0] == "name" and isinstance(names.get(statement[1][1]), Const):
            machine.put(names, statement[1][1], Data(role="number", varying=True))


def for_(machine: "Machine", node: Node) -> Exit:
    _, target, source, body, otherwise = node

    def turn(item: Value) -> Exit:
        assign(machine, target, item)
        return machine.execute(body)

    turns = _turns(machine, machine.evaluate(source))
    if len(turns) == 1:
        _forget_first_values(machine, body)
    return _loop(machine, turns, turn, otherwise)


def while_(machine: "Machine", node: Node) -> Exit:
    _, test, body, otherwise = node
    _forget_first_values(machine, body)
    return _loop(machine, [machine.evaluate(test)], lambda _: machine.execute(body), otherwise)


def comprehension(machine: "Machine", node: Node) -> Value:
    _, key, value, loops = node
    made: list[tuple[Value | None, Value]] = []

    def descend(level: int, tests: list[Value]) -> None:
        if level == len(loops):
            made.append((key and machine.evaluate(key), filtered(machine, machine.evaluate(value), tests)))
            return
        target, source, test_nodes = loops[level]

        def turn(item: Value) -> None:
            assign(machine, target, item)
            results = [machine.evaluate(test) for test in test_nodes]
            if all(truth(result) is not False for result in results):
                descend(level + 1, tests + results)

        _repeat(machine, _turns(machine, machine.evaluate(source)), turn)

    outer = machine.frame.scope
    machine.frame.scope = Scope(outer)
    descend(0, [])
    machine.frame.scope = outer
    if key:
        return Dict(Store({key_of(name): item for name, item in made if name}))
    return Seq(item for _, item in made)
