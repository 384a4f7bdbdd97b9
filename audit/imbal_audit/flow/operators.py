"""Arithmetic and logic."""

import re
from typing import TYPE_CHECKING

from imbal_audit.flow import paths
from imbal_audit.flow.branches import condition, truth
from imbal_audit.flow.join import as_data, bounded, join, weight
from imbal_audit.flow.measures import by_hand
from imbal_audit.flow.rows import Resampling
from imbal_audit.flow.selection import resampled_by_hand, stack, thin
from imbal_audit.flow.thresholds import report
from imbal_audit.flow.trace import Measure
from imbal_audit.flow.values import NONE, Const, Data, Dict, Either, Role, Seq, Store, Value, newest, number
from imbal_audit.syntax.ir import Node

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

_PERCENT_FIELD = re.compile(r"%[-+ #0-9.]*[a-z]")


def _is_text(value: Value) -> bool:
    return isinstance(value, Const) and isinstance(value.value, str)


def _text_operation(machine: "Machine", name: str, left: Value, right: Value) -> Value:
    if name == "Divide":
        return paths.joined(left, right)
    fields = list(right.items) if isinstance(right, Seq) else [right]
    report(machine, [left, *fields])
    if name == "Add":
        return paths.text(paths.text_of(left) + paths.text_of(right), left, right)
    if name == "Modulo":
        pending = iter(fields)
        filled = _PERCENT_FIELD.sub(lambda _: paths.text_of(next(pending, right)), paths.text_of(left))
        return paths.text(filled, left, *fields)
    return number()


def binary(machine: "Machine", name: str, left: Value, right: Value) -> Value:
    if isinstance(left, Either) and _is_text(left.options[0]):
        return join(binary(machine, name, option, right) for option in left.options)
    if (_is_text(left) or _is_text(right)) and not any(isinstance(v, Data) and v.is_table for v in (left, right)):
        return _text_operation(machine, name, left, right)
    if isinstance(left, Seq) and isinstance(right, Seq):
        return Seq(bounded(left.items + right.items))
    if isinstance(left, Dict) and isinstance(right, Dict):
        return Dict(Store({**left.entries, **right.entries}))
    if name == "Multiply" and isinstance(left, Seq):
        return Seq(_repeated(item) for item in left.items)
    if isinstance(left, Const | Seq) and isinstance(right, Data):
        left, right = right, left
    if not isinstance(left, Data):
        return number()
    return _with_constant(left, name, right) if isinstance(right, Const) else _combine(machine, name, left, right)


def _repeated(item: Value) -> Value:
    if isinstance(item, Data) and item.of_class is not None and item.rows.parts:
        return thin(item, item.rows.parts[-1].split.place, "copies of one class")
    return item


def _with_constant(data: Data, name: str, other: Const) -> Data:
    if data.counted:
        return data.but(share=(data.share, name, other.value))
    is_scaled = name in ("Multiply", "Divide") and other.value != 1
    if is_scaled and data.role in ("scores", "output"):
        return data.but(share="scaled")  # rounding no longer gives labels
    role = "number" if data.role in ("recall", "reached") else data.role
    return data.but(role="scores" if role == "labels" and name == "Divide" else role, condition=None)


def _of_masks(machine: "Machine", name: str, leader: Data, follower: Data) -> Data | None:
    """Counts of outcomes, and undersampling by chance, which are both written with `&` or `|`."""
    is_both = name in ("BitAnd", "And", "Multiply")
    is_truth = follower.of_class is not None if follower.role == "mask" else name == "Multiply" and follower.column
    if is_both and is_truth and leader.role in ("labels", "hits"):
        counted = by_hand(machine, follower.place or machine.place(-1, -1), "rare", leader)
        return leader.but(role="mask", prediction=None, measures=counted.measures, condition=None)
    by_class, chance = sorted((leader, follower), key=lambda each: each.is_random)
    if (
        name == "BitOr"
        and by_class.role == "mask"
        and by_class.of_class is not None
        and chance.is_random
        and chance.place
    ):
        pending = Resampling(chance.place, "a random mask", by_class.rows, column=by_class.of_class)
        return resampled_by_hand(machine, by_class, pending)
    return None


def _combined_role(name: str, leader: Data, follower: Data) -> Role:
    if leader.role in ("recall", "precision", "reached", "reached-at"):
        return "number"
    if name.startswith("Bit") or name in ("And", "Or"):
        return leader.role
    if not leader.is_predicted:
        return "rows" if leader.role == "mask" and name == "Add" else leader.role
    # A sum of predictions is a score. A residual is neither score nor label.
    return "scores" if follower.is_predicted or follower.role == "number" else "rows"


def _combine(machine: "Machine", name: str, left: Data, other: Value) -> Data:
    right = as_data(other)
    if name == "Add" and left.role == right.role == "rows" and (pending := left.thinned or right.thinned):
        return stack(machine, (left, right), pending.place)
    leader, follower = (right, left) if weight(right) > weight(left) else (left, right)
    if special := _of_masks(machine, name, leader, follower):
        return special
    if name == "MatrixMultiply":  # a model from scratch
        leader.rows.use("computed")
    elif name == "Subtract" and leader.role in ("scores", "output") and follower.role == "rows" and follower.is_known:
        machine.record(Measure(machine.place(-1, -1), "regression", "residuals"))
    is_count = name != "Subtract" or not (left.counted and right.counted)
    return leader.but(
        rows=leader.rows.marked(follower.rows.marks if follower.role != "number" else ()),
        role=_combined_role(name, leader, follower),
        measures=newest(left.measures + right.measures),
        picks=newest(left.picks + right.picks),
        varying=left.varying or right.varying,
        of_class=leader.of_class if leader.of_class is not None or leader.role != "mask" else follower.of_class,
        is_synthetic=left.is_synthetic or right.is_synthetic or (follower.is_random and leader.of_class is not None),
        is_counter=False,
        condition=None,
        counted=(left.counted or right.counted) if is_count else None,
        share=(leader.share, name, follower) if left.counted or right.counted else leader.share,
    )


def logic(machine: "Machine", node: Node) -> Value:
    left = machine.evaluate(node[2])
    decisive = node[1] == "Or"
    known = truth(left)
    if known is not None:
        return left if known == decisive else machine.evaluate(node[3])
    outer, machine.conditions = machine.conditions, (condition(left, not decisive), machine.conditions)
    right = machine.evaluate(node[3])
    machine.conditions = outer
    if truth(right) == decisive and not _is_text(right) and isinstance(right, Const):
        return right if isinstance(right.value, bool) else join([left, right])
    if isinstance(left, Data) and isinstance(right, Data) and {left.role, right.role} != {"rows"}:
        return _combine(machine, node[1], left, right)
    return join([left, right])


def unary(machine: "Machine", node: Node) -> Value:
    value = machine.evaluate(node[2])
    if node[1] == "Not":
        known = truth(value)
        if known is not None:
            return Const(not known)
        inputs = [value] if isinstance(value, Data) else []
        return number(*inputs, condition=condition(value, False))
    if isinstance(value, Const) and isinstance(value.value, int | float):
        return Const(-value.value if node[1] == "Minus" else value.value, value.soft)
    if not isinstance(value, Data):
        return number()
    if node[1] == "BitInvert" and value.column and value.role == "rows":  # a column of booleans
        return value.but(role="mask", of_class=value.column)
    return _with_constant(value, node[1], NONE).but(complement_of=value if value.role == "mask" else None)
