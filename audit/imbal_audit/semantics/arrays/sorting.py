"""Rows that a loop puts into lists by their class, one at a time."""

from imbal_audit.domain.data import Data, Stratum, data_in
from imbal_audit.domain.rows import Resampling
from imbal_audit.domain.trace import Conditions, Place
from imbal_audit.domain.values import Seq, Value
from imbal_audit.interpret.machine import Machine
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
