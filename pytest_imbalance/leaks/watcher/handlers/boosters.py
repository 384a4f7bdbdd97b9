"""The native interfaces of XGBoost, LightGBM and CatBoost, which take rows in containers of their own."""

import numpy as np

from pytest_imbalance.leaks.watcher.handlers.scores import check_validation
from pytest_imbalance.leaks.watcher.handlers.splits import check_folds
from pytest_imbalance.leaks.watcher.hooks.calls import HookedCall, Steps
from pytest_imbalance.leaks.watcher.judge import Scoring
from pytest_imbalance.leaks.watcher.kinds import FOLDS
from pytest_imbalance.leaks.watcher.scope import MUTED


def on_container(call: HookedCall) -> Steps:
    """A `DMatrix`, a `Dataset` or a `Pool`."""
    if call.scope.is_users:
        named = call.named
        rows = call.read(named.get("data"), named.get("label"))
        call.judge.note_container(rows)
        call.judge.memory.containers[call.at(0)] = rows.keep(profile=True), named.get("weight")
    yield call.scope.in_model()


def on_rows_of_container(call: HookedCall) -> Steps:
    part = yield call.scope.in_model()
    if call.scope.is_users:
        (rows, weights), chosen = call.read_with_weights(call.at(0), None), np.asarray(call.at(1))
        call.judge.memory.containers[part] = rows.take(chosen), None if weights is None else np.asarray(weights)[chosen]


def on_train(call: HookedCall) -> Steps:
    booster = yield call.scope.in_model()
    if call.scope.is_users:
        named, rows = call.named, call.read_with_weights(call.at(1), None)[0]
        earlier = call.judge.memory.models.get(named.get("xgb_model", named.get("init_model")))
        check_validation(call, call.judge.note_fit(booster, rows, earlier), named)


def on_cross_validation(call: HookedCall) -> Steps:
    rows, weights = call.read_with_weights(call.named.get("pool", call.at(1)), None)
    check_folds(call, rows, FOLDS, weights)
    yield MUTED


def on_eval(call: HookedCall) -> Steps:
    if call.scope.is_users:
        rows, weights = call.read_with_weights(call.at(1), None)
        call.judge.check_score(call.judge.memory.models.get(call.at(0)), rows, Scoring(weights=weights))
    yield call.scope.in_model()


def on_get_booster(call: HookedCall) -> Steps:
    booster = yield call.scope
    if call.scope.is_users and (training := call.judge.memory.models.get(call.at(0))):
        call.judge.memory.models[booster] = training
