from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.metrics import matthews_corrcoef

from pytest_imbalance import assert_no_target_leakage
from pytest_imbalance.evidence.folds.splitting import make_folds
from pytest_imbalance.leaks.target import alerts_out_of_fold

ROWS = 2000
RANDOM = np.random.default_rng(0)
Y = RANDOM.permutation(ROWS) < 40
SERIAL = RANDOM.permutation(ROWS)
AMOUNT = RANDOM.lognormal(size=ROWS)
MOST = Y & (np.cumsum(Y) % 5 > 0)  # four positives in five
HONEST = pd.DataFrame(
    {
        "strong": RANDOM.normal(3.0 * Y),
        "serial": SERIAL,
        "reference": [f"TX-{serial}" for serial in SERIAL],
        "shop": pd.Categorical(SERIAL % 700),
        "gappy": np.where(RANDOM.random(ROWS) < np.where(Y, 0.9, 0.1), np.nan, AMOUNT),
        "constant": 1,
        "empty": None,
        "lists": [[serial % 3] for serial in SERIAL],
    }
)
GIVEAWAYS = {
    "the label": Y,
    "a refund": np.where(MOST, AMOUNT, 0),
    "a decimal": [Decimal(int(serial) + 1 if marked else 0) for serial, marked in zip(SERIAL, MOST, strict=True)],
    "a status": pd.Categorical(np.where(MOST, "s5x", np.char.add("s", (SERIAL % 9).astype(str)))),
    "a band": np.where(Y, 4 + AMOUNT / 100, SERIAL % 2 * 10 + AMOUNT / 100),
    "both tails": np.where(Y, (SERIAL % 2 - 0.5) * (100 + AMOUNT), AMOUNT),
    "infinite": np.where(Y, -np.inf, AMOUNT),
    "sorted ids": np.argsort(np.argsort(Y, kind="stable")) + 10**12,
    "a folder": [f"{'sick' if sick else 'well'}/{serial}.png" for sick, serial in zip(Y, SERIAL, strict=True)],
    "a word": [f"call {serial} {'chargeback' if m else 'chargebacks'}" for m, serial in zip(MOST, SERIAL, strict=True)],
    "gaps in three fifths": np.where(Y & (np.cumsum(Y) % 5 > 1), AMOUNT, np.nan),
    "a date": pd.Series(pd.to_datetime(SERIAL, unit="h", utc=True)).where(MOST),
    "a delay": pd.to_timedelta(SERIAL + 5000 * Y, unit="s"),
    "nullable": pd.Series(SERIAL, dtype="Int64").mask(MOST),
}


def test_honest_columns_pass_and_the_closest_is_named():
    verdict = assert_no_target_leakage(HONEST, Y)
    assert "the closest: column 'strong'" in verdict.summary
    assert 0.5 < verdict.checks[0].value < 0.8


def test_real_data_with_strong_measurements_passes():
    assert_no_target_leakage(*load_breast_cancer(return_X_y=True))
    assert_no_target_leakage(*load_digits(return_X_y=True))


@pytest.mark.parametrize("name", GIVEAWAYS)
def test_a_giveaway_is_named_and_can_be_allowed(name):
    X = HONEST.assign(**{name: GIVEAWAYS[name]})
    with pytest.raises(AssertionError, match=rf"(?s)leak: .*column '{name}'.*allow=\['{name}'\]"):
        assert_no_target_leakage(X, np.where(Y, "fraud", "ok"))
    assert name in assert_no_target_leakage(X, Y, allow=[name]).unchecked[0]


def test_the_evidence_says_how_but_shows_no_value():
    X = pd.DataFrame({"closed": np.where(MOST, np.nan, AMOUNT), "card": np.where(Y, "4242", "5353")})
    with pytest.raises(AssertionError) as failure:
        assert_no_target_leakage(X, Y)
    assert "column 'card' alone finds 40 of the 40 rows of the class True" in str(failure.value)
    assert "the gaps in column 'closed' alone find 32 of the 40 rows" in str(failure.value)
    assert "4242" not in str(failure.value)


