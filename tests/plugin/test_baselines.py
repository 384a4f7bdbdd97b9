import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import SoftFileLock

from pytest_imbalance.reporting import baseline_file
from pytest_imbalance.reporting.baseline_file import read_baselines, update_baselines

SAMPLE = Path(__file__).with_name("baseline-v1.json")
FILE = "imbalance-baseline.json"
UPDATE = "--imbalance-update"


def gate(project, arguments="", *flags):
    project.write(f"def test_model(metric_baseline): metric_baseline.assert_no_regression(result({arguments}))")
    return project.runpytest(*flags)


def test_missing_then_stored_then_held(project):
    run = gate(project)
    run.assert_outcomes(failed=1)
    run.stdout.fnmatch_lines([f"E*{UPDATE}*{FILE}*"])
    assert not (project.path / FILE).exists()

    gate(project, "", UPDATE).stdout.fnmatch_lines([f"{FILE}: 1 written, 0 unchanged"])
    stored = (project.path / FILE).read_bytes()
    numbers = json.loads(stored)["baselines"]["test_model.py::test_model"]["parts"][0]["metrics"]
    assert (numbers["recall"], numbers["precision"]) == (0.8, 0.6666666667)

    gate(project).assert_outcomes(passed=1)
    gate(project, "found=9").assert_outcomes(passed=1)
    gate(project, "found=7").stdout.fnmatch_lines(["E*recall went from 0.8 to 0.7*", "*1 failed*"])
    gate(project, "", UPDATE).stdout.fnmatch_lines([f"{FILE}: 0 written, 1 unchanged"])
    assert (project.path / FILE).read_bytes() == stored

    gate(project, "found=7", UPDATE).stdout.fnmatch_lines(["PASSED*accepting this*recall went from 0.8 to 0.7*"])
    gate(project, "found=7").assert_outcomes(passed=1)
    assert {path.name for path in project.path.iterdir() if path.is_file()} == {FILE, "test_model.py"}


def test_an_update_under_xdist_loses_nothing_and_keeps_tests_that_did_not_run(project):
    project.write("""
        @pytest.mark.xdist_group("one")
        def test_grouped(metric_baseline):
            metric_baseline.assert_no_regression(result())

        @pytest.mark.parametrize("rows", range(100, 130))
        def test_size(metric_baseline, rows):
            metric_baseline.assert_no_regression(result(rows=rows))

        def test_earlier(metric_baseline):
            metric_baseline.assert_no_regression(result(found=5))
    """)
    project.runpytest(UPDATE, "-k", "earlier")
    project.runpytest_subprocess(UPDATE, "-n2", "--dist=loadgroup", "-k", "not earlier").assert_outcomes(passed=31)
    project.runpytest().assert_outcomes(passed=32)
    together = (project.path / FILE).read_bytes()
    (project.path / FILE).unlink()
    project.runpytest(UPDATE)
    assert (project.path / FILE).read_bytes() == together


@pytest.mark.parametrize("flags", [[], ["-n2"]])
def test_only_a_test_that_passed_stores_a_baseline(project, flags):
    project.write("""
        @pytest.fixture
        def stored(metric_baseline):
            metric_baseline.assert_no_regression(result())

        @pytest.fixture
        def bad_setup(stored): 1 / 0

        @pytest.fixture
        def bad_teardown(stored):
            yield
            1 / 0

        def test_good(stored): ...
        def test_setup(bad_setup): ...
        def test_call(stored): assert_minority_recall(result(), 0.9)
        def test_teardown(bad_teardown): ...

        @pytest.mark.xfail
        def test_known(stored): 1 / 0
    """)
    run = (project.runpytest_subprocess if flags else project.runpytest)(UPDATE, *flags)
    assert list(read_baselines(project.path / FILE)) == ["test_model.py::test_good"]
    run.stdout.fnmatch_lines(["test_model.py::test_call failed, so its baseline was not stored"])


