"""Leaks whose metric, model or resampling is none of scikit-learn's, and the sound code that looks most like them."""

import copy
import pickle
import random
import sys
import weakref

import lightgbm
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import xgboost
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import TomekLinks
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectFromModel, SelectKBest
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import accuracy_score, adjusted_rand_score, f1_score, r2_score, roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, PredefinedSplit, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import shuffle

from pytest_imbalance import evaluate, watch_leaks

XGB, LGB = {"nthread": 1}, {"verbose": -1, "num_threads": 1}


def noise(rows=600, positives=90):
    generator = np.random.default_rng(0)
    return generator.normal(size=(rows, 4)), generator.permutation(np.arange(rows) < positives).astype(int)


def frame():
    X, y = noise()
    return pd.DataFrame(X, columns=list("abcd")).assign(sex=X[:, 0] > 0, label=y)


def split(*arrays):
    return train_test_split(*(arrays or noise()), random_state=0)


def fit(X, y):
    return DecisionTreeClassifier(random_state=0).fit(X, y)


def hold_out(X, y):
    a, b, c, d = split(X, y)
    fit(a, c).score(b, d)


def slice_by_hand(X, y):
    X, y = shuffle(X, y, random_state=0)
    cut = len(y) * 3 // 4
    fit(X[:cut], y[:cut]).score(X[cut:], y[cut:])


def freeze(model):
    return pytest.importorskip("sklearn.frozen").FrozenEstimator(model)


class Centroids:
    def fit(self, X, y):
        self.direction = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)
        return self

    def predict(self, X):
        return X @ self.direction > 0


class SplitsForItself:
    def fit(self, X, y):
        a, self.b, c, self.d = split(X, y)
        self.model = fit(a, c)
        return self

    def predict(self, X):
        return self.model.predict(X)


class AddsAColumn(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        return self

    def transform(self, X):
        return np.c_[X, np.exp(X[:, 0])]


class HandsLabelsOn(AddsAColumn):
    def fit(self, X, y=None):
        self.scaler_ = StandardScaler().fit(X, y)
        return self


class LearnsFromLabels(AddsAColumn):
    def fit(self, X, y=None):
        self.mean_ = X[y == 1].mean()
        return self


def xgb(X, y, **options):
    return xgboost.train(XGB, xgboost.DMatrix(X, y), 2, **options)


def xgb_classifier(X, y):
    return xgboost.XGBClassifier(n_estimators=2, n_jobs=1).fit(X, y)


def as_function(model):
    return lambda rows: model.predict_proba(rows)[:, 1]


def saved_booster(X, y, path):
    lightgbm.train(LGB, lightgbm.Dataset(X, y), 2).save_model(path)
    return lightgbm.Booster(model_file=path)


# Each is given the rows to fit on, and a held-out part to score.
SCORES = {
    "a metric by hand": lambda X, y, b, d, _: (fit(X, y).predict(b) == d).mean(),
    "a mean of two models": lambda X, y, b, d, _: roc_auc_score(
        d, fit(X, y).predict_proba(b)[:, 1] + LogisticRegression().fit(X, y).predict_proba(b)[:, 1]
    ),
    "a function": lambda X, y, b, d, _: evaluate(as_function(LogisticRegression().fit(X, y)), b, d),
    "a pickled model": lambda X, y, b, d, _: pickle.loads(pickle.dumps(fit(X, y))).score(b, d),
    "a copy": lambda X, y, b, d, _: copy.deepcopy(fit(X, y)).score(b, d),
    "a saved booster": lambda X, y, b, d, folder: roc_auc_score(d, saved_booster(X, y, folder / "model").predict(b)),
    "a wrapper's booster": lambda X, y, b, d, _: xgb_classifier(X, y).get_booster().predict(xgboost.DMatrix(b)),
    "a booster's eval": lambda X, y, b, d, _: xgb(X, y).eval(xgboost.DMatrix(b, d)),
    "the user's own class": lambda X, y, b, d, _: f1_score(d, Centroids().fit(X, y).predict(b)),
    "statsmodels": lambda X, y, b, d, _: roc_auc_score(d, sm.Logit(y, X).fit(disp=0).predict(b)),
    "each part scaled for itself": lambda X, y, b, d, _: fit(X / X.std(), y).score(b / b.std(), d),
    "a pipeline's last step": lambda X, y, b, d, _: (
        model := make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)
    )[-1].score(model[0].transform(b), d),
    "a frozen model, calibrated": lambda X, y, b, d, _: (
        CalibratedClassifierCV(freeze(fit(X, y))).fit(X[:99] + 1, y[:99]).score(b, d)
    ),
    "a frozen model in folds": lambda X, y, b, d, _: cross_val_score(freeze(fit(X, y)), b, d),
    "a regression on logarithms": lambda X, y, b, d, _: r2_score(
        np.exp(b[:, 0]), np.exp(DecisionTreeRegressor().fit(X, X[:, 0]).predict(b))
    ),
}


