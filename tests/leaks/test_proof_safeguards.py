"""What each proof of resampling counts, against an independent answer, and the real data that it must excuse."""

import numpy as np
import pytest
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks
from scipy.stats import binom
from scipy.stats.contingency import odds_ratio

from pytest_imbalance.evidence.inputs.labels import read_labels
from pytest_imbalance.leaks.proofs import cleaning, geometry, interpolation, ratio, shared, significance, tuning
from pytest_imbalance.leaks.proofs.off_grid import find_off_grid
from pytest_imbalance.leaks.proofs.pool import RowPool, spread_evenly
from pytest_imbalance.leaks.proofs.segments import Space
from pytest_imbalance.leaks.table import read_table

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # the gate silences NumPy around the proofs


def pool_of(labels, n_train=0, kinds=None):
    kinds = np.arange(len(labels)) if kinds is None else kinds
    return RowPool(np.asarray(kinds, np.uint64), read_labels(np.asarray(labels)), n_train)


def pool_with(train, held_out):
    """So many rows of each class."""
    return pool_of(np.concatenate([np.repeat(range(len(part)), part) for part in (train, held_out)]), sum(train))


def space_of(X, y, n_train=0):
    return Space(pool_of(y, n_train), read_table(X), np.ones(X.shape[1], bool))


@pytest.fixture
def overlapping():
    random = np.random.default_rng(0)
    y = (np.arange(300) < 100).astype(int)
    return random.normal(size=(300, 2)) + y[:, None], y


def test_borderline_rows_are_those_that_the_cleaning_samplers_remove(overlapping, monkeypatch):
    X, y = overlapping
    monkeypatch.setattr(tuning, "BORDER_NEIGHBOURS", len(y))  # so that no row is out of reach
    samplers = [
        EditedNearestNeighbours(sampling_strategy="all"),
        EditedNearestNeighbours(sampling_strategy="all", n_neighbors=1),
        EditedNearestNeighbours(sampling_strategy="all", kind_sel="mode"),
        TomekLinks(sampling_strategy="all"),
    ]
    for sampler in samplers:
        sampler.fit_resample(X, y)
    removed = [np.setdiff1d(np.flatnonzero(y == label), each.sample_indices_) for each in samplers for label in (0, 1)]
    assert [each.tolist() for each in cleaning._find_borderline(X, read_labels(y))] == [*map(list, removed)]


@pytest.mark.parametrize(
    ("missing_share", "held_out_too", "expected"), [(1, False, True), (0.8, False, False), (1, True, False)]
)
def test_a_class_is_cleaned_if_its_borderline_is_gone_from_both_parts(
    overlapping, missing_share, held_out_too, expected
):
    X, y = overlapping
    rows, held_out, missing = next(cleaning._find_borderline(X, read_labels(y))), np.arange(300) % 2.0, np.zeros(300)
    held_out[rows], missing[rows] = held_out[rows] * held_out_too, missing_share
    found = cleaning.find_cleaning(pool_of(y, 150), X, read_labels(y), held_out, missing)
    assert ("class 0 was cleaned" in str(found.leaks)) == expected


def test_no_hits_at_all_are_certain():
    assert significance.chance_of_at_least(0, 10, 0.2) == 1


def test_enrichment_is_an_odds_ratio_with_half_a_row_added():
    doubled = 2 * np.array([[4, 30], [1, 20]]) + 1
    assert pool_with([30, 4], [20, 1]).enrichment(1, 0) == pytest.approx(odds_ratio(doubled, kind="sample").statistic)
    assert pool_with([], [20, 1]).enrichment(1, 0) == 1


@pytest.mark.parametrize(
    ("train", "held_out", "expected"), [([9, 9], [10, 30], 3), ([9, 9], [30, 10], 1), ([10, 10], [0, 30], 4)]
)
def test_growth_is_against_the_largest_other_class(train, held_out, expected):
    assert pool_with(train, held_out).growth(1) == expected


