"""`owner[key]`, read and assigned."""

from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

from imbal_audit.flow import paths
from imbal_audit.flow.call import Call
from imbal_audit.flow.containers import entry, key_of, member_of, setting_name
from imbal_audit.flow.join import as_data, join
from imbal_audit.flow.measures import by_hand
from imbal_audit.flow.rows import Learned, Place
from imbal_audit.flow.selection import select
from imbal_audit.flow.session import is_session, load_from_session
from imbal_audit.flow.thresholds import picked, picks_by, take_first
from imbal_audit.flow.trace import CutTaken, Pick
from imbal_audit.flow.values import (
    Const,
    Data,
    Dict,
    Either,
    Estimator,
    External,
    Instance,
    Role,
    Seq,
    Slice,
    Value,
    constant,
    data_in,
    leaves,
    mapped,
    newest,
    number,
)
from imbal_audit.syntax.ir import Node

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def column_names(key: Value | None) -> frozenset[Hashable]:
    """Empty unless the key names columns, and we know them all."""
    names = [constant(leaf) for leaf in leaves(key)] if key else []
    return (
        frozenset(names) if all(isinstance(name, str) and not paths.has_hole(name) for name in names) else frozenset()
    )


def column(table: Data, name: str) -> Data:
    if special := table.columns.get(name):
        return special.but(rows=table.rows, picks=newest(special.picks + table.picks))
    return table.but(rows=table.rows.only_columns([name]), column=name, columns={})


def get_item(machine: "Machine", owner: Value, key: Value, span: Node) -> Value:
    if isinstance(owner, Data):
        return _of_data(machine, owner, key, machine.place(*span))
    if isinstance(owner, Seq):
        return _of_sequence(machine, owner, key, machine.place(*span))
    if isinstance(owner, Dict):
        if (found := entry(owner, key)) is None:
            made = owner.default and machine.call(owner.default, Call(machine.place(*span)))
            found = owner.entries[key_of(key)] = made or Data(key=setting_name(Data(), constant(key)))
        return found
    if isinstance(owner, Either):
        return join([get_item(machine, option, key, span) for option in owner.options])
    if is_session(owner):
        return load_from_session(machine, key, machine.place(*span))
    if isinstance(owner, External) and owner.dotted.endswith("_"):  # np.c_[...]
        return machine.call(owner, Call(machine.place(*span), [key]))
    if isinstance(owner, External):
        return Data(key=setting_name(Data(), constant(key)))
    if isinstance(owner, Instance) and owner.cls.find("__getitem__"):
        return machine.call_method(owner, "__getitem__", Call(machine.place(*span), [key]))
    if isinstance(owner, Estimator):
        return machine.call_method(owner, "__getitem__", Call(machine.place(*span), [key]))
    return Data()


def _of_sequence(machine: "Machine", owner: Seq, key: Value, place: Place) -> Value:
    items = owner.items
    if constant(key) == 0 and not owner.is_tuple:
        take_first(machine, owner, place)
    if isinstance(key, Slice):
        bounds = [None if bound is None else constant(bound, "?") for bound in (key.lower, key.upper, key.step)]
        if len(items) == 1 and not owner.is_exact:  # one item for each row
            return mapped(owner, lambda leaf: select(machine, leaf, key, place) if isinstance(leaf, Data) else leaf)
        is_known = all(bound is None or isinstance(bound, int) for bound in bounds) and bounds[2] != 0
        return Seq(items[slice(*bounds)] or items if is_known else items)
    position = constant(key)
    if isinstance(position, int) and -len(items) <= position < len(items):
        return items[position]
    if items and all(isinstance(item, Const) and isinstance(item.value, float) for item in items):
        return number(key, varying=True)
    return picked(join(items), key.picks if isinstance(key, Data) else ()) if items else Data()


def _of_number(machine: "Machine", owner: Data, key: Value, place: Place) -> Data:
    if isinstance(key, Slice):
        # A curve that is reversed no longer starts at full recall.
        keeps_order = key.step is None and owner.role != "reached-at"
        return owner.but(role=owner.role if keeps_order or owner.role == "precision" else "number")
    if constant(key) == 0 and owner.role == "reached-at":
        take_first(machine, owner, place)
    if isinstance(key, Const) and key.value in owner.columns:
        return _picked_from(machine, owner.columns[key.value], owner.picks)
    chooser = as_data(key)
    role: Role = "number"
    if chooser.role in ("reached", "reached-at") and owner.role == "number" and (owner.columns or not owner.measures):
        role, owner = "reached-at", owner.but(measures=chooser.measures)
    elif owner.role == "recall" and chooser.is_counter:
        role = "recall"
    rows = owner.rows.marked(chooser.rows.marks if chooser.role == "number" else ())
    item = owner.but(rows=rows, role=role, counted=owner.counted if constant(key) == 0 else None)
    return _picked_from(machine, item, chooser.picks + picks_by(place, chooser))


def _picked_from(machine: "Machine", values: Data, picks: tuple[Pick, ...]) -> Data:
    if values.varying and (values.role == "reached-at" or not values.measures):
        for pick in picks:
            machine.record(CutTaken(pick))
    return values.but(picks=newest(values.picks + picks))


