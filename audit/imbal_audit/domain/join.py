"""One value that stands for several: after a branch, or for any item of a container."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from imbal_audit.domain.data import NO_QUANTITY, Data, join_data, newest, number
from imbal_audit.domain.objects import Estimator, Fit
from imbal_audit.domain.values import (
    CONTAINERS,
    Const,
    Dict,
    Either,
    File,
    Mutable,
    Seq,
    Value,
    is_text,
    is_written_empty,
    leaves,
    loosened,
    mapped,
    options,
    softened,
)

_MOST_OPTIONS = 24
_LONGEST = 64
_MOST_MERGED = 500
_DEEPEST = 4  # containers may hold themselves


def join(values: Iterable[Value], depth: int = 0) -> Value:
    """A known value wins over an unknown one: a leak on one path is a leak."""
    distinct = [*dict.fromkeys(values)]
    if Either in map(type, distinct):
        distinct = [*dict.fromkeys(chain.from_iterable(map(options, distinct)))]
    if len(distinct) == 1:
        return distinct[0]
    kinds: dict[type, list[Any]] = {}
    for value in distinct:
        kinds.setdefault(type(value), []).append(value)
    for kind in (Seq, Dict):
        if kind in kinds:
            kinds[kind] = [*map(_no_longer_empty, kinds[kind])]
    constants, data = kinds.pop(Const, []), kinds.pop(Data, [])
    if not depth and (flat := _flattened([*kinds.get(Seq, ()), *kinds.get(Dict, ())])) is not None:
        kinds.pop(Dict, None)
        kinds[Seq], data = flat, [*data, Data()]
    if len(kinds.get(Seq, ())) > 1 and depth < _DEEPEST:
        kinds[Seq] = [_join_sequences(kinds[Seq], depth + 1)]
    if len(kinds.get(Dict, ())) > 1 and depth < _DEEPEST:
        kinds[Dict] = [Dict(_join_entries([each.entries for each in kinds[Dict]], depth + 1))]
    if data and Dict in kinds:  # it may be another, with other settings
        kinds[Dict] = [_as_defaults(each) for each in kinds[Dict]]
    kept = [value for group in kinds.values() for value in group]
    if data and (any(each.is_known for each in data) or not (kept or any(map(is_text, constants)))):
        joined = join_data(data) if len(data) > 1 or not constants else data[0].but()
        may_be_fixed = joined.quantity.counted and any(type(each.value) is int for each in constants)
        kept.append(joined.but(quantity=NO_QUANTITY) if may_be_fixed else joined)
    kept = kept or _join_constants(constants, is_soft=bool(data)) or [Data()]
    return kept[0] if len(kept) == 1 else Either(tuple(kept[:_MOST_OPTIONS]))


def _no_longer_empty(container: Seq | Dict) -> Value:
    """It now stands for other values too, and may be filled under another name. No branch takes that doubt back."""
    if is_written_empty(container):
        if isinstance(container, Seq) and container.is_tuple:
            return loosened(container)
        container.become(loosened(container))  # type: ignore[arg-type]
    return container


def _as_defaults(mapping: Dict) -> Value:
    is_sure = mapping.is_exact or any(type(each) is Const and not each.is_soft for each in mapping.entries.values())
    return mapped(mapping, softened) if is_sure else mapping


def _flattened(containers: Sequence[Value]) -> list[Seq] | None:
    """If they hold too much to merge, only their rows and models. Merging a tree into itself doubles it each time."""
    if len(containers) < 2 or not _hold_more(containers, _MOST_MERGED):
        return None
    kept = [each for each in leaves(*containers) if type(each) is Estimator or (type(each) is Data and each.is_known)]
    return [Seq(bounded([*dict.fromkeys(kept)]))] if kept else []


def _hold_more(containers: Sequence[Value], most: int) -> bool:
    pending = [*containers]
    for each in pending:  # it grows meanwhile
        if type(each) in CONTAINERS:
            pending += (
                each.entries.values() if type(each) is Dict else each.items if type(each) is Seq else options(each)
            )
            if len(pending) > most:
                return True
    return False


def join_versions(versions: Sequence[Any]) -> Mutable:
    """What one object is after branches have changed it in place."""
    first = versions[0]
    if isinstance(first, Data):
        return join_data(versions)
    if isinstance(first, Seq):
        return _join_sequences(versions, 0)
    if isinstance(first, Dict):
        return Dict(first.entries, all(each.is_exact for each in versions), first.default)
    return (
        _join_estimators(versions)
        if isinstance(first, Estimator)
        else File(first.path, max(v.objects for v in versions))
    )


def _join_estimators(versions: Sequence[Estimator]) -> Estimator:
    fits = [each.fit for each in versions]
    trainings = sorted({training for fit in fits for training in fit.trainings}, key=lambda each: each.place.span)
    features = [fit.features for fit in fits if fit.features]
    lost = ["past its best" for each in versions if each.fit.trainings and "past its best" not in each.traits]
    return max(versions, key=lambda each: (bool(each.compiled), each.kind != "unknown")).but(
        traits=frozenset().union(*(each.traits for each in versions)).difference(lost),
        settings=_join_entries([each.settings for each in versions], 0),
        steps=max((each.steps for each in versions), key=lambda steps: len(steps.items)),
        fit=Fit(
            tuple(trainings),
            join_data(features) if features else None,
            newest(score for fit in fits for score in fit.scores),
            newest(choice for fit in fits for choice in fit.choices),
        ),
    )


def _join_constants(constants: list[Const], is_soft: bool) -> list[Value]:
    by_value = {each.value: each for each in constants}
    is_soft = is_soft or len(by_value) > 1 or any(each.is_soft for each in constants)
    if len(by_value) > 1:
        by_value.pop(None, None)
        if not any(map(is_text, constants)):
            return [number()]
    return [Const(each.value, is_soft) for each in by_value.values()]


def _join_sequences(sequences: Sequence[Seq], depth: int) -> Seq:
    lists = [each.items for each in sequences if each.items] or [()]
    if len({len(items) for items in lists}) == 1:
        items = [each[0] if len(set(each)) == 1 else join(each, depth) for each in zip(*lists, strict=True)]
        are_alike = all(each.is_tuple and each.is_exact and each.items for each in sequences)
        return Seq(items, is_tuple=are_alike, is_exact=are_alike)
    longest = max(lists, key=len)
    shared = set(longest)
    # `return None, None` beside a longer tuple of results is an error path.
    extras = (item for each in lists if each is not longest for item in each if not isinstance(item, Const))
    return Seq(bounded((*longest, *dict.fromkeys(item for item in extras if item not in shared)), depth))


def bounded(items: Sequence[Value], depth: int = 0) -> Sequence[Value]:
    """The tail of a long list becomes one item."""
    return items if len(items) <= _LONGEST else (*items[: _LONGEST // 2], join(items[_LONGEST // 2 :], depth))


def _join_entries(mappings: Iterable[Mapping[Any, Value]], depth: int) -> dict[Any, Value]:
    gathered: dict[Any, list[Value]] = {}
    for each in mappings:
        for key, value in each.items():
            gathered.setdefault(key, []).append(value)
    return {key: join(values, depth) for key, values in gathered.items()}
