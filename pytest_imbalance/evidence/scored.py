"""Checked labels, predictions and scores of all classes: our own copy, from which an Evaluation reads."""

from dataclasses import dataclass, fields, replace
from typing import Any, Protocol

import numpy as np

from pytest_imbalance.evidence.identity import RowIdentity
from pytest_imbalance.evidence.rows import Entries, Rows, RowSums, positions_by_code
from pytest_imbalance.numbers.arrays import Array


class Source(Protocol):
    @property
    def classes(self) -> tuple[Any, ...]: ...
    @property
    def n_rows(self) -> int: ...
    @property
    def identity(self) -> RowIdentity: ...
    def rows(self, target: int | None) -> RowSums:
        """One class against the rest, or with None all classes at once."""

    def by_segment(self) -> "dict[Any, Source]": ...
    def collect(self) -> "Scored": ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Scored(Entries):
    classes: tuple[Any, ...]
    actual: Array
    predicted: Array | None = None
    flagged: Array | None = None  # by a threshold, in place of predictions
    scores: dict[int, Array]  # by class code
    segments: Array | None = None
    segment_names: tuple[Any, ...] = ()

    @property
    def n_rows(self) -> int:
        return len(self.once(self.actual))

    @property
    def identity(self) -> RowIdentity:
        return RowIdentity.of(self.classes, self.once(self.actual), None if self.ids is None else self.once(self.ids))

    def collect(self) -> "Scored":
        return self

    def rows(self, target: int | None) -> Rows:
        shared = {field.name: getattr(self, field.name) for field in fields(Entries)}
        if target is None:
            return Rows(truth=self.actual, flagged=self.predicted, scores=None, n_classes=len(self.classes), **shared)
        flagged = self.flagged if self.predicted is None else self._is(self.predicted, target)
        return Rows(truth=self._is(self.actual, target), flagged=flagged, scores=self.scores.get(target), **shared)

    def _is(self, codes: Array, target: int) -> Array:
        if len(self.classes) == 2 and target == 1 and codes.dtype == np.uint8:
            return codes.view(bool)
        return np.asarray(codes == target)

    def segment(self, name: Any) -> "Scored":
        return replace(self, segments=None, segment_names=()).take(
            np.flatnonzero(self.segments == self.segment_names.index(name))
        )

    def by_segment(self) -> dict[Any, Source]:
        if self.segments is None:
            return {}
        whole = replace(self, segments=None, segment_names=())
        positions = positions_by_code(self.segments, len(self.segment_names))
        return {name: whole.take(rows) for name, rows in zip(self.segment_names, positions, strict=True) if len(rows)}
