"""`python -m pytest_imbalance`: run a program under the watcher, and end with the verdict."""

import argparse
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from pytest_imbalance.gates.watch import Watch
from pytest_imbalance.running.processes import run_watched


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _make_parser()
    options = parser.parse_args(arguments)
    reports = [Path(name).expanduser() for name in options.report]
    try:
        words = _choose_program(options.program, options.module)
        for path in reports:
            _claim(path)
    except ValueError as error:
        parser.error(str(error))
    status, log = run_watched([sys.executable, *_interpreter_options(), *words])
    name, verdict = options.program[0], Watch(log).verdict
    print(f"\n{name}: {verdict}", file=sys.stderr)
    if status and verdict.passed:
        print(f"  not checked: whatever was to follow, since it ended with status {status}", file=sys.stderr)
    status = status if verdict.passed else 1
    for path in reports:
        from pytest_imbalance.reporting.files import write_report
        from pytest_imbalance.reporting.records import build_report, describe

        write_report(path, build_report([describe(verdict, test=name)], status))
    return status


def _make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m pytest_imbalance",
        usage="%(prog)s [--report PATH] (SCRIPT | NOTEBOOK | -m MODULE) [ARGS ...]",
        description="Run a program unchanged, and say whether its scores come from resampled or seen rows.",
        epilog="The exit status is 1 on a leak, and otherwise the program's own.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--report", "--imbalance-report", action="append", default=[], metavar="PATH", help="write .html, .md or .json")
    add("-m", dest="module", action="store_true", help="run a module, as python -m does")
    add("program", nargs=argparse.REMAINDER, help="a script, an .ipynb notebook or a module, then its own arguments")
    return parser


def _choose_program(words: list[str], is_module: bool) -> list[str]:
    """The arguments with which Python runs it."""
    if not words:
        raise ValueError("name a script, a notebook or -m MODULE to run")
    if is_module:
        return ["-m", *words]
    if not (path := Path(words[0])).exists():
        raise ValueError(f"no such file: {words[0]}")
    if path.suffix.lower() != ".ipynb":
        return words
    if not (find_spec("IPython") and find_spec("nbformat")):
        raise ValueError("notebooks need IPython and nbformat: pip install 'pytest-imbalance[notebook]'")
    from pytest_imbalance.running import notebooks

    notebooks.read_cells(path)
    return ["-m", notebooks.__name__, *words]


def _interpreter_options() -> list[str]:
    """Those that this command was started with, such as `-u` or `-W error`."""
    words = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    return words[:-2] if words[-2:] == ["-m", "pytest_imbalance"] else []


def _claim(path: Path) -> None:
    from pytest_imbalance.reporting.files import claim_report

    try:
        claim_report(path)
    except ValueError as error:
        raise ValueError(f"cannot write {path.name}: {error}") from None
