"""Run the folds, and compare the rows that samplers really saw and that were really scored with each fold's own."""

from typing import Any, NamedTuple

import numpy as np
from joblib import parallel_config
from sklearn.base import clone

from pytest_imbalance.evidence.folds.inner import describe_ungrouped, pass_groups
from pytest_imbalance.evidence.folds.splitting import Fold, Folds
from pytest_imbalance.evidence.folds.validation import find_fold_faults
from pytest_imbalance.evidence.inputs.columns import count_rows, take_rows
from pytest_imbalance.evidence.inputs.labels import Labels, name_some
from pytest_imbalance.evidence.model_parts import is_frozen, seeded_clone
from pytest_imbalance.leaks.findings import RESAMPLE_LATER, Findings
from pytest_imbalance.leaks.proofs.ratio import are_equal
from pytest_imbalance.leaks.watcher.memory import Memory
from pytest_imbalance.leaks.watcher.rows import ObservedRows
from pytest_imbalance.leaks.watcher.sampler_call import SamplerCall
from pytest_imbalance.leaks.watcher.scope import CallScope, entering
from pytest_imbalance.leaks.watcher.watch import watching
from pytest_imbalance.stats.arrays import Array
from pytest_imbalance.stats.hashing import Fingerprints

_PREDICTING = ("predict", "predict_proba", "decision_function")
_UNBALANCED = 1.5  # the largest class, as a multiple of the smallest


class Design(NamedTuple):
    """The folds, and the columns that they must respect."""

    folds: Folds
    labels: Labels
    groups: Array | None
    times: Array | None
    gap: Any


def check_folds(estimator: Any, X: Any, y: Any, design: Design) -> Findings:
    """What the row numbers alone show, in the outer folds and in the estimator's own."""
    folds, labels, groups, times, gap = design
    faults = find_fold_faults(folds, groups, times, gap)
    held_out = [np.bincount(labels.codes[test], minlength=len(labels.classes)) for _, test in folds]
    if all(map(are_equal, held_out)) and labels.counts.max() > _UNBALANCED * labels.counts.min():
        faults.append("every fold's held-out rows are balanced, although y is not: the splitter resamples them")
    if faults:
        return Findings.leak(*faults, advice="give each fold its own held-out rows and groups, as an integer cv does")
    return Findings([] if groups is None else [[line] for line in describe_ungrouped(estimator, X, y, groups, times)])


def _require_positives(folds: Folds, labels: Labels) -> None:
    for number, fold in enumerate(folds, start=1):
        for side, rows in zip(("training", "held-out"), fold, strict=True):
            if not (labels.codes[rows] == labels.rarest).any():
                raise ValueError(
                    f"fold {number} cannot be evaluated: it has no positives (class {labels.classes[labels.rarest]!r}) "
                    f"among its {side} rows. y has {labels.counts[labels.rarest]:,}; use fewer or stratified folds"
                )


class _Lineage:
    """Follows one fold's rows through the transformers and samplers of a model."""

    def __init__(self, prints: Fingerprints, fold: Fold, labels: Labels) -> None:
        self.fold, self.labels = fold, labels
        self.held_out = prints[fold.test]
        self.allowed = [prints[fold.train]]
        # Each entry lists the same held-out rows, as a transformer wrote them.
        self.forbidden = [(self.held_out, fold.test)]
        self.waiting: list[tuple[Any, Any]] = []
        self.scoring = False
        self.faults: list[str] = []
        self.calls = self.untraced = 0

    def transformed(self, given: Any, made: Any) -> None:
        if not self.scoring:
            self.waiting.append((given, made))  # worth reading only if a sampler comes after it

    def resampled(self, resampling: SamplerCall) -> None:
        self.calls += 1
        self._catch_up()
        seen, sampler, at = resampling.given, resampling.name, f"at {resampling.place}: {resampling.place.source}"
        foreign = seen.prints[~self._are_allowed(seen.prints)]
        held_out = np.unique(np.concatenate([rows[np.isin(prints, foreign)] for prints, rows in self.forbidden]))
        if self.scoring and (len(held_out) or seen.rows == len(self.fold.test) != len(self.fold.train)):
            self.faults.append(f"{sampler} resampled the held-out rows while they were scored, {at}")
        elif len(held_out):
            self.faults.append(f"{sampler} saw {len(held_out):,} held-out rows ({name_some(held_out.tolist())}), {at}")
        elif seen.rows == len(self.labels) and self._has_labels(seen, self.labels.codes):
            self.faults.append(
                f"{sampler} saw all {seen.rows:,} rows, not the {len(self.fold.train):,} training rows, {at}"
            )
        else:
            if len(foreign) or not len(seen.prints):
                self.untraced += not self._has_labels(seen, self.labels.codes[self.fold.train])
            self.allowed.append(resampling.output.prints)

    def _catch_up(self) -> None:
        for pair in self.waiting:
            given, made = (ObservedRows(data).prints for data in pair)
            if len(given) == len(made):
                allowed = self._are_allowed(given)
                self.allowed.append(made[allowed])
                for prints, rows in list(self.forbidden):
                    _, at, where = np.intersect1d(given[~allowed], prints, return_indices=True)
                    if len(at):
                        self.forbidden.append((made[~allowed][at], rows[where]))
        self.waiting.clear()

    def _are_allowed(self, prints: Fingerprints) -> Any:
        if any(np.array_equal(prints, known) for known in self.allowed):
            return np.ones(len(prints), dtype=bool)
        return np.isin(prints, np.concatenate(self.allowed))

    @staticmethod
    def _has_labels(seen: ObservedRows, codes: Array) -> bool:
        return seen.label_changes == ObservedRows(None, codes).label_changes


