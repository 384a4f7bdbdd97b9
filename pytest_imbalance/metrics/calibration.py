"""Whether probabilities mean what they say. Folds are pooled, since probabilities share a scale."""

import math
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
from scipy.special import expit, logit

from pytest_imbalance.metrics.base import BOTH_CLASSES, Metric
from pytest_imbalance.metrics.binary import BinaryRows
from pytest_imbalance.metrics.means import RowMean
from pytest_imbalance.metrics.multiclass import each_class
from pytest_imbalance.metrics.probabilities import clipped, histogram, log_odds, unseen_rows
from pytest_imbalance.metrics.reduction import Reduction
from pytest_imbalance.metrics.units import Influence, Subset, unit_sizes
from pytest_imbalance.stats.arrays import Array, ratio
from pytest_imbalance.stats.bounds import VARIANCE_FACTOR, Estimate, InfluenceEstimate, RatioEstimate, Support
from pytest_imbalance.stats.logistic import SlopeEstimate, fit_line, fit_offset, newton_sums

_UNSEEN_POSITIVES = 0.5  # against the lower bound of the slope; chosen with `python -m benchmarks.coverage risks`


class ProbabilityMetric(Metric):
    def unseen(self, rows: BinaryRows) -> tuple[float, float]:
        moves = self.influence(rows)(unseen_rows(rows))
        return max(-moves.min(), 0), max(moves.max(), 0)

    def support(self, rows: BinaryRows) -> Support:
        """Nearly all that is known of a rare class's probabilities comes from its few rows."""
        scarcer: Subset = "negatives" if rows.sizes[0] <= rows.sizes[1] else "positives"
        return unit_sizes(rows, scarcer if rows.sizes.all() else "rows").support


class Brier(ProbabilityMetric, RowMean):
    def amounts(self, rows: BinaryRows) -> Array:
        errors = _errors(rows)
        return np.asarray(np.square(errors, out=errors))


class LogLoss(ProbabilityMetric, RowMean):
    def amounts(self, rows: BinaryRows) -> Array:
        of_outcome = np.abs(clipped(rows.scores) - ~rows.truth)
        return np.asarray(-np.log(of_outcome, out=of_outcome))


class CrossEntropy(RowMean):
    spans_classes: ClassVar[bool] = True

    def amounts(self, rows: BinaryRows) -> Array:
        columns, actual = rows.entries.scores, rows.entries.actual
        of_outcome, total = np.zeros(len(actual), np.result_type(rows.scores)), np.zeros(len(actual))
        for code, column in columns.items():
            np.copyto(of_outcome, column, where=actual == code, casting="same_kind")
            total += column
        return np.asarray(np.log(np.maximum(total, 1) / clipped(of_outcome)))  # or calling all certain would win

    def unseen(self, rows: BinaryRows) -> tuple[float, float]:
        down, up = np.max([LOG_LOSS.unseen(part) for part in each_class(rows)], axis=0)
        return down, up


class BrierSkill(ProbabilityMetric):
    """Against always giving the prevalence."""

    def value(self, rows: BinaryRows) -> float:
        prevalence = _prevalence(rows)
        return 1 - BRIER.value(rows) / (prevalence * (1 - prevalence))

    def influence(self, rows: BinaryRows) -> Influence:
        return partial(self._moves, 1 - self.value(rows), _prevalence(rows), rows.matrix.sum())

    def estimate(self, rows: BinaryRows) -> Estimate:
        """Far below 0, nearly all the noise is that of the count of positives, which is in the denominator."""
        return RatioEstimate(super().estimate(rows), 1, min(max(-self.value(rows), 0), 1))

    @staticmethod
    def _moves(unexplained: float, prevalence: float, mass: float, rows: BinaryRows) -> Array:
        gains = unexplained * (rows.truth - prevalence) ** 2 - BRIER.amounts(rows)
        return rows.weighed(gains / (prevalence * (1 - prevalence) * mass))


class MeanProbability(ProbabilityMetric, RowMean):
    def amounts(self, rows: BinaryRows) -> Array:
        return rows.scores.astype(float, copy=False)


class ObservedExpected(ProbabilityMetric):
    """The positives, over as many as the probabilities promise."""

    def value(self, rows: BinaryRows) -> float:
        return _prevalence(rows) / MEAN_PROBABILITY.value(rows)

    def influence(self, rows: BinaryRows) -> Influence:
        return partial(self._moves, self.value(rows), MEAN_PROBABILITY.value(rows) * rows.matrix.sum())

    def estimate(self, rows: BinaryRows) -> Estimate:
        """The negatives are in the denominator alone, and in a case-control sample a few of them stand for many."""
        linear, of_negatives = (
            super().estimate(rows),
            self.moments(rows, partial(_of_negatives, self.influence(rows)))[0],
        )
        assert isinstance(linear, InfluenceEstimate)
        return RatioEstimate(linear, 0, min(ratio(of_negatives, linear.moments[0]), 1) ** 2)

    def obstacle(self, rows: BinaryRows) -> str | None:
        return super().obstacle(rows) or (None if MEAN_PROBABILITY.value(rows) else "every probability is 0")

    @staticmethod
    def _moves(value: float, expected: float, rows: BinaryRows) -> Array:
        moves = _errors(rows, value)
        moves /= -expected
        return rows.weighed(moves)


