"""Small projects written as text, and the auditor's findings on them.

A case opens with `=== name +CODE -CODE`: +CODE must be reported and -CODE must not; `+CODE:note` also fixes the
level. A code in STRICT must not be reported unless it is listed. `--- path` opens a file (default train.py). In a
notebook, `# %%` opens a code cell. The line `#imports` stands for COMMON_IMPORTS.
"""

import json
from pathlib import Path
from typing import NamedTuple

from imbal_audit.audit import audit
from imbal_audit.configuration import Options

STRICT = {f"IMB{number:03}" for number in (1, 101, 102, 103, 104, 106, 107, 201, 203, 207, 208)}
COMMON_IMPORTS = """\
import numpy as np
import pandas as pd
from imblearn.over_sampling import ADASYN, SMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, average_precision_score, classification_report, f1_score
from sklearn.metrics import precision_recall_curve, recall_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score, train_test_split
from sklearn.preprocessing import StandardScaler"""


class Case(NamedTuple):
    name: str
    wanted: set
    forbidden: set
    text: str


def read_cases(path):
    for block in ("\n" + path.read_text(encoding="utf-8")).split("\n=== ")[1:]:
        header, text = block.split("\n", 1)
        name, *marks = header.split()
        wanted = {mark[1:] for mark in marks if mark[0] == "+"}
        yield Case(name, wanted, {mark[1:] for mark in marks if mark[0] == "-"} | (STRICT - wanted), text)


def as_notebook(text):
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": cell} for cell in text.split("# %%\n")[1:]]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def findings_of(text, folder: Path):
    (folder / ".git").mkdir(exist_ok=True)
    text = text if text.startswith("--- ") else "--- train.py\n" + text
    for part in ("\n" + text).split("\n--- ")[1:]:
        name, _, content = part.partition("\n")
        content = content.replace("#imports", COMMON_IMPORTS) + "\n"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(as_notebook(content) if name.endswith(".ipynb") else content, encoding="utf-8")
    report = audit([folder], Options(cache=False, jobs=1))
    assert not report.errors, report.errors[0]
    return report.findings


def codes_of(text, folder):
    return {finding.code for finding in findings_of(text, folder)}
