"""Gets the outcome of each unit of a workspace: from earlier results where they hold, and otherwise from a worker."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

from imbal_audit.configuration import Declared
from imbal_audit.hashing import digest
from imbal_audit.workspace.cache import Cache
from imbal_audit.workspace.dependencies import ImportGraph, Unit, waves
from imbal_audit.workspace.discovery import Listing
from imbal_audit.workspace.files import Files
from imbal_audit.workspace.modules import ModuleIndex
from imbal_audit.workspace.results import Function, Job, Outcome, Results
from imbal_audit.workspace.stores import LARGEST_UNIT, Stores
from imbal_audit.workspace.survey import Survey, survey_files
from imbal_audit.workspace.workers import Pool, usable_cores

_CHARACTERS_FOR_A_WORKER = 20_000  # less code is parsed sooner than a process starts
_CHARACTERS_OF_A_LONG_RUN = 3_000_000


class Checker:
    """Keeps what it learns about one workspace, so that its next check costs only what has changed."""

    def __init__(self, cache: Cache, pool: Pool, jobs: int | None, progress: bool) -> None:
        self._cache, self._pool, self._most_jobs, self._progress = cache, pool, jobs or usable_cores(), progress
        self._key: str | None = None
        self._results = Results()
        self._refused: dict[tuple[str, str], str] = {}  # by path and digest: how a file stopped a worker
        self.surveys: Mapping[str, Survey] = {}
        self.errors: dict[Unit, str] = {}
        self.unlinked: Mapping[str, str] = {}  # readers, each with a writer that it was analysed without

    def check(self, files: Files, listing: Listing) -> dict[Unit, Outcome]:
        declared = {listing.configuration(folder).declared for folder in ("", *listing.projects)}
        own_words = sorted({word for each in declared for word in each.words})
        key = digest(repr(own_words), *sorted(listing.projects))
        if is_first := key != self._key:
            self.surveys, self._results = self._cache.get(key) or ({}, Results())
        surveys = survey_files(files, listing.code, own_words, self.surveys)
        code, settings = frozenset(surveys), frozenset(listing.settings)
        earlier = self._results.still_valid(
            code, settings, lambda path: surveys[path].digest if path in code else digest(files.read_settings(path))
        )
        own = [path for path in surveys if files.holder(path) in listing.own]
        graph = ImportGraph(surveys, ModuleIndex(surveys, listing.projects)).entries(own)
        stale = graph.keys() - {path for job in earlier for path in job.entries}
        size = sum(surveys[path].size for path in stale)
        jobs = min(self._most_jobs, 1 + size // _CHARACTERS_FOR_A_WORKER, len(stale) or 1)
        with _progress_bar(len(stale), self._progress and size > _CHARACTERS_OF_A_LONG_RUN) as advance:
            run = _Run(files, listing, surveys, earlier, self._refused, self._pool, jobs, advance)
            outcomes = run.outcomes([*waves(graph)])
        results = Results(run.lasting, code, settings)
        is_new = run.has_analysed or surveys != self.surveys
        if is_new and (is_first or not files.buffers):  # what is being typed is not worth a write
            self._cache.put(key, (surveys, results))
        self._key, self.surveys, self._results = key, surveys, results
        self.errors, self.unlinked = run.errors, run.stores.unlinked
        return outcomes


class _Run:
    def __init__(
        self,
        files: Files,
        listing: Listing,
        surveys: Mapping[str, Survey],
        earlier: Mapping[Job, Outcome],
        refused: dict[tuple[str, str], str],
        pool: Pool,
        jobs: int,
        advance: Callable[[int], object],
    ) -> None:
        self._files, self._listing, self._surveys, self._earlier = files, listing, surveys, earlier
        self._refused, self._pool, self._jobs, self._advance = refused, pool, jobs, advance
        self._snapshot: Any = None
        self._assumed: set[Function] = set()
        self.lasting: dict[Job, Outcome] = {}
        self.errors: dict[Unit, str] = {}
        self.stores = Stores()
        self.has_analysed = False

    def outcomes(self, imports: Sequence[Sequence[Unit]]) -> dict[Unit, Outcome]:
        """A large import cycle waits until its importers are linked. That changes their calls, and so its job."""
        importers = [*takewhile(lambda wave: all(len(unit) <= LARGEST_UNIT for unit in wave), imports)]
        if len(importers) < len(imports):
            self._settled(importers)
        return self._settled(imports)

    def _settled(self, imports: Sequence[Sequence[Unit]]) -> dict[Unit, Outcome]:
        """Each unit alone, and then as one with those whose saved values it needs, until no more are needed.

        Linked files may lie on both sides of others. So they go by the last round's calls, and are run again if one
        of those is no longer made.
        """
        while True:
            self.errors = {}
            outcomes = dict(sorted(self._round(imports)))
            has_grown, linked = self.stores.link(outcomes), self.stores.linked
            called = {
                function
                for unit, outcome in outcomes.items()
                for function in outcome.called
                if linked.get(function[0]) not in (None, linked.get(unit[0]))
            }
            if not has_grown and self._assumed <= called:
                return outcomes
            self._assumed = called if has_grown else self._assumed & called

    def _round(self, imports: Sequence[Sequence[Unit]]) -> Iterator[tuple[Unit, Outcome]]:
        """Importers go first, since a function that they call needs no run of its own."""
        linked, called = self.stores.linked, defaultdict(set)
        for function in self._assumed:
            called[function[0]].add(function)
        for wave in [set(linked.values()), *([unit for unit in each if unit[0] not in linked] for each in imports)]:
            for job, outcome in self._wave([self._job(unit, called) for unit in sorted(wave)]):
                yield job.entries, outcome
                for function in outcome.called:
                    called[function[0]].add(function)

    def _job(self, unit: Unit, called: Mapping[str, set[Function]]) -> Job:
        functions = tuple(sorted(function for path in unit for function in called.get(path, ())))
        return Job(unit, functions, Declared.joined({self._listing.configuration(path).declared for path in unit}))

    def _wave(self, wave: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]:
        waiting = []
        for job in wave:
            if known := self.lasting.get(job) or self._earlier.get(job):
                self.lasting[job] = known
                yield job, known
            else:
                waiting.append(job)
        if waiting:
            waiting.sort(key=lambda job: -sum(self._surveys[path].size for path in job.entries))
            yield from self._analysed(waiting)

    def _analysed(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]:
        from imbal_audit.workspace.analysing import Snapshot, analyse_unit

        self.has_analysed = True
        if not self._snapshot:
            digests = {path: survey.digest for path, survey in self._surveys.items()}
            listing = self._listing
            self._snapshot = Snapshot(self._files, digests, listing.settings, listing.projects, dict(self._refused))
        again = []
        for job, result in self._pool.map(analyse_unit, self._snapshot, jobs, self._jobs):
            if isinstance(result, Outcome):
                if self._refused.keys().isdisjoint(result.inputs.items()):  # a killed worker may have been bad luck
                    self.lasting[job] = result
                self._advance(len(job.entries))
                yield job, result
            elif result.subject:
                self._refused[result.subject, self._surveys[result.subject].digest] = result.reason
                self._snapshot = None
                again.append(job)
            else:
                self.errors[job.entries] = result.reason
        if again:
            yield from self._analysed(again)


@contextmanager
def _progress_bar(files: int, is_shown: bool) -> Iterator[Callable[[int], object]]:
    if not is_shown:
        yield lambda _: None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would rule out forking
    with tqdm(desc="Analysing", total=files, unit="file", leave=False, file=sys.stderr) as bar:
        yield lambda count: bar.update(min(count, files - bar.n))
