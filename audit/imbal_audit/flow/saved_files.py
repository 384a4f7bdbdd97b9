"""What the project's runs save to disk and load again."""

import posixpath
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from imbal_audit.faults import Span
from imbal_audit.flow import paths
from imbal_audit.flow.rows import Learned, Resampling
from imbal_audit.flow.values import Value, data_in

Slot = tuple[str, Hashable]  # a location, and the sheet or the pickled object in it


class Saved(NamedTuple):
    value: Value
    span: Span


def _gist(found: Sequence[Saved]) -> frozenset[Hashable]:
    """What a reader can learn from these values. Equal from one pass to the next when nothing has changed."""
    facts: set[Hashable] = {saved.span for saved in found}
    for rows in (data.rows for saved in found for data in data_in(saved.value)):
        facts.update((part.split.place.span, part.split.kind) for part in rows.parts)
        facts.update(mark.place.span for mark in rows.marks if isinstance(mark, Resampling))
        facts.update(mark.training.place.span for mark in rows.marks if isinstance(mark, Learned))
    return frozenset(facts)


class SavedFiles:
    """Outlives a pass over the project, since a file's reader may be run before its writer."""

    def __init__(self) -> None:
        self._by_writer: dict[Slot, dict[Hashable, Saved]] = defaultdict(dict)
        self._own: dict[Slot, Saved] = {}
        self._names_read: set[str] = set()
        self._reads: list[tuple[Sequence[Slot], tuple[str, Hashable], frozenset[Hashable]]] = []
        self._unit: tuple[str, Hashable] = ("", None)
        self.directory = ""  # from `os.chdir`, relative to where the run began
        self.written: set[str] = set()
        self.read: set[str] = set()

    def begin(self, entry: str, function: Hashable = None) -> None:
        """Start a script, or one uncalled function. It never reads what it wrote in an earlier pass."""
        self._unit, self._own, self._names_read = (entry, function), {}, set()
        self.directory = ""

    @property
    def entry(self) -> str:
        return self._unit[0]

    def save(self, slots: Sequence[Slot], saved: Saved) -> None:
        name = posixpath.basename(slots[0][0])
        self.written.update(location for location, _ in slots)
        # Raw and prepared data often share a name, and then only the full path tells them apart.
        for slot in [each for each in slots if name not in self._names_read or not paths.is_likely_name(each[0])]:
            self._own[slot] = self._by_writer[slot][self._unit] = saved

    def load(self, slots: Sequence[Slot]) -> list[Saved]:
        self._names_read.add(posixpath.basename(slots[0][0]))
        self.read.update(location for location, _ in slots)
        if own := [self._own[slot] for slot in slots if slot in self._own]:
            return own[:1]
        found = list(self._from_others(slots, self._unit).values())
        self._reads.append((slots, self._unit, _gist(found)))
        return found

    def _from_others(self, slots: Sequence[Slot], reader: Hashable) -> dict[Hashable, Saved]:
        for slot in slots:
            if others := {unit: saved for unit, saved in self._by_writer.get(slot, {}).items() if unit != reader}:
                return others
        return {}

    def end_pass(self) -> dict[str, set[str]] | None:
        """None if every reader saw what is saved now. Otherwise, for each entry, the entries to run before it."""
        reads, self._reads = self._reads, []
        writers: dict[str, set[str]] = defaultdict(set)
        stale = False
        for slots, reader, seen in reads:
            found = self._from_others(slots, reader)
            stale = stale or _gist(list(found.values())) != seen
            writers[reader[0]].update(saved_by[0] for saved_by in found)  # type: ignore[index]
        return writers if stale else None
