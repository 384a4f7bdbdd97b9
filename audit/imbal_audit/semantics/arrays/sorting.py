"""Rows that a loop puts into lists one at a time, by their class or by another test."""

from imbal_audit.domain.data import Comparison, Data, Stratum, data_in
from imbal_audit.domain.rows import Resampling
from imbal_audit.domain.trace import Condition, Conditions, Place, Turn
from imbal_audit.domain.values import Seq, Value, mapped
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.parts import some_rows, some_unknown_rows
from imbal_audit.semantics.arrays.stacking import resampled_by_hand


def _tested_class(conditions: Conditions) -> Stratum | None:
    """That of `if label == 1:`, or of its `else`."""
    while conditions:
        (label, value, holds), conditions = conditions
        is_a_label = isinstance(label, Data) and label.role == "rows" and (label.is_known or "varying" in label.traits)
        if isinstance(label, Data) and is_a_label and type(value) in (int, str) and (holds or value in (0, 1)):
            return Stratum(label.layout.column, value if holds else ("not", value))
    return None


def _by_class_and_chance(conditions: Conditions, row: Data) -> Resampling | None:
    """That of `if label == 0 and random() > 0.1: continue`, or of its opposite with `or`."""
    while conditions:
        (test, _, holds), conditions = conditions
        if isinstance(test, Data) and test.role == "mask":
            drawn = [each for each in test.rows.resamplings if each not in row.rows.marks]
            if found := next(iter(drawn), None) if holds else test.stratum.thinned:
                return found
    return None


def by_class(machine: Machine, row: Value, into: Seq, place: Place) -> Value:
    """A row that is listed only if it is of one class. In a list that has it already, it is one more copy."""
    if not (isinstance(row, Data) and row.role == "rows" and machine.turns) or row.is_stratum:
        return row
    if kept := _by_class_and_chance(place.conditions, row):
        return resampled_by_hand(machine, row, kept)
    if (stratum := _tested_class(place.conditions)) is None:
        return row
    if any(each.rows.sources & row.rows.sources and not each.is_stratum for each in data_in(into)):
        copies = Resampling(place, "more copies of one class", row.rows, column=stratum.column)
        return resampled_by_hand(machine, row.lacking("perturbed"), copies)
    return row.but(stratum=stratum._replace(is_synthetic="perturbed" in row.traits))


def _test_of_this_turn(conditions: Conditions, turn: Turn) -> Condition | None:
    """The innermost one whose answer may differ from turn to turn."""
    while conditions and conditions is not turn.conditions:
        test, conditions = conditions
        if isinstance(test.subject, Data) and (test.subject.born > turn.began or "varying" in test.subject.traits):
            return test
    return None


def by_test(machine: Machine, row: Value, into: Seq, place: Place) -> Value:
    """A row that is listed only if it passes a test. The list then holds some of the rows, unless it has the rest."""
    test = _test_of_this_turn(place.conditions, turn := machine.turns[-1]) if machine.turns else None
    if test is None:
        return row
    listed = [each.rows for each in data_in(into)]

    def passed(leaf: Value) -> Value:
        if isinstance(leaf, Data) and "counter" in leaf.traits:  # some of the positions
            return leaf.but(comparison=Comparison(place))
        if not isinstance(leaf, Data) or leaf.role != "rows" or leaf.is_stratum or leaf.stratum.thinned:
            return leaf
        is_a_fold = any(part.born > turn.began and not part.is_manual for part in leaf.rows.parts)
        if is_a_fold or any(each.sources & leaf.rows.sources for each in listed):
            return leaf
        # A part would make it an array for certain, and it may as well be the name of a column.
        return some_rows(machine, leaf, test, place) if leaf.is_known else some_unknown_rows(leaf, test)

    return mapped(row, passed) if type(row) is Data or (type(row) is Seq and row.is_tuple) else row
