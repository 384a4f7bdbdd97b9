"""Training scores that look like test scores, and the leaks that look most like them."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from joblib import Parallel, delayed
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, TargetEncoder
from sklearn.tree import DecisionTreeClassifier

from pytest_imbalance import watch_leaks

RANDOM = np.random.default_rng(0)
SEX, REGION = RANDOM.random(600) < 0.4, RANDOM.choice(4, 600, p=[0.55, 0.25, 0.19, 0.01])
X, y = np.c_[RANDOM.normal(size=(600, 4)), SEX], RANDOM.permutation(np.arange(600) < 100).astype(int)
MASK, ORDER = RANDOM.random(600) < 0.3, RANDOM.permutation(600)
REGIONS = [np.flatnonzero(region == REGION) for region in range(4)]


def fit(X=X, y=y):
    return DecisionTreeClassifier(random_state=0).fit(X, y)


def score_each(parts, model=None):
    model = model or fit()
    for part in parts:
        predicted = model.predict(X[part])
        accuracy_score(y[part], predicted)
        f1_score(y[part], predicted, zero_division=0)
    return model


def score_both(part):
    model = fit()
    model.score(X[part], y[part]), model.score(X[~part], y[~part])


def by_groupby():
    table = pd.DataFrame(X).add_prefix("x").assign(label=y)
    model = fit(table.iloc[:, :5], table.label)
    table.groupby(REGION).apply(lambda rows: model.score(rows.iloc[:, :5], rows.label))


def training_score_on_a_sample():
    _, X_small, _, y_small = train_test_split(X, y, test_size=0.3, stratify=y)
    f1_score(y_small, fit(X_small, y_small).predict(X_small))


def sample_of_resampled_rows(then_test):
    a, b, c, d = train_test_split(X, y, random_state=0)
    _rest, X_small, _labels, y_small = train_test_split(*SMOTE().fit_resample(a, c), test_size=0.3)
    model = fit(X_small, y_small)
    model.score(X_small, y_small)
    if then_test:
        model.score(b, d)


def sample_of_the_training_part(after_the_fit):
    a, b, c, d = train_test_split(X, y, random_state=0)
    model = fit(a, c) if after_the_fit else None
    _, X_small, _, y_small = train_test_split(a, c)
    model = model or fit(a, c)
    model.score(X_small, y_small), model.score(b, d)


def cut_after_the_fit():
    model = fit()
    _, X_test, _, y_test = train_test_split(X, y)
    model.score(X_test, y_test)


def fitted_on_the_wrong_part():
    _X_train, X_test, _y_train, y_test = train_test_split(X, y)
    fit(X_test, y_test).score(X_test, y_test)


def predict_all_then_slice(is_honest, method):
    a, _, c, d, _, rows = train_test_split(X, y, np.arange(600), random_state=0)
    model = fit(a, c) if is_honest else fit()
    predicted = model.predict(X) if method == "labels" else model.predict_proba(X)[:, 1]
    roc_auc_score(d, predicted[rows])


def step_before_a_search(step, then):
    a, b, c, d = train_test_split(X, y, random_state=0)
    model = make_pipeline(step, GridSearchCV(GaussianNB(), {}, cv=2)).fit(a, c)
    then(model, b, d)


def read_the_search(model, *_):
    return model[-1].best_score_


def fitted_in_a_worker(is_honest):
    def task(*rows):
        return {"model": fit(*rows)}

    a, b, c, d = train_test_split(X, y, random_state=0)
    results = Parallel(2)(delayed(task)(*rows) for rows in ((a, c), (X, y)))
    results[not is_honest]["model"].score(b, d)


def encode_then_slice(rows):
    shop = (ORDER // 6)[:, None]
    encoded = np.c_[X, TargetEncoder().fit(shop[rows], y[rows]).transform(shop)]
    fit(encoded[:450], y[:450]).score(encoded[450:], y[450:])


def held_out_rows_among_few_training_rows(shared):
    a, b, c, d = train_test_split(X, y, random_state=0)
    fit(np.r_[b[:shared], a[:100]], np.r_[d[:shared], c[:100]]).score(b, d)


SOUND = {
    "groups in a loop": lambda: score_each(REGIONS),
    "groups without the smallest": lambda: score_each(REGIONS[:3]),
    "groups of two kinds": lambda: score_each([MASK, ~MASK], score_each(REGIONS)),
    "groups of a frame": by_groupby,
    "groups of a sampler's input": lambda: score_each(REGIONS, fit(*SMOTE().fit_resample(X, y))),
    "a feature's categories": lambda: score_both(SEX),
    "one group, beside an honest score": lambda: score_each(REGIONS[1:2]).score(X + 1, y[::-1]),
    "a sample": training_score_on_a_sample,
    "a sample of resampled rows": lambda: sample_of_resampled_rows(then_test=True),
    "a sample of the training part": lambda: sample_of_the_training_part(after_the_fit=True),
    "sliced labels": lambda: predict_all_then_slice(True, "labels"),
    "sliced scores": lambda: predict_all_then_slice(True, "scores"),
    "a scaler before a search": lambda: step_before_a_search(StandardScaler(), read_the_search),
    "a selector before a search, and a test": lambda: step_before_a_search(
        SelectKBest(k=2), lambda model, b, d: (read_the_search(model), model.score(b, d))
    ),
    "a selector before a search, in folds": lambda: step_before_a_search(SelectKBest(k=2), cross_val_score),
    "a model from a worker": lambda: fitted_in_a_worker(True),
    "an encoder of the first slice": lambda: encode_then_slice(slice(450)),
    "two shared rows": lambda: held_out_rows_among_few_training_rows(2),
}
LEAKS = {
    "IMB101": {"a sample of resampled rows, and no test": lambda: sample_of_resampled_rows(then_test=False)},
    "IMB107": {
        "a selector before a search": lambda: step_before_a_search(SelectKBest(k=2), read_the_search),
        "an encoder of all rows": lambda: encode_then_slice(slice(None)),
    },
    "IMB108": {
        "one mask": lambda: score_each([MASK]),
        "both sides of a mask": lambda: score_both(MASK),
        "slices in a loop": lambda: score_each([slice(450), slice(450, None)]),
        "shuffled parts in a loop": lambda: score_each([ORDER[:450], ORDER[450:]]),
        "even folds": lambda: score_each([np.sort(fold) for fold in np.array_split(ORDER, 7)]),
        "repeated masks": lambda: score_each(np.random.default_rng(0).random((20, 600)) < 0.3),
        "masks that overlap": lambda: score_each([ORDER < 290, (ORDER > 9) & (ORDER < 295)]),
        "a mask after groups": lambda: score_each([MASK], score_each(REGIONS)),
        "a mask before groups": lambda: score_each(REGIONS, score_each([MASK])),
        "a slice before groups": lambda: score_each(REGIONS, score_each([slice(450, None)])),
        "the wrong part": fitted_on_the_wrong_part,
        "validation rows that are then trained on": lambda: sample_of_the_training_part(after_the_fit=False),
        "a test part that is cut after the fit": cut_after_the_fit,
        "sliced labels": lambda: predict_all_then_slice(False, "labels"),
        "sliced scores": lambda: predict_all_then_slice(False, "scores"),
        "a model from a worker": lambda: fitted_in_a_worker(False),
        "six shared rows": lambda: held_out_rows_among_few_training_rows(6),
    },
}


@pytest.mark.parametrize("case", SOUND)
def test_sound_code_passes(case):
    with watch_leaks() as watch:
        SOUND[case]()
    assert watch.verdict.summary.startswith("no leak")


@pytest.mark.parametrize(("code", "case"), [(code, case) for code in LEAKS for case in LEAKS[code]])
def test_a_leak_is_found_and_named(code, case):
    with pytest.raises(AssertionError, match=rf"(?s)^leak: .*\n  {code} "), watch_leaks():
        LEAKS[code][case]()
