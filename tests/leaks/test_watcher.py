import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost
from imblearn import FunctionSampler
from imblearn.combine import SMOTEENN
from imblearn.datasets import make_imbalance
from imblearn.ensemble import BalancedBaggingClassifier, BalancedRandomForestClassifier, EasyEnsembleClassifier
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import InstanceHardnessThreshold, RandomUnderSampler, TomekLinks
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingClassifier, HistGradientBoostingClassifier, StackingClassifier
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV, SGDClassifier
from sklearn.metrics import f1_score, make_scorer, recall_score
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    PredefinedSplit,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)
from sklearn.preprocessing import Binarizer, StandardScaler, TargetEncoder
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import has_fit_parameter

from pytest_imbalance import compare_strategies, cross_evaluate, evaluate, evaluate_predictions, watch_leaks

SAMPLERS = [SMOTE(random_state=0), RandomOverSampler(random_state=0), RandomUnderSampler(random_state=0)]
every_sampler = pytest.mark.parametrize("sampler", SAMPLERS, ids=lambda sampler: type(sampler).__name__)


def search(model=None, **options):
    if model is None:
        return GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=3, **options)
    return GridSearchCV(model, {"logisticregression__C": [0.1, 1]}, cv=3, **options)


def parts(X, y):
    return train_test_split(X, y, stratify=y, random_state=0)


def fold_loop(sampler, X, y):
    for train, test in StratifiedKFold(3).split(X, y):
        scaler = StandardScaler().fit(X[train])
        X_new, y_new = sampler.fit_resample(scaler.transform(X[train]), y[train])
        model = LogisticRegression().fit(X_new, y_new)
        model.score(X_new, y_new)
        recall_score(y[test], model.predict(scaler.transform(X[test])))


def training_part_only(sampler, X, y):
    X_train, X_test, y_train, y_test = parts(X, y)
    X_new, y_new = sampler.fit_resample(X_train, y_train)
    for model in (LogisticRegression(), make_pipeline(StandardScaler(), PCA(3), LogisticRegression())):
        model.fit(X_new, y_new)
        f1_score(y_new, model.predict(X_new))
        model.predict(X_new[-30:])
        model.score(X_train, y_train)
        model.score(X_test, y_test)
        pickle.loads(pickle.dumps(model)).score(X_new, y_new)
    LogisticRegression().fit(X_train, y_train).score(X_new, y_new)
    cross_val_score(LogisticRegression(), X, y)
    cross_val_score(LogisticRegression(), X_train, y_train)


def scaled_by_hand(sampler, X, y):
    X_train, X_test, y_train, y_test = parts(X, y)
    X_new, y_new = sampler.fit_resample(X_train, y_train)
    model = LogisticRegression().fit(X_new * 2 + 1, list(y_new))
    model.score(X_new * 2 + 1, y_new)
    model.score(X_test * 2 + 1, y_test)


def final_refit(sampler, X, y):
    X_train, X_test, y_train, y_test = parts(X, y)
    honest = LogisticRegression().fit(*sampler.fit_resample(X_train, y_train))
    final = LogisticRegression().fit(*sampler.fit_resample(X, y))
    honest.score(X_test, y_test)
    final.predict(X[:20])


def validation_cut_first(sampler, X, y):
    X_new, y_new = sampler.fit_resample(X[:500], y[:500])
    booster = xgboost.XGBClassifier(n_estimators=3, n_jobs=1)
    booster.fit(X_new, y_new, eval_set=[(X_new, y_new), (X[500:], y[500:])], verbose=False)


def own_splits(sampler, X, y):
    models = [
        HistGradientBoostingClassifier(early_stopping=True, max_iter=3),
        SGDClassifier(early_stopping=True),
        CalibratedClassifierCV(LogisticRegression(), cv=2),
        StackingClassifier([("a", LogisticRegression())], cv=2),
    ]
    for model in models:
        model.fit(*sampler.fit_resample(X, y))
        make_pipeline(sampler, model).fit(X, y)


