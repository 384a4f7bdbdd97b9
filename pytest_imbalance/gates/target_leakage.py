"""The gate against a column that gives the label away."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pytest_imbalance.evidence.display import number, printable
from pytest_imbalance.evidence.folds.splitting import Fold, make_folds
from pytest_imbalance.evidence.inputs.alignment import require_aligned
from pytest_imbalance.evidence.inputs.labels import Labels, name_some, read_labels, read_target
from pytest_imbalance.gates.verdict import Check, Verdict, conclude
from pytest_imbalance.leaks.target import (
    GAP,
    LIMIT_OF_A_CODE,
    LIMIT_OF_GAPS,
    Alerts,
    alerts_out_of_fold,
    as_ordered_floats,
    find_telling_word,
    limit_for,
    read_features,
)
from pytest_imbalance.stats.arrays import Array

GATE = "assert_no_target_leakage"
FOLDS = 5
BY_CHANCE = 0.01  # for all columns together
COLUMNS_SHOWN = 10


class Score(NamedTuple):
    """How well one column finds one class."""

    column: Any
    label: Any
    alerts: Alerts
    limit: float
    subject: str  # with a place for the column's name

    @property
    def check(self) -> Check:
        mcc = self.alerts.mcc
        scope = printable(f"column {self.column}")
        return Check("mcc", mcc, "<=", self.limit, mcc <= self.limit, scope, name="one column alone")

    def __str__(self) -> str:
        found, false_alarms, positives, _ = self.alerts
        return (
            f"{self.subject.format(self.column)} "
            f"{found:,} of the {positives:,} rows of the class {self.label!r} out of fold, with {false_alarms:,} false "
            f"alarm{'s' * (false_alarms != 1)} (mcc {number(self.alerts.mcc)}, limit {self.limit:g})"
        )


def assert_no_target_leakage(
    X: Any, y: Any, *, allow: Iterable[Any] = (), positive: Any = None, groups: Any = None
) -> Verdict:
    """Assert that no one column of `X` all but gives the label, by its values, categories, words or gaps.

    `allow` names columns that are known to be honest; those of an array go by position. Every class but the commonest
    is tried, unless `positive` names one. With `groups`, a column must give away the labels of unseen groups.
    """
    __tracebackhide__ = True
    require_aligned(X=X, y=y, groups=groups)
    labels = read_target(y)
    classes, unchecked = _classes_to_find(labels, positive, groups)
    names, columns = read_features(X, min(min(actual.sum(), (~actual).sum()) for actual in classes.values()))
    allowed = _read_allowed(allow, names)
    folds = make_folds(FOLDS, X, y, groups=groups)
    scores = [
        score
        for name, cells in zip(names, columns, strict=True)
        if name not in allowed and cells is not None
        for score in _score(name, cells, classes, folds)
    ]
    scores.sort(key=lambda score: score.limit - score.alerts.mcc)

    over = [score for score in scores if not score.check.passed]
    leaks = [score for score in over if score.alerts.chance * len(scores) < BY_CHANCE]
    if over and not leaks:
        raise ValueError(f"too few rows to tell a leak from luck, among {len(names):,} columns: {over[0]}")
    if allowed:
        unchecked.append(f"the allowed columns: {name_some(allowed)}")
    checks = tuple(score.check for score in leaks or scores[:1])
    if not leaks:
        summary = "no column gives the label away" + (f"; the closest: {scores[0]}" if scores else "")
        return conclude(Verdict(GATE, True, summary, checks=checks, unchecked=tuple(unchecked)))
    more = [f"and {len(leaks) - COLUMNS_SHOWN:,} more"] if len(leaks) > COLUMNS_SHOWN else []
    details, advice = (*map(str, leaks[1:COLUMNS_SHOWN]), *more), tuple(_advice(leaks[:COLUMNS_SHOWN], groups))
    return conclude(Verdict(GATE, False, f"leak: {leaks[0]}", details, checks, tuple(unchecked), advice=advice))


def _read_allowed(allow: Iterable[Any], names: Sequence[Any]) -> list[Any]:
    allowed = [allow] if isinstance(allow, str | int) else list(allow)
    if unknown := [name for name in allowed if name not in names]:
        raise ValueError(f"allow names {name_some(unknown)}, but the columns of X are {name_some(names)}")
    if all(name in allowed for name in names):
        raise ValueError("X has no columns to check" + (", besides the allowed ones" if allowed else ""))
    return allowed


def _classes_to_find(labels: Labels, positive: Any, groups: Any) -> tuple[dict[Any, Array], list[str]]:
    """The rows of each class, and a line for each class that is too small to be in every fold."""
    rare = [code for code in range(len(labels.classes)) if code != labels.commonest]
    members = None if groups is None else read_labels(groups, "groups", len(labels)).codes
    classes, too_small = {}, []
    for code in rare if positive is None else [labels.code_of(positive)]:
        label, actual = labels.classes[code], labels.codes == code
        size = labels.counts[code] if members is None else len(np.unique(members[actual]))
        if size >= FOLDS:
            classes[label] = actual
        else:
            unit = "rows" if members is None else "groups"
            too_small.append(f"the class {label!r} has too few {unit} to be judged: {size}, not {FOLDS}")
    if not classes:
        raise ValueError(too_small[0])
    return classes, too_small


def _score(name: Any, cells: Array, classes: dict[Any, Array], folds: Sequence[Fold]) -> Iterator[Score]:
    """For each class, by the column's gaps, its values or its words: the first that fails, or else the closest."""
    column = as_ordered_floats(cells)
    for label, actual in classes.items():
        readings = [
            (column == GAP, LIMIT_OF_GAPS, "the gaps in column {!r} alone find"),
            (column, limit_for(column, actual), "column {!r} alone finds"),
            (find_telling_word(cells, actual), LIMIT_OF_A_CODE, "one word in column {!r} alone finds"),
        ]
        scores = [
            Score(name, label, alerts_out_of_fold(values.astype(float, copy=False), actual, folds), limit, subject)
            for values, limit, subject in readings
            if values is column or (values is not None and values.any())
        ]
        yield max(scores, key=lambda score: min(score.alerts.mcc - score.limit, 1e-9))


def _advice(leaks: list[Score], groups: Any) -> Iterator[str]:
    yield "drop a column that is filled in after the outcome, or computed from it"
    yield f"if it is really known when you predict, pass allow={list(dict.fromkeys(leak.column for leak in leaks))}"
    if groups is None:
        yield "if a patient or customer has many rows, pass groups=: a column may only be recognising them"
