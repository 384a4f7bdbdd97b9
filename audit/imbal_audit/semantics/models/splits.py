"""Hold-outs and folds."""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from imbal_audit.domain.data import Data, as_data, data_in, number
from imbal_audit.domain.events import LabelColumn
from imbal_audit.domain.models import Model
from imbal_audit.domain.objects import Estimator
from imbal_audit.domain.rows import HELD_OUT, PIECE, TRAINING, UNSEEDED, Rows, Split, new_sources
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import Const, Seq, Slice, Value, constant, options
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.parts import some_rows, take_part
from imbal_audit.semantics.arrays.reshaping import features_in
from imbal_audit.semantics.arrays.selection import select
from imbal_audit.semantics.arrays.stacking import thin
from imbal_audit.semantics.models.parts import model_of


def note_labels(machine: Machine, labels: Value | None) -> None:
    if isinstance(labels, Data) and (column := labels.layout.column):
        for name in {column, labels.layout.source_column}:
            machine.record(LabelColumn(name))


def note_twins(features: Data, *others: Data) -> None:
    for resampling in (
        (each for other in others for each in other.rows.resamplings) if features.rows.resamplings else ()
    ):
        resampling.is_a_twin |= resampling.column is not None and resampling not in features.rows.marks


def divide(machine: Machine, arrays: Sequence[Data], split: Split) -> list[Data]:
    """Each array's training part, and then its held-out part."""
    machine.record(split).rows = arrays[0].rows
    pieces = []
    note_twins(arrays[0], *arrays[1:])
    for position, array in enumerate(arrays):
        # Labels are taken from a table too, but what was learned from its other columns is not in them.
        rows = array.rows._replace(marks=tuple(array.rows.resamplings)) if position == 1 else array.rows
        if not array.is_known:
            rows = rows.marked(arrays[0].rows.resamplings)
        array = array.having("target") if position == 1 else array.lacking("target")
        training, held_out = (
            array.but(
                take_part(machine, rows, split.side(side), split.place), "rows" if array.role == "number" else None
            )
            for side in (TRAINING, HELD_OUT)
        )
        if array.is_stratum and array.role != "mask":  # a way to thin a class, if the rest is thrown away
            training = thin(
                training, split.place, split.name, left_out=[(split.side(HELD_OUT), "read")], only_removes=True
            )
        pieces += [training, held_out]
    return pieces


def hold_out(machine: Machine, data: Data, name: str, place: Place, is_random: bool = False) -> list[Data]:
    return divide(machine, [data], Split("holdout", name, place, is_random=is_random))


def _seed(given: Value | None, is_hidden: bool) -> Hashable:
    if given is None:
        return None if is_hidden else UNSEEDED
    return given.value if isinstance(given, Const) and not given.is_soft else None


def _groups(
    call: Call, splitters: Sequence[Estimator], cv: Value | None = None
) -> Literal["kept apart", "ignored"] | None:
    if any("by groups" in each.traits for each in splitters):
        return "kept apart"
    groups, is_plain = call.data("groups"), cv is None or isinstance(constant(cv), int) or isinstance(cv, Estimator)
    are_labels = (
        groups is call.get("labels")
        or "target" in groups.traits
        or groups.layout.column == (call.data("labels").layout.column or None)
    )
    is_deaf = (
        is_plain
        and not call.has_hidden_keywords
        and all(each.kind == "splitter" and not each.traits & {"predefined", "unseen"} for each in splitters)
    )
    return "ignored" if is_deaf and groups.is_known and groups.role == "rows" and not are_labels else None


def _may_be_uneven(labels: Data, given: Value | None) -> bool:
    """They can be stratified by, and are not one class or known to be balanced."""
    is_constant = isinstance(given, Data) and given.role == "number" and "varying" not in given.traits
    are_many = given is not None and len(labels.layout.kept or ()) > 1
    is_one_class = labels.is_stratum and (
        not labels.layout.column or labels.stratum.column in ("", labels.layout.column)
    )
    return not ("balanced" in labels.rows.traits or is_constant or are_many or is_one_class)


class HoldOut(NamedTuple):
    """Splits each of its arguments in the same way."""

    can_stratify: bool = True
    is_random: bool = True

    def __call__(self, machine: Machine, call: Call) -> Value:
        arrays = [*map(features_in, call.arguments)] or data_in(*call.keywords.values())[:2] or [Data()]
        note_labels(machine, call.given("stratify") or call.at(1))
        if call.given("stratify"):
            arrays[0].rows.use("classification")
        is_random = self.is_random and call.option("shuffle", True) is True
        is_plain = self.can_stratify and not (call.given("stratify") or call.has_hidden_keywords)
        is_unstratified = is_plain and is_random and _may_be_uneven(arrays[min(1, len(arrays) - 1)], call.at(1))
        seed = _seed(call.given("seed"), call.has_hidden_keywords)
        split = Split("holdout", call.name, call.place, None, is_unstratified, call.written, is_random, seed)
        split.is_stratified = bool(call.given("stratify"))
        return Seq(divide(machine, arrays, split))


