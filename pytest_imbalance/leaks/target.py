"""How well one column, on its own, finds a class out of fold."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import narwhals.stable.v1 as nw
import numpy as np
from scipy import sparse
from scipy.stats import hypergeom

from pytest_imbalance.evidence.folds.splitting import Fold
from pytest_imbalance.evidence.inputs.labels import is_missing
from pytest_imbalance.leaks.proofs.pool import spread_evenly
from pytest_imbalance.leaks.table import read_columns
from pytest_imbalance.stats.arrays import Array

GAP = np.inf  # a missing cell is one more value, after all the others

# The MCC from which a column all but gives the label, set on the "tuned on" sets of
# benchmarks/target_leakage.py. Honest measurements come closer to the label than codes or gaps do.
LIMIT_OF_GAPS = 0.7
LIMIT_OF_A_CODE = 0.8
LIMIT_OF_A_MEASUREMENT = 0.85
EQUAL_PAIRS_OF_A_CODE = 0.2
_WORD = re.compile(r"[^\W\d_]+|\d+")
_TEXTS_SAMPLED = 300


class Alerts(NamedTuple):
    """What a rule flagged among `rows` rows, `positives` of which are of the class."""

    found: int
    false_alarms: int
    positives: int
    rows: int

    @property
    def mcc(self) -> float:
        flagged = self.found + self.false_alarms
        spread = flagged * (self.rows - flagged) * self.positives * (self.rows - self.positives)
        return float((self.found * self.rows - flagged * self.positives) / spread**0.5) if spread else 0.0

    @property
    def chance(self) -> float:
        """That as many alerts, raised at random, would find as much."""
        return float(hypergeom.sf(self.found - 1, self.rows, self.positives, self.found + self.false_alarms))


def limit_for(column: Array, actual: Array) -> float:
    """A column is a code if two rows of the class, or two of the others, often hold the same value."""
    for values in (column[actual], column[~actual]):
        rows = np.unique(values, return_counts=True)[1].astype(float)
        if rows @ (rows - 1) >= EQUAL_PAIRS_OF_A_CODE * len(values) * (len(values) - 1):
            return LIMIT_OF_A_CODE
    return LIMIT_OF_A_MEASUREMENT


def alerts_out_of_fold(column: Array, actual: Array, folds: Sequence[Fold]) -> Alerts:
    """Each held-out row is flagged if the nearest value among the training rows is."""
    found = false_alarms = 0
    for fold in folds:
        borders = _learn_borders(column[fold.train], actual[fold.train])
        held_out, truth = column[fold.test], actual[fold.test]
        found += _count_within(held_out[truth], borders)
        false_alarms += _count_within(held_out[~truth], borders)
    return Alerts(found, false_alarms, int(np.count_nonzero(actual)), len(actual))


def _learn_borders(column: Array, actual: Array) -> Array:
    """Where each stretch of values that mostly mean the class starts and ends.

    A value's own rows vote, and the value on either side has one vote more. So a category speaks for itself, while a
    measurement, whose values occur once each, is judged by its range.
    """
    ordered = np.sort(np.append(column, [np.finfo(float).min, np.nan]))  # so that every value has two neighbours
    values, positives = np.unique(column[actual], return_counts=True)
    starts, ends = np.searchsorted(ordered[1:], values) + 1, np.searchsorted(ordered, values, "right")
    shares, touching = positives / (ends - starts), ends[:-1] == starts[1:]
    votes = positives + np.append(0, touching * shares[:-1]) + np.append(touching * shares[1:], 0)
    flagged = 2 * votes >= ends - starts + 2
    borders = ordered[np.column_stack([starts - 1, ends])] / 2 + values[:, None] / 2
    # A lone row of another class is outvoted by the two values around it.
    lone = np.flatnonzero((starts[1:] - ends[:-1] == 1) & (shares[:-1] + shares[1:] >= 1.5))
    return np.concatenate([borders[flagged], np.column_stack([borders[lone, 1], borders[lone + 1, 0]])]).ravel()


def _count_within(values: Array, borders: Array) -> int:
    below = np.searchsorted(np.sort(values), borders)
    return int((below[1::2] - below[::2]).sum())


def find_telling_word(cells: Array, actual: Array) -> Array | None:
    """Which texts hold the word that best marks the class, if any word is in half of its rows and few of the others."""
    if cells.dtype.kind not in "OU":
        return None
    shares: list[dict[str, float]] = []
    for rows in (np.flatnonzero(actual), np.flatnonzero(~actual)):
        sample = cells[spread_evenly(rows, _TEXTS_SAMPLED)].tolist()
        words = Counter(word for cell in sample if isinstance(cell, str) for word in set(_WORD.findall(cell)))
        shares.append({word: count / len(sample) for word, count in sorted(words.items())})
    leads = {word: share - shares[1].get(word, 0) for word, share in shares[0].items()}
    if not leads or leads[word := max(leads, key=leads.__getitem__)] < 0.5:
        return None
    return np.array([isinstance(cell, str) and word in cell and word in _WORD.findall(cell) for cell in cells.tolist()])


def read_features(X: Any, smallest_class: int) -> tuple[list[Any], Iterator[Array | None]]:
    """The columns' names, or positions, and their cells.

    None stands for a sparse column with too few values to mark half of any class, as most of a vocabulary is.
    """
    if sparse.issparse(X):
        matrix = sparse.csc_array(X)
        filled = enumerate(2 * np.diff(matrix.indptr) >= smallest_class)
        return list(range(matrix.shape[1])), (matrix[:, [at]].toarray()[:, 0] if kept else None for at, kept in filled)
    if nw.dependencies.is_into_dataframe(X):
        return read_columns(X)
    array = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if array.ndim not in (1, 2):
        raise ValueError(f"X must be a table of rows and columns, but its shape is {array.shape}")
    columns = array.reshape(len(array), -1).T
    return list(range(len(columns))), iter(columns)


def as_ordered_floats(cells: Array) -> Array:
    return np.nan_to_num(_as_floats(cells), nan=GAP)


def _as_floats(column: Array) -> Array:
    if column.ndim == 1 and column.dtype.kind in "biuf":
        return column.astype(float)
    if column.dtype.kind in "mM":
        return np.where(np.isnat(column), np.nan, column.astype(np.int64))
    cells = [cell if cell.__hash__ else repr(cell) for cell in column.tolist()]
    present = [cell for cell in dict.fromkeys(cells) if not is_missing(cell)]
    try:
        numbers = dict(zip(present, map(float, present), strict=True))
    except (TypeError, ValueError):  # sorted as text, references with one prefix and files of one folder are neighbours
        numbers = {cell: rank for rank, cell in enumerate(sorted(present, key=str))}
    return np.fromiter((numbers.get(cell, np.nan) for cell in cells), float, len(cells))
