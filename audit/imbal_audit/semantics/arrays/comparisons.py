"""Comparisons, which decide branches, cut scores into labels, and tell classes apart."""

from typing import NamedTuple

from imbal_audit.domain.data import Comparison, Data, Layout, Quantity, Stratum, as_data, data_in, number
from imbal_audit.domain.events import LabelColumn
from imbal_audit.domain.objects import Estimator
from imbal_audit.domain.rows import Resampling
from imbal_audit.domain.trace import Condition, Place, Probe
from imbal_audit.domain.values import Const, Dict, Seq, Value, constant
from imbal_audit.interpret import operators
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.containers import key_of
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.operators import ORDER
from imbal_audit.semantics.arrays.columns import column_names
from imbal_audit.semantics.arrays.formulas import Formula, deferred
from imbal_audit.semantics.arrays.stacking import resampled_by_hand
from imbal_audit.semantics.arrays.statistics import applied, bins, of_one_class
from imbal_audit.semantics.scoring.choices import cap, is_a_floor
from imbal_audit.semantics.scoring.measures import note_meeting
from imbal_audit.semantics.unknown import unknown_call
from imbal_audit.syntax.nodes import Compare, Constant, Spanned

_MIRRORED = {
    "Equal": "Equal",
    "NotEqual": "NotEqual",
    "LessThan": "GreaterThan",
    "LessThanEqual": "GreaterThanEqual",
    "GreaterThan": "LessThan",
    "GreaterThanEqual": "LessThanEqual",
}


def compare(machine: Machine, operator: str, left: Value, right: Value, node: Spanned) -> Value:
    if (known := operators.compare(machine, operator, left, right)) is not None:
        return Const(known)
    if operator in ("In", "NotIn") and type(right) is Dict and type(right.entries.get(key_of(left))) is Estimator:
        return Data(role="number", condition=Condition(Probe(), bool, operator == "In"))  # was a model kept for later?
    if type(left) is Formula or type(right) is Formula:
        return deferred(lambda one, other: compare(machine, operator, one, other, node), left, right)
    if operator in _MIRRORED and _is_about(right, left, operator):
        operator, left, right = _MIRRORED[operator], right, left
    if isinstance(left, Data) and left.layout.column and constant(right) in (0, 1, -1):
        machine.record(LabelColumn(left.layout.column, is_certain=False))
    if operator in ORDER:
        note_meeting(machine, machine.place(node), left, right)
    is_elementwise = operator in ORDER or operator in ("Equal", "NotEqual")
    result = compared(operator, left, right, machine.place(node)) if is_elementwise else _among(right)
    if operator in ORDER and (pending := _chance_by_column(left, right, machine.place(node))):
        return resampled_by_hand(machine, Data(pending.input, "mask"), pending)
    if operator in ("NotIn", "NotEqual") and result.role == "number":  # a name, if it is that of a column
        result = result.but(layout=Layout(dropped=column_names(right)))
    is_literal = isinstance(node, Compare) and Constant in (type(node.left), type(node.right))
    comparison = result.comparison._replace(is_to_a_literal=True) if is_literal else None
    return result.but(comparison=comparison, condition=operators.tested(operator, left, right))


def _among(names: Value) -> Data:
    """Whether a name is among them depends on whatever chose them."""
    return number().marked(mark for each in data_in(names) if each.role == "number" for mark in each.rows.marks)


def _is_about(right: Value, left: Value, operator: str) -> bool:
    """As in `1 == y`, `share > rand(n)` and `truth == predicted`. The rest is written for the other order."""
    if not (isinstance(right, Data) and isinstance(left, Data)):
        return isinstance(right, Data) and isinstance(left, Const)
    if operator in ORDER:
        return "random" in right.traits - left.traits
    return right.is_predicted and not left.is_predicted


def _chance_by_column(left: Value, right: Value, place: Place) -> Resampling | None:
    """`rand(n) < share`, where each row's share depends on one column."""
    if not (isinstance(left, Data) and isinstance(right, Data) and "random" in left.traits - right.traits):
        return None
    column = right.role in ("rows", "mask") and right.deciding_column
    return Resampling(place, "a random mask", right.rows, column=column, only_removes=True) if column else None


def toss(machine: Machine, call: Call) -> Value:
    """Ones, each with its own chance."""
    pending = _chance_by_column(Data(traits=["random"]), call.data("weights"), call.place)
    return resampled_by_hand(machine, Data(pending.input, "mask"), pending) if pending else Data(traits=["random"])


