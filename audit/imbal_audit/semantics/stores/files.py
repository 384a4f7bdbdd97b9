"""Rows and models that are saved under a name, and loaded again."""

import posixpath
from collections.abc import Hashable
from typing import Literal, NamedTuple

from imbal_audit.domain.data import Data, as_data
from imbal_audit.domain.events import PublicData
from imbal_audit.domain.join import join
from imbal_audit.domain.objects import Estimator, Handle
from imbal_audit.domain.rows import Named, Rows, Transfer
from imbal_audit.domain.saved import Saved
from imbal_audit.domain.storage import Address
from imbal_audit.domain.telling_names import is_well_known
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import NONE, Const, Dict, File, Value, mapped, options, softened
from imbal_audit.interpret import paths
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.containers import key_of
from imbal_audit.interpret.machine import Machine


def _copied(value: Value, *transfer: Transfer) -> Value:
    """Later changes on one side of a store do not reach the other."""

    def copy(leaf: Value) -> Value:
        if not isinstance(leaf, Data):
            return leaf.but() if isinstance(leaf, Estimator) else leaf
        return leaf.but(leaf.rows.marked(transfer if leaf.rows.marks else ()), origin=leaf.origin._replace(setting=""))

    return mapped(value, copy)


def _unmarked(leaf: Value) -> Value:
    return leaf.but(leaf.rows._replace(marks=())) if isinstance(leaf, Data) else leaf


def save(machine: Machine, value: Value, address: Address, place: Place) -> None:
    # Whether resampled rows go out of sight depends on whether anything loads them.
    machine.escape(mapped(value, _unmarked))
    store(machine, value, address, place)


def store(machine: Machine, value: Value, address: Address, place: Place) -> None:
    machine.budget.events += 1
    machine.storage.save(address, Saved(_copied(value), place))


def load(machine: Machine, address: Address, place: Place) -> list[Value]:
    machine.budget.events += 1
    return loaded(machine.storage.load(address, place), place)


def loaded(found: list[Saved], place: Place) -> list[Value]:
    return [_copied(saved.value, Transfer(saved.place.span, place.span)) for saved in found]


def outside(name: str, identity: Hashable) -> Data:
    """What nothing in the project has saved."""
    return Data(Rows(frozenset([Named(name, identity)])))


def as_table(value: Value) -> Data:
    table = as_data(value)
    return table.but(traits=table.traits | {"table"}, layout=table.layout._replace(type="", column=""))


def file_address(
    machine: Machine, target: Value, is_written: bool, sheet: Value | None = None, streams: bool = False
) -> Address:
    piece: Hashable = key_of(sheet) or None if sheet else None
    if streams and isinstance(target, File):
        piece = target.objects or None
        machine.update(target, File(target.path, target.objects + 1))
    # A suffix that the writer adds by itself names the same file either way.
    path = paths.text_of(target).removesuffix(".npy").removesuffix(".npz")
    if launch := machine.storage.launch:
        path = paths.mounted(path, launch.mounts)
    locations = paths.locations(path, machine.storage.entry.path, machine.storage.directory)
    pieces = [piece, None] if is_written and sheet else [piece]  # a reader need not name the only sheet
    if path.startswith(paths.OF_ANY_RUN):
        return Address(locations, pieces=pieces, is_vague=True)
    return Address(locations, paths.likely_names(locations[-1], is_written), posixpath.basename(locations[0]), pieces)


class Write(NamedTuple):
    streams: bool = False  # one file holds one object after another

    def __call__(self, machine: Machine, call: Call) -> Value:
        if (target := call.get("path")) is None:
            return call.subject  # as text
        for option in options(target):
            save(
                machine,
                call.subject,
                file_address(machine, option, True, call.given("sheet"), self.streams),
                call.place,
            )
        return NONE


class WriteArchive(Write):
    """The file first, then arrays by position or by name."""

    def __call__(self, machine: Machine, call: Call) -> Value:
        archive = Dict({**{f"arr_{i}": each for i, each in enumerate(call.arguments[1:])}, **call.keywords})
        return Write()(machine, call.with_roles(data=archive, path=call.get("path") or Data()))


class Read(NamedTuple):
    gives: Literal["anything", "table", "network"] = "anything"
    streams: bool = False

    def __call__(self, machine: Machine, call: Call) -> Value:
        return join([self._one(machine, source, call) for source in options(call.get("path") or call.first)])

    def _one(self, machine: Machine, source: Value, call: Call) -> Value:
        if isinstance(source, Data) and source.is_known and source.role != "number":  # rows as text
            return source.but()
        address, path = file_address(machine, source, False, call.given("sheet"), self.streams), paths.text_of(source)
        found = load(machine, address, call.place)
        if self.gives == "network" and not found:
            return Estimator("network", "", call.place)
        if is_well_known(path):
            machine.record(PublicData(call.place))
        identity = address.slots()[0], paths.holes_in(path), machine.storage.versions.setdefault(path, 0)
        if found:
            return as_table(join(found)) if self.gives == "table" else join(found)
        rows = outside(path, (call.place, machine.turns) if call.given("partial") else identity)
        if call.get("sheet") and not call.given("sheet") and "excel" in call.name:  # all its sheets, by name
            return rows
        if path.endswith(".npy") and not call.given("options"):  # or it may hold any object
            return as_table(rows).having("bare")
        return as_table(rows) if self.gives == "table" else rows


def copy_file(machine: Machine, source: Value, target: Value, place: Place) -> None:
    """Or a folder, as far as this run has filled it."""
    folder = file_address(machine, source, False).names[0]
    for inner in dict.fromkeys(machine.storage.saved_under(folder)):
        _copy_one(machine, paths.joined(source, Const(inner)), paths.joined(target, Const(inner)), place)
    _copy_one(machine, source, target, place)


def _copy_one(machine: Machine, source: Value, target: Value, place: Place) -> None:
    call = Call(place, [source])
    save(machine, Read()(machine, call), file_address(machine, target, True), place)


class Copy(Write):
    """From `other` to `path`."""

    def __call__(self, machine: Machine, call: Call) -> Value:
        if not (target := call.given("path")):
            return Data()
        copy_file(machine, call.get("other") or Data(), target, call.place)
        return target


class Keyed(NamedTuple):
    """A store that is no file, and whose keys all runs share. With a value it saves; with none it loads."""

    store: str

    def __call__(self, machine: Machine, call: Call) -> Value:
        address = Address([f"{self.store}:{paths.text_of(call.get('key') or Data())}"])
        if value := call.get("value"):
            save(machine, value, address, call.place)
            return NONE
        return softened(join(load(machine, address, call.place)))  # another run may have left another constant


def open_store(machine: Machine, call: Call) -> Value:
    return Handle(call.type)
