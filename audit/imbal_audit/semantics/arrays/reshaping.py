"""Calls that keep an array's rows, or join several arrays."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Literal, NamedTuple

from imbal_audit.domain.data import Data, Quantity, Trait, as_data, data_in, join_data, number, varying
from imbal_audit.domain.objects import MODEL, Function, Instance
from imbal_audit.domain.rows import Learned, Picked, Rows, RowTrait, new_sources
from imbal_audit.domain.values import Const, Seq, Value, constant, mapped
from imbal_audit.interpret.builtins import listing
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.indexing import by_position, named_part
from imbal_audit.semantics.arrays.parts import some_unknown_rows
from imbal_audit.semantics.arrays.selection import select
from imbal_audit.semantics.arrays.siblings import as_columns, gathered
from imbal_audit.semantics.arrays.stacking import side_by_side, stack
from imbal_audit.semantics.scoring.choices import choose, chosen
from imbal_audit.semantics.scoring.measures import read_with_care
from imbal_audit.semantics.unknown import summary, unknown_call


def is_across(call: Call) -> bool:
    return call.option("axis") in (1, -1, "columns", "horizontal")


def _rows_of(data_set: Instance) -> Data:
    """Of the project's own data set class. Unless its length is that of what it holds, it gives only some of that."""
    length = data_set.cls.find("__len__")
    counted = length.node.mentions if isinstance(length, Function) else data_set.attributes
    held = {
        data: name in counted
        for name, value in data_set.attributes.items()
        for data in data_in(value)
        if data.is_known and data.role != "number"
    }
    parts = [each for each in held if each.rows.parts]
    data = join_data([each for each in held if held[each]] or parts or [*held] or [Data(Rows(frozenset()))])
    data = data.marked(mark for each in held if each.rows.parts == data.rows.parts != () for mark in each.rows.marks)
    return data if parts or any(held.values()) else some_unknown_rows(data, data_set)


def _with_predictions(features: Data, columns: Iterable[Data]) -> Data:
    """A model's predictions for the rows that it learned from carry their labels."""
    return features.marked(
        Learned(training)
        for prediction in (each.origin.prediction for each in columns if each.is_predicted)
        for training in (prediction.trainings if prediction else ())
        if training.model.task and features.rows.lies_in(training.rows)
    )


def features_in(value: Value | None) -> Data:
    """The rows of whatever a model or a split is given."""
    if isinstance(value, Seq) and value.is_tuple and value.items:
        value = value.items[0]
    if isinstance(value, Instance):
        value = _rows_of(value)
    features = as_data(value)
    if features.layout.special and features.role == "rows" and (features.layout.dropped or features.layout.kept):
        held = (each for name, each in features.layout.special.items() if features.layout.holds(str(name)))
        features = _with_predictions(features, held)  # in a table that is cut down to features
    # What we took for a number is a table that was filled out of our sight.
    return Data(features.rows._replace(sources=new_sources())) if features.role == "number" else features


class Keep(NamedTuple):
    """The same rows, changed one by one."""

    trait: Trait | None = None
    row_trait: RowTrait | None = None
    rounds: bool = False

    def __call__(self, machine: Machine, call: Call) -> Value:
        subject = call.subject
        if isinstance(subject, Const):
            return subject
        if isinstance(subject, Seq) and not data_in(subject):
            return varying()
        data = as_data(gathered(machine, subject, call.place))
        if data.member(MODEL):  # moved to a device
            return data
        if call.receiver and not data.is_known and len(data_in(*call.values)) > 2:  # no array's method after all
            call.receiver = None
            return unknown_call(machine, call)
        if (
            self.rounds
            and data.role in ("scores", "output")
            and all(constant(each) == 0 for each in call.values[1:])  # digits
            and "rescaled" not in data.traits
        ):
            return data.but(role="labels")
        if data.role == "groups":  # a value for each row, by its group
            return data.but(role="rows").named(data.stratum.column or "").of_stratum(None).having("by class")
        traits = data.traits | {self.trait} if self.trait and data.role == "rows" else None
        return data.but(data.rows.having(self.row_trait) if self.row_trait else None, traits=traits)


keep = Keep()


def within_rows(machine: Machine, call: Call) -> Value:
    """Along any axis but the first, the rows stay."""
    return call.data().with_some_columns() if call.option("axis") else summary(machine, call)


def keep_each(machine: Machine, call: Call) -> Value:
    return Seq(as_data(each).but() for each in call.arguments) if len(call.arguments) > 1 else keep(machine, call)


def named_values(machine: Machine, call: Call) -> Value:
    """The name may be left out. Only that of predictions matters, since a table holds those apart."""
    made, name = keep(machine, call.with_arguments(call.get("value") or call.first)), call.option("name")
    if not (isinstance(made, Data) and made.is_predicted and isinstance(name, str)):
        return made
    return made.but(layout=made.layout._replace(column=name, kept=frozenset([name])))


def align(machine: Machine, call: Call) -> Value:
    """Two tables get the same columns, or the same rows."""
    pair = call.data(), call.data("other")
    if not (is_across(call) or pair[0].rows.same_as(pair[1].rows)):
        return unknown_call(machine, call)
    return Seq([each.with_some_columns() if is_across(call) else each.but() for each in pair], is_tuple=True)


