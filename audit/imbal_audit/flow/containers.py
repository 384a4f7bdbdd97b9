"""Lists, dicts and iteration."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from imbal_audit.flow.call import Call
from imbal_audit.flow.join import bounded, join
from imbal_audit.flow.paths import has_hole
from imbal_audit.flow.thresholds import picked, under_control
from imbal_audit.flow.values import NONE, Const, Data, Dict, Either, Instance, Seq, Store, Value, data_in, number

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def key_of(value: Value) -> Hashable:
    return value.value if isinstance(value, Const) else value


def key_as_value(key: Hashable) -> Value:
    return key if isinstance(key, Value) else Const(key)


def member_of(owner: Data, key: Hashable) -> Value:
    """A part of an unknown object. It has rows of its own: `data.train` is not `data.test`."""
    if key not in owner.members:
        name = key if isinstance(key, str) and not has_hole(key) else ""
        owner.members[key] = Data(key=name, picks=owner.picks)
    member: Value = owner.members[key]
    return member


def items_of(machine: "Machine", value: Value) -> list[Value]:
    """What a loop over the value sees; never nothing."""
    if isinstance(value, Either):
        return [item for option in value.options for item in items_of(machine, option)]
    if isinstance(value, Seq):
        return list(value.items) or [Data()]
    if isinstance(value, Dict):
        return [key_as_value(key) for key in value.entries] or [Data()]
    if isinstance(value, Instance) and value.cls.fields:
        return [value.attributes.get(name) or Data() for name in value.cls.fields]
    if not isinstance(value, Data):
        return [Data()]
    if value.role == "groups":
        return [Seq([number(), value.but(role="rows")])]
    return [value.but(varying=True, is_random=False) if value.is_known else Data(varying=True)]


def unpack(machine: "Machine", value: Value, size: int) -> list[Value]:
    if isinstance(value, Either):
        fitting = [each for each in value.options if isinstance(each, Seq) and len(each.items) == size]
        columns = zip(*(unpack(machine, option, size) for option in fitting or value.options), strict=True)
        return [join(column) for column in columns]
    if isinstance(value, Data):
        return [value if value.is_known else member_of(value, position) for position in range(size)]
    items = items_of(machine, value)
    if len(items) == size:
        return items
    if len(items) == 1:
        return items * size if isinstance(items[0], Seq) or data_in(*items) else [Data() for _ in range(size)]
    return [*items, *(Data() for _ in range(size))][:size]


def entry(mapping: Dict, key: Value) -> Value | None:
    """The value under `key`, or any that it may be."""
    name, entries = key_of(key), mapping.entries
    if name in entries and not (isinstance(key, Const) and key.soft and _holds_data(mapping)):
        found: Value = entries[name]
        return found
    is_sure = isinstance(key, Const) and not key.soft and not has_hole(name)
    candidates = [value for each, value in entries.items() if not is_sure or isinstance(each, Value) or has_hole(each)]
    return picked(join(candidates), key.picks if isinstance(key, Data) else ()) if candidates else None


def _holds_data(mapping: Dict) -> bool:
    return any(not isinstance(value, Const | Dict) for value in mapping.entries.values())


def list_method(machine: "Machine", owner: Seq, name: str, call: Call) -> Value | None:
    """None if lists have no such method."""
    items = owner.items
    if name in ("append", "add"):
        items = (*items, under_control(machine, call.first))
    elif name in ("extend", "update"):
        items = (*items, *items_of(machine, call.first))
    elif name == "insert" and len(call.arguments) == 2:
        position = call.first.value if isinstance(call.first, Const) and isinstance(call.first.value, int) else 0
        items = (*items[:position], call.arguments[1], *items[position:])
    elif name == "copy":
        return Seq(items)
    elif name == "pop":
        return join(items_of(machine, owner))
    elif name in ("index", "count"):
        return number(*call.arguments)
    elif name not in ("remove", "clear", "reverse"):
        return None
    machine.put(owner.store, "items", bounded(items))
    return NONE


def _set_default(machine: "Machine", owner: Dict, call: Call) -> Value:
    if key_of(call.first) not in owner.entries:
        machine.put(owner.entries, key_of(call.first), call.get(1) or NONE)
    return entry(owner, call.first) or Data()


def _update(machine: "Machine", owner: Dict, call: Call) -> Value:
    other = call.get(0)
    for key, value in {**(other.entries if isinstance(other, Dict) else {}), **call.keywords}.items():
        machine.put(owner.entries, key, under_control(machine, value))
    return NONE


def _get(machine: "Machine", owner: Dict, call: Call) -> Value:
    # The key may have been set by code that we could not follow, so a default is never certain.
    return entry(owner, call.first) or join([call.get(1, "default") or NONE, Data()])


DICT_METHODS: dict[str, Callable[["Machine", Dict, Call], Value]] = {
    "get": _get,
    "pop": _get,
    "setdefault": _set_default,
    "update": _update,
    "copy": lambda machine, owner, call: Dict(Store(owner.entries)),
    "keys": lambda machine, owner, call: Seq(map(key_as_value, owner.entries)),
    "values": lambda machine, owner, call: Seq(owner.entries.values()),
    "items": lambda machine, owner, call: Seq(Seq([key_as_value(k), v]) for k, v in owner.entries.items()),
}
