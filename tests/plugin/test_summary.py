import pytest

from pytest_imbalance.gates.verdict import listeners


@pytest.mark.parametrize("flags", [[], ["--junitxml=junit.xml"]])
def test_an_unused_plugin_is_silent_and_imports_nothing_heavy(pytester, flags):
    pytester.makepyfile("""
        import sys

        def test_light(request):
            assert request.config.pluginmanager.has_plugin("imbalance")
            assert not {"numpy", "scipy", "sklearn", "libcst", "jinja2", "filelock", "imbal_audit"} & set(sys.modules)
            if not request.config.option.xmlpath:
                assert len([name for name in sys.modules if name.startswith("pytest_imbalance")]) == 3
    """)
    run = pytester.runpytest_subprocess("-q", *flags)
    run.assert_outcomes(passed=1)
    assert "= imbalance =" not in run.stdout.str()


def test_failures_come_first_and_point_at_the_users_line(project):
    project.write("""
        def test_good():
            assert_minority_recall(result(), 0.5)

        def test_caught():
            with pytest.raises(AssertionError):
                assert_minority_recall(result(), 0.9)

        @pytest.mark.xfail
        def test_known():
            assert_minority_recall(result(), 0.9)

        def test_bad():
            assert_minority_recall(result(), 0.95)
    """)
    run = project.runpytest()
    run.assert_outcomes(passed=2, failed=1, xfailed=1)
    run.stdout.fnmatch_lines(
        [
            "*= imbalance =*",
            "FAILED   test_model.py::test_bad: *0.95*",
            "EXPECTED test_model.py::test_caught: *",
            "EXPECTED test_model.py::test_known: *",
            "PASSED   test_model.py::test_good: *",
            "4 gates: 1 failed, 2 missed without failing a test, 1 passed",
        ],
        consecutive=True,
    )
    assert "verdict.py" not in run.stdout.str()
    assert not listeners


@pytest.mark.parametrize(("flags", "lines"), [((), 10), (("-v",), 30)])
def test_the_summary_stays_short(project, flags, lines):
    project.write("""
        def test_many():
            for _ in range(30):
                assert_minority_recall(result(), 0.5)
    """)
    run = project.runpytest(*flags)
    assert sum(line.startswith("PASSED ") for line in run.outlines) == lines
    run.stdout.fnmatch_lines(["30 gates: 30 passed*"])


def test_a_segments_name_cannot_drive_the_terminal(project):
    project.write("""
        def test_bad():
            assert_minority_recall(result(segments=["a", "\\x1b[2J\\nb"] * 50, found=7), 0.7)
    """)
    (line,) = (line for line in project.runpytest().outlines if line.startswith("FAILED   "))
    assert line.isprintable()


def test_a_shared_fixture_owns_its_gates(project):
    project.write("""
        @pytest.fixture(scope="module")
        def model():
            assert_minority_recall(result(), 0.9)

        def test_one(model): ...
        def test_two(model): ...

        def test_three():
            assert_minority_recall(result(), 0.5)
    """)
    project.runpytest().stdout.fnmatch_lines(
        ["FAILED   test_model.py (fixture model): *", "PASSED   test_model.py::test_three: *", "2 gates: *"]
    )


@pytest.mark.parametrize("flags", [[], ["-n1"]])
def test_a_gate_that_is_imported_inside_its_test_is_listed(pytester, flags):
    pytester.makepyfile("""
        def test_before(): ...

        def test_late():
            from pytest_imbalance.gates.verdict import Verdict, conclude

            conclude(Verdict("custom", False, "too low"))
    """)
    pytester.runpytest_subprocess(*flags).stdout.fnmatch_lines(
        ["FAILED   *.py::test_late: too low", "1 gate: 1 failed"]
    )
