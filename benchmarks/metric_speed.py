"""The speed of the public metric functions, checks of the input included, beside rapidstats, SciPy and scikit-learn."""

import json
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import bootstrap
from sklearn.metrics import average_precision_score, recall_score

from benchmarks.timing import best_seconds, peer_python, print_table
from pytest_imbalance import (
    assert_better,
    assert_metrics,
    assert_minority_recall,
    assert_pr_auc_over_baseline,
    choose_threshold,
    evaluate_predictions,
)

RAPIDSTATS = """
import json, sys, time, timeit
import numpy as np, rapidstats
from rapidstats import metrics

y, score, flagged = np.load(sys.argv[1]).values()
work = {
    "average precision": lambda: metrics.average_precision(y, score),
    "recall, precision, F1, MCC": lambda: metrics.confusion_matrix(y, flagged),
    "best-F1 threshold": lambda: metrics.confusion_matrix_at_thresholds(y, score, metrics=["fbeta"])["value"].max(),
    "resamples": lambda: rapidstats.Bootstrap(iterations=10, method="percentile", seed=0).average_precision(y, score),
}
def timed(job):
    cpu, wall = time.process_time(), time.perf_counter()
    job()
    return time.perf_counter() - wall, time.process_time() - cpu
print(json.dumps({name: np.min([timed(work[name]) for _ in range(3)], axis=0).tolist() for name in sys.argv[2:]}))
"""


def sample(rows: int, prevalence: float = 0.01, seed: int = 0) -> tuple[Any, Any, Any]:
    random = np.random.default_rng(seed)
    y = (random.random(rows) < prevalence).astype(np.int64)
    score = 1 / (1 + np.exp(3 - 2.5 * y - random.normal(size=rows)))
    return y, score, (score > 0.3).astype(np.int64)


def timed(work: Callable[[], object]) -> Any:
    """The best wall and CPU seconds."""
    runs = []
    for _ in range(3):
        started = time.process_time()
        runs.append((best_seconds(work, 1), time.process_time() - started))
    return np.min(runs, axis=0)


def rapidstats_seconds(columns: tuple[Any, ...], *jobs: str) -> dict[str, Any]:
    python = peer_python("rapidstats", "rapidstats==0.4.2", "numpy", "pyarrow")
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "rows.npz"), *columns)
        printed = subprocess.run([python, "-c", RAPIDSTATS, path, *jobs], check=True, stdout=subprocess.PIPE).stdout
    return {name: np.array(seconds) for name, seconds in json.loads(printed).items()}


def point_jobs(y: Any, score: Any, flagged: Any, **options: Any) -> dict[str, Callable[[], object]]:
    def four_metrics() -> object:
        result = evaluate_predictions(y, y_pred=flagged, **options)
        return result.recall, result.precision, result.f1, result.mcc

    return {
        "average precision": lambda: evaluate_predictions(y, y_score=score, **options).pr_auc,
        "recall, precision, F1, MCC": four_metrics,
        "best-F1 threshold": lambda: choose_threshold(evaluate_predictions(y, y_score=score, **options), maximize="f1"),
    }


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def point_values() -> None:
    rows = []
    for size, prevalence in ((1_000_000, 0.01), (10_000_000, 0.01), (1_000_000, 0.3)):
        columns = sample(size, prevalence)
        jobs = point_jobs(*columns)
        theirs = rapidstats_seconds(columns, *jobs)
        for name, job in jobs.items():
            ours = timed(job)
            memory = peak_bytes(job) / (16 * size)
            rows.append(
                [name, f"{size:,}", f"{prevalence:.0%}", ours[0], theirs[name][0], *theirs[name] / ours, memory]
            )
    headers = ["work", "rows", "positives", "ours, s", "rapidstats, s", "times faster", "by CPU time", "peak / input"]
    print_table("Point values", headers, rows)


