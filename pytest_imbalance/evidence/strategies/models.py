"""Puts a sampler or class weights into a user's estimator, at the place where they cannot leak."""

from collections.abc import Callable, Mapping
from operator import is_
from typing import Any, Self

from imblearn.pipeline import Pipeline as SamplerPipeline
from narwhals.dependencies import is_polars_dataframe
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter

from pytest_imbalance.evidence.model_parts import is_frozen, parts_of

SAMPLER_STEP = "imbalance_sampler"
WEIGHT_SETTINGS = {
    *("class_weight", "scale_pos_weight"),  # scikit-learn and all three boosters
    *("is_unbalance", "unbalance", "unbalanced_sets"),  # LightGBM's names for one setting
    *("class_weights", "auto_class_weights"),  # CatBoost
}
WRAPPERS = (CalibratedClassifierCV, FixedThresholdClassifier, TunedThresholdClassifierCV)

# A change takes the classifier, and returns its replacement and the prefix that its parameters' names gain.
Change = Callable[[Any], tuple[Any, str]]
Rename = Callable[[str], str | None]


def is_sampler(step: object) -> bool:
    return hasattr(step, "fit_resample") and not hasattr(step, "predict")


def without_samplers(estimator: Any) -> Any:
    """The same object if it had none."""
    bare = _rebuild(clone(estimator), lambda model: (model, ""))[0]
    return estimator if _samplers_in(bare) == _samplers_in(estimator) else bare


def _samplers_in(estimator: Any) -> int:
    return sum(map(is_sampler, parts_of(estimator)))


def without_weights(part: Any) -> Any:
    """A model, or one of its settings, without class weights at any depth. The same object if it had none."""
    if type(part) in (list, tuple):  # a pipeline's steps, a vote's members, a grid's candidates
        items = [without_weights(item) for item in part]
        return part if all(map(is_, items, part)) else type(part)(items)
    is_model = hasattr(part, "get_params") and not isinstance(part, type) and not is_frozen(part)
    if not (is_model or isinstance(part, dict)):
        return part
    settings = part.get_params(deep=False) if is_model else part
    weights = [name for name, value in settings.items() if _weighs_classes(name, value)]
    kept = {name: without_weights(value) for name, value in settings.items() if name not in weights}
    if not weights and all(kept[name] is settings[name] for name in kept):
        return part
    # Built anew, because CatBoost cannot be cloned with a list of weights, nor after a setting is set to None.
    return type(part)(**kept, **dict.fromkeys(weights)) if is_model else kept


def _weighs_classes(name: object, value: object) -> bool:
    return str(name).rpartition("__")[2] in WEIGHT_SETTINGS and value is not None and value is not False


def as_sampler_input(X: Any) -> Any:
    """imbalanced-learn cannot rebuild a polars frame."""
    return X.to_numpy() if is_polars_dataframe(X) else X


def with_sampler(estimator: Any, sampler: Any, X: Any = None) -> Any:
    """The sampler runs after scaling and encoding, and inside the folds of any search or calibration."""
    # A pipeline may not be a middle step, so a chain of samplers is unpacked.
    chain = [step for _, step in sampler.steps] if isinstance(sampler, Pipeline) else [sampler]
    if is_polars_dataframe(X):
        chain.insert(0, FunctionTransformer(as_sampler_input))
    steps = [(f"{SAMPLER_STEP}_{index}", clone(step, safe=False)) for index, step in enumerate(chain)]
    return _rebuild(clone(estimator), lambda model: (SamplerPipeline([*steps, ("model", model)]), "model__"))[0]


def with_weights(estimator: Any, weights: str | Mapping[Any, float]) -> Any:
    def weigh(model: Any) -> tuple[Any, str]:
        if "class_weight" in model.get_params(deep=False):
            return model.set_params(class_weight=weights), ""
        if not has_fit_parameter(model, "sample_weight"):
            raise TypeError(f"{type(model).__name__} takes neither class_weight nor sample_weight")
        return ClassWeighted(model, weights), "estimator__"

    return _rebuild(clone(estimator), weigh)[0]


def _rebuild(estimator: Any, change: Change) -> tuple[Any, Rename]:
    """Drop the samplers and change the innermost classifier. Also gives each old parameter's new name, or None."""
    if isinstance(estimator, Pipeline):
        return _rebuild_pipeline(estimator, change)
    space = next((name for name in ("param_grid", "param_distributions") if hasattr(estimator, name)), None)
    if not space and not (isinstance(estimator, WRAPPERS) and estimator.estimator is not None):
        model, prefix = change(estimator)
        return model, lambda name: prefix + name
    original = estimator.estimator
    inner, rename = _rebuild(original, change)
    estimator.set_params(estimator=inner)
    if space:
        grids = getattr(estimator, space)
        grids = [grids] if isinstance(grids, Mapping) else grids
        estimator.set_params(**{space: [_rebuild_grid(grid, original, rename, change) for grid in grids]})
    return estimator, _below("estimator", rename)


def _rebuild_pipeline(pipeline: Any, change: Change) -> tuple[Any, Rename]:
    *front, (last, model) = pipeline.steps
    dropped = {name for name, step in front if is_sampler(step)}
    model, rename = _rebuild(model, change)
    pipeline.steps = [*((name, step) for name, step in front if name not in dropped), (last, model)]
    rename_last = _below(last, rename)
    return pipeline, lambda name: None if name.partition("__")[0] in dropped else rename_last(name)


def _rebuild_grid(grid: Mapping[str, Any], searched: Any, rename: Rename, change: Change) -> dict[str, Any]:
    """A grid can swap whole steps, which would undo the change or bring a sampler back."""
    last = searched.steps[-1][0] if isinstance(searched, Pipeline) else None
    rebuilt = {}
    for name, values in grid.items():
        if name == last:
            values = [_rebuild(clone(value), change)[0] for value in values]
        elif isinstance(values, list | tuple) and any(map(is_sampler, values)):
            continue
        if new_name := rename(name):
            rebuilt[new_name] = values
    return rebuilt


def _below(step: str, rename: Rename) -> Rename:
    def rename_below(name: str) -> str | None:
        head, _, tail = name.partition("__")
        if head != step or not tail:
            return name
        return (inner := rename(tail)) and f"{step}__{inner}"

    return rename_below


class ClassWeighted(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Class weights for a model that takes only sample weights, worked out from the rows that it is fitted on."""

    def __init__(self, estimator: Any, class_weight: str | Mapping[Any, float]) -> None:
        self.estimator = estimator
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any) -> Self:
        self.estimator_ = clone(self.estimator).fit(X, y, sample_weight=compute_sample_weight(self.class_weight, y))
        self.classes_ = self.estimator_.classes_
        return self

    def predict(self, X: Any) -> Any:
        return self.estimator_.predict(X)

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self.estimator_.predict_proba(X)

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        return self.estimator_.decision_function(X)
