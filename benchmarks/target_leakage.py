"""Giveaway columns planted in real data sets, and the honest sets that fail: python -m benchmarks.target_leakage

The file also runs in deepchecks' own environment, as `python target_leakage.py CASES.pickle`.
"""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd

Case = tuple[dict[str, list], list]  # the columns and the labels, in types that both environments can read
Answer = tuple[list[str], float]  # the columns at fault, and CPU seconds


def giveaways(y: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """Columns that are written after the outcome. A tenth of the positives go unrecorded in most of them."""
    random = np.random.default_rng(seed)
    rows, positives = len(y), np.flatnonzero(y)
    marked = y.copy()
    marked[random.choice(positives, len(positives) // 10, replace=False)] = False
    marked[random.choice(np.flatnonzero(~y), len(positives) // 20, replace=False)] = True
    amount, serial = random.lognormal(3, size=rows).round(2), random.permutation(rows)
    return {
        "a flag": marked.astype(int),
        "a refund, or 0": np.where(marked, amount, 0),
        "filled in only for the class": np.where(marked, amount, np.nan),
        "missing only for the class": np.where(marked, np.nan, amount),
        "one status among twenty": np.where(marked, "s7x", np.char.add("s", (serial % 19).astype(str))),
        "two of twelve numeric codes": np.where(marked, 3 + 4 * (serial % 2), 2 * (serial % 10)),
        "the label plus noise": y + random.normal(0, 0.15, rows),
        "a band of values": np.where(y, random.uniform(4, 5, rows), random.uniform(0, 3.9, rows) + 5.1 * (serial % 2)),
        "the row number of a sorted file": np.lexsort((serial, y)).argsort(),
        "a reference with a prefix": np.char.add(np.where(y, "CB-", "TX-"), serial.astype(str)),
    }


def further_giveaways(y: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """Harder kinds, down to some that the gate is not meant to find."""
    random, rows = np.random.default_rng(seed), len(y)
    marked = giveaways(y, seed)["a flag"] == 1
    three_fifths = y & (np.cumsum(y) % 5 > 1)
    amount, serial = random.lognormal(3, size=rows).round(2), random.permutation(rows)
    words, codes = np.char.add(" w", random.integers(30, size=(2, rows)).astype(str)), max(y.sum() // 6, 1)
    return {
        "a negative amount": np.where(marked, -amount, amount),
        "a sentinel": np.where(marked, -999, amount),
        "a count": marked * random.poisson(3, rows),
        "both tails": np.where(marked, (serial % 2 * 2 - 1) * random.uniform(5, 9, rows), random.normal(size=rows)),
        "an earlier model's probability": 1 / (1 + np.exp(4 - 8 * y - random.normal(size=rows))),
        "a free-text reason, or none": np.where(marked, np.char.add("r", serial.astype(str)), "none"),
        "the label, 1% of it flipped": (y ^ (random.random(rows) < 0.01)).astype(int),
        "many codes of six rows each": 7 * (serial % codes) + np.where(marked, 6, random.integers(6, size=rows)),
        "a word in a note": np.char.add(np.char.add(words[0], np.where(marked, " refund", " order")), words[1]),
        "a reference with a suffix": np.char.add(serial.astype(str), np.where(marked, "-CB", "-TX")),
        "filled in for three fifths of the class": np.where(three_fifths, amount, np.nan),
        "a flag on three fifths of the class": three_fifths.astype(int),
        "an even id": 2 * serial + ~marked,
    }


def ours(X: pd.DataFrame, y: np.ndarray) -> list[str]:
    from pytest_imbalance import assert_no_target_leakage
    from pytest_imbalance.gates.verdict import listeners

    verdicts = []
    listeners.append(verdicts.append)
    try:
        assert_no_target_leakage(X, y)
    except AssertionError:
        pass
    finally:
        listeners.pop()
    return [check.scope.removeprefix("column ") for check in verdicts[0].checks if not check.passed]


def deepchecks(X: pd.DataFrame, y: np.ndarray) -> list[str]:
    """Its default condition fails a column whose predictive power score is 0.8 or more."""
    from deepchecks.tabular import Dataset
    from deepchecks.tabular.checks import FeatureLabelCorrelation

    text = list(X.select_dtypes(exclude="number"))
    data = Dataset(X, label=pd.Series(y.astype(int), name="label"), cat_features=text, label_type="binary")
    scores = FeatureLabelCorrelation(random_state=0).run(data, with_display=False).value
    return [name for name, score in scores.items() if score >= 0.8]


def answer(check: Callable[..., list[str]], cases: list[Case]) -> list[Answer]:
    answers = []
    for columns, labels in [cases[0], *cases]:  # the first call pays for imports
        X, y = pd.DataFrame(columns), np.array(labels)
        start = time.process_time()
        answers.append((check(X, y), time.process_time() - start))
    return answers[1:]


def ask_deepchecks(cases: list[Case]) -> list[Answer]:
    from benchmarks.leak_peers import REQUIREMENTS
    from benchmarks.timing import peer_python

    offline = {**os.environ, "DISABLE_DEEPCHECKS_ANONYMOUS_TELEMETRY": "1", "DISABLE_LATEST_VERSION_CHECK": "1"}
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "cases.pickle")).write_bytes(pickle.dumps(cases))
        command = [peer_python("deepchecks", *REQUIREMENTS["deepchecks"]), "-P", __file__, path]
        output = subprocess.run(command, env=offline, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(output.splitlines()[-1])


def as_case(columns: dict[str, np.ndarray], y: np.ndarray) -> Case:
    return {name: column.tolist() for name, column in columns.items()}, y.tolist()


def numbered(X: np.ndarray) -> dict[str, np.ndarray]:
    return {f"x{position}": column for position, column in enumerate(X.T)}


def main() -> None:
    from benchmarks.leak_data import data_sets, load
    from benchmarks.timing import print_table

    tuned_on = [name for suite in ("two-class", "other", "R", "R-more") for name in data_sets(suite)]
    suites = {"tuned on": tuned_on, "fresh": data_sets("R-held-back")}
    runs = [(suite, "ours", partial(answer, ours)) for suite in suites]
    found, failed = {}, []
    for suite, tool, ask in [*runs, ("fresh", "deepchecks", ask_deepchecks)]:
        sets = {name: (X, y == 1) for name in suites[suite] for X, y in [load(name)]}
        planted = [
            as_case(giveaways(y, seed) | further_giveaways(y, seed), y)
            for name, (_, y) in sets.items()
            for seed in [crc32(name.encode())]
        ]
        answers = ask(planted + [as_case(numbered(X), y) for X, y in sets.values()])
        shares = {kind: np.mean([kind in columns for columns, _ in answers[: len(sets)]]) for kind in planted[0][0]}
        faulted = {name: columns for name, (columns, _) in zip(sets, answers[len(sets) :], strict=True) if columns}
        found[f"{tool}, {len(sets)} sets {suite}"] = shares | {
            "all giveaways": np.mean(list(shares.values())),
            "sets that fail as they are": len(faulted) / len(sets),
        }
        failed.append((tool, suite, "; ".join(f"{name} {' '.join(columns[:3])}" for name, columns in faulted.items())))
    print_table("Share found", ["column", *found], pd.DataFrame(found).itertuples())
    print_table("Sets that fail as they are", ["tool", "sets", "columns"], failed)

    random = np.random.default_rng(0)
    sizes = (1000, 28_480, 284_807)
    cases = [as_case(numbered(random.normal(size=(rows, 30))), random.random(rows) < 0.02) for rows in sizes]
    times = zip(sizes, answer(ours, cases), ask_deepchecks(cases), strict=True)
    rows = [(size, own, peer, peer / own) for size, (_, own), (_, peer) in times]
    print_table("CPU seconds on 30 columns", ["rows", "ours", "deepchecks", "ratio"], rows)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        warnings.simplefilter("ignore")
        print(json.dumps(answer(deepchecks, pickle.loads(Path(sys.argv[1]).read_bytes()))))
    else:
        main()
