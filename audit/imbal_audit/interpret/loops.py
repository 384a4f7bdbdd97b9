"""Loops and comprehensions. A short list is walked item by item; anything else runs once, for all its items."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from imbal_audit.domain.data import Data, Quantity, data_in, number, varying
from imbal_audit.domain.join import join
from imbal_audit.domain.objects import Function, Instance, Scope
from imbal_audit.domain.rows import Resampling
from imbal_audit.domain.trace import Turn
from imbal_audit.domain.values import Const, Dict, Seq, Value, constant, is_written_empty, tick
from imbal_audit.interpret.branches import condition, truth
from imbal_audit.interpret.constants import is_sure
from imbal_audit.interpret.containers import key_of
from imbal_audit.interpret.machine import Exit, Machine
from imbal_audit.interpret.names import assign
from imbal_audit.syntax import nodes

_MOST_REPEATS = 32  # of one body, over all the loops around it
_MOST_NAMES = 6
_MOST_NUMBERS = 3


def _turns(machine: Machine, source: Value) -> Sequence[Value]:
    if isinstance(source, Seq) and not source.items and machine.is_exact(source):
        return []
    items = machine.items(source)
    kinds = {type(constant(item)) for item in items}
    if kinds <= {int, float} and (float in kinds or len(items) > _MOST_NUMBERS):
        return [varying()]
    are_tables = isinstance(source, Dict) and any(each.rows.parts for each in data_in(source))
    if len(items) > _MOST_NAMES and all(isinstance(item, Const) for item in items) and not are_tables:
        return [number()]  # columns, as a rule
    return items if len(items) * machine.repeats <= _MOST_REPEATS else [join(items)]


def repeat(machine: Machine, turns: Sequence[Value], turn: Callable[[Value], Exit], weight: int = 1) -> Exit:
    outer = machine.repeats, machine.turns, machine.conditions, machine.window, machine.guard
    if machine.guard and machine.guard[0].role == "number" and not machine.guard[0].origin.measures:
        machine.guard = None  # a statistic that was tested before the loop does not choose among its turns
    machine.repeats *= max(len(turns), 1) * weight
    ending: Exit = None
    for item in turns:
        machine.turns, machine.conditions = (*outer[1], this := Turn(item, tick(), outer[2])), outer[2]
        if (ending := turn(item)) not in (None, "continue"):
            this.hands_on = False
            break
    machine.repeats, machine.turns, machine.conditions, machine.window, machine.guard = outer
    return ending


def _carries_resampling(before: dict[str, Value], scope: Scope) -> bool:
    """A variable from before the loop now holds resampled rows, which the next turn will see."""
    return any(
        isinstance(old, Data)
        and isinstance(new := scope.names.get(name), Data)
        and len(new.rows.resamplings) > len(old.rows.resamplings)
        for name, old in before.items()
    )


def _targets(statements: nodes.Program) -> Iterator[nodes.Expression]:
    for statement in statements:
        if isinstance(statement, nodes.Assign | nodes.Update):
            targets = statement.targets if isinstance(statement, nodes.Assign) else [statement.left]
            yield from (each for target in targets for each in getattr(target, "items", [target]))


def _forget_first_state(
    machine: Machine, statements: nodes.Program, names: Mapping[str, object], depth: int = 2
) -> None:
    """Of the objects that have these `names`: what is set in them here, or by a method of theirs that is called."""
    for target in _targets(statements):
        if isinstance(target, nodes.Attribute | nodes.Subscript) and isinstance(target.owner, nodes.Name):
            owner = names.get(target.owner.name)
            key = target.name if isinstance(target, nodes.Attribute) else getattr(target.key, "value", None)
            if isinstance(owner, Instance | Dict) and isinstance(key, str):
                machine.soften(owner.attributes if isinstance(owner, Instance) else owner.entries, [key])
    for statement in statements if depth else ():
        match statement:
            case nodes.Do(nodes.CallSite(nodes.Attribute(nodes.Name(name), word))):
                owner = names.get(name)
                if isinstance(owner, Instance) and isinstance(method := owner.cls.find(word), Function):
                    own = {each.name: owner for each in method.node.parameters[:1]}
                    _forget_first_state(machine, [*nodes.statements_in(method.node.body)], own, depth - 1)


def _preset_constants(machine: Machine, assigned: Sequence[str]) -> list[str]:
    """Those of the names that hold a constant."""
    names = machine.frame.scope.names
    return [name for name in assigned if type(names.get(name)) is Const or is_written_empty(names.get(name))]


def _forget_first_values(machine: Machine, body: nodes.Program, assigned: Sequence[str]) -> None:
    """One pass stands for all turns, so the counters and flags that the body changes must not decide a branch."""
    names = machine.frame.scope.names
    machine.soften(names, assigned)
    for update in (statement for statement in body if isinstance(statement, nodes.Update)):
        if isinstance(update.left, nodes.Name) and isinstance(names.get(update.left.name), Const):
            is_plain = isinstance(update.right, nodes.Constant | nodes.Name)
            step = key_of(machine.evaluate(update.right)) if is_plain else None
            machine.put(names, update.left.name, varying().but(quantity=Quantity(step=step)))


def _note_where_it_stopped(machine: Machine, node: nodes.Loop, assigned: Sequence[str]) -> None:
    """A score that ends a loop has chosen what the loop leaves behind. A count may be a cap on false alarms."""
    test, names = machine.stopped_by, machine.frame.scope.names
    metrics = [each.metric for each in test.origin.measures] if isinstance(test, Data) else []
    is_a_ratio = isinstance(test, Data) and "trade-off" in test.traits and isinstance(test.comparison.bound, float)
    if test and (is_a_ratio or any(each and not (each.is_a_count or each.is_curve) for each in metrics)):
        for name in filter(names.__contains__, [getattr(node.target, "name", ""), *assigned]):
            machine.put(names, name, machine.filtered(names[name], [test], node.source))


def loop(machine: Machine, node: nodes.Loop) -> Exit:
    def turn(item: Value) -> Exit:
        if node.target:
            assign(machine, node.target, item)
        return machine.execute(node.body)

    source = machine.evaluate(node.source) if node.target else Data()
    turns = _turns(machine, source)
    statements = [*nodes.statements_in(node.body)]
    assigned = [each.name for each in _targets(statements) if isinstance(each, nodes.Name)]
    preset = [] if machine.is_exact(source) else _preset_constants(machine, assigned)
    if len(turns) == 1:
        _forget_first_state(machine, statements, machine.frame.scope.names)
        _forget_first_values(machine, statements, assigned)
    outer, machine.stopped_by = machine.stopped_by, None if node.target else machine.evaluate(node.source)
    scope, resamplings = machine.frame.scope, len(machine.run.own(Resampling))
    before = dict(scope.names) if len(turns) == 1 and machine.repeats < _MOST_REPEATS else {}
    ending = repeat(machine, turns, turn)
    if len(machine.run.own(Resampling)) > resamplings and ending is None and _carries_resampling(before, scope):
        repeat(machine, turns, turn, weight=2)
    machine.soften(scope.names, preset)  # there may have been no turn
    _note_where_it_stopped(machine, node, assigned)
    machine.stopped_by = outer
    leaves = ending if ending in ("return", "raise") else None
    return machine.fork([lambda: leaves, lambda: machine.execute(node.otherwise)]) if leaves or node.otherwise else None


def listed(machine: Machine, item: Value, tests: Sequence[Value], node: nodes.Spanned) -> Value:
    """As a loop would append it under these tests."""
    place = machine.place(node)
    for test in tests:
        place = place._replace(conditions=(condition(test, True), place.conditions))
    return machine.collected(machine.filtered(item, tests, node), Seq(), place)


def comprehension(machine: Machine, node: nodes.Comprehension) -> Value:
    made: list[tuple[Value | None, Value]] = []
    doubts: list[Value] = []  # sources and tests that leave open which items there are

    def descend(clauses: Sequence[nodes.Clause], tests: list[Value]) -> None:
        if not clauses:
            key, item = machine.evaluate(node.key) if node.key else None, machine.evaluate(node.value)
            doubts.extend(test for test in tests if truth(machine, test) is None)
            made.append((key, listed(machine, item, tests, node)))
            return

        def turn(item: Value) -> None:
            assign(machine, clauses[0].target, item)
            results = [machine.evaluate(test) for test in clauses[0].tests]
            if all(truth(machine, result) is not False for result in results):
                descend(clauses[1:], tests + results)

        turns = _turns(machine, source := machine.evaluate(clauses[0].source))
        if not (type(source) is Seq and machine.is_exact(source) and len(turns) == len(source.items)):
            doubts.append(source)
        repeat(machine, turns, turn)

    outer = machine.frame.scope
    machine.frame.scope = Scope(outer)
    descend(node.clauses, [])
    machine.frame.scope = outer
    if node.key:
        return Dict({key_of(key): item for key, item in made if key})
    items = [item for _, item in made]
    return Seq(items, is_exact=bool(items) and not doubts and all(map(is_sure, items)))
