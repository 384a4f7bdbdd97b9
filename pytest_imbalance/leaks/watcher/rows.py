"""What the watcher can tell of the rows that pass a hook. It reads only what it is asked."""

import math
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b
from typing import Any
from weakref import ref

import narwhals.stable.v1 as nw
import numpy as np
from scipy import sparse

from pytest_imbalance.evidence.inputs.columns import count_rows
from pytest_imbalance.evidence.inputs.labels import Labels, read_labels
from pytest_imbalance.leaks.fingerprints import fingerprint
from pytest_imbalance.leaks.table import Table, read_table
from pytest_imbalance.leaks.watcher.profiles import Profile
from pytest_imbalance.stats.arrays import Array
from pytest_imbalance.stats.hashing import Fingerprints

_TELLING_CHANGES = 16
_HEAD, _GLANCE = 32, 64  # rows
_MOST_CLASSES = 50
_MOST_CELLS_HELD = 10_000_000
_OF_FEATURES = ("table", "prints", "ordered", "content", "twin_share", "profile", "column_heads")
_NOTHING = np.empty(0, np.uint64)


class ObservedRows:
    """Rows are known by their content, by the order of their labels, or by the shapes of their columns."""

    def __init__(self, X: Any, y: Any = None) -> None:
        self.X: Any = X if is_in_memory(X) else None
        self.y = y if is_in_memory(y) else None
        self.rows = count_rows(self.X) if self.X is not None else 0 if self.y is None else count_rows(self.y)
        self._originals: dict[str, ref[Any]] = {}

    @cached_property
    def table(self) -> Table | None:
        with suppress(TypeError, ValueError):
            return None if self.X is None else read_table(self.X)
        return None

    @property
    def values(self) -> Any:
        return None if self.table is None else self.table.values

    @cached_property
    def prints(self) -> Fingerprints:
        return _NOTHING if self.table is None else fingerprint(self.table.values)

    @cached_property
    def ordered(self) -> Fingerprints:
        return np.sort(self.prints)

    @cached_property
    def content(self) -> tuple[int, int] | None:
        """Equal for the same rows in any order."""
        prints = self.prints
        return (self.rows, int((prints ^ (prints >> np.uint64(29))).sum())) if len(prints) else None

    @cached_property
    def twin_share(self) -> float:
        """The share of rows that equal another one, which is also the chance that a new row would."""
        equal = np.concatenate([[False], self.ordered[1:] == self.ordered[:-1], [False]])
        return int(np.count_nonzero(equal[1:] | equal[:-1])) / max(self.rows, 1)

    @cached_property
    def profile(self) -> Profile:
        return Profile.of(self.values)

    @cached_property
    def labels(self) -> Array | None:
        with suppress(TypeError, ValueError):
            if self.y is not None and not sparse.issparse(self.y) and self.rows and count_rows(self.y) == self.rows:
                labels = np.array(self.y).reshape(self.rows, -1)
                labels = labels[:, 0] if labels.shape[1] == 1 else labels.argmax(axis=1)
                return labels if (labels == labels).all() else None
        return None

    @cached_property
    def classes(self) -> Labels | None:
        """None for the target of a regression, and for one class alone."""
        with suppress(TypeError, ValueError):
            if self.labels is not None and len(set(self.labels[: 4 * _MOST_CLASSES].tolist())) <= _MOST_CLASSES:
                classes = read_labels(self.labels)
                return classes if 1 < len(classes.classes) <= _MOST_CLASSES else None
        return None

    @cached_property
    def rare_ranks(self) -> int | None:
        """A digest of where the rare class ranks in the first column. It outlasts shuffling and any rising function."""
        if not (isinstance(self.values, np.ndarray) and self.values.size and self.classes):
            return None
        column = self.values[:, 0]
        ranks = np.sort(column).searchsorted(np.sort(column[self.classes.codes == self.classes.rarest]))
        return hash(tuple(ranks[:: 1 + len(ranks) // _GLANCE].tolist())) if ranks.any() else None

    @cached_property
    def label_changes(self) -> tuple[int, bytes] | None:
        """How often the labels change and a digest of where, however they are spelled."""
        if self.labels is None:
            return None
        changes = self.labels[1:] != self.labels[:-1]
        digest = blake2b(np.packbits(changes).tobytes(), digest_size=16, salt=self.rows.to_bytes(8)).digest()
        return int(np.count_nonzero(changes)), digest

    @property
    def label_order(self) -> bytes | None:
        """None if many data sets could share it."""
        changes, digest = self.label_changes or (0, None)
        return digest if _TELLING_CHANGES <= changes <= 0.9 * (self.rows - 1) else None

    @cached_property
    def column_heads(self) -> list[tuple[int, bytes]]:
        """The first values of some columns, where they vary enough to tell these rows from others."""
        if not isinstance(self.values, np.ndarray):
            return []
        heads = self.values[:_HEAD, :_HEAD].T.astype(np.float32)
        telling = (np.diff(np.sort(heads)) > 0).sum(axis=1) >= _HEAD // 3
        return [(self.rows, head.tobytes()) for head in heads[telling]]

    @property
    def labellings(self) -> list["ObservedRows"]:
        """Where no labels come with a frame, any of its two-valued columns may hold them."""
        if self.y is not None or not is_frame(self.X) or not hasattr(self.X, "__getitem__"):
            return [self] * (self.labels is not None)
        glance = np.sort(ObservedRows(self.X[:: max(1, self.rows // _GLANCE)]).values, axis=0)
        by_position, few = getattr(self.X, "iloc", self.X), (glance[1:] != glance[:-1]).sum(axis=0) <= 1
        columns = (ObservedRows(None, by_position[:, int(column)]) for column in np.flatnonzero(few))
        return [each for each in columns if each.classes and len(each.classes.classes) == 2]

    @property
    def has_a_rare_class(self) -> bool:
        return self.classes is not None and bool(3 * self.classes.counts.min() < self.rows)

    def has_labels_of(self, other: "ObservedRows") -> bool:
        if self.rows != other.rows:
            return False
        ours, theirs = (each._originals["y"]() if "y" in each._originals else each.y for each in (self, other))
        if ours is not None and ours is theirs:
            return True
        return self.label_order is not None and self.label_order == other.label_order

    def has_a_column_of(self, other: "ObservedRows") -> bool:
        return self.rows == other.rows and bool(self.profile.match(other.profile).any())

    def holds(self, prints: Fingerprints) -> Array:
        """Whether each of some rows equals one of these."""
        return look_up(self.ordered, prints) >= 0

    def locate(self, prints: Fingerprints) -> Array | None:
        """The positions here of some rows, if all of them are here."""
        at = look_up(self.ordered, prints)
        return np.argsort(self.prints)[at] if len(at) and (at >= 0).all() else None

    @property
    def is_in_use(self) -> bool:
        return any(link() is not None for link in self._originals.values())

    @property
    def is_small(self) -> bool:
        """Whether it may be held for a while after its owner has freed it."""
        cells = (
            getattr(self.X, "nnz", 0) if sparse.issparse(self.X) else math.prod(getattr(self.X, "shape", (self.rows,)))
        )
        return bool(cells <= _MOST_CELLS_HELD)

    def with_labels(self, y: Any) -> "ObservedRows":
        labelled = ObservedRows(self.X, y)
        vars(labelled).update({name: vars(self)[name] for name in _OF_FEATURES if name in vars(self)})
        return labelled

    def take(self, positions: Array) -> "ObservedRows":
        part = ObservedRows(None, None if self.labels is None else self.labels[positions])
        part.rows, part.prints = len(positions), self.prints[positions] if len(self.prints) else _NOTHING
        return part

    def keep(self, profile: bool = False) -> "ObservedRows":
        """Read now what may be asked later, and release the data, which its owner may change or free."""
        _ = self.prints, self.labels, profile and self.profile
        for name, data in (("X", self.X), ("y", self.y)):
            with suppress(TypeError):  # lists and None have no weak references
                self._originals[name] = ref(data)
        self.X = self.y = self.table = None
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_originals": {}}


def look_up(ordered: Fingerprints, prints: Fingerprints) -> Array:
    """Where each of `prints` is in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(prints), -1)
    at = np.minimum(ordered.searchsorted(prints), len(ordered) - 1)
    return np.where(ordered[at] == prints, at, -1)


def is_in_memory(data: Any) -> bool:
    """Reading anything else could exhaust an iterator, start a computation or copy from a GPU."""
    if data is None or isinstance(data, np.ndarray):
        return data is not None and data.ndim > 0
    return isinstance(data, list | tuple) or sparse.issparse(data) or is_frame(data) or is_series(data)


def is_frame(data: Any) -> bool:
    return bool(nw.dependencies.is_into_dataframe(data))


def is_series(data: Any) -> bool:
    return bool(nw.dependencies.is_into_series(data))
