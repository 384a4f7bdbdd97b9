"""Runs in a peer's own environment: `python leak_peers.py PEER SPLITS.npz REPEATS` prints its verdicts and times."""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import numpy as np

REQUIREMENTS = {
    "splitguard": ("splitguard==0.1.0", "scikit-learn", "pandas"),
    "deepchecks": ("deepchecks==0.19.1", "scikit-learn==1.5.*", "numpy<2", "pandas<2.3", "setuptools<80"),
}
Split = tuple[Any, Any, Any, Any]  # X and y of the training part, then of the held-out part


def ask_peer(peer: str, splits: Iterable[Split], repeats: int = 1) -> list[tuple[bool, float]]:
    """For each split, whether the peer reports a leak, and its least CPU seconds."""
    from benchmarks.timing import peer_python

    python = peer_python(peer, *REQUIREMENTS[peer])
    offline = {**os.environ, "DISABLE_DEEPCHECKS_ANONYMOUS_TELEMETRY": "1", "DISABLE_LATEST_VERSION_CHECK": "1"}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "splits.npz")
        np.savez(path, *(np.asarray(part) for split in splits for part in split))
        command = [python, "-P", __file__, peer, path, str(repeats)]
        output = subprocess.run(command, env=offline, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [tuple(answer) for answer in json.loads(output.splitlines()[-1])]


def time_check(check: Callable[..., bool], split: Split, repeats: int) -> tuple[bool, float]:
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        flagged = check(*split)
        seconds.append(time.process_time() - start)
    return flagged, min(seconds)


def _splitguard() -> Callable[..., bool]:
    import splitguard
    from sklearn.dummy import DummyClassifier

    def check(X_train: Any, y_train: Any, X_test: Any, y_test: Any) -> bool:
        # Arrays are its best case: it knows a frame's rows only by their index.
        try:
            with redirect_stderr(io.StringIO()), splitguard.guard(policy="raise"):
                splitguard.mark_test(X_test)
                DummyClassifier().fit(X_train, y_train)
        except splitguard.LeakageError:
            return True
        return False

    return check


def _deepchecks() -> Callable[..., bool]:
    import pandas as pd
    from deepchecks.tabular import Dataset
    from deepchecks.tabular.checks import TrainTestSamplesMix

    def check(*split: Any) -> bool:
        train, test = (
            Dataset(pd.DataFrame(X).add_prefix("x"), label=pd.Series(y, name="y"), cat_features=[], label_type="binary")
            for X, y in (split[:2], split[2:])
        )
        mix = TrainTestSamplesMix().add_condition_duplicates_ratio_less_or_equal()
        return not mix.run(train, test, with_display=False).passed_conditions()

    return check


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    check = {"splitguard": _splitguard, "deepchecks": _deepchecks}[sys.argv[1]]()
    with np.load(sys.argv[2]) as arrays:
        splits = (tuple(arrays[f"arr_{first + i}"] for i in range(4)) for first in range(0, len(arrays), 4))
        print(json.dumps([time_check(check, split, int(sys.argv[3])) for split in splits]))