def _columns(owner: Data, key: Value) -> Data:
    if names := column_names(key):
        if isinstance(key, Const):
            return column(owner, key.value)
        return owner.but(rows=owner.rows.only_columns(names), is_table=True)
    chooser = as_data(key)
    # Columns chosen by a fitted selector carry what it learned.
    return owner.but(rows=owner.rows.marked(chooser.rows.marks if chooser.role == "number" else ()), column="")


def _picks_rows(owner: Data, key: Value) -> bool:
    if isinstance(key, Slice) or owner.by_position:
        return True
    if isinstance(key, Const) or column_names(key):
        return False
    chooser = as_data(key)
    is_array = chooser.role != "number" and (chooser.is_known or not owner.is_table)
    return is_array or chooser.is_random or bool(chooser.place)


def _of_data(machine: "Machine", owner: Data, key: Value, place: Place) -> Value:
    if owner.role in ("number", "precision", "recall", "reached", "reached-at") and not (
        owner.is_random and isinstance(key, Slice)
    ):
        return _of_number(machine, owner, key, place)
    if isinstance(key, Const) and not owner.is_known and not owner.by_position:
        if paths.has_hole(key.value):
            return owner.but()
        member = member_of(owner, key.value)
        if isinstance(member, Data) and isinstance(key.value, str) and not member.is_known:
            member.column = key.value
        return member
    if isinstance(key, Seq) and len(key.items) > 1 and (key.is_tuple and not column_names(key)):
        return _columns(select(machine, owner, key.items[0], place), key.items[1])
    if isinstance(key, Data) and key.column and key.role == "rows" and key.rows.same_as(owner.rows):
        key = key.but(role="mask", of_class=key.column)  # a column of booleans
    chosen = select(machine, owner, key, place).but() if _picks_rows(owner, key) else _columns(owner, key)
    chooser = as_data(key)
    return picked(chosen, chooser.picks + picks_by(place, chooser) if chooser.role == "number" else ())


def set_item(machine: "Machine", owner: Value, key: Value, value: Value, target: Node) -> None:
    if isinstance(owner, Either):
        for option in owner.options:
            set_item(machine, option, key, value, target)
    elif isinstance(owner, Dict):
        if isinstance(key, Data) and key not in owner.entries:
            machine.doubt(owner.entries)
        machine.put(owner.entries, key_of(key), value)
    elif isinstance(owner, Seq):
        position, items = constant(key), list(owner.items)
        if isinstance(position, int) and -len(items) <= position < len(items):
            items[position] = value
        else:
            items.append(value)
        machine.set_items(owner, items)
    elif isinstance(owner, Instance):
        machine.call_method(owner, "__setitem__", Call(machine.place(*target[3:5]), [key, value]))
    elif isinstance(owner, Data):
        for predicted in [each for each in data_in(key) if each.is_predicted and owner.role == "number"][:1]:
            by_hand(machine, machine.place(*target[3:5]), "rare", predicted)  # counts[truth][predicted] += 1
        if owner.by_position and target[1][0] == "attr":
            owner = as_data(machine.evaluate(target[1][1]))
            key = key.items[-1] if isinstance(key, Seq) and key.is_tuple else key
        set_column(owner, key, value)


def set_column(table: Data, key: Value, value: Value) -> None:
    """Changes the table in place, as pandas does, so that every alias sees it."""
    names = column_names(key)
    if isinstance(key, Const) and not table.is_known:
        table.members[key.value] = value
    if isinstance(value, Const):
        if table.is_predicted and isinstance(key, Data) and key.role == "labels":
            table.role = "labels"
        elif isinstance(key, Data) and key.role == "mask":  # classes are merged
            table.rows = table.rows.lacking("balanced")
        return
    data = as_data(value)
    if data.column:
        table.made_from = {**table.made_from, **dict.fromkeys(names, data.column)}
    if data.prediction and not names and not table.is_table:
        # An array of zeros, filled fold by fold.
        data.rows.use("scored")
        table.role, table.prediction = data.role, replace(data.prediction, out_of_fold=True)
    elif names and (data.is_predicted or data.measures or data.picks or table.role == data.role == "number"):
        table.columns = {**table.columns, **dict.fromkeys(names, data)}
    elif names & table.columns.keys():
        table.columns = {name: each for name, each in table.columns.items() if name not in names}
    if data.role == "number" or data.is_predicted:
        table.measures = newest(table.measures + data.measures)
        return
    if table.role == "number" and data.role == "rows":
        # An empty frame or array takes the rows that it is filled from.
        table.role, table.rows, table.of_class = "rows", data.rows, data.of_class
    learned = [mark for mark in data.rows.marks if isinstance(mark, Learned) and mark not in table.rows.marks]
    table.rows = table.rows.marked(Learned(mark.training, names) for mark in learned)
    table.rows = table.rows.having(data.rows.traits & {"scaled", "encoded"})
    if "coded" in data.rows.traits:
        table.rows = table.rows.having([f"coded {name}" for name in names] or ["encoded"] * _is_looped(key))
    table.is_table = table.is_table or bool(learned)


def _is_looped(key: Value) -> bool:
    return isinstance(key, Data) and (key.varying or key.role == "number")
