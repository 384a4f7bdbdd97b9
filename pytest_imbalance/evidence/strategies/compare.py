"""`compare_strategies`: is resampling, weighting or a tuned threshold worth it on this data?"""

import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pickle import PicklingError
from typing import Any, NamedTuple

import joblib
import numpy as np
from imblearn.combine import SMOTEENN
from imblearn.over_sampling import ADASYN, SMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from pytest_imbalance.evidence.evaluation import Evaluation
from pytest_imbalance.evidence.folds.plan import FoldOutcome, FoldPlan, plan_folds
from pytest_imbalance.evidence.inputs.rows import column_keywords
from pytest_imbalance.evidence.measure import evaluate
from pytest_imbalance.evidence.strategies.comparison import PLAIN, StrategyComparison
from pytest_imbalance.evidence.strategies.models import (
    is_sampler,
    with_sampler,
    with_weights,
    without_samplers,
    without_weights,
)
from pytest_imbalance.evidence.threshold_search import choose_threshold
from pytest_imbalance.metrics.catalogue import Costs, find_metric
from pytest_imbalance.metrics.custom import MetricFunctions, read_custom_metrics

TUNED = "tuned_threshold"
BUILT_IN: dict[str, object] = {
    "majority": DummyClassifier(strategy="most_frequent"),
    PLAIN: None,
    "class_weight": "balanced",
    "random_over": RandomOverSampler(random_state=0),
    "random_under": RandomUnderSampler(random_state=0),
    "smote": SMOTE(random_state=0),
    "adasyn": ADASYN(random_state=0),
    "smote_enn": SMOTEENN(random_state=0),
    TUNED: TUNED,
}


class Candidate(NamedTuple):
    estimator: Any
    goal: dict[str, Any] | None = None  # what its threshold is tuned for


