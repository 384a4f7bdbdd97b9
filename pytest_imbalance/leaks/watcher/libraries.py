"""What is hooked in each library, by public names alone. A name that is missing fails the watch."""

import sys
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from types import FunctionType
from typing import Any

from pytest_imbalance.leaks.watcher.handlers import boosters, draws, fits, foreign, samplers, scores, splits
from pytest_imbalance.leaks.watcher.hooks.calls import Handler, parameters_of
from pytest_imbalance.leaks.watcher.hooks.patching import patches

HOOKS: dict[str, dict[str, Handler]] = {
    "sklearn.model_selection": {
        "train_test_split": splits.on_hold_out,
        "cross_validate": splits.on_cross_validation,
        "learning_curve": splits.on_cross_validation,
        "validation_curve": splits.on_cross_validation,
        "permutation_test_score": splits.on_cross_validation,
        "cross_val_predict": splits.on_out_of_fold_prediction,
    },
    "sklearn.base": {"BaseEstimator.__getstate__": fits.on_save, "BaseEstimator.__setstate__": fits.on_restore},
    "sklearn.calibration": {"calibration_curve": scores.on_metric},
    "sklearn.utils": {"resample": draws.on_resample_arrays},
    "sklearn.datasets": dict.fromkeys(("make_classification", "fetch_openml", "load_breast_cancer"), draws.on_load),
    "imblearn.datasets": {"make_imbalance": samplers.on_make_imbalance},
    "joblib": {"memory.MemorizedFunc.__call__": samplers.on_cached_call},
    "pandas": {
        "DataFrame.sample": draws.on_sample,  # and a series's
        "api.typing.DataFrameGroupBy.sample": draws.on_sample,
        "read_csv": draws.on_load,
        "read_parquet": draws.on_load,
    },
    "numpy.random": {
        **dict.fromkeys(("choice", "permutation", "shuffle"), draws.on_choice),
        "default_rng": draws.on_new_generator,
    },
    "random": dict.fromkeys(("sample", "shuffle"), draws.on_choice),
    "polars": {"DataFrame.sample": draws.on_sample},
    "xgboost": {
        "DMatrix.__init__": boosters.on_container,
        "QuantileDMatrix.__init__": boosters.on_container,
        "DMatrix.slice": boosters.on_rows_of_container,
        "train": boosters.on_train,
        "cv": boosters.on_cross_validation,
        "Booster.predict": scores.on_predict,
        "Booster.inplace_predict": scores.on_predict,
        "Booster.eval": boosters.on_eval,
        **dict.fromkeys(("Booster.save_model", "XGBModel.save_model"), fits.on_save),
        **dict.fromkeys(("Booster.load_model", "XGBModel.load_model"), fits.on_restore),
        "XGBModel.get_booster": boosters.on_get_booster,
    },
    "lightgbm": {
        "Dataset.__init__": boosters.on_container,
        "Dataset.subset": boosters.on_rows_of_container,
        "train": boosters.on_train,
        "cv": boosters.on_cross_validation,
        "Booster.predict": scores.on_predict,
        "Booster.save_model": fits.on_save,
        "Booster.__init__": fits.on_restore,
    },
    "keras": {
        "Model.fit": fits.on_fit,
        "Model.predict": scores.on_predict,
        "Model.evaluate": scores.on_score,
        **dict.fromkeys(("Model.set_weights", "Model.load_weights"), foreign.on_new_weights),
    },
    "statsmodels.base.model": {"Model.__init__": foreign.on_design, "Results.predict": foreign.on_results_predict},
    "catboost": {
        "Pool.__init__": boosters.on_container,
        "cv": boosters.on_cross_validation,
        **{f"CatBoost{kind}.fit": fits.on_fit for kind in ("", "Classifier", "Regressor")},
        **{f"CatBoost{kind}.predict": scores.on_predict for kind in ("", "Classifier", "Regressor")},
        "CatBoostClassifier.predict_proba": scores.on_predict,
        "CatBoostClassifier.score": scores.on_score,
    },
    "pytest_imbalance.evidence.measure": {"evaluate": scores.on_score, "evaluate_predictions": scores.on_metric},
    "pytest_imbalance.evidence.folds.cross_validation": {"cross_evaluate": splits.on_cross_validation},
}
_METRIC_MODULES = ("sklearn.metrics", "imblearn.metrics")
MODULES = {*HOOKS, *_METRIC_MODULES, "sklearn", "imblearn"}