@pytest.mark.parametrize("case", SCORES)
def test_a_fit_on_both_parts_fails_however_it_is_scored(case, tmp_path):
    with watch_leaks() as watch:
        a, b, c, d = split()
        SCORES[case](a, c, b, d, tmp_path)
    assert watch.verdict.summary.startswith("no leak")
    with pytest.raises(AssertionError, match="IMB108"), watch_leaks():
        SCORES[case](*noise(), *split()[1::2], tmp_path)


def in_folds(train):
    X, y = noise()
    for fitted, scored in KFold(3, shuffle=True, random_state=0).split(X):
        roc_auc_score(y[scored], train(X[fitted], y[fitted])(X[scored]))


def growing_forest():
    model = RandomForestClassifier(1, warm_start=True)
    in_folds(lambda X, y: model.set_params(n_estimators=model.n_estimators + 1).fit(X, y).predict)


def continued_booster():
    boosters = [None]
    in_folds(lambda X, y: boosters.append(xgb(X, y, xgb_model=boosters[-1])) or boosters[-1].inplace_predict)


def columns_of_a_split_frame(fitted_on, label="label"):
    rows = frame()
    train, test = split(rows)
    fitted = rows if fitted_on == "all" else train
    fit(fitted[["b", "c"]], fitted[label]).predict(test[["b", "c"]])


def overlap(rows, order=slice(None)):
    X, y = noise()
    fit(X[: 450 + rows], y[: 450 + rows]).score(X[450:][order], y[450:][order])


def a_few_test_rows_added():
    a, b, c, d = split()
    fit(np.r_[a, b[7:9]], np.r_[c, d[7:9]]).score(b, d)


def swapped_arguments():
    X, y = noise()
    accuracy_score(LogisticRegression().fit(X[:500], y[:500]).predict(X[400:]), y[400:])


def thin(choose, score=hold_out):
    def load():
        X, y = noise()
        kept = np.r_[np.flatnonzero(y), choose(np.flatnonzero(y == 0))]
        return X[kept], y[kept]

    score(*load())


def thin_a_local_table(score):
    X, y = noise()
    kept = (y == 1) | (np.arange(600) % 4 == 0)
    score(X[kept], y[kept])


def thin_by_index():
    def load():
        rows = frame()
        return rows.loc[rows.index[rows.label == 1].union(rows.label[rows.label == 0].sample(200).index)]

    hold_out((rows := load())[["a", "b"]], rows.label)


def interpolate(X, y):
    rare, generator = X[y == 1], np.random.default_rng(0)
    nearest = np.linalg.norm(rare[:, None] - rare, axis=2).argsort(axis=1)[:, 1]
    start = generator.integers(len(rare), size=200)
    new = rare[start] + generator.random((200, 1)) * (rare[nearest[start]] - rare[start])
    return np.r_[X, new], np.r_[y, np.ones(200, int)]


