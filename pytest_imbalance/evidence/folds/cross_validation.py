"""Evaluation out of fold."""

import warnings
from collections.abc import Mapping
from typing import Any

from pytest_imbalance.evidence.evaluation import Evaluation
from pytest_imbalance.evidence.folds.plan import FoldPlan, plan_folds
from pytest_imbalance.evidence.inputs.rows import column_keywords
from pytest_imbalance.evidence.model_parts import frozen_parts, seeded_clone
from pytest_imbalance.metrics.custom import MetricFunctions, read_custom_metrics


def cross_evaluate(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    cv: Any = 5,
    repeats: int = 1,
    time: Any = None,
    gap: Any = None,
    fit_params: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
    positive: Any = None,
    threshold: float | Mapping[str, Any] | None = None,
    segments: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    ids: Any = None,
    columns: Any = None,
    metrics: MetricFunctions | None = None,
    train_score: bool = True,
) -> Evaluation:
    """Fit a clone of the estimator in each fold, and judge it on the rows that it did not see.

    Counts are pooled, with each row counted once; ranking metrics are the mean over the folds. With `time`, a number as
    `cv` means that many later periods, each trained on what came at least `gap` before it. A `threshold` such as
    `{"min_recall": 0.8}` is chosen inside each training fold. `sample_weight` weighs the metrics, and `fit_params` go
    to `fit`.
    """
    __tracebackhide__ = True
    from sklearn.utils.parallel import Parallel, delayed

    custom, given = read_custom_metrics(metrics), column_keywords(segments, groups, sample_weight, ids, columns)
    plan = plan_folds(
        X,
        y,
        cv=cv,
        repeats=repeats,
        positive=positive,
        time=time,
        gap=gap,
        fit_params=fit_params,
        custom=custom,
        **given,
    )
    caveats = plan.find_caveats(estimator)
    for caveat in caveats:
        warnings.warn(caveat, stacklevel=2)
    if frozen := frozen_parts(estimator, seeded_clone(estimator)):
        caveats.append(f"what the frozen {type(getattr(frozen[0], 'estimator', frozen[0])).__name__} was fitted on")
    runs = (delayed(FoldPlan.run)(plan, estimator, index, threshold, train_score) for index in range(len(plan.folds)))
    return plan.gather(Parallel(n_jobs=n_jobs)(runs), caveats=tuple(caveats))
