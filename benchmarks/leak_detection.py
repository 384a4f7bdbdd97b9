"""How many planted leaks `assert_no_split_leakage` finds, and how many honest splits it fails, beside its peers."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any

from tqdm import tqdm

from benchmarks.leak_data import data_sets
from benchmarks.leak_peers import REQUIREMENTS, ask_peer
from benchmarks.leak_trials import Trial, make_trials
from benchmarks.timing import print_table
from pytest_imbalance import assert_no_split_leakage


def flags(X_train: Any, y_train: Any, X_test: Any, y_test: Any, prevalence: float | None = None) -> bool:
    try:
        assert_no_split_leakage(train=(X_train, y_train), test=(X_test, y_test), prevalence=prevalence)
    except AssertionError:
        return True
    return False


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[401])
    parser.add_argument("--suite", choices=["unseen", "two-class", "other", "R"], default="unseen")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args(arguments)
    names = data_sets(options.suite)
    trials = [
        trial for name in tqdm(names, disable=None) for seed in options.seeds for trial in make_trials(name, seed)
    ]
    verdicts = {"ours": [flags(*t.train, *t.test, t.prevalence) for t in tqdm(trials, disable=None)]}
    for peer in () if options.no_peers else REQUIREMENTS:
        verdicts[peer] = [flagged for flagged, _ in ask_peer(peer, ((*t.train, *t.test) for t in trials))]

    def table(title: str, leaks: bool, group: Callable[[Trial], str], only_errors: bool = False) -> None:
        groups: dict[str, list[int]] = {}
        chosen = [index for index, trial in enumerate(trials) if (trial.kind == "leak") == leaks]
        for index in chosen:
            groups.setdefault(group(trials[index]), []).append(index)
        rows = [
            [name, len(members), *(f"{sum(said[i] for i in members) / len(members):.1%}" for said in verdicts.values())]
            for name, members in {**groups, "all": chosen}.items()
            if not only_errors or any(verdicts["ours"][i] != leaks for i in members)
        ]
        print_table(title, ["", "trials", *verdicts], rows)

    print(f"{len(names)} data sets, seeds {options.seeds}")
    table("Leaks found, by sampler", True, lambda trial: trial.sampler)
    table("Leaks found, by what happened to the rows", True, lambda trial: trial.treatment)
    table("False alarms", False, lambda trial: trial.kind)
    table("Leaks found, in data sets with a miss", True, lambda trial: trial.data, only_errors=True)
    table("False alarms, in data sets with one", False, lambda trial: trial.data, only_errors=True)


if __name__ == "__main__":
    import sys

    main(sys.argv[1:])