def transform_after_fit(sampler, X, y):
    train_test_split(make_pipeline(sampler, StandardScaler()).fit(X, y).transform(X), y)


CORRECT = {
    "fold loop": fold_loop,
    "training part only": training_part_only,
    "scaled by hand": scaled_by_hand,
    "final refit": final_refit,
    "validation rows cut first": validation_cut_first,
    "a model's own splits": own_splits,
    "transform after fit": transform_after_fit,
    "search over a pipeline": lambda s, X, y: search(make_pipeline(s, LogisticRegression())).fit(X, y).score(X, y),
    "cross_evaluate": lambda s, X, y: cross_evaluate(make_pipeline(StandardScaler(), s, LogisticRegression()), X, y),
    "threads of a model": lambda s, X, y: (
        BaggingClassifier(n_estimators=4, n_jobs=2).fit(*(new := s.fit_resample(X, y))).predict(new[0])
    ),
}


@every_sampler
@pytest.mark.parametrize("case", CORRECT)
def test_correct_code_passes(case, sampler, noise):
    with watch_leaks() as watch:
        CORRECT[case](sampler, *noise)
    assert watch.resamplings > 0


@every_sampler
@pytest.mark.parametrize("case", [fold_loop, training_part_only, final_refit])
@pytest.mark.parametrize("columns", [3, 5, 8])
def test_correct_code_passes_where_nearly_every_row_has_a_twin(case, sampler, columns, noise):
    with watch_leaks() as watch:
        case(sampler, np.random.default_rng(1).integers(2, size=(600, columns)), noise[1])
    assert watch.resamplings > 0


def test_balanced_ensembles_and_comparisons_pass(noise):
    with watch_leaks() as watch, warnings.catch_warnings(action="ignore", category=FutureWarning):
        cross_val_score(BalancedRandomForestClassifier(4, n_jobs=2), *noise, cv=2)
        cross_val_score(BalancedBaggingClassifier(n_estimators=2), *noise, cv=2)
        cross_val_score(EasyEnsembleClassifier(2, DecisionTreeClassifier()), *noise, cv=2)
        assert watch.resamplings == 16
        compare_strategies(LogisticRegression(), *noise, cv=2)


def test_a_pass_reports_five_resamplings_on_training_folds(noise):
    with watch_leaks() as watch:
        cross_val_score(make_pipeline(SMOTE(), LogisticRegression()), *noise, scoring="recall")
    assert watch.verdict.summary == "no leak: 5 resamplings, all on training folds"


def test_a_resampling_outside_the_folds_is_not_said_to_be_in_them(noise):
    with watch_leaks() as watch:
        search(make_pipeline(SMOTE(), LogisticRegression())).fit(*noise)
    assert watch.verdict.summary == "no leak: 7 resamplings, 6 on training folds"


def test_only_the_outermost_sampler_counts_and_its_own_split_is_no_leak(noise):
    with watch_leaks() as watch:
        X, y = SMOTEENN(random_state=0).fit_resample(*noise)
        InstanceHardnessThreshold(estimator=LogisticRegression(), cv=2).fit_resample(X, y)
    assert watch.resamplings == 2


def test_a_sampler_that_changes_nothing_spoils_nothing(noise):
    with watch_leaks() as watch:
        train_test_split(*FunctionSampler().fit_resample(*noise))
    assert watch.resamplings == 1


def test_other_data_of_the_same_size_and_classes_is_not_mistaken(noise):
    with watch_leaks() as watch:
        _, y = RandomUnderSampler(random_state=0).fit_resample(*noise)
        train_test_split(np.random.default_rng(5).normal(size=(120, 6)), y.copy())
    assert watch.verdict.passed


class OwnFolds:
    def split(self, X, y=None, groups=None):
        yield np.arange(0, len(X), 2), np.arange(1, len(X), 2)

    def get_n_splits(self, *_, **__):
        return 1


