"""Lists, dicts and iteration."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial

from imbal_audit.domain.data import Data, Origin, data_in, number, setting
from imbal_audit.domain.events import MayBeLeftOut
from imbal_audit.domain.join import join
from imbal_audit.domain.objects import External, Instance
from imbal_audit.domain.trace import NOWHERE, Condition, Place, Run
from imbal_audit.domain.values import (
    NONE,
    Const,
    Dict,
    Either,
    Seq,
    Slice,
    Store,
    Value,
    constant,
    is_text,
    mapped,
    options,
    softened,
)
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.constants import is_sure
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.paths import has_hole, may_spell
from imbal_audit.syntax.nodes import Spanned

_DEEPEST_SECTION = 3
_VAGUE_KEYS = {"body", "dir", "file", "filename", "location", "name", "path", "stream", "uri", "url", "value"}


def tuple_of(items: Iterable[Value]) -> Seq:
    return Seq(items, is_tuple=True, is_exact=True)


def key_of(value: Value) -> Hashable:
    return value.value if isinstance(value, Const) else value


def key_as_value(key: Hashable) -> Value:
    return key if isinstance(key, Value) else Const(key)


def setting_name(key: Hashable, section: str = "") -> str:
    """By which two scripts may mean the same setting. A word such as `path` needs its section to tell."""
    name = key if isinstance(key, str) and not has_hole(key) else ""
    return (section and f"{section}.{name}") if name.lower() in _VAGUE_KEYS else name


def member_of(owner: Data, key: Hashable) -> Value:
    """A part of an unknown object. It has rows of its own: `data.train` is not `data.test`."""
    if found := owner.member(key):
        return found
    made = Data(origin=Origin(choices=owner.origin.choices, setting=setting_name(key, owner.origin.setting)))
    made = made.but(made.rows.having("one of several")) if "one of several" in owner.rows.traits else made
    owner.members[key], made.born = made, owner.born  # it was there all along
    return made


def constants_set_in(owner: Value) -> dict[Hashable, Value]:
    """What we know of a mapping from elsewhere, such as a tuner's best settings."""
    members = owner.members if isinstance(owner, Data) else {}
    return {key: each for key, each in members.items() if is_sure(each)}


def items(machine: Machine, value: Value) -> list[Value]:
    if isinstance(value, Seq):
        return list(value.items) or [Data()]
    if isinstance(value, Either):
        return [item for option in value.options for item in machine.items(option)]
    if isinstance(value, Dict):
        return [key_as_value(key) for key in value.entries] or [Data()]
    if isinstance(value, Instance) and value.cls.find("__iter__"):
        iterator = machine.call_method(value, "__iter__", Call(machine.place(NOWHERE)))
        return [item for option in options(iterator) for item in _yielded(machine, option)]
    if isinstance(value, Instance) and value.cls.fields:
        return [value.attributes.get(name) or Data() for name in value.cls.fields]
    return [Data()]


def _yielded(machine: Machine, iterator: Value) -> list[Value]:
    if isinstance(iterator, Instance):
        return [machine.call_method(iterator, "__next__", Call(machine.place(NOWHERE)))]
    return machine.items(iterator)


def _is_within(position: object, items: tuple[Value, ...]) -> bool:
    return isinstance(position, int) and -len(items) <= position < len(items)


def picked_by(machine: Machine, key: Value, item: Value) -> Value:
    """What a mere default picks is no surer than the default, and nor are the settings in it."""
    if not (isinstance(key, Const) and key.is_soft):
        return item
    if isinstance(item, Seq) and item.is_tuple:
        return Seq(map(softened, item.items), is_tuple=True)
    _doubt(machine, item, _DEEPEST_SECTION)
    return softened(item)


def _doubt(machine: Machine, settings: Value, depth: int) -> None:
    """In place, since the code may go on to store something there."""
    if isinstance(settings, Dict):
        machine.loosen(settings)
        machine.soften(settings.entries)
        for section in list(settings.entries.values()) if depth else ():
            _doubt(machine, section, depth - 1)
    elif isinstance(settings, Seq) and not (settings.is_tuple or data_in(settings)):
        machine.set_items(settings, map(softened, settings.items))


def spread(machine: Machine, many: Value) -> tuple[Sequence[Value], bool]:
    """What `*many` stands for, and whether that may be more or fewer. Rows that a library gives back are all there."""
    items = many.items if isinstance(many, Seq) else machine.items(many)
    if machine.is_empty(many) or (items and machine.is_exact(many)) or (isinstance(many, Instance) and many.cls.fields):
        return ([] if machine.is_empty(many) else items), False
    is_whole = isinstance(many, Seq) and items and not any(map(_may_be_an_option, items))
    return (items, False) if is_whole else ([*map(softened, items)], True)


def _may_be_an_option(value: Value) -> bool:
    if isinstance(value, Data):
        return not value.is_known or value.role == "number"
    return isinstance(value, Const | Either)


