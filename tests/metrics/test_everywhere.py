"""Every metric works in every gate, interval and comparison, on rows of every design."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.differences import paired_gain
from pytest_imbalance import assert_better, assert_metrics, cross_evaluate, evaluate_predictions
from pytest_imbalance.metrics.base import UndefinedMetric
from pytest_imbalance.metrics.calibration import ProbabilityMetric
from pytest_imbalance.metrics.catalogue import STANDARD
from pytest_imbalance.metrics.means import RowMean
from tests.metrics.samples import FirstColumn, failure, risks

NAMES = [*STANDARD, "f2", "recall_at_20%", "precision_at_20%", "recall_at_fpr_0.1", "net_benefit_0.3", "expected_cost"]
NAMES += ["macro_recall", "macro_pr_auc", "macro_brier"]
COSTS = {"fn": "amount", "fp": 1}
FEATURES = ("weights", "groups", "segments", "folds", "repeats", "ties", "certainty", "prevalence", "by_group")


def two_models(seed, rows, features):
    random = np.random.default_rng(seed)
    y = np.arange(rows) % 4 == 0
    options = {"threshold": 0.5, "columns": {"amount": random.lognormal(0, 1, rows)}}
    if "weights" in features:
        options["sample_weight"] = np.where(np.arange(rows) < 8, 1, random.integers(0, 3, rows))
    if features & {"groups", "by_group"}:
        options["groups"] = np.arange(rows) // 2
    if "segments" in features:
        options["segments"] = np.arange(rows) // 2 % 3
    for _ in "ab":
        score = 1 / (1 + np.exp(random.normal(size=rows) + random.choice([0, 2, 9]) * (0.5 - y)))
        score = score.round(1) if "ties" in features else score
        score = np.c_[1 - score.round(), score.round()] if "certainty" in features else np.c_[1 - score, score]
        if features & {"folds", "repeats"}:
            halves = [np.arange(rows) // size % 2 == 0 for size in (4, 8)[: 1 + ("repeats" in features)]]
            cv = [pair for half in halves for pair in ((half, ~half), (~half, half))]
            cv = cv if "weights" not in features else cv[:2] * (len(cv) // 2)
            result = cross_evaluate(FirstColumn(), score[:, 1:], y, cv=cv, positive=True, train_score=False, **options)
        else:
            result = evaluate_predictions(y, y_score=score, positive=True, **options)
        result = result.by_group(columns={"amount": "sum"}) if "by_group" in features else result
        yield result.at_prevalence(0.01) if "prevalence" in features else result


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([16, 40, 200]), st.sets(st.sampled_from(FEATURES)))
def test_a_value_lies_within_its_bounds_or_is_undefined(seed, rows, features):
    ours, theirs = two_models(seed, rows, features)
    for name in NAMES:
        metric = ours.find_metric(name, COSTS)
        try:
            for part in [ours, *ours.segments.values()][:2]:
                low, high = part.interval(name, costs=COSTS)
                assert (
                    metric.low <= low <= part.metric(name, costs=COSTS) + 1e-9 <= high + 2e-9 <= metric.high + 3e-9
                ), name
            for method in ("cautious", "asymptotic") if metric.has_direction else ():
                gain, loss = (
                    paired_gain(*pair, name, costs=COSTS, method=method) for pair in ((ours, theirs), (theirs, ours))
                )
                assert gain.lower() - 1e-9 <= gain.value <= gain.upper() + 1e-9, name
                assert gain.value == pytest.approx(-loss.value, abs=1e-9), name
        except UndefinedMetric:
            assert name == "calibration_slope" or rows < 200 or "certainty" in features


class AbsoluteError(ProbabilityMetric, RowMean):
    def amounts(self, rows):
        return np.abs(rows.scores - rows.truth)


def test_a_new_metric_needs_only_its_class_and_its_registration(monkeypatch):
    monkeypatch.setitem(STANDARD, "mae", AbsoluteError("mae", reads="probabilities", higher_is_better=False))
    y, risk = risks(2000)
    result, errors = evaluate_predictions(y, y_score=risk, segments=np.arange(2000) % 2), np.abs(y - risk)
    assert result.to_frame().loc["mae"].tolist() == pytest.approx(errors.mean() + np.array([0, -0.01, 0.01]), abs=0.002)
    failure(assert_metrics, result, at_most={"mae": errors.mean()}, confidence=0.95)
    assert assert_better(result, evaluate_predictions(y, y_score=risk**0.5), metric="mae").passed
    lazy = pytest.importorskip("dask.array").from_array(y, chunks=700)
    assert evaluate_predictions(lazy, y_score=risk).interval("mae") == pytest.approx(result.interval("mae"))
