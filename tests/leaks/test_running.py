"""The watcher with no test written: `python -m pytest_imbalance` and `%load_ext pytest_imbalance`."""

import json
import os
import subprocess
import sys

import pytest
from jupyter_client.manager import start_new_kernel

IMPORTS = """\
from imblearn.over_sampling import SMOTE
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
X, y = make_classification(300, weights=[0.9], random_state=0)
"""
RESAMPLE = "X_new, y_new = SMOTE().fit_resample(X, y)\n"
SPLIT = "a, b, c, d = train_test_split(X_new, y_new, stratify=y_new)\n"
MENDED = "a, b, c, d = train_test_split(X, y, stratify=y)\n"
SCORE = "score = f1_score(d, LogisticRegression().fit(a, c).predict(b))\n"


@pytest.fixture
def watch(tmp_path):
    def watch(*arguments, env=None, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "pytest_imbalance", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env={**os.environ, **(env or {})})

    return watch


def notebook(*cells):
    listed = [{"cell_type": "code", "source": cell, "metadata": {}, "outputs": []} for cell in cells]
    title = {"cell_type": "markdown", "source": "# Fraud", "metadata": {}}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [title, *listed]})


def test_a_leak_ends_with_its_lines_and_a_report(watch, tmp_path):
    done = watch("--report", "out.json", "train.py", train=IMPORTS + RESAMPLE + SPLIT + "import os; os.chdir('/')")
    assert done.returncode == 1
    assert f"resampled at train.py:7: {RESAMPLE}  used at train.py:8: {SPLIT}  IMB101" in done.stderr
    assert json.loads((tmp_path / "out.json").read_text())["counts"]["failed"] == 1


PROBE = """\
import pickle, sys, helper
class Own: pass
pickle.dumps(Own())
print(__name__, sys.argv, helper.__name__, "numpy" in sys.modules, __file__.endswith("probe.py"))
"""


@pytest.mark.parametrize("ending", ["", "sys.exit('no data')", "1 / 0", "def broken(:", "sys.stdout.close()"])
def test_a_script_runs_as_python_runs_it(ending, watch, tmp_path):
    arguments = "probe.py", "--report", "-m", "--", "x y"
    done = watch(*arguments, probe=PROBE + ending, helper="")
    plain = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (plain.returncode, plain.stdout)
    assert done.stderr.startswith(f"{plain.stderr}\nprobe.py: only partly checked")  # it scores nothing
    assert ("not checked: whatever was to follow" in done.stderr) == bool(plain.returncode)


def test_python_keeps_its_options_and_one_that_shuts_the_watcher_out_is_no_pass(tmp_path):
    (tmp_path / "probe.py").write_text("import sys; print(sys.flags.optimize)")
    command = [sys.executable, "-O", "-E", "-m", "pytest_imbalance", "probe.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "1\n")
    assert "could not be watched" in done.stderr


def test_a_pass_needs_a_score_that_was_seen_even_if_the_process_is_cut_short(watch):
    done = watch("train.py", train=f"{IMPORTS}{MENDED}import os; os._exit(0)")
    assert (done.returncode, done.stderr.split("\n")[1]) == (0, "train.py: no leak: no sampler ran")


def test_a_module_runs_too(watch):
    assert watch("-m", "probe", "1", probe=PROBE, helper="").stdout.startswith("__main__ ['")


CHILDREN = {
    "subprocess": "import subprocess, sys; subprocess.run([sys.executable, '-c', 'import leaky; leaky.run()'])",
    "spawn": "import multiprocessing as m, leaky\n"
    "if __name__ == '__main__': m.get_context('spawn').Pool(1).apply(leaky.run)",
    "an environment of its own": "import subprocess, sys, os\n"
    "subprocess.run([sys.executable, '-c', 'import leaky; leaky.run()'], env={**os.environ, 'PYTHONPATH': '.'})",
    "at exit": "import atexit; atexit.register(lambda: leaky.run()); import leaky",
    "cut short": "import os, leaky; leaky.run(); os._exit(0)",
    "fork": "import multiprocessing as m, leaky; m.get_context('fork').Pool(1).apply(leaky.run)",
}


@pytest.mark.parametrize("child", CHILDREN)
def test_every_process_is_watched_to_its_end(child, watch):
    if child == "fork" and not hasattr(os, "fork"):
        pytest.skip("this system cannot fork")
    done = watch("train.py", train=CHILDREN[child], leaky=f"{IMPORTS}def run():\n  {RESAMPLE}  {SPLIT}")
    assert done.returncode == 1
    assert "resampled at leaky.py:8" in done.stderr


def test_the_users_own_sitecustomize_still_runs_in_a_subprocess(watch, tmp_path):
    script = "import subprocess, sys; subprocess.run([sys.executable, '-c', 'pass'])"
    done = watch("train.py", env={"PYTHONPATH": str(tmp_path)}, train=script, sitecustomize="print('customised')")
    assert done.stdout.split() == ["customised"] * 3


def test_a_notebook_runs_with_its_magics_and_is_not_changed(watch, tmp_path):
    text = "\ufeff" + notebook(
        f"{IMPORTS}%load_ext pytest_imbalance", f"%%time\n{RESAMPLE}", f"%matplotlib inline\nprint('ran')\n{SPLIT}"
    )
    (tmp_path / "fraud.ipynb").write_text(text, encoding="utf-8")
    done = watch("fraud.ipynb")
    assert (done.returncode, "ran" in done.stdout) == (1, True)
    assert f"used at fraud.ipynb:cell 4:3: {SPLIT}" in done.stderr
    assert (tmp_path / "fraud.ipynb").read_text(encoding="utf-8") == text


@pytest.mark.parametrize(("cell", "status"), [("pass", 0), ("1 / 0", 1), ("raise SystemExit(4)", 4)])
def test_a_notebook_stops_at_its_first_error(cell, status, watch, tmp_path):
    (tmp_path / "fraud.ipynb").write_text(notebook(cell, "print('end')"))
    done = watch("fraud.ipynb")
    assert (done.returncode, "end" in done.stdout.split()) == (status, not status)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "name a script"),
        (("absent.py",), "no such file"),
        (("broken.ipynb",), "not a notebook"),
        (("--report", "out.txt", "train.py"), "cannot write out.txt"),
    ],
)
def test_what_cannot_be_run_is_a_usage_error(arguments, message, watch, tmp_path):
    (tmp_path / "broken.ipynb").write_text("[1, 2")
    done = watch(*arguments, train="")
    assert done.returncode == 2
    assert message in done.stderr


