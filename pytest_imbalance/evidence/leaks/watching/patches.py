"""Puts the hooks in and takes them out. Classes are patched, since that reaches every imported name and clone."""

from collections.abc import Callable, Iterator
from functools import wraps
from types import FunctionType
from typing import Any

from joblib.memory import MemorizedFunc
from sklearn.base import BaseEstimator
from sklearn.model_selection import _split
from sklearn.pipeline import Pipeline
from sklearn.utils import _param_validation, _set_output
from sklearn.utils._available_if import _AvailableIfDescriptor

from pytest_imbalance.evidence.leaks.watching import events, state
from pytest_imbalance.evidence.leaks.watching.events import Arguments, Keywords, Original

Handler = Callable[[Original, Arguments, Keywords], Any]

_MODEL_METHODS: dict[str, Handler] = {
    "fit": events.on_fit,
    "partial_fit": events.on_fit,
    "predict": events.on_predict,
    "predict_proba": events.on_predict,
    "predict_log_proba": events.on_predict,
    "decision_function": events.on_predict,
    "score": events.on_predict,
}
_ABSENT = object()
_replaced: list[tuple[Any, str, Any]] = []
_visited: set[type] = set()


def install() -> None:
    hook(_split, "_safe_indexing", events.on_take)
    hook(_set_output, "_wrap_data_with_container", events.on_transformed)
    hook(_param_validation, "validate_parameter_constraints", events.on_validate)
    hook(MemorizedFunc, "__call__", events.on_cached_step)
    for root in (_split.BaseCrossValidator, _split.BaseShuffleSplit):
        for splitter in _family(root):
            hook(splitter, "split", events.on_split)
    for estimator in _family(BaseEstimator):
        _hook_estimator(estimator)
    _replace(BaseEstimator, "__init_subclass__", classmethod(_hook_new_estimator))


def remove() -> None:
    while _replaced:
        owner, name, original = _replaced.pop()
        if original is _ABSENT:
            delattr(owner, name)
        else:
            setattr(owner, name, original)
    _visited.clear()


def hook(owner: Any, name: str, handler: Handler, always: bool = False) -> None:
    """Wrap a function that `owner` itself defines. Only a handler that is `always` wanted runs while muted."""
    original = vars(owner).get(name)
    if isinstance(original, _AvailableIfDescriptor):
        owner, name, original = original, "fn", original.fn
    if not isinstance(original, FunctionType) or original.__code__.co_qualname == "hook.<locals>.hooked":
        return

    @wraps(original)  # scikit-learn reads the signatures of fit methods
    def hooked(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return _dispatch(handler, always, original, args, kwargs)

    _replace(owner, name, hooked)


def _dispatch(handler: Handler, always: bool, original: Original, args: Arguments, kwargs: Keywords) -> Any:
    # A hook can outlive its watch, in a bound method that was stored or a class that was pickled by value.
    __tracebackhide__ = True
    if not state.logs or (state.situation.get().muted and not always):
        return original(*args, **kwargs)
    return handler(original, args, kwargs)


def _replace(owner: Any, name: str, replacement: Any) -> None:
    _replaced.append((owner, name, vars(owner).get(name, _ABSENT)))
    setattr(owner, name, replacement)


def _hook_estimator(estimator: type) -> None:
    if hasattr(estimator, "fit_resample") and not issubclass(estimator, Pipeline):
        _hook_sampler(estimator)
    elif hasattr(estimator, "predict"):
        for owner in estimator.__mro__:
            if owner not in _visited:
                _visited.add(owner)
                for name in _MODEL_METHODS.keys() & vars(owner).keys():
                    hook(owner, name, _MODEL_METHODS[name])
                if issubclass(owner, Pipeline):
                    hook(owner, "_validate_steps", _on_pipeline_steps)


def _hook_sampler(sampler: type) -> None:
    for owner in sampler.__mro__:
        hook(owner, "fit_resample", events.on_resample)


def _hook_new_estimator(estimator: type, /, **options: Any) -> None:
    """For a class that is defined or imported while watching."""
    super(BaseEstimator, estimator).__init_subclass__(**options)
    _hook_estimator(estimator)


def _on_pipeline_steps(original: Original, args: Arguments, kwargs: Keywords) -> Any:
    """A pipeline takes any object with `fit_resample` as a sampler."""
    __tracebackhide__ = True
    result = original(*args, **kwargs)
    for _, step in args[0].steps:
        if not isinstance(step, BaseEstimator) and hasattr(step, "fit_resample"):
            _hook_sampler(type(step))
    return result


def _family(root: type) -> Iterator[type]:
    seen, waiting = {root}, [root]
    while waiting:
        member = waiting.pop()
        yield member
        children: set[type] = set(type.__subclasses__(member)) - seen
        seen.update(children)
        waiting += children