def test_a_test_that_is_cut_short_keeps_its_old_baseline(project):
    shutil.copy(SAMPLE, project.path / FILE)
    project.write("""
        def test_model(metric_baseline, request):
            metric_baseline.assert_no_regression(result(found=1))
            request.addfinalizer(lambda: pytest.exit("stopped"))
    """)
    project.runpytest(UPDATE)
    assert (project.path / FILE).read_bytes() == SAMPLE.read_bytes()


def test_runs_at_once_lose_nothing_and_leave_no_lock(tmp_path):
    (entry,) = read_baselines(SAMPLE).values()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: update_baselines(tmp_path / FILE, {f"é\ud800{name}": entry}), range(24)))
    assert set(read_baselines(tmp_path / FILE)) == {f"é\ud800{name}" for name in range(24)}
    assert [path.name for path in tmp_path.iterdir()] == [FILE]


def test_a_lock_that_stays_is_named_and_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(baseline_file, "LOCK_SECONDS", 0.1)
    with SoftFileLock(tmp_path / f".{FILE}.lock"), pytest.raises(TimeoutError, match=f"{FILE}.lock"):
        update_baselines(tmp_path / FILE, read_baselines(SAMPLE))
    assert not (tmp_path / FILE).exists()


def test_results_of_one_test_are_kept_apart(project):
    project.write("""
        class TestOne:
            def test_model(self, metric_baseline):
                metric_baseline.assert_no_regression(result(found=9))
                metric_baseline.assert_no_regression(result(found=8), name="small")
                metric_baseline.assert_no_regression(result(found=7))
                with pytest.raises(ValueError, match="already used"):
                    metric_baseline.assert_no_regression(result(), name="small")
    """)
    project.runpytest(UPDATE).assert_outcomes(passed=1)
    recalls = {
        key: entry["parts"][0]["metrics"]["recall"] for key, entry in read_baselines(project.path / FILE).items()
    }
    test = "test_model.py::TestOne::test_model"
    assert recalls == {test: 0.9, f"{test} (small)": 0.8, f"{test} #2": 0.7}
    project.runpytest().assert_outcomes(passed=1)


def test_the_file_is_found_wherever_pytest_starts(project, monkeypatch):
    project.write("def test_model(metric_baseline): metric_baseline.assert_no_regression(result())", "deep/test_deep")
    project.runpytest(UPDATE)
    monkeypatch.chdir("deep")
    assert Path(FILE).exists()
    project.runpytest().assert_outcomes(passed=1)


def test_one_file_can_be_configured(project):
    project.makeini("[pytest]\nimbalance_baseline = quality/all.json")
    gate(project, "", UPDATE)
    assert list(read_baselines(project.path / "quality/all.json")) == ["../test_model.py::test_model"]
    gate(project, "found=7").stdout.fnmatch_lines(["E*commit quality/all.json*"])


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_version_1_file_still_opens_however_it_was_saved(project, encoding, newline):
    (project.path / FILE).write_text(SAMPLE.read_text(encoding="utf-8"), encoding=encoding, newline=newline)
    gate(project).assert_outcomes(passed=1)
    gate(project, "ids=range(100)").assert_outcomes(passed=1)
    gate(project, "found=7").assert_outcomes(failed=1)


EVERY_SCOPE = """
    def test_model(metric_baseline):
        y = np.repeat(["common", "rare, segment", "rarest"], [70, 20, 10])
        guess = np.where(np.arange(100) == {missed}, "common", y)
        segments = ["all rows", "a, segment b"] * 50
        result = evaluate_predictions(y, y_pred=guess, segments=segments, sample_weight=1 + np.arange(100) % 3)
        metric_baseline.assert_no_regression(result)

    def test_other(metric_baseline):
        metric_baseline.assert_no_regression(result(ids=range(100)))
"""


