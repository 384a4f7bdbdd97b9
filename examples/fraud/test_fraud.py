"""A fraud team's gates: XGBoost, a split by time, a threshold from review capacity, and a stored baseline.

Needs pandas and xgboost. Run it with: pytest examples/fraud --imbalance-report=fraud.html
"""

import numpy as np
import pandas as pd
import pytest
from xgboost import XGBClassifier

from pytest_imbalance import (
    assert_metrics,
    assert_minority_recall,
    assert_no_split_leakage,
    assert_pr_auc_over_baseline,
    choose_threshold,
    evaluate,
)

FEATURES = ["amount", "distance_km", "channel", "merchant"]
REVIEW_CAPACITY = 0.03  # the share of payments that analysts can look at


@pytest.fixture(scope="module")
def payments():
    """Made-up payments, about 2% of them fraud. Load your own here."""
    rows, random = 30_000, np.random.RandomState(0)
    customer = random.randint(3000, size=rows)
    fraud = random.rand(rows) < np.where(customer % 10 == 0, 0.11, 0.01)  # some customers are hit again and again
    risky_merchant = random.rand(rows) < np.where(fraud, 0.6, 0.1)
    return pd.DataFrame(
        {
            "time": pd.Timestamp("2025-01-01") + pd.to_timedelta(np.sort(random.rand(rows)) * 181, unit="D"),
            "customer": customer,
            "amount": random.lognormal(3 + 1.8 * fraud).round(2),
            "distance_km": np.where(random.rand(rows) < 0.05, np.nan, random.lognormal(1 + 2.5 * fraud).round(1)),
            "channel": pd.Categorical(random.choice(["web", "app", "shop"], rows)),
            "merchant": pd.Categorical(np.where(risky_merchant, "gift cards", random.choice(["food", "fuel"], rows))),
            "fraud": fraud,
        }
    )


@pytest.fixture(scope="module")
def periods(payments):
    month = payments["time"].dt.month
    return {"train": payments[month <= 3], "validation": payments[month == 4], "test": payments[month >= 5]}


@pytest.fixture(scope="module")
def result(periods):
    train, validation, test = periods.values()
    model = XGBClassifier(n_estimators=40, max_depth=3, enable_categorical=True, n_jobs=1)
    model.fit(train[FEATURES], train["fraud"])
    on_validation = evaluate(model, validation[FEATURES], validation["fraud"], groups=validation["customer"])
    return evaluate(
        model,
        test[FEATURES],
        test["fraud"],
        threshold=choose_threshold(on_validation, max_alerts=REVIEW_CAPACITY),
        segments=test["channel"],
        groups=test["customer"],  # one customer's payments are not independent, so intervals count customers
        ids=test.index,
    )


@pytest.mark.parametrize("later", ["validation", "test"])
def test_held_out_payments_are_real_and_later(periods, later):
    # No groups= here: customers come back, so in a split by time they are rightly on both sides.
    train, held_out = periods["train"], periods[later]
    assert_no_split_leakage(
        train=(train[FEATURES], train["fraud"]),
        test=(held_out[FEATURES], held_out["fraud"]),
        time=(train["time"], held_out["time"]),
        prevalence=0.02,
    )


def test_most_fraud_is_found_in_every_channel(result):
    assert_minority_recall(result, at_least=0.55, confidence=0.95)


def test_the_review_queue_stays_small_and_worth_reading(result):
    assert_metrics(result, at_least={"precision": 0.4}, at_most={"alert_rate": 0.04})


def test_the_ranking_is_far_better_than_chance(result):
    assert_pr_auc_over_baseline(result, lift=20)


def test_no_worse_than_the_model_on_main(result, metric_baseline):
    # XGBoost's releases grow different trees. A team that pins its version can leave the tolerance out.
    metric_baseline.assert_no_regression(result, tolerance=0.12)
