"""CPU time of the leak checks beside their peers, how it grows, and what the watcher adds to a grid search."""

import time
import tracemalloc
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import product
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import psutil
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit, cross_val_score, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler

from benchmarks.leak_data import load
from benchmarks.leak_detection import flags
from benchmarks.leak_peers import Split, ask_peer, time_check
from benchmarks.timing import print_table
from pytest_imbalance import assert_no_resampling_leakage, watch_leaks

ROWS = 284_807


def make_rows(rows: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    return rng.normal(size=(rows, 30)), (np.arange(rows) < max(50, rows * 0.0017)).astype(int)


def split(X: Any, y: np.ndarray) -> Split:
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
    return X_train, y_train, X_test, y_test


def against_peers() -> None:
    splits = {
        "1,000 x 30, honest": split(*make_rows(1000)),
        "28,000 x 30, honest": split(*make_rows(28_000)),
        f"{ROWS:,} x 30, honest": split(*make_rows(ROWS)),
        f"{ROWS:,} x 30, after SMOTE": split(
            *(part[:ROWS] for part in SMOTE(sampling_strategy=0.5, random_state=0).fit_resample(*make_rows(190_300)))
        ),
    }
    peers = [ask_peer("splitguard", splits.values(), 3), ask_peer("deepchecks", splits.values())]
    rows = []
    for index, (name, parts) in enumerate(splits.items()):
        ours = time_check(flags, parts, 3)[1]
        theirs = [peer[index][1] for peer in peers]
        rows.append([name, ours, *theirs, *(f"{seconds / ours:.1f}x" for seconds in theirs)])
    headers = ["rows", "ours", "splitguard", "deepchecks", "vs splitguard", "vs deepchecks"]
    print_table("assert_no_split_leakage, CPU seconds", headers, rows)


def by_input() -> None:
    X, y = make_rows(ROWS)
    rng = np.random.default_rng(1)
    inputs: dict[str, Callable[[], tuple[Any, np.ndarray]]] = {
        "array": lambda: (X, y),
        "array, ten times the rows": lambda: make_rows(10 * ROWS),
        "pandas": lambda: (pd.DataFrame(X), y),
        "polars": lambda: (pl.DataFrame(X), y),
        "pandas, 3 text columns more": lambda: (
            pd.DataFrame(X)
            .add_prefix("x")
            .assign(**{name: rng.integers(500, size=ROWS).astype(str) for name in "abc"}),
            y,
        ),
        "integers, 8 columns, many duplicates": lambda: (rng.poisson(1, size=(ROWS, 8)), y),
        "sparse, 100,000 columns": lambda: (sparse.random(ROWS, 100_000, 3e-4, "csr", random_state=rng), y),
        "raw text": lambda: ([f"message number {row}" for row in range(ROWS)], y),
    }
    rows = []
    for name, make in inputs.items():
        parts = split(*make())
        seconds = time_check(flags, parts, 2)[1]
        tracemalloc.start()
        flags(*parts)
        rows.append([name, seconds, round(tracemalloc.get_traced_memory()[1] / 1e6)])
        tracemalloc.stop()
    print_table(f"By input, {ROWS:,} rows", ["input", "CPU seconds", "peak MB"], rows)


def _seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    start = clock()
    work()
    return clock() - start


def _cpu_with_workers() -> float:
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def fold_identity() -> None:
    pipeline = make_pipeline(StandardScaler(), SMOTE(random_state=0), LogisticRegression())
    rows = []
    for size in (1000, 50_000):
        X, y = make_rows(size)
        gate, plain = (
            min(_seconds(lambda run=run, X=X, y=y: run(pipeline, X, y)) for _ in range(3))
            for run in (assert_no_resampling_leakage, cross_val_score)
        )
        rows.append([f"{size:,} x 30", gate, plain])
    print_table("assert_no_resampling_leakage, CPU seconds", ["rows", "gate", "cross_val_score alone"], rows)


def watcher_overhead() -> None:
    X, y = load("page_blocks0")
    linear = LogisticRegression(), {"logisticregression__C": [0.01, 0.1, 1, 10]}
    forest = RandomForestClassifier(10, random_state=0), {"randomforestclassifier__max_depth": [3, 6]}
    rows = []
    for name, (model, grid), n_jobs in (("linear", linear, 1), ("forest", forest, 1), ("linear", linear, 2)):
        search = GridSearchCV(make_pipeline(StandardScaler(), SMOTE(random_state=0), model), grid, n_jobs=n_jobs)

        def run(watch: Callable[[], Any], search: GridSearchCV = search) -> None:
            for _ in range(5):  # a worker's clock ticks every 10 ms, which is 4% of one search
                with watch():
                    search.fit(X, y)

        # In turns, so that both meet the same load; the first turn warms up.
        turns = [
            [_seconds(lambda w=w: run(w), _cpu_with_workers) for w in (nullcontext, watch_leaks)] for _ in range(12)
        ][1:]
        overhead = median(watched / plain for plain, watched in turns) - 1
        rows.append([name, n_jobs, *map(median, zip(*turns, strict=True)), f"{overhead:+.1%}"])
    headers = ["model", "n_jobs", "plain", "watched", "overhead"]
    print_table("Five grid searches on page_blocks0, CPU seconds of all processes", headers, rows)


def tiny_fits() -> None:
    X, y = make_classification(200, 5, weights=[0.8], random_state=0)
    folds = list(StratifiedShuffleSplit(100, test_size=0.25, random_state=0).split(X, y))

    def loop(model: Any, sampler: Any, watch: Callable[[], Any]) -> None:
        with watch():
            for train, test in folds:
                rows = sampler.fit_resample(X[train], y[train]) if sampler else (X[train], y[train])
                model.fit(*rows).score(X[test], y[test])

    rows = []
    for model, sampler in product((GaussianNB(), LogisticRegression()), (None, RandomUnderSampler(), SMOTE())):
        turns = [[_seconds(partial(loop, model, sampler, w)) for w in (nullcontext, watch_leaks)] for _ in range(4)]
        plain, watched = map(min, zip(*turns, strict=True))
        rows.append([type(model).__name__, sampler, plain, watched, f"{watched / plain:.2f}x"])
    print_table("100 fits on 150 rows, CPU seconds", ["model", "sampler", "plain", "watched", "ratio"], rows)


def main() -> None:
    against_peers()
    by_input()
    fold_identity()
    watcher_overhead()
    tiny_fits()


if __name__ == "__main__":
    main()
