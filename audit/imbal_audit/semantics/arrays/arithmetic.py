"""Arithmetic and logic on arrays and numbers."""

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

from imbal_audit.domain.data import NO_QUANTITY, Comparison, Data, Layout, as_data, data_in, number
from imbal_audit.domain.events import Measure, Role
from imbal_audit.domain.rows import Resampling
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import Const, Seq, Value, constant, is_text, mapped
from imbal_audit.interpret import operators
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays import counts
from imbal_audit.semantics.arrays.columns import note_filled
from imbal_audit.semantics.arrays.formulas import Formula, deferred
from imbal_audit.semantics.arrays.running import takes_own_row_away, without_own_row
from imbal_audit.semantics.arrays.selection import remove
from imbal_audit.semantics.arrays.stacking import resampled_by_hand, stack, thin
from imbal_audit.semantics.arrays.statistics import applied, fill
from imbal_audit.semantics.scoring.measures import by_hand, note_meeting, note_scaled_back, note_weights_by_hand
from imbal_audit.semantics.unknown import summary
from imbal_audit.syntax.nodes import Spanned


def binary(machine: Machine, operator: str, left: Value, right: Value, node: Spanned) -> Value:
    if type(left) is Formula or type(right) is Formula:
        return deferred(lambda one, other: binary(machine, operator, one, other, node), left, right)
    if operator == "Multiply" and type(left) is Seq and not data_in(left):
        note_filled(machine, right)
    if operator == "Add" and type(left) is type(right) is Seq and not (left.is_exact or right.is_exact):
        rows = data_in(left, right)
        if pending := next((each.stratum.thinned for each in rows if each.stratum.thinned), None):
            return stack(machine, rows, pending.place)
    if result := operators.binary(machine, operator, left, right, node):
        return result
    if operator == "Multiply" and isinstance(left, Seq):
        return Seq(mapped(item, partial(_repeated, machine.place(node))) for item in left.items)
    if operator == "Add" and isinstance(left, Seq) and isinstance(right, Data):  # a list gathers batches
        right = right.but(right.rows.lacking("batch"))
        if right.is_predicted and not left.items:
            return right
    if operator == "Subtract" and constant(left) == 1 and isinstance(right, Data) and "target" in right.traits:
        right = right.but(stratum=right.stratum._replace(value=0))  # which marks the negatives
    if isinstance(left, Const | Seq) and isinstance(right, Data):
        left, right = right.having("inverted") if operator == "Subtract" and right.origin.measures else right, left
    if not isinstance(left, Data):
        return number()
    if operator == "Add" and left.origin.statistic and not (is_text(right) or as_data(right).origin.statistic):
        left = left.having("lagged")  # if it is a key of its table, as the month is
    if isinstance(right, Const):
        note_scaled_back(left, operator, right.value)
        return _with_constant(left, operator, right.value)
    if isinstance(right, Seq) and left.role == "number" and not data_in(right):  # a few more names or numbers
        return number(left)
    return _combine(machine, operator, left, as_data(right), node)


def unary(machine: Machine, operator: str, value: Value) -> Value:
    if type(value) is Formula:
        return deferred(lambda one: unary(machine, operator, one), value)
    if result := operators.unary(machine, operator, value):
        return result
    if not isinstance(value, Data):
        return number()
    if operator == "BitInvert" and value.layout.column and value.role == "rows":  # a column of booleans
        return (mask := value.as_mask()).but(stratum=mask.stratum._replace(value=0))
    if operator == "BitInvert" and value.role == "number" and value.layout.kept and not value.layout.column:
        return value.but(layout=Layout(dropped=value.layout.kept))  # all columns but these
    comparison = Comparison(
        value.comparison.place,
        value if value.role == "mask" else None,
        value.comparison.key and (operator, value.comparison.key),
        is_blind=value.comparison.is_blind,
    )
    stratum = value.stratum.opposite if value.role == "mask" and operator in ("BitInvert", "Not") else None
    return _with_constant(value, operator, None).but(comparison=comparison, stratum=stratum)


def _repeated(place: Place, item: Value) -> Value:
    if isinstance(item, Data) and item.is_stratum:
        return thin(item, item.rows.parts[-1].split.place if item.rows.parts else place, "copies of one class")
    return item


def _with_constant(data: Data, operator: str, other: Hashable) -> Data:
    if quantity := counts.with_constant(data, operator, other):
        return data.but(quantity=quantity)
    if operator == "Modulo" and data.role == "rows":  # every tenth id is as good as a random tenth
        return data.having("random").named("")
    is_moved_far = operator == "Add" and isinstance(other, int | float) and other > 1
    if (is_moved_far or (operator in ("Multiply", "Divide") and other != 1)) and data.role in ("scores", "output"):
        return data.having("rescaled")
    quantity = NO_QUANTITY if data.quantity.curve in ("recall", "reached") else None
    return data.but(quantity=quantity)


