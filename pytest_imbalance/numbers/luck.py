"""The average precision that random scores reach by luck."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pytest_imbalance.numbers.arrays import Array, effective_count

_DRAWS = 4000
_LEVEL = 0.95 + 3.5 * math.sqrt(0.95 * 0.05 / _DRAWS)  # so that the simulation's own noise does not let luck through
_MOST_SIMULATED = 600  # units with positives; beyond this the normal curve is close, and errs on the strict side
_NEARLY_PERFECT = 0.999
_CANTELLI = math.sqrt(19)  # no distribution has more than 5% of its mass this many deviations above its mean


class Deck(NamedTuple):
    """Rows, or whole groups, to be put in a random order."""

    positives: tuple[float, ...]  # the positive mass of each kind of unit that has any
    sizes: tuple[float, ...]  # its whole mass
    copies: int  # units of each kind
    blanks: int  # units with no positives
    blank_size: float

    @classmethod
    def of_counts(cls, positives: int, negatives: int) -> "Deck":
        return cls((1.0,), (1.0,), positives, negatives, 1.0)

    @classmethod
    def of_units(cls, positives: Array, sizes: Array) -> "Deck":
        marked = positives > 0
        blanks = round(effective_count(sizes[~marked]))
        blank_size = float(sizes[~marked].sum()) / max(blanks, 1)
        return cls(tuple(positives[marked].tolist()), tuple(sizes[marked].tolist()), 1, blanks, blank_size)


def luck_level(decks: Sequence[Deck], observed: float = 0.0, stretch: float = 1.0) -> float:
    """What the mean over the decks exceeds at most 5% of the time, or a cheaper, higher level below `observed`.

    `stretch` widens the spread, for decks whose luck is not independent.
    """
    means, deviations = zip(*map(_rough_moments, decks), strict=True)
    mean, deviation = sum(means) / len(decks), stretch * math.hypot(*deviations) / len(decks)
    if sum(len(deck.sizes) * deck.copies for deck in decks) > _MOST_SIMULATED:
        return float(min(mean + 1.8 * deviation, 1))
    if observed > (ceiling := mean + _CANTELLI * deviation):
        return float(ceiling)
    mean, level = _simulated(tuple(decks))
    return min(level + (stretch - 1) * (level - mean), max(level, _NEARLY_PERFECT))


def _rough_moments(deck: Deck) -> tuple[float, float]:
    """A mean and a standard deviation that are, if anything, too high."""
    positives, sizes = np.array(deck.positives), np.array(deck.sizes)
    all_positives = deck.copies * positives.sum()
    total = deck.copies * sizes.sum() + deck.blanks * deck.blank_size
    prevalence = all_positives / total
    excess, share = positives - prevalence * sizes, positives / all_positives
    own_credit = (share * np.maximum(excess, 0) * (np.log(total / sizes) + 1)).sum() / total
    of_order = deck.copies * (excess**2).sum() + deck.blanks * (prevalence * deck.blank_size) ** 2
    of_top_places = 1.65 * deck.copies * ((share * excess) ** 2 / sizes).sum() / total
    return prevalence + deck.copies * own_credit, math.sqrt(of_order) / total + math.sqrt(of_top_places)


@lru_cache(maxsize=1024)
def _simulated(decks: tuple[Deck, ...]) -> tuple[float, float]:
    random = np.random.default_rng(0)
    draws = np.mean([_shuffled(deck, random) for deck in decks], axis=0)
    return float(draws.mean()), float(np.quantile(draws, _LEVEL, method="higher"))


def _shuffled(deck: Deck, random: np.random.Generator) -> Array:
    """Average precision under random orders. Only the marked units and the gaps between them are drawn."""
    order = np.tile(np.arange(len(deck.sizes)), (_DRAWS, deck.copies))
    if len(deck.sizes) > 1:
        order = random.permuted(order, axis=1)
    positives, sizes = np.array(deck.positives)[order], np.array(deck.sizes)[order]
    gaps = random.multinomial(deck.blanks, random.dirichlet(np.ones(order.shape[1] + 1), _DRAWS))[:, :-1]
    found, flagged = positives.cumsum(axis=1), (sizes + deck.blank_size * gaps).cumsum(axis=1)
    return np.asarray((positives * found / flagged).sum(axis=1) / found[:, -1])
