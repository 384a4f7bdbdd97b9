"""Rows that are saved and loaded, and the data sets that libraries bring."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from imbal_audit.flow import paths
from imbal_audit.flow.call import Call
from imbal_audit.flow.containers import key_of
from imbal_audit.flow.effects import effect
from imbal_audit.flow.effects.unknown import let_go
from imbal_audit.flow.estimators import construct
from imbal_audit.flow.join import as_data, join
from imbal_audit.flow.rows import Rows, Transfer
from imbal_audit.flow.saved_files import Saved, Slot
from imbal_audit.flow.session import load_from_session
from imbal_audit.flow.values import NONE, Const, Data, Dict, File, Seq, Store, Value, constant, mapped, options

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

_PATH: tuple[str, ...] = (
    "path",
    "path_or_buf",
    "filepath_or_buffer",
    "file",
    "filename",
    "fname",
    "io",
    "source",
    "filepath",
    "f",
)
_PATH += ("excel_writer", "where")


_BALANCED_NAMES = ("cifar", "fashion-mnist", "iris", "mnist")  # as OpenML and seaborn call them


def _slots(machine: "Machine", target: Value, call: Call, writing: bool) -> list[Slot]:
    machine.log.events += 1
    piece = _piece(call, writing)
    if isinstance(target, File) and "streams" in call.traits:
        piece, target.objects = target.objects or None, target.objects + 1
    # NumPy adds its suffix when it saves, so both spellings name one file.
    written = paths.text_of(target).removesuffix(".npy").removesuffix(".npz")
    locations = paths.locations(written, machine.files.entry, machine.files.directory)
    pieces = [piece, None] if writing and "sheets" in call.traits else [piece]  # a reader need not name the only sheet
    return [(name, each) for each in pieces for name in (*locations, *paths.likely_names(locations[-1], writing))]


def _piece(call: Call, writing: bool) -> Hashable:
    sheet = call.given(1 + writing, "sheet_name", "key") if "sheets" in call.traits else None
    return key_of(sheet) or None if sheet else None


def _copied(value: Value, *transfer: Transfer) -> Value:
    """Later changes to one side of a file do not reach the other."""

    def copy(leaf: Value) -> Value:
        if not isinstance(leaf, Data):
            return leaf
        return leaf.but(rows=leaf.rows.marked(transfer if leaf.rows.marks else ()), key="")

    return mapped(value, copy)


def save(machine: "Machine", value: Value, target: Value, call: Call) -> Value:
    let_go(machine, value)
    for option in options(target):
        machine.files.save(_slots(machine, option, call, writing=True), Saved(_copied(value), call.place.span))
    return NONE


@effect
def write(machine: "Machine", call: Call) -> Value:
    """The value first, then the file."""
    target = call.get(1, *_PATH)
    return save(machine, call.get(0, "value", "obj") or Data(), target, call) if target else call.first


@effect
def write_to(machine: "Machine", call: Call) -> Value:
    """The file first, then one array or several named ones."""
    named = {name: value for name, value in call.keywords.items() if name not in (*_PATH, "allow_pickle")}
    if "archive" in call.traits:
        value: Value = Dict(Store({**{f"arr_{i}": each for i, each in enumerate(call.arguments[1:])}, **named}))
    else:
        value = call.get(1, "arr", "X", "matrix") or Data()
    return save(machine, value, call.get(0, *_PATH) or Data(), call)


def _read_one(machine: "Machine", source: Value, call: Call) -> Value:
    slots = _slots(machine, source, call, writing=False)
    found = [_copied(saved.value, Transfer(saved.span, call.place.span)) for saved in machine.files.load(slots)]
    if "table" in call.traits:
        is_part = call.given(None, "skiprows", "nrows", "filters") and not found
        origin: Hashable = call.place if is_part else (slots[0], paths.holes_in(paths.text_of(source)))
        return (as_data(join(found)) if found else Data(Rows(frozenset([origin])))).but(is_table=True, column="")
    if not found and "network" in call.traits:
        return construct(machine, "network", call.with_arguments())
    return join(found)


@effect
def read(machine: "Machine", call: Call) -> Value:
    return join([_read_one(machine, source, call) for source in options(call.get(0, *_PATH) or Data())])


def _is_even(weights: Value | None) -> bool:
    if not isinstance(weights, Seq):
        return weights is None
    even = 1 / max(len(weights.items), 2)
    return all(isinstance(share := constant(each), float) and abs(share - even) < 0.01 for each in weights.items)


@effect
def data_set(machine: "Machine", call: Call) -> Value:
    data = Data(is_table=True)
    if str(constant(call.first)).lower().startswith(_BALANCED_NAMES):
        call.traits |= {"balanced"}
    sizes_differ = isinstance(call.get(0, "n_samples"), Seq)
    if (
        "balanced" in call.traits
        and _is_even(call.given(None, "weights"))
        and not (sizes_differ or call.has_hidden_keywords)
    ):
        data.rows = data.rows.having(["balanced"])
    if "regression" in call.traits:
        data.rows = data.rows.having(["regression"])
    if "two-parts" in call.traits:
        other = Data(Data().rows.having(data.rows.traits), is_table=True)
        return Seq([Seq([data, data.but()]), Seq([other, other.but()])])
    is_pair = "pair" in call.traits or isinstance(call.get(None, "return_X_y"), Const)
    return Seq([data, data.but()], is_tuple=True) if is_pair else data


@effect
def session_value(machine: "Machine", call: Call) -> Value:
    return load_from_session(machine, call.first, call.place)
