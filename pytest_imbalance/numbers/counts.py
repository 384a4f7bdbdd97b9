"""Metrics of hard predictions, as formulas over the margins of a confusion matrix.

Each formula also takes arrays of matrices, for threshold searches, and complex numbers, for exact slopes.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pytest_imbalance.numbers.arrays import Array, ratio


class Confusion(NamedTuple):
    """In the order of scikit-learn's `confusion_matrix(...).ravel()`."""

    tn: float
    fp: float
    fn: float
    tp: float

    def __str__(self) -> str:
        tn, fp, fn, tp = (f"{count:,.2f}".rstrip("0").rstrip(".") for count in self)
        return f"{tp} found, {fn} missed, {fp} false alarms, {tn} rightly left alone"


class Margins(NamedTuple):
    """One entry for each class along the first axis. Of two classes, the positive one is the second."""

    hits: Array
    actual: Array
    predicted: Array

    @classmethod
    def of(cls, matrix: Array) -> "Margins":
        matrix = matrix.astype(float, copy=False)
        return cls(np.einsum("ii...->i...", matrix), matrix.sum(axis=1), matrix.sum(axis=0))


Formula = Callable[[Margins], Any]


def recall(m: Margins) -> Any:
    return ratio(m.hits[1], m.actual[1])


def precision(m: Margins) -> Any:
    return ratio(m.hits[1], m.predicted[1])


def specificity(m: Margins) -> Any:
    return ratio(m.hits[0], m.actual[0])


def f_beta(m: Margins, beta: float) -> Any:
    return ratio((1 + beta**2) * m.hits[1], beta**2 * m.actual[1] + m.predicted[1])


def accuracy(m: Margins) -> Any:
    return ratio(m.hits.sum(axis=0), m.actual.sum(axis=0))


def alert_rate(m: Margins) -> Any:
    return ratio(m.predicted[1], m.actual.sum(axis=0))


def prevalence(m: Margins) -> Any:
    return ratio(m.actual[1], m.actual.sum(axis=0))


def balanced_accuracy(m: Margins) -> Any:
    return ratio(m.hits, m.actual).mean(axis=0)


def g_mean(m: Margins) -> Any:
    return (ratio(m.hits, m.actual) ** (1 / len(m.hits))).prod(axis=0)


def mcc(m: Margins) -> Any:
    total = m.actual.sum(axis=0)
    agreement = (m.hits * total - m.actual * m.predicted).sum(axis=0)
    spread = _pairs_that_differ(m.actual) * _pairs_that_differ(m.predicted)
    return ratio(agreement, np.sqrt(spread)) * (spread != 0)


def _pairs_that_differ(counts: Array) -> Any:
    return (counts * (counts.sum(axis=0) - counts)).sum(axis=0)


def expected_cost(m: Margins, fn: float, fp: float) -> Any:
    return ratio(fn * (m.actual[1] - m.hits[1]) + fp * (m.predicted[1] - m.hits[1]), m.actual.sum(axis=0))


def slopes(formula: Formula, matrix: Array) -> Array:
    """How the metric moves with each cell. A tiny imaginary step gives the derivative with no rounding error."""
    classes = len(matrix)
    step = 1e-30 * matrix.sum()
    moved = np.concatenate(Margins.of(matrix))[:, None] + 1j * step * np.eye(3 * classes)
    by_hits, by_actual, by_predicted = (formula(Margins(*moved.reshape(3, classes, -1))).imag / step).reshape(3, -1)
    return np.asarray(np.diag(by_hits) + by_actual[:, None] + by_predicted)
