from itertools import product

import numpy as np
import pytest
from scipy.stats import binom, norm
from sklearn.linear_model import LogisticRegression

from benchmarks.differences import paired_difference, paired_gain
from pytest_imbalance import assert_better, cross_evaluate, evaluate, evaluate_predictions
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
    assert assert_better(judged(GOOD), judged(GOOD), margin=-0.05, **options).passed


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

    segments = SHUFFLE % 5
    swapped = [np.where(segments == 3, POOR, GOOD), np.where(segments == 3, GOOD, POOR)]
    with pytest.raises(AssertionError, match=r"^segment 3: roc_auc gain.*upper bound"):
        assert_better(*pair(swapped, segments=segments), metric="roc_auc")
    with pytest.raises(AssertionError):
        assert_better(*pair([GOOD, POOR], groups=np.where(Y == 1, -1, SHUFFLE)))


def test_a_segment_need_not_be_shown_better():
    segments = SHUFFLE % 20
    assert assert_better(judged(np.where(segments == 3, POOR, GOOD), segments=segments), judged(POOR)).passed


def delong(y, first, second):
    wins = [np.sign(one[y == 1, None] - one[y == 0]) / 2 for one in (first, second)]
    gains = wins[0] - wins[1]
    return gains.mean(), np.sqrt(sum(gains.mean(axis).var(ddof=1) / gains.shape[1 - axis] for axis in (0, 1)))


@pytest.mark.parametrize("digits", [1, 9])
def test_the_asymptotic_test_of_roc_auc_is_delongs(digits):
    y, first, second = Y[:400], GOOD[:400].round(digits), POOR[:400].round(digits)
    gain, error = delong(y, first, second)
    verdict = assert_better(judged(first, y), judged(second, y), metric="roc_auc", method="asymptotic", margin=-1)
    assert verdict.checks[0].bound == pytest.approx(gain - norm.ppf(0.95) * error)
    with pytest.raises(ValueError, match="method"):
        assert_better(judged(first, y), judged(second, y), method="delong")


@pytest.mark.parametrize("positives", [30, 200])
def test_on_recall_the_default_is_mcnemars_exact_test_and_the_asymptotic_one_his_other(positives):
    y = np.arange(500) < positives
    for gains, losses in product(range(1, 19), range(10)):
        first, second = np.arange(500) < gains, (np.arange(500) >= gains) & (np.arange(500) < gains + losses)
        pair = [evaluate_predictions(y, y_pred=flagged) for flagged in (first, second)]
        exact, normal = binom.cdf(losses, gains + losses, 0.5), norm.sf((gains - losses) / np.sqrt(gains + losses))
        assert (paired_gain(*pair, "recall").lower() > 0) == (exact < 0.05)
        assert (paired_gain(*pair, "recall", method="asymptotic").lower() > 0) == (normal < 0.05)


def test_better_must_hold_for_each_rare_class():
    X, y = three_classes()
    both, one = (evaluate(LogisticRegression().fit(part, y), part, y) for part in (X, X[:, 1:]))
    with pytest.raises(AssertionError, match=r"^class c"):
        assert_better(both, one)


def test_a_metric_with_no_direction_is_refused():
    with pytest.raises(ValueError, match="neither more nor less"):
        assert_better(judged(GOOD), judged(POOR), metric="alert_rate")


def test_one_lucky_alert_is_not_better_precision():
    one_alert = evaluate_predictions(Y, y_pred=np.arange(len(Y)) == Y.argmax())
    with pytest.raises(AssertionError):
        assert_better(one_alert, judged(POOR), metric="precision")


@pytest.mark.parametrize("confidence", [0.95, 0.99])
@pytest.mark.parametrize("positives", [20, 300])
def test_equal_predictions_bound_the_loss_as_no_event_in_so_many_trials_does(positives, confidence):
    y = np.arange(2000) < positives
    for same in (evaluate_predictions(y, y_pred=y), judged(0.6 * y + 0.4 * GOOD, y)):
        exact = (1 - confidence) ** (1 / positives) - 1
        assert paired_difference(same, same, "recall").lower(confidence) == pytest.approx(exact)
        assert assert_better(same, same, metric="recall", margin=exact - 0.001, confidence=confidence).passed
        with pytest.raises(AssertionError, match="Too few to tell"):
            assert_better(same, same, metric="recall", margin=exact + 0.001, confidence=confidence)


