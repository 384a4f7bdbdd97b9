"""Programs that leak on noise are mended and run. The benchmark does this for many more."""

import pytest

from benchmarks.audit_fixes import CHANCE, trial

SEEDS = range(12)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mended_program_runs_unharmed_and_scores_at_chance(seed, tmp_path):
    result = trial(seed, tmp_path)
    assert (result.is_found, result.is_mended, result.damage) == (True, True, ""), result.text
    assert CHANCE[0] < result.after < min(CHANCE[1], result.before)
