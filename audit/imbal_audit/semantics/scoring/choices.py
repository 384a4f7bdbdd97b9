"""Follows a value that was chosen for its score, from the choice to where it is used."""

from collections.abc import Iterable, Sequence
from itertools import chain, combinations
from typing import TypeVar

from imbal_audit.domain.data import Data, Quantity, data_in, number
from imbal_audit.domain.events import Choice, ChoiceUsed, CurveMisread, Measure
from imbal_audit.domain.models import Metric
from imbal_audit.domain.objects import Estimator, Instance
from imbal_audit.domain.rows import Training
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import Const, Value, constant, mapped, options
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.constants import is_sure
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.sorting import tested_class
from imbal_audit.semantics.scoring.measures import by_hand, list_of, note_sum
from imbal_audit.syntax.nodes import Attribute, CallSite, Constant, Name, Spanned, Subscript, Update

Item = TypeVar("Item", bound=Value)


def _mixes_the_classes(metric: Metric) -> bool:
    """As F1 does, whose best point need not lie at a cap."""
    return not (metric.is_by_class or metric.is_curve or metric.is_a_count)


def choose(machine: Machine, place: Place, *criteria: Value) -> tuple[Choice, ...]:
    """The choice that is made by ranking or filtering on these values, if they are scores."""
    measures = [measure for data in data_in(*criteria) for measure in data.origin.measures]
    machine.has_chosen |= bool(measures)
    if swept := [measure for measure in measures if measure.is_swept]:
        # Under the user's cap on false alarms, that decides which point of a curve is best, and the labels do not.
        passed = (test for test, _, _ in place.tests() if isinstance(test, Data) and test.comparison.place)
        is_mixed = any(each.metric and _mixes_the_classes(each.metric) for each in swept)
        is_mixed |= any("trade-off" in each.traits for each in data_in(*criteria))
        return (() if is_mixed else _caps(*criteria, *passed)) or (Choice(place, swept[0], "threshold"),)
    if measures and any("by epoch" in each.traits for each in data_in(*criteria)):
        return (Choice(place, measures[-1], "logged score"),)
    return tuple(
        Choice(place, measure, "model", among=list_of(criteria[0]))
        for measure in measures[-1:]
        if not _are_one_models(measures, criteria)
    )


def _are_one_models(measures: Sequence[Measure], criteria: Sequence[Value]) -> bool:
    """The scores of a model's segments or bootstraps, or an array that one call gave, such as a confusion matrix."""
    fits = {each.prediction.trainings if each.prediction else () for each in measures}
    if fits and all(fits) and _is_one_fit([*dict.fromkeys(chain(*fits))]):
        return True
    if len({each.truth.column for each in measures if each.truth}) == len(measures) > 1:  # each has its own task
        return True
    if (rows := measures[-1].rows) and rows.is_one_class and rows.parts[-1].is_in_loop:
        return True
    are_listed = any(not isinstance(each, Data) or each.layout.special or "listed" in each.traits for each in criteria)
    return len(measures) < 2 and not are_listed


def _is_one_fit(trainings: Sequence[Training]) -> bool:
    """In any one run. The others stand for what other branches fit, or for what else the model may be."""
    return all(each.is_once for each in trainings) and all(
        (one.span == other.span and one.call_sites() == other.call_sites()) or one.excludes(other)
        for one, other in combinations([each.place for each in trainings], 2)
    )


def take_winner(machine: Machine, value: Item, place: Place) -> Item:
    """A ranking of models becomes a choice when its first is taken."""
    for choice in dict.fromkeys(choice for data in data_in(value) for choice in data.origin.choices):
        if choice.of in ("model", "logged score"):
            machine.record(choice)
    return value


def chosen(value: Value, choices: Sequence[Choice]) -> Value:
    def mark(leaf: Value) -> Value:
        if isinstance(leaf, Data) and leaf.role != "scores":
            return leaf.chosen_by(choices)
        return (
            number().chosen_by(choices) if isinstance(constant(leaf), float) and choices[0].of == "threshold" else leaf
        )

    return mapped(value, mark) if choices else value


def cap(place: Place, *compared: Value) -> tuple[Choice, ...]:
    """That which is set by a comparison of the false alarms with a fixed bound."""
    rates = [each for each in data_in(*compared) if each.counts_false_alarms]
    is_moving = any(each.origin.measures for each in data_in(*compared) if each not in rates)
    if is_moving or not rates:
        return ()
    swept = (measure for each in rates for measure in each.origin.measures if measure.is_swept)
    return (Choice(place, next(swept, Measure(place, "silent", "a cap")), "cap"),)


def is_a_floor(score: Data, bound: Value) -> bool:
    """A fixed bound on recall or precision. Beside a cap, it has the positives' labels decide as well."""
    is_a_rate = is_sure(bound) and isinstance(value := constant(bound), float) and 0 < value < 1
    return is_a_rate and not score.counts_false_alarms and any(map(_is_at_many_cuts, score.origin.measures))


def _is_at_many_cuts(measure: Measure) -> bool:
    return measure.is_swept and not (measure.metric and measure.metric.is_curve)


def _caps(*values: Value) -> tuple[Choice, ...]:
    return tuple(choice for each in data_in(*values) for choice in each.origin.choices if choice.of == "cap")


def _are_on_one_set(measures: Sequence[Measure]) -> bool:
    return len({(each.rows.sources, each.rows.parts) for each in measures if each.rows}) == 1


