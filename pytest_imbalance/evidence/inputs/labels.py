"""Labels, groups and segments as small integer codes, and the choice of the positive class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pytest_imbalance.evidence.inputs.columns import read_column, require_length
from pytest_imbalance.stats.arrays import Array, chunks

_LARGEST_CLEAR_MINORITY = 0.45
_BYTE = np.dtype(np.uint8)


@dataclass(frozen=True, eq=False)
class Labels:
    classes: tuple[Any, ...]  # sorted, as scikit-learn's `classes_` are
    codes: Array
    counts: Array

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def rarest(self) -> int:
        return rarest_code(self.counts)

    @property
    def commonest(self) -> int:
        return int(self.counts.argmax())

    def code_of(self, label: Any) -> int:
        return code_in(self.classes, label)

    def recoded(self, classes: Sequence[Any]) -> Array:
        return recoded(self.codes, self.classes, classes)


def recoded(codes: Array, classes: tuple[Any, ...], wider: Sequence[Any]) -> Array:
    """The codes into other classes, which include all of these."""
    if tuple(wider[: len(classes)]) == classes:
        return codes
    place = {label: code for code, label in enumerate(wider)}
    return np.asarray(np.array([place[label] for label in classes], _code_type(len(wider)))[codes])


def rarest_code(counts: Array) -> int:
    return len(counts) - 1 - int(counts[::-1].argmin())


def code_in(classes: tuple[Any, ...], label: Any) -> int:
    if label not in classes:
        raise ValueError(f"no positives: no row has the label {label!r}. The labels are {name_some(classes)}")
    return classes.index(label)


def name_some(values: Sequence[Any], most: int = 6) -> str:
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(repr, values[:most])) + rest


def read_labels(values: Any, name: str = "y", length: int | None = None) -> Labels:
    encoded = _encode_series(values)
    column = None if encoded else read_column(values, name)
    found, codes = encoded or _encode(np.asarray(column), name)
    require_length(len(codes), name, length)
    codes = codes.astype(_code_type(len(found)), copy=False)
    if column is not None and column.dtype.kind in "biuU":  # sorted already, and never missing
        return Labels(tuple(found), codes, count_codes(codes, len(found)))
    found = [label.item() if isinstance(label, np.generic) else label for label in found]
    if missing := [code for code, label in enumerate(found) if is_missing(label)]:
        raise ValueError(f"{name} has missing values (NaN or None), first in row {np.isin(codes, missing).argmax():,}")
    classes = sort_classes(found, name)
    codes = recoded(codes, tuple(found), classes)
    return Labels(classes, codes, count_codes(codes, len(classes)))


def sort_classes(found: Any, name: str) -> tuple[Any, ...]:
    try:
        return tuple(sorted(found))
    except TypeError:
        kinds = sorted({type(label).__name__ for label in found})
        if len(kinds) == 1:  # such as the members of an Enum
            return tuple(sorted(found, key=str))
        raise TypeError(f"{name} mixes values of different types: {', '.join(kinds)}") from None


def count_codes(codes: Array, size: int) -> Array:
    if size == 2:
        return np.array([len(codes) - (ones := np.count_nonzero(codes)), ones])
    parts = chunks(len(codes), max(1 << 18, size))
    return sum((np.bincount(codes[part], minlength=size) for part in parts), np.zeros(size, np.int64))


def read_target(y: Any, name: str = "y", length: int | None = None) -> Labels:
    labels = read_labels(y, name, length)
    require_classes(labels.classes, name)
    return labels


def require_classes(classes: tuple[Any, ...], name: str) -> None:
    if not classes:
        raise ValueError(f"{name} is empty, so it cannot be evaluated")
    if len(classes) == 1:
        raise ValueError(
            f"{name} has only one class, {classes[0]!r}, so it cannot be evaluated: "
            "there are no positives, or nothing to tell them from"
        )
    if len(classes) > 2 and are_continuous(classes):
        raise ValueError(f"{name} holds continuous values, not class labels. Are the arguments swapped?")


def are_continuous(classes: Sequence[Any]) -> bool:
    return any(isinstance(label, float) and not label.is_integer() for label in classes)


def choose_among(classes: tuple[Any, ...], counts: Array, positive: Any) -> int:
    if positive is not None:
        return code_in(classes, positive)
    rarest = rarest_code(counts)
    if len(classes) == 2 and (share := counts[rarest] / counts.sum()) > _LARGEST_CLEAR_MINORITY:
        raise ValueError(
            f"neither of {name_some(classes)} is clearly the rare class (the rarer has {share:.1%} of the rows). "
            "Name it with positive=. If these rows were resampled, evaluate on the original ones"
        )
    return rarest


def _code_type(classes: int) -> np.dtype[Any]:
    return _BYTE if classes <= 256 else np.min_scalar_type(classes - 1)


def is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas.NA is neither true nor false
        return True


def _encode(column: Array, name: str) -> tuple[list[Any], Array]:
    if column.dtype.kind == "O":
        try:
            place = {label: code for code, label in enumerate(dict.fromkeys(column))}
        except TypeError as error:
            raise TypeError(f"{name} must hold one plain value for each row: {error}") from None
        return list(place), np.fromiter(map(place.__getitem__, column), _code_type(len(place)), len(column))
    if column.dtype.kind in "mM" and np.datetime_data(column.dtype)[0] == "ns":
        coarser = column.astype(f"{column.dtype.char}8[us]")  # nanoseconds would come back as bare integers
        column = coarser if (coarser == column).all() else column
    return _encode_two_values(column) or _encode_many_values(column)


def _encode_two_values(column: Array) -> tuple[list[Any], Array] | None:
    """The usual case, in one pass over memory and with no sort."""
    if not len(column):
        return None
    first, second, differs = column[0], None, np.empty(len(column), bool)
    for part in chunks(len(column)):
        values, marks = column[part], differs[part]
        if others := np.count_nonzero(np.not_equal(values, first, out=marks)):
            second = values[marks.argmax()] if second is None else second
            if np.count_nonzero(values == second) != others:
                return None
    if second is None:
        return column[:1].tolist(), differs.view(np.uint8)
    if second < first:
        return [second.item(), first.item()], np.logical_not(differs, out=differs).view(np.uint8)
    return [first.item(), second.item()], differs.view(np.uint8)


def _encode_many_values(column: Array) -> tuple[list[Any], Array]:
    if column.dtype.kind == "i" and len(column) and column.min() >= 0 and column.max() < len(column):
        present = np.zeros(int(column.max()) + 1, bool)
        present[column] = True
        found = np.flatnonzero(present)
        return found.tolist(), (np.cumsum(present) - 1).astype(_code_type(len(found)))[column]
    found, codes = np.unique(column, return_inverse=True)
    return found.tolist(), codes


def _encode_series(values: Any) -> tuple[list[Any], Array] | None:
    """A long series of a few strings or categories, without making a Python object for each row."""
    if isinstance(values, np.ndarray) or not hasattr(values, "dtype") or len(getattr(values, "shape", ())) != 1:
        return None
    if len(values) < 10_000 or getattr(values.dtype, "char", "") == "O":
        return None
    import narwhals.stable.v1 as narwhals

    series = narwhals.from_native(values, series_only=True, pass_through=True)
    if not isinstance(series, narwhals.Series):
        return None
    if series.dtype not in (narwhals.String, narwhals.Categorical, narwhals.Enum) or series.null_count():
        return None
    if series.head(1000).n_unique() > 8 or len(found := sorted(series.unique().to_list())) > 8:
        return None
    codes = np.zeros(len(series), np.uint8)
    for code, label in enumerate(found[1:], start=1):
        codes[(series == label).to_numpy()] = code
    return found, codes