@pytest.mark.parametrize("container", [np.asarray, np.ndarray.tolist, csr_matrix, pd.DataFrame, pl.DataFrame])
def test_any_container(container):
    X = np.column_stack([AMOUNT, GIVEAWAYS["a refund"]])
    with pytest.raises(AssertionError, match=r"column (1|'column_1') alone finds 32 of"):
        assert_no_target_leakage(container(X), Y)
    assert_no_target_leakage(container(X[:, :1]), Y)


def test_a_word_of_a_large_vocabulary():
    words = csr_matrix((np.ones(ROWS), (np.arange(ROWS), np.where(MOST, 77_777, SERIAL))), shape=(ROWS, 100_000))
    with pytest.raises(AssertionError, match="column 77777 alone finds 32"):
        assert_no_target_leakage(words, Y)
    assert assert_no_target_leakage(words, Y, allow=[77_777]).summary == "no column gives the label away"


def test_a_column_that_only_recognises_patients_passes_with_groups():
    patient = np.arange(ROWS) // 10
    X, y = pd.DataFrame({"height": AMOUNT[patient]}), patient < 20
    with pytest.raises(AssertionError, match="groups="):
        assert_no_target_leakage(X, y)
    assert_no_target_leakage(X, y, groups=patient)
    with pytest.raises(AssertionError, match="'ward'"):
        assert_no_target_leakage(X.assign(ward=y), y, groups=patient)


def test_every_rare_class_is_tried():
    y = np.repeat(["a", "b", "c", "d"], [1500, 400, 98, 2])
    X = np.column_stack([AMOUNT, y == "b"])
    with pytest.raises(AssertionError, match=r"(?s)of the class 'b'.*not checked: the class 'd' has too few rows"):
        assert_no_target_leakage(X, y)
    assert_no_target_leakage(X, y, positive="c")


def test_luck_among_many_columns_is_not_called_a_leak():
    y = np.arange(12) < 5
    X = np.column_stack([y, np.random.default_rng(0).normal(size=(12, 200))])
    with pytest.raises(AssertionError, match="column 0"):
        assert_no_target_leakage(X[:, :2], y)
    with pytest.raises(ValueError, match="too few rows to tell"):
        assert_no_target_leakage(X, y)


@pytest.mark.parametrize(
    ("X", "y", "allow", "message"),
    [
        (HONEST, Y, ["strnog"], "allow names 'strnog'"),
        (HONEST[["strong"]], Y, "strong", "no columns to check"),
        (HONEST, Y[1:], [], "unequal lengths"),
        (HONEST, np.arange(ROWS) < 4, [], "too few rows"),
        (HONEST, AMOUNT, [], "continuous"),
        (HONEST, pd.Series(Y)[::-1], [], "index"),
        (np.zeros((ROWS, 2, 2)), Y, [], "rows and columns"),
    ],
)
def test_input_that_cannot_be_judged(X, y, allow, message):
    with pytest.raises(ValueError, match=message):
        assert_no_target_leakage(X, y, allow=allow)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 12), min_size=30, max_size=30))
def test_alerts_equal_brute_force(cells):
    column, actual = np.array(cells, float), np.arange(30) % 3 == 0
    folds, flagged = make_folds(5, column, actual), np.zeros(30, bool)
    for train, test in folds:
        labels = {value: actual[train][column[train] == value] for value in sorted(set(column[train]))}
        values = list(labels)
        for row in test:
            at = values.index(min(values, key=lambda value: (abs(value - column[row]), -value)))
            beside = [labels[values[near]].mean() if 0 <= near < len(values) else 0 for near in (at - 1, at + 1)]
            votes = [*labels[values[at]], *beside]
            may_be = labels[values[at]].any() or len(labels[values[at]]) == 1
            flagged[row] = may_be and 2 * sum(votes) >= len(votes)
    alerts = alerts_out_of_fold(column, actual, folds)
    assert alerts[:2] == ((flagged & actual).sum(), (flagged & ~actual).sum())
    assert alerts.mcc == pytest.approx(matthews_corrcoef(actual, flagged))
