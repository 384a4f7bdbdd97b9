"""`data[key]` and `data.name`, read and assigned."""

from dataclasses import dataclass

from imbal_audit.domain.data import (
    EACH_COUNT,
    EACH_VALUE,
    NO_ORIGIN,
    NO_QUANTITY,
    Data,
    Quantity,
    as_data,
    data_in,
    number,
)
from imbal_audit.domain.events import Choice, ChoiceUsed
from imbal_audit.domain.objects import Function
from imbal_audit.domain.telling_names import names_validation
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import Const, Dict, Seq, Slice, Value, constant, is_text, leaves, mapped, options
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.containers import key_of, list_item, member_of, picked_by
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.paths import has_hole
from imbal_audit.semantics.arrays.columns import column, column_names, columns, columns_by_position, flagged, set_column
from imbal_audit.semantics.arrays.parts import another_fold, rows_or_columns
from imbal_audit.semantics.arrays.selection import as_key, select
from imbal_audit.semantics.arrays.siblings import note_cut_in_time
from imbal_audit.semantics.arrays.sorting import sort_by_keys
from imbal_audit.semantics.arrays.stacking import resampled_by_hand
from imbal_audit.semantics.arrays.statistics import filled_by_class, of_column, ranked
from imbal_audit.semantics.scoring.choices import choose, chosen, take_winner
from imbal_audit.semantics.scoring.measures import by_hand


@dataclass(eq=False, slots=True)
class Locator(Value):
    """A table's accessor whose first key always picks rows."""

    table: Data


def by_position(data: Data) -> Data:
    """A key may no longer be the value that was counted."""
    return data.but(quantity=NO_QUANTITY) if data.quantity.of_value == EACH_COUNT else data


def locator(machine: Machine, call: Call) -> Value:
    return Locator(by_position(call.data()))


def named_part(machine: Machine, call: Call) -> Value:
    """An attribute that no table explains."""
    data = call.data()
    return column(data, call.name) if data.is_known else member_of(data, call.name)


def of_list(machine: Machine, owner: Seq, key: Value, place: Place) -> Value:
    items = owner.items
    if constant(key) == 0 and not owner.is_tuple:
        machine.take_first(owner, place.span)
        take_winner(machine, owner, place)
    is_computed = isinstance(key, Slice) and data_in(*filter(None, (key.lower, key.upper)))
    if (
        isinstance(key, Slice) and (len(items) == 1 or is_computed) and not owner.is_exact
    ):  # each item stands for many rows
        return mapped(owner, lambda leaf: select(machine, leaf, key, place) if isinstance(leaf, Data) else leaf)
    if not isinstance(key, Data):
        return picked_by(machine, key, list_item(owner, key))
    if items and all(isinstance(constant(item), float) for item in items):  # thresholds
        return number(key, traits=["varying"])
    item = looked_up_by(machine, list_item(owner, key), key, owner.is_exact)
    is_a_neighbour = key.quantity.offset and not owner.is_exact and isinstance(item, Data)
    return another_fold(machine, as_data(item), key.quantity.offset) if is_a_neighbour else item


def _is_plain(value: Value) -> bool:
    return isinstance(value, Const) or (
        isinstance(value, Data) and value.role == "number" and value.origin is NO_ORIGIN
    )


def looked_up_by(machine: Machine, item: Value, key: Data, is_written_out: bool) -> Value:
    """What a loop stored stands for all its turns' rows, so two look-ups need not give the same."""
    if key.role == "labels" and is_written_out and all(_is_plain(each) for each in options(item)):
        return key.but()  # each class by another name
    if is_written_out and _is_plain(item) and type(item) is Data and "by class" in key.traits:
        item = item.having("by class")
    sort_by_keys(machine, {key: item})
    held = item.entries.values() if isinstance(item, Dict) else [item]
    for each in () if is_written_out else held:
        if isinstance(each, Data) and (each is item or each.is_known) and "one of several" not in each.rows.traits:
            machine.update(each, each.but(each.rows.having("one of several"), condition=each.condition))
    if not isinstance(item, Data | Const):
        machine.may_start_afresh()
    return chosen(item, key.origin.choices)


