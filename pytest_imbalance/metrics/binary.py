"""Scored rows as one class against the rest, which is how nearly every metric reads them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from pytest_imbalance.metrics.reduction import Reduction, T, add_fields
from pytest_imbalance.metrics.scored import RowSource, ScoredRows
from pytest_imbalance.stats.arrays import Array
from pytest_imbalance.stats.table import ScoreTable, add_up_levels, count_negatives, count_positives


class ClassCounts(NamedTuple):
    """Of one class, or of each along a first axis."""

    rows: int
    sizes: Array  # the distinct negatives and positives that count for something
    matrix: Array  # actual down, predicted across; without predictions, nothing is flagged


@dataclass(frozen=True, eq=False)
class BinaryRows:
    source: RowSource
    target: int

    @property
    def has_scores(self) -> bool:
        return self._is_among(self.source.layout.scores)

    @property
    def has_predictions(self) -> bool:
        return self.source.layout.predicted is not None or self._is_among(self.source.layout.flags)

    @property
    def is_plain(self) -> bool:
        """No weights, groups or folds: the counts alone give the intervals."""
        layout = self.source.layout
        return layout.weights is None and layout.groups is None and layout.fold is None

    @cached_property
    def counts(self) -> ClassCounts:
        layout = self.source.layout
        if layout.is_binary or layout.is_multilabel or layout.flags:
            return self.total(_ONE_CLASS)
        rows, sizes, matrices = self.source.total(ALL_CLASSES)
        return ClassCounts(rows, sizes[self.target], matrices[self.target])

    @property
    def sizes(self) -> Array:
        return self.counts.sizes

    @property
    def matrix(self) -> Array:
        return self.counts.matrix

    @cached_property
    def table(self) -> ScoreTable:
        levels, positives = self.total(_POSITIVES)
        return ScoreTable(levels[::-1], positives[::-1], self.total(_NEGATIVES))

    @cached_property
    def folds(self) -> list[tuple[Array | slice, "BinaryRows"]]:
        """The sets of rows whose scores share a scale, each with its places among these entries."""
        layout = self.source.layout
        by_fold = () if layout.pools_folds else layout.by_fold.values()
        return [(chosen, BinaryRows(part, self.target)) for chosen, part in by_fold]

    @property
    def rankings(self) -> list["BinaryRows"]:
        """The folds that have both classes, or all the rows as one."""
        return [part for _, part in self.folds if part.sizes.all()] if self.folds else [self]

    def total(self, reduction: Reduction["BinaryRows", T]) -> T:
        total: T = self.source.total(_for_class(reduction, self.target))
        return total

    def scan(self, reduction: Reduction["BinaryRows", T]) -> T:
        return self.source.scan(Reduction(_OfClass(reduction.of, self.target), reduction.merge))

    def mapped(self, change: Callable[["BinaryRows"], ScoredRows]) -> "BinaryRows":
        return BinaryRows(self.source.mapped(_OfClass(change, self.target)), self.target)

    def flagged_at(self, threshold: float) -> "BinaryRows":
        return self.mapped(partial(_flag_at, threshold=threshold))

    # The rest needs the rows themselves, so on a cluster it belongs in a reduction.

    @property
    def entries(self) -> ScoredRows:
        return self.source.collect()

    @property
    def truth(self) -> Array:
        actual = self.entries.actual
        return actual[:, self.target] if actual.ndim == 2 else self._is_target(actual)

    @property
    def flagged(self) -> Array:
        if (predicted := self.entries.predicted) is not None:
            return self._is_target(predicted)
        known = self.entries.flags
        return known[self.target] if self.target in known else ~known[1 - self.target]

    @property
    def scores(self) -> Array:
        known = self.entries.scores
        return known[self.target] if self.target in known else 1 - known[1 - self.target].astype(float)

    @property
    def cells(self) -> Array:
        """Each entry's place in the flattened confusion matrix."""
        cells = self.truth.view(np.uint8) * np.uint8(2)
        return np.asarray(cells + self.flagged) if self.has_predictions else cells

    def weighed(self, amounts: Array) -> Array:
        return amounts if self.entries.mass is None else np.asarray(amounts * self.entries.mass)

    def flagging(self, flagged: Array) -> ScoredRows:
        return self.entries.changed(predicted=None, flags={self.target: flagged})

    def chunks(self) -> Iterator["BinaryRows"]:
        return (BinaryRows(part, self.target) for part in self.entries.chunks())

    def _is_among(self, outputs: dict[int, Array]) -> bool:
        """Of two classes, either one's output gives the other's."""
        return self.target in outputs or (bool(outputs) and self.source.layout.is_binary)

    def _is_target(self, codes: Array) -> Array:
        if self.target == 1 and self.entries.is_binary and codes.dtype == np.uint8:
            return codes.view(bool)
        return np.asarray(codes == self.target)