def _is_a_turn(value: Value) -> bool:
    """What a loop has in hand, unless that is known to be a row."""
    return isinstance(value, Data) and "varying" in value.traits and (value.role == "number" or not value.is_known)


def _is_of_a_table(value: Value) -> bool:
    """A loop over a table sees the names of its columns."""
    return isinstance(value, Data) and value.traits >= {"varying", "table"} and "bare" not in value.traits


def guarded(machine: Machine, value: Value) -> Value:
    """What is stored under `if f1 > best:` was chosen by f1, and a 1 stored under `if p > 0.5:` is a label."""
    if machine.guard is None:
        return value
    test, place = machine.guard
    if test.role == "number" and not test.origin.measures:  # a statistic, by which names of columns may be kept
        return number(value, test) if _is_a_turn(value) else value
    if test.role == "labels" and not test.origin.measures:
        return test.but() if isinstance(value, Const) else value
    if any(measure.is_swept for measure in test.origin.measures):
        is_a_score = isinstance(value, Const) or any(each.origin.measures for each in data_in(value))
        guards_a_division = is_a_score and test.comparison.is_to_a_literal and test.comparison.bound == 0
        return value if guards_a_division else chosen(value, choose(machine, place, test))
    rivals = [each for each in test.origin.measures if each.prediction and each.rows]
    if test.comparison.place and len({each.prediction for each in rivals}) > 1 and _are_on_one_set(rivals):
        is_a_model = any(isinstance(each, Estimator | Instance) for each in options(value))
        is_a_model |= any(each.origin.prediction for each in data_in(value))
        if is_a_model and Choice(place, rivals[-1], "model") not in machine.run.own(Choice)[-1:]:
            machine.record(Choice(place, rivals[-1], "model"))
    # A score that is kept for beating the best so far chooses a model. One that only has to pass a bar does not.
    kept = [each for data in data_in(value) for each in data.origin.measures if each in test.origin.measures]
    if not kept and any(each.role == "labels" for each in data_in(value)):  # the best epoch's predictions
        return chosen(value, [each for each in machine.run.own(Choice)[-1:] if each.place is place])
    if not (kept and test.comparison.place and machine.turns) or test.comparison.is_to_a_literal:
        return value
    machine.has_chosen = True
    return chosen(value, [machine.record(Choice(place, kept[-1], "model"))])


def best_so_far(machine: Machine, call: Call) -> tuple[Choice, ...]:
    """`best = max(score, best)` in a loop, where `max(tp + fp, 1)` only guards a division."""
    scores = [each for each in data_in(*call.arguments) if each.origin.measures]
    kinds = [type(each.value) for each in call.node.arguments] if call.node else []
    are_rivals = len(kinds) == 2 and {*kinds} <= {Name, Attribute, CallSite} and {*kinds} != {CallSite}
    are_rivals &= not (CallSite in kinds and any(map(is_sure, call.arguments)))  # a fixed floor or cap
    if not (machine.turns and len(scores) == 1 and are_rivals) or scores[0].origin.measures[-1].is_swept:
        return ()
    machine.has_chosen = True
    return (machine.record(Choice(call.place, scores[0].origin.measures[-1], "model")),)


def added(machine: Machine, value: Value, node: Spanned) -> Value:
    """A count of the turns in which a prediction was right is accuracy."""
    note_sum(machine, value, machine.place(node))
    hits = [each for each in data_in(value, *(machine.guard or ())[:1]) if each.role == "hits"]
    if (
        hits
        and isinstance(node, Update)
        and isinstance(node.left, Subscript)
        and not isinstance(node.left.key, Constant)
    ):
        return by_hand(machine, machine.place(node), "rare", hits[0])  # a count for each class
    if machine.guard is None:
        return value
    test, place = machine.guard
    if test.role in ("labels", "hits") and tested_class(machine.conditions):
        return by_hand(machine, place, "rare", test)
    if test.role == "hits":
        return by_hand(machine, place, "accuracy", test)
    return value if test.role == "labels" and not test.origin.measures else number(value, test)


def filtered(machine: Machine, item: Value, tests: Sequence[Value], node: Spanned) -> Value:
    for test in data_in(*tests):
        if test.role == "hits" and isinstance(item, Const):
            return test
        keeps_columns = test.rows.marks or (test.origin.statistic and _is_a_turn(item))  # by a selector or a statistic
        if test.origin.statistic and test.origin.statistic.relates_columns and _is_of_a_table(item):
            item = number(test)
        if test.role == "number" and keeps_columns:
            item = number(item, test)
        if test.role == "number" and test.layout.dropped and isinstance(item, Data):  # the names of all other columns
            item = item.but(layout=item.layout.without(test.layout.dropped))
        if test.quantity.curve == "reached":
            item = number(item, test).but(quantity=Quantity(curve="reached at"))
        choices = choose(machine, machine.place(node), test)
        item = chosen(item, [*_caps(test), *(each for each in choices if each.of == "threshold")])
    return item


def take_first(machine: Machine, value: Value, node: Spanned) -> None:
    for data in data_in(value):
        if data.quantity.curve in ("reached", "reached at") and data.origin.measures:
            machine.record(CurveMisread(machine.place(node), "first", data.origin.measures[0]))


def show(machine: Machine, values: Iterable[Value]) -> None:
    for data in data_in(*values) if machine.has_chosen else ():
        for choice in data.origin.choices:
            if data.origin.measures or choice.of == "settings":
                machine.record(ChoiceUsed(choice, "reported"))
