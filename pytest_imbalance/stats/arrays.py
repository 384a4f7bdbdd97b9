"""Array types and small helpers that the other modules share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

CHUNK = 1 << 16  # rows that stay in the processor's cache between two passes
ROUNDING = 1e-12  # numbers this close are equal: 8 of 10 meets a floor of 0.8, however the sums were taken


def chunks(length: int, size: int = CHUNK) -> Iterator[slice]:
    return map(slice, range(0, length, size), range(size, length + size, size))


def ratio(above: Any, below: Any) -> Any:
    """The quotient, or 0 where there is nothing to divide (both are 0), as in scikit-learn."""
    return above / (below + (below == 0))


def sum_of_squares(values: Array) -> float:
    return float(np.einsum("i,i", values, values, dtype=float))


def positions_by_code(codes: Array, size: int = 0) -> list[Array]:
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=size))[:-1])


def highest(values: Array, count: int) -> Array:
    """The `count` highest, in no order."""
    return values if count >= len(values) else np.partition(values, -count)[-count:].copy()
