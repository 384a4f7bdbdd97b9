"""Predictions, scores, metrics and validation rows."""

from collections.abc import Mapping
from types import FunctionType
from typing import Any

from pytest_imbalance.evidence.inputs.columns import count_rows
from pytest_imbalance.leaks.watcher.causes import Charge, ModelFit
from pytest_imbalance.leaks.watcher.handlers.traits import find_validation
from pytest_imbalance.leaks.watcher.hooks.calls import HookedCall, Steps
from pytest_imbalance.leaks.watcher.judge import Scoring
from pytest_imbalance.leaks.watcher.kinds import SCORED, VALIDATION
from pytest_imbalance.leaks.watcher.memory import RecentPrediction
from pytest_imbalance.leaks.watcher.rows import ObservedRows, is_in_memory
from pytest_imbalance.leaks.watcher.scope import MUTED

_IGNORE_THE_RATIO = {"recall_score", "roc_auc_score", "roc_curve", "det_curve", "balanced_accuracy_score"}


def on_predict(call: HookedCall) -> Steps:
    yield from check_prediction(call, call.at(0)) if call.scope.is_users else _predict_inside(call, call.at(1), None)


def check_prediction(call: HookedCall, model: Any) -> Steps:
    judge, rows = call.judge, call.read_with_weights(call.at(1), None)[0]
    training = judge.memory.models.get(model)
    if training or hasattr(model, "classes_"):  # clustering is no score
        judge.check_prediction(training, rows)
    output = yield call.scope.in_model(rows.rows)
    judge.memory.predictions.append(RecentPrediction(training, rows if rows.is_small else rows.keep(), output))


def on_score(call: HookedCall) -> Steps:
    """`model.score(X, y)` or `evaluate(model, X, y)`."""
    model, X, y = call.at(0), call.at(1), call.at(2)
    if not call.scope.is_users:
        yield from _predict_inside(call, X, y)
        return
    rows, weights = call.read_with_weights(X, y)
    if rows.labels is not None:
        scoring = Scoring(weights=call.named.get("sample_weight", weights))
        call.judge.check_score(call.judge.memory.models.get(model), rows, scoring)
    yield call.scope if isinstance(model, FunctionType) else call.scope.in_model(rows.rows)


def on_metric(call: HookedCall) -> Steps:
    if call.scope.is_users:
        values = next((value for value in (call.kwargs.get("y_score"), call.at(1)) if value is not None), None)
        ignores_ratio = call.function.__name__ in _IGNORE_THE_RATIO
        call.judge.check_metric(call.at(0), values, Scoring(SCORED, call.kwargs.get("sample_weight"), ignores_ratio))
    elif call.scope.between_fits and call.scope.own:
        _check_scorer(call, ObservedRows(None, call.at(0)))
    yield MUTED


def check_validation(call: HookedCall, training: ModelFit, arguments: Mapping[str, Any]) -> None:
    for X, y, weights in find_validation(arguments):
        rows, own_weights = call.read_with_weights(X, y)
        call.judge.check_score(training, rows, Scoring(VALIDATION, own_weights if weights is None else weights))


def _predict_inside(call: HookedCall, X: Any, y: Any) -> Steps:
    scope = call.scope
    if scope.between_fits and scope.own:
        _check_scorer(call, ObservedRows(X, y))
    yield scope.in_model(count_rows(X) if scope.between_fits and is_in_memory(X) else None)


def _check_scorer(call: HookedCall, rows: ObservedRows) -> None:
    """A scorer is the user's code inside a library's loop, and may resample."""
    for known in (call.scope.own or ())[-1:]:
        if known.made(rows):
            call.judge.report(Charge(known, SCORED), rows, Scoring(weights=call.kwargs.get("sample_weight")))