@pytest.mark.parametrize("version", [1, 2])
def test_stored_files_open_whole_and_survive_an_update(project, version):
    shutil.copy(SAMPLE.with_name(f"baseline-v{version}-scopes.json"), project.path / FILE)
    for flags in ([], [UPDATE, "-k", "other"], []):
        project.write(EVERY_SCOPE.format(missed=99))
        assert project.runpytest(*flags).ret == 0
    assert json.loads((project.path / FILE).read_bytes())["version"] == 2
    project.write(EVERY_SCOPE.format(missed=98))
    project.runpytest().stdout.fnmatch_lines(["E*recall in class rarest, segment all rows went from 1 to*"])


DAMAGE = {
    "empty": lambda text: "",
    "cut": lambda text: text[:-20],
    "conflict": lambda text: "<<<<<<< HEAD\n" + text,
    "list": lambda text: "[]",
    "foreign": lambda text: '{"version": 1, "baselines": {}}',
    "deep": lambda text: "[" * 100_000,
    "no entries": lambda text: text.replace('"baselines"', '"other"'),
    "version text": lambda text: text.replace('"version": 1', '"version": "1"'),
    "version 0": lambda text: text.replace('"version": 1', '"version": 0'),
    "nan": lambda text: text.replace('"recall": 0.8', '"recall": NaN'),
    "infinite": lambda text: text.replace('"recall": 0.8', '"recall": -1e999'),
    "huge": lambda text: text.replace('"recall": 0.8', '"recall": 1' + "0" * 400),
    "text": lambda text: text.replace('"recall": 0.8', '"recall": "0.8"'),
    "boolean": lambda text: text.replace('"recall": 0.8', '"recall": false'),
    "twice": lambda text: text.replace('"recall": 0.8', '"recall": 0.8, "recall": 0.1'),
    "one bad segment": lambda text: text.replace('"all rows"', '"segment a": [], "all rows"'),
    "no labels": lambda text: text.replace('"labels"', '"other"'),
    "unknown identity": lambda text: text.replace('"labels"', '"other": 1, "labels"'),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_named_and_never_overwritten(tmp_path, damage):
    path = tmp_path / FILE
    path.write_text(text := DAMAGE[damage](SAMPLE.read_text()))
    with pytest.raises(ValueError, match=f"{FILE} is damaged"):
        update_baselines(path, read_baselines(SAMPLE))
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("old", "new"), [('"by_id"', '"other"'), ('"scope": {}', '"scope": []'), ('"a, segment b"', '"all rows"')]
)
def test_damage_to_version_2_is_named(tmp_path, old, new):
    (tmp_path / FILE).write_text(SAMPLE.with_name("baseline-v2-scopes.json").read_text().replace(old, new))
    with pytest.raises(ValueError, match="is damaged"):
        read_baselines(tmp_path / FILE)


def test_an_oversized_or_unreadable_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="cannot be read"):
        read_baselines(tmp_path)
    monkeypatch.setattr(baseline_file, "MAX_BYTES", 100)
    with pytest.raises(ValueError, match="larger than"):
        read_baselines(SAMPLE)


@pytest.mark.parametrize("flags", [(), (UPDATE,)])
def test_a_newer_file_fails_the_test_and_is_kept(project, flags):
    (project.path / FILE).write_text(text := SAMPLE.read_text().replace('"version": 1', '"version": 3'))
    run = gate(project, "", *flags)
    run.assert_outcomes(failed=1)
    run.stdout.fnmatch_lines(["E*ValueError*version 3*Upgrade*"])
    assert (project.path / FILE).read_text() == text


def test_an_update_that_cannot_be_written_fails_the_run(project):
    shutil.copy(SAMPLE, project.path / FILE)
    project.write("""
        def test_model(metric_baseline):
            metric_baseline.assert_no_regression(result(found=9))
            metric_baseline.path.write_text("damaged meanwhile")
    """)
    run = project.runpytest(UPDATE)
    assert run.ret == pytest.ExitCode.TESTS_FAILED
    run.stdout.fnmatch_lines([f"ERROR: {FILE} was not updated: *"])
    assert (project.path / FILE).read_text() == "damaged meanwhile"
