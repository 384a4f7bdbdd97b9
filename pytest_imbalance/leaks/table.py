"""Features from any container as one matrix of floats, so that every check compares rows the same way."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple
from zlib import crc32

import narwhals.stable.v1 as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pytest_imbalance.evidence.inputs.labels import is_missing
from pytest_imbalance.evidence.inputs.times import read_time

_LARGEST_EXACT = 2**53
_FRACTION = re.compile(r"-?\d+(\.\d+|(\.\d+)?[eE][-+]\d+)")
_MAY_BE_NO_TEXT = re.compile(r"-?\d+[-.eE]")
_EMPTY, _NUMBER, _TIME, _TEXT = 0, 1, 2, 4  # flags, since a column of objects may hold several sorts


class Table(NamedTuple):
    values: Any  # a float array or CSR array that may be the caller's own, so it is never written to
    sorts: NDArray[np.intp]  # what each column's values stand for
    names: tuple[str, ...] | None = None
    ignored: tuple[str | int, ...] = ()  # columns that were blanked, since stacked tables spell them differently

    @property
    def numeric(self) -> NDArray[np.bool_]:
        return self.sorts <= _NUMBER

    @property
    def temporal(self) -> NDArray[np.bool_]:
        return np.asarray(self.sorts == _TIME)


def read_table(X: Any, name: str = "X") -> Table:
    if sparse.issparse(X):
        matrix = sparse.csr_array(X, dtype=np.float64, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return Table(matrix, np.full(matrix.shape[1], _NUMBER))
    if not isinstance(X, np.ndarray) and nw.dependencies.is_into_dataframe(X):
        return _read_frame(X)
    array = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if array.ndim == 0:
        raise TypeError(f"{name} must hold rows (an array, a sparse matrix, a frame or a list), not {type(X).__name__}")
    array = array.reshape(len(array), math.prod(array.shape[1:]))
    if array.dtype.kind in "biuf":
        return Table(_as_floats(array), np.full(array.shape[1], _NUMBER))
    return _join(list(array.T), len(array), None)


def stack_tables(tables: Sequence[Table], names: Sequence[str]) -> Table:
    """One table under another. Named columns are matched by name, others by position."""
    first = tables[0]
    aligned = []
    for table, name in zip(tables, names, strict=True):
        match = align_columns(table, first)
        if match is None:
            raise ValueError(f"{names[0]} and {name} must have the same columns, but {_difference(first, table)}")
        aligned.append(match)
    parts = [table.values for table in aligned]
    sorts = np.array([table.sorts for table in aligned])
    ignored: list[int] = []
    if any(map(sparse.issparse, parts)):
        values = sparse.vstack([sparse.csr_array(part, dtype=np.float64) for part in parts], format="csr")
    else:
        values = np.concatenate(parts)
        # Left in, such a column would make equal rows differ.
        for column in np.flatnonzero(sorts.all(axis=0) & (np.bitwise_and.reduce(sorts) == 0)):
            if not any(np.isnan(part[:, column]).all() for part in parts):
                ignored.append(int(column))
        values[:, ignored] = np.nan
    labels = tuple(first.names[column] if first.names else column for column in ignored)
    return Table(values, np.bitwise_or.reduce(sorts), first.names, labels)


def align_columns(table: Table, like: Table) -> Table | None:
    """`table` with its columns in the order of `like`, or None if they are other columns."""
    if len(table.numeric) != len(like.numeric):
        return None
    if table.names is None or like.names is None or table.names == like.names:
        return table
    if sorted(table.names) != sorted(like.names):
        return None
    order = np.argsort(table.names, kind="stable")[np.argsort(np.argsort(like.names, kind="stable"))]
    return Table(table.values[:, order], table.sorts[order], like.names)


def _difference(one: Table, other: Table) -> str:
    if one.names and other.names and (odd := sorted(set(one.names) ^ set(other.names))):
        return f"only one has {', '.join(map(repr, odd[:5]))}"
    return f"they have {len(one.numeric)} and {len(other.numeric)}"


def _read_frame(X: Any) -> Table:
    kinds = set(X.dtypes) if nw.dependencies.is_pandas_dataframe(X) else set()
    names, columns = read_columns(X)
    named = tuple(names) if all(isinstance(column, str) for column in names) else None
    if len(kinds) == 1 and isinstance(kind := kinds.pop(), np.dtype) and kind.kind in "biuf":
        return read_table(X.to_numpy())._replace(names=named)
    return _join(list(columns), len(X), named)


def read_columns(frame: Any) -> tuple[list[Any], Iterator[NDArray[Any]]]:
    if nw.dependencies.is_pandas_dataframe(frame):  # not through narwhals, which refuses repeated names
        return list(frame.columns), (column.to_numpy() for _, column in frame.items())
    frame = nw.from_native(frame, eager_only=True)
    return frame.columns, (frame.get_column(name).to_numpy() for name in frame.columns)


def _join(columns: list[NDArray[Any]], rows: int, names: tuple[str, ...] | None) -> Table:
    values = np.empty((rows, len(columns)), order="F")
    sorts = np.empty(len(columns), dtype=np.intp)
    for position, column in enumerate(columns):
        values[:, position], sorts[position] = _read_column(column)
    return Table(values, sorts, names)


def _read_column(column: NDArray[Any]) -> tuple[NDArray[Any], int]:
    if column.ndim == 1 and column.dtype.kind in "biuf":
        return _as_floats(column), _NUMBER
    if column.dtype.kind in "mM":
        ticks = column.astype(f"{column.dtype.kind}8[us]")
        return np.where(np.isnat(ticks), np.nan, ticks.astype(np.int64)), _TIME
    cells = column.tolist()
    try:
        distinct = dict.fromkeys(cells)
    except TypeError:  # lists, arrays and dicts do not hash
        cells = [
            cell if cell.__hash__ else repr(cell.tolist() if isinstance(cell, np.ndarray) else cell) for cell in cells
        ]
        distinct = dict.fromkeys(cells)
    values, sorts = _hash_texts(map(str, distinct)), np.full(len(distinct), _TEXT)
    for place, cell in enumerate(distinct):
        if isinstance(cell, str) and not _MAY_BE_NO_TEXT.match(cell):
            continue
        if is_missing(cell):
            values[place], sorts[place] = np.nan, _EMPTY
        elif (number := _as_number(cell)) is not None:
            values[place], sorts[place] = number, _NUMBER
        elif (moment := _as_microseconds(cell)) is not None:
            values[place], sorts[place] = moment, _TIME
    if len(distinct) < len(cells):
        values = np.fromiter(map(dict(zip(distinct, values.tolist(), strict=True)).get, cells), float, len(cells))
    return values, int(np.bitwise_or.reduce(sorts))


def _hash_texts(texts: Iterable[str]) -> NDArray[np.float64]:
    """48 bits of each, which a float holds. Python's own hash differs from one process to the next."""
    encoded = [text.encode(errors="surrogatepass") for text in texts]
    forwards, backwards = (np.fromiter(map(crc32, each), np.int64) for each in (encoded, (e[::-1] for e in encoded)))
    return np.asarray(forwards << 16 | backwards & 0xFFFF, np.float64)


def _as_number(cell: Any) -> float | None:
    """Decimals too, and the text that a CSV file holds for a fraction. Other digits may be a code."""
    if isinstance(cell, str) and _FRACTION.fullmatch(cell):
        return float(cell)
    if isinstance(cell, Real | Decimal | np.bool_):
        return (
            None if isinstance(cell, int | Decimal) and not -_LARGEST_EXACT <= cell <= _LARGEST_EXACT else float(cell)
        )
    return None


def _as_microseconds(cell: Any) -> float | None:
    """One moment gets one value, in any time zone and as ISO 8601 text."""
    with suppress(ValueError):
        if not isinstance(cell, str) or cell[4:8:3] == "--":
            moment = read_time(cell)
            return float(moment.astype(np.int64)) if isinstance(moment, np.datetime64 | np.timedelta64) else None
    return None


def _as_floats(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype in (np.float32, np.float64):
        return array
    if array.dtype in (np.int64, np.uint64) and array.size and max(array.max(), -int(array.min())) > _LARGEST_EXACT:
        array = np.fmod(array, array.dtype.type(_LARGEST_EXACT - 111))  # as floats, nearby identifiers would merge
    return array.astype(np.float32 if array.dtype.itemsize <= 2 else np.float64)
