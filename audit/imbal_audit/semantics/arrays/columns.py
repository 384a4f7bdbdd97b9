"""A table's columns, read and assigned."""

from collections.abc import Hashable
from dataclasses import replace
from types import NoneType

from imbal_audit.domain.data import ColumnRange, Data, Layout, as_data, data_in, newest
from imbal_audit.domain.events import OneValueForAll
from imbal_audit.domain.rows import LATER, MADE_UP, Coded, Derived, Learned
from imbal_audit.domain.values import NONE, Const, Seq, Slice, Value, constant, is_text, leaves
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.constants import is_sure
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.paths import has_hole
from imbal_audit.semantics.arrays.running import after_setting, without_own_row
from imbal_audit.semantics.arrays.statistics import applied, of_column, of_columns, ranked

_CLOSE = 0.1  # on the scale of probabilities


def column_names(key: Value | None) -> frozenset[Hashable]:
    """Empty unless the key names columns, and we know them all."""
    names = [constant(leaf) for leaf in leaves(key)] if key else []
    return frozenset(names) if all(isinstance(name, str) and not has_hole(name) for name in names) else frozenset()


def column(table: Data, name: str) -> Data:
    if special := table.layout.special.get(name):
        return special.but(table.rows.only_columns([name])).chosen_by(table.origin.choices)

    layout = Layout(table.layout.type, name, table.layout.made_from, table.layout.recoded, kept=frozenset([name]))
    taken = of_column(table.but(table.rows.only_columns([name]), layout=layout), name)
    return taken.having("random") if table.layout.made_from.get(name) == MADE_UP else taken


def columns(table: Data, key: Value) -> Data:
    if names := column_names(key):
        if isinstance(key, Const):
            return column(table, key.value)
        if len(names) == 1 and isinstance(key, Seq) and key.is_exact:  # labels are often taken as such a table
            table = table.named(str(*names))
        layout = table.layout._replace(kept=names)
        return of_columns(table.but(table.rows.only_columns(names), None, table.traits | {"table"}, layout), names)
    left_out = {name for each in data_in(key) if each.role == "number" for name in each.layout.dropped or ()}
    left_out.difference_update(map(constant, leaves(key)))
    return chosen_by_ranking(table.but(table.rows.without_columns(left_out)).with_some_columns(), key)


def columns_by_position(table: Data, rows: Data, key: Value) -> Data:
    """Of these `rows` of the table."""
    taken, within = columns(rows, key), (table, table.layout)
    bounds = (key.lower or Const(0), key.upper or NONE) if isinstance(key, Slice) and not key.step else (key,)
    is_fixed = all(is_sure(each) and type(constant(each)) in (int, NoneType) for each in bounds)
    if not is_fixed or table.role != "rows" or constant(bounds[0]) is None:
        return taken
    positions = ColumnRange(within, *map(constant, bounds)) if bounds[1:] else ColumnRange.of_one(within, constant(key))
    return taken.but(layout=taken.layout._replace(kept=frozenset(), dropped=frozenset(), positions=positions))


def chosen_by_ranking(table: Data, names: Value) -> Data:
    """Columns that are kept or dropped on the word of a model or a statistic carry what that learned."""
    rankings = (each.rows.one_of_each_source() for each in data_in(names) if each.role == "number")
    marks = (mark for each in rankings for mark in each.marks)
    return applied(table.marked(marks), [names], chooses_columns=True)


def noting_mixture(result: Data, call: Call) -> Data:
    """A column that a call has made from several, for the same rows, is no longer the one whose name it bears."""
    given = [each for each in call.values if type(each) is Data and each.role != "number"]
    return result.having("mixed") if given[1:] and result.rows.same_as(given[0].rows) else result


def set_column(machine: Machine, table: Data, key: Value, value: Value) -> None:
    """In place, so that every alias sees it."""
    if isinstance(key, Const) and not table.is_known:
        machine.put(table.members, key.value, value)
    note_one_value(machine, table, key, value)
    machine.update(table, with_column(table, key, value))


def note_one_value(machine: Machine, table: Data, key: Value, value: Value) -> None:
    if is_text(key) and isinstance(value, Const) and not table.rows.parts[1:]:
        machine.run.events[OneValueForAll].append(OneValueForAll(table.rows, constant(key)))