def thin_and_drop_outliers():
    rows = frame().sample(frac=1, random_state=0)
    even = pd.concat([rows[rows.label == 1], rows[rows.label == 0][:90]])
    even = even[even.a.abs() < 2]
    hold_out(even[["a", "b"]], even.label)


def draw_each_class_then_cube():
    rows = frame()
    rows = pd.concat([rows[rows.label == 1].sample(70), rows[rows.label == 0].sample(150)])
    hold_out(rows[["a", "b"]] ** 3, rows.label)


def enrich_by_a_filter(choose):
    """The chosen rows are far richer by nature. `X` lacks the column that chose them."""
    generator = np.random.default_rng(0)
    rows = pd.DataFrame(generator.normal(size=(3000, 3)), columns=list("abc"))
    rows["shop"], rows["note"] = generator.integers(100, size=3000), rows.c.where(generator.random(3000) < 0.12)
    chosen = choose(rows)
    rows["label"] = (generator.random(3000) < np.where(chosen, 0.5, 0.02)).astype(int)
    X, y = rows[["a", "b"]], rows.label
    hold_out(X[chosen], y[chosen])


def restore_an_even_set():
    X, y = (each[50:] for each in load_iris(return_X_y=True))
    RandomOverSampler().fit_resample(X[:60], y[:60])
    hold_out(np.log(X), y)


def thin_among_twins(all_rows):
    """A third of the common rows have a twin, and no rare one has."""
    X, y = noise(3000, 120)
    X[np.flatnonzero(y == 0)[:500]] = X[np.flatnonzero(y == 0)[500:1000]]
    a, b, c, d = split(X, y)
    X, y = (X, y) if all_rows else (a, c)
    kept = np.r_[np.flatnonzero(y), np.random.default_rng(0).choice(np.flatnonzero(y == 0), 300, replace=False)]
    fit(X[kept], y[kept]).score(b, d)


