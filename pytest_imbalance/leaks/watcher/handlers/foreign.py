"""Models that are no scikit-learn estimators: the user's own classes, Keras's and statsmodels'."""

from pytest_imbalance.leaks.watcher.handlers.scores import check_prediction
from pytest_imbalance.leaks.watcher.hooks.calls import HookedCall, Steps
from pytest_imbalance.leaks.watcher.hooks.patching import patches
from pytest_imbalance.leaks.watcher.packages import is_library
from pytest_imbalance.leaks.watcher.rows import ObservedRows
from pytest_imbalance.leaks.watcher.scope import find_variables


def hook_own_models() -> None:
    """No base class leads to them, so they are looked for among the caller's variables."""
    for kind in {each if issubclass(type(each), type) else type(each) for each in find_variables()}:
        if not is_library(kind.__module__) and hasattr(kind, "fit") and hasattr(kind, "predict"):
            for owner in kind.__mro__:
                for name in vars(owner).keys() & {"fit", "predict", "predict_proba"}:
                    patches.hook_method(owner, name, _on_own_fit if name == "fit" else _on_own_predict)


def _on_own_fit(call: HookedCall) -> Steps:
    """It is still the user's code. If it splits or fits by a library, those calls say more than this one."""
    calls = call.judge.memory.calls
    yield call.scope
    rows, memory = ObservedRows(call.at(1), call.at(2)), call.judge.memory
    memory.models[call.at(0)] = None
    if call.scope.is_users and memory.calls == calls and rows.labels is not None:
        call.judge.note_fit(call.at(0), rows)


def _on_own_predict(call: HookedCall) -> Steps:
    if call.scope.is_users and call.judge.memory.models.get(call.at(0)):
        yield from check_prediction(call, call.at(0))
    else:
        yield call.scope


def on_design(call: HookedCall) -> Steps:
    """A model of statsmodels is given its rows when it is made."""
    if call.scope.is_users and (rows := ObservedRows(call.at(2), call.at(1))).X is not None:
        call.judge.note_fit(call.at(0), rows)
    yield call.scope


def on_results_predict(call: HookedCall) -> Steps:
    if call.scope.is_users and call.at(1) is not None:
        yield from check_prediction(call, call.at(0).model)
    else:
        yield call.scope


def on_new_weights(call: HookedCall) -> Steps:
    """What the network had learned may be gone."""
    if call.scope.is_users:
        call.judge.memory.models[call.at(0)] = None
    yield call.scope
