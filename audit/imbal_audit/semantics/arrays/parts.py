"""Makes rows a part of others."""

from collections.abc import Hashable
from dataclasses import replace

from imbal_audit.domain.data import Data
from imbal_audit.domain.events import PartTaken
from imbal_audit.domain.rows import Named, Part, Picked, Rows, Split
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import Value
from imbal_audit.interpret.machine import Machine


def manual_side(machine: Machine, rows: Rows, side: Hashable, place: Place) -> Part:
    key = machine.run, rows.sources, rows.parts, *rows.resamplings
    if key not in machine.manual_splits:
        machine.manual_splits[key] = Split("manual", "a split by hand", place)
    part = machine.manual_splits[key].side(side)
    part.is_in_loop = bool(machine.turns)
    return part


def take_part(machine: Machine, rows: Rows, part: Part, place: Place) -> Rows:
    if rows.marks and part not in rows.parts:
        machine.record(PartTaken(place, part, rows))
    return rows.within(part)


def some_rows(machine: Machine, data: Data, side: Hashable, place: Place, is_blind: bool = False) -> Data:
    part = manual_side(machine, data.rows, side, place)
    part.is_blind = is_blind or part.is_a_slice
    return data.but(take_part(machine, data.rows, part, place))


def another_fold(machine: Machine, fold: Data, offset: Hashable) -> Data:
    """`folds[k - 1]` shares no row with `folds[k]`."""
    if not fold.rows.parts or (last := fold.rows.parts[-1]).split.kind != "folds":
        return fold
    key = last.split, offset
    twin = machine.manual_splits.setdefault(
        key, replace(last.split, seed=key, sides={}, rotates=False, is_random=False)
    )
    return fold.but(fold.rows._replace(parts=(*fold.rows.parts[:-1], twin.side(last.side))))


def rows_or_columns(data: Data, key: Value | None, is_dropped: bool = False) -> Data:
    if not isinstance(key, Data) or key.role == "number" or key.is_known:
        return data
    return data.but(data.rows.having(Picked(key.origin.setting or key, is_dropped)))


def some_unknown_rows(data: Data, key: Hashable) -> Data:
    """We cannot tell which, so they are taken to share none with the rows under any other key."""
    names, identity = [each.name for each in data.rows.sources if isinstance(each, Named)], (data.rows.sources, key)
    return data.but(data.rows._replace(sources=frozenset([Named(min(names), identity) if names else identity])))
