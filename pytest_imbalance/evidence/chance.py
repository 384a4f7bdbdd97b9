"""What random scores would reach on the rows of an evaluation."""

import numpy as np

from pytest_imbalance.evidence.rows import Rows, RowSums
from pytest_imbalance.evidence.units import Units
from pytest_imbalance.numbers.arrays import Array
from pytest_imbalance.numbers.luck import Deck, luck_level

_STRETCH_IN_FOLDS = 1.35  # a model trained on noise finds the same chance pattern in every fold


def luck(rows: RowSums, observed: float) -> float:
    """The average precision that random scores exceed one time in twenty, on the same folds, weights and groups."""
    if rows.is_plain:
        return luck_level([Deck.of_counts(int(rows.sizes[1]), int(rows.sizes[0]))], observed)
    whole = rows.collect()
    one_round = max(1, round(len(whole.parts) * rows.sizes.sum() / _counted_entries(whole)))
    parts, stretch = whole.parts[:one_round], _STRETCH_IN_FOLDS if len(whole.parts) > 1 else 1
    levels = [luck_level([_row_deck(part) for part in parts], observed, stretch)]
    if whole.groups is not None:  # a useless model may still give a whole group the same luck
        everyone = [(Units(part), part.truth) for part in parts]
        decks = [Deck.of_units(_by_group(units, truth), _by_group(units, True)) for units, truth in everyone]
        levels.append(luck_level(decks, observed, stretch))
    return max(levels)


def _counted_entries(rows: Rows) -> int:
    return len(rows.truth) if rows.weights is None else int(np.count_nonzero(rows.weights))


def _by_group(units: Units, chosen: Array | bool) -> Array:
    assert units.group is not None
    return np.bincount(units.group, units.weights * chosen)


def _row_deck(rows: Rows) -> Deck:
    if rows.weights is None:
        return Deck.of_counts(int(rows.sizes[1]), int(rows.sizes[0]))
    return Deck.of_units(rows.weights * rows.truth, rows.weights)
