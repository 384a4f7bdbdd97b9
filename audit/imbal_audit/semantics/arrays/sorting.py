"""Rows that a loop puts into lists one at a time, by their class or by another test."""

from collections.abc import Hashable, Mapping

from imbal_audit.domain.data import NO_ORIGIN, Comparison, Data, Stratum, data_in
from imbal_audit.domain.rows import Resampling
from imbal_audit.domain.trace import Condition, Conditions, Place, Turn
from imbal_audit.domain.values import Seq, Value, mapped
from imbal_audit.interpret.containers import note_left_out
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.parts import manual_side, some_rows, some_unknown_rows
from imbal_audit.semantics.arrays.stacking import resampled_by_hand, thin
from imbal_audit.semantics.scoring.measures import by_hand


def tested_class(conditions: Conditions, record: Data | None = None) -> tuple[Data, Stratum] | None:
    """The label and the class of `if label == 1:`, or of its `else`."""
    while conditions:
        (label, value, holds), conditions = conditions
        if not (isinstance(label, Data) and label.role == "rows" and type(value) in (int, str)):
            continue
        is_of_a_row = label.is_known or "varying" in label.traits or (record and record.member(label.layout.column))
        if is_of_a_row and (holds or value in (0, 1)):
            return label, Stratum(label.layout.column, value if holds else ("not", value))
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


def _is_a_position(number: Data) -> bool:
    """A loop's own count."""
    return number.role == "number" and "varying" in number.traits and number.origin is NO_ORIGIN


def by_class(machine: Machine, row: Value, into: Seq, place: Place) -> Value:
    """A row that is listed only if it is of one class. In a list that has it already, it is one more copy."""
    if type(row) is Seq and row.is_tuple and row.is_exact and machine.turns:  # features with their label
        return Seq((by_class(machine, each, Seq(), place) for each in row.items), is_tuple=True, is_exact=True)
    if not (isinstance(row, Data) and machine.turns) or row.is_stratum:
        return row
    if row.role == "labels" and tested_class(place.conditions):
        by_hand(machine, place, "rare", row)
    if _is_a_position(row) and (tested := tested_class(place.conditions)) and tested[0].is_known:
        row = Data(tested[0].rows)
    if row.role != "rows":
        return row
    if kept := _by_class_and_chance(place.conditions, row):
        return resampled_by_hand(machine, row, kept)
    if (tested := tested_class(place.conditions, row)) is None:
        return row
    stratum = tested[1]
    if any(each.rows.sources & row.rows.sources and not each.is_stratum for each in data_in(into)):
        copies = Resampling(place, "more copies of one class", row.rows, column=stratum.column)
        return resampled_by_hand(machine, row.lacking("perturbed"), copies)
    if row.is_known and stratum.column and isinstance(stratum.value, str):  # the column may name the part
        row = some_rows(machine, row, (stratum.column, "Equal", stratum.value), place)
        row.rows.parts[-1].is_class = True
    return _capped(machine, row.but(stratum=stratum._replace(is_synthetic="perturbed" in row.traits)), place)


def _capped(machine: Machine, row: Data, place: Place) -> Data:
    """A class is thinned by `if label == 0 and taken < most:`. It is only split if the other rows are listed too."""
    test = _test_of_this_turn(place.conditions, machine.turns[-1])
    if not (test and isinstance(count := test.subject, Data) and count.comparison.place and count.quantity.step):
        return row
    rest = manual_side(machine, row.rows, test._replace(holds=not test.holds), place)
    taken = some_rows(machine, row, test, place)
    taken.rows.parts[-1].uses.add("read")
    return thin(taken, place, "a cap on one class", left_out=[(rest, "read")], only_removes=True)


def sort_by_keys(machine: Machine, lists: Mapping[Hashable, Value]) -> None:
    """What a loop has filed under each row's value in a column is the rows with one value there."""
    for key, filed in lists.items():
        if not (type(key) is Data and type(filed) is Seq and key.role == "rows" and key.is_known):
            continue
        if "varying" in key.traits and (key.layout.column or "target" in key.traits) and data_in(filed):
            machine.set_items(filed, [_filed_under(key, each) for each in filed.items])


def _filed_under(key: Data, row: Value) -> Value:
    if not isinstance(row, Data) or row.is_stratum:
        return row
    row = Data(key.rows) if _is_a_position(row) else row
    return row.but(stratum=Stratum(key.layout.column, key)) if row.role == "rows" else row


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
    note_left_out(machine, [row])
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
