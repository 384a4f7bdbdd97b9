"""Logistic regression on one variable, from sums that parts of the rows can add to."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, logit, stdtrit

from pytest_imbalance.stats.arrays import Array
from pytest_imbalance.stats.bounds import LOWER, Side, Support

_MOST_STEPS = 200
_MOST_DOUBLINGS = 20
_CLOSE = 1e-9  # a last step of this mean square, in log-odds, leaves an error of about as much


def newton_sums(values: Array, truth: Array, weights: Array | None, line: Array) -> Array:
    """The two columns of the information at this intercept and slope, and the gradient of the log-likelihood."""
    fitted = -line[1] * values
    fitted -= line[0]
    with np.errstate(over="ignore"):
        np.exp(fitted, out=fitted)
    fitted += 1
    np.reciprocal(fitted, out=fitted)  # SciPy's expit takes three times as long
    errors, spread = truth - fitted, fitted * (1 - fitted)
    if weights is not None:
        errors, spread = errors * weights, spread * weights
    first, second = np.einsum("i,i", spread, values), np.einsum("i,i,i", spread, values, values)
    return np.array([[spread.sum(), first, errors.sum()], [first, second, np.einsum("i,i", errors, values)]])


def fit_line(sums_at: Callable[[Array], Array], line: Array) -> tuple[Array, Array]:
    """The intercept and slope by Newton's method, and their information. A step that overshoots is halved."""
    sums, size = sums_at(line), 1.0
    for _ in range(_MOST_STEPS):
        step = np.linalg.lstsq(sums[:, :2], sums[:, 2], rcond=None)[0]
        if (gain := step @ sums[:, 2]) <= _CLOSE * sums[0, 0]:
            return line + step, sums[:, :2]
        trial = sums_at(line + size * step)
        if step @ trial[:, 2] < -gain / 2 or trial[0, 0] < 1e-3 * sums[0, 0]:
            size /= 2
        else:
            line, sums, size = line + size * step, trial, 1.0
    return line, sums[:, :2]


def fit_offset(values: Array, weights: Array, positives: float) -> float:
    """What to add to each log-odds, so that the probabilities add up to the positives."""
    from scipy.optimize import brentq

    def excess(offset: float) -> float:
        """On a scale on which it is nearly linear, so that a few steps find its root."""
        return math.log(max(np.einsum("i,i", weights, expit(values + offset)) / positives, 1e-300))

    return float(brentq(excess, logit(positives / weights.sum() / 2) - values.max(), 50 - values.min(), xtol=1e-7))


@dataclass(frozen=True, eq=False)
class SlopeEstimate:
    """Bounds by the profile likelihood, which unlike Wald's keep their level where the classes barely overlap."""

    value: float
    values: Array
    truth: Array
    weights: Array  # scaled, so that the likelihood's curvature gives the variance under any weights and groups
    unseen: tuple[float, float]  # the value and weight of a positive that counts against the lower bound
    support: Support

    def bound(self, side: Side, confidence: float, growth: float = 1.0) -> float:
        from scipy.optimize import brentq

        if (caution := self.support.caution(confidence, growth)) == math.inf:
            return side * math.inf
        value, weight = self.unseen
        values, truth = np.append(self.values, value), np.append(self.truth, 1)
        weights = np.append(self.weights * growth, weight * (side == LOWER))
        start = np.array([logit(np.average(truth, weights=weights)), 0])
        (_, best), information = fit_line(partial(newton_sums, values, truth, weights), start)

        def deviance(slope: float) -> float:
            fitted = slope * values + fit_offset(slope * values, weights, weights @ truth)
            return float(2 * weights @ np.logaddexp(0, np.where(truth, -fitted, fitted)))

        least, limit = deviance(best), stdtrit(max(self.support.rows * growth - 1, 1), confidence) * math.sqrt(caution)

        def excess(reach: float) -> float:
            return float(math.sqrt(max(deviance(best + side * reach) - least, 0)) - limit)

        reach = min(max(2 * limit, 1e-6) * math.sqrt(np.linalg.pinv(information)[1, 1]), 1 + abs(best))
        for _ in range(_MOST_DOUBLINGS):
            if excess(reach) >= 0:
                return side * max(side * self.value, side * best + brentq(excess, 0, reach, rtol=1e-7))
            reach *= 2
        return side * math.inf
