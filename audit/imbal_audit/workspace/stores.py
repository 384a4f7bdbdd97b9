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


class Link(NamedTuple):
    """The users of one name in a store, in several units."""

    writers: tuple[str, ...]
    readers: tuple[str, ...]


class Stores:
    def __init__(self) -> None:
        self.linked: dict[str, Unit] = {}  # for each linked file, its unit, writers first
        self.refused: list[Link] = []  # since a unit would grow too large
        self._made: list[Link] = []

    def link(self, outcomes: Mapping[Unit, Outcome]) -> bool:
        """Join the units that share a store, and say whether there were any."""
        links, leaking = _links(outcomes)
        together = {path: files for files in map(set, outcomes) for path in files}
        self.refused, joined = [], set()
        for name in sorted(links, key=lambda name: (name not in leaking, name)):
            users = links[name].writers + links[name].readers
            *rest, largest = sorted({id(together[path]): together[path] for path in users}.values(), key=len)
            if rest and name not in leaking and len(largest) + sum(map(len, rest)) > LARGEST_UNIT:
                self.refused.append(links[name])
                continue
            largest.update(*rest)
            together.update((path, largest) for files in rest for path in files)
            joined.add(users[0])
            self._made.append(links[name])
        turn = _turns(self._made) if joined else {}
        for files in {id(together[path]): together[path] for path in joined}.values():
            self.linked.update(dict.fromkeys(files, tuple(sorted(files, key=lambda path: (turn.get(path, 0), path)))))
        return bool(joined)


def _links(outcomes: Mapping[Unit, Outcome]) -> tuple[dict[str, Link], set[str]]:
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
    return {name: Link(tuple(writers[name]), tuple(readers[name])) for name in readers}, reached


def _turns(links: Iterable[Link]) -> dict[str, int]:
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
