"""A table's own methods: those that make columns, keep rows, and count them."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from imbal_audit.domain.data import Data, Layout, Origin, as_data, data_in, number, varying
from imbal_audit.domain.events import LabelColumn
from imbal_audit.domain.objects import Function, Handle, Partial
from imbal_audit.domain.values import Const, Dict, Seq, Store, Value, constant, is_text, leaves
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.paths import text_of
from imbal_audit.semantics.arrays import frames, reductions, selection
from imbal_audit.semantics.arrays.columns import with_column
from imbal_audit.semantics.arrays.formulas import resolve
from imbal_audit.semantics.arrays.siblings import without_siblings
from imbal_audit.semantics.arrays.stacking import side_by_side, stack, thin
from imbal_audit.semantics.scoring.measures import by_hand
from imbal_audit.semantics.tables import sql
from imbal_audit.semantics.tables.expressions import column_of, same_for_all


def _table(call: Call) -> Data:
    return call.data().having("table")


def predictions_in(table: Data) -> list[Data]:
    held = [each.but(table.rows) for each in table.layout.special.values() if each.is_predicted]
    return [table] if table.is_predicted else held


def _with(table: Data, name: str, value: Value) -> Data:
    data = same_for_all(value) if isinstance(value, Const) else as_data(value)
    made = with_column(table, Const(name), data)
    if data.role not in ("rows", "mask") or data.traits & {"random", "counter"}:
        made = made.but(
            layout=made.layout._replace(special={**made.layout.special, name: data.as_column().named(name)})
        )
    # The formula may have copied the rows.
    return made.but(made.rows.marked(data.rows.resamplings), stratum=data.stratum if data.stratum.thinned else None)


def add_column(machine: Machine, call: Call) -> Value:
    table = _table(call)
    return _with(table, text_of(call.get("key") or Data()), resolve(call.get("value") or Data(), table))


def add_columns(machine: Machine, call: Call) -> Value:
    table = before = _table(call)
    for name, value in call.first.entries.items() if isinstance(call.first, Dict) else ():
        table = _with(table, str(name), resolve(value, before))
    return table


def rename_column(machine: Machine, call: Call) -> Value:
    table = _table(call)
    return _with(table, text_of(call.get("value") or Data()), column_of(table, call.get("key") or Data()))


def select_columns(machine: Machine, call: Call) -> Value:
    table = _table(call)
    chosen = [column_of(table, each) for each in leaves(*call.arguments)]
    names = [each.layout.column for each in chosen]
    if len(chosen) == 1 and (chosen[0].role != "rows" or names[0] not in ("", "*")):
        return chosen[0]
    if all(names) and "*" not in names:
        table = table.but(layout=table.layout._replace(special=_only_tests(table)))
    for name, each in zip(names, chosen, strict=True):
        is_copied = each.role != "rows" or each.stratum.thinned or each.rows.resamplings != table.rows.resamplings
        table = _with(table, name, each) if is_copied else table
        table = table.but(layout=table.layout._replace(made_from={**table.layout.made_from, **each.layout.made_from}))
    return table


def select_texts(machine: Machine, call: Call) -> Value:
    """Each column is written in SQL."""
    table = before = _table(call)
    for written in map(text_of, leaves(*call.arguments)):
        body, name = sql.without_alias(written)
        made = sql.expression(machine, before, body, call.place)
        table = _with(table, name, made) if name else table
    return table


def _only_tests(table: Data) -> dict[Hashable, Data]:
    return {name: each for name, each in table.layout.special.items() if name == sql.KEPT_BY}


def keep_rows(machine: Machine, call: Call) -> Value:
    table, test = _table(call), call.first
    if is_text(test):
        test = sql.expression(machine, table, constant(test), call.place)
    elif isinstance(test, Function | Partial):
        test = machine.call(test, call.with_arguments(table))
        for predicted in predictions_in(table)[:1] if not as_data(test).origin.prediction else ():
            by_hand(machine, call.place, "other", predicted)  # it may read them by their position
    mask = column_of(table, test)
    if mask.role == "rows":  # a column of booleans
        mask = mask.of_stratum(mask.layout.column or None)
    return sql.kept_rows(machine, without_siblings(table) if "counter" in mask.traits else table, mask, call.place)


def count(machine: Machine, call: Call) -> Value:
    table = call.data()
    if test := table.layout.special.get(sql.KEPT_BY):
        if test.role == "hits":
            return by_hand(machine, call.place, "accuracy", test)
        return number(test)
    return reductions.length(machine, call)


def summarise(machine: Machine, call: Call) -> Value:
    table = _table(call)
    return number(*(column_of(table, each) for each in leaves(*call.arguments)))


def group(machine: Machine, call: Call) -> Value:
    table = _table(call)
    keys = [column_of(table, each) for each in leaves(*call.arguments)]
    for key in keys:
        if key.layout.column and not key.is_predicted:
            machine.record(LabelColumn(key.layout.column, is_certain=False))
    return Handle(call.type, Store({"table": table, "keys": Seq(keys)}))


def _grouped(call: Call) -> tuple[Data, list[Data]]:
    fields = call.receiver.fields if isinstance(call.receiver, Handle) else Store()
    return as_data(fields.get("table")), data_in(fields.get("keys", Seq()))


def pivot(machine: Machine, call: Call) -> Value:
    table, keys = _grouped(call)
    return Handle(call.type, Store({"table": table, "keys": Seq([*keys, column_of(table, call.first)])}))


def aggregate(machine: Machine, call: Call) -> Value:
    """A new table, with a row for each group. Predictions against any other column show how each class fares."""
    table, keys = _grouped(call)
    values = [column_of(table, each) for each in leaves(*call.arguments)]
    results = [each for each in (*keys, *values) if each.is_predicted or each.role == "hits" or each.origin.measures]
    if sql.KEPT_BY in table.layout.special:
        results.append(table.layout.special[sql.KEPT_BY])
    if results and any(key.role in ("rows", "mask") for key in keys):
        by_hand(machine, call.place, "rare", results[0])
    return _row_for_each_group(values) if keys else number(*values)


def _row_for_each_group(values: Sequence[Data]) -> Data:
    means = [each.origin.statistic for each in values if each.origin.statistic]
    statistic = replace(means[0], columns=frozenset().union(*(each.columns for each in means))) if means else None
    return Data(traits=["table"], origin=Origin(statistic=statistic))


def of_each_group(machine: Machine, call: Call) -> Value:
    """For a table that is itself grouped."""
    return _row_for_each_group(data_in(*call.values[1:]))


def cross_table(machine: Machine, call: Call) -> Value:
    call.receiver, call.arguments = group(machine, call), ()
    return aggregate(machine, call)


def as_mapping(machine: Machine, call: Call) -> Value:
    """A table of keys and values."""
    held = [each for each in call.data().layout.special.values() if each.quantity.share is not None]
    return Dict({varying(): held[-1] if held else varying()})


class Join(NamedTuple):
    removing: tuple[str, ...]  # the kinds of join that keep the rows without a match
    matching: tuple[str, ...]  # and those that keep only the rows with one

    def __call__(self, machine: Machine, call: Call) -> Value:
        if call.option("how") in self.removing:
            return without(machine, call)
        joined, other = as_data(frames.Merge("inner")(machine, call)), call.data("other")
        special = {**other.layout.special, **joined.layout.special}
        if call.option("how", "inner") in self.matching:
            joined = joined.marked(other.rows.resamplings)
        return joined.but(layout=joined.layout._replace(special=special))


def union(machine: Machine, call: Call) -> Value:
    """More rows of the same class are still that class, repeated."""
    one, other, *_ = map(as_data, [*call.values, Data(), Data()])
    is_one_class = one.is_stratum and one.stratum[:2] == other.stratum[:2] and one.stratum.value is not None
    if is_one_class and (one.rows.same_as(other.rows) or one.stratum.thinned or other.stratum.thinned):
        return thin(other if other.stratum.thinned else one, call.place, "copies of one class")
    return stack(machine, [one, other], call.place)


def without(machine: Machine, call: Call) -> Value:
    return selection.remove(machine, _table(call), call.data("other"), call.place)


def pair_up(machine: Machine, call: Call) -> Value:
    return _record([call.data(), call.data("other")])


def _record(cells: list[Data]) -> Data:
    made = side_by_side(cells)
    special = dict(made.layout.special.items())
    special.update((i, each.as_column()) for i, each in enumerate(cells) if each.is_predicted)
    return made.but(role="rows", layout=Layout(special=special), origin=Origin()).having("table")


def map_rows(machine: Machine, call: Call) -> Value:
    table = _table(call)
    if not isinstance(call.first, Function | Partial):
        return table
    result = machine.call(call.first, call.with_arguments(table))
    cells = [each for each in data_in(result) if each.role != "number" and each.is_known]
    if not any(each.is_predicted or each.role == "hits" for each in cells):
        return table
    return cells[0] if isinstance(result, Data) else _record(cells)


def rename_all(machine: Machine, call: Call) -> Value:
    """Columns that were known by their positions get names."""
    table, names = _table(call), [constant(each) for each in leaves(call.get("columns") or Seq(call.arguments))]
    special = table.layout.special
    named = {name: special[i] for i, name in enumerate(names) if i in special}
    return table.but(layout=table.layout._replace(special={**special, **named}))
