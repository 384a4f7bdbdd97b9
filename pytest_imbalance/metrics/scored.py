"""Checked labels, predictions and scores of all classes, with every other column of the rows: our own copy."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from operator import attrgetter
from typing import Any, Protocol, Self

import numpy as np

from pytest_imbalance.metrics.reduction import Reduction, T
from pytest_imbalance.stats.arrays import CHUNK, Array, chunks, positions_by_code


class RowSource(Protocol):
    """Scored rows in memory or on a cluster. Whatever is asked through reductions never needs them in one place."""

    @property
    def layout(self) -> "ScoredRows":
        """Has the same classes and columns, but perhaps no rows."""

    @property
    def by_segment(self) -> "Mapping[Any, RowSource]": ...

    def total(self, reduction: Reduction["ScoredRows", T]) -> T:
        """Worked out once and kept."""

    def scan(self, reduction: Reduction["ScoredRows", T]) -> T:
        """Worked out anew."""

    def mapped(self, change: "Callable[[ScoredRows], ScoredRows]") -> "RowSource": ...
    def collect(self) -> "ScoredRows": ...


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ScoredRows:
    """Each array has an entry for each time that a row was scored. Repeated folds give a row several, side by side."""

    classes: tuple[Any, ...]
    absent: frozenset[int] = frozenset()  # the codes of the classes that no row has, in any segment or fold
    actual: Array  # class codes, or a matrix of Booleans where a row may have many labels
    predicted: Array | None = None
    flags: dict[int, Array] = field(default_factory=dict)  # by class code, where no one class is predicted
    scores: dict[int, Array] = field(default_factory=dict)  # by class code
    score_source: str | None = None

    weights: Array | None = None
    groups: Array | None = None  # codes into the names
    group_names: tuple[Any, ...] = ()
    segments: Array | None = None  # codes into the names
    segment_names: tuple[Any, ...] = ()
    ids: Array | None = None  # hashes
    id_values: Array | None = None
    features: Array | None = None  # hashes
    columns: dict[str, Array] = field(default_factory=dict)  # the caller's own
    start: int = 0  # the position of the first row, in a partition

    positions: Array | None = None  # of each entry's row among the caller's, once they differ from its own
    fold: Array | None = None
    pools_folds: bool = False  # each is too small to rank its rows
    turn: Array | None = None  # 0 for a row's first entry, 1 for its second; None when each row has one
    repeats: Array | None = None  # how many entries the row has

    def __len__(self) -> int:
        return len(self.actual)

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2 and self.actual.ndim == 1

    @property
    def is_multilabel(self) -> bool:
        return self.actual.ndim == 2

    def changed(self, **changes: Any) -> Self:
        """As `dataclasses.replace`, at a fifth of its cost, which a thousand segments would feel."""
        copy = object.__new__(type(self))
        vars(copy).update(zip(_FIELDS, _values_of(self), strict=True), **changes)
        return copy

    def take(self, chosen: Array | slice) -> Self:
        taken: dict[str, Any] = {}
        for name, value in zip(_FIELDS, _values_of(self), strict=True):
            if value is None:
                continue
            if isinstance(value, np.ndarray):
                taken[name] = value[chosen]
            elif isinstance(value, dict):
                taken[name] = {key: column[chosen] for key, column in value.items()}
        return self.changed(**taken)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Of parts that have the same columns."""

        def join(values: list[Any]) -> Any:
            if isinstance(values[0], dict):
                return {key: join([value[key] for value in values]) for key in values[0]}
            return np.concatenate(values) if isinstance(values[0], np.ndarray) else values[0]

        return cls(**{name: join([getattr(part, name) for part in parts]) for name in _FIELDS})

    def chunks(self) -> Iterator[Self]:
        return map(self.take, chunks(len(self))) if len(self) > CHUNK else iter([self])

    def once(self, column: Array) -> Array:
        return column if self.turn is None else column[self.turn == 0]

    @cached_property
    def mass(self) -> Array | None:
        """What each entry counts for when they are pooled: each row counts once."""
        if self.repeats is None:
            return self.weights
        return np.asarray((1 if self.weights is None else self.weights) / self.repeats)

    @cached_property
    def units(self) -> Array | None:
        """Codes of the entries that share their luck: a group's, in one turn."""
        units = self.groups
        if units is not None and self.turn is not None:
            units = units.astype(np.intp) * (int(self.turn.max()) + 1) + self.turn
        if units is not None and units.max(initial=0) > 2 * len(units):  # a small segment of many groups
            units = np.unique(units, return_inverse=True)[1]
        return units

    @cached_property
    def by_fold(self) -> dict[int, tuple[Array, Self]]:
        """Each fold's entries, with their places among these."""
        if self.fold is None:
            return {}
        unfolded = self.changed(fold=None, turn=None, repeats=None)
        places = enumerate(positions_by_code(self.fold))
        return {index: (chosen, unfolded.take(chosen)) for index, chosen in places if len(chosen)}

    @cached_property
    def by_segment(self) -> dict[Any, Self]:
        if self.segments is None:
            return {}
        whole, parts = self.changed(segments=None), {}
        for name, rows in zip(
            self.segment_names, positions_by_code(self.segments, len(self.segment_names)), strict=True
        ):
            if len(rows):
                parts[name] = whole.take(rows).changed(positions=rows) if self.positions is None else whole.take(rows)
        return parts

    @property
    def layout(self) -> Self:
        return self

    def total(self, reduction: Reduction["ScoredRows", T]) -> T:
        totals: dict[object, T] = vars(self).setdefault("_totals", {})
        if reduction not in totals:
            totals[reduction] = self.scan(reduction)
        return totals[reduction]

    def scan(self, reduction: Reduction["ScoredRows", T]) -> T:
        return reduction.of(self) if reduction.given is None else reduction.of(self, self.total(reduction.given))

    def mapped(self, change: "Callable[[ScoredRows], ScoredRows]") -> "ScoredRows":
        return change(self)

    def collect(self) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FIELDS}


_FIELDS = [column.name for column in fields(ScoredRows)]
_values_of = attrgetter(*_FIELDS)