class Risk(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        self.risk_ = dict(zip(X[:, 0], y, strict=True))
        return self

    def transform(self, X):
        return np.column_stack([X, [self.risk_.get(value, 0) for value in X[:, 0]]])


def encode_distinct_values_in_folds():
    """Most rows are given a zero, in the fold that trains on them and in the one that holds them out."""
    X, y = noise()
    for train, test in KFold(3).split(X):
        encoder = Risk().fit(X[train], y[train])
        fit(encoder.transform(X[train]), y[train]).score(encoder.transform(X[test]), y[test])


def copies_under_new_ids():
    rows = frame()
    rows = pd.concat([rows, *[rows[rows.label == 1]] * 3], ignore_index=True).reset_index()
    hold_out(rows[["index", "a", "b"]], rows.label)


def smote_then(change, score):
    X, y = SMOTE(random_state=0).fit_resample(*noise())
    score(*change(X, y))


def scale_and_filter(X, y):
    return X[X[:, 0] < 2] * 3 + 1, y[X[:, 0] < 2]


def slices_of_a_container():
    rows = xgboost.DMatrix(*SMOTE().fit_resample(*noise()))
    xgboost.train(XGB, rows.slice(np.arange(0, 1000, 2)), 1).predict(rows.slice(np.arange(1, 1000, 2)))


def out_of_bag(then):
    a, b, c, d = split()
    model = RandomForestClassifier(25, oob_score=True, max_depth=1).fit(*SMOTE().fit_resample(a, c))
    model.score(b, d)
    then(model)


def transform_then_cross_validate(transformer):
    X, y = noise()
    cross_val_score(LogisticRegression(), transformer.fit_transform(X, y), y, cv=2)


def select_by_a_fitted_model():
    X, y = noise()
    hold_out(SelectFromModel(fit(X, y), prefit=True).transform(X), y)


LEAKS = {
    "IMB101": {
        "thinned and sliced by hand": lambda: thin_a_local_table(slice_by_hand),
        "balanced and sliced by hand": lambda: thin(lambda rows: np.random.choice(rows, 90, False), slice_by_hand),
        "some columns, sliced": lambda: smote_then(lambda X, y: (X[:, :1], y), slice_by_hand),
        "scaled, filtered and sliced": lambda: smote_then(scale_and_filter, slice_by_hand),
        "slices of a container": slices_of_a_container,
        "thinned by a RandomState": lambda: thin(lambda rows: np.random.RandomState(0).choice(rows, 222, False)),
        "thinned by Python's random": lambda: thin(lambda rows: random.sample(rows.tolist(), 222)),
        "thinned from a local table": lambda: thin_a_local_table(hold_out),
        "thinned by a series's index": thin_by_index,
        "interpolated by hand": lambda: hold_out(*interpolate(*noise())),
        "thinned, then rid of outliers": thin_and_drop_outliers,
        "each class drawn, then cubed": draw_each_class_then_cube,
        "shuffled and cubed": lambda: smote_then(lambda X, y: shuffle(X**3, y), hold_out),
        "all rows thinned, among twins": lambda: thin_among_twins(all_rows=True),
        "copies under new ids": copies_under_new_ids,
        "scaled and filtered": lambda: smote_then(scale_and_filter, hold_out),
    },
    "IMB102": {
        "predefined folds": lambda: predefined_folds(SMOTE().fit_resample),
        "an out-of-bag score beside an honest one": lambda: out_of_bag(lambda model: model.oob_score_),
    },
    "IMB107": {
        "a selector, then another split": lambda: select_then_split_again(1),
        "a selector around a fitted model": select_by_a_fitted_model,
    },
    "IMB111": {"the user's own encoder": lambda: transform_then_cross_validate(LearnsFromLabels())},
    "IMB108": {
        "a forest that grows across folds": growing_forest,
        "a booster that is continued": continued_booster,
        "batches across folds": lambda: in_folds(
            lambda X, y, model=SGDClassifier(): model.partial_fit(X, y, [0, 1]).decision_function  # noqa: B008
        ),
        "columns of a split frame": lambda: columns_of_a_split_frame("all"),
        "slices that share three rows": lambda: overlap(3),
        "twelve shared rows": lambda: overlap(12, slice(None, None, -1)),
        "two test rows added": a_few_test_rows_added,
        "swapped arguments": swapped_arguments,
    },
}


@pytest.mark.parametrize(("code", "case"), [(code, case) for code in LEAKS for case in LEAKS[code]])
def test_a_leak_is_found_and_named(code, case):
    with pytest.raises(AssertionError, match=rf"(?s)^leak: .*\n  {code} "), watch_leaks():
        LEAKS[code][case]()


def refit_then_predict(test):
    a, b, c, d = split()
    test(fit(a, c), b, d)
    fit(*noise()).predict(b)


def guessed_labels(score):
    a, b, c, d = split()
    score(fit(np.r_[a, b], np.r_[c, b[:, 0] > 1]), b, d)


def surrogate():
    _, b, _, _ = split()
    fit(b, b[:, 0] > 0).score(b, b[:, 0] > 0)


def halves_change_places():
    a, b, c, d = train_test_split(*noise(), test_size=0.5)
    model = fit(b, d)
    model.score(b, d), model.score(a, c)


def predict_in_chunks():
    model = fit(*(rows := noise()))
    for _, chunk in KFold(3).split(rows[0]):
        model.predict(rows[0][chunk])


def several_saved_models():
    a, b, c, d = split()
    saved = [pickle.dumps(model) for model in (fit(*noise()), fit(a, c))]
    pickle.loads(saved[1]).score(b, d)


def resample_a_slice(resample, positives=90, change=np.asarray):
    X, y = noise(positives=positives)
    rows, labels = shuffle(*resample(X[:450], y[:450]), random_state=0)
    fit(change(rows), labels).score(change(X[450:]), y[450:])


def balance(X, y):
    kept = np.r_[np.flatnonzero(y), np.random.choice(np.flatnonzero(y == 0), y.sum(), replace=False)]
    return X[kept], y[kept]


def leave_one_out():
    X, y = noise(40, 12)
    for train, test in KFold(40).split(X):
        fit(*RandomOverSampler(random_state=0).fit_resample(X[train], y[train])).predict(X[test])


def two_whole_classes():
    X, y = load_iris(return_X_y=True)
    is_setosa = y == 0
    hold_out(X[y < 2], is_setosa[y < 2])


def real_positives_appended():
    X, y = noise(700)
    hold_out(X, np.r_[y[:600], np.ones(100, int)])


def two_selectors_agree():
    X, y = noise()
    X[:, 0] += 3 * y
    SelectKBest(k=1).fit(X, y)
    a, b, c, d = split(X, y)
    selector = SelectKBest(k=1).fit(a, c)
    fit(selector.transform(a), c).score(selector.transform(b), d)


def a_wrapper_that_splits():
    split()
    model = SplitsForItself().fit(*noise())
    f1_score(model.d, model.predict(model.b))


def two_models_agree():
    a, b, c, _ = split()
    accuracy_score(fit(a, c).predict(b), fit(*noise()).predict(b))


def select_in_each_fold():
    X, y = noise()
    X[:, 0] += 3 * y
    for train, test in KFold(4).split(X):
        kept = SelectKBest(k=1).fit(X[train], y[train]).get_support()
        fit(X[train][:, kept], y[train]).score(X[test][:, kept], y[test])


def select_then_split_again(seed):
    a, _, c, _ = train_test_split(*(rows := noise()), random_state=seed)
    hold_out(SelectKBest(k=2).fit(a, c).transform(rows[0]), rows[1])


def equal_rows_of_one_group():
    X, y = noise()
    group = np.repeat(np.arange(600), 1 + 4 * y)
    cross_val_score(LogisticRegression(), X[group], y[group], groups=group, cv=GroupKFold(2))
    list(GroupKFold(2).split(X[group], y[group], group))


def filter_on_a_category():
    rows = frame().assign(is_transfer=lambda rows: (rows.label == 1) | (rows.index % 5 == 0))
    hold_out(rows[rows.is_transfer][["a", "b"]], rows[rows.is_transfer].label)


def predefined_folds(change):
    a, b, c, d = split()
    (a, c), (b, d) = SMOTE().fit_resample(a, c), change(b, d)
    cross_val_score(LogisticRegression(), np.r_[a, b], np.r_[c, d], cv=PredefinedSplit([-1] * len(c) + [0] * len(d)))


SOUND = {
    "two models that are compared": two_models_agree,
    "a selector in each fold": select_in_each_fold,
    "a selector, then the same split": lambda: select_then_split_again(0),
    "equal rows of one group": equal_rows_of_one_group,
    "a filter on a category": filter_on_a_category,
    "predefined folds that score real rows": lambda: predefined_folds(lambda *rows: rows),
    "a refit after a score": lambda: refit_then_predict(lambda model, b, d: model.score(b, d)),
    "a refit after a prediction": lambda: refit_then_predict(lambda model, b, _: model.predict(b)),
    "guessed labels, scored": lambda: guessed_labels(lambda model, b, d: model.score(b, d)),
    "guessed labels, predicted": lambda: guessed_labels(lambda model, b, _: model.predict(b)),
    "a surrogate": surrogate,
    "halves that change places": halves_change_places,
    "a prediction in chunks": predict_in_chunks,
    "several saved models": several_saved_models,
    "columns of a split frame": lambda: columns_of_a_split_frame("train"),
    "a model of another column": lambda: columns_of_a_split_frame("all", "sex"),
    "a clusterer that is given labels": lambda: adjusted_rand_score(
        split()[3], make_pipeline(KMeans(2, n_init=1)).fit(*noise()).predict(split()[1])
    ),
    "a linear model's warm start": lambda: in_folds(
        lambda X, y, model=LogisticRegression(warm_start=True): model.fit(X, y).predict  # noqa: B008
    ),
    "one shared row": lambda: overlap(1),
    "a few shared rows, in no order": lambda: overlap(5, slice(None, None, -1)),
    "a slice, mildly over-sampled": lambda: resample_a_slice(SMOTE(sampling_strategy=0.25).fit_resample),
    "a slice, cleaned": lambda: resample_a_slice(TomekLinks().fit_resample, 240),
    "a slice, over-sampled and scaled": lambda: resample_a_slice(SMOTE().fit_resample, 240, lambda X: 2 * X + 1),
    "a slice, balanced by hand": lambda: resample_a_slice(balance),
    "a slice, interpolated by hand": lambda: resample_a_slice(interpolate),
    "a sampler in leave-one-out": leave_one_out,
    "a filter on a value": lambda: enrich_by_a_filter(lambda rows: rows.c > 1.2),
    "a filter on both tails": lambda: enrich_by_a_filter(lambda rows: rows.c.abs() > 1.6),
    "a filter on some categories": lambda: enrich_by_a_filter(lambda rows: rows.shop % 8 == 3),
    "a filter on missing values": lambda: enrich_by_a_filter(lambda rows: rows.note.notna()),
    "a filter on a period": lambda: enrich_by_a_filter(lambda rows: rows.index > 2600),
    "an even set that a sampler restored": restore_an_even_set,
    "the training part thinned, among twins": lambda: thin_among_twins(all_rows=False),
    "an encoder that gives most rows a zero": encode_distinct_values_in_folds,
    "two whole classes": two_whole_classes,
    "real positives appended": real_positives_appended,
    "an out-of-bag score that is never read": lambda: out_of_bag(lambda model: model._repr_html_()),
    "a transformer that ignores y": lambda: transform_then_cross_validate(AddsAColumn()),
    "a transformer that hands y on": lambda: transform_then_cross_validate(HandsLabelsOn()),
    "two selectors that agree": two_selectors_agree,
    "a wrapper that splits": a_wrapper_that_splits,
}


@pytest.mark.parametrize("case", SOUND)
def test_sound_code_passes(case):
    with watch_leaks() as watch:
        SOUND[case]()
    assert watch.verdict.summary.startswith("no leak")


def test_a_resampling_that_was_not_seen_is_given_no_line():
    with (
        pytest.raises(AssertionError, match=r"an earlier resampling's output reached a split\s+used at"),
        watch_leaks(),
    ):
        thin_a_local_table(hold_out)


def test_a_random_state_stands_in_for_numpys_own():
    before = np.random.RandomState
    with watch_leaks():
        state = np.random.RandomState(0)
        assert isinstance(before(0), np.random.RandomState)
        assert type(pickle.loads(pickle.dumps(state))) is before
        assert not isinstance(state, type("Own", (np.random.RandomState,), {}))
        assert state.choice(np.arange(99), 5).tolist() == before(0).choice(99, 5).tolist()
    assert np.random.RandomState is before


@pytest.mark.parametrize("is_traced", [False, True])
def test_reading_a_functions_variables_neither_keeps_nor_loses_them(is_traced):
    def program():
        kept, freed = np.ones(3), np.ones(3)
        link = weakref.ref(freed)
        split()
        del freed
        return kept, link()

    def trace(*_):
        return trace

    outer = sys.gettrace()
    with watch_leaks():
        sys.settrace(trace if is_traced else outer)
        try:
            kept, freed = program()
        finally:
            sys.settrace(outer)
    assert kept.sum() == 3
    assert freed is None or is_traced  # a tracer makes a new copy
