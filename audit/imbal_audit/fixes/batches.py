"""Which repairs can be worked out on the same code, and then checked by one audit."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from imbal_audit.report.finding import Change, Finding, Location, Repair

Attempt = tuple[Finding, Repair]

_WORD = re.compile(r"\w+")
_IMPORTS = re.compile(r"\n?(?:(?:from|import) .*\n?)+")


class _Stretch(NamedTuple):
    """Each end is a path, a cell, a line and a column."""

    start: tuple[str, int, int, int]
    end: tuple[str, int, int, int]

    @classmethod
    def over(cls, *places: Location) -> "_Stretch":
        return cls(
            min((each.path, each.cell or 0, each.line, each.column) for each in places),
            max((each.path, each.cell or 0, each.end_line, each.end_column) for each in places),
        )


class Batch:
    """Each repair is taken whole or not at all. Two may share a change, but not overlap otherwise."""

    def __init__(self) -> None:
        self.attempts: list[Attempt] = []
        self._changes: set[Change] = set()
        self._taken: list[_Stretch] = []  # in order, and none touches another

    def add(self, finding: Finding, repair: Repair) -> bool:
        claims = self._claims(finding, repair.changes)
        if any(self._taken[self._touching(each)] for each in claims):
            return False
        for claim in claims:
            starts, ends = zip(claim, *self._taken[(own := self._touching(claim))], strict=True)
            self._taken[own] = [_Stretch(min(starts), max(ends))]
        self._changes.update(repair.changes)
        self.attempts.append((finding, repair))
        return True

    def _claims(self, finding: Finding, changes: Sequence[Change]) -> list[_Stretch]:
        return [_Stretch.over(each.place) for each in changes if each not in self._changes]

    def _touching(self, stretch: _Stretch) -> slice:
        first = bisect_left(self._taken, stretch.start, key=attrgetter("end"))
        return slice(first, bisect_right(self._taken, stretch.end, key=attrgetter("start")))


class RecipeBatch(Batch):
    """A recipe relies on the code as it is, from the cause to its last edit. In one file, all are for one rule."""

    def __init__(self) -> None:
        super().__init__()
        self.words: defaultdict[str, set[str]] = defaultdict(set)  # by path: what they write, and do not import
        self._codes: dict[str, str] = {}  # by path
        self._room = Counter[str]()  # by path: how many more repairs were taken than were worked out in vain

    def is_open_to(self, finding: Finding) -> bool:
        shared = self._codes.keys() & {place.path for place in finding.places}
        has_room = all(self._codes[path] == finding.code and self._room[path] > 0 for path in shared)
        return has_room and not self._taken[self._touching(_Stretch.over(finding.place))]

    def add(self, finding: Finding, repair: Repair) -> bool:
        paths = {place.path for place in (*finding.places, *(each.place for each in repair.changes))}
        is_one_rule = all(self._codes.get(path, finding.code) == finding.code for path in paths)
        if not (is_one_rule and super().add(finding, repair)):
            self._room.subtract(paths & self._codes.keys())
            return False
        self._room.update(paths)
        self._codes |= dict.fromkeys(paths, finding.code)
        for change in sorted(repair.changes, key=_only_imports):
            words = self.words[change.place.path]
            (words.difference_update if _only_imports(change) else words.update)(_WORD.findall(change.text))
        return True

    def _claims(self, finding: Finding, changes: Sequence[Change]) -> list[_Stretch]:
        """New imports also claim the top of their file, or two repairs could add the same one in two places."""
        edited = defaultdict(list, {finding.place.path: [finding.place]})
        for change in (each for each in changes if not _only_imports(each)):
            edited[change.place.path].append(change.place)
        imports = [each.place for each in changes if _only_imports(each) and each not in self._changes]
        tops = [Location(place.path, line=0, end_line=0) for place in imports]
        return [*(_Stretch.over(*places) for places in edited.values()), *map(_Stretch.over, imports + tops)]


def _only_imports(change: Change) -> bool:
    stretch = _Stretch.over(change.place)
    return stretch.start == stretch.end and bool(_IMPORTS.fullmatch(change.text))
