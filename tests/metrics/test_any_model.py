"""Many labels, absent classes, tensors, native boosters and functions."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn import metrics as sk
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.tree import DecisionTreeClassifier

from pytest_imbalance import (
    assert_better,
    assert_metrics,
    assert_minority_recall,
    assert_pr_auc_over_baseline,
    choose_threshold,
    cross_evaluate,
    evaluate,
    evaluate_predictions,
)
from tests.metrics.samples import failure, features, three_classes

RANDOM = np.random.default_rng(0)
TAGS = (RANDOM.random((600, 3)) < [0.3, 0.1, 0.05]).astype(int)
LOGITS = RANDOM.normal(size=TAGS.shape) + TAGS * [5, 1, 5] - 2.5
X, Y = features()
X3, Y3 = three_classes()
CODES = np.unique(Y3, return_inverse=True)[1]
MODEL3 = LogisticRegression().fit(X3, CODES)


def spread(matrix):
    return pytest.importorskip("dask.array").from_array(matrix, chunks=250)


@pytest.mark.parametrize("container", [np.asarray, np.ndarray.tolist, sparse.csr_matrix, pd.DataFrame, spread])
def test_a_gate_holds_for_each_of_many_labels(container):
    result = evaluate_predictions(container(TAGS), y_score=LOGITS, logits=True, threshold=0.5)
    assert [part.recall for part in result.per_class.values()] == list(sk.recall_score(TAGS, LOGITS > 0, average=None))
    assert result.metric("macro_pr_auc") == pytest.approx(sk.average_precision_score(TAGS, LOGITS))
    assert failure(assert_minority_recall, result, 0.8).startswith("label 1: recall")
    assert len(assert_pr_auc_over_baseline(result).checks) == 6 and "pr_auc" in str(result)


def test_named_labels_are_matched_by_name():
    truth, said = (pd.DataFrame(one, columns=["spam", "abuse", "fraud"]) for one in (TAGS, LOGITS > 0))
    score = pd.DataFrame(expit(LOGITS), columns=truth.columns)
    result = evaluate_predictions(truth, y_pred=said.iloc[:, ::-1], y_score=score.iloc[:, [1, 2, 0]])
    alone = evaluate_predictions(truth["abuse"], y_pred=said["abuse"], y_score=score["abuse"])
    assert result.per_class["abuse"].metrics() == pytest.approx(alone.metrics())
    assert assert_minority_recall(evaluate_predictions(truth, y_pred=said, positive="fraud"), 0.9).passed
    assert choose_threshold(result.per_class["abuse"]) == choose_threshold(alone)
    assert assert_better(result, evaluate_predictions(truth, y_score=score[::-1].to_numpy())).passed
    assert result.predictions()["score_fraud"].tolist() == score["fraud"].tolist()


@pytest.mark.parametrize(
    "wrap", [OneVsRestClassifier, MultiOutputClassifier, lambda _: DecisionTreeClassifier(max_depth=3)]
)
def test_models_of_many_labels(wrap):
    model = wrap(LogisticRegression()).fit(LOGITS, TAGS)
    result = evaluate(model, LOGITS, TAGS)
    assert result.metric("macro_f1") == pytest.approx(sk.f1_score(TAGS, model.predict(LOGITS), average="macro"))
    assert result.per_class[2].roc_auc > 0.9 and cross_evaluate(model, LOGITS, TAGS, cv=2).per_class[2].roc_auc > 0.9


@pytest.mark.parametrize("container", [np.asarray, spread])
def test_one_hot_rows_are_classes(container):
    expected, one_hot = str(evaluate(MODEL3, X3, CODES)), np.eye(3)[CODES]
    for predicted in (MODEL3.predict(X3), np.eye(3)[MODEL3.predict(X3)]):
        assert (
            str(evaluate_predictions(container(one_hot), y_pred=predicted, y_score=MODEL3.predict_proba(X3)))
            == expected
        )
    assert evaluate(MODEL3, X3, pd.get_dummies(Y3)).per_class["b"].f1 == evaluate(MODEL3, X3, CODES).per_class[1].f1


@pytest.mark.parametrize("absent", [0, 1, 2, 3])
@pytest.mark.parametrize("way", ["model", "function", "predictions", "one-hot", "frame", "dask"])
def test_a_class_that_is_absent_from_the_rows(absent, way):
    y = np.repeat(np.arange(4), [200, 90, 40, 20])
    X = RANDOM.normal(size=(len(y), 4)) + 3 * np.eye(4)[y]
    model, X, y = LogisticRegression().fit(X, y), X[y != absent], y[y != absent]
    risk, predicted, names = model.predict_proba(X), model.predict(X), np.array(list("abcd"))
    result = {
        "model": lambda: evaluate(model, X, y),
        "function": lambda: evaluate(model.decision_function, X, y, logits=True),
        "predictions": lambda: evaluate_predictions(y, y_pred=predicted, y_score=risk),
        "one-hot": lambda: evaluate_predictions(np.eye(4)[y], y_pred=predicted, y_score=risk),
        "frame": lambda: evaluate_predictions(
            names[y], y_pred=names[predicted], y_score=pd.DataFrame(risk, None, names)
        ),
        "dask": lambda: evaluate_predictions(spread(y), y_pred=predicted, y_score=risk),
    }[way]()
    present, name = np.unique(y), names[absent] if way == "frame" else absent
    assert result.balanced_accuracy == pytest.approx(sk.recall_score(y, predicted, labels=present, average="macro"))
    assert (result.mcc, result.accuracy) == pytest.approx((sk.matthews_corrcoef(y, predicted), np.mean(y == predicted)))
    assert result.pr_auc == pytest.approx(sk.average_precision_score(y == present[-1], risk[:, present[-1]]))
    with pytest.raises(ValueError, match=f"class {name}.*min_positives=1"):
        assert_minority_recall(result, 0.5)
    for verdict in (
        assert_minority_recall(result, 0.5, min_positives=1),
        assert_metrics(result, at_least={"macro_f1": 0.5}),
    ):
        assert verdict.unchecked == (f"class {name} has 0 positives, fewer than 1",)


def test_min_positives_lets_small_classes_off_only_without_segments_and_never_all():
    predicted = np.where(Y3 == "c", "a", Y3)
    assert (
        "class c"
        in assert_minority_recall(evaluate_predictions(Y3, y_pred=predicted), 1, min_positives=61).unchecked[0]
    )
    failure(
        assert_minority_recall, evaluate_predictions(Y3, y_pred=predicted, segments=X3[:, 0] > 0), 1, min_positives=61
    )
    with pytest.raises(ValueError, match="every class"):
        assert_minority_recall(evaluate_predictions(Y3, y_pred=predicted), 1, min_positives=1000)


def test_a_class_with_fewer_rows_than_folds():
    y = np.where(np.arange(len(Y3)) < 2, "d", Y3)
    assert cross_evaluate(LogisticRegression(), X3, y, train_score=False).per_class["d"].n_positives == 2


class Tensor:
    """Refuses NumPy as PyTorch's does, while it has gradients or is in bfloat16."""

    def __init__(self, values, has_gradient=True, size=2):
        self.values, self.has_gradient, self.size, self.shape = values, has_gradient, size, np.shape(values)

    def __array__(self, *_, **__):
        raise RuntimeError("call detach")

    def detach(self):
        return Tensor(self.values, False, self.size)

    def float(self):
        return Tensor(self.values, self.has_gradient, 4)

    def numpy(self):
        assert not self.has_gradient and self.size > 2
        return np.asarray(self.values)

    def cpu(self):
        return self

    def is_floating_point(self):
        return True

    def element_size(self):
        return self.size


