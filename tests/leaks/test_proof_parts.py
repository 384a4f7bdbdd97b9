"""The pieces of the row proofs against independent answers, and each safeguard on the rows that need it."""

import numpy as np
import pytest
from scipy.stats import binom, fisher_exact

from benchmarks.leak_trials import make_trials
from pytest_imbalance import assert_no_split_leakage
from pytest_imbalance.evidence.inputs.labels import read_labels
from pytest_imbalance.leaks.proofs import copies, equality, geometry, original, ratio, shared, significance
from pytest_imbalance.leaks.proofs.pool import RowPool


def passes(**arguments):
    try:
        return assert_no_split_leakage(**arguments).passed
    except AssertionError:
        return False


def pool_of(kinds, labels, n_train=0):
    return RowPool(np.asarray(kinds, np.uint64), read_labels(np.asarray(labels)), n_train)


@pytest.mark.parametrize("counts", [(9, 20, 3, 40), (3, 40, 9, 20), (5, 10, 50, 100), (1, 5, 0, 7)])
def test_chances_equal_scipys(counts):
    hits, rows, control_hits, control_rows = counts
    table = [[hits, rows - hits], [control_hits, control_rows - control_hits]]
    expected = fisher_exact(table, "greater").pvalue if hits / rows > control_hits / control_rows else 1
    assert significance.chance_of_excess(*counts) == pytest.approx(expected)
    assert significance.chance_of_at_least(hits, rows, 0.2) == pytest.approx(binom.sf(hits - 1, rows, 0.2))


def test_a_group_of_one_class_counts_as_one_row():
    groups = np.arange(400) // 10
    assert ratio._design_effect(groups < 8, groups) == pytest.approx(10)
    assert ratio._design_effect(groups < 0, groups) == pytest.approx(10)
    assert ratio._design_effect(np.arange(400) % 10 == 0, groups) == 1


@pytest.mark.parametrize(("positive_groups", "fits"), [(2, True), (8, True), (16, False)])
def test_a_ratio_is_judged_in_groups(positive_groups, fits):
    groups = np.arange(400) // 10
    pool = pool_of(np.arange(400), groups < positive_groups)
    assert bool(ratio.check_ratio(pool, {1: 0.12}, "original", groups).leaks) != fits
    assert ratio.check_ratio(pool, {1: 0.12}, "original", None).leaks


def test_bits_are_those_of_two_equal_values():
    sample = np.random.default_rng(0).integers(1, [3, 9, 10**9], (12, 3)).astype(float)
    equal = [(sum(a == b for a in column for b in column) - 12) / 2 for column in sample.T]
    assert equality._count_bits(sample) == pytest.approx(np.log2(67 / (np.array(equal) + 1)))


def test_rounding_to_digits_is_that_of_text():
    values = np.array([0, 123456.789, -0.000987654, 1.0005001])
    assert equality._to_digits(values, 4) == pytest.approx([float(f"{value:.4g}") for value in values], rel=1e-12)


def test_a_grid_is_found_among_scattered_values_and_after_scaling():
    random = np.random.default_rng(0)
    wide, few = random.integers(10**6, size=200), random.integers(9, size=200)
    sample = np.column_stack([wide, wide / 100, 0.37 * few + np.pi, random.normal(size=200)])
    assert geometry.find_steps(sample, np.full(4, 1e-9)) == pytest.approx([1, 0.01, 0.37, 0])


def scales(*steps):
    step, count = np.array(steps, float), len(steps)
    return geometry.ColumnScales(step, np.full(count, 1e-9), np.ones(count), np.zeros(count, bool), step)


def bits_of(fit, middle, end, columns):
    return fit(np.zeros((1, len(end))), np.array([middle], float), np.array([end], float), columns).bits[0]


def test_an_exact_line_counts_once_for_columns_that_move_alike():
    def bits(*end):
        return bits_of(geometry.fit_exactly, np.multiply(end, 0.3183), end, scales(0, 0, 0))

    assert bits(1, 2, 3) == pytest.approx(np.log2(0.3183e9 * np.array([1, 2])).sum(), abs=0.01)
    assert bits(1, 1, 3) == pytest.approx(np.log2(0.3183e9), abs=0.01)
    assert bits_of(geometry.fit_exactly, [0.3, 1.4, 0.2], [1, 2, 3], scales(0, 0, 0)) == 0


