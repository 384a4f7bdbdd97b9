"""Several rows that are made from one source: windows, and augmented copies."""

from collections.abc import Hashable

from imbal_audit.domain.data import NO_QUANTITY, Data, as_data, data_in
from imbal_audit.domain.rows import Derived, Siblings
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import NONE, Seq, Slice, Value, mapped
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.containers import key_of
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.sorting import by_class, by_test
from imbal_audit.semantics.arrays.stacking import stack


def with_siblings(data: Data, place: Place, name: str) -> Data:
    return data.marked([Derived(Siblings(place, name))])


def without_siblings(data: Data) -> Data:
    """Only one row of each group may be left."""
    return data.but(data.rows.one_of_each_source())


def is_a_window(machine: Machine, key: Slice) -> bool:
    """The slices of a loop overlap, or cut up one of many recordings."""
    if len(machine.turns) > 1 and "varying" in as_data(key.upper).traits:
        return True
    lower, upper = as_data(key.lower).quantity, as_data(key.upper).quantity
    width, step = upper.offset or lower.offset, lower.step
    if isinstance(width, int | float) and isinstance(step, int | float) and width != step:
        return width > step or len(machine.turns) > 1
    return width is not None and (len(machine.turns) > 1 or (step is not None and width != step))


def note_cut_in_time(machine: Machine, key: Value, place: Place) -> None:
    """`signal[:, start:end]`, for one of many recordings. Whatever this turn lists is a row made from that window."""
    bounds = (key.lower, key.upper) if isinstance(key, Slice) else (None,)
    if len(machine.turns) > 1 and all(isinstance(each, Data) and "varying" in each.traits for each in bounds):
        machine.window = Siblings(place, "windows", is_across=True)


def spaced_out(data: Data, step: Hashable) -> Data:
    """Windows no longer overlap once only one is kept for each window's width."""
    apart = {mark for mark, windows in data.rows.derived(Siblings).items() if _spans(step, windows.width)}
    return data.but(data.rows.without_marks(apart)) if apart else data


def _spans(step: Hashable, width: Hashable) -> bool:
    return step >= width if isinstance(step, int) and isinstance(width, int) else width is not None and step == width


def as_columns(block: Data) -> Data:
    """Cuts across a table that are put side by side again were blocks of its columns, and make no new rows."""
    cuts = {mark for mark, cut in block.rows.derived(Siblings).items() if cut.is_across}
    return block.but(block.rows.without_marks(cuts))


def collected(machine: Machine, value: Value, into: Seq, place: Place) -> Value:
    """One of many values that go into a list, and will be its rows."""
    value = by_test(machine, by_class(machine, value, into, place), into, place)
    earlier = {source for each in data_in(into) for source in each.rows.sources}

    def as_a_row(leaf: Value) -> Value:
        if not isinstance(leaf, Data):
            return leaf
        if "window" in leaf.traits and leaf.role == "rows":
            leaf = with_siblings(leaf, leaf.rows.parts[-1].split.place if leaf.rows.parts else place, "windows")
        elif machine.window and not leaf.is_predicted:
            leaf = leaf.marked([Derived(machine.window)])
        elif "perturbed" in leaf.traits and not leaf.is_stratum and leaf.rows.sources & earlier:
            leaf = with_siblings(leaf, place, "augmented copies")
        return leaf.but(leaf.rows.lacking("batch"), traits=leaf.traits - {"window"} | {"listed"})

    is_special = machine.window or any(
        "batch" in each.rows.traits or "perturbed" in each.traits or each.origin.measures for each in data_in(value)
    )
    return machine.guarded(mapped(value, as_a_row) if is_special else value)


def gathered(machine: Machine, values: Value, place: Place) -> Value:
    """A list becomes an array: of windows that a generator gave, or of a class that a loop capped and the others."""
    if type(values) is not Seq or values.is_exact:
        return values
    rows = data_in(values)
    if any("window" in each.traits for each in rows):
        return Seq(collected(machine, each, Seq(), place) for each in values.items)
    is_thinned = any(each.stratum.thinned and (rows[1:] or each.stratum.is_one_of_several) for each in rows)
    return stack(machine, rows, place) if is_thinned and len(rows) == len(values.items) else values


def windows(machine: Machine, call: Call) -> Value:
    width, step = (key_of(call.get(role) or NONE) for role in ("size", "step"))
    made = Siblings(call.place, "windows", width=width)
    return spaced_out(call.data().having("table").marked([Derived(made)]), step)


def perturb(machine: Machine, call: Call) -> Value:
    data = call.data()
    return data.having("perturbed").but(stratum=data.stratum._replace(is_synthetic=data.is_stratum))


def flip(machine: Machine, call: Call) -> Value:
    data = call.data()
    return data.but(quantity=NO_QUANTITY) if data.role == "number" else perturb(machine, call)