def test_tensors_as_they_come():
    logits = MODEL3.decision_function(X3)
    expected = pytest.approx(evaluate(MODEL3, X3, CODES).pr_auc)
    assert evaluate_predictions(Tensor(CODES), y_score=Tensor(logits), logits=True).pr_auc == expected
    assert (
        evaluate_predictions(list(map(Tensor, CODES)), y_score=list(map(Tensor, logits)), logits=True).pr_auc
        == expected
    )
    assert evaluate(lambda _: Tensor(logits), Tensor(X3), Tensor(CODES), logits=True).pr_auc == expected
    with pytest.raises(ValueError, match="logits="):
        evaluate(lambda _: Tensor(logits), X3, CODES)


def train(library, X, y):
    many = {"num_class": 3} if y.max() > 1 else {}
    if library == "xgboost":
        xgboost = pytest.importorskip("xgboost")
        settings = {"objective": "multi:softprob" if many else "binary:logistic", "nthread": 1, **many}
        booster = xgboost.train(settings, xgboost.DMatrix(X, y), 3)
        return booster, booster.predict(xgboost.DMatrix(X))
    lightgbm = pytest.importorskip("lightgbm")
    settings = {"objective": "multiclass" if many else "binary", "verbose": -1, "num_threads": 1, **many}
    booster = lightgbm.train(settings, lightgbm.Dataset(X, y), 3)
    return booster, booster.predict(X)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_native_boosters(library):
    for y in (Y, 1 - Y):
        booster, score = train(library, X, y)
        assert evaluate(booster, X, y).roc_auc == pytest.approx(sk.roc_auc_score(y, score))
    with pytest.raises(ValueError, match="threshold="):
        _ = evaluate(booster, X, y).recall
    assert evaluate(booster, X, y, threshold=0.2).recall == np.mean(score[y == 0] <= 0.8)
    booster, score = train(library, X3, CODES)
    assert evaluate(booster, X3, CODES).accuracy == np.mean(score.argmax(axis=1) == CODES)


def test_functions_return_scores_or_labels():
    model, regressor = LogisticRegression().fit(X, Y), LinearRegression().fit(X, Y)
    expected = evaluate(model, X, Y)
    for function in (model.predict_proba, model.decision_function, lambda X: model.predict_proba(X)[:, 1:].tolist()):
        assert evaluate(function, X, Y).pr_auc == expected.pr_auc
    assert evaluate(model.decision_function, X, Y, logits=True).brier == pytest.approx(expected.brier)
    assert evaluate(model.predict, X, Y).confusion == expected.confusion
    with pytest.raises(ValueError, match="positive="):
        evaluate(model.decision_function, X, 1 - Y)
    with pytest.raises(ValueError, match=r"such as model\.predict"):
        evaluate(regressor, X, Y)
    with pytest.raises(ValueError, match="look like labels"):
        evaluate(lambda X: 1 - 2 * model.predict(X), X, Y)
    assert evaluate(regressor.predict, X, Y).roc_auc > 0.9
