"""Statistics made by hand, and the rows that they are applied to."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import NamedTuple

from imbal_audit.domain.data import (
    ALL_STRATA,
    EACH_COUNT,
    EACH_VALUE,
    Comparison,
    Data,
    Quantity,
    as_data,
    data_in,
    leader_of,
    number,
    varying,
)
from imbal_audit.domain.events import Choice, Measure
from imbal_audit.domain.objects import External, Function
from imbal_audit.domain.rows import LABELS, Derived, Rows, Statistic
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import Const, Dict, Seq, Value, constant, is_text, leaves
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.names import assign
from imbal_audit.semantics.arrays.stacking import whole_of
from imbal_audit.semantics.scoring.measures import is_the_truth, note_breakdown, note_sum
from imbal_audit.semantics.unknown import summary, tally
from imbal_audit.syntax.nodes import Attribute, Subscript

_COUNTS = ("count", "size", "nunique", "builtins.len")  # of rows, whatever their values


def _only_counts(how: Value | None) -> bool:
    names = [each.dotted if isinstance(each, External) else constant(each) for each in leaves(how)] if how else []
    return bool(names) and all(name in _COUNTS for name in names)


def columns_of(*inputs: Data) -> frozenset[Hashable]:
    names = [LABELS if "target" in each.traits else each.layout.column for each in inputs]
    return frozenset(filter(None, [*names, *(each.stratum.column for each in inputs)]))


def _carrying(result: Data, statistic: Statistic | None) -> Data:
    return result.but(origin=result.origin._replace(statistic=statistic))


def as_statistic(result: Data, call: Call, relates_columns: bool = False) -> Data:
    """`result` summarises the call's subject."""
    data = call.data()
    if "running" in data.traits and ("lagged" in data.traits or not data.layout.column):  # of a rolling window
        return data.but()
    if data.role not in ("rows", "groups") or not data.is_known or "varying" in data.traits:
        return result
    statistic = Statistic(
        call.place, call.name, data.rows, columns_of(data, *data_in(*call.arguments)), relates_columns
    )
    is_a_table = data.role == "groups" and not data.layout.column
    return _carrying(Data(traits=["table"]) if is_a_table else result, statistic)


def of_column(values: Data, name: str) -> Data:
    """A column of a table of statistics says something about that column."""
    if (statistic := values.origin.statistic) is None:
        return values
    if name not in statistic.outputs:
        return _carrying(values, replace(statistic, columns=statistic.columns | {name}))
    groups, source = statistic.columns.difference(statistic.outputs.values()), statistic.outputs[name]
    return _carrying(values, replace(statistic, columns=groups | {source} if source else frozenset(), outputs={}))


def of_columns(values: Data, names: frozenset[Hashable]) -> Data:
    """Some columns of a table of several statistics say nothing of the others."""
    statistic = values.origin.statistic
    if statistic is None or names.isdisjoint(statistic.outputs):
        return values
    outputs = {name: source for name, source in statistic.outputs.items() if name in names}
    left_out = set(statistic.outputs.values()).difference(outputs.values())
    return _carrying(values, replace(statistic, columns=statistic.columns - left_out, outputs=outputs))


def applied(data: Data, inputs: Iterable[Value], chooses_columns: bool = False) -> Data:
    """`data`, after the statistics among `inputs` were used on it."""
    found = [each.origin.statistic for each in data_in(*inputs) if each.origin.statistic]
    used = [
        each
        for each in found
        if each.rows.sources & data.rows.sources
        and (each.relates_columns == chooses_columns or (chooses_columns and each.columns))
    ]
    own = frozenset([data.layout.column])  # a column that is scaled by its own statistic tells nothing of another
    return data.marked(Derived(each, own if each.columns == own else frozenset()) for each in used) if used else data


def note_weights(call: Call) -> None:
    for statistic in call.data("weights").rows.causes(Statistic):
        statistic.has_another_use = True


def ranked(names: Data, ranking: Data) -> Data:
    """Names or positions of columns, in the order of what a model or a statistic says of each."""
    if not (ranking.role == names.role == "number" and ranking.ranks_columns):
        return names
    return _carrying(names.marked(ranking.rows.marks), ranking.origin.statistic or names.origin.statistic)


def _threshold_for_a_recall(machine: Machine, positives: Data, call: Call) -> Data:
    """A quantile of their scores is one, if it goes on to cut scores."""
    swept = Measure(call.place, "silent", call.name, predicted=positives.but(whole_of(positives)).as_operand())
    return summary(machine, call).chosen_by([Choice(call.place, machine.record(swept), "threshold", call.name)])


class Summarise(NamedTuple):
    relates_columns: bool = False

    def __call__(self, machine: Machine, call: Call) -> Value:
        if isinstance(call.subject, Seq):
            note_sum(machine, call.subject, call.place)
        scores = call.data()
        are_of_positives = scores.role == "scores" and scores.is_stratum and scores.stratum.value == 1
        if are_of_positives and is_the_truth(machine, scores, scores.stratum.column):
            return _threshold_for_a_recall(machine, scores, call)
        return as_statistic(summary(machine, call), call, self.relates_columns)


def significance(machine: Machine, call: Call) -> Value:
    """A test of a difference between two classes, or of one column against another."""
    samples = data_in(*call.arguments)
    if len(samples) == 1 and (counts := samples[0].origin.statistic) and len(counts.columns) > 0:  # a cross table
        return _carrying(summary(machine, call), replace(counts, relates_columns=True))
    if not any(each.is_known for each in samples):
        return summary(machine, call)
    columns = columns_of(*samples) | {LABELS for each in samples if each.stratum.column == ""}
    test = Statistic(call.place, call.name, whole_of(leader_of(samples)), columns, relates_columns=True)
    return _carrying(summary(machine, call), test)


