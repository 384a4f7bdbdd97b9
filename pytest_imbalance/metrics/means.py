"""The kind of metric that is the mean of an amount for each row."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial

import numpy as np

from pytest_imbalance.metrics.base import Metric
from pytest_imbalance.metrics.binary import BinaryRows
from pytest_imbalance.metrics.reduction import Reduction
from pytest_imbalance.metrics.units import Influence
from pytest_imbalance.stats.arrays import Array


@dataclass(frozen=True)
class RowMean(Metric):
    @abstractmethod
    def amounts(self, rows: BinaryRows) -> Array: ...

    def sum_of(self, rows: BinaryRows) -> float:
        return float(np.einsum("i->", rows.weighed(self.amounts(rows))))

    def value(self, rows: BinaryRows) -> float:
        return rows.total(Reduction(_Total(self))) / float(rows.matrix.sum())

    def influence(self, rows: BinaryRows) -> Influence:
        return partial(self._moves, self.value(rows), rows.matrix.sum())

    def _moves(self, mean: float, mass: float, rows: BinaryRows) -> Array:
        moves = self.amounts(rows) - mean
        moves /= mass
        return rows.weighed(moves)


@dataclass(frozen=True)
class _Total:
    """Equal for equal metrics, so that the sum is kept."""

    metric: RowMean

    def __call__(self, rows: BinaryRows) -> float:
        return sum(map(self.metric.sum_of, rows.chunks()))
