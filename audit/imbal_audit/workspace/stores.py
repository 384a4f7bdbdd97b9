"""Which files load what others save, and so must be analysed as one unit.

A saved value cannot be handed from one unit to the next, since the facts flow both ways: whether a part of the rows
is held out is known only from what all of its readers do with it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from imbal_audit.workspace.dependencies import Unit, depth_first, waves
from imbal_audit.workspace.results import Outcome

# An edit costs its whole unit. So what cannot leak, such as a library's cache, links no more files than this.
LARGEST_UNIT = 24


class _Link(NamedTuple):
    """The users of one name in a store, in several units."""

    writers: list[str]
    readers: list[str]


class Stores:
    def __init__(self) -> None:
        self.linked: dict[str, Unit] = {}  # for each linked file, its unit, writers first
        self.unlinked: dict[str, str] = {}  # for each reader that the limit keeps from a writer, such a writer
        self._made: list[_Link] = []

    def link(self, outcomes: Mapping[Unit, Outcome]) -> bool:
        """Join the units that share a store, and say whether there were any."""
        links, leaking = _links(outcomes)
        together = {path: files for files in map(set, outcomes) for path in files}
        self.unlinked, joined = {}, []
        for name in sorted(links, key=lambda name: (name not in leaking, name)):
            writers, readers = links[name]
            *rest, largest = sorted(_distinct(together[path] for path in writers + readers), key=len)
            if name in leaking or not rest or len(largest) + sum(map(len, rest)) <= LARGEST_UNIT:
                largest.update(*rest)
                together.update((path, largest) for files in rest for path in files)
                joined.append(writers[0])
                self._made.append(links[name])
            else:
                self.unlinked |= {
                    reader: next(writer for writer in writers if writer not in together[reader])
                    for reader in readers
                    if not together[reader].issuperset(writers)
                }
        turn = _turns(self._made) if joined else {}
        for files in _distinct(together[path] for path in joined):
            self.linked.update(dict.fromkeys(files, tuple(sorted(files, key=lambda path: (turn.get(path, 0), path)))))
        return bool(joined)


def _distinct(groups: Iterable[set[str]]) -> Iterable[set[str]]:
    return {id(group): group for group in groups}.values()


def _links(outcomes: Mapping[Unit, Outcome]) -> tuple[dict[str, _Link], set[str]]:
    """By name, and the names that may hold a leak: saved so, or saved by a file that loads such a name."""
    writers, readers, saved_by, leaking = defaultdict(list), defaultdict(list), defaultdict(set), set()
    for outcome in outcomes.values():
        for (path, name), may_leak in outcome.written.items():
            writers[name].append(path)
            saved_by[path].add(name)
            if may_leak:
                leaking.add(name)
    for unit, outcome in outcomes.items():
        own = set(unit)
        for path, names in outcome.read:
            # A load takes what others saved under the likeliest of its names, and never looks at the rest.
            if found := next((name for name in names if not own.issuperset(writers.get(name, ()))), None):
                readers[found].append(path)
    onward = defaultdict(set, {name: set[str]().union(*map(saved_by.__getitem__, readers[name])) for name in readers})
    seen: set[str] = set()
    reached = {name for start in leaking for name in depth_first(onward, start, seen)}
    return {name: _Link(writers[name], readers[name]) for name in readers}, reached


def _turns(links: Iterable[_Link]) -> dict[str, int]:
    """For each file, a number that is higher than that of those which save for it, as far as cycles allow."""
    earlier: dict[str, set[str]] = defaultdict(set)
    for number, (writers, readers) in enumerate(links):
        store = f"/{number}"  # a node of its own, or each reader would need an edge to each writer
        earlier[store].update(writers)
        for path in readers:
            earlier[path].add(store)
        for path in writers:
            earlier.setdefault(path, set())
    return {path: turn for turn, wave in enumerate(waves(earlier)) for unit in wave for path in unit}
