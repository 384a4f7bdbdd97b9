"""Scored rows, seen from one class, and the sums that the metrics need from them."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from pytest_imbalance.evidence.identity import Sketch, Witnesses, score_keys
from pytest_imbalance.numbers.arrays import Array, chunks
from pytest_imbalance.numbers.table import ScoreTable


class SquaredErrors(NamedTuple):
    """Sums for the Brier score. Those of separate rows add up."""

    total: float
    total_of_squares: float
    outside: int  # scores that cannot be probabilities


class RowSums(Protocol):
    """What can be known about rows without having them all in memory."""

    @property
    def has_scores(self) -> bool: ...
    @property
    def has_predictions(self) -> bool: ...
    @property
    def is_plain(self) -> bool:
        """No weights, groups or folds: the counts alone give the intervals."""

    @property
    def sizes(self) -> Array:
        """The number of distinct rows of each class that count for something."""

    @property
    def matrix(self) -> Array: ...
    @property
    def table(self) -> ScoreTable: ...
    @property
    def squared_errors(self) -> SquaredErrors: ...
    @property
    def witnesses(self) -> Witnesses: ...
    @property
    def parts(self) -> "tuple[RowSums, ...]":
        """The folds in which ranking is defined, or all the rows as one."""

    def highest_scores(self, count: int) -> Array: ...
    def collect(self) -> "Rows": ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Entries:
    """What is known about each scored row besides its label. Repeated folds give a row several entries."""

    weights: Array | None = None
    groups: Array | None = None
    ids: Array | None = None
    features: Array | None = None
    fold: Array | None = None
    turn: Array | None = None  # 0 for a row's first entry, 1 for its second; None when each row has one
    times: Array | None = None  # how many entries the row has

    def take(self, chosen: Array) -> Self:
        def cut(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: column[chosen] for key, column in value.items()}
            return value[chosen] if isinstance(value, np.ndarray) else value

        return replace(self, **{field.name: cut(getattr(self, field.name)) for field in fields(self)})

    def once(self, column: Array) -> Array:
        return column if self.turn is None else column[self.turn == 0]

    def by_fold(self) -> list[tuple[Array, Self]]:
        assert self.fold is not None
        unfolded = replace(self, fold=None, turn=None, times=None)
        return [(chosen, unfolded.take(chosen)) for chosen in positions_by_code(self.fold) if len(chosen)]


def positions_by_code(codes: Array, size: int = 0) -> list[Array]:
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=size))[:-1])


@dataclass(frozen=True, eq=False, kw_only=True)
class Rows(Entries):
    truth: Array  # booleans; or class codes, for the metrics that span more than two classes
    flagged: Array | None
    scores: Array | None
    n_classes: int = 2

    @property
    def has_scores(self) -> bool:
        return self.scores is not None

    @property
    def has_predictions(self) -> bool:
        return self.flagged is not None

    @property
    def is_plain(self) -> bool:
        return self.weights is None and self.groups is None and self.fold is None

    def collect(self) -> "Rows":
        return self

    @cached_property
    def mass(self) -> Array | None:
        """What each entry counts for when they are pooled: each row counts once."""
        if self.times is None:
            return self.weights
        return np.asarray((1 if self.weights is None else self.weights) / self.times)

    @property
    def cells(self) -> Array:
        """Each entry's place in the flattened confusion matrix."""
        cells = self.truth.astype(np.min_scalar_type(self.n_classes**2)) * self.n_classes
        return cells if self.flagged is None else np.asarray(cells + self.flagged)

    @cached_property
    def sizes(self) -> Array:
        truth = self.once(self.truth)
        if self.weights is not None:
            truth = truth[self.once(self.weights) > 0]
        if self.n_classes > 2:
            return np.bincount(truth, minlength=self.n_classes)
        return np.array([len(truth) - (positives := np.count_nonzero(truth)), positives])

    @cached_property
    def matrix(self) -> Array:
        """Actual classes down, predicted ones across. Without predictions, nothing is flagged."""
        if self.mass is not None or self.n_classes > 2:
            return np.bincount(self.cells, self.mass, self.n_classes**2).reshape(self.n_classes, -1)
        tp = fp = 0
        if self.flagged is not None:
            tp = sum(int(np.count_nonzero(self.truth[part] & self.flagged[part])) for part in chunks(len(self.truth)))
            fp = int(np.count_nonzero(self.flagged)) - tp
        return np.array([[self.sizes[0] - fp, fp], [self.sizes[1] - tp, tp]])

    @cached_property
    def table(self) -> ScoreTable:
        assert self.scores is not None
        return ScoreTable.of(self.truth, self.scores, self.mass)

    @cached_property
    def squared_errors(self) -> SquaredErrors:
        assert self.scores is not None
        total = total_of_squares = 0.0
        if outside := int(np.count_nonzero((self.scores < 0) | (self.scores > 1))):
            return SquaredErrors(total, total_of_squares, outside)
        for part in chunks(len(self.truth)):
            errors = (self.scores[part].astype(float) - self.truth[part]) ** 2
            counted = errors if self.mass is None else errors * self.mass[part]
            total += float(counted.sum())
            total_of_squares += float((counted * errors).sum())
        return SquaredErrors(total, total_of_squares, 0)

    @cached_property
    def located_parts(self) -> list[tuple[Array | slice, "Rows"]]:
        if self.fold is None:
            return [(slice(None), self)]
        return [(chosen, part) for chosen, part in self.by_fold() if part.sizes.all()]

    @property
    def parts(self) -> "tuple[Rows, ...]":
        return tuple(part for _, part in self.located_parts)

    @cached_property
    def witnesses(self) -> Witnesses:
        truth = self.once(self.truth)

        def sketch(column: Array, positive: bool) -> Sketch:
            parts = (column[part][truth[part] == positive] for part in chunks(len(truth)))
            return Sketch.of(parts if column.dtype == np.uint64 else map(score_keys, parts))

        columns = {"ids": self.ids, "features": self.features, "scores": self.scores}
        known = {kind: self.once(column) for kind, column in columns.items() if column is not None}
        return {kind: (sketch(column, False), sketch(column, True)) for kind, column in known.items()}

    def highest_scores(self, count: int) -> Array:
        assert self.scores is not None
        return highest(self.scores, count)


def highest(scores: Array, count: int) -> Array:
    """The `count` highest, in no order."""
    return scores if count >= len(scores) else np.partition(scores, -count)[-count:].copy()
