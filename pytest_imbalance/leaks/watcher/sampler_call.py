"""One call of a sampler, and how to know its rows again through copies, frames and transformers."""

import math
from functools import cached_property
from typing import Any, NamedTuple
from weakref import ref

import numpy as np

from pytest_imbalance.evidence.inputs.labels import Labels
from pytest_imbalance.leaks.watcher.causes import MOST_FORMS, MOSTLY, Counts, LeakCause, Thinning, odds_of
from pytest_imbalance.leaks.watcher.log import CodeLine
from pytest_imbalance.leaks.watcher.packages import THIN_AT_RANDOM
from pytest_imbalance.leaks.watcher.rows import ObservedRows, look_up
from pytest_imbalance.stats.arrays import Array
from pytest_imbalance.stats.hashing import Fingerprints

_PROBED_ROWS = 256  # that rule out unrelated data at little cost
_BY_CHANCE = 1e-9  # that all of some real rows are ones that an under-sampler kept
_FEWEST_TELLING, _FEWEST_SURPLUS, _LEAST_SURPLUS = 10, 3, 0.1  # the last is a share of what a random part would hold


class Form(NamedTuple):
    """A sampler's rows as one transformer wrote them."""

    prints: Fingerprints  # sorted
    kinds: Array


class Inventory(NamedTuple):
    forms: list[Form]
    before: Counts
    after: Counts
    survival: Array  # log of the chance that a row of each one's class was kept


