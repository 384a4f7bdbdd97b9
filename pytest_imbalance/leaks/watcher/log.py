"""What a watch has seen, in a form that can come back from another process."""

import linecache
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pytest_imbalance.leaks.watcher.kinds import LeakKind


class CodeLine(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        path = Path(self.file)
        return f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}:{self.line}"

    @property
    def source(self) -> str:
        return linecache.getline(self.file, self.line).strip()


class ObservedLeak(NamedTuple):
    kind: LeakKind
    headline: str
    verb: str  # what happened at `made_at`: "resampled", "fitted", or nothing where that line was not seen
    made_at: CodeLine
    used_at: CodeLine
    importing: frozenset[str]  # the modules whose import ran into it

    def describe(self, name_place: Callable[[CodeLine], str] = str) -> list[str]:
        places = ((self.verb, self.made_at), ("used", self.used_at))
        return [
            self.headline,
            *(f"{verb} at {name_place(place)}: {place.source}".removesuffix(": ") for verb, place in places if verb),
            f"{self.kind.code} {self.kind.name}, which imbal-audit --explain {self.kind.code} explains",
        ]


class SamplerRun(NamedTuple):
    sampler: str
    place: CodeLine
    rows: int  # that reached the first sampler of its pipeline


class Log:
    """Leaks are kept by the token of their cause, so that one cause is told once.

    Some code leaks only if nothing follows it: a split of resampled rows whose held-out part is thrown away is
    harmless. Such a leak is reported at once, and stands until an honest score clears it. A proven one always stands.
    """

    def __init__(self) -> None:
        self.reported: dict[int, ObservedLeak] = {}
        self.proven: set[int] = set()
        self.cleared: set[int] = set()
        self.news: dict[tuple[int, LeakKind], ObservedLeak] = {}  # the first of each kind since they were last taken
        self.has_seen_a_score = False
        self.runs: Counter[SamplerRun] = Counter()
        self.training_sizes: set[int] = set()
        self.unchecked: set[str] = set()  # calls that could not be read
        self.failures: set[str] = set()  # hooks that could not be set

    @property
    def standing(self) -> dict[int, ObservedLeak]:
        reported = list(self.reported.items())
        return {token: leak for token, leak in reported if token in self.proven or token not in self.cleared}

    @property
    def leaks(self) -> list[ObservedLeak]:
        """Each pair of lines once, however often a loop ran them."""
        return list({(leak.made_at, leak.used_at): leak for leak in self.standing.values()}.values())

    def report(self, token: int, leak: ObservedLeak, proven: bool) -> None:
        self.news.setdefault((token, leak.kind), leak)
        if token not in self.reported or (proven and token in self.cleared and token not in self.proven):
            self.reported[token] = leak
        if proven:
            self.proven.add(token)

    def take_news(self) -> list[ObservedLeak]:
        news, self.news, standing = self.news, {}, self.standing
        return [leak for (token, _), leak in news.items() if token in standing]

    def note_score(self) -> None:
        """Or a split or a prediction, which may serve one."""
        self.has_seen_a_score = True

    def clear(self, token: int) -> None:
        self.cleared.add(token)

    def inherit(self, other: "Log", applies: Callable[[ObservedLeak], bool] = bool) -> None:
        """Take on another log's leaks as they stand."""
        for token, leak in other.standing.items():
            if applies(leak):
                self.report(token, leak, token in other.proven)

    def merge(self, other: "Log") -> None:
        self.cleared |= other.cleared
        for token, leak in other.reported.items():
            self.report(token, leak, token in other.proven)
        self.has_seen_a_score |= other.has_seen_a_score
        self.runs.update(other.runs)
        self.training_sizes |= other.training_sizes
        self.unchecked |= other.unchecked
        self.failures |= other.failures