def of_one_class(result: Data, data: Data, call: Call) -> Data:
    """Which values a class has, or how often, is a statistic of the label."""
    is_of_a_feature = (
        data.role == "rows" and data.stratum.column and data.layout.column not in ("", data.stratum.column)
    )
    statistic = Statistic(call.place, call.name, whole_of(data), columns_of(data))
    return _carrying(result, statistic) if is_of_a_feature and data.is_known else result


def frequencies(machine: Machine, call: Call) -> Value:
    counts = of_one_class(as_data(tally(machine, call)), call.data(), call)
    return counts.but(quantity=Quantity(of_value=EACH_VALUE if call.option("fraction") else EACH_COUNT))


def pairs(machine: Machine, call: Call) -> Value:
    """Of a key and its value."""
    are_shares = call.data().quantity.of_value == EACH_VALUE
    return Seq([Seq([varying(), call.data().having("varying")])]) if are_shares else summary(machine, call)


def table_of(machine: Machine, call: Call, rows: Rows, columns: frozenset[Hashable]) -> Data:
    """Of a statistic of these columns for each group."""
    return _carrying(summary(machine, call), Statistic(call.place, call.name, rows, columns))


def pivot(machine: Machine, call: Call) -> Value:
    for name in map(constant, filter(is_text, call.values)):
        note_breakdown(machine, call.place, call.data(), name)
    if _only_counts(call.get("function")) and not call.given("key"):
        return summary(machine, call)
    names = frozenset(name for each in leaves(call.get("columns") or Seq()) if (name := constant(each)))
    return table_of(machine, call, call.data().rows, names)


class Flags(NamedTuple):
    """For each value, whether it is missing or repeated. They may pick rows, and say nothing else of them."""

    are_gaps: bool = False

    def __call__(self, machine: Machine, call: Call) -> Value:
        key = (column, call.name) if (column := call.data().layout.column) else call.place.span
        flags = summary(machine, call).but(comparison=Comparison(call.place, key=key, is_blind=True))
        return flags.having("gaps") if self.are_gaps else flags


def filled_by_class(rows: Value, value: Value, place: Place) -> Value:
    """A constant that fills the gaps of one class tells that class, as the class's own median would."""
    if not (isinstance(value, Const) and isinstance(rows, Data) and "gaps" in rows.traits and rows.stratum.column):
        return value
    return _carrying(number(), Statistic(place, "a value for each class", rows.rows, frozenset([rows.stratum.column])))


def aggregate(machine: Machine, call: Call) -> Value:
    """Is told by name what to compute, and of which columns."""
    result, how = as_statistic(summary(machine, call), call), call.at(0)
    # For each output: its column, and what is computed of it.
    outputs = {name: (name, value) for name, value in how.entries.items()} if isinstance(how, Dict) else {}
    for name, (column, *functions) in zip(call.keywords, map(machine.items, call.keywords.values()), strict=True):
        outputs[name] = constant(column), Seq(functions)
    if isinstance(how, Seq) and call.data().layout.column:
        outputs = {constant(each): (call.data().layout.column, each) for each in how.items}
    for column, functions in outputs.values():
        if any(constant(each) in ("mean", "sum") for each in leaves(functions)):
            result = of_column(result, column)
    if (statistic := result.origin.statistic) is None or statistic.rows.is_one_class:
        return result  # even a count tells of a class if it is taken within one
    sources = {name: None if _only_counts(functions) else column for name, (column, functions) in outputs.items()}
    return _carrying(result, None if _only_counts(how) else replace(statistic, outputs=sources))


def fill(machine: Machine, call: Call) -> Value:
    """Puts its arguments into the rows."""
    if isinstance(data := call.subject, Data) and data.role == "rows":
        result = applied(data.having("table") if call.name == "fillna" else data.but(), call.values[1:])
        columns = (each.rows for each in data_in(*call.values[1:]) if each.role == "rows")
        result = result.marked(Derived(each) for rows in columns for each in rows.causes(Statistic))
        if call.option("inplace"):
            machine.update(data, result)
            written = call.node and call.node.function
            if data.layout.column and isinstance(written, Attribute) and isinstance(written.owner, Subscript):
                assign(machine, written.owner, result)  # the column is a view of its table
        return result
    return call.data().but() if data_in(data) else data


def bins(machine: Machine, call: Call) -> Value:
    """Edges that come from the rows themselves, if it is told only how many."""
    data = call.data()
    edges = as_statistic(data, call) if isinstance(call.option("size"), int) else call.data("size")
    return applied(data.but(), [edges])


def per_group(machine: Machine, call: Call) -> Value:
    """For each row, a statistic of its group."""
    data = call.data()
    if data.role != "groups":
        return data.but()
    rows = data.but(role="rows", stratum=ALL_STRATA).named(data.stratum.column or "").having("by class")
    made = as_data(machine.call(call.first, call.with_arguments(data))) if isinstance(call.first, Function) else None
    if made and "running" in made.traits:
        return made
    if _only_counts(call.first) or (made and made.quantity.counted and not made.quantity.share):
        return rows
    return rows.marked([Derived(Statistic(call.place, "a statistic of each group", data.rows, columns_of(data)))])