def with_column(table: Data, key: Value, value: Value) -> Data:
    if isinstance(value, Const):
        if isinstance(key, Data) and (flags := flagged(table, key, value)):
            return flags
        table = table.chosen_by(as_data(key).origin.choices) if table.role == "number" else table
        merges_classes = isinstance(key, Data) and key.role == "mask"
        names = column_names(key)
        layout = table.layout.with_made(names, "", is_recoded=False)
        layout = layout._replace(made_from={**layout.made_from, **table.layout.made_from})  # other rows may keep theirs
        return table.but(table.rows.lacking("balanced") if merges_classes else None, layout=layout)
    data, names = as_data(value), column_names(key)
    is_moved = _is_moved(data, table)
    data = without_own_row(data) if is_moved else data
    table = table.but(
        after_setting(table.rows, names, data, is_moved), layout=_with_special(table, names, data, is_moved)
    )
    if (prediction := data.origin.prediction) and not names and "table" not in table.traits:
        # An array of zeros, filled fold by fold.
        data.rows.use("scored")
        role = "scores" if table.role == "scores" and isinstance(key, Seq) else data.role  # or a column beside them
        table = table.but(role=role, origin=table.origin._replace(prediction=replace(prediction, is_out_of_fold=True)))
    if data.role == "number" and data.origin.statistic and table.role == "rows":
        data = applied(Data(table.rows), [data])
    if data.origin.measures and not names:
        table = table.having("listed")
    if data.role == "number" or data.is_predicted:
        table = table.chosen_by(data.origin.choices) if table.role == "number" and not names else table
        table = ranked(table, data) if table.role == "number" else table
        return table.but(origin=table.origin._replace(measures=newest(table.origin.measures + data.origin.measures)))
    if table.role == "number" and data.role == "rows":
        # An empty frame or array takes the rows that it is filled from.
        table = table.but(data.rows.lacking("batch"), "rows", stratum=data.stratum).with_some_columns()
    learned = [mark for mark in data.rows.marks if isinstance(mark, Learned | Derived) and mark not in table.rows.marks]
    rows = table.rows.marked(mark._replace(columns=names) for mark in learned)
    rows = rows.having(*data.rows.traits & {"scaled", "encoded"})
    if "coded" in data.rows.traits:
        is_looped = isinstance(key, Data) and ("varying" in key.traits or key.role == "number")
        rows = rows.having("encoded") if is_looped else rows.having(*map(Coded, names))
    table = table.having("perturbed") if "perturbed" in data.traits and data.rows.same_as(table.rows) else table
    return table.but(rows, traits=table.traits | {"table"} if learned else None)


def flagged(array: Data, key: Data, value: Const) -> Data | None:
    """`array[key] = value`, if that makes labels or a mask of the array."""
    if array.is_predicted and key.role == "labels":
        if _is_a_clip(key.comparison.bound, value.value):
            return array.but()
        is_a_tier = key.comparison.bound is not None and isinstance(value.value, int) and value.value > 1
        return array.but(role="scores" if is_a_tier else "labels").chosen_by(key.origin.choices)
    are_positions = key.role == "rows" and key.rows.parts and value.value == 1
    is_cut = key.role == "labels" and key.comparison.place and value.value in (0, 1)
    return key.but() if array.role == "number" and (are_positions or is_cut) else None


def _is_a_clip(bound: object, value: object) -> bool:
    """Scores beyond the bound get a value close to it, and the rest keep their order."""
    return isinstance(bound, int | float) and isinstance(value, int | float) and abs(bound - value) < _CLOSE


def _is_moved(column: Data, table: Data) -> bool:
    """Its values belong to other rows, as those of a lag do."""
    is_reordered = "shuffled" in column.rows.traits - table.rows.traits
    is_elsewhere = column.is_known and table.role != "number" and not column.rows.same_as(table.rows)
    return is_reordered or is_elsewhere or not column.traits.isdisjoint(["perturbed", "lagged"])


def _with_special(table: Data, names: frozenset[Hashable], data: Data, is_moved: bool) -> Layout:
    source = "" if is_moved else data.layout.column
    if data.role == "rows" and "random" in data.traits and data.rows.is_made_up and not table.rows.is_made_up:
        source = MADE_UP  # a chance for each row
    elif "lagged" in data.traits and table.origin.statistic:
        source = LATER
    is_recoded = source not in ("", MADE_UP, LATER) and data.traits.isdisjoint(["mixed", "by class"])
    layout = table.layout.with_made(names, source, is_recoded)
    stands_out = data.is_predicted or data.role == "hits" or table.is_predicted or table.role == data.role == "number"
    if stands_out or data.origin.measures or data.origin.choices:
        return layout._replace(special={**layout.special, **dict.fromkeys(names, data.as_column())})
    return layout._replace(special={name: each for name, each in layout.special.items() if name not in names})


def note_filled(machine: Machine, size: Value) -> None:
    """So many of one value, as the labels of one class are made."""
    for each in data_in(size)[:1]:
        if each.quantity.counted:
            machine.run.events[OneValueForAll].append(OneValueForAll(each.quantity.counted))
