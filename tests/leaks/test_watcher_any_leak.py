"""Leaks that no sampler made, and the sound code that looks most like them."""

import pickle
import subprocess
import sys

import lightgbm
import numpy as np
import pandas as pd
import pytest
import sklearn
import xgboost
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import NearMiss, RandomUnderSampler
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest, VarianceThreshold
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, precision_score, r2_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, cross_val_score, train_test_split
from sklearn.preprocessing import StandardScaler, TargetEncoder
from sklearn.utils import resample

from pytest_imbalance import evaluate, evaluate_predictions, watch_leaks
from pytest_imbalance.leaks.watcher import kinds, libraries
from pytest_imbalance.leaks.watcher.handlers import splits

X, y = make_classification(1000, 8, n_redundant=0, weights=[0.8], flip_y=0, random_state=0)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, test_size=0.2, random_state=0)
RARE, COMMON = np.flatnonzero(y), np.flatnonzero(y == 0)
XGB, LGB = {"nthread": 1, "objective": "binary:logistic"}, {"verbose": -1, "num_threads": 1, "objective": "binary"}


def rng():
    return np.random.default_rng(0)


def frame(X=X, y=y):
    return pd.DataFrame(X * 3).add_prefix("x").assign(label=y)


def unframe(rows):
    return rows.drop(columns="label"), rows["label"]


def split(X=X, y=y, seed=0):
    return train_test_split(X, y, stratify=y, test_size=0.2, random_state=seed)


def fit(X, y):
    return LogisticRegression().fit(X, y)


def hold_out(X, y):
    a, b, c, d = split(X, y)
    return f1_score(d, fit(a, c).predict(b))


def slice_by_hand(X, y):
    order = rng().permutation(len(y))
    return fit(X[order[300:]], y[order[300:]]).score(X[order[:300]], y[order[:300]])


def thin(rows, **how):
    return pd.concat([rows[rows.label == 1], rows[rows.label == 0].sample(random_state=0, **how)])


def copy(rows):
    return pd.concat([rows[rows.label == 0], resample(rows[rows.label == 1], n_samples=500, random_state=0)])


def pick(rows):
    return X[rows], y[rows]


def scale(X, y):
    return StandardScaler().fit_transform(X), y


def smote():
    return SMOTE(random_state=0).fit_resample(X, y)


def thin_what_was_made():
    rows, labels = make_classification(900, weights=[0.9], random_state=5)
    kept = np.r_[np.flatnonzero(labels), np.flatnonzero(labels == 0)[: labels.sum()]]
    rows, labels = rows[kept], labels[kept]
    hold_out(rows, labels)


def thin_local_rows(choose):
    random = np.random.default_rng(3)
    rows, labels = random.normal(size=(900, 3)), random.random(900) < 0.1
    kept = np.r_[np.flatnonzero(labels), choose(random, np.flatnonzero(~labels))]
    hold_out(rows[kept], labels[kept])


def thin_a_local_frame():
    rows = frame(np.random.default_rng(3).normal(size=(1000, 3)), y)
    hold_out(*unframe(thin(rows, n=444)))


def both_parts_of_twins():
    _, b, _, d = split(X[:, :3] > 0)
    fit(X[:, :3] > 0, y).score(b, d)


def constant_predictions():
    _, b, _, d = split()
    f1_score(d, LogisticRegression(C=1e-9).fit(X, y).predict(b).tolist())


def resampled_for_another_model():
    a, _, c, _ = split()
    fit(a[:300], c[:300]).score(*SMOTE().fit_resample(a, c))


