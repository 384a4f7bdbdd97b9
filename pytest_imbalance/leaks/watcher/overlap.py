"""Whether scored rows are rows that were trained on, and whether a metric's input is a model's prediction."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from pytest_imbalance.leaks.proofs.significance import chance_of_excess
from pytest_imbalance.leaks.watcher.rows import ObservedRows, is_in_memory, look_up
from pytest_imbalance.stats.arrays import Array

_CHANCE = 1e-5  # a long run makes many tests
_FEWEST_IN_ORDER = 3
NEARLY_ALL = 0.95
_MOST_COLUMNS = 8


class Whole(NamedTuple):
    """What scored rows were split from, as far as that was seen."""

    rows: int = 0
    twin_share: float = 0
    label_order: bytes | None = None


def is_seen(trained: ObservedRows, scored: ObservedRows, other_part: int | None, whole: Whole = Whole()) -> bool:  # noqa: B008
    """Whether more scored rows equal a training row than the duplicates within each explain.

    `other_part` is the size of the training part that the scored rows were split from, if that was seen.
    """
    shared = int(np.count_nonzero(trained.holds(scored.prints)))
    if not shared:
        return False
    distinct = 0 if whole.twin_share else whole.rows
    if not (_is_beyond_twins(trained, scored, shared, other_part, distinct) or _has_the_rare_rows(trained, scored)):
        return False
    # A row may have been paired with its twin, whose label is another.
    return _have_same_labels(trained, scored, max(trained.twin_share, whole.twin_share * scored.rows / shared))


def _is_beyond_twins(
    trained: ObservedRows, scored: ObservedRows, shared: int, other_part: int | None, distinct: int
) -> bool:
    has_twins = trained.twin_share or scored.twin_share
    if shared == trained.rows - (other_part or 0) and other_part and (shared == scored.rows or not has_twins):
        return True  # the training part has grown by just these rows
    if not has_twins:
        # Slices that overlap. Or else, a split would not part every pair of real duplicates.
        in_order = shared >= _FEWEST_IN_ORDER and np.array_equal(trained.prints[-shared:], scored.prints[:shared])
        parted = 2 * trained.rows * scored.rows / max(trained.rows + scored.rows, distinct) ** 2
        return in_order or bool(parted**shared < _CHANCE)
    natural = max(trained.twin_share, 1 - (1 - scored.twin_share) ** max(trained.rows / scored.rows, 1))
    expected, compared = natural * scored.rows, min(trained.rows, scored.rows)
    large = shared > 2 * expected or 5 * (scored.rows - shared) < scored.rows - expected
    return large and chance_of_excess(shared, scored.rows, natural * compared, compared) < _CHANCE


def _has_the_rare_rows(trained: ObservedRows, scored: ObservedRows) -> bool:
    """As when all rows were under-sampled. Among the other classes' twins, so few rows would not show."""
    if scored.classes is None or trained.labels is None:
        return False
    rare = scored.classes.classes[scored.classes.rarest]
    theirs, ours = (each.take(np.flatnonzero(each.labels == rare)) for each in (trained, scored))
    return covers(theirs, ours) and _is_beyond_twins(theirs, ours, ours.rows, None, 0)


def find_labels(trained: ObservedRows, scored: ObservedRows) -> Hashable:
    """The `label_changes` with which the scored rows were trained on, if they all were."""
    at = trained.locate(scored.prints)
    return None if at is None else trained.take(at).label_changes


def covers(larger: ObservedRows, smaller: ObservedRows) -> bool:
    return bool(len(smaller.prints) and larger.holds(smaller.prints).mean() >= NEARLY_ALL)


def _have_same_labels(trained: ObservedRows, scored: ObservedRows, tolerance: float) -> bool:
    """A second run of one experiment has the same features and other outcomes, and so have guessed labels."""
    if trained.labels is None or scored.labels is None:
        return True
    at = look_up(trained.ordered, scored.prints)
    theirs, ours = trained.labels[np.argsort(trained.prints)[at[at >= 0]]], scored.labels[at >= 0]
    if not np.isin(ours[:1], trained.labels).any():  # they are spelled differently, or on another scale
        return bool(scored.classes) or is_derived(ours, theirs)
    return bool((theirs == ours).mean() >= 1 - tolerance - 0.001)


def is_derived(values: Any, output: Any) -> bool:
    """Whether `values` are a model's output: as it is, one column of it, rescaled, or cut at a threshold."""
    if values is output:
        return True
    if not is_in_memory(values) or not is_in_memory(output) or isinstance(output, list):
        return False
    given, columns = _as_numbers(values)[:, -1], _as_numbers(output)
    if given.min() == given.max():
        return bool((columns == columns[0]).all())
    for column in (*columns.T[::-1][:_MOST_COLUMNS], columns.argmax(axis=1)):
        steps = np.diff(given[np.argsort(column, kind="stable")])
        if column.min() < column.max() and ((steps >= 0).all() or (steps <= 0).all()):
            return True
    return False


def _as_numbers(values: Any) -> Array:
    array = np.asarray(values)
    numbers = array if array.dtype.kind in "biuf" else np.unique(array.astype(str), return_inverse=True)[1]
    return numbers.reshape(len(array), -1).astype(float)