def compared(operator: str, left: Value, right: Value, place: Place) -> Data:
    one, other = (as_data(each) if isinstance(each, Data | Seq) else number() for each in (left, right))
    is_rising, is_settled = operator.startswith("Greater"), isinstance(right, Const) or other.role == "number"
    tested = one.layout.column or one.rows.sources, operator, key_of(right)
    is_settled &= one.role == "rows" and one is left and "random" not in one.traits
    made = Comparison(place, key=tested if is_settled else None, is_blind=is_settled and operator in ORDER)
    if operator == "Equal" and one.layout.column not in one.layout.made_from:
        made = made._replace(equated=one.layout.column)
    is_threshold = "varying" in other.traits or other.origin.choices
    if (other.weight > one.weight and not is_threshold) or (other.quantity.curve == "recall" != one.quantity.curve):
        one, other, is_rising = other, one, not is_rising
    if one.role == "number":
        is_reached = one.quantity.curve == "recall" and is_rising and operator in ORDER
        made = made._replace(bound=constant(right))
        quantity = Quantity(step=one.quantity.step or other.quantity.step, curve="reached" if is_reached else None)
        test = number(one, other, traits=["trade-off"] if is_a_floor(one, right) else [])
        return test.but(comparison=made, quantity=quantity).chosen_by(cap(place, left, right))
    one = one.but(layout=one.layout._replace(special={}), stratum=one.stratum._replace(thinned=None), comparison=made)
    one = one.having("mixed") if other.may_be_a_column and (other.is_known or operator in ORDER) else one
    if operator in ORDER:
        one = (one.having("swept") if "varying" in other.traits else one).chosen_by(other.origin.choices)
        if one.is_predicted:
            return one.but(role="labels", comparison=made._replace(bound=key_of(right)))
        return one.but(role="mask").of_stratum(one.layout.column or None if constant(right) in (0, 0.5, 1) else None)
    if one.is_predicted:
        is_aligned = other.is_known or "varying" not in other.traits or "varying" in one.traits
        one = one.having("inverted") if operator == "NotEqual" else one
        return one.but(role="hits" if other.role in ("rows", "mask") and is_aligned else "labels")
    # Telling one class from the rest makes a rare class out of balanced data.
    rows, stratum = one.rows.having("skewed").lacking("balanced"), Stratum(one.layout.column, key_of(right))
    return one.but(rows, "mask", stratum=stratum.opposite if operator == "NotEqual" else stratum)


class Operator(NamedTuple):
    """A function or method that does what an operator does."""

    operator: str

    def __call__(self, machine: Machine, call: Call) -> Value:
        return compared(self.operator, call.subject, call.get("other") or Const(0), call.place)


class Bins(NamedTuple):
    outer_edges: int = 0  # how many of the edges that it is given only close the first bin or the last

    def __call__(self, machine: Machine, call: Call) -> Value:
        data, edges = call.data(), call.get("size")
        if data.is_predicted and isinstance(edges, Seq) and edges.is_exact and len(edges.items) == self.outer_edges + 1:
            return compared("GreaterThan", data, edges.items[self.outer_edges // 2], call.place)
        return bins(machine, call)


def _are_classes(values: Value | None) -> bool:
    return isinstance(values, Seq) and all(type(each) is Const for each in values.items)


def is_in(machine: Machine, call: Call) -> Value:
    mask, other = compared("Equal", call.subject, number(), call.place), call.data("other")
    if mask.role == "number":
        names = column_names(call.get("other"))
        return mask.marked(_among(other).rows.marks).but(layout=Layout(kept=names) if names else None)
    mask = mask.but(comparison=mask.comparison._replace(equated=""))
    mask = mask.having("mixed") if data_in(call.get("other") or Data()) else mask
    if other.stratum.thinned:  # a sample of one class's ids
        return mask.but(stratum=other.stratum)
    may_be_ids = not (mask.stratum.column or "target" in mask.traits) and not _are_classes(call.get("other"))
    mask = mask.of_stratum(None) if may_be_ids else mask
    mask = applied(mask, [of_one_class(number(), other, call), other])
    return mask.marked(other.rows.resamplings).of_stratum(None) if other.is_known and other.role == "rows" else mask


class RowTest(NamedTuple):
    """Any other test of each row."""

    is_of_bounds: bool = False

    def __call__(self, machine: Machine, call: Call) -> Value:
        data = call.data()
        if not (data.is_known and data.role == "rows"):
            return unknown_call(machine, call)
        is_blind = self.is_of_bounds and "random" not in data.traits
        return data.but(role="mask", comparison=Comparison(call.place, is_blind=is_blind)).of_stratum(None)


def opposite(machine: Machine, call: Call) -> Value:
    return machine.unary("BitInvert", call.data())
