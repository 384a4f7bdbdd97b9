"""Hold-out splits, splitters and cross-validations."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from pytest_imbalance.evidence.inputs.columns import count_rows, take_rows
from pytest_imbalance.evidence.model_parts import is_frozen
from pytest_imbalance.leaks.watcher.causes import Charge, LeakCause, ModelFit
from pytest_imbalance.leaks.watcher.handlers.foreign import hook_own_models
from pytest_imbalance.leaks.watcher.handlers.scores import check_validation
from pytest_imbalance.leaks.watcher.handlers.traits import find_scoring_weights
from pytest_imbalance.leaks.watcher.hooks.calls import HookedCall, Steps
from pytest_imbalance.leaks.watcher.kinds import FOLDS, SPLIT, TRAINED_ON, Use
from pytest_imbalance.leaks.watcher.memory import KnownTable
from pytest_imbalance.leaks.watcher.overlap import covers
from pytest_imbalance.leaks.watcher.rows import ObservedRows, is_in_memory
from pytest_imbalance.leaks.watcher.scope import MUTED, here

_DISCARDS_THE_FIRST = re.compile(r"\(?_+\s*,")  # as in `_, X_small, _, y_small = ...`


def on_hold_out(call: HookedCall) -> Steps:
    """`train_test_split`, whose result has two parts of each array in turn."""
    parts = yield MUTED
    call.judge.log.training_sizes.add(count_rows(parts[0]))
    if not call.scope.is_users:  # a model's own split, for early stopping or calibration
        return
    hook_own_models()
    columns = [index for index, array in enumerate(call.args) if is_in_memory(array) and _is_column(array)]
    y = next((index for index in columns if index), columns[0] if len(call.args) == 1 and columns else None)
    labels = (call.kwargs.get("stratify"), None, None) if y is None else (call.args[y], *parts[2 * y : 2 * y + 2])
    cause, is_sample = None, bool(_DISCARDS_THE_FIRST.match(here().source))
    for index in [index for index in range(len(call.args)) if index != y] or [0]:
        cause = call.judge.check_split(whole := call.read(call.args[index], labels[0]), SPLIT) or cause
        train, test = (ObservedRows(*pair) for pair in zip(parts[2 * index : 2 * index + 2], labels[1:], strict=True))
        call.judge.note_parts(KnownTable(cause, is_sample=is_sample), whole, train, test)
        call.judge.memory.add_source(test)


def _is_column(array: Any) -> bool:
    return tuple(getattr(array, "shape", None) or np.shape(array[:1]))[1:] in ((), (1,))


def on_folds(call: HookedCall) -> Steps:
    """A splitter's `split`. Its folds are observed as they are taken, since an unseeded one gives others each time."""
    rows = call.read(call.at(1), call.at(2)) if call.scope.is_users else None
    split = KnownTable(is_fold=getattr(call.at(0), "n_splits", None) != 1)
    if rows:
        hook_own_models()
        cause = call.judge.check_split(rows, FOLDS if split.is_fold else SPLIT, groups=call.at(3))
        split = split if split.is_fold else KnownTable(cause)
    folds = yield call.scope
    return _observe_folds(call, folds, rows and rows.keep(), split) if isinstance(folds, Iterator) else None


def _observe_folds(
    call: HookedCall, folds: Iterable[Any], rows: ObservedRows | None, split: KnownTable
) -> Iterator[Any]:
    for fold in folds:
        if len(fold) == 2 and all(isinstance(side, np.ndarray) and side.dtype.kind in "iu" for side in fold):
            call.judge.log.training_sizes.add(len(fold[0]))
            if rows and all(side.max(initial=0) < rows.rows for side in fold):
                call.judge.note_parts(split, rows, *map(rows.take, fold))
        yield fold


def on_cross_validation(call: HookedCall) -> Steps:
    named = call.named
    rows = call.read(call.at(1), named.get("y"))
    check_folds(call, rows, FOLDS, find_scoring_weights(named))
    if call.scope.is_users:
        training = ModelFit(type(call.at(0)).__name__, here(), rows)
        check_validation(call, training, named.get("params") or named.get("fit_params") or {})
        check_listed_folds(call, training, named.get("cv"))
        frozen = call.judge.memory.models.get(call.at(0).estimator) if is_frozen(call.at(0)) else None
        if frozen and covers(frozen.rows, rows):
            call.judge.report(Charge(frozen, TRAINED_ON))
    yield call.scope.in_loop()


def on_out_of_fold_prediction(call: HookedCall) -> Steps:
    """A stack or a calibrator uses it for its own training, and scores nothing."""
    if call.scope.is_users:
        yield from on_cross_validation(call)
    else:
        yield call.scope.in_model()


def check_folds(call: HookedCall, rows: ObservedRows, use: Use, weights: Any = None) -> LeakCause | None:
    if call.scope.is_users:
        named = call.named
        scored = _find_scored(rows, named.get("cv", getattr(call.at(0), "cv", None)))
        return call.judge.check_split(scored, use, weights, named.get("groups"))
    known = [*call.judge.memory.resamplings, *(call.scope.own or ())]
    if cause := next((cause for cause in reversed(known) if cause.made(rows)), None):
        call.judge.report(Charge(cause, use, use.is_certain))
    return cause


def _find_scored(rows: ObservedRows, cv: Any) -> ObservedRows:
    """Folds that are given in advance may keep resampled rows on their training side."""
    folds = list(cv.split()) if hasattr(cv, "test_fold") else cv if isinstance(cv, list | tuple) else None
    if not folds or rows.X is None or rows.labels is None:
        return rows
    scored = np.unique(np.concatenate([np.arange(rows.rows)[test] for _, test in folds]))
    return rows if len(scored) == rows.rows else ObservedRows(take_rows(rows.X, scored), rows.labels[scored])


def check_listed_folds(call: HookedCall, training: ModelFit, cv: Any) -> None:
    """A fold whose two sides are the same rows asks for a training score."""
    for train, test in cv if isinstance(cv, list | tuple) else ():
        if np.asarray(test).dtype.kind in "iu" and np.isin(test, train).any() and len(np.setxor1d(train, test)):
            call.judge.report(Charge(training, TRAINED_ON))
