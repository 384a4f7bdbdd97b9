"""Chooses the files to analyse, and those that must be analysed together."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TypeVar

from imbal_audit.flow.modules import ModuleIndex
from imbal_audit.project.survey import RUN_MARK, Survey

Member = TypeVar("Member")
Group = tuple[str, ...]


def connected(members: Iterable[Member], pairs: Iterable[tuple[Member, Member]]) -> list[list[Member]]:
    parts = {member: [member] for member in members}
    for one, other in pairs:
        small, large = sorted((parts[one], parts[other]), key=len)
        if small is not large:
            large += small
            parts.update(dict.fromkeys(small, large))
    return list({id(part): part for part in parts.values()}.values())


def _last_name(path: str) -> str:
    return posixpath.basename(posixpath.splitext(path)[0].removesuffix("/__init__"))


def _named(link: str) -> str:
    return _last_name(link[1:].replace("\\\\", "/")) if link[0] == RUN_MARK else link.rpartition(".")[2]


class ImportGraph:
    """Resolving every import of a large project is slow, so only those that name a file in question are."""

    def __init__(self, surveys: Mapping[str, Survey]) -> None:
        self._surveys = surveys
        self._index = ModuleIndex(surveys)
        self._importers: dict[str | None, set[str]] = defaultdict(set)
        self._unresolved = defaultdict(list)
        for path, survey in surveys.items():
            for link in survey.each_link():
                self._unresolved[_named(link)].append((path, link))

    def importers(self, path: str) -> set[str]:
        for name in (_last_name(path), ""):  # `from . import` names nothing
            for importer, link in self._unresolved.pop(name, ()):
                if link[0] == RUN_MARK:
                    for target in (each for each in self._surveys if _last_name(each) == name):
                        self._importers[target].add(importer)
                else:
                    dotted = link.lstrip(".")
                    self._importers[self._index.resolve(importer, dotted, len(link) - len(dotted))].add(importer)
        return self._importers[path]

    def _leading_to(self, wanted: Callable[[Survey], bool]) -> set[str]:
        found = {path for path, survey in self._surveys.items() if wanted(survey)}
        waiting = list(found)
        while waiting:
            new = self.importers(waiting.pop()) - found
            found |= new
            waiting += new
        return found

    def groups(self, own: Collection[str]) -> list[Group]:
        """The files that learn or may save rows, or import one that does. Others are read on demand."""
        chosen = self._leading_to(lambda survey: survey.learns)
        if chosen and (saving := self._leading_to(lambda survey: survey.saves) - chosen):
            chosen |= saving & self._leading_to(lambda survey: survey.holds_rows)
        parts = connected(chosen, ((importer, path) for path in chosen for importer in self.importers(path)))
        return sorted(filter(None, (tuple(sorted(path for path in part if path in own)) for part in parts)))


def file_groups(written: Mapping[Group, Iterable[str]], read: Mapping[Group, Iterable[str]]) -> list[list[Group]]:
    """Groups that are linked by a data file which one saves and another loads."""
    writers, readers = defaultdict(list), defaultdict(list)
    for group, names in written.items():
        for name in names:
            writers[name].append(group)
        for name in read[group]:
            readers[name].append(group)
    pairs = [
        (writers[name][0], group) for name in writers if name in readers for group in writers[name] + readers[name]
    ]
    return connected(written, pairs)
