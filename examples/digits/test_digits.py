"""The same gates for both scripts. `pytest --runxfail` shows how the leaky one fails."""

import runpy
from pathlib import Path

import pytest

from pytest_imbalance import assert_minority_recall, assert_no_split_leakage, assert_pr_auc_over_baseline, evaluate

LEAKY = pytest.param("leaky", marks=pytest.mark.xfail(raises=AssertionError, strict=True))


@pytest.mark.parametrize("script", ["honest", LEAKY])
def test_model(script):
    model, train, test = runpy.run_path(str(Path(__file__).with_name(f"{script}.py")))["train"]()
    assert_no_split_leakage(train=train, test=test)

    result = evaluate(model, *test)
    assert_minority_recall(result, at_least=0.75)
    assert_pr_auc_over_baseline(result, lift=5)
