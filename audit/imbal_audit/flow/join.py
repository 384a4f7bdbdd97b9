"""One value that stands for several: after a branch, or for any item of a container."""

from collections.abc import Iterable, Sequence
from typing import Any

from imbal_audit.flow.rows import Part, Rows, Split
from imbal_audit.flow.values import Const, Data, Dict, Either, Seq, Store, Value, data_in, newest, number, options

_MOST_OPTIONS = 24
_LONGEST = 64
_DEEPEST = 4  # containers may hold themselves


def join(values: Iterable[Value], depth: int = 0) -> Value:
    """A known value wins over an unknown one: a leak on one path is a leak."""
    distinct = list(dict.fromkeys(option for value in values for option in options(value)))
    if len(distinct) == 1:
        return distinct[0]
    kinds: dict[type, list[Any]] = {}
    for value in distinct:
        kinds.setdefault(type(value), []).append(value)
    constants, data = kinds.pop(Const, []), kinds.pop(Data, [])
    if len(kinds.get(Seq, ())) > 1 and depth < _DEEPEST:
        kinds[Seq] = [Seq(join_items([each.items for each in kinds[Seq]], depth + 1))]
    if len(kinds.get(Dict, ())) > 1 and depth < _DEEPEST:
        kinds[Dict] = [_join_dicts(kinds[Dict], depth + 1)]
    kept = [value for group in kinds.values() for value in group]
    if data and (any(each.is_known for each in data) or not (kept or _has_text(constants))):
        kept.append(join_data(data) if len(data) > 1 or not constants else data[0].but(condition=None))
    if not kept:
        kept = _join_constants(constants, soft=bool(data))
    if not kept:
        return Data()
    return kept[0] if len(kept) == 1 else Either(tuple(kept[:_MOST_OPTIONS]))


def _has_text(constants: list[Const]) -> bool:
    return any(isinstance(each.value, str) for each in constants)


def _join_constants(constants: list[Const], soft: bool) -> list[Value]:
    by_value = {each.value: each for each in constants}
    soft = soft or len(by_value) > 1 or any(each.soft for each in constants)
    if len(by_value) > 1:
        by_value.pop(None, None)
        if not _has_text(constants):
            return [number()]
    return [Const(each.value, soft) for each in by_value.values()]


def join_items(lists: Sequence[tuple[Value, ...]], depth: int = 0) -> tuple[Value, ...]:
    lists = [items for items in lists if items] or [()]
    if len({len(items) for items in lists}) == 1:
        return tuple(each[0] if len(set(each)) == 1 else join(each, depth) for each in zip(*lists, strict=True))
    longest = max(lists, key=len)
    shared = set(longest)
    # `return None, None` beside a longer tuple of results is an error path.
    extras = (item for items in lists if items is not longest for item in items if not isinstance(item, Const))
    return bounded((*longest, *dict.fromkeys(item for item in extras if item not in shared)), depth)


def bounded(items: tuple[Value, ...], depth: int = 0) -> tuple[Value, ...]:
    """The tail of a long list becomes one item."""
    return items if len(items) <= _LONGEST else (*items[: _LONGEST // 2], join(items[_LONGEST // 2 :], depth))


def _join_dicts(dicts: list[Dict], depth: int) -> Dict:
    gathered: dict[Any, list[Value]] = {}
    for each in dicts:
        for key, value in each.entries.items():
            gathered.setdefault(key, []).append(value)
    return Dict(Store({key: join(values, depth) for key, values in gathered.items()}))


def weight(data: Data) -> tuple[bool, ...]:
    """How much is known of a value, to choose the one that speaks for several."""
    rows = data.rows
    return data.role != "number", data.prediction is not None, bool(rows.parts), bool(rows.marks), data.is_known


def join_data(data: Sequence[Data]) -> Data:
    if len(data) == 1:
        return data[0]
    leader = max(data, key=weight)
    peers = [each for each in data if each.is_known and (each.role == "number") == (leader.role == "number")] or [
        leader
    ]
    roles = {str(each.role) for each in data} - {"number"} or {leader.role}
    return leader.but(
        rows=_join_rows(leader.rows, [each.rows for each in peers]),
        role=leader.role if len(roles) == 1 else "scores" if "scores" in roles else "rows",
        measures=newest(measure for each in data for measure in each.measures),
        picks=newest(pick for each in data for pick in each.picks),
        varying=any(each.varying for each in data),
        swept=any(each.swept for each in data),
        thinned=next((each.thinned for each in data if each.thinned), None),
        condition=None,
    )


def _join_rows(leader: Rows, peers: list[Rows]) -> Rows:
    parts = leader.parts
    if any(_real_parts(each) != _real_parts(leader) for each in peers):
        # Either of two parts is neither of them, and not the whole.
        shared = shared_parts([each.parts for each in peers])
        place = next(part.split.place for each in peers for part in each.parts)
        parts = (*shared, Split("manual", "", place).side(None))
    traits = frozenset.intersection(*(each.traits for each in peers))
    return Rows(leader.sources, parts, (), traits).marked(mark for each in peers for mark in each.marks)


def _real_parts(rows: Rows) -> list[object]:
    """Alike for two splits made in two branches."""
    return [part.side for part in rows.parts if part.split.kind != "manual"]


def shared_parts(paths: Sequence[tuple[Part, ...]]) -> tuple[Part, ...]:
    first = paths[0]
    length = next((i for i, step in enumerate(zip(*paths, strict=False)) if len(set(step)) > 1), min(map(len, paths)))
    return first[:length]


def as_data(value: Value | None) -> Data:
    """The value as an array would hold it."""
    if isinstance(value, Data):
        return value
    data = data_in(value) if value else []
    return join_data(data) if data else Data()
