"""200 million rows on a local Dask cluster: the time, each worker's peak memory, and the error against exact values."""

import threading
import time
from typing import Any

import dask.array as da
import numpy as np
import psutil
from distributed import Client, LocalCluster

from benchmarks.coverage import NORMAL, curves, ranking_of
from benchmarks.timing import print_table
from pytest_imbalance import assert_minority_recall, assert_pr_auc_over_baseline, evaluate_predictions

PARTITION = 4_000_000
PREVALENCE = 0.01
STRENGTH = 2.5


def measure(rows: int) -> list[Any]:
    random = da.random.default_rng(0)
    y = random.random(rows, chunks=PARTITION) < PREVALENCE
    score = random.standard_normal(rows, chunks=PARTITION) + STRENGTH * y
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": "1GB"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster):
        processes = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()] + [psutil.Process()]
        peaks, done = np.zeros(len(processes)), threading.Event()

        def watch() -> None:
            while not done.wait(0.01):
                np.maximum(peaks, [process.memory_info().rss for process in processes], out=peaks)

        (watcher := threading.Thread(target=watch, daemon=True)).start()
        started = time.perf_counter()
        result = evaluate_predictions(y, y_score=score, threshold=2)
        assert_minority_recall(result, 0.6, confidence=0.95)
        assert_pr_auc_over_baseline(result, lift=10, confidence=0.95)
        seconds = time.perf_counter() - started
        done.set()
        watcher.join()
        if not all(process.is_running() for process in processes):
            raise RuntimeError("a worker was restarted, so it went over its memory limit")
    return [f"{rows:,}", seconds, round(peaks[:-1].max() / 1e6), round(peaks[-1] / 1e6), f"{result.pr_auc:.4f}"]


def main() -> None:
    found, alarms = curves([(1, STRENGTH, 1)], NORMAL, 0)
    exact = ranking_of(PREVALENCE * found, (1 - PREVALENCE) * alarms)["pr_auc"]
    headers = ["rows", "seconds", "peak of a worker, MB", "peak of the client, MB", f"pr_auc (in theory {exact:.4f})"]
    print_table("Two workers, each limited to 1 GB", headers, [measure(rows) for rows in (20_000_000, 200_000_000)])


if __name__ == "__main__":
    main()