def _of_masks(machine: Machine, operator: str, leader: Data, follower: Data, node: Spanned) -> Data | None:
    """Counts of outcomes, and undersampling by chance, which are both written with `&` or `|`."""
    is_truth = follower.is_stratum if follower.role == "mask" else operator == "Multiply" and follower.layout.column
    is_truth = is_truth or {leader.role, follower.role} == {"labels", "hits"}  # what was predicted, and whether rightly
    if operator in ("BitAnd", "And", "Multiply") and is_truth and leader.role in ("labels", "hits"):
        counted = by_hand(machine, follower.comparison.place or machine.place(node), "rare", leader)
        origin = counted.origin._replace(choices=leader.origin.choices)
        return leader.but(role="mask", origin=origin, stratum=leader.stratum._replace(value=follower.stratum.value))
    if operator == "BitOr" and leader.is_stratum and (sampled := leader.stratum.thinned or follower.stratum.thinned):
        whole = follower if leader.stratum.thinned else leader
        if whole.stratum.column and not whole.stratum.thinned:  # the draw may be among rows that pass another test
            sampled.column = whole.stratum.column
        return resampled_by_hand(machine, leader, sampled)
    by_class, chance = sorted((leader, follower), key=lambda each: "random" in each.traits)
    is_mixed = by_class.role == "mask" and by_class.is_stratum and "random" in chance.traits
    is_mixed &= (chance.rows.sources, chance.stratum.column) != (by_class.rows.sources, by_class.stratum.column)
    if not (is_mixed and (place := chance.comparison.place)):
        return None
    if operator in ("BitAnd", "And"):  # some rows of one class
        return thin(by_class.but(comparison=Comparison(place)), place, "a random mask", only_removes=True)
    pending = Resampling(place, "a random mask", by_class.rows, column=by_class.stratum.column, only_removes=True)
    return resampled_by_hand(machine, by_class, pending) if operator in ("BitOr", "Or") else None


def _combined_role(operator: str, leader: Data, follower: Data) -> Role:
    if operator.startswith("Bit") or operator in ("And", "Or"):
        return leader.role
    if not leader.is_predicted:
        return "rows" if leader.role == "mask" and operator == "Add" else leader.role
    # A sum of predictions is a score. A residual is neither score nor label.
    return "scores" if follower.is_predicted or follower.role == "number" else "rows"


def _combine(machine: Machine, operator: str, left: Data, right: Data, node: Spanned) -> Data:
    if (
        operator == "Add"
        and left.role == right.role == "rows"
        and (pending := left.stratum.thinned or right.stratum.thinned)
    ):
        return stack(machine, (left, right), pending.place)
    are_positions = right.role == "rows" and (right.rows.parts or "random" in right.traits)
    if operator == "Subtract" and "set" in left.traits and are_positions:
        return remove(machine, left.but(role="rows"), right, machine.place(node))
    if operator == "MatrixMultiply" and left.role == right.role == "rows" and left.rows.sources & right.rows.sources:
        for each in (left, right):  # a kernel, which has rows on both its axes
            each.rows.use("computed")
        return Data()
    leader, follower = (right, left) if right.weight > left.weight else (left, right)
    if operator == "Multiply" and leader.origin.prediction:
        note_weights_by_hand(machine, machine.place(node), follower, leader)
    if follower.role != "number" and (special := _of_masks(machine, operator, leader, follower, node)):
        return special
    if leader.role == "labels" and operator != "Subtract":  # a difference may only count the errors
        note_meeting(machine, machine.place(node), leader, follower)
    if operator == "MatrixMultiply":  # a model from scratch
        leader.rows.use("computed")
    elif (
        operator == "Subtract" and leader.role in ("scores", "output") and follower.role == "rows" and follower.is_known
    ):
        machine.record(Measure(machine.place(node), "regression", "residuals"))
    stratum = leader.stratum
    if leader.role == "mask" and not leader.is_stratum:
        stratum = stratum._replace(column=follower.stratum.column)
    if follower.stratum.is_synthetic or ("random" in follower.traits and leader.is_stratum):
        stratum = stratum._replace(is_synthetic=True)
    traits = leader.traits - {"counter"} | follower.traits & {"varying", "gaps", "trade-off"}
    traits |= {"mixed"} if follower.may_be_a_column or follower.comparison.place else set()
    traits |= follower.traits & {"random"} if leader.role == "mask" and "Or" in operator else set()
    traits |= {"trade-off"} if counts.is_a_trade_off(left, right) else set()
    are_statistics = left.origin.statistic and right.origin.statistic
    joins_origins = leader.role == "number" or follower.origin.measures or follower.origin.choices or are_statistics
    keys = left.comparison.key, operator, right.comparison.key
    result = leader.but(
        leader.rows.marked(follower.rows.marks) if follower.role != "number" else None,
        _combined_role(operator, leader, follower),
        traits | {"perturbed"} if "random" in follower.traits and leader.role == "rows" else traits,
        origin=leader.origin.join((left.origin, right.origin)) if joins_origins else None,
        stratum=stratum,
        comparison=leader.comparison._replace(
            equated="" if "Or" in operator else left.comparison.equated or right.comparison.equated,
            key=keys if all(keys) else None,
            is_blind=left.comparison.is_blind and right.comparison.is_blind,
        ),
        quantity=counts.combined(operator, left, right, leader.role == "number"),
    )
    if operator == "Subtract" and result.rows.marks and takes_own_row_away(left, right):
        result = without_own_row(result)
    return applied(result, [follower]) if result.role == "rows" else result


class Calculate(NamedTuple):
    """A function or method that does what an operator does, or the like."""

    operator: str

    def __call__(self, machine: Machine, call: Call) -> Value:
        left, right = (as_data(each) if isinstance(each, Seq) else each for each in (call.subject, call.get("other")))
        return binary(machine, self.operator, left or Data(), right or Data(), call.place.span)


def bound(machine: Machine, call: Call) -> Value:
    """The greater or lesser of each two values. That of two counts is no share of either."""
    are_numbers = all(each.role == "number" or not each.is_known for each in data_in(*call.values))
    return summary(machine, call) if are_numbers else Calculate("Add")(machine, call)


class Scale(Calculate):
    """A table's method, which may also apply a statistic in place."""

    def __call__(self, machine: Machine, call: Call) -> Value:
        operands = data_in(*call.values)
        is_plain = not any(each.is_predicted for each in operands) and not call.data().origin.statistic
        return fill(machine, call) if is_plain else super().__call__(machine, call)
