"""Hold-outs, folds and cross-validation."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from imbal_audit.faults import Edit, Fix
from imbal_audit.flow.call import Call
from imbal_audit.flow.effects import effect
from imbal_audit.flow.estimators import features_of, note_labels, setting
from imbal_audit.flow.join import as_data
from imbal_audit.flow.rows import HELD_OUT, TRAINING, Place, Rows, Split
from imbal_audit.flow.selection import cut, select, thin
from imbal_audit.flow.values import Const, Data, Estimator, Seq, Slice, Value, constant, number

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def _divide(machine: "Machine", arrays: Sequence[Data], split: Split) -> list[Data]:
    machine.record(split)
    pieces = []
    for position, array in enumerate(arrays):
        # Labels are taken from a table too, but what was learned from its other columns is not in them.
        is_labels = position == 1 and len(arrays) > 1
        rows = array.rows._replace(marks=tuple(array.rows.resamplings)) if is_labels else array.rows
        if position and arrays[0].rows.resamplings and not array.rows.resamplings and not array.is_known:
            rows = rows.marked(arrays[0].rows.resamplings)
        role = "rows" if array.role == "number" else array.role
        training, held_out = (
            array.but(rows=cut(machine, rows, split.side(side), split.place), role=role, is_target=is_labels)
            for side in (TRAINING, HELD_OUT)
        )
        if array.of_class is not None:  # a way to thin a class, if the rest is thrown away
            training = thin(training, split.place, split.name, is_a_split=lambda: bool(split.side(HELD_OUT).uses))
        pieces += [training, held_out]
    return pieces


def hold_out(machine: "Machine", arrays: Sequence[Data], name: str, place: Place) -> list[Data]:
    return _divide(machine, arrays, Split("holdout", name, place))


def _is_simple(node: Sequence[object]) -> bool:
    """Safe to evaluate twice."""
    if node[0] in ("attr", "index"):
        return _is_simple(node[1]) and (node[0] == "attr" or _is_simple(node[2]))  # type: ignore[arg-type]
    return node[0] in ("name", "const")


def _stratify_fix(call: Call) -> Fix | None:
    labels = call.written(1)
    if not (call.node and labels and _is_simple(labels[0]) and len(call.arguments) == 2):
        return None
    if none := call.written(-1, "stratify"):
        edit = Edit(none[1], "{0}", (labels[1],))
    else:
        end = max(end for _, end in call.node[6])
        edit = Edit(call.place.span._replace(start=end, end=end), ", stratify={0}", (labels[1],))
    return Fix("stratify by the labels", (edit,), safe=False)


@effect
def train_test_split(machine: "Machine", call: Call) -> Value:
    arrays = [features_of(call.with_arguments(each)) for each in call.arguments]
    arrays = arrays or [as_data(value) for value in call.keywords.values() if isinstance(value, Data)][:2] or [Data()]
    note_labels(machine, call.given(None, "stratify") or call.get(1))
    is_plain = not (call.given(None, "stratify") or call.has_hidden_keywords) and "declared" not in call.traits
    is_random = constant(call.get(None, "shuffle") or Const(True)) is True
    labels = arrays[min(1, len(arrays) - 1)]
    unstratified = is_plain and is_random and "balanced" not in labels.rows.traits and labels.of_class is None
    split = Split("holdout", call.name, call.place, unstratified, _stratify_fix(call) if unstratified else None)
    return Seq(_divide(machine, arrays, split))


@effect
def random_split(machine: "Machine", call: Call) -> Value:
    """Into as many parts as there are lengths, the first for training."""
    training, held_out = hold_out(machine, [features_of(call)], call.name, call.place)
    lengths = call.get(1, "lengths", "weights")
    if isinstance(lengths, Seq) and len(lengths.items) > 2:
        return Seq([training, *hold_out(machine, [held_out], call.name, call.place)])
    return Seq([training, held_out])


@effect
def split_at(machine: "Machine", call: Call) -> Value:
    """`np.split(rows, [cut])`."""
    data, cuts = call.data(0), call.get(1, "indices_or_sections")
    if not isinstance(cuts, Seq) or constant(call.get(2, "axis"), 0) != 0:
        return Seq([data])
    edges = [None, *(number() for _ in cuts.items), None]
    return Seq(select(machine, data, Slice(start, end, None), call.place) for start, end in pairwise(edges))


def folds(machine: "Machine", splitter: Estimator, call: Call) -> Value:
    """`splitter.split(X, y)`: pairs of positions, which pass their part on to the rows that they index."""
    features = features_of(call)
    note_labels(machine, call.get(1, "y"))
    is_single = "shuffles" in splitter.traits and constant(setting(splitter, 0, "n_splits")) == 1
    name = "a fold loop" if splitter.kind == "unknown" else splitter.name
    split = Split("holdout" if is_single else "folds", name, call.place)
    if "unstratified" in splitter.traits and "balanced" not in features.rows.traits:
        # Reported where the splitter is made; the two share what their parts are used for.
        machine.record(Split(split.kind, name, splitter.place, unstratified=True, sides=split.sides))
    held_out = split.side(HELD_OUT)
    held_out.uses.add("read")
    if "predefined" not in splitter.traits:
        cut(machine, features.rows, held_out, call.place)
    return Seq([Seq(Data(Rows(Data().rows.sources, (split.side(side),))) for side in (TRAINING, HELD_OUT))])