ROUNDED = {
    "cut to integers": ([31, 54, 22], [100, 170, 70], (1, 1, 1), True),
    "off the line": ([31, 64, 12], [100, 170, 70], (1, 1, 1), False),
    "exactly on a grid's own line": ([30, 51, 21], [100, 170, 70], (1, 1, 1), False),
    "the same beside a still column": ([30, 51, 21, 0], [100, 170, 70, 0], (1, 1, 1, 0), False),
    "the same beside a measurement": ([30, 51, 21, 0.3], [100, 170, 70, 1], (1, 1, 1, 0), True),
    "a measurement that is a little off": ([500, 850, 0.505], [1000, 1700, 1], (1, 1, 0), True),
    "a measurement that is far off": ([500, 850, 0.53], [1000, 1700, 1], (1, 1, 0), False),
}


@pytest.mark.parametrize("case", ROUNDED)
def test_what_lines_up_within_rounding(case):
    middle, end, steps, expected = ROUNDED[case]
    assert (bits_of(geometry.fit_rounded, middle, end, scales(*steps)) > 5) == expected


@pytest.mark.parametrize(
    ("found", "expected", "is_excess"),
    [(3000, 2000, True), (2400, 2000, False), (9900, 9000, True), (9600, 9000, False), (5, 1, False)],
)
def test_shared_rows_must_be_both_many_and_unlikely(found, expected, is_excess):
    assert shared._is_excess(found, expected, 10_000, 30_000) == is_excess


def test_a_table_is_the_same_only_if_every_row_is_shared():
    kinds = np.r_[np.arange(10), 0, 0, 1]
    for held_out, expected in ((kinds, True), (np.r_[kinds[:-1], 99], False)):
        pool = pool_of(np.r_[kinds, held_out], np.r_[kinds, kinds] % 2, len(kinds))
        assert shared._is_same_table(pool, pool.kinds) == expected


# How often one held-out row is in training; whether another row was copied, or invented; and whether rows are coarse.
SURPLUS = {
    "twice in training, where no sampler ran": (2, False, False, False, (True, False)),
    "twice in training, beside a sampler's copies": (2, True, False, False, (False, False)),
    "twice in training, beside interpolated rows": (2, False, True, False, (False, False)),
}


@pytest.mark.parametrize("case", SURPLUS)
def test_a_samplers_copies_of_a_real_duplicate_are_no_surplus(case):
    times, copied, invented, coarse, expected = SURPLUS[case]
    tally = original.Tally(*np.array([[times, 1, 2], [1 + copied, 0, 1], [invented, 0, 0], *[[1, 0, 1]] * 40]).T)
    surplus, doubtful = original._find_surplus(tally, coarse)
    assert (surplus[0], doubtful) == expected


@pytest.mark.parametrize(("coarse", "expected"), [(False, (True, False)), (True, (False, True))])
def test_on_a_grid_an_interpolated_row_may_equal_a_held_out_one(coarse, expected):
    surplus, doubtful = original._find_surplus(original.Tally(*np.array([[1, 1, 1], [1, 0, 0]]).T), coarse)
    assert (surplus[0], doubtful) == expected


@pytest.mark.parametrize(("distinct", "expected"), [(40, True), (20, False)])
def test_copies_in_every_class_take_enough_rows(distinct, expected):
    kinds = np.tile(np.arange(distinct), 2)
    assert bool(copies.find_copies(pool_of(kinds, kinds % 2), bits=50).leaks) == expected


def test_rows_recur_in_their_class_or_under_any_label():
    pool = pool_of([1, 2, 3, 1, 2, 2, 4, 4], [0, 0, 1, 1, 0, 0, 0, 1], 4)
    found = copies._count_recurrence(pool, pool.rows_of(0), np.zeros(8, bool))
    assert found == ((2, 1, 1), (2, 1, 2), (2, 2, 3))