def list_item(owner: Seq, key: Value) -> Value:
    items = owner.items
    if isinstance(key, Slice):
        bounds = [None if bound is None else constant(bound, "?") for bound in (key.lower, key.upper, key.step)]
        is_known = all(bound is None or isinstance(bound, int) for bound in bounds) and bounds[2] != 0
        is_fixed = all(map(is_sure, filter(None, (key.lower, key.upper, key.step))))
        if is_known and is_fixed and owner.is_tuple and owner.is_exact:
            return Seq(items[slice(*bounds)], is_tuple=True, is_exact=True)
        return Seq(items[slice(*bounds)] or items if is_known else items)
    return items[int(constant(key))] if _is_within(constant(key), items) else join(items)


def set_list_item(machine: Machine, owner: Seq, key: Value, value: Value) -> None:
    items = list(owner.items)
    if _is_within(constant(key), owner.items):
        items[constant(key)] = value
    elif isinstance(key, Slice) and not (key.lower or key.upper or key.step) and isinstance(value, Seq):
        items = list(value.items)
    else:
        items.append(value)
    machine.set_items(owner, items)


def without(items: Iterable[Value], gone: Iterable[Value]) -> tuple[Value, ...]:
    keys = set(map(key_of, gone))
    return tuple(item for item in items if key_of(item) not in keys)


def note_left_out(machine: Machine, names: Iterable[Value]) -> None:
    for name in filter(is_text, names):
        machine.run.events[MayBeLeftOut].append(MayBeLeftOut(constant(name)))


def list_method(machine: Machine, owner: Seq, name: str, call: Call) -> Value | None:
    """None if lists have no such method."""
    items = owner.items
    if name in ("append", "appendleft", "add"):
        items = (*items, machine.collected(call.first, owner, call.place))
    elif name in ("extend", "update"):
        more = machine.items(call.first)
        are_copies = isinstance(call.first, Seq) and len(more) == 1  # of one row, as in `[row] * 9`
        items = (*items, *([machine.collected(more[0], owner, call.place)] if are_copies else more))
    elif name == "insert" and len(call.arguments) == 2:
        position = constant(call.first) if isinstance(constant(call.first), int) else 0
        items = (*items[:position], call.arguments[1], *items[position:])
    elif name in ("copy", "result"):  # a list may be what a task gives
        return machine.copy_of(owner) if name == "copy" else Seq(items)
    elif name in ("pop", "popleft"):
        machine.may_start_afresh()
        position = constant(call.at(0) or Const(-1))
        if not (owner.is_exact and _is_within(position, items)):
            note_left_out(machine, items)
            # One that a number picks is no longer among the others.
            return mapped(join(items), partial(one_of_many, call.first)) if position is None else join(items)
        machine.set_items(owner, (*items[:position], *items[position:][1:]))
        return picked_by(machine, call.at(0) or NONE, items[int(position)])
    elif name == "difference" and all(map(is_text, items)):
        return Seq(without(items, machine.items(call.first)))
    elif name in ("remove", "discard", "difference_update"):
        gone = machine.items(call.first) if name == "difference_update" else [call.first]
        note_left_out(machine, () if all(map(is_sure, gone)) else items)
        items = without(items, gone)
    elif name in ("index", "count"):
        return number(*call.arguments)
    elif name == "sort":
        ordered = machine.call(External("builtins.sorted"), Call(call.place, [owner], call.keywords))
        items = tuple(machine.items(ordered)) if items else ()
    elif name == "reverse":
        items = items[::-1]
    elif name != "clear":
        if not items:
            machine.loosen(owner)
        return None
    machine.set_items(owner, items)
    return NONE


def entry(mapping: Dict, key: Value) -> Value | None:
    """The value under `key`, or any that it may be."""
    name, entries = key_of(key), mapping.entries
    if name in entries and not (isinstance(key, Const) and key.is_soft and _holds_data(mapping)):
        found: Value = entries[name]
        return found
    is_fixed = is_sure(key)
    candidates = [
        _for_key(value, each, name) if is_fixed and isinstance(each, Data) else value
        for each, value in entries.items()
        if not is_fixed or isinstance(each, Value) or has_hole(each)
    ]
    if not candidates:
        return None
    if len(set(candidates)) == 1 and not is_fixed and isinstance(candidates[0], Const):
        return softened(candidates[0])  # the key may as well be missing
    # A sure key that we never saw set has one of the values that a loop stored, and another key has another.
    return mapped(join(candidates), partial(one_of_many, name)) if is_fixed else join(candidates)


def _for_key(value: Value, key: Data, name: Hashable) -> Value:
    """What a loop stored under `key`, without the resampling that it did only where that was another name."""
    turn = Place(NOWHERE, Run(""), None, (Condition(key, name, True), None))
    others = {mark for each in data_in(value) for mark in each.rows.resamplings if mark.place.excludes(turn)}

    def without_others(leaf: Value) -> Value:
        return leaf.but(leaf.rows.without_marks(others)) if isinstance(leaf, Data) else leaf

    return mapped(value, without_others) if others else value


def one_of_many(name: Hashable, value: Value) -> Value:
    if not isinstance(value, Data) or not all(part.is_manual for part in value.rows.parts):
        return value
    origin = value.origin._replace(setting=setting_name(name))  # as when settings are copied key by key
    return value.but(value.rows._replace(sources=frozenset([(value.rows.sources, name)])), origin=origin)


