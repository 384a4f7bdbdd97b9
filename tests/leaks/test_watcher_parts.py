"""Each safeguard of the watcher, on the one program that needs it."""

from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import SelectKBest, SequentialFeatureSelector
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold, KFold, cross_val_score, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.utils import resample

from pytest_imbalance import watch_leaks
from pytest_imbalance.leaks.watcher.log import CodeLine
from pytest_imbalance.leaks.watcher.memory import ByIdentity, Memory
from pytest_imbalance.leaks.watcher.overlap import is_derived, is_seen
from pytest_imbalance.leaks.watcher.rows import ObservedRows
from pytest_imbalance.leaks.watcher.sampler_call import SamplerCall

RANDOM = np.random.default_rng(0)
X, y = RANDOM.normal(size=(600, 4)), RANDOM.permutation(np.arange(600) < 100).astype(int)


def fit(X, y):
    return GaussianNB().fit(X, y)


class SlicesForItself:
    def fit(self, X, y):
        self.model = fit(X[:450], y[:450])
        return self

    def predict(self, X):
        return self.model.predict(X)


class Halves:
    def fit_resample(self, X, y):
        return X[::2], y[::2]


def copies_in_groups():
    rows = np.r_[np.arange(600), resample(np.flatnonzero(y), n_samples=400, random_state=0)]
    cross_val_score(GaussianNB(), X[rows], y[rows], groups=rows, cv=GroupKFold(2))


def epochs_across_folds():
    model = SGDClassifier()
    for train, test in KFold(3).split(X):
        for _ in range(3):
            model.partial_fit(X[train], y[train], [0, 1])
        model.score(X[test], y[test])


def perturbed_training_rows_clear_nothing():
    model = fit(X, y)
    model.score(X[:150], y[:150]), model.score(X + 0.01, y)


def a_pipelines_output_in_parts():
    rows = make_pipeline(StandardScaler(), SMOTE(), StandardScaler()).fit_transform(X, y)
    fit(rows[:600:2], y[::2]).predict(rows[1::2])


def balanced_labels_and_a_metric_by_hand():
    labels = X[:, 0] > 0
    fit(X, labels).predict(train_test_split(X, labels)[1])


def a_scorer_that_resamples_predictions():
    def scorer(model, X, y):
        predicted, labels = RandomUnderSampler().fit_resample(model.predict_proba(X), y)
        return f1_score(labels, predicted[:, 1] > 0.5)

    cross_val_score(GaussianNB(), X, y, scoring=scorer, cv=2)