def resampling() -> None:
    """The peers draw 10 resamples, and their time is scaled to 1,000."""
    rows = []
    for size in (100_000, 1_000_000):
        columns = y, score, _ = sample(size)
        worse = score + np.random.default_rng(1).normal(0, 0.1, size)
        options = {"paired": True, "vectorized": False, "n_resamples": 10, "method": "percentile"}
        scipy = best_seconds(partial(bootstrap, (y, score), average_precision_score, **options), 1) * 1000 / 11
        rapid = rapidstats_seconds(columns, "resamples")["resamples"][0] * 1000 / 11

        def interval(y: Any = y, score: Any = score) -> object:
            return evaluate_predictions(y, y_score=score).interval("pr_auc")

        def better(y: Any = y, scores: Any = (score, worse)) -> object:
            return assert_better(*(evaluate_predictions(y, y_score=one) for one in scores))

        def gain(y: Any, ours: Any, theirs: Any) -> float:
            return float(average_precision_score(y, ours) - average_precision_score(y, theirs))

        paired = best_seconds(partial(bootstrap, (y, score, worse), gain, **options), 1) * 1000 / 11
        for name, job, peer, theirs in (
            (
                "95% interval on average precision",
                interval,
                "SciPy" if scipy < rapid else "rapidstats",
                min(scipy, rapid),
            ),
            ("assert_better", better, "SciPy over scikit-learn", paired),
        ):
            ours, given = best_seconds(job), (24 if job is better else 16) * size
            rows.append([name, f"{size:,}", ours, peer, theirs, round(theirs / ours), peak_bytes(job) / given])
    print_table(
        "Against 1,000 resamples",
        ["work", "rows", "ours, s", "peer", "peer, s", "times faster", "peak / input"],
        rows,
    )


def small_gates() -> None:
    y, score, flagged = sample(1000, 0.05)
    recall = partial(recall_score, y, flagged)
    pairs = {
        "assert_minority_recall": (
            lambda: assert_minority_recall(evaluate_predictions(y, y_pred=flagged), 0.1),
            recall,
        ),
        "assert_metrics": (
            lambda: assert_metrics(evaluate_predictions(y, y_pred=flagged), at_least={"recall": 0.1}),
            recall,
        ),
        "assert_pr_auc_over_baseline": (
            lambda: assert_pr_auc_over_baseline(evaluate_predictions(y, y_score=score), lift=2),
            partial(average_precision_score, y, score),
        ),
    }
    seconds = {name: [best_seconds(job, 200) for job in pair] for name, pair in pairs.items()}
    rows = [[name, 1000 * ours, 1000 * theirs, theirs / ours] for name, (ours, theirs) in seconds.items()]
    print_table("Point gates on 1,000 rows", ["gate", "ours, ms", "scikit-learn, ms", "times faster"], rows)


def awkward_input(size: int = 1_000_000) -> None:
    y, score, flagged = sample(size, 0.03)
    random, names = np.random.default_rng(1), np.array(["ok", "fraud"])
    cases = {
        "plain": (y, score, flagged, {}),
        "NumPy strings": (names[y], score, names[flagged], {}),
        "Python strings": (names.astype(object)[y], score, names.astype(object)[flagged], {}),
        "pandas strings": (pd.Series(names[y]), pd.Series(score), pd.Series(names[flagged]), {}),
        "30% positives": (*sample(size, 0.3), {}),
        "heavy ties": (y, score.round(1), flagged, {}),
        "weights": (y, score, flagged, {"sample_weight": random.random(size)}),
        "1,000 segments": (y, score, flagged, {"segments": random.integers(0, 1000, size)}),
        "100,000 groups": (y, score, flagged, {"groups": random.integers(0, 100_000, size)}),
    }

    def both_gates(y: Any, score: Any, flagged: Any, options: Any, confidence: float | None) -> None:
        result = evaluate_predictions(y, y_pred=flagged, y_score=score, **options)
        assert_minority_recall(result, 0.01, confidence=confidence)
        assert_pr_auc_over_baseline(result, lift=1.1, confidence=confidence)

    rows = [
        [name, *(timed(partial(both_gates, *case, confidence))[1] for confidence in (None, 0.95))]
        for name, case in cases.items()
    ]
    print_table(f"The recall and PR-AUC gates on {size:,} rows", ["input", "CPU s", "with confidence, CPU s"], rows)


def main() -> None:
    point_values()
    resampling()
    small_gates()
    awkward_input()


if __name__ == "__main__":
    main()
