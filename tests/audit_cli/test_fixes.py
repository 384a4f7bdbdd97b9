import json
import os
import runpy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imbal_audit.audit import Report
from imbal_audit.findings.finding import Change, Finding, Place, Repair
from imbal_audit.fixes.planning import plan_fixes
from imbal_audit.fixes.rewriting import rewrite

HEAD = """\
# é
from imblearn.over_sampling import SMOTE
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, recall_score
from sklearn.model_selection import train_test_split
X, y = make_classification(400, weights=[0.9], random_state=0)
"""
PIPELINE = f"""\
{HEAD}from sklearn.pipeline import make_pipeline
one = make_pipeline(SMOTE(), LogisticRegression()).fit(X, y)
two = make_pipeline(SMOTE(),   LogisticRegression()).fit(X, y)  # spaces stay
"""
SCORING = f"""\
{HEAD}X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
model = LogisticRegression().fit(X_train, y_train)
area = average_precision_score(y_test, model.predict(X_test))
recall = recall_score(model.predict(X_test), y_test)
"""


def fixed_pipeline(text):
    return text.replace("sklearn.pipeline", "imblearn.pipeline")


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").rstrip().encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n", 3).replace("# é", "# é coding: latin-1").encode("latin-1"),
    ],
)
def test_the_safe_fix_keeps_every_other_byte_and_the_program_runs(project, save):
    file = project.write("a.py", save(PIPELINE))
    file.chmod(0o750)
    mode = file.stat().st_mode
    with pytest.raises(TypeError):
        runpy.run_path(str(file))
    assert "Fixed 2." in project.run("--fix").out
    assert (file.read_bytes(), file.stat().st_mode) == (save(fixed_pipeline(PIPELINE)), mode)
    assert "Fixed" not in project.run("--fix").out
    assert runpy.run_path(str(file))["two"].classes_.tolist() == [0, 1]


def test_unsafe_fixes_need_their_flag_and_give_the_right_numbers(project):
    from sklearn.metrics import average_precision_score, recall_score

    file = project.write("a.py", SCORING)
    assert "3 fixable with --fix --unsafe-fixes" in project.run("--fix").out
    assert file.read_bytes() == SCORING.encode()
    assert project.found("--fix", "--unsafe-fixes") == []
    names = runpy.run_path(str(file))
    model, X_test, y_test = names["model"], names["X_test"], names["y_test"]
    assert y_test.mean() == pytest.approx(names["y"].mean(), abs=0.005)
    assert names["area"] == average_precision_score(y_test, model.predict_proba(X_test)[:, 1])
    assert names["recall"] == recall_score(y_test, model.predict(X_test))


def test_a_notebook_is_fixed_inside_its_json(project):
    text = project.notebook("%%time\n" + PIPELINE).replace("\n", "\r\n")
    file = project.write("a.ipynb", text)
    assert "--- a.ipynb:cell 1" in project.run("--diff").out
    project.run("--fix")
    assert file.read_bytes() == fixed_pipeline(text).encode()


def test_diff_writes_nothing(project):
    file = project.write("a.py", PIPELINE)
    result = project.run("--diff", "--fix")
    assert (result.status, file.read_bytes()) == (1, PIPELINE.encode())
    assert "\n-from sklearn.pipeline import make_pipeline\n+from imblearn.pipeline import make_pipeline\n" in result.out


def test_findings_that_are_not_reported_are_not_fixed(project):
    file = project.write("a.py", PIPELINE)
    project.run("--fix", "--ignore", "IMB104")
    assert file.read_bytes() == PIPELINE.encode()


def report_with(*fixes):
    report = Report()
    report.files = [os.path.abspath("a.py")]  # noqa: PTH100
    for path, start, end, text in fixes:
        place = Place(path, None, 1, start, 1, end)
        report.findings.append(Finding("IMB104", "", "error", "", place, fix=Repair("", True, [Change(place, text)])))
    return report


def test_a_fix_that_breaks_the_file_overlaps_or_lies_elsewhere_is_left_out(project):
    project.write("a.py", "a = b\n")
    project.write("b.py", "a = b\n")
    broken = plan_fixes(report_with(("a.py", 5, 6, "(")), unsafe=False)
    assert (broken.files, broken.problems) == ({}, ["imbal-audit: a.py was not fixed: the result would not parse"])
    plan = plan_fixes(report_with(("a.py", 5, 6, "c"), ("a.py", 1, 6, "d"), ("b.py", 5, 6, "c")), unsafe=False)
    assert (plan.files, plan.count) == ({"a.py": (b"a = b\n", b"a = c\n")}, 1)


LINES = st.lists(st.text('a "\\é😀\t', max_size=5), min_size=1, max_size=4)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(LINES, LINES, st.sampled_from(["string", "list", "format 3"]), st.booleans(), st.data())
def test_any_change_to_a_cell_changes_only_that_cell(lines, new_lines, form, ascii_only, data):
    def saved(source):
        cells = [
            {"outputs": [{"source": "]}"}], "cell_type": "code", "input" if form == "format 3" else "source": source}
        ]
        return {"worksheets": [{"cells": cells}]} if form == "format 3" else {"metadata": {}, "cells": cells}

    text = "\n".join(lines)
    start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    positions = [part for at in (start, end) for part in (text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at))]
    source = {"string": text, "list": [*(f"{line}\n" for line in lines[:-1]), lines[-1]], "format 3": lines}[form]
    before = json.dumps(saved(source), ensure_ascii=ascii_only, indent=1).encode()
    after = json.loads(rewrite("a.ipynb", before, [Change(Place("a.ipynb", 1, *positions), "\n".join(new_lines))]))
    changed = after["worksheets"][0]["cells"][0]["input"] if form == "format 3" else after["cells"][0]["source"]
    joined = "\n".join(line.removesuffix("\n") for line in changed) if form == "format 3" else "".join(changed)
    assert joined == text[:start] + "\n".join(new_lines) + text[end:]
    assert after == saved(changed)
