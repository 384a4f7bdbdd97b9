"""Inputs are paired by position. Where their pandas indexes say otherwise, there are two readings."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np


class IndexSums(NamedTuple):
    """Sums of the hashes of an index. Those of consecutive partitions add up."""

    length: int
    members: int
    order: int  # with each hash multiplied by its position

    @classmethod
    def of(cls, index: Any) -> "IndexSums":
        from pandas.util import hash_pandas_object

        hashes = hash_pandas_object(_in_one_type(index)).to_numpy()
        return cls(len(hashes), int(hashes.sum()), int(hashes @ np.arange(len(hashes), dtype=np.uint64)))

    @classmethod
    def joined(cls, parts: Iterable["IndexSums"]) -> "IndexSums":
        length = members = order = 0
        for part in parts:
            length, members, order = length + part.length, members + part.members, order + part.order
            order += (length - part.length) * part.members
        return cls(length, members % 2**64, order % 2**64)


def require_aligned(**inputs: Any) -> None:
    """Refuse two inputs whose indexes are one set in two orders. A mapping stands for each of its values."""
    distinct: dict[str, Any] = {}
    for name, index in _indexes(inputs):
        if not any(_are_surely_equal(index, other) for other in distinct.values()):
            distinct[name] = index
    if len(distinct) < 2:
        return
    sums = {name: _sums_of(index) for name, index in distinct.items()}
    for (name, ours), (other, theirs) in combinations(sums.items(), 2):
        if ours.members == theirs.members and ours.order != theirs.order:
            raise ValueError(
                f"{name} and {other} have the same index in two orders, so position and index pair their rows "
                f"differently. If the index is right, reorder with .loc[{name}.index]; if the positions are, "
                f"pass {other} without its index, as .to_numpy() gives it"
            )


def _in_one_type(index: Any) -> Any:
    """Equal labels have equal hashes only in the same type, and a trip through a file often changes it."""
    if index.nlevels > 1:
        return index.set_levels(list(map(_in_one_type, index.levels)))
    index = index.infer_objects()
    if hasattr(index, "as_unit"):
        return index.as_unit("ns")
    is_whole = index.dtype.kind in "iuf" and not index.hasnans and (index.dtype.kind != "f" or not (index % 1).any())
    return index.astype("int64") if is_whole else index


def _indexes(inputs: Mapping[Any, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in inputs.items():
        if value is None or isinstance(value, np.ndarray):
            continue
        if isinstance(value, Mapping):
            yield from _indexes({f"{name}[{key!r}]": column for key, column in value.items()})
        elif hasattr(type(value), "loc") and hasattr(value, "index"):  # a frame or a series, of pandas or Dask
            yield name, value.index


def _are_surely_equal(index: Any, other: Any) -> bool:
    return not any(hasattr(one, "to_delayed") for one in (index, other)) and bool(index.equals(other))


def _sums_of(index: Any) -> IndexSums:
    if not hasattr(index, "to_delayed"):
        return IndexSums.of(index)
    import dask

    return IndexSums.joined(dask.compute(*map(dask.delayed(IndexSums.of), index.to_delayed())))