def test_a_sample_has_one_row_from_each_stretch():
    assert (spread_evenly(np.arange(1000), 10) // 100).tolist() == [*range(10)]


@pytest.mark.parametrize("trained", [22, 33, 60, 100])
def test_a_ratio_is_inherited_by_its_likelihood(trained):
    is_wrong = 2 * binom.sf(trained - 1, 200, 0.1) <= tuning.WRONG_IN_TRAINING_CHANCE
    for count in range(41):
        odds = binom.pmf(count, 40, trained / 200) / binom.pmf(count, 40, 0.1)
        expected = is_wrong and (odds > tuning.INHERITED_ODDS or abs(count - trained / 5) <= 1)
        assert ratio._is_inherited(count, 40, trained, 200, 0.1) == expected


@pytest.mark.parametrize(
    ("train", "held_out", "expected"),
    [
        ([180, 20], [31, 9], False),  # unlikely, but not beyond chance
        ([155, 45], [31, 9], True),  # the same count, and the training part has its ratio
        ([180, 20], [27, 13], True),
        ([180, 20], [399, 1], True),
        ([180, 20], [89_000, 11_000], False),  # beyond chance, but close
        ([180, 20], [87_000, 13_000], True),
    ],
)
def test_which_held_out_ratios_do_not_fit_one_in_ten(train, held_out, expected):
    assert bool(ratio.check_ratio(pool_with(train, held_out), {1: 0.1}, "original", None).leaks) == expected


def test_groups_that_are_all_of_one_class_count_as_one_row_each():
    groups = np.arange(400) // 10
    assert ratio._design_effect(groups >= 0, groups) == 10


@pytest.mark.parametrize(
    ("train", "held_out", "expected"),
    [([90, 10], [9, 9], True), ([60, 40], [9, 9], False), ([900, 10], [4, 4], False), ([3, 2], [2, 3], True)],
)
def test_equal_classes_are_a_sign_only_if_chance_does_not_give_them(train, held_out, expected):
    assert bool(ratio.check_equal_sizes(pool_with(train, held_out)).leaks) == expected


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [([*range(8), 0], True), ([*range(7), 0], False), ([*range(8), *range(8)], False)],
    ids=["a table", "too few kinds", "a designed experiment"],
)
def test_which_repeats_of_a_table_tell(kinds, expected):
    for held_out in (kinds, kinds[::-1]):
        pool = pool_of(np.r_[kinds, held_out] % 2, len(kinds), np.r_[kinds, held_out])
        assert shared._is_same_table(pool, pool.kinds) == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [([0, 0, 1, 1, 2, 2, 5], 1), ([0, 1, 2, 3, 5, 6, 7], 0), ([0, 0, 1, 1, 500.3, 900.7, 2000.1], 0)],
    ids=["a grid", "no value recurs", "most gaps are too long to tell"],
)
def test_a_scaled_grid_needs_short_gaps_and_repeats(values, expected):
    assert geometry.find_steps(np.pi * np.c_[values], np.array([1e-9])) == pytest.approx([np.pi * expected])


def test_the_spread_is_the_median_distance_of_the_values_that_differ():
    sample = np.array([[0, 0, 0, 0, 1, 2, 1e9], [5] * 7, [1, 2, 4, 8, np.nan, 16, np.inf]]).T
    assert geometry.typical_spread(sample).tolist() == [2, 0, 4]


def test_the_pace_is_the_least_gap_between_values_that_recur():
    ordered = np.array([[0, 0, 0.1, 3, 3, 5, 5], [0, 1, 2, 3, 4, 5, 5]]).T
    assert geometry.find_pace(ordered, np.diff(ordered, axis=0, prepend=-1) > 0).tolist() == [2, np.inf]


@pytest.mark.parametrize(("broken", "expected"), [(0, True), (10, True), (30, False)])
def test_a_total_beside_its_parts_is_found_if_most_rows_keep_it(broken, expected):
    parts = np.random.default_rng(0).integers(-50, 50, (100, 3))
    offsets = np.c_[parts, parts[:, 0] + parts[:, 1] + (np.arange(100) < broken)].astype(float)
    signs = geometry.find_sum(offsets, np.ones(4))
    assert (signs * signs[0]).tolist() == ([1, 1, 0, -1] if expected else [0] * 4)


def test_simple_fractions_are_those_that_a_grid_gives():
    fractions = np.array([1 / 2, 2 / 3, 33 / 92, 0.31830988, 0.70710678])
    assert geometry._is_simple(fractions, np.full(5, 1e-8)).tolist() == [True, True, True, False, False]


@pytest.mark.parametrize(("wrong", "is_a_line"), [(0, True), (2, True), (3, False)])
def test_a_third_of_the_columns_may_leave_the_line(wrong, is_a_line):
    end = np.arange(1.0, 7)
    middle = end * np.where(np.arange(6) < wrong, [0.9, 0.1, 0.7, 0, 0, 0], 0.3183)
    columns = geometry.ColumnScales(np.zeros(6), np.full(6, 1e-9), np.ones(6), np.zeros(6, bool), np.zeros(6))
    fit = geometry.fit_exactly(np.zeros((1, 6)), middle[None], end[None], columns)
    assert (fit.bits[0] > 50 and fit.fraction[0] == pytest.approx(0.3183)) == is_a_line


