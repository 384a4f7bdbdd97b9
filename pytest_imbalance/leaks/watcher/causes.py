"""What spoils rows for scoring, and how to know those rows again through copies, frames and transformers."""

import math
import os
from functools import cached_property
from typing import Any, NamedTuple
from weakref import ref

import numpy as np

from pytest_imbalance.evidence.inputs.labels import Labels
from pytest_imbalance.leaks.watcher.log import CodeLine, LeakKind, Use
from pytest_imbalance.leaks.watcher.packages import THIN_AT_RANDOM
from pytest_imbalance.leaks.watcher.rows import ObservedRows, Profile, look_up
from pytest_imbalance.leaks.watcher.subgroups import Breakdown
from pytest_imbalance.stats.arrays import Array
from pytest_imbalance.stats.hashing import Fingerprints

Counts = Array  # how often some data holds each distinct row of a sampler's input and output

_MOST_FORMS = 12
_MOSTLY = 0.9
_PROBED_ROWS = 256  # that rule out unrelated data at little cost
_BY_CHANCE = 1e-9  # that all of some real rows are ones that an under-sampler kept
_FEWEST_TELLING, _FEWEST_SURPLUS, _LEAST_SURPLUS = 10, 3, 0.1  # the last is a share of what a random part would hold
_WEIGHT_TOLERANCE = 1.25


def new_token() -> int:
    """Unique among processes, and drawn without touching any random state of the user's."""
    return int.from_bytes(os.urandom(8))


def odds_of(counts: Array, code: int) -> float:
    return float(counts[code] / (counts.sum() - counts[code]))


class Thinning(NamedTuple):
    """Rows of the other classes were dropped at random, which weights can undo."""

    rare_label: Any
    factor: float  # by which the rare class's odds rose

    def is_undone(self, rows: ObservedRows, weights: Any) -> bool:
        if weights is None or rows.classes is None or np.shape(weights) != (rows.rows,):
            return False
        classes, weights = rows.classes, np.asarray(weights, float)
        known = self.rare_label in classes.classes
        rare = classes.codes == (classes.code_of(self.rare_label) if known else classes.rarest)
        undone, needed = weights[~rare].mean(), weights[rare].mean() * self.factor
        return bool(needed / _WEIGHT_TOLERANCE < undone < needed * _WEIGHT_TOLERANCE)


class LeakCause:
    """One that is found in the rows themselves, such as copies made by hand, needs no more than this."""

    verb = "resampled"

    def __init__(self, name: str, place: CodeLine, thinning: Thinning | None = None) -> None:
        self.name = name
        self.place = place
        self.token = new_token()
        self._thinning = thinning

    @property
    def thinning(self) -> Thinning | None:
        return self._thinning

    @property
    def is_in_use(self) -> bool:
        return False

    def made(self, rows: ObservedRows) -> bool:
        return False

    def made_all_of(self, rows: ObservedRows) -> bool:
        """Whether they are its whole output, and no others."""
        return False

    def follow(self, given: ObservedRows, made: ObservedRows) -> None:
        """Learn the form that a transformer gave to these rows."""


class Charge(NamedTuple):
    cause: LeakCause
    use: Use
    proven: bool = True
    token: int = 0  # by which it is cleared, if not by its cause's


class UnseenResampling(LeakCause):
    """Its place is where its rows were noticed."""

    verb = ""

    def __init__(self, place: CodeLine, thinning: Thinning | None = None) -> None:
        super().__init__("an earlier resampling", place, thinning)


class Draw(NamedTuple):
    """A random choice of `taken` rows out of `offered`. It is a cause only if a class is found to have come from it."""

    name: str
    place: CodeLine
    offered: int
    taken: int
    repeats: bool
    profile: Profile
    skipped: int | None  # if row numbers were offered: how many they leave out, up to the last


class ModelFit(LeakCause):
    """A fit, which spoils its own rows for scoring that one model."""

    verb = "fitted"

    def __init__(self, name: str, place: CodeLine, rows: ObservedRows, earlier: "ModelFit | None" = None) -> None:
        super().__init__(name, place)
        self.rows = rows
        self.first: ModelFit | None = earlier and (earlier.first or earlier)  # the fit that this one builds on
        self.batches: dict[int, Counts] | None = None  # after `partial_fit`: all that it has had of each resampling
        self.breakdown: Breakdown | None = None


class LabelFit(LeakCause):
    """A selector's or an encoder's output, for rows whose labels it has seen."""

    verb = "fitted"

    def __init__(self, fit: ModelFit, given: ObservedRows, output: ObservedRows, seen: Array, kind: LeakKind) -> None:
        super().__init__(fit.name, fit.place)
        self.token = fit.token  # one fit may transform many tables
        self.kind = kind
        self.fitted_rows = fit.rows.rows
        self._output = output.keep(profile=True)
        self._forms: list[Fingerprints] = []
        self._new_columns: Profile | None = None
        self._learn(output, seen)
        if seen.all():
            new = ~output.profile.match(given.profile).any(axis=1)
            self._new_columns = Profile(output.profile.columns[new], output.profile.shapes[new])

    @property
    def is_in_use(self) -> bool:
        return self._output.is_in_use

    def made(self, rows: ObservedRows) -> bool:
        return self.made_all_of(rows) or bool(2 * self._find(rows).sum() > rows.rows)

    def made_all_of(self, rows: ObservedRows) -> bool:
        if not self._new_columns or rows.rows != self._output.rows:
            return False
        same = rows.profile.match(self._output.profile)
        selected = same.size and same.any(axis=0).all() and same.any(axis=1).all()
        return bool(rows.content == self._output.content or selected or rows.profile.match(self._new_columns).any())

    def spares(self, rows: ObservedRows) -> bool:
        """Whether it has seen only other rows of its output."""
        return self._new_columns is None and not self._find(rows).any()

    def follow(self, given: ObservedRows, made: ObservedRows) -> None:
        if len(self._forms) < _MOST_FORMS and (seen := self._find(given)).any():
            self._learn(made, seen)

    def _learn(self, form: ObservedRows, seen: Array) -> None:
        if len(form.prints) and form.twin_share < 1 - _MOSTLY:  # or unseen rows would often be equal to these
            self._forms.append(np.sort(form.prints[seen]))

    def _find(self, rows: ObservedRows) -> Array:
        found = (look_up(form, rows.prints) >= 0 for form in self._forms)
        return max(found, key=np.count_nonzero, default=np.zeros(0, bool))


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
        return bool(np.count_nonzero(self.inventory.before) >= _MOSTLY * self.given.rows)

    def keep(self) -> "SamplerCall":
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

    def has_classes_of_output(self, rows: ObservedRows) -> bool:
        """For rows that cannot be known by their content, such as shuffled logarithms."""
        # Sorted classes may have been cut from an even set, whose sizes the sampler restored.
        is_telling = self.given.rows > self.output.rows or (
            self.given.rows < self.output.rows and self.given.label_order
        )
        if not (is_telling and rows.classes and self.output.classes):
            return False
        return np.array_equal(rows.classes.counts, self.output.classes.counts) and self.count(rows) is None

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
        return surplus >= max(_FEWEST_TELLING, _MOSTLY * added) and bool(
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
            del self.inventory.forms[1:-_MOST_FORMS]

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
