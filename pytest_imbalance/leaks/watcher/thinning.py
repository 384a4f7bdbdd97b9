"""A class that was thinned by hand. It shows only against the draw that did it, or the table that it started from."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from pytest_imbalance.evidence.inputs.columns import count_rows
from pytest_imbalance.evidence.inputs.labels import Labels
from pytest_imbalance.leaks.watcher.causes import Draw, LeakCause, Thinning, UnseenResampling, odds_of
from pytest_imbalance.leaks.watcher.memory import Memory
from pytest_imbalance.leaks.watcher.picking import TwoClasses, find_origin
from pytest_imbalance.leaks.watcher.profiles import Profile
from pytest_imbalance.leaks.watcher.rows import ObservedRows, is_frame, is_in_memory
from pytest_imbalance.leaks.watcher.scope import find_variables, here
from pytest_imbalance.stats.arrays import Array

_TRAILING_ROWS = 3  # of other classes, after a class's last row
_LEAST_FACTOR = 1.25  # by which the rare class's odds must have risen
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
    drawn = drawn or _match_by_size(labels, draws)
    before = np.array([drawn[code].offered if code in drawn else labels.counts[code] for code in codes])
    rare = int(before.argmin())
    if (factor := odds_of(labels.counts, rare) / odds_of(before, rare)) < _LEAST_FACTOR:
        return None
    draw = drawn[int(np.abs(before - labels.counts).argmax())]
    return LeakCause(draw.name, draw.place, None if draw.repeats else Thinning(labels.classes[rare], factor))


def _match_by_size(labels: Labels, draws: list[Draw]) -> dict[int, Draw]:
    """For columns that have changed since. Only exact balance, or a draw for each class, is past coincidence."""
    by_size = {draw.taken: draw for draw in draws if not draw.repeats}
    if not by_size.keys() >= set(labels.counts):
        return {}
    return {int(code): by_size[size] for size, code in zip(*np.unique(labels.counts, return_index=True), strict=True)}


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
    """A table whose rare class is here, with a random or a round number of its other rows."""
    sources = list(_list_sources(memory, rows.rows)) if isinstance(rows.values, np.ndarray) else []
    if any(
        len(known.classes) > len(labels.classes) and set(labels.counts) <= set(known.counts) for _, known in sources
    ):
        return None  # whole classes were picked
    alike = [(X, known) for X, known in sources if len(known.classes) == len(labels.classes)]
    for code in np.flatnonzero(
        (labels.counts >= _FEWEST_RARE_ROWS) & (labels.counts < _MOST_RARE * rows.rows)
    ).tolist():
        if origin := find_origin(TwoClasses(rows.values, labels.codes == code), _poorer(alike, labels, code)):
            return Thinning(labels.classes[code], odds_of(labels.counts, code) / origin.odds)
    return None


def _poorer(sources: list[tuple[Any, Labels]], labels: Labels, code: int) -> list[TwoClasses]:
    """Those that have this class at lower odds, and at most twice as many of its rows."""
    return [
        TwoClasses(values, known.codes == known.rarest)
        for X, known in sources
        if labels.counts[code] <= known.counts[known.rarest] <= 2 * labels.counts[code]
        and odds_of(labels.counts, code) >= _LEAST_FACTOR * odds_of(known.counts, known.rarest)
        and isinstance(values := ObservedRows(X).values, np.ndarray)
    ]


def _take(values: Any, chosen: Array) -> Any:
    return None if values is None or sparse.issparse(values) else values[chosen]