def off_grid(moved, columns=3, by=None, others=200):
    """Whether counts are convicted once some rows of the rare class are moved in some columns."""
    random = np.random.default_rng(0)
    X, y = random.integers(1, 19, (100 + others, 9)).astype(float), np.arange(100 + others) < 100
    X[100], X[101] = 0, 20
    X[:moved, :columns] += random.uniform(0.1, 0.9, (moved, columns)) if by is None else by
    return bool(find_off_grid(space_of(X, y), 1).leaks)


OFF_GRID = {
    "a third of the class": ({"moved": 30}, True),
    "a few rows": ({"moved": 3}, False),
    "too few to be beyond chance": ({"moved": 6}, False),
    "too small a control": ({"moved": 80, "others": 25}, False),
    "one odd column among many": ({"moved": 100, "columns": 1}, False),
    "two odd columns": ({"moved": 100, "columns": 2}, True),
    "hundredths of a step": ({"moved": 30, "by": np.arange(20, 50)[:, None] / 100}, False),
    "an imputed mean": ({"moved": 30, "by": -np.random.default_rng(0).integers(1, 19, (30, 9))[:, :3] + np.e}, False),
    "a hair beside the grid": ({"moved": 30, "by": np.linspace(0.001, 0.02, 30)[:, None]}, False),
    "beyond the others' range": ({"moved": 30, "by": np.linspace(20.1, 20.9, 30)[:, None]}, False),
}


@pytest.mark.parametrize("case", OFF_GRID)
def test_which_values_off_a_grid_convict(case):
    options, expected = OFF_GRID[case]
    assert off_grid(**options) == expected


def test_the_survey_finds_each_planted_row_between_its_parents():
    random = np.random.default_rng(0)
    real, fractions = random.normal(size=(30, 4)), random.uniform(0.2, 0.8, 10)
    X = np.r_[real, real[:10] + fractions[:, None] * (real[10:20] - real[:10])]
    survey = space_of(X, np.arange(40) % 2).survey(np.arange(40), np.arange(40))
    assert np.flatnonzero(survey.between.bits > 32).tolist() == [*range(30, 40)]
    assert np.flatnonzero(survey.parent.bits > 32).tolist() == [*range(20)]
    assert np.sort(survey.between.rows[30:]).tolist() == [[row, row + 10, row + 30] for row in range(10)]
    is_forwards = survey.between.rows[30:, 0] < 10
    assert survey.between.fraction[30:] == pytest.approx(np.where(is_forwards, fractions, 1 - fractions))
    assert survey.parent.rows[:20, 1].tolist() == [*range(30, 40)] * 2
    assert not survey.natural.any()


def test_a_columns_scales_come_from_its_held_out_values():
    random = np.random.default_rng(0)
    X = np.c_[random.integers(8, size=200), random.integers(9, size=200), random.normal(size=200), np.ones(200)]
    X[:100] += random.random((100, 4))
    space = space_of(X, np.arange(200) % 2, 100)
    assert space.kept.tolist() == [0, 1, 2]
    assert (space.columns.step.tolist(), space.columns.few_levels.tolist()) == ([1, 1, 0], [True, False, False])
    assert not space_of(X[-8:], np.arange(8) % 2).columns.few_levels[2]  # so few rows have few values anyhow


def interpolated(rare, planted, common=200, direction=None, in_both=False):
    """Whether a class is convicted, once some of its rows are put between two others."""
    random = np.random.default_rng(0)
    X, y = random.normal(size=(rare + common, 4)), np.arange(rare + common) < rare
    for first in (0, rare)[: 1 + in_both]:
        rows = first + np.arange(planted)
        step = random.normal(size=(planted, 4)) / 9 if direction is None else np.array(direction) / 9
        X[rows + planted], X[rows + 2 * planted] = (
            X[rows] + step,
            X[rows] + random.uniform(0.2, 0.8, (planted, 1)) * step,
        )
    space = space_of(X, y)
    return bool(interpolation.find_interpolation(space.pool, space, rows_are_real=False).leaks)


LINES = {
    "three rows": ({"rare": 60, "planted": 3}, True),
    "two rows": ({"rare": 60, "planted": 2}, False),
    "too small a share": ({"rare": 160, "planted": 3}, False),
    "as many in the other class": ({"rare": 150, "planted": 15, "common": 150, "in_both": True}, False),
    "one direction": ({"rare": 60, "planted": 15, "direction": [1, 0.7, -0.4, 0.2]}, False),
    "too few to have made it the largest class": ({"rare": 150, "planted": 20, "common": 50}, False),
    "enough to have made it the largest class": ({"rare": 150, "planted": 45, "common": 50}, True),
}


@pytest.mark.parametrize("case", LINES)
def test_which_lines_convict(case):
    options, expected = LINES[case]
    assert interpolated(**options) == expected
