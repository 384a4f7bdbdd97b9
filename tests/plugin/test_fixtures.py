import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from pytest_imbalance import cross_evaluate, evaluate


@settings(derandomize=True, max_examples=40, deadline=None)
@given(rows=st.integers(500, 3000), share=st.floats(0.01, 0.5), seed=st.integers(0, 99))
def test_parts_are_stratified_disjoint_and_complete(imbalanced_data, rows, share, seed):
    data = imbalanced_data(rows, share, random_state=seed)
    assert data.y.sum() == round(rows * share)
    for (X, y), size in zip(data, (0.6, 0.2, 0.2), strict=True):
        assert abs(y.sum() - size * data.y.sum()) <= 1
        assert abs(len(X) - size * rows) <= 2
    together = np.concatenate([np.column_stack(part) for part in data])
    assert np.array_equal(np.unique(together, axis=0), np.unique(np.column_stack([data.X, data.y]), axis=0))
    assert len(together) == rows


def test_data_is_seeded_and_each_call_has_its_own_copy(imbalanced_data):
    first = imbalanced_data()
    assert np.array_equal(first.X_test, imbalanced_data().X_test)
    assert not np.array_equal(first.X_test, imbalanced_data(random_state=1).X_test)
    first.X_train[:] = 0
    assert imbalanced_data().X_train.all()


def test_a_model_learns_it_and_carries_over_to_another_seed(imbalanced_data):
    labels = ("ok", "fraud")
    model = LogisticRegression().fit(*imbalanced_data(labels=labels).train)
    other = imbalanced_data(labels=labels, random_state=7)
    result = evaluate(model, other.X, other.y)
    assert result.positive == "fraud"
    assert 0.7 < result.pr_auc < 0.95


def test_no_separation_is_noise(imbalanced_data):
    data = imbalanced_data(10_000, 0.2, class_sep=0, validation_size=0, test_size=0.5)
    assert len(data.y_val) == 0
    assert evaluate(LogisticRegression().fit(*data.train), *data.test).roc_auc == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"minority_share": 5}, "minority_share"),
        ({"minority_share": 0}, "minority_share"),
        ({"n_samples": 100, "minority_share": 0.02}, "class of 2 rows is too small"),
        ({"test_size": 0.8}, "leave some for training"),
        ({"labels": (1, 1)}, "two different"),
        ({"n_features": 0}, "n_features"),
        ({"n_samples": 0.05}, "whole number"),
        ({"random_state": None}, "whole number"),
    ],
)
def test_impossible_requests_name_the_cause(imbalanced_data, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        imbalanced_data(**arguments)


def test_stratified_cv_gives_the_folds_of_cv_5_every_time(imbalanced_data, stratified_cv):
    data = imbalanced_data(400)
    assert [data.y[test].sum() for _, test in stratified_cv.split(data.X, data.y)] == [4] * 5
    scores = {cross_evaluate(LogisticRegression(), data.X, data.y, cv=cv).pr_auc for cv in (stratified_cv,) * 2 + (5,)}
    assert len(scores) == 1
