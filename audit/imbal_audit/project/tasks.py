"""The work that is done in worker processes: all that parses."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from imbal_audit.analysis import Project, Vocabulary, analyse
from imbal_audit.cache import Cache, digest, encode
from imbal_audit.findings.finding import Finding
from imbal_audit.findings.placing import place_fault, unparsed_code, unread_file
from imbal_audit.parsing.limits import PARSE_SECONDS
from imbal_audit.parsing.parse import Lowered, parse_and_lower
from imbal_audit.project.outcome import Outcome
from imbal_audit.sources.reading import read_source
from imbal_audit.sources.settings import parse_settings, settings_bytes
from imbal_audit.sources.source import Source, Unreadable
from imbal_audit.syntax.ir import Program
from imbal_audit.workers import risking

_TOO_DEEP = "it is nested too deeply for this version of Python"


class Workspace(NamedTuple):
    root: Path
    code: frozenset[str]
    settings: Collection[str]
    vocabulary: tuple[tuple[str, ...], ...]
    cache: Cache


class Job(NamedTuple):
    entries: tuple[str, ...]
    lowered: Mapping[str, tuple[str, bytes]]  # by earlier jobs: the file's digest, and its encoded form
    refused: Mapping[str, str]  # files that stopped an earlier worker, and how


class _Files:
    """Gives the analysis what it asks for, and keeps track of it."""

    def __init__(self, workspace: Workspace, job: Job) -> None:
        self._workspace, self._job = workspace, job
        self._data: dict[str, bytes] = {}
        self._sources: dict[str, Source] = {}
        self._programs: dict[str, Program | None] = {}
        self.inputs: dict[str, str] = {}
        self.lowered: dict[str, tuple[str, bytes]] = {}
        self.problems: list[Finding] = []

    def _read(self, path: str) -> bytes:
        self.inputs[path] = ""
        data = (self._workspace.root / path).read_bytes()
        self.inputs[path] = digest(data)
        return data

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = read_source(path, self._data.pop(path))
        return self._sources[path]

    def program(self, path: str) -> Program | None:
        if path not in self._programs:
            self._programs[path] = None
            try:
                self._programs[path], refusals = self._lower(path)
            except OSError as error:
                self.problems.append(unread_file(path, error.strerror or "the system refused"))
            except RecursionError:
                self.problems.append(unread_file(path, _TOO_DEEP, content=self.inputs[path]))
            except Unreadable as error:
                self.problems.append(unread_file(path, str(error), error.line, self.inputs[path]))
            else:
                self.problems += [unparsed_code(path, self.source(path), *refusal) for refusal in refusals]
        return self._programs[path]

    def _lower(self, path: str) -> Lowered:
        self._data[path] = self._read(path)
        if path.endswith(".ipynb"):
            self.source(path)  # lets go of the outputs
        if path in self._job.refused:
            raise Unreadable(f"the parser gave up on it ({self._job.refused[path]})")
        content, cache = self.inputs[path], self._workspace.cache
        earlier_content, earlier = self._job.lowered.get(path, ("", b""))
        if stored := earlier if earlier_content == content else cache.get(f"lowered {path}", content):
            with suppress(RecursionError):
                return Lowered(*json.loads(stored))
        with risking(path, PARSE_SECONDS):
            lowered = parse_and_lower(self.source(path))
        with suppress(RecursionError):  # too deep for JSON: it is parsed each time
            self.lowered[path] = content, encode(lowered)
            cache.put(f"lowered {path}", self.lowered[path][1], content)
        return lowered

    def settings(self, path: str) -> object:
        data = settings_bytes(self._workspace.root / path)
        self.inputs[path] = digest(data)
        return parse_settings(path, data)


def lower_entries(workspace: Workspace, job: Job) -> dict[str, tuple[str, bytes]]:
    files = _Files(workspace, job)
    for path in job.entries:
        files.program(path)
    return files.lowered


def _overflows(project: Project, path: str) -> bool:
    try:
        analyse(project, [path])
    except RecursionError:
        return True
    return False


def analyse_entries(workspace: Workspace, job: Job) -> tuple[Outcome, dict[str, tuple[str, bytes]]]:
    files = _Files(workspace, job)
    for path in job.entries:
        files.program(path)
    project = Project(
        workspace.code, files.program, workspace.settings, files.settings, Vocabulary(*workspace.vocabulary)
    )
    try:
        analysis = analyse(project, job.entries)
    except RecursionError:  # Python 3.12 has a low limit of its own, which cannot be raised
        too_deep = [path for path in job.entries if _overflows(project, path)]
        files.problems += [unread_file(path, _TOO_DEEP, content=files.inputs[path]) for path in too_deep]
        analysis = analyse(project, [path for path in job.entries if path not in too_deep])
    findings = [*files.problems, *(place_fault(fault, files.source) for fault in analysis.faults)]
    return Outcome(findings, sorted(analysis.written), sorted(analysis.read), files.inputs), files.lowered