def compare_strategies(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    strategies: Mapping[str, Any] | Sequence[str] | None = None,
    extra: Mapping[str, Any] | None = None,
    cv: Any = 5,
    repeats: int = 1,
    time: Any = None,
    gap: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    columns: Any = None,
    metrics: MetricFunctions | None = None,
    positive: object = None,
    costs: Costs | None = None,
    metric: str | None = None,
    test: tuple[Any, Any] | tuple[Any, Any, Mapping[str, Any]] | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> StrategyComparison:
    """Cross-validate `estimator` under each strategy, all on the same folds and all inside them.

    `strategies` replaces the default ones and `extra` adds to them. Each maps a name to a sampler, a whole estimator,
    a dict of class weights, None for the plain model, or the name of a default strategy. The plain model wins unless
    another beats it by more than noise in `metric`: expected cost when there are `costs`, otherwise PR-AUC, or MCC for
    a model without scores. The winner alone is scored on `test=(X, y)`, or `(X, y, keywords of evaluate)`.
    """
    __tracebackhide__ = True
    custom, given = read_custom_metrics(metrics), column_keywords(None, groups, sample_weight, None, columns)
    if metric and not find_metric(metric, costs, custom).has_direction:
        raise ValueError(f"{metric} is neither better high nor low, so it cannot pick a winner")
    if costs is not None:
        find_metric("expected_cost", costs)
    if test is not None and not (isinstance(test, tuple | list) and len(test) in (2, 3)):
        raise TypeError("test must be a pair, (X_test, y_test)")
    on_test = {"metrics": metrics, **(test[2] if test and len(test) == 3 else {})}
    if test is not None and (lacking := given.keys() - {"groups", *on_test}):
        raise ValueError(f"the test rows need their own {(name := min(lacking))}: pass test=(X, y, {{{name!r}: ...}})")

    plain = Candidate(without_samplers(without_weights(estimator)))
    recipes = _recipes(strategies, extra, estimator, is_plain=plain.estimator is estimator)
    candidates, skipped = {}, {}
    for name, recipe in recipes.items():
        try:
            candidates[name] = _candidate(recipe, plain, costs, X)
        except TypeError as error:
            skipped[name] = str(error)
    plain = candidates.get(PLAIN, plain)

    plan = plan_folds(X, y, cv=cv, repeats=repeats, positive=positive, time=time, gap=gap, custom=custom, **given)
    rivals = {name: candidate for name, candidate in candidates.items() if candidate is not plain}
    plain_result, *outcomes = _run(plan, [plain, *rivals.values()], n_jobs, progress)
    assert isinstance(plain_result, Evaluation)
    for caveat in plain_result.caveats:
        warnings.warn(caveat, stacklevel=2)
    found = dict.fromkeys(candidates, plain_result) | dict(zip(rivals, outcomes, strict=True))
    skipped |= {name: reason for name, reason in found.items() if isinstance(reason, str)}
    results = {name: result for name, result in found.items() if isinstance(result, Evaluation)}
    if not results:
        raise ValueError("no strategy could run:" + "".join(f"\n  {name}: {why}" for name, why in skipped.items()))

    metric = metric or ("expected_cost" if costs else "pr_auc" if plain_result.has_scores else "mcc")
    plain_result.metric(metric, costs=costs)  # raises if there is nothing to compare with
    comparison = StrategyComparison(results, skipped, plain_result, metric, costs and dict(costs))
    if test is None:
        return comparison
    return _with_test(comparison, candidates.get(comparison.winner, plain), plan, *test[:2], on_test)


def _with_test(
    comparison: StrategyComparison, winner: Candidate, plan: FoldPlan, X: Any, y: Any, keywords: dict[str, Any]
) -> StrategyComparison:
    __tracebackhide__ = True
    out_of_fold, model = comparison[comparison.winner], plan.fit(winner.estimator, np.arange(len(plan.blank)))
    threshold = choose_threshold(out_of_fold, **winner.goal) if winner.goal else None
    positive = None if out_of_fold.gated else out_of_fold.positive
    on_test = evaluate(model, X, y, positive=positive, threshold=threshold, **keywords)
    # Scores are no evidence here, since the refitted model gives new ones.
    if out_of_fold.shares_features_with(on_test):
        raise ValueError("the test rows largely overlap X, which the winner was fitted on: hold them out of X first")
    return replace(comparison, model=model, test=on_test)


def _recipes(
    strategies: Mapping[str, Any] | Sequence[str] | None, extra: Mapping[str, Any] | None, given: Any, *, is_plain: bool
) -> dict[str, Any]:
    __tracebackhide__ = True
    named = BUILT_IN | {"as_given": given}
    if strategies is None:
        strategies = BUILT_IN if is_plain else named
    elif isinstance(strategies, list | tuple) and all(isinstance(name, str) for name in strategies):
        strategies = {name: name for name in strategies}
    if not isinstance(strategies, Mapping):
        raise TypeError('strategies must map names to samplers or estimators, such as {"smote": SMOTE()}')
    recipes = {**strategies, **(extra or {})}
    if not recipes:
        raise ValueError("strategies is empty")
    for name, recipe in recipes.items():
        if isinstance(recipe, str):
            if recipe not in (*named, "balanced"):
                raise ValueError(f"there is no strategy {recipe!r}; the default ones are {', '.join(named)}")
            recipes[name] = named.get(recipe, recipe)
        elif isinstance(recipe, type):
            raise TypeError(f"strategy {name!r} is a class: pass {recipe.__name__}() instead")
        elif not (recipe is None or isinstance(recipe, Mapping) or is_sampler(recipe) or hasattr(recipe, "fit")):
            raise TypeError(f"strategy {name!r} is not a sampler, an estimator or class weights: {recipe!r}")
    return recipes


def _candidate(recipe: Any, plain: Candidate, costs: Costs | None, X: Any) -> Candidate:
    if recipe is None:
        return plain
    if recipe == TUNED:
        return Candidate(plain.estimator, {"costs": costs} if costs else {"maximize": "f1"})
    if isinstance(recipe, str | Mapping):
        return Candidate(with_weights(plain.estimator, recipe))
    if is_sampler(recipe):
        return Candidate(with_sampler(plain.estimator, recipe, X))
    return plain if _alike(recipe, plain.estimator) else Candidate(recipe)


def _alike(estimator: Any, other: Any) -> bool:
    """So that the plain model runs once, under whatever name the user lists it."""
    try:
        return estimator is other or bool(joblib.hash(clone(estimator)) == joblib.hash(clone(other)))
    except (PicklingError, RuntimeError):  # a lambda among the parameters, or a model that cannot be cloned
        return False


def _run(
    plan: FoldPlan, candidates: list[Candidate], n_jobs: int | None, progress: bool | None
) -> list[Evaluation | str]:
    """One pool for every fold of every strategy, so that no worker waits for a slow strategy's last fold."""
    __tracebackhide__ = True
    folds = len(plan.folds)
    tasks = [
        delayed(_run_fold)(plan, candidate, fold, may_fail=index > 0)
        for index, candidate in enumerate(candidates)
        for fold in range(folds)
    ]
    if progress is None:
        is_in_a_notebook = type(sys.stderr).__module__.startswith("ipykernel")
        progress = is_in_a_notebook or (sys.stderr is not None and sys.stderr.isatty())
    streams = joblib.parallel.get_active_backend()[0].supports_return_generator
    finished = Parallel(n_jobs=n_jobs, return_as="generator" if streams else "list")(tasks)
    outcomes = list(tqdm(finished, "strategies", len(tasks), leave=False, unit="fold", disable=not progress))
    starts = range(0, len(outcomes), folds)
    return [_gather(plan, one, outcomes[start : start + folds]) for one, start in zip(candidates, starts, strict=True)]


def _gather(plan: FoldPlan, candidate: Candidate, outcomes: list[Any]) -> Evaluation | str:
    if reason := next((outcome for outcome in outcomes if isinstance(outcome, str)), None):
        return reason
    return plan.gather(outcomes, caveats=tuple(plan.find_caveats(candidate.estimator)))


def _run_fold(plan: FoldPlan, candidate: Candidate, fold: int, *, may_fail: bool) -> FoldOutcome | str:
    """The fold's outcome, or the reason that there is none."""
    __tracebackhide__ = True
    try:
        return plan.run(candidate.estimator, fold, threshold=candidate.goal, train_score=False)
    except Exception as error:
        if not may_fail:
            raise
        return f"{type(error).__name__} in fold {fold + 1}: {str(error).strip()}"