class SamplerCall(LeakCause):
    """One call of a sampler. Nothing is read until it is asked for, so a correct pipeline costs next to nothing."""

    def __init__(self, name: str, place: CodeLine, given: ObservedRows, output: ObservedRows) -> None:
        super().__init__(name, place)
        self.given = given
        self.output = output
        self._last_count: tuple[object, Counts | None] = None, None

    @cached_property
    def inventory(self) -> Inventory:
        distinct, kinds = np.unique(np.concatenate([self.given.prints, self.output.prints]), return_inverse=True)
        given, output = kinds[: len(self.given.prints)], kinds[len(self.given.prints) :]
        before, after = (np.bincount(part, minlength=len(distinct)) for part in (given, output))
        survival, kept = np.zeros(len(distinct)), after[given] > 0
        if not kept.all() and (classes := self.given.classes):
            survival[given] = np.log((np.bincount(classes.codes, kept) + 1) / (classes.counts + 1))[classes.codes]
        return Inventory([Form(distinct, np.arange(len(distinct)))], before, after, survival)

    @cached_property
    def changed_nothing(self) -> bool:
        return self.given.rows == self.output.rows and self.given.content == self.output.content

    @property
    def thinning(self) -> Thinning | None:
        before, after = self.given.classes, self.output.classes
        if self.name not in THIN_AT_RANDOM or before is None or after is None or before.classes != after.classes:
            return None
        rare = before.rarest
        return Thinning(before.classes[rare], odds_of(after.counts, rare) / odds_of(before.counts, rare))

    @property
    def is_in_use(self) -> bool:
        return self.output.is_in_use

    @property
    def has_distinct_rows(self) -> bool:
        return bool(np.count_nonzero(self.inventory.before) >= MOSTLY * self.given.rows)

    def keep(self) -> "SamplerCall":
        _ = self.output.rare_ranks  # while the values are still held
        self.given.keep()
        self.output.keep(profile=True)
        return self

    def made(self, rows: ObservedRows) -> bool:
        counts = self.count(rows)
        return counts is not None and self.is_output(counts, rows.rows)

    def made_all_of(self, rows: ObservedRows) -> bool:
        return rows.rows == self.output.rows and self.made(rows)

    def was_given(self, rows: ObservedRows) -> bool:
        counts = self.count(rows)
        return counts is not None and counts.sum() == rows.rows and bool((counts <= self.inventory.before).all())

    def gave_labels(self, labels: ObservedRows) -> bool:
        resized = self.given.rows != self.output.rows == labels.rows
        return resized and (labels.has_labels_of(self.output) or np.array_equal(labels.labels, self.output.labels))  # type: ignore[arg-type]

    def has_ranks_of_output(self, rows: ObservedRows) -> bool:
        """For rows that cannot be known by their content, such as shuffled logarithms."""
        if not (self.given.rows != self.output.rows == rows.rows) or rows.rare_ranks is None:
            return False
        return rows.rare_ranks == self.output.rare_ranks and self.count(rows) is None

    def is_like_output(self, classes: Labels) -> bool:
        """Whether the rarest class's share is nearer to the output's than to the input's."""
        before, after = self.given.classes, self.output.classes
        if before is None or after is None or len(classes.classes) != len(after.classes):
            return False
        given, made, share = (labels.counts.min() / len(labels) for labels in (before, after, classes))
        return bool(abs(share - made) < abs(share - given))

    def is_rest_of_output(self, scored: ObservedRows, trained: ObservedRows) -> bool:
        """Whether two tables are the output, cut in two. One may hold real rows only."""
        if scored.rows + trained.rows != self.output.rows or not self.made(trained):
            return False
        one, other = self.count(scored), self.count(trained)
        return one is not None and other is not None and np.array_equal(one + other, self.inventory.after)

    def count(self, rows: ObservedRows) -> Counts | None:
        """The rows of this resampling that some data holds, or None if it has nothing to do with it."""
        question, (asked, answer) = (ref(rows), len(self.inventory.forms)), self._last_count
        if question != asked:  # each diagnosis asks several times
            answer = self._count(rows)
            self._last_count = question, answer
        return answer

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_last_count": (None, None)}

    def _count(self, rows: ObservedRows) -> Counts | None:
        if self.changed_nothing:
            return None
        resized = self.given.rows != self.output.rows
        if resized and rows.has_labels_of(self.output):
            return self.inventory.after
        kinds = self._find(rows)
        if not (len(kinds) and (kinds >= 0).all()) and resized and rows.has_a_column_of(self.output):
            return self.inventory.after
        return np.bincount(kinds[kinds >= 0], minlength=len(self.inventory.after)) if (kinds >= 0).any() else None

    def is_output(self, counts: Counts, rows: int) -> bool:
        """Whether the sampler's input could not have given these rows. They may be its output, part of it, or more."""
        _, before, after, survival = self.inventory
        if np.array_equal(counts, after):
            return True
        added = int(np.maximum(after - before, 0).sum())
        surplus = int(np.maximum(np.minimum(counts, after) - before, 0).sum())
        if counts.sum() == rows and (counts <= after).all():
            if counts @ survival < math.log(_BY_CHANCE):
                return True
            if self.has_distinct_rows:
                return surplus > 0
            # Where rows recur by nature, real ones can pass for a sampler's, and always do if it touched every kind.
            untouched, expected = int(np.count_nonzero(after == before)), rows * added / self.output.rows
            return untouched >= _FEWEST_TELLING and surplus >= max(_FEWEST_SURPLUS, _LEAST_SURPLUS * expected)
        return surplus >= max(_FEWEST_TELLING, MOSTLY * added) and bool(
            (counts >= after).all() or counts[before == 0].any()
        )

    def is_training_score(self, scored: Counts, trained: Counts | None) -> bool:
        _, before, after, _ = self.inventory
        if trained is None:
            return False
        if (trained >= before).all() and np.array_equal(scored, after):
            return True
        # The output may have room for both, as when copies of training rows are sliced off its end.
        return bool((scored <= trained).all() and (scored + trained > after).any())

    def follow(self, given: ObservedRows, made: ObservedRows) -> None:
        kinds = self._find(given)
        if not self.changed_nothing and len(kinds) and len(made.prints) and (kinds >= 0).all():
            # Where a transformer merges rows, a real one stands for them all.
            order = np.lexsort((self.inventory.before[kinds] == 0, made.prints))
            self.inventory.forms.append(Form(made.prints[order], kinds[order]))
            del self.inventory.forms[1:-MOST_FORMS]

    def _find(self, rows: ObservedRows) -> Array:
        """Each row's kind, or -1, in the form that knows most of them."""
        forms, probe = self.inventory.forms, rows.prints[:: max(1, rows.rows // _PROBED_ROWS)]
        if len(forms) == 1 and rows.rows <= _PROBED_ROWS:
            return look_up(forms[0].prints, rows.prints)
        known = [np.count_nonzero(look_up(form.prints, probe) >= 0) for form in forms]
        if not max(known):
            return np.full(len(rows.prints), -1)
        found = (
            (form, look_up(form.prints, rows.prints)) for form, n in zip(forms, known, strict=True) if n == max(known)
        )
        form, at = max(found, key=lambda pair: np.count_nonzero(pair[1] >= 0))
        return np.where(at >= 0, form.kinds[at], -1)
