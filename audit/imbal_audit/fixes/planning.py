"""Chooses the fixes that fit together, checks the result, and writes or shows it."""

import difflib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from imbal_audit.atomic import write_atomically
from imbal_audit.audit import Report
from imbal_audit.errors import UsageError
from imbal_audit.findings.finding import Change, Place, Repair
from imbal_audit.fixes.rewriting import rewrite
from imbal_audit.parsing.parse import parse_and_lower
from imbal_audit.sources.reading import read_source
from imbal_audit.workers import Crash, Pool, usable_cores


class Plan:
    def __init__(self) -> None:
        self.files: dict[str, tuple[bytes, bytes]] = {}  # before and after
        self.count = 0  # of findings
        self.problems: list[str] = []

    def write(self) -> None:
        for path, (before, after) in self.files.items():
            if Path(path).read_bytes() != before:
                raise UsageError(f"{path} changed while it was being fixed; run again")
            try:
                write_atomically(Path(path), after)
            except OSError as error:
                raise UsageError(f"cannot write {path}: {error.strerror}") from None

    def diff(self) -> str:
        return "".join(line for path, versions in sorted(self.files.items()) for line in _diff(path, *versions))


def plan_fixes(report: Report, unsafe: bool) -> Plan:
    """Only files that were asked for are changed."""
    audited = set(map(os.path.normpath, report.files))
    repairs = [
        fix
        for finding in report.findings
        if (fix := finding.fix) and (fix.safe or unsafe)
        if all(os.path.abspath(change.place.path) in audited for change in fix.changes)  # noqa: PTH100
    ]
    plan, failed = Plan(), set[str]()
    with closing(Pool(None)) as pool:
        while True:
            chosen, changes = _compatible(fix for fix in repairs if failed.isdisjoint(_paths(fix)))
            plan.files, plan.count, known = {}, chosen, len(failed)
            for (path, _), result in pool.map(_fixed, changes.items(), usable_cores()):
                if isinstance(result, str | Crash):
                    failed.add(path)
                    plan.problems.append(f"imbal-audit: {path} was not fixed: {getattr(result, 'reason', result)}")
                else:
                    plan.files[path] = result
            if len(failed) == known:  # otherwise again, since a fix may span files
                return plan


def _paths(fix: Repair) -> set[str]:
    return {change.place.path for change in fix.changes}


def _compatible(repairs: Iterable[Repair]) -> tuple[int, dict[str, list[Change]]]:
    """Each fix is taken whole or not at all. A change that two of them share is made once."""
    count, taken = 0, defaultdict[str, list[Change]](list)
    for fix in repairs:
        new = [change for change in fix.changes if change not in taken.get(change.place.path, ())]
        if not any(_touch(change.place, other.place) for change in new for other in taken.get(change.place.path, ())):
            count += 1
            for change in new:
                taken[change.place.path].append(change)
    return count, taken


def _touch(one: Place, other: Place) -> bool:
    return (
        one.cell == other.cell
        and (one.line, one.column) <= (other.end_line, other.end_column)
        and (other.line, other.column) <= (one.end_line, one.end_column)
    )


def _fixed(_: None, item: tuple[str, Sequence[Change]]) -> tuple[bytes, bytes] | str:
    """In a worker: the file before and after, or why it stays as it is."""
    path, changes = item
    if not os.access(path, os.W_OK):
        return "it is read-only"
    before = Path(path).read_bytes()
    try:
        after = rewrite(path, before, changes)
    except ValueError as error:
        return str(error)
    broken_before, broken_after = (len(parse_and_lower(read_source(path, each)).refusals) for each in (before, after))
    return "the result would not parse" if broken_after > broken_before else (before, after)


def _diff(path: str, before: bytes, after: bytes) -> Iterator[str]:
    """A script's diff applies with `patch -p0`. A notebook's shows cells, as its JSON is no help to a reader."""
    if path.endswith(".ipynb"):
        cells = zip(read_source(path, before).cells, read_source(path, after).cells, strict=True)
        parts = [(f"{path}:cell {old.number}", f"{old.written}\n", f"{new.written}\n") for old, new in cells]
    else:
        parts = [(path, before.decode(errors="surrogateescape"), after.decode(errors="surrogateescape"))]
    for name, old_text, new_text in parts:
        old_lines, new_lines = (re.findall(r".*\n|.+", text) for text in (old_text, new_text))
        for line in difflib.unified_diff(old_lines, new_lines, name, name):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
