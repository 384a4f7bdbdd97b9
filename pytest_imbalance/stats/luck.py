"""The average precision that random scores reach by luck."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pytest_imbalance.stats.arrays import Array, ratio, sum_of_squares

_DRAWS = 4000
_LEVEL = 0.95 + 3.5 * math.sqrt(0.95 * 0.05 / _DRAWS)  # so that the simulation's own noise does not let luck through
_MOST_SIMULATED = 600  # units with positives; beyond this the normal curve is close, and errs on the strict side
_NEARLY_PERFECT = 0.999
_CANTELLI = math.sqrt(19)  # no distribution has more than 5% of its mass this many deviations above its mean


class NullRanking(NamedTuple):
    """Rows, or whole groups, to be put in a random order."""

    positives: tuple[float, ...]  # the positive mass of each kind of unit that has any
    sizes: tuple[float, ...]  # its whole mass
    copies: int  # units of each kind
    blanks: int  # units with no positives
    blank_size: float

    @classmethod
    def of_counts(cls, positives: int, negatives: int) -> "NullRanking":
        return cls((1.0,), (1.0,), positives, negatives, 1.0)

    @classmethod
    def of_units(cls, positives: Array, sizes: Array) -> "NullRanking":
        marked = positives > 0
        return cls.of_sums(positives[marked], sizes[marked], sizes[~marked].sum(), sum_of_squares(sizes[~marked]))

    @classmethod
    def of_sums(cls, positives: Array, sizes: Array, blank_mass: float, blank_squares: float) -> "NullRanking":
        marked, blanks = positives > 0, round(ratio(blank_mass**2, blank_squares))  # Kish's effective count
        blank_size = float(blank_mass) / max(blanks, 1)
        return cls(tuple(positives[marked].tolist()), tuple(sizes[marked].tolist()), 1, blanks, blank_size)


def luck_level(rankings: Sequence[NullRanking], observed: float = 0.0, stretch: float = 1.0) -> float:
    """What the mean over the rankings exceeds at most 5% of the time, or a cheaper, higher level below `observed`.

    `stretch` widens the spread, for rankings whose luck is not independent.
    """
    means, deviations = zip(*map(_rough_moments, rankings), strict=True)
    mean, deviation = sum(means) / len(rankings), stretch * math.hypot(*deviations) / len(rankings)
    if sum(len(ranking.sizes) * ranking.copies for ranking in rankings) > _MOST_SIMULATED:
        return float(min(mean + 1.8 * deviation, 1))
    if observed > (ceiling := mean + _CANTELLI * deviation):
        return float(ceiling)
    mean, level = _simulated(tuple(rankings))
    return min(level + (stretch - 1) * (level - mean), max(level, _NEARLY_PERFECT))


def _rough_moments(ranking: NullRanking) -> tuple[float, float]:
    """A mean and a standard deviation that are, if anything, too high."""
    positives, sizes = np.array(ranking.positives), np.array(ranking.sizes)
    all_positives = ranking.copies * sum(ranking.positives)
    total = ranking.copies * sum(ranking.sizes) + ranking.blanks * ranking.blank_size
    prevalence = all_positives / total
    excess, share = positives - prevalence * sizes, positives / all_positives
    own_credit = (share * np.maximum(excess, 0)) @ (np.log(total / sizes) + 1) / total
    of_order = ranking.copies * (excess @ excess) + ranking.blanks * (prevalence * ranking.blank_size) ** 2
    of_top_places = 1.65 * ranking.copies * ((share * excess) ** 2 @ (1 / sizes)) / total
    return prevalence + ranking.copies * own_credit, math.sqrt(of_order) / total + math.sqrt(of_top_places)


@lru_cache(maxsize=1024)
def _simulated(rankings: tuple[NullRanking, ...]) -> tuple[float, float]:
    random = np.random.default_rng(0)
    draws = np.mean([_shuffled(ranking, random) for ranking in rankings], axis=0)
    return float(draws.mean()), float(np.quantile(draws, _LEVEL, method="higher"))


def _shuffled(ranking: NullRanking, random: np.random.Generator) -> Array:
    """Average precision under random orders. Only the marked units and the gaps between them are drawn."""
    order = np.tile(np.arange(len(ranking.sizes)), (_DRAWS, ranking.copies))
    if len(ranking.sizes) > 1:
        order = random.permuted(order, axis=1)
    positives, sizes = np.array(ranking.positives)[order], np.array(ranking.sizes)[order]
    gaps = random.multinomial(ranking.blanks, random.dirichlet(np.ones(order.shape[1] + 1), _DRAWS))[:, :-1]
    found, flagged = positives.cumsum(axis=1), (sizes + ranking.blank_size * gaps).cumsum(axis=1)
    return np.asarray((positives * found / flagged).sum(axis=1) / found[:, -1])
