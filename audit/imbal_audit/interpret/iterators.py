"""The standard library's functions over iterables."""

from imbal_audit.domain.data import Data, varying
from imbal_audit.domain.join import bounded, join
from imbal_audit.domain.objects import Function, Partial
from imbal_audit.domain.values import Const, Seq, Slice, Value, constant
from imbal_audit.interpret.branches import truth
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.constants import is_sure
from imbal_audit.interpret.containers import spread, tuple_of
from imbal_audit.interpret.loops import listed, repeat
from imbal_audit.interpret.machine import Machine


def enumerate_(machine: Machine, call: Call) -> Value:
    first, items = call.at(1, "start") or Const(0), machine.items(call.first)
    start, is_soft = constant(first), not is_sure(first) or call.is_open_ended or call.has_hidden_keywords
    is_counted = machine.is_exact(call.first) and isinstance(start, int)
    if any(isinstance(constant(item), float) for item in items):  # thresholds
        is_counted, items = False, [varying()]
    return Seq(tuple_of([Const(start + i, is_soft) if is_counted else varying(), item]) for i, item in enumerate(items))


def zip_(machine: Machine, call: Call) -> Value:
    columns = [machine.items(each) for each in call.arguments]
    size = max(map(len, columns), default=0)
    rows = ([column[i] if len(column) == size else join(column) for column in columns] for i in range(size))
    return Seq(map(Seq if call.is_open_ended else tuple_of, rows))


def product(machine: Machine, call: Call) -> Value:
    row = [join(machine.items(each)) for each in call.arguments]
    return Seq([Seq(row) if call.is_open_ended or call.keywords else tuple_of(row)])


def star_map(machine: Machine, call: Call) -> Value:
    turns = [spread(machine, turn) for turn in machine.items(call.at(1, "iterable") or Data())]
    return Seq(machine.call(call.first, Call(call.place, given, is_open_ended=is_open)) for given, is_open in turns)


def map_(machine: Machine, call: Call) -> Value:
    return star_map(machine, call.with_arguments(call.first, zip_(machine, call.without_first())))


def reduce(machine: Machine, call: Call) -> Value:
    result, *rest = items = [*call.arguments[2:], *machine.items(call.at(1) or Data())]
    for item in rest or items:
        result = machine.call(call.first, call.with_arguments(result, item))
    return result


def next_(machine: Machine, call: Call) -> Value:
    if not isinstance(call.first, Data):
        machine.may_start_afresh()
    machine.take_first(call.first, call.place.span)
    return join(machine.items(call.first))


def chain(machine: Machine, call: Call) -> Value:
    parts = [each.items if isinstance(each, Seq) else machine.items(each) for each in call.arguments]
    return Seq(bounded([item for part in parts for item in part]))


def flatten(machine: Machine, call: Call) -> Value:
    return chain(machine, call.with_arguments(*machine.items(call.first)))


def filter_(machine: Machine, call: Call) -> Value:
    """As a comprehension with that test."""

    passed: list[Value] = []

    def turn(item: Value) -> None:
        is_own = isinstance(call.first, Function | Partial)
        tests = [machine.call(call.first, call.with_arguments(item))] if is_own else []
        if all(truth(machine, each) is not False for each in tests):
            passed.append(listed(machine, item, tests, call.place.span))

    repeat(machine, machine.items(call.at(1) or Data()), turn)
    return Seq(passed)


def first_items(machine: Machine, call: Call) -> Value:
    return Seq(machine.items(call.first))


def slice_(machine: Machine, call: Call) -> Value:
    if not (isinstance(call.first, Data) and call.first.is_known and "batches" not in call.first.traits):
        return first_items(machine, call)
    bounds = Slice(call.at(1), call.at(2)) if call.at(2) else Slice(None, call.at(1))
    return machine.get_item(call.first, bounds, call.place.span)