def run_folds(estimator: Any, X: Any, y: Any, design: Design) -> Findings:
    folds, labels = design.folds, design.labels
    _require_positives(folds, labels)
    findings = Findings()
    prints = ObservedRows(X).prints
    calls = untraced = 0
    for number, fold in enumerate(folds, start=1):
        model, lineage = _copy_for_fitting(estimator), _Lineage(prints, fold, labels)
        if design.groups is not None:
            pass_groups(model, labels.codes[fold.train], design.groups[fold.train])
        # In threads, so that the observer sees every sampler.
        with (
            watching(Memory()) as judge,
            entering(CallScope(observer=lineage).in_loop()),
            parallel_config(backend="threading"),
        ):
            model.fit(take_rows(X, fold.train), take_rows(y, fold.train))
            lineage.scoring = True
            scored = _score(model, take_rows(X, fold.test), take_rows(y, fold.test))
        if scored != len(fold.test):
            lineage.faults.append(f"{scored:,} rows were scored in place of its {len(fold.test):,} held-out rows")
        faults = [[fault] for fault in dict.fromkeys(lineage.faults)] or [leak.describe() for leak in judge.log.leaks]
        if faults:  # the other folds would only say the same
            return Findings(
                [[f"in fold {number}, {headline}", *evidence] for headline, *evidence in faults], [RESAMPLE_LATER]
            )
        if judge.log.failures:
            raise RuntimeError(min(judge.log.failures))
        findings.unchecked += sorted(judge.log.unchecked - set(findings.unchecked))
        calls, untraced = calls + lineage.calls, untraced + lineage.untraced
    if calls > untraced:
        findings.notes.append(
            f"{calls - untraced} resamplings in {len(folds)} folds saw only their fold's training rows"
        )
    if not calls:
        findings.notes.append(f"no sampler ran in the {len(folds)} folds")
    if untraced:
        findings.unchecked.append(f"which rows {untraced} resamplings saw: the model changed them on the way")
    frozen = [name for name, part in estimator.get_params().items() if is_frozen(part)]
    findings.unchecked += [f"what {name} was fitted on: it is frozen" for name in frozen]
    return findings


def require_model(estimator: Any) -> None:
    if not hasattr(estimator, "fit") or not any(hasattr(estimator, name) for name in (*_PREDICTING, "steps", "cv")):
        raise TypeError(f"estimator must be a model with fit and predict, not {type(estimator).__name__}")
    if clone(estimator) is estimator:
        raise ValueError("estimator is frozen, so the folds cannot train it, and it may have seen all their rows")


def _copy_for_fitting(estimator: Any) -> Any:
    """A cached step would not run, and so would not be seen."""
    model = seeded_clone(estimator)
    caches = {name: None for name in model.get_params() if name.rpartition("__")[2] == "memory"}
    return model.set_params(**caches) if caches else model


def _score(model: Any, X: Any, y: Any) -> int:
    """The number of rows that came back. Each way of scoring is tried, since any of them may resample."""
    counts = [count_rows(getattr(model, name)(X)) for name in _PREDICTING if hasattr(model, name)]
    if not counts:
        raise TypeError(f"{type(model).__name__} has none of {', '.join(_PREDICTING)}, so no rows can be scored")
    if wrong := [count for count in counts if count != count_rows(X)]:
        return wrong[0]
    if hasattr(model, "score"):
        model.score(X, y)
    return counts[0]
