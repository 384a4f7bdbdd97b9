"""The resamplings whose output is in the user's hands, and what has become of it."""

from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from pytest_imbalance.evidence.leaks.watching.resampling import Counts, Resampling
from pytest_imbalance.evidence.leaks.watching.sight import Sight

_REMEMBERED = 32  # of each sort, besides resamplings whose output is still in use


class HeldOut(NamedTuple):
    sight: Sight
    of_rows: int


class Ledger:
    def __init__(self) -> None:
        self.resamplings: list[Resampling] = []
        self.trainings: deque[Sight] = deque(maxlen=_REMEMBERED)
        self.held_out: deque[HeldOut] = deque(maxlen=_REMEMBERED)
        self._trained_on: WeakKeyDictionary[Any, Sight] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return Ledger, (), {name: value for name, value in vars(self).items() if name != "_trained_on"}

    def add(self, *resamplings: Resampling) -> None:
        listed = [*self.resamplings, *resamplings]
        self.resamplings = [old for old in listed[:-_REMEMBERED] if old.made.is_alive] + listed[-_REMEMBERED:]

    def merge(self, other: "Ledger") -> None:
        self.add(*other.resamplings)
        self.trainings += other.trainings
        self.held_out += other.held_out

    def without(self, known: "Ledger") -> "Ledger":
        news = Ledger()
        news.add(*(resampling for resampling in self.resamplings if resampling not in known.resamplings))
        news.trainings += (sight for sight in self.trainings if sight not in known.trainings)
        news.held_out += (part for part in self.held_out if part not in known.held_out)
        return news

    def note_training(self, model: Any, sight: Sight) -> None:
        related = any(resampling.count(sight) is not None for resampling in self.resamplings)
        if related:
            self.trainings.append(sight.keep(shapes=any(sight.rows == r.made.rows for r in self.resamplings)))
        with suppress(TypeError):  # a model that does not hash is treated like one that was unpickled
            self._trained_on.pop(model, None)
            if related:
                self._trained_on[model] = sight

    def find_scored(self, model: Any, sight: Sight) -> tuple[Resampling, bool] | None:
        """The resampling that spoils a model's score on some rows, and whether those are its output or its input."""
        own = None
        with suppress(TypeError):
            own = self._trained_on.get(model)
        for resampling in reversed(self.resamplings):
            scored = resampling.count(sight)
            if scored is None:
                continue
            trainings = [own] if own else list(self.trainings)
            if resampling.is_output(scored, sight.rows):
                if not any(_is_training_score(resampling, scored, resampling.count(rows)) for rows in trainings):
                    return resampling, True
            elif own and (trained := resampling.count(own)) is not None and resampling.is_output(trained, own.rows):
                if (
                    _are_separate_parts(resampling, scored, trained)
                    and scored.sum() == sight.rows == resampling.made.rows - own.rows
                ):
                    return resampling, True
                if self._was_held_out(resampling, scored, sight.rows):
                    return resampling, False
        return None

    def find_measured(self, truth: Sight) -> Resampling | None:
        """Resampled held-out labels in a metric, which shows the leak for models of any framework."""
        for resampling in reversed(self.resamplings):
            if (
                truth.has_labels_of(resampling.made)
                and resampling.given.rows != resampling.made.rows
                and any(_is_same(resampling.given, part.sight) for part in list(self.held_out))
                and not any(rows.has_labels_of(resampling.made) for rows in list(self.trainings))
            ):
                return resampling
        return None

    def _was_held_out(self, resampling: Resampling, scored: Counts, rows: int) -> bool:
        return scored.sum() == rows and any(
            part.sight.rows == rows
            and resampling.given.rows >= part.of_rows
            and (counts := resampling.count(part.sight)) is not None
            and np.array_equal(counts, scored)
            for part in list(self.held_out)
        )


def _is_same(one: Sight, other: Sight) -> bool:
    return one.has_labels_of(other) or (len(one.prints) > 0 and np.array_equal(one.prints, other.prints))


def _is_training_score(resampling: Resampling, scored: Counts, trained: Counts | None) -> bool:
    if trained is None:
        return False
    _, before, after, _ = resampling.census
    if (trained >= before).all() and np.array_equal(scored, after):
        return True
    return bool((scored <= trained).all()) and not _are_separate_parts(resampling, scored, trained)


def _are_separate_parts(resampling: Resampling, scored: Counts, trained: Counts) -> bool:
    """Whether the output has room for both, as when copies of training rows are sliced off its end."""
    return bool((scored + trained <= resampling.census.after).all())
