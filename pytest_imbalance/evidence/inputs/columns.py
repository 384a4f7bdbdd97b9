"""Columns and rows of any container, always by position."""

from contextlib import suppress
from numbers import Number
from typing import Any

import numpy as np

from pytest_imbalance.evidence.inputs.frameworks import without_tensors
from pytest_imbalance.stats.arrays import Array, chunks


def count_rows(X: Any) -> int:
    shape = getattr(X, "shape", None)
    return int(shape[0] if shape else X.num_row() if hasattr(X, "num_row") else len(X))


def take_rows(X: Any, indices: Array) -> Any:
    from sklearn.utils import _safe_indexing, indexable  # documented, despite the underscore

    return _safe_indexing(indexable(X)[0], indices)


def as_array(values: Any, name: str) -> Array:
    if type(values) is np.ndarray and values.dtype.kind != "V" and values.ndim:
        return values
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values; leave those rows out")
    array = np.asarray(values.toarray() if hasattr(values, "toarray") else without_tensors(values))
    if array.dtype.kind == "V" and "float" in array.dtype.name:  # bfloat16, from JAX or TensorFlow
        array = array.astype(np.float32)
    if array.ndim == 0:
        raise TypeError(f"{name} must hold one value for each row, but is a {type(values).__name__}")
    if array.dtype.kind == "U" and isinstance(values, list | tuple):
        return np.array(values, dtype=object)  # NumPy would turn NaN and numbers among the strings into text
    return array


def read_column(values: Any, name: str, length: int | None = None) -> Array:
    column = as_array(values, name)
    if column.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must have one value for each row, but its shape is {column.shape}")
    require_length(len(column), name, length)
    return column.reshape(-1)


def require_length(found: int, name: str, length: int | None) -> None:
    if length is not None and found != length:
        raise ValueError(f"unequal lengths: {name} has {found:,} rows, but there are {length:,} labels")


def copy_numbers(array: Array, name: str) -> Array:
    """A copy as finite floats. float32 stays as it is, so that thresholds compare as they do in the caller's code."""
    if array.dtype.kind not in "biufO" or (array.dtype.kind == "O" and isinstance(next(array.flat, 0), str)):
        raise TypeError(
            f"{name} must be numbers, but holds {type(array.flat[0]).__name__} values, which look like labels"
        )
    numbers = np.empty(array.shape, np.float32 if array.dtype == np.float32 else np.float64)
    for part in chunks(len(array)):
        try:
            numbers[part] = array[part]
        except (TypeError, ValueError):
            raise ValueError(f"{name} has values that are missing or not numbers") from None
        if not (finite := np.isfinite(numbers[part])).all():
            row = part.start + np.argwhere(~finite)[0, 0]
            raise ValueError(f"{name} has NaN or infinite values, first in row {row:,}")
    return numbers


def copy_column(values: Any, name: str, length: int) -> Array:
    """Of any type. Numbers that came as objects, such as decimals, become floats."""
    column = read_column(values, name, length)
    if column.dtype.kind == "O" and isinstance(next(iter(column), ""), Number):
        with suppress(TypeError, ValueError):
            return column.astype(float)
    return column.copy()


def read_weights(values: Any, length: int) -> Array | None:
    if values is None:
        return None
    weights = copy_numbers(read_column(values, "sample_weight", length), "sample_weight").astype(float, copy=False)
    if weights.min(initial=0) < 0:
        raise ValueError(f"sample_weight is negative in row {weights.argmin():,}")
    if (largest := weights.max(initial=0)) and not 1e-30 <= largest <= 1e30:
        raise ValueError(f"the largest sample_weight is {largest:g}; scale the weights to between 1e-30 and 1e30")
    return weights