@dataclass(frozen=True)
class _OfClass:
    function: Callable[..., Any]
    target: int

    def __call__(self, entries: ScoredRows, *given: Any) -> Any:
        return self.function(BinaryRows(entries, self.target), *given)


@lru_cache(maxsize=256)
def _for_class(reduction: Reduction[BinaryRows, T], target: int) -> Reduction[ScoredRows, T]:
    given = reduction.given and _for_class(reduction.given, target)
    return Reduction(_OfClass(reduction.of, target), reduction.merge, given)


def _flag_at(rows: BinaryRows, threshold: float) -> ScoredRows:
    with np.errstate(over="ignore"):
        return rows.flagging(rows.scores >= float(threshold))


def _counted(entries: ScoredRows, column: Array) -> Array:
    column = entries.once(column)
    return column if entries.weights is None else column[entries.once(entries.weights) > 0]


def _count_one_class(rows: BinaryRows) -> ClassCounts:
    entries, truth = rows.entries, rows.truth
    counted = _counted(entries, truth)
    positives = np.count_nonzero(counted)
    negatives = len(counted) - positives
    if entries.mass is not None:
        matrix = np.bincount(rows.cells, entries.mass, 4).reshape(2, 2)
    else:
        tp = fp = 0
        if rows.has_predictions:
            flagged = rows.flagged
            tp = int(np.count_nonzero(truth & flagged))
            fp = int(np.count_nonzero(flagged)) - tp
        matrix = np.array([[negatives - fp, fp], [positives - tp, tp]])
    return ClassCounts(len(entries.once(truth)), np.array([negatives, positives]), matrix)


def _count_all_classes(entries: ScoredRows) -> ClassCounts:
    """In time and memory that follow the rows and the classes, not their product."""
    count, actual, mass = len(entries.classes), entries.actual, entries.mass
    sizes, positives = np.bincount(_counted(entries, actual), minlength=count), np.bincount(actual, mass, count)
    fn, fp = positives, np.zeros_like(positives)
    if entries.predicted is not None:
        wrong = entries.predicted != actual
        fn, fp = (
            np.bincount(c[wrong], None if mass is None else mass[wrong], count) for c in (actual, entries.predicted)
        )
    matrices = np.maximum([[positives.sum() - positives - fp, fp], [fn, positives - fn]], 0).transpose(2, 0, 1)
    return ClassCounts(len(entries.once(actual)), np.c_[sizes.sum() - sizes, sizes], matrices)


def _positives(rows: BinaryRows) -> tuple[Array, Array]:
    return count_positives(rows.truth, rows.scores, rows.entries.mass)


def _merge_levels(ours: tuple[Array, Array], theirs: tuple[Array, Array]) -> tuple[Array, Array]:
    return add_up_levels(np.concatenate([ours[0], theirs[0]]), np.concatenate([ours[1], theirs[1]]))


def _negatives(rows: BinaryRows, positives: tuple[Array, Array]) -> Array:
    return count_negatives(positives[0], rows.truth, rows.scores, rows.entries.mass)


ALL_CLASSES: Reduction[ScoredRows, ClassCounts] = Reduction(_count_all_classes, add_fields)
_ONE_CLASS: Reduction[BinaryRows, ClassCounts] = Reduction(_count_one_class, add_fields)
_POSITIVES: Reduction[BinaryRows, tuple[Array, Array]] = Reduction(_positives, _merge_levels)
_NEGATIVES: Reduction[BinaryRows, Array] = Reduction(_negatives, given=_POSITIVES)
