"""Average precision and ROC AUC from a score table, and how far each row moves them."""

from typing import NamedTuple

import numpy as np

from pytest_imbalance.numbers.arrays import CHUNK, Array, chunks
from pytest_imbalance.numbers.table import ScoreTable


class Influence(NamedTuple):
    """The slope of a metric in one row's weight."""

    of_positives: Array  # by threshold
    of_negatives: Array  # by slot

    def variance(self, table: ScoreTable) -> float:
        return float((table.positives * self.of_positives**2).sum() + (table.negatives * self.of_negatives**2).sum())

    def of_rows(self, table: ScoreTable, truth: Array, scores: Array) -> Array:
        slopes = np.empty(len(truth))
        for part in chunks(len(truth), min(max(len(truth) // 16, 4096), CHUNK)):  # a search takes five copies of a part
            slots = table.slots(scores[part])
            slopes[part] = self.of_negatives[slots]
            slopes[part][truth[part]] = self.of_positives.take(slots[truth[part]] // 2, mode="clip")
        return slopes


def ranking_value(name: str, table: ScoreTable) -> float:
    credit = _precisions(table) if name == "pr_auc" else _negatives_beaten(table)
    return min(float((table.positives * credit).sum() / table.found[-1]), 1.0)


def ranking_influence(name: str, table: ScoreTable) -> Influence:
    value, positives = ranking_value(name, table), table.found[-1]
    if name == "roc_auc":
        beaten_by = np.interp(
            np.arange(len(table.negatives)) / 2, np.arange(len(table.found) + 1), np.append(0, table.found)
        )
        return Influence(
            (_negatives_beaten(table) - value) / positives, (beaten_by / positives - value) / table.all_negatives
        )
    # A row also changes the precision at every positive that it outranks.
    pull = table.positives / (table.found + table.false_alarms) ** 2
    raises, lowers = (np.cumsum((pull * count)[::-1])[::-1] for count in (table.false_alarms, table.found))
    return Influence((_precisions(table) - value + raises) / positives, -np.append(np.repeat(lowers, 2), 0) / positives)


def self_credit(table: ScoreTable, size: float) -> float:
    """About how far average precision is raised because each positive, of this size, counts in its own precision."""
    own_share = np.minimum(size / (table.found + table.false_alarms), 1)
    return float((table.positives * own_share).sum() / table.found[-1])


def _precisions(table: ScoreTable) -> Array:
    return np.asarray(table.found / (table.found + table.false_alarms))


def _negatives_beaten(table: ScoreTable) -> Array:
    return np.asarray(1 - (table.false_alarms - table.negatives[1::2] / 2) / table.all_negatives)
