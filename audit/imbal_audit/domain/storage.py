"""What the project's runs save under a name and load again: files, tables, sessions and the like."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias

from imbal_audit.domain.objects import FunctionId
from imbal_audit.domain.saved import Saved
from imbal_audit.domain.steps import Launch, Schedule
from imbal_audit.domain.trace import Place
from imbal_audit.faults import Span

_MOST_PATHS = 8  # on which one run saves different values in one place
_MOST_WRITERS = 8  # that a reader sees one by one; past that, one stands for its likes
Slot: TypeAlias = tuple[str, Hashable]


class Address(NamedTuple):
    """Where something is kept."""

    names: Sequence[str]  # by which the place may be known, likeliest first
    guesses: Sequence[str] = ()  # weaker evidence of the same place
    base_name: str = ""
    pieces: Sequence[Hashable] = (None,)  # a sheet, or one of several pickled objects
    is_vague: bool = False  # each run has a place of this name, so it tells nothing once two of them save there

    def slots(self, with_guesses: bool = True) -> list[Slot]:
        names = (*self.names, *self.guesses) if with_guesses else self.names
        return [(name, piece) for piece in self.pieces for name in names]


class EntryPoint(NamedTuple):
    path: str
    function: FunctionId | None = None
    turn: int = 0  # of a script that is launched in several ways


Writes: TypeAlias = dict[EntryPoint, list[Saved]]


class _Writers:
    """Of one slot."""

    def __init__(self) -> None:
        self.all: Writes = {}
        self._unsorted: Writes = {}
        self._alike: dict[Hashable, Writes] = {}
        self._groups: dict[EntryPoint, Writes] = {}

    def put(self, writer: EntryPoint, values: list[Saved]) -> None:
        self.all[writer] = self._unsorted[writer] = values

    def alike(self) -> list[Writes]:
        for writer, values in self._unsorted.items():
            group = self._alike.setdefault(tuple(each.likeness for each in values), {})
            if (old := self._groups.get(writer, group)) is not group:
                del old[writer]
            group[writer], self._groups[writer] = values, group
        self._unsorted.clear()
        return [group for group in self._alike.values() if group]

    def seen_by(self, reader: EntryPoint) -> Writes:
        if len(self.all) <= _MOST_WRITERS:
            return {writer: values for writer, values in self.all.items() if writer != reader}
        firsts = (next((writer for writer in group if writer != reader), None) for group in self.alike())
        return {writer: self.all[writer] for writer in firsts if writer}


class Load(NamedTuple):
    """Of what the entry point had not saved itself."""

    address: Address
    reader: EntryPoint
    place: Place
    found: Writes


def _gist(found: Writes, own: Collection[Span]) -> set[Span]:
    """What a reader can learn from these values. Equal from one pass to the next when nothing has changed.

    Where one of its `own` statements saved them for another run, they are a cache of what it computes anyway.
    """
    news = (saved for saved in chain(*found.values()) if saved.may_leak or saved.place.span not in own)
    return {span for saved in news if saved.is_telling or len(saved.history) > 1 for _, span in saved.history}


class Storage:
    """Outlives a pass over the project, since a reader may be run before its writer."""

    def __init__(self) -> None:
        self._writers: dict[Slot, _Writers] = defaultdict(_Writers)
        self._loads: list[Load] = []
        self._writes: list[tuple[Slot, EntryPoint, Saved]] = []
        self.written: dict[tuple[str, str], bool] = {}  # by file and name: whether what it saves may leak
        self.read: set[tuple[str, tuple[str, ...]]] = (
            set()
        )  # each load's file, and its names up to the one that answered
        self.too_early: list[Place] = []  # the loads of the last pass that missed something
        self.stood_for: dict[Saved, list[Saved]] = {}
        self.settings: dict[str, object] = {}  # by path, as parsed
        self.schedule = Schedule()
        self.begin(EntryPoint(""))

    def begin(self, entry: EntryPoint, launch: Launch | None = None) -> None:
        """An entry point never reads what it wrote in an earlier pass."""
        self.entry, self.launch = entry, launch
        self.directory = ""  # that it has changed to, relative to where it began
        self.step_name = ""
        self.versions: Counter[str] = Counter()  # of each path that it has read: how often it may have changed since
        self._own: dict[Slot, list[Saved]] = {}
        self._base_names_read: set[str] = set()
        self.schedule.begin()

    def save(self, address: Address, saved: Saved) -> None:
        for name in (*address.names, *address.guesses):
            self.written[self.entry.path, name] = self.written.get((self.entry.path, name)) or saved.may_leak
        # Raw and prepared data often share a name, and then only the full path tells them apart.
        for slot in address.slots(with_guesses=address.base_name not in self._base_names_read):
            from_other_paths = [each for each in self._own.get(slot, ()) if not saved.place.is_reached_with(each.place)]
            self._own[slot] = [*from_other_paths[-_MOST_PATHS:], saved]
            self._writers[slot].put(self.entry, self._own[slot])
            self._writes.append((slot, self.entry, saved))
            self.schedule.note_save(slot)

    def load(self, address: Address, place: Place) -> list[Saved]:
        self._base_names_read.add(address.base_name)
        self.schedule.note_load(address.slots())
        if own := self.own(address):
            found = [saved for saved in own if not saved.place.excludes(place)]
        else:
            _, others = self._from_others(address, self.entry)
            self._loads.append(Load(address, self.entry, place, others))
            found = [*chain(*others.values())]
        for saved in found:
            saved.is_loaded = True
        return found

    def own(self, address: Address) -> list[Saved]:
        return next((self._own[slot] for slot in address.slots() if slot in self._own), [])

    def saved_under(self, folder: str) -> list[str]:
        """The rest of each name that this entry point has saved."""
        return [name.removeprefix(f"{folder}/") for name, _ in self._own if name.startswith(f"{folder}/")]

    def _from_others(self, address: Address, reader: EntryPoint) -> tuple[str, Writes]:
        for slot in address.slots():
            if slot in self._writers and (others := self._writers[slot].seen_by(reader)):
                is_unclear = address.is_vague and len(self._writers[slot].all.keys() - {reader}) > 1
                return slot[0], {} if is_unclear else others
        return "", {}

    def end_pass(self) -> dict[str, list[str]] | None:
        """None if every reader saw what is saved now. Otherwise, for each file, the files to run before it."""
        statements: dict[EntryPoint, set[Span]] = defaultdict(set)
        for _, writer, saved in self._writes:
            statements[writer].add(saved.place.span)
        self._settle_writes()
        loads, self._loads, self.read, self.too_early = self._loads, [], set(), []
        writers: dict[str, set[str]] = defaultdict(set)
        for address, reader, place, seen in loads:
            answered, found = self._from_others(address, reader)
            names = (*address.names, *address.guesses)
            self.read.add((reader.path, names[: names.index(answered) + 1] if answered else names))
            if found != seen and _gist(found, statements[reader]) != _gist(seen, statements[reader]):
                self.too_early.append(place)
            writers[reader.path].update(writer.path for writer in found)
        is_stale, self.schedule.is_stale = self.schedule.is_stale or self.too_early, False
        return {reader: sorted(paths) for reader, paths in writers.items()} if is_stale else None

    def _settle_writes(self) -> None:
        """Forget what only earlier passes saved. Resampled rows that nothing loaded have gone out of sight."""
        writes, self._writes, self.stood_for = self._writes, [], {}
        current = {(slot, writer) for slot, writer, _ in writes}
        earlier, self._writers = self._writers, defaultdict(_Writers)
        for slot, writers in earlier.items():
            for writer in (each for each in writers.all if (slot, each) in current):
                self._writers[slot].put(writer, writers.all[writer])
        for crowd in (each for each in self._writers.values() if len(each.all) > _MOST_WRITERS):
            for stand_in, *others in (
                values for group in crowd.alike() for values in zip(*group.values(), strict=True)
            ):
                if stand_in.is_loaded:
                    self.stood_for[stand_in] = others
                    for other in others:
                        other.share_fate_of(stand_in)
        for saved in {saved for _, _, saved in writes if not saved.is_loaded}:
            for resampling in (each for rows in saved.rows for each in rows.resamplings):
                resampling.uses.add("escaped")