def by_class_with_numpy():
    test = np.concatenate([rng().permutation(rows)[: len(rows) // 2] for rows in (RARE, COMMON)])
    fit(*pick(np.setdiff1d(np.arange(1000), test))).score(*pick(test))


def same_labels_from_a_refit():
    a, b, c, d = split()
    predicted = fit(a, c).predict(b)
    LogisticRegression(C=1e-9).fit(X, y).predict(b)
    fit(X, y).predict(b)
    f1_score(d, predicted)


def two_splits():
    a, _, c, _ = split(seed=1)
    _, b, _, d = split(seed=2)
    fit(a, c).score(b, d)


def fit_outside_the_folds():
    model = fit(X, y)
    for _, test in StratifiedKFold(3).split(X, y):
        f1_score(y[test], model.predict(X[test]))


def select_then_use(rows, labels):
    selector = SelectKBest(k=3).fit(rows, labels)
    return fit(selector.transform(X_train), y_train).score(selector.transform(X_test), y_test)


def cities():
    return frame().drop(columns="label").assign(city=rng().integers(300, size=1000))


def encode_all():
    rows = cities()
    rows["city"] = TargetEncoder().fit(rows[["city"]], y).transform(rows[["city"]])[:, 0]
    hold_out(rows, y)


def encode_the_training_part():
    a, b, c, d = split(cities())
    encoder = TargetEncoder()
    a["city"], b["city"] = encoder.fit_transform(a[["city"]], c)[:, 0], encoder.transform(b[["city"]])[:, 0]
    fit(a, c).score(b, d)


def boost(library, train, test):
    if library is xgboost:
        booster = xgboost.train(XGB, xgboost.DMatrix(*train), 2)
        return roc_auc_score(test[1], booster.predict(xgboost.DMatrix(test[0])))
    return roc_auc_score(test[1], lightgbm.train(LGB, lightgbm.Dataset(*train), 2).predict(test[0]))


def without_validation():
    with sklearn.config_context(skip_parameter_validation=True):
        rows, labels = SMOTE().fit_resample(*split()[1::2])
        f1_score(labels, rows[:, 0] > 0)


def sampled_test(sampler=RandomUnderSampler):
    rows, labels = sampler(sampling_strategy=0.5).fit_resample(X_test, y_test)
    return labels, fit(X_train, y_train).predict_proba(rows)[:, 1]


def weigh(labels, scores, weight):
    roc_auc_score(labels, scores)
    average_precision_score(labels, scores, sample_weight=np.where(labels, 1, weight))


LEAKS = {
    "IMB101": {
        "copied by resample": lambda: hold_out(*unframe(copy(frame()))),
        "copied by NumPy": lambda: hold_out(*pick(np.r_[COMMON, rng().choice(RARE, 500)])),
        "repeated by pandas": lambda: hold_out(*unframe(pd.concat([frame(), frame()[y == 1]]))),
        "every row twice": lambda: hold_out(np.r_[X, X], np.r_[y, y]),
        "a bootstrap": lambda: hold_out(*resample(X, y, random_state=0)),
        "thinned by pandas": lambda: hold_out(*unframe(thin(frame(), n=333))),
        "thinned and scaled": lambda: hold_out(*scale(*unframe(thin(frame(), frac=0.4)))),
        "thinned by group": lambda: hold_out(*unframe(frame().groupby("label").sample(len(RARE)))),
        "thinned with its label": lambda: train_test_split(thin(frame(), n=333)),
        "thinned by NumPy": lambda: hold_out(*pick(np.r_[RARE, rng().choice(COMMON, 200, replace=False)])),
        "thinned by a mask": lambda: hold_out(*pick((y == 1) | (rng().random(1000) < 0.2))),
        "thinned by a generator": lambda: thin_local_rows(lambda random, rows: random.choice(rows, 333, replace=False)),
        "thinned by a permutation": lambda: thin_local_rows(lambda random, rows: random.permutation(rows)[:333]),
        "balanced by a generator": lambda: thin_local_rows(
            lambda random, rows: random.permutation(rows)[: 900 - len(rows)]
        ),
        "thinned by np.random": lambda: thin_local_rows(lambda _, rows: np.random.choice(rows, 333, replace=False)),
        "thinned by dropping": lambda: hold_out(*unframe(frame().drop(frame()[y == 0].sample(frac=0.4).index))),
        "thinned from a table that only the draw saw": thin_a_local_frame,
        "thinned in place": thin_what_was_made,
        "copied, then sliced": lambda: slice_by_hand(*pick(np.r_[COMMON, rng().choice(RARE, 500)])),
        "copied, in folds without labels": lambda: folds_by_hand(*pick(np.r_[COMMON, RARE, RARE, RARE])),
    },
    "IMB102": {
        "thinned before folds": lambda: cross_val_score(LogisticRegression(), *unframe(thin(frame(), n=300))),
        "out of bag": lambda: RandomForestClassifier(30, oob_score=True).fit(*smote()).oob_score_,
        "out of bag in a pipeline": lambda: make_pipeline(SMOTE(), RandomForestClassifier(30, oob_score=True)).fit(
            X, y
        ),
        "xgboost.cv": lambda: xgboost.cv(XGB, xgboost.DMatrix(*smote()), 2),
        "lightgbm.cv": lambda: lightgbm.cv(LGB, lightgbm.Dataset(*unframe(copy(frame()))), 2),
    },
    "IMB103": {
        "a test part thinned": lambda: fit(*unframe(frame(X_train, y_train))).score(
            *unframe(thin(frame(X_test, y_test), n=60))
        ),
        "resampled rows of the training part, unseen by the model": resampled_for_another_model,
        "validation off": without_validation,
        "by position, for another framework": lambda: f1_score(
            (new := RandomUnderSampler().fit_resample(X[700:], y[700:]))[1], new[0][:, 0] > 0
        ),
        "weights that do not undo it": lambda: weigh(*sampled_test(), 5),
        "weights for a choice that was not random": lambda: weigh(*sampled_test(NearMiss), 2),
        "weighted once only": lambda: (weigh(*(scored := sampled_test()), 2), average_precision_score(*scored)),
        "a native booster": lambda: boost(xgboost, (X_train, y_train), SMOTE().fit_resample(X_test, y_test)),
    },
    "IMB107": {
        "selected before folds": lambda: cross_val_score(LogisticRegression(), SelectKBest(k=3).fit_transform(X, y), y),
        "selected before a split": lambda: hold_out(*scale(SelectKBest(k=3).fit_transform(X, y), y)),
        "selected before slices": lambda: slice_by_hand(SelectKBest(k=3).fit_transform(X, y), y),
        "columns picked by hand": lambda: hold_out(X[:, SelectKBest(k=3).fit(X, y).get_support()], y),
        "selected on both parts": lambda: select_then_use(X, y),
        "encoded": encode_all,
    },
    "IMB113": {
        "selected on a split's test part": lambda: select_then_use(*split()[1::2]),
        "selected on the test part": lambda: select_then_use(X_test, y_test),
    },
    "IMB108": {
        "both parts": lambda: average_precision_score(y_test, fit(X, y).predict_proba(X_test)[:, 1]),
        "cut at a threshold": lambda: precision_score(y_test, fit(X, y).predict_proba(X_test)[:, 1] > 0.3),
        "evaluate": lambda: evaluate(fit(np.r_[X_train, X_test], np.r_[y_train, y_test]), X_test, y_test),
        "evaluate_predictions": lambda: evaluate_predictions(y_test, y_pred=fit(X, y).predict(X_test)),
        "overlapping slices": lambda: fit(X[:800], y[:800]).score(X[700:], y[700:]),
        "listed folds": lambda: cross_val_score(
            LogisticRegression(), X, y, cv=[(np.arange(900), np.arange(800, 1000))]
        ),
        "both parts, where every row has twins": both_parts_of_twins,
        "constant predictions": constant_predictions,
        "two splits": two_splits,
        "fitted outside the folds": fit_outside_the_folds,
        "fitted on the test part": lambda: fit(*split()[1::2]).score(X_test, y_test),
        "a regression": lambda: r2_score(X_test[:, 0], LinearRegression().fit(X, X[:, 0]).predict(X_test)),
        "xgboost": lambda: boost(xgboost, (X, y), (X_test, y_test)),
        "lightgbm": lambda: boost(lightgbm, (X, y), (X_test, y_test)),
    },
}


@pytest.mark.parametrize(("code", "case"), [(code, case) for code in LEAKS for case in LEAKS[code]])
def test_a_leak_is_found_and_named(code, case):
    with pytest.raises(AssertionError, match=rf"(?s)^leak: .*\n  {code} "), watch_leaks():
        LEAKS[code][case]()


def final_refit():
    a, b, c, d = split()
    predicted = fit(a, c).predict(b)
    final = fit(X, y)
    final.predict_proba(b[::-1])
    f1_score(d, predicted)
    final.score(X, y), final.score(a, c)


def sample_of_the_training_rows():
    model = fit(X_train, y_train)
    model.score(X_train[:200], y_train[:200]), model.score(X_test, y_test), model.score(X, y)


def by_class_and_by_hand():
    rows = frame()
    test = pd.concat([rows[rows.label == label].sample(frac=0.2, random_state=0) for label in (0, 1)])
    fit(*unframe(rows.drop(test.index))).score(*unframe(test))


def training_part_by_hand(change):
    train, test = train_test_split(frame(), stratify=y, test_size=0.2, random_state=0)
    model = fit(*unframe(changed := change(train)))
    model.score(*unframe(changed)), model.score(*unframe(test))


def bootstraps():
    model = fit(X_train, y_train)
    for seed in range(30):
        model.score(*resample(X_test, y_test, random_state=seed))
    for seed in range(3):
        model = fit(*(drawn := resample(X, y, random_state=seed)))
        model.score(*drawn), model.score(X, y)


def only_thin_the_training_rows():
    a, _, c, _ = train_test_split(*SMOTE().fit_resample(X_train, y_train), train_size=0.3)
    f1_score(y_test, fit(a, c).predict(X_test))


def another_framework():
    rows, labels = SMOTE().fit_resample(X[:700], y[:700])
    f1_score(labels, rows[:, 0] > 0), f1_score(y[700:], X[700:, 0] > 0)


def select_then_search():
    selector = SelectKBest(k=3).fit(X_train, y_train)
    search = GridSearchCV(LogisticRegression(), {"C": [1]}, cv=2).fit(selector.transform(X_train), y_train)
    search.score(selector.transform(X_test), y_test)


def thin_then_weigh_back():
    a, b, c, d = split(*RandomUnderSampler(sampling_strategy=0.5).fit_resample(X, y))
    weigh(d, fit(a, c).predict_proba(b)[:, 1], 2)


def second_run_of_an_experiment():
    fit(X, y).score(X[:300], rng().permutation(y)[:300])


def folds_by_hand(rows, y=y):
    for train, test in KFold(2, shuffle=True, random_state=0).split(rows):
        model = fit(rows[train], y[train])
        model.score(rows[train], y[train]), model.score(rows[test], y[test])


SOUND = {
    "a final refit": final_refit,
    "a training score": lambda: f1_score(y, fit(X, y).predict(X)),
    "a sample of the training rows": sample_of_the_training_rows,
    "a split by class": by_class_and_by_hand,
    "training rows copied": lambda: training_part_by_hand(copy),
    "training rows thinned to the test part's count": lambda: training_part_by_hand(lambda rows: thin(rows, n=160)),
    "a split by class with NumPy": by_class_with_numpy,
    "an honest prediction, scored after a refit": same_labels_from_a_refit,
    "a few real duplicates": lambda: slice_by_hand(*pick(np.r_[np.arange(1000), np.arange(30)])),
    "a function's training score": lambda: evaluate(
        lambda rows: rows[:, 0], *SMOTE().fit_resample(*split()[::2]), positive=1
    ),
    "a stratified sample": lambda: hold_out(*unframe(frame().groupby("label").sample(frac=0.5))),
    "a shuffle": lambda: hold_out(*unframe(frame().sample(frac=1))),
    "a class made rarer": lambda: hold_out(*unframe(thin(frame(X, 1 - y), n=50))),
    "immature negatives dropped": lambda: hold_out(*pick((y == 1) | (np.arange(1000) < 590))),
    "a filter on a column": lambda: hold_out(*pick((y == 1) | (X[:, 0] > 0.9))),
    "bootstraps": bootstraps,
    "a split that only thins": only_thin_the_training_rows,
    "another framework": another_framework,
    "a scaler before the split": lambda: hold_out(StandardScaler().fit_transform(X, y), y),
    "a selector that reads no labels": lambda: hold_out(VarianceThreshold(1).fit_transform(X, y), y),
    "a selector on the training part": lambda: select_then_use(X_train, y_train),
    "a selector for a plot": lambda: (SelectKBest(k=3).fit(X, y), hold_out(X, y)),
    "a selector, a search and a test": select_then_search,
    "an encoder on the training part": encode_the_training_part,
    "out of bag": lambda: RandomForestClassifier(30, oob_score=True).fit(X, y).oob_score_,
    "negatives weighted back": lambda: weigh(*sampled_test(), 2),
    "negatives weighted back after the split": thin_then_weigh_back,
    "a second run of an experiment": second_run_of_an_experiment,
    "two folds": lambda: folds_by_hand(X),
    "twins everywhere": lambda: (folds_by_hand(X[:, :5] > 0), slice_by_hand(X > 0, y)),
    "xgboost": lambda: boost(xgboost, SMOTE().fit_resample(X_train, y_train), (X_test, y_test)),
    "lightgbm": lambda: boost(lightgbm, RandomOverSampler().fit_resample(X_train, y_train), (X_test, y_test)),
}


@pytest.mark.parametrize("case", SOUND)
def test_sound_code_passes(case):
    with watch_leaks() as watch:
        SOUND[case]()
    assert watch.verdict.summary.startswith("no leak")


def lgbm():
    return lightgbm.LGBMClassifier(n_estimators=2, verbose=-1, n_jobs=1)


def xgb():
    return xgboost.XGBClassifier(n_estimators=2, n_jobs=1)


VALIDATIONS = {
    "pairs": lambda b, d: xgb().fit(X_train, y_train, eval_set=[(X_train, y_train), (b, d)], verbose=False),
    "lists": lambda b, d: xgb().fit(X_train, y_train, eval_set=[[b, d]], verbose=False),
    "one pair": lambda b, d: lgbm().fit(X_train, y_train, eval_set=(b, d)),
    "by position": lambda b, d: lgbm().fit(X_train, y_train, None, None, [(b, d)]),
    "eval_X": lambda b, d: lgbm().fit(X_train, y_train, eval_X=b, eval_y=d),
    "several eval_X": lambda b, d: lgbm().fit(X_train, y_train, eval_X=(X_train, b), eval_y=(y_train, d)),
    "X_val": lambda b, d: HistGradientBoostingClassifier(max_iter=2, early_stopping=True).fit(
        X_train, y_train, X_val=b, y_val=d
    ),
    "a pipeline": lambda b, d: make_pipeline(lgbm()).fit(X_train, y_train, lgbmclassifier__eval_set=[(b, d)]),
    "a cross-validation": lambda b, d: cross_val_score(lgbm(), X_train, y_train, cv=2, params={"eval_set": [(b, d)]}),
    "evals": lambda b, d: xgboost.train(
        XGB, train := xgboost.DMatrix(X_train, y_train), 2, evals=[(train, "a"), (xgboost.DMatrix(b, d), "b")]
    ),
    "valid_sets": lambda b, d: lightgbm.train(
        LGB, train := lightgbm.Dataset(X_train, y_train), 2, valid_sets=[train, train.create_valid(b, d)]
    ),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("how", VALIDATIONS)
def test_validation_rows_are_seen_however_they_are_given(how):
    try:
        VALIDATIONS[how](X_test, y_test)
    except TypeError:
        pytest.skip("this version has no such parameter")
    with watch_leaks() as watch:
        VALIDATIONS[how](X_test, y_test)
    assert watch.verdict.summary.startswith("no leak")
    with pytest.raises(AssertionError, match="used as validation data"), watch_leaks():
        VALIDATIONS[how](*SMOTE().fit_resample(X_test, y_test))


def test_random_numbers_are_the_same_and_pickle_as_numpys_own():
    def draw():
        np.random.seed(0)
        random, rows = np.random.default_rng(0), np.arange(9)
        random.shuffle(rows)
        assert np.random.default_rng(random) is random
        assert type(pickle.loads(pickle.dumps(random))).__module__.startswith("numpy")
        return [*rows, random.choice(5), *random.choice(a=rows, size=3), *np.random.permutation(4), random.random()]

    with watch_leaks() as watch:
        watched = draw()
    assert watched == draw()
    assert watch.verdict.summary.startswith("no leak")


def test_a_prediction_on_resampled_rows_is_a_leak_before_any_metric():
    with pytest.raises(AssertionError, match="IMB103"), watch_leaks():
        fit(X_train, y_train).predict(SMOTE().fit_resample(X_test, y_test)[0])


def test_a_hook_that_cannot_be_set_fails_the_watch(monkeypatch):
    monkeypatch.setitem(libraries.HOOKS["sklearn.model_selection"], "renamed_split", splits.on_hold_out)
    with pytest.raises(AssertionError, match="renamed_split cannot be watched"), watch_leaks():
        hold_out(X, y)


def test_a_fault_of_the_watchers_own_is_no_pass_and_breaks_nothing(monkeypatch):
    expected = hold_out(X, y)
    monkeypatch.setattr(splits, "ObservedRows", None)
    with watch_leaks() as watch:
        assert hold_out(X, y) == expected
    assert watch.verdict.summary.startswith("only partly checked")


def test_rows_that_cannot_be_read_are_named():
    class Lazy:
        def __array__(self, *_, **__):
            return X

    with watch_leaks() as watch:
        fit(Lazy(), y)
    assert "rows in a Lazy" in watch.verdict.unchecked[0]


def test_libraries_that_are_imported_during_the_watch_are_watched():
    code = """if True:
        from pytest_imbalance import watch_leaks
        with watch_leaks():
            import lightgbm, numpy as np
            from imblearn.over_sampling import SMOTE
            rows = SMOTE().fit_resample(np.random.rand(99, 3), np.arange(99) % 9 == 0)
            lightgbm.cv({"verbose": -1}, lightgbm.Dataset(*rows), 1)
    """
    assert "leak: SMOTE's output" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr


def test_each_leak_has_the_name_of_the_auditors_rule(request):
    rules = (request.config.rootpath / "docs/rules.md").read_text(encoding="utf-8")
    named = [value for value in vars(kinds).values() if isinstance(value, kinds.LeakKind)]
    assert len(named) == 7
    assert all(f"## {kind.code}\n\n`{kind.name}`" in rules for kind in named)
