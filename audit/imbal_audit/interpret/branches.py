"""`if` statements, conditional expressions, `and` and `or`."""

from collections.abc import Callable, Iterable
from functools import partial

from imbal_audit.domain.data import Data
from imbal_audit.domain.join import join
from imbal_audit.domain.objects import Class, Estimator, Function, Instance
from imbal_audit.domain.telling_names import names_a_trial_run
from imbal_audit.domain.trace import Condition, Conditions, Debugging
from imbal_audit.domain.values import Const, Value, constant
from imbal_audit.interpret.machine import Exit, Machine
from imbal_audit.interpret.paths import has_hole
from imbal_audit.syntax import nodes

_TESTS_REMEMBERED = 16


def truth(machine: Machine, value: Value) -> bool | None:
    if machine.is_empty(value):
        return False
    if isinstance(value, Const):
        return None if value.is_soft or has_hole(value.value) else bool(value.value)
    if isinstance(value, Instance):
        return None if value.cls.find("__bool__") or value.cls.find("__len__") else True
    return True if isinstance(value, Estimator | Function | Class) else None


def condition(value: Value, holds: bool) -> Condition:
    tested = value.condition if isinstance(value, Data) else None
    return (
        Condition(tested.subject, tested.constant, tested.holds == holds) if tested else Condition(value, bool, holds)
    )


def _under(test: Value, holds: bool, outer: Conditions) -> Conditions:
    """`outer`, once the test has come out so."""
    passed = condition(test, holds)
    if passed.holds and passed.constant is bool and isinstance(passed.subject, Data):
        for implied in passed.subject.comparison.implies:
            outer = implied, outer
    return passed, outer


def _passed(test: Value, conditions: Conditions) -> bool | None:
    """How the same test of an unknown value came out on the way here, as when a switch is handed on to a function."""
    if type(test) is not Data or (test.is_known and not test.condition):
        return None
    subject, value, holds = condition(test, True)
    for _ in range(_TESTS_REMEMBERED):
        if conditions is None:
            break
        earlier, conditions = conditions
        if earlier.subject is subject and earlier.constant == value and type(subject) is Data:
            return earlier.holds == holds
    return None


def _gives_up(test: nodes.Expression, body: nodes.Program) -> bool:
    """A check that seems sure to fail means that we missed an assignment; the program's author saw it pass."""
    match test, body:
        case _, [*_, nodes.Jump("raise")]:
            return True
        case nodes.Compare("Is", nodes.Name() | nodes.Attribute()), [*_, nodes.Return(result)]:
            return isinstance(result, nodes.Constant | nodes.Template | nodes.Opaque)
    return False


def _arm(machine: Machine, conditions: Conditions, test: Value, node: nodes.Expression, body: nodes.Program) -> Exit:
    machine.conditions = conditions
    if isinstance(test, Data) and (test.role in ("labels", "hits") or test.origin.measures or test.ranks_columns):
        machine.guard = test, machine.place(node)
    return machine.execute(body)


def _is_first_turn_only(test: nodes.Expression, body: nodes.Program) -> bool:
    """`if best is None: best = ...`, in a loop that one pass stands for."""
    if not (
        isinstance(test, nodes.Compare)
        and test.operator in ("Is", "Equal")
        and isinstance(test.left, nodes.Name | nodes.Attribute)
    ):
        return False
    targets = [target for each in body if isinstance(each, nodes.Assign) for target in each.targets]
    names = (each for target in targets for each in getattr(target, "items", [target]))
    return any(getattr(each, "name", None) == test.left.name for each in names)


def _stops_looking(last: nodes.Statement) -> bool:
    return type(last) is nodes.Return or (type(last) is nodes.Jump and last.kind == "break")


def _is_off_by_default(switch: Value, name: str) -> bool:
    """A switch for trial runs that is left on is part of the program."""
    return not constant(switch) and names_a_trial_run(name)


def if_(machine: Machine, node: nodes.If) -> Exit:
    arms: list[Callable[[], Exit]] = []
    conditions, otherwise = machine.conditions, node.otherwise
    for written, body in node.arms:
        if (
            machine.turns
            and type(written) is nodes.Logic
            and written.operator == "Or"
            and _is_first_turn_only(written.left, body)
        ):
            written = written.right  # `best is None or score > best`
        test = machine.evaluate(written)
        known = truth(machine, test) if (passed := _passed(test, conditions)) is None else passed
        if (
            known
            and passed is None
            and machine.turns
            and (node.arms[1:] or node.otherwise)
            and _is_first_turn_only(written, body)
        ):
            test, known = Data(), None
        if known and not _gives_up(written, body):
            otherwise = body
            break
        if known is None:
            if body and _stops_looking(body[-1]):
                machine.take_first(test, written)
                machine.stopped_by = test
            inner = _under(test, True, conditions)
            if isinstance(written, nodes.Name | nodes.Attribute) and _is_off_by_default(test, written.name):
                inner = Condition(Debugging, bool, True), inner
            arms.append(partial(_arm, machine, inner, test, written, body))
            conditions = _under(test, False, conditions)
    if not arms:
        return machine.execute(otherwise)
    return machine.fork([*arms, partial(_arm, machine, conditions, test, written, otherwise)])


def ternary(machine: Machine, node: nodes.Ternary) -> Value:
    test = machine.evaluate(node.test)
    if (known := truth(machine, test)) is not None:
        return machine.evaluate(node.then if known else node.otherwise)
    is_recoded = type(node.then) is type(node.otherwise) is nodes.Constant
    if is_recoded and isinstance(test, Data) and test.role in ("labels", "hits", "mask"):
        return test.but()

    def way(holds: bool, branch: nodes.Expression) -> Value:
        machine.conditions = _under(test, holds, machine.conditions)
        if isinstance(test, Data) and test.origin.measures:
            machine.guard = test, machine.place(node.test)
            return machine.guarded(machine.evaluate(branch))
        return machine.evaluate(branch)

    return machine.any_of([partial(way, True, node.then), partial(way, False, node.otherwise)])


def logic(machine: Machine, node: nodes.Logic) -> Value:
    left, decisive = machine.evaluate(node.left), node.operator == "Or"
    if (known := truth(machine, left)) is not None:
        return left if known == decisive else machine.evaluate(node.right)
    outer, machine.conditions = machine.conditions, (condition(left, not decisive), machine.conditions)
    right = machine.evaluate(node.right)
    machine.conditions = outer
    if truth(machine, right) == decisive and isinstance(constant(right), bool):
        return right
    are_arrays = isinstance(left, Data) and isinstance(right, Data) and {left.role, right.role} != {"rows"}
    result = machine.binary(node.operator, left, right, node) if are_arrays else join([left, right])
    return _implying(result, () if decisive else (left, right)) if type(result) is Data else result


def _implying(result: Data, tests: Iterable[Value]) -> Data:
    known = [each for each in tests if type(each) is Data]
    own = [each.condition for each in known if each.condition and each.condition.constant is not bool]
    implies = (*own, *(implied for each in known if not each.condition for implied in each.comparison.implies))
    return (
        result
        if implies == result.comparison.implies
        else result.but(comparison=result.comparison._replace(implies=implies))
    )
