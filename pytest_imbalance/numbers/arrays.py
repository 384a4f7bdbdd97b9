"""Array types and small helpers that the other modules share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

CHUNK = 1 << 16  # rows that stay in the processor's cache between two passes


def chunks(length: int, size: int = CHUNK) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, length, size))


def ratio(above: Any, below: Any) -> Any:
    """The quotient, or 0 where there is nothing to divide (both are 0), as in scikit-learn."""
    return above / (below + (below == 0))


def typical_size(sizes: Array) -> float:
    """The size of the item that a random unit of mass belongs to. The total over this is Kish's effective count."""
    return float(ratio(np.einsum("i,i", sizes, sizes, dtype=float), sizes.sum(dtype=float)))


def effective_count(sizes: Array) -> float:
    """How many items of equal size would tell as much as these."""
    return float(ratio(sizes.sum(dtype=float), typical_size(sizes)))