def random_parts(machine: Machine, call: Call) -> Value:
    """Into as many parts as there are sizes, the first for training."""
    # A split that is told no seed may still be given one by its library.
    seed = _seed(call.given("seed"), is_hidden=True)
    split = Split("holdout", call.name, call.place, is_random=True, seed=seed)
    training, held_out = divide(machine, [features_in(call.subject)], split)
    if isinstance(sizes := call.get("size"), Seq) and len(sizes.items) > 2:
        return Seq([training, *hold_out(machine, held_out, call.name, call.place, is_random=True)])
    return Seq([training, held_out])


def split_at(machine: Machine, call: Call) -> Value:
    data, edges = call.data(), call.get("key")
    if call.option("axis") or (data.role == "number" and "random" not in data.traits):
        return Seq([data])
    if not isinstance(edges, Seq):
        return Seq([some_rows(machine, data, PIECE, call.place).but(role="rows" if data.role == "number" else None)])
    bounds = pairwise([None, *(number() for _ in edges.items), None])
    return Seq(select(machine, data, Slice(start, end), call.place) for start, end in bounds)


def folds(machine: Machine, call: Call) -> Value:
    """A splitter's pairs of positions, which pass their part on to the rows that they index."""
    splitter, features = model_of(call), features_in(call.get("features"))
    note_labels(machine, call.get("labels"))
    is_single = "shuffle split" in splitter.traits and constant(splitter.setting("size")) == 1
    is_unstratified = "unstratified" in splitter.traits and "balanced" not in features.rows.traits
    name = "a fold loop" if splitter.kind == "unknown" else splitter.name
    split = machine.record(
        Split("holdout" if is_single else "folds", name, call.place, splitter.place, is_unstratified)
    )
    split.is_random, split.groups, split.rows = _shuffles([splitter]), _groups(call, [splitter]), features.rows
    split.is_stratified = "stratified" in splitter.traits
    split.rotates = splitter.kind == "splitter" and not (
        is_single or splitter.traits & {"by time", "predefined", "unseen"}
    )
    split.side(HELD_OUT).uses.add("read")
    if "predefined" not in splitter.traits:
        take_part(machine, features.rows, split.side(HELD_OUT), call.place)
    return Seq([Seq(Data(Rows(new_sources(), (split.side(side),))) for side in (TRAINING, HELD_OUT))])


def _shuffles(splitters: Sequence[Estimator]) -> bool:
    return bool(splitters) and all("shuffles" in each.traits and "by groups" not in each.traits for each in splitters)


def cross_validate(
    machine: Machine, name: str, rows: Rows, cv: Value | None, model: Model, place: Place, call: Call | None = None
) -> Data:
    """Returns the held-out rows. Folds that the user lists or predefines may well keep resampled rows apart."""
    splitters = [each for each in options(cv) if isinstance(each, Estimator)] if cv else []
    tasks = [model.task] if model.task else []
    rows.use("fitted", *tasks)
    classifiers = [each for each in model.finals if each.task == "classification"]
    may_stratify = any("stratified" in each.traits for each in splitters)  # then the other is for what cannot be
    for splitter in splitters if not (may_stratify or "balanced" in rows.traits) else ():
        if "unstratified" in splitter.traits and any(not each.place.excludes(splitter.place) for each in classifiers):
            note_unstratified(machine, splitter.name, splitter.place, rows)
    groups = _groups(call or Call(place), splitters, cv)
    held_out = machine.record(
        Split("folds", name, place, is_random=_shuffles(splitters), groups=groups, rows=rows)
    ).side(HELD_OUT)
    held_out.uses.update(["read", *tasks])
    is_listed = isinstance(cv, Seq) and not as_data(cv).rows.parts
    if is_listed or constant(cv) == "prefit" or any("predefined" in each.traits for each in splitters):
        return Data(rows._replace(marks=()).within(held_out))
    return Data(take_part(machine, rows, held_out, place))


def note_unstratified(machine: Machine, name: str, place: Place, rows: Rows | None = None) -> None:
    machine.record(Split("folds", name, place, is_unstratified=True, rows=rows)).side(TRAINING).uses.add(
        "classification"
    )
