"""What resampling before the folds adds to a score."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from imblearn.pipeline import Pipeline
from numpy.typing import NDArray
from sklearn.metrics import pairwise_distances_argmin
from sklearn.model_selection import PredefinedSplit

from pytest_imbalance.evidence.folds.cross_validation import cross_evaluate
from pytest_imbalance.evidence.inputs.columns import read_column
from pytest_imbalance.evidence.inputs.labels import choose_among, read_target
from pytest_imbalance.evidence.model_parts import seeded_clone
from pytest_imbalance.evidence.strategies.models import as_sampler_input
from pytest_imbalance.leaks.table import read_table
from pytest_imbalance.leaks.watcher.scope import MUTED, entering
from pytest_imbalance.metrics.catalogue import find_metric


@dataclass(frozen=True)
class LeakPrice:
    metric: str
    leaky: float  # with the sampler before the folds
    honest: float  # with the sampler inside them

    @property
    def inflation(self) -> float:
        return self.leaky - self.honest

    def __str__(self) -> str:
        return (
            f"{self.metric} is {self.leaky:.3f} with the sampler before the folds and {self.honest:.3f} "
            f"with it inside them: an inflation of {self.inflation:+.3f}"
        )


def measure_leak(
    estimator: Any,
    sampler: Any,
    X: Any,
    y: Any,
    *,
    cv: Any = 5,
    groups: Any = None,
    metric: str = "pr_auc",
    positive: Any = None,
    n_jobs: int | None = None,
) -> LeakPrice:
    """Cross-validate twice, with `sampler` before the folds and inside them. The watcher lets this leak pass."""
    find_metric(metric)
    if not hasattr(sampler, "fit_resample"):
        raise TypeError(
            f"sampler must have fit_resample, and {type(sampler).__name__} has not. Are the arguments swapped?"
        )
    if isinstance(cv, PredefinedSplit) or not (isinstance(cv, int | np.integer) or hasattr(cv, "split")):
        raise TypeError("cv must be a number or a splitter: resampled data has other rows than given folds list")
    labels = read_target(y)
    # Chosen on the real rows, since resampling leaves no class rare.
    positive = labels.classes[choose_among(labels.classes, labels.counts, positive)]
    estimator, sampler = seeded_clone(estimator), seeded_clone(sampler)
    steps = sampler.steps if isinstance(sampler, Pipeline) else [("sampler", sampler)]
    if not isinstance(sampler, Pipeline) or hasattr(steps[0][1], "fit_resample"):
        X = as_sampler_input(X)
    options = {"cv": cv, "positive": positive, "n_jobs": n_jobs, "train_score": False}
    with entering(MUTED):
        honest = cross_evaluate(Pipeline([*steps, ("measured_model", estimator)]), X, y, groups=groups, **options)
        X_leaky, y_leaky = sampler.fit_resample(X, y)
        if groups is not None:
            groups = read_column(groups, "groups")[_sources(sampler, X, X_leaky)]
        leaky = cross_evaluate(estimator, X_leaky, y_leaky, groups=groups, **options)
    return LeakPrice(metric, leaky.metric(metric), honest.metric(metric))


def _sources(sampler: Any, X: Any, resampled: Any) -> NDArray[np.intp]:
    """The real row that each resampled one is, or is nearest to."""
    if hasattr(sampler, "sample_indices_"):
        return np.asarray(sampler.sample_indices_)
    if isinstance(sampler, Pipeline):
        for _, step in sampler.steps:
            X = step.transform(X) if hasattr(step, "transform") else X
    real, new = read_table(X), read_table(resampled)
    return np.asarray(pairwise_distances_argmin(new.values[:, real.numeric], real.values[:, real.numeric]))
