"""What the plugin costs a pytest run: installed and unused, and with baselines and reports."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.timing import best_seconds, peer_python, print_table

ROOT = Path(__file__).parents[1]
ROUNDS = 30
GATES = """
import numpy as np
import pytest
from pytest_imbalance import assert_minority_recall, evaluate_predictions

@pytest.mark.parametrize("seed", range({count}))
def test_gate(seed, metric_baseline):
    random = np.random.default_rng(seed)
    y = random.random(5000) < 0.03
    result = evaluate_predictions(y, y_score=random.normal(2.5 * y), threshold=1.5)
    {gate}
"""


def run(folder: Path, *command: object, recompile: bool = False) -> str:
    environment = os.environ | {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1" if recompile else ""}
    arguments = [*map(str, command), "-q"]
    return subprocess.run(arguments, cwd=folder, env=environment, check=True, capture_output=True, text=True).stderr


def instructions(start: Callable[..., str], python: Path, *flags: str) -> int:
    counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={os.devnull}"]
    return int(re.findall(r"refs: +([\d,]+)", start(*counter, python, "-m", "pytest", *flags))[0].replace(",", ""))


def start_up(folder: Path) -> None:
    libraries = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    absent = peer_python("plugin-out", "--upgrade", *libraries)
    installed = peer_python("plugin-yes", "--upgrade", "--reinstall-package=pytest-imbalance", str(ROOT))
    for cached in installed.parents[1].glob("**/pytest_imbalance/**/*-pytest-*.pyc"):
        cached.unlink()
    (folder / "test_it.py").write_text("def test_nothing(): pass")
    setups = [(absent,), (installed, "-pno:imbalance"), (installed,)]
    rows = []
    for recompile, mode in ((True, "PYTHONDONTWRITEBYTECODE=1"), (False, "default")):
        start = partial(run, folder, recompile=recompile)
        runs = [partial(start, python, "-m", "pytest", *flags) for python, *flags in setups]
        rounds = [[best_seconds(one, repeat=1) for one in runs] for _ in range(ROUNDS)]
        measures = {f"milliseconds, best of {ROUNDS}": [1000 * min(times) for times in zip(*rounds, strict=True)]}
        if shutil.which("valgrind"):
            measures["million instructions"] = [instructions(start, *setup) / 1e6 for setup in setups]
        for name, (without, off, on) in measures.items():
            rows.append([mode, name, without, off, on, f"{on / without - 1:+.1%}", f"{on / off - 1:+.1%}"])
    headers = ["Bytecode", "Measure", "Not installed", "Switched off", "On", "On / not installed", "On / off"]
    print_table("Start-up: one empty test", headers, rows)


def in_use(folder: Path) -> None:
    recall, baseline = "assert_minority_recall(result, 0.5)", "metric_baseline.assert_no_regression(result)"
    cases = [(recall, ""), (baseline, "--imbalance-update"), (baseline, "")]
    cases += [(recall, f"--imbalance-report=report.{suffix}") for suffix in ("json", "md", "html")]
    rows = []
    for gate, flag in cases:
        rows.append([f"`{gate.partition('(')[0]}` {flag}"])
        for count in (3, 300):
            (folder / "test_it.py").write_text(GATES.format(count=count, gate=gate))
            rows[-1].append(best_seconds(partial(run, folder, sys.executable, "-m", "pytest", *flag.split()), 1))
    print_table("Seconds for a whole run, 5,000 rows for each gate", ["Run", "3 gates", "300 gates"], rows)


def main() -> None:
    for part in (start_up, in_use):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))


if __name__ == "__main__":
    main()