def hook_libraries(on_parallel: Handler) -> Iterator[str]:
    """Hook whatever has been imported so far, and say what could not be."""
    for name in HOOKS.keys() & sys.modules.keys():
        for path, handler in HOOKS[name].items():
            yield from _attempt(f"{name}.{path}", _hook, sys.modules[name], path, handler)
    for name in sys.modules.keys() & _METRIC_MODULES:
        for path in _find_metrics(sys.modules[name]):
            yield from _attempt(f"{name}.{path}", _hook, sys.modules[name], path, scores.on_metric)
    if joblib := sys.modules.get("joblib"):  # a muted scope must reach the workers too
        yield from _attempt("joblib.Parallel", patches.hook_method, joblib.Parallel, "__call__", on_parallel, True)
    if sys.modules.get("sklearn"):
        yield from _attempt("scikit-learn's estimators and splitters", _hook_classes)
    if ensemble := sys.modules.get("sklearn.ensemble"):
        for name in ("oob_score_", "oob_decision_function_"):
            patches.hook_attribute(ensemble.BaseEnsemble, name, fits.on_own_score)
    if selection := sys.modules.get("sklearn.model_selection"):
        for search in (selection.GridSearchCV, selection.RandomizedSearchCV):
            patches.hook_attribute(search, "best_score_", fits.on_own_score)
    patches.replace(sys.modules["numpy.random"], "RandomState", draws.RandomState)


def _attempt(what: str, hook: Callable[..., None], *arguments: Any) -> Iterator[str]:
    try:
        hook(*arguments)
    except (AttributeError, KeyError, TypeError) as error:
        yield f"{what} cannot be watched in this version: {error}"


def _hook(module: Any, path: str, handler: Handler) -> None:
    if module is None:  # its import is blocked
        return
    *outer, name = path.split(".")
    owner = reduce(getattr, outer, module)
    found = getattr(owner, name)
    if isinstance(owner, type):
        definer = next(base for base in owner.__mro__ if name in vars(base))
        patches.hook_method(definer, name, handler)
    elif module.__name__ == "numpy.random":
        patches.rebind(owner, name, handler)
    else:
        patches.hook_function(found, handler)


@lru_cache(maxsize=4)
def _find_metrics(module: Any) -> list[str]:
    functions = {name: value for name, value in vars(module).items() if isinstance(value, FunctionType)}
    return [name for name, function in functions.items() if parameters_of(function)[:1] in (("y_true",), ("y1",))]


def _hook_classes() -> None:
    def hook_subclass(estimator: type, /, **options: Any) -> None:
        super(base, estimator).__init_subclass__(**options)
        for method in _methods_of(estimator):
            patches.hook_method(*method)

    base = sys.modules["sklearn.base"].BaseEstimator
    patches.replace(base, "__init_subclass__", classmethod(hook_subclass))
    for method in _methods_of_all(_family(base)):
        patches.hook_method(*method)
    if selection := sys.modules.get("sklearn.model_selection"):
        for splitter in _family(selection.BaseCrossValidator) | _family(selection.BaseShuffleSplit):
            for owner in (owner for owner in splitter.__mro__ if "split" in vars(owner)):
                patches.hook_method(owner, "split", splits.on_folds)


_METHODS: dict[str, Handler] = {
    **dict.fromkeys(("fit", "partial_fit"), fits.on_fit),
    **dict.fromkeys(("transform", "fit_transform"), fits.on_transform),
    **dict.fromkeys(("predict", "predict_proba", "predict_log_proba", "decision_function"), scores.on_predict),
    "score": scores.on_score,
}


@lru_cache(maxsize=4096)
def _methods_of(estimator: type) -> list[tuple[type, str, Handler]]:
    is_sampler = hasattr(estimator, "fit_resample") and not hasattr(estimator, "named_steps")
    wanted = {"fit_resample": samplers.on_resample} if is_sampler else _METHODS
    return [(owner, name, wanted[name]) for owner in estimator.__mro__ for name in wanted if name in vars(owner)]


@lru_cache(maxsize=1)
def _methods_of_all(estimators: frozenset[type]) -> set[tuple[type, str, Handler]]:
    return {method for estimator in estimators for method in _methods_of(estimator)}


def _family(root: type) -> frozenset[type]:
    members = [root]
    for member in members:
        members += type.__subclasses__(member)
    return frozenset(members)
