import json
import os
import runpy
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imbal_audit.fixes.recipes import RECIPES, remove_suppression, resample_after_split
from imbal_audit.fixes.rewriting import rewrite
from imbal_audit.report.finding import Change, Location, Repair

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
    assert '+    "from imblearn.pipeline import' in project.run("--diff").out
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


FITTED = f"""\
{HEAD}X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y)
model = LogisticRegression().fit(X_train, y_train)
"""
HELPERS = {
    "swap": ("recall_score(a, b)", "f(model.predict(X_test), y_test)", "f(y_test, model.predict(X_test))"),
    "stratify": (
        "train_test_split(a, b)",
        "a, b, c, d = f(X, y); recall_score(d, LogisticRegression().fit(a, c).predict(b))",
        "a, b, c, d = f(X, X[:, 0]); sklearn.linear_model.LinearRegression().fit(a, c)",
    ),
}


@pytest.mark.parametrize(("call", "wrong", "right"), HELPERS.values(), ids=HELPERS)
@pytest.mark.parametrize("right_file", ["a.py", "b.py"])
def test_a_helper_is_fixed_only_if_that_suits_every_caller(project, call, wrong, right, right_file):
    text = f"{HEAD}def f(a, b):\n    return {call}\n"
    helper = project.write("helper.py", text)
    script = f"import sklearn\nfrom helper import f\n{FITTED}{wrong}\n"
    project.write("a.py", script)
    assert "+++ helper.py" in project.run("--diff", "--unsafe-fixes").out
    project.write(right_file, (script if right_file == "a.py" else script.replace(wrong, "")) + right)
    result = project.run("--fix", "--unsafe-fixes", "a.py", "helper.py")
    assert (helper.read_text(encoding="utf-8"), "fixable" in result.out) == (text, False)


def test_a_fix_that_uncovers_a_finding_is_followed_up(project):
    file = project.write("a.py", f"{FITTED}average_precision_score(model.predict(X_test), y_test)\n")
    assert project.found("--fix", "--unsafe-fixes") == []
    assert file.read_text(encoding="utf-8").endswith("(y_test, model.predict_proba(X_test)[:, 1])\n")


@pytest.mark.parametrize(("text", "cause"), [("(", "some of a.py"), ("# imbal: ignore[IMB207]", "the result")])
def test_a_repair_that_a_new_audit_faults_is_refused_and_the_others_are_kept(project, monkeypatch, text, cause):
    def propose(finding, project):
        return Repair("", False, (Change(finding.place, text),))

    monkeypatch.setattr(remove_suppression, "propose", propose)
    broken = project.write("a.py", "import sklearn\n# imbal: ignore[IMB101]\n")
    mended = project.write("b.py", PIPELINE)
    result = project.run("--fix", "--unsafe-fixes", "--ignore", "IMB001")
    assert f"IMB002 was not fixed: {cause}" in result.err
    assert broken.read_text() == "import sklearn\n# imbal: ignore[IMB101]\n"
    assert mended.read_bytes() == fixed_pipeline(PIPELINE).encode()


def test_an_unused_suppression_is_removed(project):
    file = project.write("a.py", "a = 1  # imbal: ignore[IMB101] why\nb = 2  # imbal: ignore[IMB101] # noqa\n")
    assert project.found("--fix", "--unsafe-fixes") == []
    assert file.read_text() == "a = 1\nb = 2  # noqa\n"


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("my é.py", lambda text: text.replace("# é", "# coding: cp1252").replace("spaces", "€").encode("cp1252")),
        ("a.py", lambda text: text.replace("\n", "\r\n").rstrip().encode("utf-8-sig")),
        ("a.ipynb", lambda text: json.dumps({"cells": [{"cell_type": "code", "source": text}]}).encode()),
    ],
)
def test_the_diff_applies_and_gives_what_fix_would(project, name, save):
    file = project.write(name, save(PIPELINE))
    diff = project.start("--diff", env={"PYTHONIOENCODING": "ascii"}).communicate()[0]
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "apply", "-p0"], input=diff, check=True, capture_output=True)
    assert file.read_bytes() == save(fixed_pipeline(PIPELINE))


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX owners")
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_fix_keeps_the_owner_and_other_links(project, is_linked):
    file = other = project.write("a.py", PIPELINE)
    owner = (1234, 4321) if os.geteuid() == 0 else (os.geteuid(), max([os.getegid(), *os.getgroups()]))
    os.chown(file, *owner)
    if is_linked:
        (other := project.root / "link.txt").hardlink_to(file)
    project.run("--fix")
    assert (other.read_bytes(), file.stat().st_uid, file.stat().st_gid) == (fixed_pipeline(PIPELINE).encode(), *owner)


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
    after = json.loads(rewrite("a.ipynb", before, [Change(Location("a.ipynb", 1, *positions), "\n".join(new_lines))]))
    changed = after["worksheets"][0]["cells"][0]["input"] if form == "format 3" else after["cells"][0]["source"]
    joined = "\n".join(line.removesuffix("\n") for line in changed) if form == "format 3" else "".join(changed)
    assert joined == text[:start] + "\n".join(new_lines) + text[end:]
    assert after == saved(changed)


def test_a_fix_that_only_hides_the_rows_from_the_audit_is_refused(project, monkeypatch):
    def propose(finding, _):
        return Repair("", False, (Change(finding.related[-1], 'eval("train_test_split(X, y)")'),))

    monkeypatch.setattr(resample_after_split, "propose", propose)
    monkeypatch.setitem(RECIPES, "IMB101", ("resample_after_split",))
    file = project.write("a.py", project.leak)
    assert "could then not be followed" in project.run("--fix", "--unsafe-fixes").err
    assert file.read_text() == project.leak