class CalibrationSlope(ProbabilityMetric):
    """Of a logistic regression of the labels on the log-odds. Below 1, the probabilities are too extreme."""

    def value(self, rows: BinaryRows) -> float:
        return float(self._fit(rows)[1][1])

    def influence(self, rows: BinaryRows) -> Influence:
        centre, line, information = self._fit(rows)
        return partial(self._moves, centre, line, np.linalg.pinv(information)[1])

    def estimate(self, rows: BinaryRows) -> Estimate:
        centre, line, information = self._fit(rows)
        truth, values, weights = _filled_bins(rows)
        values, response = values - centre, np.linalg.pinv(information)[1]
        # A few heavy rows pull the fit to themselves and hide their errors, so the variance is at least the expected.
        fitted, sizes = expit(line[0] + line[1] * values), [unit_sizes(rows, one).typical_row for one in BOTH_CLASSES]
        squares = fitted * (1 - fitted) * (sizes[0] * (1 - fitted) + sizes[1] * fitted)
        expected = (weights * squares) @ (response[0] + response[1] * values) ** 2
        scale = ratio(response[1], VARIANCE_FACTOR * max(expected, self.moments(rows, self.influence(rows))[0]))
        usual_negative = float(np.average(values, weights=weights * (1 - truth)))
        unseen = usual_negative, _UNSEEN_POSITIVES * unit_sizes(rows, "positives").heavy * scale
        return SlopeEstimate(float(line[1]), values, truth, weights * scale, unseen, self.support(rows))

    def obstacle(self, rows: BinaryRows) -> str | None:
        if obstacle := super().obstacle(rows):
            return obstacle
        (low, high), (low_positive, high_positive) = clipped(rows.total(_CLASS_RANGES) * [-1, 1])
        if max(high, high_positive) == min(low, low_positive):
            return "every row has the same probability"
        return "the classes' scores do not overlap" if low_positive >= high or high_positive <= low else None

    @staticmethod
    def _fit(rows: BinaryRows) -> tuple[float, Array, Array]:
        """The fit to the histogram is so close that one pass over the rows nearly always finishes it."""
        truth, values, weights = _filled_bins(rows)
        centre, start = float(np.average(values, weights=weights * truth)), np.array([logit(_prevalence(rows)), 0])
        rough, _ = fit_line(partial(newton_sums, values - centre, truth, weights), start)
        return centre, *fit_line(lambda line: rows.total(Reduction(_NewtonSums(centre, *line.tolist()))), rough)

    @staticmethod
    def _moves(centre: float, line: Array, response: Array, rows: BinaryRows) -> Array:
        values = log_odds(rows) - centre
        return rows.weighed((response[0] + response[1] * values) * (rows.truth - expit(line[0] + line[1] * values)))


def odds_correction(rows: BinaryRows) -> float:
    """The factor on every row's odds with which the expected positives equal the observed ones."""
    centres, mass = histogram(rows)
    return math.exp(fit_offset(centres.ravel(), mass.ravel(), mass[1].sum()))


@dataclass(frozen=True)
class _NewtonSums:
    centre: float
    intercept: float
    slope: float

    def __call__(self, rows: BinaryRows) -> Array:
        line = np.array([self.intercept, self.slope])
        parts = [newton_sums(log_odds(p) - self.centre, p.truth, p.entries.mass, line) for p in rows.chunks()]
        return np.asarray(np.sum(parts, axis=0))


def _filled_bins(rows: BinaryRows) -> tuple[Array, Array, Array]:
    """The class, the log-odds and the mass of each."""
    centres, mass = histogram(rows)
    return np.nonzero(mass)[0], centres[mass > 0], mass[mass > 0]


def _errors(rows: BinaryRows, factor: float = 1) -> Array:
    """Each probability, times the factor, less its outcome. Few are 1, and casting them all to floats costs more."""
    errors = rows.scores.astype(float) if factor == 1 else np.multiply(rows.scores, factor, dtype=float)
    errors[np.flatnonzero(rows.truth)] -= 1
    return errors


def _of_negatives(influence: Influence, rows: BinaryRows) -> Array:
    moves = influence(rows)
    moves[rows.truth] = 0
    return moves


def _prevalence(rows: BinaryRows) -> float:
    return float(rows.matrix[1].sum() / rows.matrix.sum())


def _class_ranges(rows: BinaryRows) -> Array:
    """With the lowest scores negated, so that parts merge by their maximum."""
    counted = True if rows.entries.weights is None else rows.entries.weights > 0
    classes = (rows.scores[chosen & counted] for chosen in (~rows.truth, rows.truth))
    return np.array([[-one.min(initial=1), one.max(initial=0)] for one in classes], float)


_CLASS_RANGES: Reduction[BinaryRows, Array] = Reduction(_class_ranges, np.maximum)

MEAN_PROBABILITY = MeanProbability("mean_probability", reads="probabilities", higher_is_better=None)
BRIER = Brier("brier", reads="probabilities", higher_is_better=False)
BRIER_SKILL = BrierSkill("brier_skill", reads="probabilities", needs=BOTH_CLASSES, low=-math.inf)
LOG_LOSS = LogLoss(
    "log_loss",
    reads="probabilities",
    higher_is_better=False,
    high=math.inf,
    over_all_classes=CrossEntropy("log_loss", reads="probabilities", higher_is_better=False, high=math.inf),
)
OBSERVED_EXPECTED = ObservedExpected(
    "observed_expected", reads="probabilities", higher_is_better=None, ideal=1, high=math.inf
)
SLOPE = CalibrationSlope(
    "calibration_slope",
    reads="probabilities",
    needs=BOTH_CLASSES,
    higher_is_better=None,
    ideal=1,
    low=-math.inf,
    high=math.inf,
)
