"""Tells a training score that is broken down by group from a score on a test part that was trained on."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np

from pytest_imbalance.leaks.watcher.overlap import NEARLY_ALL
from pytest_imbalance.leaks.watcher.rows import ObservedRows
from pytest_imbalance.stats.arrays import Array


class Breakdown:
    """One model's scores on parts of its rows. They are by group if each series of them takes every row once."""

    def __init__(self, whole: ObservedRows, token: int) -> None:
        self.whole, self.token = whole, token
        self._series: dict[Hashable, dict[Hashable, ObservedRows]] = defaultdict(dict)
        self._suspect: set[Hashable] = set()

    def add(self, rows: ObservedRows, values: Any, calls: Hashable, is_suspect: bool) -> None:
        """A series is the categories of features, or what one loop scores. `values` are the whole's, if known."""
        series = None if _is_a_category(values, rows.holds(self.whole.prints)) else calls
        self._series[series][rows.content] = rows.take(np.arange(rows.rows))
        if is_suspect:
            self._suspect.add(series)

    @property
    def is_complete(self) -> bool:
        return {self._tiles([*self._series[each].values()], each is None) for each in self._suspect} == {True}

    def _tiles(self, parts: list[ObservedRows], are_categories: bool) -> bool:
        sizes, least = [part.rows for part in parts], NEARLY_ALL * self.whole.rows
        if sum(sizes) < least or np.isin(self.whole.prints, np.concatenate([p.prints for p in parts])).sum() < least:
            return False
        # Folds are as even as their classes let them be, and repeated draws overlap.
        classes = len(self.whole.classes.classes) if self.whole.classes else 1
        return are_categories or (max(sizes) - min(sizes) > classes and NEARLY_ALL * sum(sizes) <= self.whole.rows)


def is_masked(whole: ObservedRows, rows: ObservedRows) -> bool:
    """Whether some rows come in the order of their table, but not in one run, as a slice does."""
    remaining = iter(whole.prints.tolist())
    return all(each in remaining for each in rows.prints.tolist()) and (
        rows.prints.tobytes() not in whole.prints.tobytes()
    )


def _is_a_category(values: Any, chosen: Array) -> bool:
    """Whether one value of some column marks just the chosen rows."""
    if not isinstance(values, np.ndarray):
        return False
    marked = values == values[chosen.argmax()]
    return bool((marked == chosen[:, None]).all(axis=0).any())
