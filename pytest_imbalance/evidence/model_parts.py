"""What a model is made of, however deeply pipelines, wrappers and searches nest it."""

from collections.abc import Iterator
from typing import Any

from pytest_imbalance.evidence.inputs.frameworks import clone
from pytest_imbalance.evidence.threshold import Threshold

_LONGEST_SETTING = 1000  # a longer list is data, such as a vocabulary


def parts_of(model: Any) -> Iterator[Any]:
    """The model, and every estimator, splitter and Threshold among its settings. What it has learned is left out."""
    waiting, seen = [model], set()
    while waiting:
        part = waiting.pop()
        if id(part) in seen or isinstance(part, str | bytes):
            continue
        seen.add(id(part))
        if isinstance(part, Threshold):
            yield part
        elif any(hasattr(type(part), name) for name in ("fit", "predict", "predict_proba", "split")):
            yield part
            settings = getattr(part, "__dict__", {})
            waiting += [value for name, value in settings.items() if name == name.strip("_")]
        elif isinstance(part, list | tuple | dict) and len(part) <= _LONGEST_SETTING:
            waiting += part.values() if isinstance(part, dict) else part


def built_in_thresholds(model: Any) -> tuple[Threshold, ...]:
    return tuple(part for part in parts_of(model) if isinstance(part, Threshold))


def seeded_clone(estimator: Any) -> Any:
    """An unfitted copy in which every `random_state` that was left open is set, so that a gate cannot flake."""
    model = clone(estimator)
    settings = model.get_params()
    unseeded = [name for name in sorted(settings) if name.split("__")[-1] == "random_state" and settings[name] is None]
    if unseeded:
        model.set_params(**{name: seed for seed, name in enumerate(unseeded)})  # the members of a vote must differ
    # Splitters and a grid's candidates have no name among the parameters.
    callers = {id(part) for part in parts_of(estimator)}
    for seed, part in enumerate(parts_of(model), start=len(unseeded)):
        if id(part) not in callers and getattr(part, "random_state", 0) is None:
            part.random_state = seed
    return model


def is_frozen(model: Any) -> bool:
    return type(model).__name__ == "FrozenEstimator"  # by name, since older releases of scikit-learn lack it


def frozen_parts(estimator: Any, copy: Any) -> list[Any]:
    """Those that cloning hands on as they are."""
    callers = {id(part) for part in parts_of(estimator)}
    return [
        part for part in parts_of(copy) if id(part) in callers and (part is copy or hasattr(part, "__sklearn_clone__"))
    ]


def refuse_frozen(estimator: Any, copy: Any) -> None:
    """A frozen transformer, such as an embedding, is allowed."""
    for part in frozen_parts(estimator, copy):
        if part is copy or _predicts_labels(part):
            raise ValueError(
                f"a frozen estimator{'' if part is copy else f' inside {type(copy).__name__}'} is never refitted, so "
                "no row would be out of fold. Pass it unfrozen, or use evaluate on rows that it has not seen"
            )


def _predicts_labels(part: Any) -> bool:
    return hasattr(part, "predict") and (hasattr(part, "classes_") or not hasattr(part, "transform"))
