"""The watcher's verdicts on small programs over real data: python -m benchmarks.leak_programs [SUITE ...]"""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB

from benchmarks.leak_data import data_sets, load
from benchmarks.timing import print_table
from pytest_imbalance import watch_leaks

Rows = tuple[Any, Any]
Change = Callable[[Any, Any], Rows]


def by_library(X: Any, y: Any) -> tuple[Rows, Rows]:
    X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
    return (X_train, y_train), (X_test, y_test)


def by_hand(X: Any, y: Any) -> tuple[Rows, Rows]:
    train, test = np.split(np.random.default_rng(0).permutation(len(y)), [len(y) * 3 // 4])
    return (X[train], y[train]), (X[test], y[test])


def copied(X: Any, y: Any) -> Rows:
    rows = np.r_[np.arange(len(y)), np.random.default_rng(0).choice(np.flatnonzero(y), 2 * y.sum())]
    return X[rows], y[rows]


def thinned(X: Any, y: Any) -> Rows:
    frame = pd.DataFrame(X).assign(label=y)
    frame = pd.concat([frame[y == 1], frame[y == 0].sample(frac=0.3, random_state=0)])
    return frame.drop(columns="label").to_numpy(), frame["label"].to_numpy()


def interpolated(X: Any, y: Any) -> Rows:
    X, y = SMOTE(random_state=0, k_neighbors=3).fit_resample(X, y)
    return (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-9), y


def score(train: Rows, test: Rows) -> None:
    f1_score(test[1], GaussianNB().fit(*train).predict(test[0]))


def select(fitted_on: Rows, *parts: Rows) -> list[Rows]:
    selector = SelectKBest(k=max(1, fitted_on[0].shape[1] // 2)).fit(*fitted_on)
    return [(selector.transform(X), y) for X, y in parts]


def programs(split: Callable[..., tuple[Rows, Rows]]) -> dict[str, tuple[Callable[..., None], ...]]:
    """Each leak, and its honest twin."""

    def resampling(change: Change) -> tuple[Callable[..., None], ...]:
        return lambda *rows: score(*split(*change(*rows))), lambda *rows: score(change(*(p := split(*rows))[0]), p[1])

    return {
        "copied by NumPy": resampling(copied),
        "thinned by pandas": resampling(thinned),
        "SMOTE, then scaled by hand": resampling(interpolated),
        "fitted on both parts": (lambda *rows: score(rows, split(*rows)[1]), lambda *rows: score(*split(*rows))),
        "selected on both parts": (
            lambda *rows: score(*select(rows, *split(*rows))),
            lambda *rows: score(*select((parts := split(*rows))[0], *parts)),
        ),
    }


def fails(program: Callable[..., None], X: Any, y: Any) -> bool:
    with warnings.catch_warnings(action="ignore"), suppress(AssertionError), watch_leaks() as watch:
        program(X, y)
    return not watch.verdict.passed


def main(suites: Sequence[str] = ()) -> None:
    sets = [load(name) for suite in suites or ["R-held-back"] for name in data_sets(suite)]
    rows = [
        [name, *(f"{sum(fails(twin, *data) for data in sets)}" for twins in pairs for twin in twins)]
        for name, *pairs in zip(
            programs(by_hand), *(programs(how).values() for how in (by_library, by_hand)), strict=True
        )
    ]
    headers = ["program", "train_test_split: found", "false alarms", "by hand: found", "false alarms"]
    print_table(f"Of {len(sets)} data sets", headers, rows)


if __name__ == "__main__":
    import sys

    main(sys.argv[1:])
