"""Reading and assigning names, and unpacking into several."""

from collections.abc import Sequence

from imbal_audit.domain.data import Data, data_in
from imbal_audit.domain.join import join
from imbal_audit.domain.objects import Deferred, External, Scope, resolved
from imbal_audit.domain.values import Either, Seq, Value
from imbal_audit.interpret.catalog import UNBOUND
from imbal_audit.interpret.containers import member_of, one_of_many
from imbal_audit.interpret.machine import Machine
from imbal_audit.syntax.nodes import Attribute, Display, Expression, Name, Outer, Starred, Subscript


def look_up(machine: Machine, scope: Scope, name: str) -> Value:
    while (value := scope.names.get(name)) is None:
        if scope.parent is None:
            return _unbound(machine, scope, name)
        scope = scope.parent
    return resolved(value) if type(value) is Deferred else value


def waiting(scope: Scope | None, node: Expression) -> Deferred | None:
    """What a name stands for, if that has not had to be worked out yet."""
    while scope and type(node) is Name:
        if found := scope.names.get(node.name):
            return found if type(found) is Deferred else None
        scope = scope.parent
    return None


def _unbound(machine: Machine, scope: Scope, name: str) -> Value:
    dotted = machine.catalog.unbound(name, scope.star_imports)
    is_declared = machine.has_vocabulary and any(
        each.endswith(name) for names in machine.project.vocabulary for each in names
    )
    if is_declared or not dotted.startswith(UNBOUND) or machine.catalog.callable(dotted):
        return External(dotted)
    # Set by code that we cannot see, but the same object wherever it is used.
    unknown = scope.names[name] = Data()
    unknown.born = scope.names.born
    return unknown


def bind(machine: Machine, name: str, value: Value) -> None:
    scope = machine.frame.scope
    machine.put((scope.outer.get(name, scope) if scope.outer else scope).names, name, value)


def declare_outer(machine: Machine, node: Outer) -> None:
    scope = machine.frame.scope
    for name in node.names:
        home = scope
        while home.parent and (home is scope or node.is_global or name not in home.names):
            home = home.parent
        scope.outer = {**scope.outer, name: home}


def assign(machine: Machine, target: Expression, value: Value) -> None:
    if type(target) is Name:
        if isinstance(value, Data) and value.rows.parts and not target.name.strip("_"):
            value.rows.parts[-1].is_discarded = True
        bind(machine, target.name, value)
    elif isinstance(target, Attribute):
        machine.set_attribute(machine.evaluate(target.owner), target.name, value, target)
    elif isinstance(target, Subscript):
        machine.set_item(machine.evaluate(target.owner), machine.evaluate(target.key), value, target)
    elif isinstance(target, Display):
        _assign_each(machine, target.items, value)
    elif isinstance(target, Starred):
        assign(machine, target.value, value)


def _assign_each(machine: Machine, targets: Sequence[Expression], value: Value) -> None:
    kinds: list[type] = [*map(type, targets)]
    star = kinds.index(Starred) if Starred in kinds else None
    size = max(len(value.items), len(targets) - 1) if star is not None and isinstance(value, Seq) else len(targets)
    items = unpack(machine, value, size)
    if star is not None:
        end = size - (len(targets) - star - 1)
        items[star:end] = [Seq(items[star:end])]
    for target, item in zip(targets, items, strict=True):
        assign(machine, target, item)


def unpack(machine: Machine, value: Value, size: int) -> list[Value]:
    if isinstance(value, Either):
        fitting = [each for each in value.options if isinstance(each, Seq) and len(each.items) == size]
        columns = zip(*(unpack(machine, option, size) for option in fitting or value.options), strict=True)
        return [join(column) for column in columns]
    if isinstance(value, Data) and size in (2, 4) and value.is_a_confusion_matrix:  # its rows, or `tn, fp, fn, tp`
        return [value.of_true_class(2 * position // size) for position in range(size)]
    if isinstance(value, Data):
        item = value.having("varying") if value.role == "output" else value  # an unknown model may give a pair
        return _each_its_own(item, size) if value.is_known else [member_of(value, each) for each in range(size)]
    items = machine.items(value)
    if len(items) == 1 and size > 1 and type(items[0]) is Data and items[0].role == "rows":
        return [one_of_many(position, items[0]) for position in range(size)]
    if len(items) == 1 and size > 1:
        is_telling = isinstance(items[0], Seq) or data_in(*items)
        return _each_its_own(items[0], size) if is_telling else [Data() for _ in range(size)]
    return [*items, *(Data() for _ in range(size - len(items)))][:size]


def _each_its_own(item: Value, size: int) -> list[Value]:
    """Two of them are not known to be equal."""
    return [item.version() if isinstance(item, Data) else item for _ in range(size)]
