"""Knows a column again after it was scaled or shuffled."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from pytest_imbalance.stats.arrays import Array, chunks

_PROFILED_COLUMNS = 16  # at each end of the table, where new columns are added
_FEWEST_FOR_A_PROFILE = 8
_ROWS_IN_CACHE = 1024


class Profile(NamedTuple):
    """The moments of some columns. Their shapes outlast scaling, shuffling, and adding or dropping columns."""

    columns: Array
    shapes: Array  # skewness and kurtosis

    @classmethod
    def of(cls, values: Any) -> "Profile":
        if values is None or sparse.issparse(values) or len(values) < _FEWEST_FOR_A_PROFILE:
            return cls(np.empty(0, int), np.empty((0, 2)))
        position = np.arange(values.shape[1])
        chosen = position[(position < _PROFILED_COLUMNS) | (position[::-1] < _PROFILED_COLUMNS)]
        sums = np.zeros((3, len(chosen)))
        with np.errstate(all="ignore"):
            means = np.einsum("ij->j", values, dtype=float)[chosen, None] / len(values)
            for part in chunks(len(values), _ROWS_IN_CACHE):
                columns = values[part].T[chosen] - means
                squares = columns * columns
                sums += [squares.sum(axis=1), *(np.einsum("ij,ij->i", squares, each) for each in (columns, squares))]
            variance, third, fourth = sums / len(values)
            skewness, kurtosis = np.abs(third) / variance**1.5, fourth / variance**2
            # Unrelated columns can share a shape if it is symmetric or has two values.
            telling = (skewness > 1e-4) & (kurtosis - skewness**2 > 1.001)
        return cls(chosen[telling], np.column_stack([skewness[telling], kurtosis[telling]]))

    def match(self, other: "Profile") -> Array:
        """For each column of this profile and each of the other, whether they hold the same values but for scale."""
        return np.asarray((np.abs(self.shapes[:, None] - other.shapes) <= 2e-6 + 2e-5 * other.shapes).all(axis=-1))
