"""The watcher's verdicts on small programs over real data: python -m benchmarks.leak_programs [SUITE ...]"""

import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from textwrap import indent
from typing import Any

from benchmarks.leak_data import data_sets, load
from benchmarks.timing import print_table
from imbal_audit.audit import Auditor
from pytest_imbalance.leaks.watcher.memory import Memory
from pytest_imbalance.leaks.watcher.watch import watching

HEAD = """\
import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit, train_test_split
from sklearn.naive_bayes import GaussianNB

class Risk(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        self.risk_ = pd.Series(y).groupby(X[:, 0]).mean()
        return self

    def transform(self, X):
        return np.column_stack([X, pd.Series(X[:, 0]).map(self.risk_).fillna(0)])
"""
LOAD = 'table = pd.read_csv("claims.csv")\nX, y = table.drop(columns="fraud").values, table["fraud"].values\n'
_TAKE = "a, b, c, d = {X}[train], {X}[test], {y}[train], {y}[test]\n"
SPLITS = {
    "train_test_split": "a, b, c, d = train_test_split({X}, {y}, stratify={y}, random_state=0)\n",
    "by hand": "train, test = np.split(np.random.default_rng(0).permutation(len({y})), [len({y}) * 3 // 4])\n" + _TAKE,
    "one shuffle split": "train, test = next(StratifiedShuffleSplit(1, test_size=0.25, random_state=0).split({X}, {y}))"
    f"\n{_TAKE}",
    "folds": "for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split({X}, {y}):\n    " + _TAKE,
}
RESAMPLINGS = {
    "copied by NumPy": """\
rows = np.r_[np.arange(len({y})), np.random.default_rng(0).choice(np.flatnonzero({y}), 2 * {y}.sum())]
{new} = {X}[rows], {y}[rows]
""",
    "thinned by pandas": """\
frame = pd.DataFrame({X}).assign(label={y})
frame = pd.concat([frame[{y} == 1], frame[{y} == 0].sample(frac=0.3, random_state=0)])
{new} = frame.drop(columns="label").to_numpy(), frame["label"].to_numpy()
""",
    "SMOTE, then scaled by hand": """\
made, labels = SMOTE(random_state=0, k_neighbors=3).fit_resample({X}, {y})
{new} = (made - made.mean(axis=0)) / (made.std(axis=0) + 1e-9), labels
""",
}
# The first is a leak. The others are sound filters, which also make the rare class far more common.
SUBSETS = {
    "thinned by a mask, then rid of outliers": "(y == 1) | (np.random.default_rng(0).random(len(y)) < 0.2)",
    "the riskiest third": "risk > np.quantile(risk, 2 / 3)",
    "the riskiest tenth": "risk > np.quantile(risk, 0.9)",
}
_SUBSET = """\
risk = GaussianNB().fit(X, y).predict_proba(X)[:, 1]
kept = ({}) & (np.abs(X - X.mean(axis=0)) <= 4 * X.std(axis=0)).all(axis=1)
if min(y[kept].sum(), (1 - y[kept]).sum()) > 1:
    train_test_split(X[kept], y[kept])
"""
_SELECTOR = "SelectKBest(k=max(1, X.shape[1] // 2))"
_SCORE = "score = f1_score(d, GaussianNB().fit(a, c).predict(b))\n"


def programs(split: str) -> dict[str, tuple[str, str]]:
    """Each leak on `X` and `y`, and its honest twin."""

    def after_split(step: str, X: str = "X", y: str = "y") -> str:
        return split.format(X=X, y=y) + indent(step + _SCORE, "    " * split.startswith("for"))

    def fitted(step: str, rows: str) -> str:
        return after_split(f"step = {step}.fit({rows})\na, b = step.transform(a), step.transform(b)\n")

    pairs = {}
    for name, change in RESAMPLINGS.items():
        honest = after_split(change.format(X="a", y="c", new="a, c"))
        pairs[f"{name}, before the split"] = change.format(X="X", y="y", new="e, f") + after_split("", "e", "f"), honest
        pairs[f"{name}, all rows beside the split"] = after_split(change.format(X="X", y="y", new="a, c")), honest
    selected = fitted(_SELECTOR, "a, c")
    return pairs | {
        "a model fitted on both parts": (after_split("a, c = X, y\n"), after_split("")),
        "a selector fitted on both parts": (fitted(_SELECTOR, "X, y"), selected),
        "a selector fitted on each part": (
            after_split(f"a, b = {_SELECTOR}.fit_transform(a, c), {_SELECTOR}.fit_transform(b, d)\n"),
            selected,
        ),
        "the user's own encoder, before the split": (
            "e = Risk().fit_transform(X, y)\n" + after_split("", "e"),
            fitted("Risk()", "a, c"),
        ),
    }


@cache
def _head() -> dict[str, Any]:
    exec(HEAD, names := {"__name__": "__main__"})
    return names


def watched(program: str, X: Any, y: Any) -> set[str]:
    """The codes of the leaks that the watcher finds."""
    with warnings.catch_warnings(action="ignore"), watching(Memory()) as judge:
        exec(program, {**_head(), "X": X, "y": y})
    return {leak.kind.code for leak in judge.log.leaks}


def audited(program: str, auditor: Auditor, folder: Path) -> set[str]:
    """The codes of the leaks that fail the audit."""
    buffers = {folder / "train.py": (HEAD + LOAD + program).encode()}
    findings = auditor.audit([*buffers], buffers=buffers).findings
    return {finding.code for finding in findings if finding.fails and finding.code.startswith("IMB1")}


def main(suites: Sequence[str] = ()) -> None:
    sets = [load(name) for suite in suites or ["R-held-back"] for name in data_sets(suite)]
    columns = [programs(split) for split in SPLITS.values()]
    rows = [
        [name, *(sum(bool(watched(column[name][0], *data)) for data in sets) for column in columns)]
        for name in columns[0]
    ]
    print_table(f"Leaks found in {len(sets)} data sets", ["program", *SPLITS], rows)
    twins = {honest for column in columns for _, honest in column.values()}
    alarms = sum(bool(watched(twin, *data)) for twin in twins for data in sets)
    print(f"False alarms: {alarms} in {len(twins) * len(sets)} honest twins")
    flagged = [
        [name, sum(bool(watched(_SUBSET.format(mask), *data)) for data in sets)] for name, mask in SUBSETS.items()
    ]
    print_table("Subsets that are then split", ["rows", "called a leak"], flagged)


if __name__ == "__main__":
    import sys

    with watching():  # so that the hooks are set once
        main(sys.argv[1:])
