"""What all benchmarks share: timing, tables and the peers' environments."""

import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from tabulate import tabulate


def best_seconds(work: Callable[[], object], repeat: int = 3) -> float:
    """The shortest wall time, which is the one least disturbed by other programs."""
    return min(timeit.repeat(work, number=1, repeat=repeat))


def print_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n{tabulate(rows, headers, tablefmt='github', floatfmt='.3g')}", flush=True)


def peer_python(name: str, *requirements: str) -> Path:
    """The interpreter of an environment that holds one peer, made with uv on first use."""
    home = Path(tempfile.gettempdir(), "peers", name)
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, home], check=True)
    subprocess.run(
        ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", python, *requirements], check=True
    )
    return python
