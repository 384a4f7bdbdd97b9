"""`%load_ext pytest_imbalance`: warn under the cell that makes a leak, from the watcher and from the auditor."""

import atexit
import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from traceback import walk_tb
from typing import Any
from weakref import WeakKeyDictionary

from imbal_audit.audit import Auditor
from imbal_audit.configuration import Options
from imbal_audit.libraries.imblearn import LIBRARIES
from imbal_audit.report.finding import Finding, Location
from pytest_imbalance.gates.watch import describe_leaks
from pytest_imbalance.leaks.watcher.hooks.calls import judges
from pytest_imbalance.leaks.watcher.log import CodeLine, SamplerRun
from pytest_imbalance.leaks.watcher.watch import watching

_NOTEBOOK = "ipython-session.ipynb"  # never written; the project around it gives the settings and helper modules
_SEEN_BY_THE_WATCHER = {name for entry in LIBRARIES[0].callables for name in entry.names.split()}

_sessions: WeakKeyDictionary[Any, ExitStack] = WeakKeyDictionary()


def load_ipython_extension(shell: Any) -> None:
    if shell not in _sessions:
        _sessions[shell] = resources = ExitStack()
        atexit.register(resources.close)
        callback = NotebookSession(shell, resources).after_cell
        shell.events.register("post_run_cell", callback)
        resources.callback(shell.events.unregister, "post_run_cell", callback)


def unload_ipython_extension(shell: Any) -> None:
    _sessions.pop(shell, ExitStack()).close()


class NotebookSession:
    """A leak belongs to the run of the cell that made it. A mended cell makes none, and replaces the leaky rows."""

    def __init__(self, shell: Any, resources: ExitStack) -> None:
        self.shell = shell
        self.log = resources.enter_context(watching(log=judges[-1].log if judges else None)).log  # as the command's
        self.auditor = resources.enter_context(closing(Auditor(Options(cache=False, jobs=1))))
        earlier = list(enumerate(shell.history_manager.input_hist_raw))[1:-1]
        self.runs: list[tuple[int | None, str]] = list(earlier)  # each run's number and code, in the order they ran
        self.unwatched = len(earlier)  # the runs before the extension was loaded
        self.sampler_runs = Counter[SamplerRun]()
        self.last_sampled: dict[str, int] = {}  # by the text of a sampler's line: the last run in which it was called
        self.told: dict[tuple[str, str], str] = {}  # by a leak's code and line: the cell that shows its warning
        self.said_once: set[str] = set()

    def after_cell(self, result: Any) -> None:
        """Running a cell again wipes its output, so what was told under it may be told again."""
        cell = result and (getattr(result.info, "cell_id", None) or result.info.raw_cell)
        self.told = {key: where for key, where in self.told.items() if where != cell}
        lines: list[str] = []
        for check in (self._ask_watcher, self._ask_auditor):
            try:
                lines += check(result, cell, lines.copy())
            except Exception as error:  # a check must never break the user's session
                lines += self._once(f"pytest-imbalance could not check this session: {error!r}")
        if lines:
            print("\n".join(lines), file=sys.stderr, flush=True)

    def _ask_watcher(self, _result: Any, cell: str, _said: list[str]) -> Iterator[str]:
        found = {(leak.kind.code, self._name(leak.made_at)): leak for leak in self.log.take_news()}
        if news := {key: leak for key, leak in found.items() if key not in self.told}:
            self.told |= dict.fromkeys(news, cell)
            yield str(describe_leaks(list(news.values()), self._name))
        for failure in self.log.failures:
            yield from self._once(f"pytest-imbalance: {failure}")

    def _ask_auditor(self, result: Any, cell: str, said: list[str]) -> Iterator[str]:
        if result is None or result.error_before_exec or not result.info.raw_cell.strip():
            return
        self.runs.append((result.execution_count, self._find_code_run(result)))
        self.last_sampled |= {run.place.source: len(self.runs) for run in self.log.runs - self.sampler_runs}
        self.sampler_runs = self.log.runs.copy()
        notebook = json.dumps({"cells": [{"cell_type": "code", "source": code} for _, code in self.runs]})
        path = Path.cwd().resolve() / _NOTEBOOK
        for finding in self.auditor.audit([path], buffers={path: notebook.encode()}).findings:
            places = finding.story
            # A cause whose only effects are in earlier cells may yet be put to use by the next one.
            is_new = len(self.runs) in (_runs_of(places[1:]) or _runs_of(places))
            is_new = is_new and not self._was_skipped(finding, since=min(_runs_of(places)))
            keys = {(finding.code, self._name_audited(place)) for place in places}
            is_said = any(finding.code in line for line in said)  # under a magic, the watcher names lines otherwise
            if finding.fails and is_new and not is_said and keys.isdisjoint(self.told):
                self.told |= dict.fromkeys(keys, cell)
                yield f"{finding.level}: {finding.message}"
                yield from (f"  {self._name_audited(place)}: {place.label}".removesuffix(": ") for place in places)
                yield f"  {finding.code} {finding.name}, which imbal-audit --explain {finding.code} explains"
                yield f"  try: {finding.advice}"

    def _was_skipped(self, finding: Finding, since: int) -> bool:
        """The auditor takes every branch. A sampler that the watcher would have seen, and did not, never ran."""
        place, code = finding.place, "\n".join(finding.place.excerpt)
        is_a_sampler = place.label == "resampled here" and _SEEN_BY_THE_WATCHER.intersection(finding.message.split())
        is_whole = len(place.excerpt) > place.end_line - place.line
        was_watched = since > self.unwatched and not (self.log.failures or self.log.unchecked)
        has_run = any(
            run >= since and (line in code or code.strip() in line) for line, run in self.last_sampled.items()
        )
        return bool(is_a_sampler and is_whole and was_watched and not has_run)

    def _find_code_run(self, result: Any) -> str:
        """The cell, or its whole statements before the line that raised."""
        lines: list[str] = result.info.raw_cell.splitlines(keepends=True)
        frames = walk_tb(result.error_in_exec and result.error_in_exec.__traceback__)
        failed = next((line for frame, line in frames if frame.f_globals is self.shell.user_global_ns), None)
        if failed is None:
            return "".join(lines)
        starts = ("".join(lines[:count]) for count in reversed(range(failed)))
        return next((code for code in starts if self.shell.check_complete(f"{code}\n\n")[0] == "complete"), "")

    def _name(self, place: CodeLine) -> str:
        cell = self.shell.compile.format_code_name(place.file)
        return f"{cell[1]}, line {place.line}" if cell else str(place)

    def _name_audited(self, place: Any) -> str:
        if Path(place.path).name != _NOTEBOOK:
            return f"{place.path}:{place.line}"
        return f"In[{self.runs[place.cell - 1][0]}], line {place.line}"

    def _once(self, line: str) -> list[str]:
        is_new = line not in self.said_once
        self.said_once.add(line)
        return [line] if is_new else []


def _runs_of(places: Sequence[Location]) -> list[int]:
    return [place.cell or 0 for place in places if Path(place.path).name == _NOTEBOOK]