def view(machine: Machine, call: Call) -> Value:
    return call.data().but()


def values(machine: Machine, call: Call) -> Value:
    return by_position(call.data()).having("bare")


def as_a_set(machine: Machine, call: Call) -> Value:
    made = listing(machine, call)
    return made.having("set") if isinstance(made, Data) else made


def transpose(machine: Machine, call: Call) -> Value:
    data = call.data()
    for table in data.origin.measures[-1:] if data.role == "number" else ():
        read_with_care(table)
    return data.but(traits=data.traits ^ {"transposed"})


def row_labels(machine: Machine, call: Call) -> Value:
    return call.data().lacking("table").named("")


def renumber(machine: Machine, call: Call) -> Value:
    """Its labels then no longer name its rows in the table that they came from."""
    table = Keep("table")(machine, call)
    if isinstance(table, Data) and table.rows.parts:
        table.members["index"] = as_data(row_labels(machine, call)).having("renumbered")
    return table


def wrapped_rows(machine: Machine, call: Call) -> Value:
    """An attribute of a loader or a subset, whose name any other object may have too."""
    data = call.data()
    if not data.is_known:
        return named_part(machine, call)
    is_a_subset = "batches" not in data.traits and data.rows.parts and data.rows.parts[-1].split.is_random
    return data.but(data.rows._replace(parts=data.rows.parts[:-1]) if is_a_subset else None)


def network_output(machine: Machine, call: Call) -> Value:
    """The same for an attribute of predictions."""
    data = call.data()
    return data if data.is_predicted or "called" in data.traits else named_part(machine, call)


def backwards(machine: Machine, call: Call) -> Value:
    def unordered(value: Value) -> Value:
        is_ordered = isinstance(value, Data) and value.quantity.curve not in (None, "precision")
        return as_data(value).but(quantity=Quantity()) if is_ordered else value

    return mapped(call.subject, unordered)


def _dropped_from_all(tables: Sequence[Data]) -> frozenset[Hashable] | None:
    """Side by side they hold what the first does, and any of its source's columns that another brings back."""
    first = tables[0]
    if first.layout.dropped is None or first.layout.kept is not None or "table" not in first.traits:
        return None
    unchanged = (each for each in tables[1:] if each.traits.isdisjoint(["mixed", "lagged", "by class", "running"]))
    return first.layout.dropped - {
        each.layout.column for each in unchanged if each.rows.same_as(first.rows) and each.role == "rows"
    }


class Concatenate(NamedTuple):
    """The operands are a list, or the subject and one other."""

    direction: Literal["by axis", "across", "flat or across"] = "by axis"
    adds_an_axis: bool = False  # along which the operands stay apart

    def __call__(self, machine: Machine, call: Call) -> Value:
        members = data_in(gathered(machine, call.subject, call.place), call.get("other") or Seq())
        if all(each.role == "number" for each in members):
            is_gathered = isinstance(call.subject, Seq) and not call.subject.is_exact and not is_across(call)
            if is_gathered and not any(each.origin.measures or each.layout.special for each in members):
                return Data()  # arrays that were filled out of our sight
            return number(*members).but(layout=members[-1].layout if members else None)
        # Vectors are laid end to end, and classes are never columns.
        is_flat = self.direction == "flat or across" and any(each.is_stratum for each in members)
        if is_across(call) or (self.direction != "by axis" and not is_flat):
            are_blocks = isinstance(call.subject, Seq) and not (call.subject.is_exact or self.adds_an_axis)
            table = side_by_side([*map(as_columns, members)] if are_blocks else members)
            are_features = self.direction != "by axis" and table.role == "rows" and bool(members[0].layout.dropped)
            table = _with_predictions(table, members) if are_features else table
            return table.but(layout=table.layout._replace(dropped=_dropped_from_all(members)))
        return stack(machine, members, call.place)


def where(machine: Machine, call: Call) -> Value:
    """`where(test, a, b)`, or with a test alone the positions at which it holds."""
    test = call.data()
    if call.receiver and len(call.values) == 2 and not test.layout.column and as_data(call.first).role == "mask":
        return select(machine, test, call.first, call.place)  # a table's other rows are blank, and about to be dropped
    if len(call.values) == 1:
        return Seq([positions(machine, call)], is_tuple=True)
    if not call.receiver and (
        kept := [each for each in call.values[1:] if isinstance(each, Data) and each.role != "number"]
    ):
        joined = join_data(kept)
        are_arrays = all(isinstance(each, Data) for each in call.values[1:])
        is_patched = are_arrays and joined.is_predicted and not test.is_predicted  # as fold by fold
        return joined.but(joined.rows.having(Picked(test)) if is_patched else None)
    return number(*call.values) if test.role == "number" else test.but()


def positions(machine: Machine, call: Call) -> Value:
    test = call.data()
    if test.role == "rows" and test.layout.column:  # of zeros and ones
        test = test.as_mask()
    if test.role != "number":
        rows = test.rows.lacking("skewed")  # one class against the rest is skewed as labels, and not as positions
        return select(machine, test.but(rows, "rows").lacking("table").of_stratum(None), test, call.place)
    found = test.but(quantity=Quantity(curve="reached at" if test.quantity.curve == "reached" else None))
    return chosen(found, choose(machine, call.place, test))
