"""The labels that a model is given, and whether they are among its features too."""

from collections.abc import Iterator
from typing import NamedTuple

from imbal_audit.domain.data import Data, Layout
from imbal_audit.domain.events import LabelInFeatures
from imbal_audit.domain.models import Model
from imbal_audit.domain.rows import Derived, Giveaway, Rows, Training
from imbal_audit.domain.telling_names import names_an_id
from imbal_audit.domain.values import Const, Seq, Value
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.reshaping import features_in
from imbal_audit.semantics.arrays.stacking import side_by_side
from imbal_audit.semantics.arrays.statistics import note_weights
from imbal_audit.semantics.scoring.measures import is_weighted_back


def record_training(machine: Machine, model: Model, rows: Rows, features: Data, call: Call) -> Training:
    """The model learns from `rows`, which are those of `features` after any sampler that it holds."""
    training, labels = machine.record(Training(call.place, model, rows, call.written)), call.data("labels")
    training.labels = labels.rows if labels is call.get("labels") else None
    training.label, training.has_column = labels.layout.source_column, features.layout.holds
    note_weights(call)
    are_binarised = "multi-label" in labels.rows.traits and "multi-label" not in features.rows.traits
    if len(labels.layout.kept or ()) > 1 or are_binarised or model.part_that("multi-label"):
        rows.use("multi-label")
    bundled = (each for each in features.rows.traits if isinstance(each, Giveaway))
    for giveaway in [*_giveaways(features, labels), *sorted(bundled)][:1]:
        machine.record(LabelInFeatures(training, giveaway))
    return training


class Bundle(NamedTuple):
    """Features and labels in one object."""

    def __call__(self, machine: Machine, call: Call) -> Value:
        given = call.first.items if isinstance(call.first, Seq) and call.first.is_tuple else call.values
        if not (members := [features_in(each) for each in given if not isinstance(each, Const)]):
            return Data()
        note_weights(call)
        bundle, labels = side_by_side(members).having("table"), call.data("labels")
        if not call.get("labels") and len(members) == 2 and "bare" in members[0].traits:  # or it is read by name
            labels = members[1]
        bundle = bundle.having("weighted") if is_weighted_back(call, labels) else bundle
        return bundle.but(bundle.rows.having(*_giveaways(members[0], labels)))


def _giveaways(features: Data, labels: Data) -> Iterator[Giveaway]:
    is_a_copy = labels.role in ("rows", "mask") and labels.traits.isdisjoint(["mixed", "perturbed", "lagged"])
    if not (is_a_copy and labels.rows.same_as(features.rows)):
        return
    if features.layout.holds_by_position(labels.layout):
        yield Giveaway("The label's column is still")
    elif "table" in features.traits and labels.layout.column:
        for what, column in _telling_columns(features, labels.layout):
            yield Giveaway(what, column, features.layout.kept is not None)


def _telling_columns(features: Data, labels: Layout) -> Iterator[tuple[str, str]]:
    """How each column that tells the label is described, and its name."""
    table, label = features.layout, labels.column
    dropped = [str(each).lower() for each in table.dropped or ()]
    is_rebuilt = table.column == label or table.kept == frozenset([label])  # as by a model that removes noise
    is_dropped_as_dummy = "encoded" in features.rows.traits and any(
        each.startswith(f"{label}_".lower()) for each in dropped
    )
    if is_rebuilt or is_dropped_as_dummy:
        return
    if table.holds(label) and (label.lower() not in dropped or label in table.made_from):  # or all were renamed
        yield f"The label `{label}` is still", label
    summarised = {name for mark in features.rows.marks if isinstance(mark, Derived) for name in mark.columns}
    for name, source in table.made_from.items():
        if source == label and name not in summarised and table.holds(str(name)):
            yield f"`{name}`, made from the label, is", str(name)
    source = labels.made_from[label] if label in labels.recoded else label
    is_unchanged = table.made_from.get(source, source) == source
    if source != label and is_unchanged and table.holds(source) and not (table.column or names_an_id(source)):
        yield f"`{source}`, from which the label is made, is", source
