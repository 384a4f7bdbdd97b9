import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from pytest_imbalance import assert_better, cross_evaluate, evaluate, evaluate_predictions
from pytest_imbalance.evidence.difference import paired_difference
from tests.metrics.samples import FirstColumn, scored, three_classes

Y, GOOD = scored(2000, 150, 2.5)
POOR = (GOOD + np.random.default_rng(1).random(len(Y))) / 2
IDS = np.array([f"row {row}" for row in range(len(Y))])
SHUFFLE = np.random.default_rng(2).permutation(len(Y))


def judged(score, y=Y, **options):
    return evaluate_predictions(y, y_score=score, threshold=0.5, **options)


def in_folds(score, y=Y, **options):
    return cross_evaluate(FirstColumn(), score[:, None], y, train_score=False, **options)


@pytest.mark.parametrize("metric", ["pr_auc", "roc_auc", "f1", "mcc", "brier", "expected_cost", "precision_at_100"])
def test_only_the_better_model_is_better(metric):
    options = {"metric": metric, "costs": {"fn": 2, "fp": 1}}
    assert assert_better(judged(GOOD), judged(POOR), **options).passed
    for candidate in (POOR, GOOD):
        with pytest.raises(AssertionError, match="not above the margin"):
            assert_better(judged(candidate), judged(GOOD), **options)
    assert assert_better(judged(GOOD), judged(GOOD), margin=-0.001, **options).passed


def test_the_margin_is_held_against_the_bound():
    difference = paired_difference(judged(GOOD), judged(POOR))
    assert difference.value == judged(GOOD).pr_auc - judged(POOR).pr_auc > difference.lower() + 0.01
    assert assert_better(judged(GOOD), judged(POOR), margin=difference.lower() - 1e-6).passed
    with pytest.raises(AssertionError, match="would settle it"):
        assert_better(judged(GOOD), judged(POOR), margin=difference.lower() + 1e-6)


def test_pairing_sees_a_small_steady_gain():
    lifted = GOOD + 0.02 * Y
    assert judged(lifted).interval("pr_auc")[0] < judged(GOOD).pr_auc
    assert assert_better(judged(lifted), judged(GOOD)).passed


def test_the_interval_is_close_to_a_paired_bootstraps():
    draws = np.random.default_rng(0).integers(0, len(Y), (300, len(Y)))
    gains = [judged(GOOD[rows], Y[rows]).pr_auc - judged(POOR[rows], Y[rows]).pr_auc for rows in draws]
    ours = paired_difference(judged(GOOD), judged(POOR)).interval(0.9)
    assert ours == pytest.approx(np.quantile(gains, [0.05, 0.95]), abs=0.02)


@pytest.mark.parametrize("metric", ["pr_auc", "recall"])
def test_two_perfect_scores_on_ten_positives_do_not_show_that_neither_is_worse(metric):
    y = np.arange(200) < 10
    pair = (judged(0.6 * y + 0.4 * np.random.default_rng(seed).random(200), y) for seed in (0, 1))
    with pytest.raises(AssertionError):
        assert_better(*pair, metric=metric, margin=-0.05)


@pytest.mark.parametrize("make", [judged, lambda *columns, **options: in_folds(*columns, repeats=2, **options)])
def test_ids_pair_rows_in_any_order(make):
    straight = paired_difference(make(GOOD, ids=IDS), judged(POOR))
    shuffled = paired_difference(make(GOOD, ids=IDS), judged(POOR[SHUFFLE], Y[SHUFFLE], ids=IDS[SHUFFLE]))
    assert shuffled.interval() == pytest.approx(straight.interval())


def test_repeated_folds_pair_entry_by_entry():
    once, twice = (paired_difference(*(in_folds(s, repeats=n) for s in (GOOD, POOR)), "f1") for n in (1, 2))
    assert twice.interval() == pytest.approx(once.interval())


def test_a_mean_over_folds_is_not_compared_with_a_pooled_score():
    assert in_folds(POOR, cv=20).pr_auc > judged(POOR).pr_auc
    assert paired_difference(in_folds(POOR, cv=20), judged(POOR)).value == 0
    assert paired_difference(judged(POOR), in_folds(POOR, cv=20)).value == 0


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        (judged(GOOD), judged(POOR[SHUFFLE], Y[SHUFFLE]), "not on the same rows"),
        (judged(GOOD), judged(POOR[1:], Y[1:]), "not on the same rows"),
        (judged(GOOD, ids=IDS), judged(POOR, ids=range(len(Y))), "not on the same rows"),
        (judged(GOOD, ids=IDS), judged(POOR, ids=IDS[SHUFFLE]), "not on the same rows"),
        (judged(GOOD), judged(POOR, positive=0), "positive classes"),
        (judged(GOOD), judged(POOR, sample_weight=1 + Y), "sample_weight"),
        (judged(GOOD, segments=SHUFFLE % 2), judged(POOR, segments=SHUFFLE % 3), "different segments"),
        (in_folds(GOOD, cv=10), in_folds(POOR, cv=2), "same cv"),
    ],
)
def test_other_rows_are_refused(ours, theirs, cause):
    with pytest.raises(ValueError, match=cause):
        assert_better(ours, theirs)


@pytest.mark.parametrize("side", [0, 1])
def test_segments_and_groups_count_whichever_side_has_them(side):
    def pair(scores, **options):
        return [judged(score, **(options if place == side else {})) for place, score in enumerate(scores)]

    segments = SHUFFLE % 4
    with pytest.raises(AssertionError, match=r"^segment 3: pr_auc gain"):
        assert_better(*pair([np.where(segments == 3, POOR, GOOD), POOR], segments=segments))
    with pytest.raises(AssertionError):
        assert_better(*pair([GOOD, POOR], groups=np.where(Y == 1, -1, SHUFFLE)))


def test_better_must_hold_for_each_rare_class():
    X, y = three_classes()
    both, one = (evaluate(LogisticRegression().fit(part, y), part, y) for part in (X, X[:, 1:]))
    with pytest.raises(AssertionError, match=r"^class c"):
        assert_better(both, one)


def test_a_metric_with_no_direction_is_refused():
    with pytest.raises(ValueError, match="neither more nor less"):
        assert_better(judged(GOOD), judged(POOR), metric="alert_rate")