def _of_number(machine: Machine, owner: Data, key: Value, place: Place) -> Data:
    curve = owner.quantity.curve
    if isinstance(key, Slice):
        # A curve that is reversed no longer starts at full recall.
        keeps_order = (key.step is None and curve != "reached at") or curve == "precision"
        return owner.but() if keeps_order else owner.but(quantity=owner.quantity._replace(curve=None))
    if constant(key) == 0 and curve == "reached at":
        machine.take_first(owner, place.span)
    if isinstance(key, Const) and key.value in owner.layout.special:
        return _looked_up(machine, ranked(owner.layout.special[key.value], owner), owner.origin.choices)
    if owner.is_a_confusion_matrix and (row := constant(next(iter(leaves(key)), None))) in (0, 1):
        return owner.of_true_class(row)
    if constant(key) == 0:
        take_winner(machine, owner, place)
    chooser, origin = as_data(key), (of_column(owner, constant(key)) if is_text(key) else owner).origin
    origin = origin._replace(statistic=origin.statistic or chooser.origin.statistic)
    is_alike = constant(key) == 0 or owner.quantity.of_value == EACH_VALUE
    quantity = owner.quantity._replace(curve=None) if is_alike else NO_QUANTITY
    if owner.quantity.of_value == EACH_COUNT:
        quantity = owner.quantity._replace(of_value=key_of(key))
    elif (
        chooser.quantity.curve in ("reached", "reached at")
        and not curve
        and (owner.layout.special or not origin.measures)
    ):
        quantity, origin = Quantity(curve="reached at"), origin._replace(measures=chooser.origin.measures)
    elif curve in ("recall", "false alarms") and "counter" in chooser.traits:
        quantity = Quantity(curve=curve)
    rows = owner.rows.marked(chooser.rows.marks if chooser.role == "number" else ())
    item = owner.but(rows, origin=origin, quantity=quantity)
    if "log" in owner.traits and is_text(key):
        item = item.having("by epoch") if names_validation(constant(key)) else item.lacking("by epoch")
    if curve == "false alarms" and chooser.origin.choices:  # a point of the curve, and not yet its threshold
        item = item.lacking("varying")
    is_a_plain_key = "varying" in chooser.traits and not chooser.comparison.place
    choices = () if is_a_plain_key else choose(machine, place, chooser)
    return _looked_up(machine, item, chooser.origin.choices + choices)


def _looked_up(machine: Machine, values: Data, choices: tuple[Choice, ...]) -> Data:
    if "varying" in values.traits and (values.quantity.curve == "reached at" or not values.origin.measures):
        for choice in choices:
            machine.record(ChoiceUsed(choice, "looked up"))
    return values.chosen_by(choices)


def _picks_rows(owner: Data, key: Value) -> bool:
    if isinstance(key, Slice):
        return True
    if isinstance(key, Const) or column_names(key):
        return False
    chooser = as_data(key)
    if isinstance(key, Seq) and "varying" in chooser.traits:
        # A loop over a table sees the names of its columns, and nobody lists rows one by one.
        are_columns = "table" in owner.traits & chooser.traits and chooser.rows.sources & owner.rows.sources
        if are_columns or key.is_exact or ("table" in owner.traits and chooser.rows.same_as(owner.rows)):
            return False
    has_no_names = "table" not in owner.traits or ("bare" in owner.traits and isinstance(key, Data | Seq))
    is_one_row = "counter" in chooser.traits
    is_array = (chooser.is_known or has_no_names) if chooser.role != "number" else has_no_names and chooser.rows.parts
    return is_one_row or bool(is_array) or "random" in chooser.traits or bool(chooser.comparison.place)


def _worked_out(machine: Machine, owner: Data, key: Value, place: Place) -> Value:
    """A key may be a function of the table, as in `table.loc[lambda rows: rows.amount > 0, "shop"]`."""
    if type(key) is Seq and key.is_tuple and key.items and type(key.items[0]) is Function:
        return Seq([_worked_out(machine, owner, key.items[0], place), *key.items[1:]], is_tuple=True)
    return machine.call(key, Call(place, [owner])) if type(key) is Function else key


