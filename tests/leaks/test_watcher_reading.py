"""What the watcher reads from rows and remembers of them, against independent answers."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from pytest_imbalance.evidence.inputs.labels import read_labels
from pytest_imbalance.leaks.watcher import by_hand, thinning
from pytest_imbalance.leaks.watcher.causes import Draw, LeakCause, Thinning
from pytest_imbalance.leaks.watcher.handlers.traits import find_validation
from pytest_imbalance.leaks.watcher.kinds import BEFORE_SPLIT
from pytest_imbalance.leaks.watcher.log import CodeLine, Log, ObservedLeak
from pytest_imbalance.leaks.watcher.memory import KnownTable, Memory
from pytest_imbalance.leaks.watcher.overlap import Whole, is_seen
from pytest_imbalance.leaks.watcher.picking import TwoClasses, find_origin
from pytest_imbalance.leaks.watcher.profiles import Profile
from pytest_imbalance.leaks.watcher.rows import ObservedRows
from pytest_imbalance.leaks.watcher.sampler_call import SamplerCall

RANDOM = np.random.default_rng(0)
X, y = RANDOM.exponential(size=(600, 4)), RANDOM.permutation(np.arange(600) < 100).astype(int)
NEW = RANDOM.exponential(size=(200, 4))
HERE = CodeLine("train.py", 1)


def test_a_profile_is_the_skewness_and_kurtosis_of_the_telling_columns_at_both_ends():
    values = RANDOM.exponential(size=(3000, 40))
    values[:, 1], values[:, 2], values[:, 3] = values[:, 1] > 1, np.arange(3000), 0
    profile, kept = Profile.of(values), [0, *range(4, 16), *range(24, 40)]
    assert profile.columns.tolist() == kept
    expected = np.c_[stats.skew(values[:, kept]), stats.kurtosis(values[:, kept], fisher=False)]
    assert profile.shapes == pytest.approx(expected)


@pytest.mark.parametrize("values", [None, sparse.csr_array(X), X[:7]])
def test_what_has_no_profile_matches_nothing(values):
    assert Profile.of(values).match(Profile.of(X)).shape == (0, 4)


def test_a_column_is_known_in_other_units_but_not_with_a_row_less():
    heavy = X**6
    assert np.array_equal(Profile.of((3 - 7 * heavy).astype("f4")[::-1]).match(Profile.of(heavy)), np.eye(4))
    assert Profile(np.zeros(1), np.array([[20, 500.004]])).match(Profile(np.zeros(1), np.array([[20, 500]]))).all()
    assert not Profile.of(X[1:]).match(Profile.of(X)).any()


@pytest.mark.parametrize(
    ("labels", "expected"),
    [(y, y), (y[:, None], y), (np.eye(2)[y], y), (y[:300], None), (np.where(y, np.nan, 0), None), (iter(y), None)],
)
def test_labels_are_one_for_each_row(labels, expected):
    assert np.array_equal(ObservedRows(X, labels).labels, expected)


@pytest.mark.parametrize(("count", "are_classes"), [(1, False), (2, True), (50, True), (51, False)])
def test_many_values_are_no_classes(count, are_classes):
    for labels in (np.arange(600) % count, np.sort(np.arange(600) % count)):
        assert (ObservedRows(X, labels).classes is not None) == are_classes


@pytest.mark.parametrize(("changes", "tells"), [(15, False), (16, True), (89, True), (90, False)])
def test_the_order_of_labels_tells_if_it_is_neither_sorted_nor_alternating(changes, tells):
    rows = ObservedRows(None, np.minimum(np.arange(100), changes) % 2)
    assert (rows.label_changes[0], rows.label_order is not None) == (changes, tells)


def test_twins_are_counted_as_pandas_counts_them():
    values = RANDOM.integers(400, size=(300, 1))
    assert ObservedRows(values).twin_share == pd.DataFrame(values).duplicated(keep=False).mean()


def test_rows_are_located_only_if_all_are_there():
    rows = ObservedRows(X)
    assert rows.locate(ObservedRows(X[[7, 0, 599]]).prints).tolist() == [7, 0, 599]
    assert rows.locate(ObservedRows(np.r_[X[:5], NEW[:1]]).prints) is None


def test_any_column_with_two_values_may_hold_the_labels():
    table = pd.DataFrame({"amount": X[:, 0], "label": y, "three": np.arange(600) % 3, "one": 0})
    assert [each.labels.tolist() for each in ObservedRows(table).labellings] == [y.tolist()]
    assert ObservedRows(table.to_numpy()).labellings == []


@pytest.mark.parametrize(("rare", "expected"), [(33, True), (34, False)])
def test_a_rare_class_is_under_a_third(rare, expected):
    assert ObservedRows(None, np.arange(102) < rare).has_a_rare_class == expected


def test_large_rows_are_not_held():
    huge = np.broadcast_to(0.0, (10_001, 1000))
    assert [ObservedRows(each).is_small for each in (huge, huge[1:], sparse.csr_array(huge.shape))] == [0, 1, 1]
    memory = Memory()
    memory.add_source(ObservedRows(huge))
    assert not memory.sources


OVER = SamplerCall("SMOTE", HERE, ObservedRows(X, y), ObservedRows(np.r_[X, NEW], np.r_[y, np.ones(200, int)]))
KEPT = np.flatnonzero((y == 1) | (np.arange(600) % 5 == 0))
UNDER = SamplerCall("RandomUnderSampler", HERE, ObservedRows(X, y), ObservedRows(X[KEPT], y[KEPT]))
COPIED = SamplerCall("RandomOverSampler", HERE, ObservedRows(X), ObservedRows(np.r_[X, X[:50]]))
MADE = {
    "the input": (OVER, X, False),
    "one new row among real ones": (OVER, np.r_[X[:99], NEW[:1]], True),
    "most new rows among strangers": (OVER, np.r_[NEW[:190], X + 1], True),
    "half of the new rows among strangers": (OVER, np.r_[NEW[:100], X + 1], False),
    "all copies among strangers": (COPIED, np.r_[X, X[:50], NEW], True),
    "the same rows twice among strangers": (COPIED, np.r_[X[:50], X[:50], NEW], False),
    "many rows that were all kept": (UNDER, X[KEPT[:60]], True),
    "a few rows that were all kept": (UNDER, X[KEPT[:8]], False),
    "the rare class, which is always kept": (UNDER, X[y == 1], False),
    "any of the input": (UNDER, X[:200], False),
}


@pytest.mark.parametrize("case", MADE)
def test_which_rows_only_a_sampler_could_have_given(case):
    sampler, rows, expected = MADE[case]
    assert sampler.made(ObservedRows(rows)) == expected


def test_a_sampler_was_given_its_input_and_nothing_more():
    tables = (X[:50], np.r_[X[:50], X[:1]], np.r_[X[:50], NEW[:1]], X + 1)
    assert [bool(OVER.was_given(ObservedRows(each))) for each in tables] == [True, False, False, False]


def test_rows_are_counted_in_the_form_that_knows_most_of_them():
    sampler, whole = SamplerCall("SMOTE", HERE, ObservedRows(X), ObservedRows(np.r_[X, NEW])), np.r_[X, NEW]
    for rows in (whole[::3], whole):  # the first has every row that is probed
        sampler.follow(ObservedRows(rows), ObservedRows(rows + 1))
    assert (sampler._find(ObservedRows(whole + 1)) >= 0).all()


def test_thinning_is_by_how_much_the_odds_rose():
    assert UNDER.thinning == (1, pytest.approx(500 / (len(KEPT) - 100)))
    assert OVER.thinning is None


@pytest.mark.parametrize(("weight", "expected"), [(3, False), (3.3, True), (4.9, True), (5.1, False)])
def test_weights_undo_it_to_within_a_quarter(weight, expected):
    assert Thinning(1, 4).is_undone(ObservedRows(X, y), np.where(y, 2, 2 * weight)) == expected
    assert not Thinning(1, 4).is_undone(ObservedRows(X, y), [weight])


@pytest.mark.parametrize(("every", "run", "expected"), [(10, 10, True), (10, 8, False), (2, 90, False), (0, 90, False)])
def test_a_class_is_appended_if_chance_gives_no_such_run(every, run, expected):
    labels = np.r_[np.arange(200) % every == 0 if every else np.zeros(200), np.ones(run)]
    assert by_hand._has_appended_class(read_labels(labels)) == expected


@pytest.mark.parametrize(("repeats", "taken", "expected"), [(True, 600, True), (False, 600, False), (True, 599, False)])
def test_only_a_draw_of_these_rows_with_repeats_is_a_bootstrap(repeats, taken, expected):
    memory, rows = Memory(), ObservedRows(X[np.arange(600) // 2])
    memory.draws.append(Draw("sample", HERE, 600, taken, repeats, rows.profile, None))
    assert bool(by_hand._find_bootstrap(memory, rows)) == expected
    assert not by_hand._find_bootstrap(memory, ObservedRows(X[np.arange(600) // 3]))


@pytest.mark.parametrize(
    ("taken", "skipped", "expected"),
    [(500, 100, True), (500, 97, True), (500, 96, False), (500, 101, False), (499, 100, False), (900, 100, True)],
)
def test_a_draw_of_row_numbers_skips_just_the_other_classes(taken, skipped, expected):
    draw = Draw("choice", HERE, 900, taken, False, Profile.of(None), skipped)
    assert thinning._numbered(draw, read_labels(y), 0) == expected


@pytest.mark.parametrize(
    ("others", "by_a_column", "expected"),
    [(150, False, True), (150, True, False), (200, True, True), (250, False, False)],
)
def test_a_class_is_thinned_if_much_went_at_random_or_a_multiple_stayed(others, by_a_column, expected):
    common = np.flatnonzero(y == 0)
    kept = np.r_[np.flatnonzero(y), (common[np.argsort(X[common, 0])] if by_a_column else common)[:others]]
    assert bool(find_origin(TwoClasses(2 * X[kept] + 1, y[kept] == 1), [TwoClasses(X, y == 1)])) == expected


@pytest.mark.parametrize(("shared", "distinct", "expected"), [(16, 0, False), (17, 0, True), (4, 2000, True)])
def test_how_many_shared_rows_no_split_of_duplicates_would_give(shared, distinct, expected):
    trained, scored = ObservedRows(X[:200]), ObservedRows(np.r_[X[:shared], NEW[shared:]])
    assert is_seen(trained, scored, None, Whole(distinct)) == expected


def test_a_line_keeps_its_latest_causes_and_the_memory_its_latest_parts():
    memory, causes = Memory(), [LeakCause("draw", HERE) for _ in range(9)]
    for cause in [other := LeakCause("draw", CodeLine("train.py", 2)), *causes]:
        memory.add(cause)
    assert memory.causes == [other, *causes[-4:]]
    tables = [ObservedRows(np.array([[number]])) for number in range(3000)]
    for rows in tables:
        memory.note_part(rows, KnownTable(held_out=True))
    assert [memory.find_part(tables[at]).held_out for at in (0, 2000, -1)] == [None, True, True]


@pytest.mark.parametrize(
    ("events", "standing"),
    [("a", "a"), ("ab", "a"), ("a-", ""), ("-a", ""), ("A-", "A"), ("a-B", "B"), ("aB-", "a"), ("A-B", "A")],
)
def test_a_leak_stands_if_it_is_proven_or_not_cleared(events, standing):
    """A capital is a proven report, and a dash an honest score."""
    log = Log()
    for event in events:
        leak = ObservedLeak(BEFORE_SPLIT, event, "", HERE, HERE, frozenset())
        log.clear(1) if event == "-" else log.report(1, leak, event.isupper())
    (merged := Log()).merge(log)
    assert ["".join(leak.headline for leak in each.leaks) for each in (log, merged)] == [standing] * 2


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"eval_set": "rows"}, [("rows", None, None)]),
        ({"eval_set": [("rows", [0, 1])], "sample_weight_eval_set": ["weights"]}, [("rows", [0, 1], "weights")]),
        ({"model__eval_set": ("rows", [0, 1])}, [("rows", [0, 1], None)]),
        ({"evals": [("one", "name"), ("other", "name")]}, [("one", None, None), ("other", None, None)]),
        ({"X_val": "rows", "y_val": [0], "sample_weight_val": [2]}, [("rows", [0], [2])]),
        ({"eval_set": None}, []),
    ],
)
def test_validation_rows_among_a_fits_arguments(arguments, expected):
    assert list(find_validation(arguments)) == expected
