"""Which edit each fix makes, and where none is certain."""

import subprocess
import sys

import pytest

HEAD = """\
from imblearn.over_sampling import SMOTE
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
X, y = make_classification(weights=[0.8], random_state=0)
"""
STEPS = '[("s", SMOTE()), ("m", SVC())]'
NESTED = '[("p", Pipeline([("a", StandardScaler())])), ("m", SVC())]'
ALIASED = "from imblearn.pipeline import Pipeline as ImbalancedPipeline"
FIXED = [
    (
        f"from sklearn.pipeline import Pipeline as P\nP({STEPS}).fit(X, y)",
        f"from imblearn.pipeline import Pipeline as P\nP({STEPS}).fit(X, y)",
    ),
    (
        f"if X.size:\n    import sklearn.pipeline  # ours\n    sklearn.pipeline.Pipeline({STEPS}).fit(X, y)",
        f"if X.size:\n    {ALIASED}\n    import sklearn.pipeline  # ours\n    ImbalancedPipeline({STEPS}).fit(X, y)",
    ),
    (
        f"from sklearn.pipeline import Pipeline\nPipeline({STEPS}).fit(X, y)\nPipeline({NESTED}).fit(X, y)",
        f"{ALIASED}\nfrom sklearn.pipeline import Pipeline\nImbalancedPipeline({STEPS}).fit(X, y)\n"
        f"Pipeline({NESTED}).fit(X, y)",
    ),
    (
        "a, b, c, d = train_test_split(X, y,)\nSVC().fit(a, c)",
        "a, b, c, d = train_test_split(X, y, stratify=y,)\nSVC().fit(a, c)",
    ),
    (
        "a, b, c, d = train_test_split(X, y, stratify=None)\nSVC().fit(a, c)",
        "a, b, c, d = train_test_split(X, y, stratify=y)\nSVC().fit(a, c)",
    ),
    (
        "m = SVC().fit(X, y)\nroc_auc_score(y, m.predict(X))",
        "m = SVC().fit(X, y)\nroc_auc_score(y, m.decision_function(X))",
    ),
    (
        "m = LogisticRegression().fit(X, y)\np = m.predict(X)\nroc_auc_score(y, y_score=p)",
        "m = LogisticRegression().fit(X, y)\np = m.predict(X)\nroc_auc_score(y, y_score=m.predict_proba(X)[:, 1])",
    ),
    (
        "p = SVC().fit(X, y).predict(X)\nrecall_score(y_true=p, y_pred=(y))",
        "p = SVC().fit(X, y).predict(X)\nrecall_score(y_true=(y), y_pred=p)",
    ),
]
LEFT = [
    "m = LogisticRegression().fit(X, y)\np = m.predict(X)\nX = X[::-1] * 2\nroc_auc_score(y, p)",
    "m = LogisticRegression().fit(X, y)\np = m.predict(X)\nm.fit(X[:50], y[:50])\nroc_auc_score(y, p)",
    "for m in (LogisticRegression(), SVC()):\n    roc_auc_score(y, m.fit(X, y).predict(X))",
    "a, b, c, d = train_test_split(X, y.copy())\nSVC().fit(a, c)",
    "from sklearn.pipeline import Pipeline\n"
    'Pipeline([("p", Pipeline([("a", StandardScaler())])), ("s", SMOTE()), ("m", SVC())])',
]


def fix(text, folder):
    (folder / "train.py").write_text(HEAD + text, encoding="utf-8")
    command = [
        sys.executable,
        "-m",
        "imbal_audit",
        "--no-cache",
        "--fix",
        "--unsafe-fixes",
        "--select",
        "IMB104,IMB203,IMB207,IMB301",
    ]
    status = subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode
    return status, (folder / "train.py").read_text(encoding="utf-8").removeprefix(HEAD)


@pytest.mark.parametrize(("before", "after"), FIXED)
def test_fixed_program_is_clean_and_runs(before, after, tmp_path):
    assert fix(before, tmp_path) == (0, after)
    exec(HEAD + after, {})


@pytest.mark.parametrize("text", LEFT)
def test_uncertain_fix_is_not_made(text, tmp_path):
    assert fix(text, tmp_path) == (1, text)