def test_only_time_excuses_a_ratio_that_drifts():
    random = np.random.default_rng(0)
    X, time = random.normal(size=(2000, 3)), random.permutation(2000)
    y = random.random(2000) < np.where(time < 1500, 0.03, 0.3)
    early, late = time < 1500, time >= 1500
    parts = {"train": (X[early], y[early]), "test": (X[late], y[late]), "original": (X, y)}
    assert not passes(**parts)
    assert passes(**parts, time=(time[early], time[late]))


@pytest.mark.parametrize("name", ["saheart", "new_thyroid1", "ecoli1", "hepatitis", "wisconsin", "glass0"])
def test_small_real_data_on_coarse_grids(name):
    trials = [trial for trial in make_trials(name, seed=1) if trial.sampler != "RandomUnderSampler"]
    passed = {is_leak: [] for is_leak in (False, True)}
    for trial in trials:
        passed[trial.kind == "leak"].append(passes(train=trial.train, test=trial.test))
    assert all(passed[False])
    assert sum(passed[True]) <= 1 < len(passed[True])


def test_equal_rows_are_named_and_counted():
    lines = pool_of([7, 7, 8, 7, 8], [0, 0, 1, 0, 1], 3).name_equals(np.array([3, 4]))
    assert lines == ["held-out row 0 equals training row 0 and 1 more", "held-out row 1 equals training row 2"]


@pytest.mark.parametrize(("spare", "expected"), [(5, True), (3, False)])
def test_copies_in_every_class_must_be_beyond_chance(spare, expected):
    kinds = np.tile(np.arange(64), 2)
    assert bool(copies.find_copies(pool_of(kinds, kinds % 2), bits=14 + spare).leaks) == expected


@pytest.mark.parametrize(("spacing", "expected"), [(1, True), (1.5, True), (3, False)])
def test_row_numbers_are_identifiers_even_where_other_columns_say_little(spacing, expected):
    part = np.column_stack([np.floor(spacing * np.arange(100)), np.arange(100) % 2])
    assert equality._find_identifiers([part], np.ones(2, bool), np.array([12.0, 1]))[0] == expected


def test_only_the_columns_that_one_part_has_rounded_are_rounded():
    exact = np.random.default_rng(0).normal(size=(99, 2))
    rounded = np.column_stack([exact[:, 0].round(2), exact[:, 1]])
    assert all(np.array_equal(part, rounded) for part in equality._round_alike([exact, rounded]))


def test_a_part_with_one_class_of_its_own_is_not_called_misspelt():
    X = np.random.default_rng(0).normal(size=(90, 2))
    with pytest.raises(ValueError, match="no label in common"):
        assert_no_split_leakage(train=(X[:60], np.arange(60) % 2), test=(X[60:], 2 + np.arange(30) % 2))
    verdict = assert_no_split_leakage(train=(X[:60], np.zeros(60, int)), test=(X[60:], 1 + (np.arange(30) < 9)))
    assert "class 0, which has no held-out rows" in verdict.unchecked


def test_text_is_no_space_to_interpolate_in_and_two_rows_are_no_class_to_survey():
    random, y = np.random.default_rng(0), np.r_[np.arange(298) % 5 == 0, 2, 2]
    texts = np.char.add("w", random.integers(99, size=(300, 3)).astype(str))
    unchecked = [
        " ".join(assert_no_split_leakage(train=(X[:200], y[:200]), test=(X[200:], y[200:])).unchecked)
        for X in (texts, random.normal(size=(300, 3)))
    ]
    assert "only where two numeric columns vary" in unchecked[0]
    assert "class 2: too few distinct rows" in unchecked[1]


def test_a_training_part_without_duplicates_leaves_the_held_out_ones_to_explain_shared_rows():
    drawn = np.random.default_rng(0).integers(600, size=1600)
    kinds = np.r_[np.unique(drawn[:1200]), drawn[1200:]]
    assert not shared.find_shared_rows(pool_of(kinds, kinds % 2, len(kinds) - 400)).leaks