def sliced(X, y):
    order = np.random.default_rng(0).permutation(len(y))
    train, test = order[: len(y) // 2], order[len(y) // 2 :]
    LogisticRegression().fit(X[train], y[train]).predict(X[test])


def with_labels(X, y):
    return pd.DataFrame(X).assign(target=y)


USES = {
    "split": train_test_split,
    "unshuffled split": lambda X, y: train_test_split(X, y, shuffle=False),
    "features alone": lambda X, y: train_test_split(X.astype(np.float32)),
    "cross-validation": lambda X, y: cross_val_score(LogisticRegression(), X, y),
    "predictions": lambda X, y: cross_val_predict(LogisticRegression(), X, y, cv=KFold(3, shuffle=True)),
    "time folds": lambda X, y: list(TimeSeriesSplit(2).split(X)),
    "predefined folds": lambda X, y: list(PredefinedSplit(np.arange(len(y)) % 2).split(X)),
    "listed folds": lambda X, y: cross_val_score(LogisticRegression(), X, y, cv=list(OwnFolds().split(X))),
    "own splitter": lambda X, y: cross_val_score(LogisticRegression(), X, y, cv=OwnFolds()),
    "search": lambda X, y: search().fit(X, y),
    "search by keyword": lambda X, y: search().fit(X=X, y=y),
    "feature search": lambda X, y: RFECV(LogisticRegression(), cv=2).fit(X, y),
    "search with no splitter": lambda X, y: RidgeClassifierCV().fit(X, y),
    "cross_evaluate": lambda X, y: cross_evaluate(LogisticRegression(), X, y, positive=1),
    "cross_evaluate by group": lambda X, y: cross_evaluate(
        LogisticRegression(), X, y, positive=1, groups=np.arange(len(y)) % 10
    ),
    "scaler": lambda X, y: train_test_split(StandardScaler().fit_transform(X)),
    "PCA": lambda X, y: list(KFold().split(PCA(2).fit_transform(X))),
    "scaled by hand": lambda X, y: train_test_split((X - X.mean(axis=0)) / X.std(axis=0)),
    "any function": lambda X, y: train_test_split(np.tanh(X), y),
    "one frame": lambda X, y: train_test_split(with_labels(X, y).sample(frac=1, random_state=0)),
    "polars": lambda X, y: train_test_split(pl.DataFrame(X)),
    "sparse": lambda X, y: train_test_split(sparse.coo_matrix(X)),
    "lists": lambda X, y: train_test_split(X.tolist()),
    "a part of it": lambda X, y: train_test_split(X[::2]),
    "slices": sliced,
    "a thread": lambda X, y: ThreadPoolExecutor(1).submit(train_test_split, X, y).result(),
}


@every_sampler
@pytest.mark.parametrize("use", USES)
def test_resampled_rows_may_not_be_split(use, sampler, noise):
    with pytest.raises(AssertionError, match=f"leak: {type(sampler).__name__}'s output"), watch_leaks():
        USES[use](*sampler.fit_resample(*noise))


def test_relabelled_and_reshaped_rows_are_known_by_the_order_of_their_labels(noise):
    with pytest.raises(AssertionError, match="reached a split"), watch_leaks():
        X, y = SMOTE().fit_resample(*noise)
        train_test_split(np.tanh(X), np.where(y, "fraud", "ok"))


def test_new_rows_are_found_among_others(noise):
    with pytest.raises(AssertionError, match="reached a split"), watch_leaks():
        X, _ = SMOTE().fit_resample(*noise)
        train_test_split(np.vstack([X, noise[0] + 1]))


def test_cleaning_counts_as_resampling(noise):
    with pytest.raises(AssertionError, match="TomekLinks's output reached a split"), watch_leaks():
        train_test_split(TomekLinks().fit_resample(*noise)[0])


def test_a_failure_names_both_lines(noise):
    line = sys._getframe().f_lineno
    with pytest.raises(AssertionError) as failure, watch_leaks():
        X, y = RandomOverSampler().fit_resample(*noise)
        train_test_split(X, y)
    assert f"test_watcher.py:{line + 2}: X, y = RandomOverSampler()" in failure.value.args[0].splitlines()[1]
    assert f"test_watcher.py:{line + 3}: train_test_split(X, y)" in failure.value.args[0].splitlines()[2]
    assert str(failure.value).count("resampled at") == 1


def test_a_search_on_the_resampled_training_part_is_one_leak(noise):
    with pytest.raises(AssertionError, match="SMOTEENN's output reached a search") as failure, watch_leaks():
        X_train, X_test, y_train, y_test = parts(*noise)
        search().fit(*SMOTEENN(random_state=0).fit_resample(X_train, y_train)).score(X_test, y_test)
    assert str(failure.value).count("resampled at") == 1


SCORINGS = {
    "score": lambda model, X, y: model.score(X, y),
    "predict": lambda model, X, y: model.predict(X),
    "evaluate": lambda model, X, y: evaluate(model, X, y, positive=1),
    "scaled": lambda model, X, y: model.predict_proba(X * 2),
    "any framework": lambda model, X, y: recall_score(y, np.tanh(X[:, 0]) > 0),
}


@every_sampler
@pytest.mark.parametrize("scoring", SCORINGS)
def test_a_resampled_test_part_may_not_be_scored(scoring, sampler, noise):
    with pytest.raises(AssertionError, match="scored as held-out data") as failure, watch_leaks():
        X_train, X_test, y_train, y_test = parts(*noise)
        model = LogisticRegression().fit(*sampler.fit_resample(X_train, y_train))
        SCORINGS[scoring](model, *sampler.fit_resample(X_test, y_test))
    assert "X_train" not in str(failure.value)


def test_a_model_from_before_the_watch_may_not_score_resampled_rows(noise):
    model = make_pipeline(PCA(2), LogisticRegression()).fit(*noise)
    with pytest.raises(AssertionError, match="scored as held-out data"), watch_leaks():
        model.predict(SMOTE().fit_resample(*noise)[0])


@every_sampler
def test_held_out_rows_may_not_be_resampled_into_training(sampler, noise):
    with pytest.raises(AssertionError, match="input held the held-out rows"), watch_leaks():
        _, X_test, _, y_test = parts(*noise)
        LogisticRegression().fit(*sampler.fit_resample(*noise)).score(X_test, y_test)


@pytest.mark.parametrize("sampler", SAMPLERS[:2])
def test_validation_rows_may_not_be_cut_from_the_end(sampler, noise):
    with pytest.raises(AssertionError, match="used as validation data"), watch_leaks():
        X, y = sampler.fit_resample(*noise)
        booster = xgboost.XGBClassifier(n_estimators=2, n_jobs=1)
        booster.fit(X[:-108], y[:-108], eval_set=[(X[-108:], y[-108:])], verbose=False)


def test_a_scorer_may_not_resample(noise):
    def balanced_score(model, X, y):
        return model.score(*RandomUnderSampler().fit_resample(X, y))

    with pytest.raises(AssertionError, match="scored as held-out data"), watch_leaks():
        search(scoring=balanced_score).fit(*noise)


@every_sampler
@pytest.mark.parametrize("cached", [False, True])
def test_pipelines_leak_through_fit_transform_and_a_later_search(sampler, cached, noise, tmp_path):
    memory = str(tmp_path) if cached else None
    for _ in range(2):  # a cache hit never calls the sampler
        with pytest.raises(AssertionError, match="reached a split"), watch_leaks():
            train_test_split(make_pipeline(sampler, StandardScaler(), memory=memory).fit_transform(*noise))
        with pytest.raises(AssertionError, match="reached a search"), watch_leaks():
            make_pipeline(sampler, PCA(3), search(), memory=memory).fit(*noise)


class Doubler:
    def fit(self, X, y):
        return self

    def fit_resample(self, X, y):
        return np.vstack([X, X[y == 1]]), np.concatenate([y, y[y == 1]])


def test_samplers_of_the_users_own_are_seen(noise):
    with pytest.raises(AssertionError, match="Doubler's output"), watch_leaks():
        make_pipeline(Doubler(), search()).fit(*noise)
    with pytest.raises(AssertionError, match="FunctionSampler's output"), watch_leaks():
        train_test_split(*FunctionSampler(func=Doubler().fit_resample).fit_resample(*noise))
    with pytest.raises(AssertionError, match="Late's output"), watch_leaks():

        class Late(Doubler, BaseEstimator):
            pass

        train_test_split(*Late().fit_resample(*noise))


class Wrapper(ClassifierMixin, BaseEstimator):
    def __init__(self, inner=train_test_split):
        self.inner = inner

    def fit(self, X, y):
        self.inner(*SMOTE().fit_resample(X, y))
        return self

    def predict(self, X):
        return np.zeros(len(X), int)

    def score(self, X, y):
        return (RandomUnderSampler().fit_resample(X, y)[1] == 0).mean()


def test_a_model_of_the_users_own_may_split_but_not_score(noise):
    with watch_leaks():
        Wrapper().fit(*noise)
    with pytest.raises(AssertionError, match="reached a split"), watch_leaks():
        Wrapper(USES["cross-validation"]).fit(*noise)
    with pytest.raises(AssertionError, match="scored as held-out data"), watch_leaks():
        Wrapper().score(*noise)


def test_text_columns_are_followed(noise):
    X = pd.DataFrame({"text": [f"note {i}" for i in range(600)], "when": pd.date_range("2024", periods=600)})
    with pytest.raises(AssertionError, match="reached a split"), watch_leaks():
        train_test_split(RandomUnderSampler().fit_resample(X, noise[1])[0].copy())


def test_worker_processes_are_watched(noise):
    pipeline = make_pipeline(SMOTE(random_state=0), LogisticRegression())
    expected = cross_val_score(pipeline, *noise, scoring="roc_auc")
    with watch_leaks() as watch:
        assert cross_val_score(pipeline, *noise, scoring="roc_auc", n_jobs=2).tolist() == expected.tolist()
        assert watch.verdict.summary == "no leak: 5 resamplings, all on training folds"
        new = SMOTE().fit_resample(*noise)
        StackingClassifier([("a", LogisticRegression())], cv=2, n_jobs=2).fit(*new)
        (model,) = Parallel(2)([delayed(LogisticRegression().fit)(*new)])
        model.score(*new)
        assert sorted(Parallel(2, return_as="generator")(delayed(abs)(i) for i in (-1, 2))) == [1, 2]
    with pytest.raises(AssertionError, match=r"reached a search\s+resampled at .*test_watcher.py"), watch_leaks():
        cross_val_score(make_pipeline(SMOTE(), search()), *noise, cv=2, n_jobs=2)
    with pytest.raises(AssertionError, match="reached a split"), watch_leaks():
        Parallel(2)([delayed(train_test_split)(*SMOTE().fit_resample(*noise))])
    with pytest.raises(AssertionError, match="reached a split"), watch_leaks():
        train_test_split(*Parallel(2)([delayed(SMOTE().fit_resample)(*noise)])[0])


def test_an_old_resampling_is_remembered_while_its_output_is_in_use(noise):
    with pytest.raises(AssertionError, match="SMOTE's output"), watch_leaks():
        kept = SMOTE().fit_resample(*noise)
        for seed in range(40):
            RandomUnderSampler(random_state=seed).fit_resample(*noise)
        train_test_split(*kept)


def test_an_inner_watch_answers_for_its_own_block(noise):
    with watch_leaks():
        new = SMOTE().fit_resample(*noise)
        with pytest.raises(AssertionError, match="reached a split"), watch_leaks():
            train_test_split(*new)


def snapshot():
    found = {}
    for name, module in list(sys.modules.items()):
        if name.startswith(("sklearn", "imblearn", "joblib", "xgboost")):
            for key, value in list(vars(module).items()):
                members = vars(value).items() if type(value) is type or isinstance(value, type) else [("", value)]
                for member, inner in members:
                    inner = vars(inner)["fn"] if type(inner).__name__ == "_AvailableIfDescriptor" else inner
                    if type(inner).__name__ in ("function", "classmethod"):
                        found[name, key, member] = inner
    return found


def test_every_patch_is_gone_after_an_exception(noise):
    with watch_leaks():
        pass
    before = snapshot()
    with pytest.raises(KeyError) as failure, watch_leaks():
        assert snapshot() != before
        assert has_fit_parameter(LogisticRegression(), "sample_weight")
        assert not hasattr(make_pipeline(SMOTE(), SGDClassifier()), "predict_proba")
        stored = SMOTE().fit_resample
        train_test_split(*stored(*noise))
        raise KeyError
    assert before.items() <= snapshot().items()
    assert "__init_subclass__" not in vars(BaseEstimator)
    assert "reached a split" in failure.value.__notes__[0]
    assert len(stored(*noise)[1]) == 1080


def test_a_search_pickled_while_watching_loads_without_us(noise):
    with watch_leaks():
        fitted = search(make_pipeline(SMOTE(), LogisticRegression()), scoring=make_scorer(f1_score)).fit(*noise)
        saved = pickle.dumps((fitted, train_test_split))
    load = "import pickle, sys; print(pickle.load(sys.stdin.buffer)[0].best_score_, 'pytest_imbalance' in sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", load], input=saved, capture_output=True, check=True)
    assert loaded.stdout.decode().split() == [str(fitted.best_score_), "False"]


