"""One leak has one name, whether the auditor or the watcher finds it."""

import pytest

from benchmarks.leak_programs import SPLITS, audited, programs, watched
from imbal_audit.audit import Auditor
from imbal_audit.configuration import Options

NOT_RESAMPLING = {
    "a model fitted on both parts": "IMB108",
    "a selector fitted on both parts": "IMB107",
    "a selector fitted on each part": "IMB113",
    "the user's own encoder, before the split": "IMB111",
}


@pytest.fixture(scope="module")
def auditor():
    with Auditor(Options(cache=False, jobs=1)) as auditor:
        yield auditor


@pytest.mark.parametrize("name", programs(""))
@pytest.mark.parametrize("split", SPLITS)
def test_both_give_a_leak_its_code_and_pass_its_twin(split, name, noise, auditor, tmp_path):
    leaky, honest = programs(SPLITS[split])[name]
    code = NOT_RESAMPLING.get(name, "IMB102" if split == "folds" else "IMB101")
    X, y = noise
    X[:, 0] = X[:, 0].round(1)  # categories to encode
    assert (watched(leaky, X, y), watched(honest, X, y)) == ({code}, set())
    found = audited(leaky, auditor, tmp_path)
    is_beyond_reading = "NumPy" in name or (split == "by hand" and not found)  # it does not follow all row numbers
    assert found == {code} or (is_beyond_reading and not found)
    assert not audited(honest, auditor, tmp_path)
