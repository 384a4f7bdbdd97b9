"""Lists, dicts and iteration."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING

from imbal_audit.flow.call import Call
from imbal_audit.flow.join import join
from imbal_audit.flow.paths import has_hole
from imbal_audit.flow.thresholds import picked, under_control
from imbal_audit.flow.values import (
    NONE,
    Const,
    Data,
    Dict,
    Either,
    Instance,
    Seq,
    Store,
    Value,
    constant,
    data_in,
    mapped,
    number,
)

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


_VAGUE_KEYS = {"body", "dir", "file", "filename", "location", "name", "path", "stream", "uri", "url", "value"}


def key_of(value: Value) -> Hashable:
    return value.value if isinstance(value, Const) else value


def key_as_value(key: Hashable) -> Value:
    return key if isinstance(key, Value) else Const(key)


def setting_name(owner: Data, key: Hashable) -> str:
    """By which two scripts may mean the same setting. A word such as `path` needs its section to tell."""
    name = key if isinstance(key, str) and not has_hole(key) else ""
    return (owner.key and f"{owner.key}.{name}") if name.lower() in _VAGUE_KEYS else name


def member_of(owner: Data, key: Hashable) -> Value:
    """A part of an unknown object. It has rows of its own: `data.train` is not `data.test`."""
    if key not in owner.members:
        owner.members[key] = Data(key=setting_name(owner, key), picks=owner.picks)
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
    if not candidates:
        return None
    if is_sure:  # one of the values that a loop stored, and another for each key
        return mapped(join(candidates), partial(_one_of_many, name))
    return picked(join(candidates), key.picks if isinstance(key, Data) else ())


def _one_of_many(name: Hashable, value: Value) -> Value:
    if not isinstance(value, Data) or any(part.split.kind != "manual" for part in value.rows.parts):
        return value
    return value.but(rows=value.rows._replace(sources=frozenset([(value.rows.sources, name)])))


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
        position = constant(call.get(0) or Const(-1))
        if not (owner.is_exact and isinstance(position, int) and -len(items) <= position < len(items)):
            return join(items_of(machine, owner))
        machine.set_items(owner, (*items[:position], *items[position:][1:]))
        return items[position]
    elif name == "remove":
        items = tuple(item for item in items if item is not call.first)
    elif name in ("index", "count"):
        return number(*call.arguments)
    elif name not in ("clear", "reverse"):
        return None
    machine.set_items(owner, items)
    return NONE


def _set_default(machine: "Machine", owner: Dict, call: Call) -> Value:
    if key_of(call.first) not in owner.entries:
        machine.put(owner.entries, key_of(call.first), call.get(1) or NONE)
    return entry(owner, call.first) or Data()


def _update(machine: "Machine", owner: Dict, call: Call) -> Value:
    other = call.get(0)
    if isinstance(other, Data):
        machine.doubt(owner.entries)
    owner.is_exact = owner.is_exact and (other is None or machine.is_exact(other))
    for key, value in {**(other.entries if isinstance(other, Dict) else {}), **call.keywords}.items():
        machine.put(owner.entries, key, under_control(machine, value))
    return NONE


def _get(machine: "Machine", owner: Dict, call: Call) -> Value:
    default = call.get(1, "default") or NONE
    # Elsewhere, the key may have been set by code that we could not follow.
    return entry(owner, call.first) or (default if machine.is_exact(owner) else join([default, Data()]))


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
