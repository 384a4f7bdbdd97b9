"""Chooses the files to analyse, and those that must be analysed together."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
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


def _targets(index: ModuleIndex, paths: Iterable[str], importer: str, link: str) -> list[str]:
    if link[0] == RUN_MARK:
        return [path for path in paths if _last_name(path) == _named(link)]
    dotted = link.lstrip(".")
    found = index.resolve(importer, dotted, len(link) - len(dotted))
    return [found] if found else []


def imported_by(surveys: Mapping[str, Survey], importers: Iterable[str]) -> set[str]:
    index = ModuleIndex(surveys)
    links = [(path, link) for path in importers if path in surveys for link in surveys[path].each_link()]
    return {target for path, link in links for target in _targets(index, surveys, path, link)}


def import_groups(surveys: Mapping[str, Survey], own: Collection[str]) -> list[Group]:
    """The files that have a trigger word or lead to one by imports. What they import is read on demand."""
    chosen = {path for path, survey in surveys.items() if survey.triggered}
    if not chosen:
        return []
    index = ModuleIndex(surveys)
    # Resolving every import of a large project is slow, so only those that name a chosen file are.
    by_last_name = defaultdict(list)
    for path, survey in surveys.items():
        for link in survey.each_link():
            by_last_name[_named(link)].append((path, link))

    importers = defaultdict(list)
    pairs = []
    waiting = list(chosen)
    while waiting:
        path = waiting.pop()
        for name in (_last_name(path), ""):
            for importer, link in by_last_name.pop(name, ()):
                for target in _targets(index, surveys, importer, link):
                    importers[target].append(importer)
        for importer in importers.pop(path, ()):
            pairs.append((importer, path))
            if importer not in chosen:
                chosen.add(importer)
                waiting.append(importer)
    groups = (tuple(sorted(path for path in part if path in own)) for part in connected(chosen, pairs))
    return sorted(filter(None, groups))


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
