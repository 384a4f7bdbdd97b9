"""A class that was thinned by hand. It shows only against the draw that did it, or the table that it started from."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from pytest_imbalance.evidence.inputs.columns import count_rows
from pytest_imbalance.evidence.inputs.labels import Labels
from pytest_imbalance.leaks.watcher.causes import Draw, LeakCause, Thinning, UnseenResampling, odds_of
from pytest_imbalance.leaks.watcher.memory import Memory
from pytest_imbalance.leaks.watcher.rows import ObservedRows, Profile, is_frame, is_in_memory
from pytest_imbalance.leaks.watcher.scope import find_variables, here
from pytest_imbalance.stats.arrays import Array

_TRAILING_ROWS = 3  # of other classes, after a class's last row
_LEAST_FACTOR = 1.25  # by which the rare class's odds must have risen
_LEAST_UNROUND_FACTOR = 3  # a filter can drop fewer negatives than this for a reason that no column shows
_FILTERED_ERRORS = 4  # standard errors; a larger shift of a column's mean is a filter, not a draw
_FEWEST_RARE_ROWS, _MOST_RARE = 8, 0.7


def find_thinning(memory: Memory, rows: ObservedRows) -> LeakCause | None:
    draws = list(memory.draws)
    for labels in _guess_labels(rows) if rows.y is not None or draws else ():
        if cause := _find_drawn(rows, labels, draws):
            return cause
        if thinning := _find_source(memory, rows, labels):
            draw = next((draw for draw in reversed(draws) if draw.taken == rows.rows != draw.offered), None)
            return LeakCause(draw.name, draw.place, thinning) if draw else UnseenResampling(here(), thinning)
    return None


def _guess_labels(rows: ObservedRows) -> list[Labels]:
    return [each.classes for each in rows.labellings if each.classes]


def _list_sources(memory: Memory, more_than: int) -> Iterator[tuple[Any, Labels]]:
    """The larger tables that were loaded or split, or that the caller holds, each with its labels."""
    variables = [each for each in find_variables() if type(each).__name__ in ("ndarray", "DataFrame", "Series")]
    larger = [each for each in variables if is_in_memory(each) and len(each) > more_than]
    pairs = [(known.X, known.y) for known in list(memory.sources) if known.rows > more_than]
    for X in (each for each in larger if len(each.shape) == 2):
        pairs += [(X, y) for y in larger if y.shape == X.shape[:1]] + [(X, None)] * is_frame(X)
    for X, y in pairs:
        if (labellings := memory.labellings.get(holder := X if y is None else y)) is None:
            labellings = memory.labellings[holder] = _guess_labels(ObservedRows(X, y))
        yield from ((X, labels) for labels in labellings if len(labels) == count_rows(X))


def _find_drawn(rows: ObservedRows, labels: Labels, draws: list[Draw]) -> LeakCause | None:
    """Classes that are the results of draws, and that were further from balance before them."""
    draws = [draw for draw in draws if draw.offered != rows.rows]
    codes = range(len(labels.classes))
    # A draw gives one class at most.
    given = ((next((code for code in codes if _gave(draw, rows, labels, code)), None), draw) for draw in draws)
    drawn = {code: draw for code, draw in given if code is not None}
    if not drawn and labels.counts.min() == labels.counts.max():
        # The columns may have changed since. Then only exact balance is past coincidence.
        balancing = [draw for draw in draws if draw.taken == labels.counts[0] and not draw.repeats]
        drawn = {labels.commonest: balancing[-1]} if balancing else {}
    before = np.array([drawn[code].offered if code in drawn else labels.counts[code] for code in codes])
    rare = int(before.argmin())
    if (factor := odds_of(labels.counts, rare) / odds_of(before, rare)) < _LEAST_FACTOR:
        return None
    draw = drawn[int(np.abs(before - labels.counts).argmax())]
    return LeakCause(draw.name, draw.place, None if draw.repeats else Thinning(labels.classes[rare], factor))


def _gave(draw: Draw, rows: ObservedRows, labels: Labels, code: int) -> bool:
    if _numbered(draw, labels, code):
        return True
    fits = draw.taken == labels.counts[code]
    return bool(fits and Profile.of(_take(rows.values, labels.codes == code)).match(draw.profile).any())


def _numbered(draw: Draw, labels: Labels, code: int) -> bool:
    """The draw was of this class's row numbers, and all the rows that those skip are here. A shuffle may be cut."""
    others = len(labels) - labels.counts[code]
    fits = draw.taken == labels.counts[code] or labels.counts[code] < draw.taken == draw.offered
    return bool(fits and draw.skipped and _FEWEST_RARE_ROWS <= draw.skipped <= others <= draw.skipped + _TRAILING_ROWS)


def _find_source(memory: Memory, rows: ObservedRows, labels: Labels) -> Thinning | None:
    """A table whose whole rare class is here, with a random or a round number of its other rows."""
    sources = list(_list_sources(memory, rows.rows)) if isinstance(rows.values, np.ndarray) else []
    if any(
        len(known.classes) > len(labels.classes) and set(labels.counts) <= set(known.counts) for _, known in sources
    ):
        return None  # whole classes were picked
    for X, known in sources:
        rare = int(known.counts[known.rarest])
        factor = (len(known) - rare) / max(rows.rows - rare, 1)
        if (
            _FEWEST_RARE_ROWS <= rare < _MOST_RARE * rows.rows
            and factor >= _LEAST_FACTOR
            and len(known.classes) == len(labels.classes)
        ):
            for code in np.flatnonzero(labels.counts == rare):
                if _is_thinned(
                    rows.values, labels.codes == code, ObservedRows(X).values, known.codes == known.rarest, factor
                ):
                    return Thinning(labels.classes[code], factor)
    return None


def _is_thinned(values: Array, rare: Array, source: Any, rare_in_source: Array, factor: float) -> bool:
    ours, theirs = Profile.of(values[rare]), Profile.of(_take(source, rare_in_source))
    mine, others = np.nonzero(ours.match(theirs))
    if not len(mine) or any(np.isin(column, column[rare_in_source]).sum() == len(rare) for column in source.T):
        return False  # or they are all the rows of the categories in which the rare class occurs
    if len(rare) % rare.sum() == 0:
        return True
    kept, offered = (
        _relative(values[:, ours.columns[mine]], rare),
        _relative(source[:, theirs.columns[others]], rare_in_source),
    )
    shift = np.abs(np.abs(np.nanmean(kept, axis=0)) - np.abs(np.nanmean(offered, axis=0)))
    at_random = (shift < _FILTERED_ERRORS * np.nanstd(offered, axis=0) / len(kept) ** 0.5).all()
    return bool(at_random and factor >= _LEAST_UNROUND_FACTOR)


def _relative(columns: Array, rare: Array) -> Array:
    """The other rows in units of the rare class, which no scaling changes."""
    return np.asarray((columns[~rare] - columns[rare].mean(axis=0)) / columns[rare].std(axis=0))


def _take(values: Any, chosen: Array) -> Any:
    return None if values is None or sparse.issparse(values) else values[chosen]
