"""Rows that are files in folders, and the transforms that make more of them."""

from typing import NamedTuple

from imbal_audit.domain.data import Data, as_data, data_in
from imbal_audit.domain.objects import Handle
from imbal_audit.domain.rows import Resampling
from imbal_audit.domain.values import NONE, Const, Store, Value
from imbal_audit.interpret import paths
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.siblings import perturb
from imbal_audit.semantics.arrays.stacking import resampled_by_hand
from imbal_audit.semantics.models.splits import hold_out
from imbal_audit.semantics.networks import loading
from imbal_audit.semantics.networks.loading import PERTURBS, perturbs
from imbal_audit.semantics.stores.files import Read, Write

_FOLDER = "folder"


def rows_in(machine: Machine, folder: Value, call: Call) -> Data:
    return as_data(Read("table")(machine, call.with_roles(path=folder)))


class Folder(NamedTuple):
    """With a folder in it for each class."""

    in_batches: bool = True
    shuffles: bool = False  # before it sets a share aside

    def __call__(self, machine: Machine, call: Call) -> Value:
        _grow(machine, call.given("outputs"), call)
        data = rows_in(machine, call.get("path") or Data(), call)
        data = data.having("perturbed") if perturbs(*call.values) else data
        is_random = self.shuffles and call.option("shuffle", True) is True
        return loading.side_of(machine, data.having("batches") if self.in_batches else data, call, is_random)


def _grow(machine: Machine, folder: Value | None, call: Call) -> None:
    """A loop that adds augmented images to one class's folder after another resamples the folder above them."""
    if folder and machine.turns:
        above = paths.text(paths.parent(paths.text_of(folder)), folder)
        data = rows_in(machine, above, call)
        grown = resampled_by_hand(machine, data, Resampling(call.place, "augmenting each class", data.rows, column=""))
        Write()(machine, call.with_roles(data=grown, path=above))


def grower(machine: Machine, call: Call) -> Value:
    return Handle(call.type, Store({_FOLDER: call.first}))


def grow(machine: Machine, call: Call) -> Value:
    _grow(machine, call.receiver.fields[_FOLDER] if isinstance(call.receiver, Handle) else None, call)
    return NONE


class SplitFolder(NamedTuple):
    names: tuple[str, str, str]  # of the folders that it makes
    default: str  # that it makes them in

    def __call__(self, machine: Machine, call: Call) -> Value:
        data = rows_in(machine, call.first, call)
        training, rest = hold_out(machine, data, call.name, call.place, is_random=not call.given("groups"))
        for name, part in zip(self.names, (training, *hold_out(machine, rest, call.name, call.place)), strict=True):
            folder = paths.joined(call.get("outputs") or Const(self.default), Const(name))
            Write()(machine, call.with_roles(data=part, path=folder))
        return NONE


def read_image(machine: Machine, call: Call) -> Value:
    """A path that is one of some rows stands for its image."""
    return call.first.but() if isinstance(call.first, Data) and call.first.role == "rows" else Data()


class Transform(NamedTuple):
    """Makes what changes one image at a time. It perturbs if one of its steps does."""

    perturbs: bool = False
    harmless: tuple[str, ...] = ()  # if there are any, each other setting perturbs

    def __call__(self, machine: Machine, call: Call) -> Value:
        has_step = perturbs(*call.values)
        is_set = self.harmless and call.keywords.keys() - self.harmless
        return Handle(call.type, Store({PERTURBS: NONE} if self.perturbs or has_step or is_set else {}))


def _changed(machine: Machine, data: Value, call: Call) -> Data:
    is_random = perturbs(call.subject)
    return as_data(perturb(machine, call.with_arguments(data)) if is_random else data)


def transform(machine: Machine, call: Call) -> Value:
    return _changed(machine, call.first if data_in(call.first) else Data(), call).having("table")


def flow(machine: Machine, call: Call) -> Value:
    _grow(machine, call.given("outputs"), call)
    return _changed(machine, loading.flow(machine, call), call)