@pytest.fixture
def run_cell(tmp_path):
    manager, client = start_new_kernel(cwd=str(tmp_path), env={**os.environ, "IPYTHONDIR": str(tmp_path)})

    def run_cell(code):
        shown = []
        client.execute_interactive(code, output_hook=lambda message: shown.append(message["content"]), timeout=120)
        return "".join(content.get("text") or content.get("ename", "") for content in shown)

    yield run_cell
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_the_extension_warns_once_under_the_cell_and_forgets_a_mended_leak(run_cell):
    assert run_cell(IMPORTS) + run_cell("%load_ext pytest_imbalance") == ""
    run_cell(RESAMPLE)
    warning = run_cell(SPLIT)
    assert warning.count("IMB101 resample-before-split") == 1
    assert "resampled at In[3], line 1" in warning
    assert "used at In[4], line 1" in warning
    assert run_cell(SCORE) + run_cell(MENDED) + run_cell(SCORE) == ""
    assert "IMB101" in run_cell(RESAMPLE + SPLIT)

    assert (run_cell("1 / 0"), run_cell("def broken(:")) == ("ZeroDivisionError", "SyntaxError")
    assert run_cell(f"%%time\n{RESAMPLE}{SPLIT}").count("IMB101 resample-before-split") == 1
    assert run_cell("X_new, y_new = X, y\n1 / 0\n" + RESAMPLE) + run_cell(SPLIT) == "ZeroDivisionError"
    only_the_auditor = "from sklearn.metrics import roc_auc_score\n" + SCORE.replace("f1_score", "roc_auc_score")
    assert "IMB203" in run_cell(MENDED + only_the_auditor)
    assert run_cell("%unload_ext pytest_imbalance") + run_cell(RESAMPLE + SPLIT) == ""


def test_the_extension_warns_again_where_a_warning_was_wiped_or_the_use_is_new(run_cell):
    run_cell(f"%load_ext pytest_imbalance\n{IMPORTS}{MENDED}{SCORE}")
    assert run_cell("more = SMOTE().fit_resample(a, c)") == ""  # the next cell may fit on it
    run_cell(RESAMPLE)
    assert "IMB101" in run_cell(SPLIT)
    assert run_cell(SCORE) == ""
    assert "IMB101" in run_cell(SPLIT)
    folds = "import sklearn.model_selection as m\nm.cross_val_score(LogisticRegression(), X_new, y_new, scoring='f1');"
    assert "IMB102" in run_cell(folds)


def test_the_extension_is_silent_on_a_sampler_that_did_not_run(run_cell):
    def balance(below):
        return f"X_new, y_new = X, y\nif y.mean() < {below}:\n    {RESAMPLE}"

    unseen = f"if y.mean() > 0.9:\n    {SPLIT}    {SCORE}"
    run_cell(IMPORTS + balance(0.5))
    run_cell("%load_ext pytest_imbalance")
    assert "IMB101" in run_cell(SPLIT + SCORE)  # it ran before the watch began
    assert run_cell(balance(0.01) + SPLIT + SCORE) == ""
    assert "IMB101" in run_cell(balance(0.5) + SPLIT + SCORE)
    assert run_cell(balance(0.01)) + run_cell(SPLIT + SCORE) == ""
    assert "error: Rows resampled by SMOTE" in run_cell(balance(0.5) + unseen)  # only the auditor finds this one