def of_data(machine: Machine, owner: Data, key: Value, place: Place, is_located: bool = False) -> Value:
    key = _worked_out(machine, owner, key, place)
    are_classes = isinstance(key, Data) and key.role == "labels" and not key.comparison.place
    if are_classes and (owner.role == "number" or not owner.is_known) and not owner.origin.measures:
        return as_data(key).but()  # each by its name
    is_by_row = isinstance(key, Data) and key.role == "rows" and key.is_known and "varying" not in key.traits
    if is_by_row and owner.quantity.of_value in (EACH_COUNT, EACH_VALUE):  # for each row, the size of its class
        return as_data(key).having("by class")
    if owner.role == "number" and not ("random" in owner.traits and isinstance(key, Slice)):
        return _of_number(machine, owner, key, place)
    if isinstance(key, Const) and not owner.is_known and not is_located:
        if has_hole(key.value):
            return owner.but()
        member = member_of(owner, key.value)
        if isinstance(member, Data) and is_text(key) and not member.is_known and member.layout.column != key.value:
            member.become(member.named(key.value))  # as it was all along
        return member
    if isinstance(key, Seq) and len(key.items) > 1 and key.is_tuple and not column_names(key):
        if "counter" in as_data(key.items[0]).traits and isinstance(key.items[1], Data) and owner.is_stratum:
            return owner.but()  # `rows[arange(n), columns]` takes entries of every row
        if not owner.is_predicted and "table" not in owner.traits:
            note_cut_in_time(machine, key.items[-1], place)
        if owner.origin.labels_on_a_path and constant(key.items[1]) in (1, -1):  # on that path there is no such column
            owner = owner.but(origin=owner.origin._replace(labels_on_a_path=None))
        taken = select(machine, owner, key.items[0], place)
        return columns(taken, key.items[1]) if key.items[2:] else columns_by_position(owner, taken, key.items[1])
    key = as_key(key, owner)
    are_rows = is_located or _picks_rows(owner, key)
    taken = select(machine, owner, key, place).but() if are_rows else rows_or_columns(columns(owner, key), key)
    if are_rows and not is_located and isinstance(key, Data) and key.role == "rows" and "bare" not in owner.traits:
        taken = taken.but(layout=taken.layout.without(frozenset()))  # a table takes such a key for columns' names
    is_position = isinstance(key, Data) and key.role == "number"
    return chosen(taken, as_data(key).origin.choices + choose(machine, place, key)) if is_position else taken


def _flags_in_column(table: Data, rows: Value, name: str, value: Value) -> Data | None:
    """Rows whose score passes a threshold get a constant, in a column that the code has made."""
    is_cut = isinstance(rows, Data) and rows.role == "labels" and name in table.layout.made_from
    if not (is_cut and isinstance(value, Const)):
        return None
    return flagged(table.layout.special.get(name) or number(), as_data(rows), value)


def _listed(cell: Value) -> Value:
    """A score in one row of a table is one of several."""
    return cell.having("listed") if isinstance(cell, Data) and cell.origin.measures else cell


def _thins_a_class(machine: Machine, mask: Data, value: object) -> bool:
    """Some of one class are let in beside another, or struck out. A loop may do that to each class, to split them."""
    return mask.role == "mask" and (mask.is_stratum if value else value is False and not machine.turns)


def set_in_data(machine: Machine, owner: Data | Locator, key: Value, value: Value, place: Place) -> None:
    if isinstance(owner, Locator):
        owner = owner.table
        if isinstance(key, Seq) and key.is_tuple and key.items:
            rows, key = key.items[0], key.items[-1]
            value = _flags_in_column(owner, rows, constant(key), value) or filled_by_class(rows, value, place)
            value = _listed(value.having("mixed") if isinstance(value, Data) and isinstance(rows, Data) else value)
        elif owner.role == "number" and isinstance(value, Seq) and len(value.items) == len(owner.layout.special) > 1:
            for name, cell in zip([*owner.layout.special], value.items, strict=True):  # a row of results
                set_column(machine, owner, Const(name), _listed(cell))
            return
    if isinstance(key, Data) and (drawn := key.stratum.thinned) and _thins_a_class(machine, owner, constant(value)):
        machine.update(owner, resampled_by_hand(machine, owner, drawn))
    for predicted in [each for each in data_in(key) if each.is_predicted and owner.role == "number"][:1]:
        by_hand(machine, place, "rare", predicted)  # counts[truth][predicted] += 1
    if isinstance(value, Data) and "window" in value.traits and owner.role == "number":  # an empty array's next row
        value = machine.collected(value, Seq(), place)
    set_column(machine, owner, key, value)


def items_of(data: Data) -> list[Value]:
    if data.role == "groups":
        return [Seq([number(traits=["by class"]), data.but(role="rows")])]
    if not data.is_known:
        return [Data(traits=["varying"])]
    rows = data.rows.having("batch") if "batches" in data.traits else data.rows.lacking("batch")
    return [data.but(rows, traits=data.traits - {"random", "batches"} | {"varying"})]
