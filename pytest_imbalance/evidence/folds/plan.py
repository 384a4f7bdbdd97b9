"""The folds of one cross-validation: checked once, run anywhere, and gathered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from pytest_imbalance.evidence.conclusion import as_evaluation
from pytest_imbalance.evidence.evaluation import Evaluation, FoldRecord
from pytest_imbalance.evidence.folds.fit_params import for_rows, refuse_rows_of
from pytest_imbalance.evidence.folds.inner import describe_ungrouped, pass_groups
from pytest_imbalance.evidence.folds.splitting import Fold, Folds, leaves_one_out, make_folds, stratified_pairs
from pytest_imbalance.evidence.folds.validation import find_fold_faults
from pytest_imbalance.evidence.identity import feature_keys
from pytest_imbalance.evidence.inputs.alignment import require_aligned
from pytest_imbalance.evidence.inputs.columns import take_rows
from pytest_imbalance.evidence.inputs.labels import read_labels
from pytest_imbalance.evidence.inputs.models import read_model
from pytest_imbalance.evidence.inputs.rows import read_setting
from pytest_imbalance.evidence.inputs.task import Task
from pytest_imbalance.evidence.inputs.times import describe_span, read_gap, read_times
from pytest_imbalance.evidence.model_parts import built_in_thresholds, refuse_frozen, seeded_clone
from pytest_imbalance.evidence.threshold import Threshold
from pytest_imbalance.evidence.threshold_search import Goal
from pytest_imbalance.metrics.base import Metric
from pytest_imbalance.metrics.binary import BinaryRows
from pytest_imbalance.metrics.catalogue import STANDARD
from pytest_imbalance.metrics.scored import ScoredRows
from pytest_imbalance.stats.arrays import Array

_INNER_FOLDS = 5
# Those whose gap shows overfitting.
_TRAIN_METRICS = [name for name, metric in STANDARD.items() if metric.ideal is None]


class FoldOutcome(NamedTuple):
    """What a fold's model said about the fold's held-out rows."""

    scored: ScoredRows
    record: FoldRecord
    built_in: tuple[Threshold, ...]  # those by which the model itself predicted


def plan_folds(
    X: Any,
    y: Any,
    *,
    cv: Any = 5,
    repeats: int = 1,
    positive: Any = None,
    time: Any = None,
    gap: Any = None,
    fit_params: Mapping[str, Any] | None = None,
    custom: Mapping[str, Metric] | None = None,
    **given: Any,
) -> "FoldPlan":
    """`given` are the other columns of the rows, by their keywords."""
    if not isinstance(fit_params, Mapping | None):
        raise TypeError("fit_params maps the keywords of fit to their values, as in {'sample_weight': weights}")
    require_aligned(X=X, y=y, time=time, fit_params=fit_params, **given)
    task, blank = read_setting(y, "y", given, positive)
    times = None if time is None else read_times(time, "time", len(blank))
    gap = read_gap(gap, times)
    folds = make_folds(cv, X, y, groups=given.get("groups"), repeats=repeats, times=times, gap=gap)
    if faults := find_fold_faults(folds, blank.groups, times, gap):
        raise ValueError(f"these folds leak: {'; '.join(faults[:3])}")
    blank = blank.changed(features=feature_keys(X), positions=np.arange(len(blank)))
    if fit_params and blank.features is not None:
        refuse_rows_of(blank.features, fit_params)
    has_periods = isinstance(cv, Integral) and times is not None
    plan = FoldPlan(X, y, task, blank, folds, times, has_periods, fit_params or {}, custom or {})
    return plan.checked(pooled=leaves_one_out(cv))


@dataclass(frozen=True, eq=False, repr=False)
class FoldPlan:
    X: Any
    y: Any
    task: Task
    blank: ScoredRows
    folds: Folds
    times: Array | None
    has_periods: bool
    fit_params: Mapping[str, Any]
    custom: Mapping[str, Metric]
    pools_folds: bool = False

    @property
    def positive(self) -> Any:
        return self.task.positive

    def __sizeof__(self) -> int:
        """joblib's Dask backend sends an argument that looks large to the workers once, not with every fold."""
        return 1 << 20

    def checked(self, pooled: bool) -> "FoldPlan":
        """Each fold needs both classes to train on, and to score unless it is a period or the scores are pooled.

        Among many classes, a small one need not be in every fold. Folds of one row or group are pooled if they must be.
        """
        groups = self.blank.groups
        are_single = all(len(test) and not np.ptp(test if groups is None else groups[test]) for _, test in self.folds)
        lacks = [self._lack(test, "held-out") for _, test in self.folds]
        pooled = not self.has_periods and (pooled or (are_single and any(lacks)))
        if pooled or self.has_periods or self.task.gated:  # it is enough that some fold scores each class
            lacks = [self._lack(np.concatenate([test for _, test in self.folds]), "held-out")] * len(lacks)
        kind, advice = ("period", "a shorter gap") if self.has_periods else ("fold", "stratified ones")
        for number, (fold, lack) in enumerate(zip(self.folds, lacks, strict=True), start=1):
            if lack := lack or self._lack(fold.train, "training", any_class=bool(self.task.gated)):
                place = f"{kind} {number} of {len(self.folds)}"
                raise ValueError(f"{place} cannot be evaluated: {lack}. Use fewer {kind}s, or {advice}")
        return replace(self, pools_folds=pooled)

    def run(self, estimator: Any, index: int, threshold: Any = None, train_score: bool = True) -> FoldOutcome:
        fold, started = self.folds[index], perf_counter()
        if isinstance(threshold, Mapping):
            chosen: float | None = self._choose_inside(estimator, index, Goal.of(threshold))
        else:
            chosen = self.task.read_threshold(threshold)
        model = self.fit(estimator, fold.train)
        record = FoldRecord(chosen, perf_counter() - started, None, self._is_later(fold), self._period(index))
        if train_score:
            seen = Evaluation(BinaryRows(self._score(model, fold.train, chosen), self.task.target))
            record = record._replace(train_metrics=seen.metrics(_TRAIN_METRICS))
        built_in = built_in_thresholds(model) if chosen is None else ()
        return FoldOutcome(self._score(model, fold.test, chosen), record, built_in)

    def find_caveats(self, estimator: Any) -> list[str]:
        groups = self.blank.groups
        return [] if groups is None else describe_ungrouped(estimator, self.X, self.y, groups, self.times)

    def gather(self, outcomes: Sequence[FoldOutcome], **details: Any) -> Evaluation:
        positions = np.concatenate([fold.test for fold in self.folds])
        order = np.argsort(positions, kind="stable")
        positions, repeats = positions[order], np.bincount(positions)
        numbers = np.arange(len(self.folds), dtype=np.min_scalar_type(len(self.folds)))
        fold = np.repeat(numbers, [len(fold.test) for fold in self.folds])
        scored = ScoredRows.joined([outcome.scored for outcome in outcomes])
        scored = scored.changed(fold=fold, pools_folds=self.pools_folds).take(order)
        if repeats.max() > 1:
            turn = np.arange(len(positions)) - np.searchsorted(positions, positions)
            scored = scored.changed(turn=turn, repeats=repeats[positions])
        records = tuple(outcome.record for outcome in outcomes)
        threshold = records[0].threshold if len({record.threshold for record in records}) == 1 else None
        details = {"fold_records": records, "threshold": threshold, "custom": self.custom, **details}
        return as_evaluation(self.task, scored, outcomes[0].built_in, **details)

    def _lack(self, rows: Array, side: str, any_class: bool = False) -> str | None:
        weights = self.blank.weights[rows] if self.blank.weights is not None and side == "held-out" else None
        part = ScoredRows(classes=self.blank.classes, actual=self.blank.actual[rows], weights=weights)
        lacking = [code for code in self.task.judged if not BinaryRows(part, code).sizes.all()]
        if not lacking or (any_class and len(lacking) < len(self.task.judged)):
            return None
        code = lacking[0]
        return (
            f"its {side} rows have no {'negatives' if BinaryRows(part, code).sizes[1] else 'positives'} "
            f"(the class {self.task.classes[code]!r} has {BinaryRows(self.blank, code).sizes[1]:,} rows in all)"
        )

    def _is_later(self, fold: Fold) -> bool:
        """For naming the weakest fold, which excuses nothing, the order of the rows will do."""
        return self.times is not None or bool(fold.train.max() < fold.test.min())

    def _period(self, index: int) -> str | None:
        if not self.has_periods or self.times is None:
            return None
        return f"{index + 1} ({describe_span(self.times[self.folds[index].test])})"

    def fit(self, estimator: Any, rows: Array) -> Any:
        model = seeded_clone(estimator)
        refuse_frozen(estimator, model)
        if self.blank.groups is not None:
            pass_groups(model, self.blank.actual[rows], self.blank.groups[rows])
        options = for_rows(self.fit_params, rows, len(self.blank))
        model.fit(take_rows(self.X, rows), take_rows(self.y, rows), **options)
        return model

    def _score(self, model: Any, rows: Array, threshold: float | None) -> ScoredRows:
        _, output = read_model(model, take_rows(self.X, rows), self.task, threshold)
        return self.task.add_output(self.blank.take(rows), output, threshold)

    def _choose_inside(self, estimator: Any, index: int, goal: Goal) -> float:
        """Choose on out-of-fold scores of the training rows: a model's scores on rows that it has seen are too good."""
        self.task.require_one_positive()
        train, target = self.folds[index].train, self.task.target
        seen, scores = self.blank.take(train), np.zeros(len(train))
        truth, groups = BinaryRows(seen, target).truth, None if seen.groups is None else read_labels(seen.groups)
        holders = np.count_nonzero(truth) if groups is None else len(np.unique(groups.codes[truth]))
        if holders < 2:
            raise ValueError(f"fold {index + 1} has too few positives among its training rows to choose a threshold")
        for fit, held in stratified_pairs(min(_INNER_FOLDS, int(holders)), read_labels(truth), groups, seed=0):
            if len(held):
                scores[held] = self._score(self.fit(estimator, train[fit]), train[held], 0.0).scores[target]
        scored = sum(len(test) for _, test in self.folds) if self._is_later(self.folds[index]) else len(self.blank)
        try:
            rows = BinaryRows(seen.changed(scores={target: scores}), target)
            return goal.for_part(len(train) / scored).search(rows, self.custom)
        except ValueError as error:
            raise ValueError(f"in the training rows of fold {index + 1}, {error}") from None
