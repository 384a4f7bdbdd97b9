"""What spoils rows for scoring: a resampling, a draw, or a fit that saw them."""

import os
from typing import Any, NamedTuple

import numpy as np

from pytest_imbalance.leaks.watcher.kinds import LeakKind, Use
from pytest_imbalance.leaks.watcher.log import CodeLine
from pytest_imbalance.leaks.watcher.profiles import Profile
from pytest_imbalance.leaks.watcher.rows import ObservedRows, look_up
from pytest_imbalance.leaks.watcher.subgroups import Breakdown
from pytest_imbalance.stats.arrays import Array
from pytest_imbalance.stats.hashing import Fingerprints

Counts = Array  # how often some data holds each distinct row of a sampler's input and output

MOST_FORMS = 12
MOSTLY = 0.9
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
        self._output, self._input = output.keep(profile=True), given.ordered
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
        if self.made_all_of(rows):
            return True
        # A row that only gained a zero has the fingerprint that it had, so some others must be there too.
        found = self._find(rows)
        return bool(2 * found.sum() > rows.rows and (look_up(self._input, rows.prints[found]) < 0).any())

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
        if len(self._forms) < MOST_FORMS and (seen := self._find(given)).any():
            self._learn(made, seen)

    def _learn(self, form: ObservedRows, seen: Array) -> None:
        if len(form.prints) and form.twin_share < 1 - MOSTLY:  # or unseen rows would often be equal to these
            self._forms.append(np.sort(form.prints[seen]))

    def _find(self, rows: ObservedRows) -> Array:
        found = (look_up(form, rows.prints) >= 0 for form in self._forms)
        return max(found, key=np.count_nonzero, default=np.zeros(0, bool))