def _holds_data(mapping: Dict) -> bool:
    return any(not isinstance(value, Const | Dict) for value in mapping.entries.values())


def dict_item(machine: Machine, owner: Dict, key: Value, node: Spanned) -> Value:
    if (found := entry(owner, key)) is None:
        made = owner.default and machine.call(owner.default, Call(machine.place(node)))
        machine.put(owner.entries, key_of(key), found := made or setting(setting_name(constant(key))))
    return picked_by(machine, key, found)


def soften_named(machine: Machine, store: Store, key: Value) -> None:
    """Something is stored under a key that we know in part, or not at all."""
    text = constant(key)
    machine.soften(store, [name for name in store if not has_hole(text) or may_spell(text, str(name))])


def set_dict_item(machine: Machine, owner: Dict, key: Value, value: Value) -> None:
    is_soft = isinstance(key, Const) and not is_sure(key)
    if is_soft or (isinstance(key, Data) and key not in owner.entries):
        soften_named(machine, owner.entries, key)
    machine.put(owner.entries, key_of(key), softened(value) if is_soft and isinstance(value, Const) else value)


def _set_default(machine: Machine, owner: Dict, call: Call) -> Value:
    if key_of(call.first) not in owner.entries:
        machine.put(owner.entries, key_of(call.first), call.at(1) or NONE)
    return entry(owner, call.first) or Data()


def entries_of(source: Value) -> tuple[dict[Hashable, Value], bool]:
    """What `dict(source)` holds, and whether it may hold any other key besides."""
    if isinstance(source, Dict):
        return source.entries, not source.is_exact or any(isinstance(key, Data) for key in source.entries)
    if isinstance(source, Instance):
        return source.attributes, False
    given = source.items if isinstance(source, Seq) else [source]
    pairs = [each.items for each in given if isinstance(each, Seq) and len(each.items) == 2]
    is_open = len(pairs) < len(given) or any(isinstance(key, Data) for key, _ in pairs)
    return {key_of(key): value for key, value in pairs}, is_open


def overlay(machine: Machine, owner: Dict, source: Value) -> None:
    """A default that an unknown key may have replaced no longer rules out a branch."""
    entries, is_open = entries_of(source)
    if is_open:
        machine.soften(owner.entries)
    if isinstance(source, Data) and not any(isinstance(key, Data) for key in owner.entries):
        entries = {source: Data()}  # stands for its keys
    if is_open or not machine.is_exact(source):
        machine.loosen(owner)
    for key, value in list(entries.items()):
        machine.put(owner.entries, key, machine.guarded(value))


def update(machine: Machine, owner: Dict, call: Call) -> Value:
    hidden = [Data()] if call.has_hidden_keywords else []
    for source in (*call.arguments[:1], *hidden, Dict(call.keywords, is_exact=True)):
        overlay(machine, owner, source)
    return NONE


def change_unknown_mapping(machine: Machine, owner: Data, method: str, call: Call) -> None:
    if method == "update":
        for key, value in (*entries_of(call.first)[0].items(), *call.keywords.items()):
            if isinstance(value, Const):
                machine.put(owner.members, key, value)
    elif method == "pop" and isinstance(owner.member(key_of(call.first)), Const):
        machine.remove(owner.members, key_of(call.first))


def _get(machine: Machine, owner: Dict, call: Call) -> Value:
    default = call.at(1, "default") or NONE
    if found := entry(owner, call.first):
        return picked_by(machine, call.first, found)
    # Elsewhere, the key may have been set by code that we could not follow.
    return default if machine.is_exact(owner) else join([default, Data()])


def _pop(machine: Machine, owner: Dict, call: Call) -> Value:
    found = _get(machine, owner, call)
    _drop(machine, owner, [key_of(call.first)] if is_sure(call.first) else owner.entries, is_sure(call.first))
    return found


def _drop(machine: Machine, owner: Dict, keys: Iterable[Hashable], is_certain: bool) -> None:
    """An entry that a loop removes stays, as one that may be there, since the next turn may put it back."""
    if is_certain and machine.is_exact(owner) and machine.is_of_this_turn(owner.born):
        for key in list(keys):
            machine.remove(owner.entries, key)
    else:
        machine.soften(owner.entries, keys)


def _clear(machine: Machine, owner: Dict, call: Call) -> Value:
    _drop(machine, owner, owner.entries, is_certain=True)
    return NONE


DICT_METHODS: dict[str, Callable[[Machine, Dict, Call], Value]] = {
    "get": _get,
    "pop": _pop,
    "clear": _clear,
    "setdefault": _set_default,
    "update": update,
    "copy": lambda machine, owner, call: machine.copy_of(owner),
    "keys": lambda machine, owner, call: Seq(map(key_as_value, owner.entries)),
    "values": lambda machine, owner, call: Seq(owner.entries.values()),
    "items": lambda machine, owner, call: Seq(tuple_of([key_as_value(k), v]) for k, v in owner.entries.items()),
}