def test_unseeded_results_are_the_same_as_without_the_watcher(noise):
    def run():
        np.random.seed(0)
        folds = StratifiedKFold(3, shuffle=True)
        X, _, y, _ = train_test_split(*noise)
        return cross_val_score(make_pipeline(SMOTE(), DecisionTreeClassifier()), X, y, cv=folds).tolist()

    with watch_leaks():
        watched = run()
    assert watched == run()


def test_an_encoders_own_split_is_no_leak(noise):
    with watch_leaks() as watch:
        X, y = RandomOverSampler().fit_resample(noise[0].round(1), noise[1])
        TargetEncoder().fit_transform(X, y)
    assert watch.resamplings == 1


def test_a_sampler_that_keeps_the_size_still_counts(noise):
    with pytest.raises(AssertionError, match="reached a split"), watch_leaks():
        train_test_split(FunctionSampler(func=lambda X, y: (X[np.arange(600) // 2], y)).fit_resample(*noise)[0])


def test_a_final_model_may_predict_other_rows_as_many_as_the_test_part(noise):
    with watch_leaks() as watch:
        X_train, X_test, _, _ = parts(*noise)
        LogisticRegression().fit(*SMOTE().fit_resample(*noise)).predict(X_train[: len(X_test)])
    assert watch.resamplings == 1


def test_real_rows_stay_real_when_a_transformer_merges_them_with_new_ones(noise):
    with watch_leaks() as watch:
        signs = Binarizer().fit(noise[0])
        signs.transform(SMOTE(random_state=0).fit_resample(*noise)[0])
        train_test_split(signs.transform(noise[0]))
    assert watch.resamplings == 1


def test_real_rows_may_not_be_sliced_off_the_front_of_the_output(noise):
    with pytest.raises(AssertionError, match="scored as held-out data"), watch_leaks():
        X, y = SMOTE(random_state=0).fit_resample(*noise)
        LogisticRegression().fit(X[200:], y[200:]).predict(X[:200])


def test_making_a_class_rarer_builds_a_data_set(noise):
    with watch_leaks():
        train_test_split(*make_imbalance(*noise, sampling_strategy={1: 20}))
    with pytest.raises(AssertionError, match="reached a split"), watch_leaks():
        train_test_split(*make_imbalance(*noise, sampling_strategy={0: 60}))


def test_clustering_resampled_rows_is_no_score(noise):
    clusters = KMeans(2, n_init=1).fit(noise[0])
    with watch_leaks() as watch:
        clusters.predict(SMOTE().fit_resample(*noise)[0])
    assert watch.resamplings == 1


def test_a_model_may_not_resample_scored_rows_after_scaling_them(noise):
    with pytest.raises(AssertionError, match="scored as held-out data"), watch_leaks():
        make_pipeline(StandardScaler(), Wrapper()).fit(*noise).score(*noise)


SCORINGS_OF_A_PART = {
    "score": lambda model, X, y: model.score(X, y),
    "a metric": lambda model, X, y: recall_score(y, model.predict(X)),
    "evaluate": evaluate,
    "evaluate_predictions": lambda model, X, y: evaluate_predictions(y, y_pred=model.predict(X)),
}


@every_sampler
@pytest.mark.parametrize("scoring", SCORINGS_OF_A_PART)
def test_a_part_of_the_samplers_input_may_not_be_scored_though_no_split_was_seen(scoring, sampler, noise):
    X, y = noise
    _, X_test, _, y_test = parts(X, y)
    with pytest.raises(AssertionError, match="input held the held-out rows"), watch_leaks():
        SCORINGS_OF_A_PART[scoring](LogisticRegression().fit(*sampler.fit_resample(X, y)), X_test, y_test)


def test_folds_of_the_samplers_input_may_not_be_scored(noise):
    X, y = noise
    with pytest.raises(AssertionError, match="input held the held-out rows"), watch_leaks():
        model = LogisticRegression().fit(*SMOTE(random_state=0).fit_resample(X, y))
        for _, test in StratifiedKFold(3).split(X, y):
            model.score(X[test], y[test])


def test_parts_of_the_input_may_be_predicted_and_known_training_rows_scored(noise):
    X, y = noise
    with watch_leaks() as watch:
        final = LogisticRegression().fit(*SMOTE(random_state=0).fit_resample(X, y))
        final.predict(X[:150])
        final.score(X[y == 1], y[y == 1])
        X_train, _, y_train, _ = parts(X, y)
        LogisticRegression().fit(*SMOTE(random_state=0).fit_resample(X_train, y_train)).score(
            X_train[:99], y_train[:99]
        )
    assert watch.verdict.passed


@every_sampler
def test_resampled_labels_may_be_evaluated_only_as_a_training_score(sampler, noise):
    with pytest.raises(AssertionError, match="scored as held-out data"), watch_leaks():
        X_new, y_new = sampler.fit_resample(*noise)
        evaluate_predictions(y_new, y_score=X_new[:, 0], positive=1)
    with watch_leaks():
        X_new, y_new = sampler.fit_resample(*noise)
        evaluate(LogisticRegression().fit(X_new, y_new), X_new, y_new, positive=1)
        X_new, y_new = sampler.fit_resample(*parts(*noise)[::2])
        evaluate_predictions(y_new, y_score=X_new[:, 0], positive=1)


@pytest.mark.parametrize("batches", [4, 2])
def test_batches_add_up_to_a_training_score(batches, noise):
    with nullcontext() if batches == 4 else pytest.raises(AssertionError, match="scored as held-out"), watch_leaks():
        X_new, y_new = SMOTE(random_state=0).fit_resample(*noise)
        model = SGDClassifier(random_state=0)
        for start in range(batches):
            model.partial_fit(X_new[start::4], y_new[start::4], classes=[0, 1])
        model.score(X_new, y_new)