@pytest.mark.parametrize("metric", ["pr_auc", "roc_auc", "recall_at_20", "brier"])
def test_twins_are_not_worse_as_far_as_their_distinct_scores_show(metric):
    y, score = scored(300, 20)
    fine, coarse = (judged(one, y) for one in (score, 0.1 + 0.8 * y))
    assert assert_better(fine, fine, metric=metric, margin=-0.05).passed
    lower = [paired_difference(same, same, metric).lower() for same in (coarse, fine)]
    assert 0.1 * lower[0] < lower[1] < 0
    if metric != "brier":
        assert lower[0] < -0.05


def test_an_unseen_row_counts_for_every_kind_of_metric():
    y = np.arange(200) < 10
    pair = [evaluate_predictions(y, y_score=0.9 * y + 0.1 * np.random.default_rng(n).random(200)) for n in (0, 1)]
    lower = {name: paired_difference(*pair, name).lower() for name in ("pr_auc", "roc_auc", "recall_at_10")}
    assert lower["recall_at_10"] == pytest.approx(lower["pr_auc"]) and lower["pr_auc"] < lower["roc_auc"] < -0.05
    assert paired_difference(judged(GOOD), judged(GOOD**1.01), "brier").estimate.unseen > 0


def test_equal_groups_on_both_sides_are_fine_and_one_group_shows_nothing():
    assert assert_better(judged(GOOD, groups=SHUFFLE // 2), judged(POOR, groups=SHUFFLE // 2)).passed
    assert paired_difference(judged(GOOD, groups=Y), judged(POOR)).interval() == (-1, 1)
    assert paired_difference(judged(GOOD, groups=Y), judged(GOOD)).interval() == (-1, 1)


def test_folds_that_score_rows_a_different_number_of_times_are_refused():
    rows = np.arange(len(Y))
    cvs = [[(rows[~test], rows[test]) for test in (rows % 4 < 2, rows % 4 >= 2, rows % 4 == n)] for n in (0, 1)]
    with pytest.raises(ValueError, match="same cv"):
        assert_better(in_folds(GOOD, cv=cvs[0]), in_folds(POOR, cv=cvs[1]))


def test_a_threshold_on_one_side_makes_both_one_class_against_the_rest():
    X, y = three_classes()
    model = LogisticRegression().fit(X, y)
    whole, flagging = evaluate(model, X, y, positive="b"), evaluate(model, X, y, positive="b", threshold=0.5)
    expected = np.mean((model.predict(X) == "b") == (y == "b")) - flagging.accuracy
    assert paired_difference(whole, flagging, "accuracy").value == pytest.approx(expected)
    assert paired_difference(flagging, whole, "accuracy").value == pytest.approx(-expected)


def test_ids_on_one_side_only_fall_back_on_the_labels():
    assert assert_better(judged(GOOD), judged(POOR, ids=IDS)).passed
    for ours, theirs in ((IDS, None), (None, IDS)):
        with pytest.raises(ValueError, match="labels, taken in order"):
            assert_better(judged(GOOD, ids=ours), judged(POOR[::-1], Y[::-1], ids=theirs))


@pytest.mark.parametrize("metric", ["balanced_accuracy", "macro_f1"])
def test_an_equal_model_is_seldom_better_over_classes_of_one_row(metric):
    random, y = np.random.default_rng(0), np.r_[np.zeros(50, int), np.arange(1, 41)]

    def guess():
        return evaluate_predictions(y, y_pred=np.where(random.random(len(y)) < 0.6, y, 0))

    assert np.mean([paired_gain(guess(), guess(), metric).lower() > 0 for _ in range(40)]) <= 0.05


def test_harm_in_a_segment_is_sought_with_the_more_sensitive_test():
    random, y = np.random.default_rng(0), np.arange(4000) % 20 == 0
    is_new, shared = np.arange(4000) < 800, random.normal(size=4000)
    pair = [
        evaluate_predictions(y, y_score=strength * y + 0.9 * shared + 0.4 * random.normal(size=4000), segments=is_new)
        for strength in (np.where(is_new, 2.3, 3.5), np.where(is_new, 2.9, 2))
    ]
    assert paired_gain(*(one.segments[True] for one in pair), "roc_auc").upper() > 0
    with pytest.raises(AssertionError, match=r"^segment True"):
        assert_better(*pair, metric="roc_auc")
