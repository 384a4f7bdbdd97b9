"""Hands groups of files to worker processes, and works around the files that kill one."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from imbal_audit.project.grouping import Group
from imbal_audit.project.outcome import Outcome
from imbal_audit.project.tasks import Job, Workspace, analyse_entries, lower_entries
from imbal_audit.workers import Crash, Pool, usable_cores

Result = TypeVar("Result")

_CHARACTERS_FOR_A_WORKER = 20_000  # less code is parsed sooner than a process starts
_CHARACTERS_OF_A_LONG_RUN = 3_000_000


class Dispatcher:
    def __init__(self, workspace: Workspace, sizes: Mapping[str, int], jobs: int | None, progress: bool) -> None:
        self._pool = Pool(workspace)
        self._sizes, self._jobs, self._progress = sizes, jobs or usable_cores(), progress
        self._lowered: dict[str, tuple[str, bytes]] = {}
        self.refused: dict[str, str] = {}

    def close(self) -> None:
        self._pool.close()

    def _size(self, group: Group) -> int:
        return sum(self._sizes[path] for path in group)

    def analyse(
        self, groups: Sequence[Group], changed: Callable[[str], bool]
    ) -> Iterator[tuple[Group, Outcome | Crash]]:
        # A group that is more than one worker's share has its files parsed side by side first.
        share = sum(map(self._size, groups)) / self._jobs / 2
        large = [path for group in groups if len(group) > 1 and self._size(group) > share for path in group]
        unparsed = [(path,) for path in large if path not in self._lowered and changed(path)]
        if len(unparsed) > 1:
            for _, lowered in self._run(lower_entries, unparsed, "Parsing"):
                if not isinstance(lowered, Crash):
                    self._lowered.update(lowered)
        for group, result in self._run(analyse_entries, groups, "Analysing"):
            if isinstance(result, Crash):
                yield group, result
            else:
                self._lowered.update(result[1])
                yield group, result[0]

    def _run(
        self, task: Callable[[Workspace, Job], Result], groups: Sequence[Group], title: str
    ) -> Iterator[tuple[Group, Result | Crash]]:
        total = sum(map(self._size, groups))
        jobs = min(self._jobs, 1 + total // _CHARACTERS_FOR_A_WORKER)
        bar = None
        if self._progress and total > _CHARACTERS_OF_A_LONG_RUN:
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # its thread would rule out forking
            bar = tqdm(desc=title, total=sum(map(len, groups)), unit="file", leave=False, file=sys.stderr)
        waiting = sorted(groups, key=self._size, reverse=True)
        try:
            while waiting:
                batch, waiting = [self._job(group) for group in waiting], []
                for job, result in self._pool.map(task, batch, jobs):
                    if isinstance(result, Crash) and result.subject:
                        self.refused[result.subject] = result.reason
                        waiting.append(job.entries)
                        continue
                    if bar is not None:
                        bar.update(len(job.entries))
                    yield job.entries, result
        finally:
            if bar is not None:
                bar.close()

    def _job(self, group: Group) -> Job:
        return Job(group, {path: self._lowered[path] for path in group if path in self._lowered}, self.refused)
