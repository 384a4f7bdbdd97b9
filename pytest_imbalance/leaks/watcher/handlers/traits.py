"""What a model does with the rows that it is given, as far as its public attributes and arguments say."""

import dis
import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import zip_longest
from types import FunctionType
from typing import Any

import numpy as np

from pytest_imbalance.evidence.model_parts import is_frozen, parts_of
from pytest_imbalance.leaks.watcher.packages import is_library

# For each way to pass validation rows: the parameters for their labels and their weights.
_VALIDATION = {
    "eval_set": ("", "sample_weight_eval_set", "eval_sample_weight"),
    "eval_X": ("eval_y", "eval_sample_weight"),
    "X_val": ("y_val", "sample_weight_val"),
    "validation_data": ("",),
    "evals": ("",),
    "valid_sets": ("",),
}
_LOADS_A_VARIABLE = re.compile(".*LOAD_(FAST|DEREF|CLOSURE)")
_HANDS_Y_ON = {"fit", "_fit", "fit_transform", "partial_fit", "check_X_y", "validate_data", "_validate_data"}


def picks_by_score(model: Any) -> bool:
    """Searches, and estimators that tune themselves. Calibration and stacking split too, but choose nothing."""
    return (
        hasattr(model, "cv")
        and (hasattr(model, "scoring") or type(model).__name__.endswith("CV"))
        and not _is_a(type(model), "CalibratedClassifierCV")
    )


def find_learner(model: Any) -> Any:
    """The model, itself or one inside it, whose earlier fit outlasts a new one. A linear model converges anyhow."""
    if hasattr(model, "set_weights") or (getattr(model, "warm_start", False) and not hasattr(model, "coef_")):
        return model
    inner: Any = getattr(model, "estimator", None)
    cv = getattr(model, "cv", None)
    if is_frozen(model) or getattr(model, "prefit", False) or (isinstance(cv, str) and cv == "prefit"):
        return inner
    return inner.estimator if is_frozen(inner) else None


def predicts_labels(model: Any) -> bool:
    """A clusterer or an outlier detector takes `y` too, but ignores it."""
    last = model.steps[-1][1] if hasattr(type(model), "named_steps") else model
    return hasattr(model, "predict") and not _is_a(type(last), "ClusterMixin", "OutlierMixin", "DensityMixin")


def is_selector(model: Any) -> bool:
    return _is_a(type(model), "SelectorMixin") and not _is_a(type(model), "VarianceThreshold")


def learns_from_labels(transformer: Any) -> bool:
    """A scaler takes `y` too, but ignores it."""
    parts = (part for part in parts_of(transformer) if hasattr(type(part), "transform"))
    return any(is_selector(part) or _requires_labels(part) for part in parts)


def computes_by_hand(kind: type) -> bool:
    """Whether a transformer's `fit` is the user's own, and hands the labels to no other."""
    fit = inspect.unwrap(getattr(kind, "fit", print))
    is_own = isinstance(fit, FunctionType) and not is_library(fit.__module__)
    return is_own and _HANDS_Y_ON.isdisjoint(fit.__code__.co_names)


def _requires_labels(transformer: Any) -> bool:
    if hasattr(transformer, "steps"):
        return False  # each step speaks for itself
    tags = getattr(transformer, "__sklearn_tags__", None) if hasattr(transformer, "get_params") else None
    return _reads_y(type(transformer)) or bool(tags and tags().target_tags.required)  # type: ignore[arg-type]


@lru_cache(maxsize=1024)
def _reads_y(kind: Any) -> bool:
    """Whether `fit` requires labels and reads them, or is the user's own and learns from them itself."""
    fit = inspect.unwrap(kind.fit) if hasattr(kind, "fit") else None
    if not isinstance(fit, FunctionType) or not (y := inspect.signature(fit).parameters.get("y")):
        return False
    steps = list(dis.get_instructions(fit))
    loads = (step.argval for step in steps if _LOADS_A_VARIABLE.match(step.opname))
    learns = computes_by_hand(kind) and any(step.opname == "STORE_ATTR" for step in steps)
    return (y.default is y.empty or learns) and any("y" in np.atleast_1d(names) for names in loads)


def _is_a(kind: type, *names: str) -> bool:
    return not {base.__name__ for base in kind.__mro__}.isdisjoint(names)


def find_scoring_weights(arguments: Mapping[str, Any]) -> Any:
    """Of a cross-validation. scikit-learn hands `params` to the scorer only if metadata is routed."""
    routed = arguments.get("params") and sys.modules["sklearn"].get_config()["enable_metadata_routing"]
    return (arguments["params"] if routed else arguments).get("sample_weight")


def find_validation(arguments: Mapping[str, Any]) -> Iterator[tuple[Any, Any, Any]]:
    """X, y and weights of each validation set among the arguments of a fit. X may be a booster's container."""
    named = {name.rpartition("__")[2]: value for name, value in arguments.items() if value is not None}
    for name in _VALIDATION.keys() & named.keys():
        label_name, *weight_names = _VALIDATION[name]
        given, labels = named[name], named.get(label_name)
        weights = next((named[weight] for weight in weight_names if weight in named), ())
        if name == "X_val":
            yield given, labels, weights if len(weights) else None
            continue
        if labels is not None:
            given = list(zip(given, labels, strict=True)) if isinstance(given, tuple) else (given, labels)
        sets = given if isinstance(given, list | tuple) and not _is_pair(given) else [given]
        for entry, weight in zip_longest(sets, weights[: len(sets)]):
            X, y = entry[:2] if isinstance(entry, list | tuple) else (entry, None)
            yield X, None if isinstance(y, str) else y, weight  # XGBoost pairs a container with its name


def _is_pair(given: Any) -> bool:
    """`(X, y)`, and not two validation sets."""
    labels = given[1] if len(given) == 2 else None
    return hasattr(labels, "__array__") or (isinstance(labels, list) and all(map(_is_scalar, labels[:1])))


def _is_scalar(value: Any) -> bool:
    return isinstance(value, str) or not (hasattr(value, "__len__") or hasattr(value, "num_row"))