class ChecksLabels(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        assert y is None or len(y) == len(X)
        return self

    def transform(self, X):
        return np.exp(X)


class RequiresLabels(ChecksLabels):
    def fit(self, X, y):
        vars(self).update(mean_=np.mean(y))
        return self


def transform_before_folds(transformer=RequiresLabels):
    cross_val_score(GaussianNB(), transformer().fit_transform(X, y), y, cv=2)


def copies_of_training_rows_are_scored():
    rare = np.flatnonzero(y[:450])[:8]
    scored = np.r_[np.flatnonzero(y[450:] == 0) + 450, rare]
    fit(np.r_[X[:450], X[:1]], np.r_[y[:450], y[:1]]).score(X[scored], y[scored])


def most_of_a_samplers_input_is_held_out():
    _, b, _, d = train_test_split(X, y, test_size=0.7)
    fit(*SMOTE().fit_resample(X, y)).score(b, d)


def half_of_the_training_rows_are_scored():
    fit(X, y).score(X[300:], y[300:])


def a_selector_outlasts_another_transformer():
    rows = SelectKBest(k=2).fit_transform(X, y)
    SelectKBest(k=1).fit(X[:300], y[:300]).transform(X[:300])
    cross_val_score(GaussianNB(), rows, y)


LEAKS = [
    most_of_a_samplers_input_is_held_out,
    half_of_the_training_rows_are_scored,
    a_selector_outlasts_another_transformer,
    transform_before_folds,
    copies_of_training_rows_are_scored,
    copies_in_groups,
    epochs_across_folds,
    perturbed_training_rows_clear_nothing,
    a_pipelines_output_in_parts,
    balanced_labels_and_a_metric_by_hand,
    a_scorer_that_resamples_predictions,
]


@pytest.mark.parametrize("program", LEAKS)
def test_a_leak(program):
    with pytest.raises(AssertionError, match=r"^leak: "), watch_leaks():
        program()


def test_whatever_has_folds_and_a_score_is_a_search():
    with pytest.raises(AssertionError, match="reached a search"), watch_leaks():
        SequentialFeatureSelector(GaussianNB(), n_features_to_select=1, cv=2).fit(*SMOTE().fit_resample(X, y))


def a_wrapper_that_slices():
    train_test_split(X[:99])
    f1_score(y[450:], SlicesForItself().fit(X, y).predict(X[450:]))


def a_few_negatives_dropped():
    rows, labels = X, (np.cumsum(y) <= 50) * y
    kept = np.r_[np.flatnonzero(labels), np.flatnonzero(labels == 0)[:500]]
    train_test_split(rows[kept], labels[kept])


def lists_that_are_no_row_numbers():
    np.random.shuffle([[0], [1, 2]] * 20)


def a_transformer_that_only_checks_labels():
    transform_before_folds(ChecksLabels)


def a_training_score_from_elsewhere():
    rows, labels = SMOTE().fit_resample(X, y)
    fit(rows, labels)
    f1_score(labels, rows[:, 0] > 0)


def a_training_score_on_rows_changed_by_hand():
    rows, labels = RandomUnderSampler().fit_resample(X, y)
    fit(np.tanh(rows), labels.copy()).score(np.tanh(rows), labels)


def a_selector_after_a_sampler():
    a, _, c, _ = train_test_split(X, y)
    SelectKBest(k=2).fit_transform(*SMOTE().fit_resample(a, c))


def a_selector_from_before_the_watch(selector=SelectKBest(k=2).fit(X, y)):  # noqa: B008
    selector.transform(train_test_split(X)[0])


def a_refit_is_compared_with_the_tested_model():
    a, b, c, _ = train_test_split(X, y, random_state=0)
    tested = fit(a, c).predict(b)
    f1_score(fit(X, y).predict(b), tested, zero_division=0)


def a_refit_predicts_all_rows_after_the_test():
    a, b, c, d = train_test_split(X, y, random_state=0)
    predicted = fit(a, c).predict(b).tolist()
    for _ in range(4):  # by then the honest prediction is forgotten
        GaussianNB(priors=[0.99, 0.01]).fit(X, y).predict(X)
    f1_score(d, [0 * each for each in predicted], zero_division=0)


class ById(KFold):
    def split(self, X, y=None, groups=None):
        yield np.arange(1000, 1400), np.arange(1400, 1600)


def a_splitter_whose_folds_are_row_ids():
    list(ById().split(X))


def a_sparse_table_after_a_draw():
    np.random.choice(np.arange(900), 500, replace=False)
    train_test_split(sparse.csr_array(X), y)


def a_cached_function_of_many_arguments():
    with TemporaryDirectory() as folder:
        joblib.Memory(folder, verbose=0).cache(np.interp)(0, [0, 1], [0, 1])


SOUND = [
    a_selector_after_a_sampler,
    a_selector_from_before_the_watch,
    a_refit_is_compared_with_the_tested_model,
    a_refit_predicts_all_rows_after_the_test,
    a_splitter_whose_folds_are_row_ids,
    a_sparse_table_after_a_draw,
    a_cached_function_of_many_arguments,
    a_wrapper_that_slices,
    a_few_negatives_dropped,
    lists_that_are_no_row_numbers,
    a_transformer_that_only_checks_labels,
    a_training_score_from_elsewhere,
    a_training_score_on_rows_changed_by_hand,
]


@pytest.mark.parametrize("program", SOUND)
def test_sound_code(program):
    with watch_leaks() as watch:
        program()
    assert watch.verdict.summary.startswith("no leak")


def test_a_resampled_training_part_counts_as_a_training_fold():
    with watch_leaks() as watch:
        SMOTE().fit_resample(*train_test_split(X, y)[::2])
    assert watch.verdict.summary == "no leak: 1 resampling, all on training folds"


def test_any_step_with_fit_resample_is_a_sampler():
    with watch_leaks() as watch:
        make_pipeline(Halves(), GaussianNB()).fit(X, y)
    assert watch.resamplings == 1


def test_constant_values_come_only_from_a_constant_prediction():
    assert is_derived([0, 0, 0], np.full(3, 0.2))
    assert not is_derived([0, 0, 0], np.array([0.2, 0.2, 0.3]))


@pytest.mark.parametrize(("trained", "expected"), [(200, True), (4000, False)])
def test_twins_among_scored_rows_explain_more_in_a_larger_training_part(trained, expected):
    scored = ObservedRows(np.r_[np.arange(190), np.arange(10)])
    assert is_seen(ObservedRows(np.arange(50, 50 + trained)), scored, None) == expected


@pytest.mark.parametrize(("shared", "expected"), [(995, True), (850, False)])
def test_where_most_rows_have_twins_nearly_all_must_be_shared(shared, expected):
    trained = ObservedRows(np.r_[np.arange(4000), np.arange(2000)])  # two rows in three have a twin
    assert is_seen(trained, ObservedRows(np.arange(4000 - shared, 5000 - shared)), None) == expected


def test_a_memory_takes_on_all_that_a_later_test_may_need():
    earlier, key = Memory(), GaussianNB()
    tables = [name for name, value in vars(earlier).items() if isinstance(value, ByIdentity) and name != "labellings"]
    for name in tables:
        getattr(earlier, name)[key] = name
    earlier.tested.append(7)
    later = Memory(earlier)
    assert [getattr(later, name).get(key) for name in tables] == tables
    assert list(later.tested) == [7]


def test_only_resamplings_that_someone_holds_outlast_a_test():
    held, ended, run = X.copy(), Memory(), Memory()
    for line, rows in enumerate((held, X.copy())):
        ended.add(SamplerCall("SMOTE", CodeLine("", line), ObservedRows(X), ObservedRows(rows)).keep())
    del rows
    run.keep_in_use(ended)
    assert [cause.place.line for cause in run.causes] == [0]
