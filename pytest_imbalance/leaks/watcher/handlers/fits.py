"""Fits and transforms."""

from typing import Any

from pytest_imbalance.leaks.watcher.causes import Charge, ModelFit
from pytest_imbalance.leaks.watcher.handlers.samplers import hook_sampler_steps
from pytest_imbalance.leaks.watcher.handlers.scores import check_validation
from pytest_imbalance.leaks.watcher.handlers.splits import check_folds, check_listed_folds
from pytest_imbalance.leaks.watcher.handlers.traits import (
    computes_by_hand,
    find_learner,
    is_selector,
    learns_from_labels,
    picks_by_score,
    predicts_labels,
)
from pytest_imbalance.leaks.watcher.hooks.calls import HookedCall, Steps
from pytest_imbalance.leaks.watcher.kinds import (
    FIT_BEFORE_SPLIT,
    LABEL_IN_FEATURES,
    OUT_OF_BAG,
    SEARCH,
    SELECTED_FOR_SEARCH,
    VALIDATION_SPLIT,
)
from pytest_imbalance.leaks.watcher.memory import KnownTable
from pytest_imbalance.leaks.watcher.rows import ObservedRows
from pytest_imbalance.leaks.watcher.scope import is_users_own_call


def on_fit(call: HookedCall) -> Steps:
    model, scope = call.at(0), call.scope
    hook_sampler_steps(model)
    searches = picks_by_score(model)  # some choose without calling any splitter
    out_of_bag = getattr(model, "oob_score", False) and not scope.in_folds
    if scope.between_fits and scope.own:
        scope.own.clear()  # they were for training
    if not (scope.is_users or searches or out_of_bag):
        yield scope.in_model()
        return
    rows, weights = call.read_with_weights(call.at(1), call.at(2))
    if searches or out_of_bag:
        use = SEARCH if searches else OUT_OF_BAG
        cause = check_folds(call, rows, use, call.kwargs.get("sample_weight", weights))
        call.judge.memory.own_scores[model] = Charge(cause, use) if cause and not searches else None
    if call.kwargs.get("validation_split") and call.kwargs.get("validation_data") is None:
        check_folds(call, rows, VALIDATION_SPLIT)
    training = _note_fit(call, model, rows) if scope.is_users else None
    yield scope.in_loop() if searches else scope.in_model()
    if training:
        _note_fitted_parts(call, model, training)


def _note_fitted_parts(call: HookedCall, model: Any, training: ModelFit) -> None:
    """What the user may take out of it: a search's best model, a pipeline's last, a selector's columns."""
    if hasattr(model, "best_estimator_"):
        call.judge.memory.models[model.best_estimator_] = training
    if hasattr(model, "named_steps"):
        *earlier, last = (step for _, step in model.steps)
        call.judge.memory.models[last] = training
        if picks_by_score(last) and any(map(learns_from_labels, earlier)):
            call.judge.memory.own_scores[last] = Charge(training, SELECTED_FOR_SEARCH, proven=False)
    if is_selector(model) and (given := ObservedRows(call.at(1))).values is not None:
        call.judge.note_transform(given, ObservedRows(given.values[:, model.get_support(indices=True)]), training)


def _note_fit(call: HookedCall, model: Any, rows: ObservedRows) -> ModelFit | None:
    if rows.labels is None or not (predicts_labels(model) or learns_from_labels(model)):
        call.judge.memory.models[model] = None
        return None
    adds = call.function.__name__ == "partial_fit"
    earlier = call.judge.memory.models.get(model if adds else find_learner(model))
    training = call.judge.note_fit(model, rows, earlier, adds=adds)
    check_validation(call, training, call.named if len(call.args) > 3 else call.kwargs)
    check_listed_folds(call, training, getattr(model, "cv", None))
    return training


def on_transform(call: HookedCall) -> Steps:
    model, scope, judge = call.at(0), call.scope, call.judge
    hook_sampler_steps(model)
    if scope.is_users and call.function.__name__ == "fit_transform":
        _note_fit(call, model, ObservedRows(call.at(1), call.at(2)))
    training = judge.memory.models.get(find_learner(model) or model) if scope.is_users else None
    supervised = training if training and learns_from_labels(model) else None
    # Read first, since a transformer may work in place.
    matters = scope.is_users and (supervised or judge.memory.parts or judge.memory.causes)
    given = ObservedRows(call.at(1)).keep(profile=bool(supervised)) if matters else None
    if scope.is_users and hasattr(model, "steps"):
        result = yield (inner := scope.in_model())
        for resampling in (inner.own or ())[-1:]:  # a pipeline's `fit_transform` hands out what its sampler made
            resampling.follow(resampling.output, made := ObservedRows(result))
            judge.memory.note_part(made, KnownTable(resampling))
            judge.memory.add(resampling.keep())
    else:
        result = yield scope.in_model() if scope.is_users else scope
    if scope.observer:
        scope.observer.transformed(call.at(1), result)
    if given:
        kind = LABEL_IN_FEATURES if supervised and computes_by_hand(type(model)) else FIT_BEFORE_SPLIT
        judge.note_transform(given, ObservedRows(result), supervised, kind)


def on_save(call: HookedCall) -> Steps:
    """Pickling, copying or saving a model."""
    name, memory = type(call.at(0)).__name__, call.judge.memory
    if memory.saved.setdefault(name, training := memory.models.get(call.at(0))) is not training:
        memory.saved[name] = None
    yield call.scope


def on_restore(call: HookedCall) -> Steps:
    """It is taken for the model of its class that was saved, if there was just one."""
    if call.scope.is_users:
        call.judge.memory.models[call.at(0)] = call.judge.memory.saved.get(type(call.at(0)).__name__)
    yield call.scope.in_model()


def on_own_score(call: HookedCall) -> Steps:
    """The reading of a score that a forest or a search keeps from its fit."""
    if (charge := call.judge.memory.own_scores.get(call.at(0))) and is_users_own_call():
        call.judge.report(charge)
    yield call.scope
