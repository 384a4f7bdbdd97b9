"""Counts, sums, means and the search for a best value."""

from typing import NamedTuple

from imbal_audit.domain.data import Data, Quantity, as_data, data_in, number, varying
from imbal_audit.domain.join import join
from imbal_audit.domain.values import Const, Dict, Seq, Value, constant, leaves, mapped
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.containers import key_of
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.columns import column, column_names
from imbal_audit.semantics.arrays.frames import maybe_in_place
from imbal_audit.semantics.arrays.parts import some_rows
from imbal_audit.semantics.arrays.statistics import as_statistic, ranked
from imbal_audit.semantics.scoring.choices import best_so_far, choose, chosen, take_winner
from imbal_audit.semantics.scoring.measures import by_hand, note_sum
from imbal_audit.semantics.unknown import summary, unknown_call

_LOSSES = ("loss", "regression", "silent")


def _has_axis(call: Call) -> bool:
    return isinstance(call.option("axis"), int)


def _count_of(data: Data) -> Quantity:
    return Quantity(data.rows, of_value=data.stratum.value if data.role == "rows" else None)


def length(machine: Machine, call: Call) -> Value:
    data = call.data()
    if data.role == "hits" and not isinstance(call.subject, Data):
        return by_hand(machine, call.place, "accuracy", data)
    if isinstance(test := data.rows.picked_by, Data) and test.role == "hits" and "inverted" not in test.traits:
        return by_hand(machine, call.place, "accuracy", test)
    count = number(data)
    origin = count.origin._replace(measures=()) if data.role == "number" else None  # how many scores is no score
    return count.but(traits=frozenset(), origin=origin, quantity=_count_of(data))


def shape(machine: Machine, call: Call) -> Value:
    return Data(role="number", quantity=_count_of(call.data()))


def no_rows(machine: Machine, call: Call) -> Value:
    return number()


def many_numbers(machine: Machine, call: Call) -> Value:
    return varying()


def distinct(machine: Machine, call: Call) -> Value:
    """The ids of one class stand for its rows."""
    data = call.data()
    return data.but() if data.is_stratum and data.role == "rows" else varying()


def count_up(machine: Machine, call: Call) -> Value:
    # Positions in a row are about to pick rows, or to be shuffled and cut, as often as not.
    numbers = varying().having("random") if len(call.values) < 3 else varying()
    numbers = numbers.having("counter") if len(call.values) == 1 else numbers
    return numbers.but(quantity=Quantity(step=key_of(call.at(2, "step") or Const(1))))


def total(machine: Machine, call: Call) -> Value:
    data = call.data()
    if data.role == "hits":
        return by_hand(machine, call.place, "accuracy", data).having(*data.traits & {"inverted"})
    if data.role == "labels" and data.rows.is_one_class:  # the share found of one class
        is_a_rate = data.stratum.value == 0 and "mean" in call.name
        quantity = Quantity(curve="false alarms") if is_a_rate else Quantity(of_value=data.stratum.value)
        return by_hand(machine, call.place, "rare", data).but(quantity=quantity)
    if data.is_predicted and _has_axis(call):
        return data.but(role="scores")  # the mean of several models
    if data.origin.prediction and not (data.rows.is_one_class or _has_axis(call)):
        data.rows.use("pooled")
    if data.role == "rows" and data.is_known and call.option("axis") in (1, -1):
        return data.named("")  # one value for each row
    if isinstance(call.subject, Seq) or data.layout.special or "listed" in data.traits:
        note_sum(machine, call.subject, call.place)
    counts_ones = call.name == "sum" and "target" in data.traits and not data.is_stratum
    counted = data.stratum.value if data.role == "mask" else 1 if counts_ones else None
    counted = data.quantity.of_value if data.is_a_confusion_matrix else counted
    result = summary(machine, call).but(quantity=Quantity(of_value=counted))
    return as_statistic(result, call)


class BestPosition(NamedTuple):
    is_highest: bool = False

    def __call__(self, machine: Machine, call: Call) -> Value:
        data = call.data()
        if data.role in ("scores", "output") or ("called" in data.traits and _has_axis(call)):
            return data.but(role="labels")
        if data.role == "rows" and _has_axis(call):
            return data.but()  # one-hot labels
        if data.role == "groups" and not data.layout.special:
            return number().having("one of each group")
        if self.is_highest and data.quantity.curve == "reached":
            machine.take_first(data, call.place.span)
        position = number().chosen_by(data.origin.choices + choose(machine, call.place, call.subject))
        return take_winner(machine, ranked(position, data), call.place)


def position_of(machine: Machine, call: Call) -> Value:
    """Of a value, among numbers that were made a list."""
    if call.data().role != "number":
        return unknown_call(machine, call)
    return number().chosen_by(as_data(call.first).origin.choices)


def most_common(machine: Machine, call: Call) -> Value:
    """With how often it occurs. Of several models' labels, that is their vote."""
    data = call.data()
    return Seq([data.but() if data.role == "labels" else summary(machine, call), number()], is_tuple=True)


def ranking(machine: Machine, call: Call) -> Value:
    """The positions that would sort it."""
    data = call.data()
    if data.is_predicted:  # along each row, the classes in order
        return data.but(role="labels" if call.option("axis") == 1 and data.role == "scores" else "scores")
    order = number().chosen_by(data.origin.choices + choose(machine, call.place, data))
    return order.having("random") if data.role == "rows" else ranked(order, data)


def _criterion(machine: Machine, candidates: Value, call: Call) -> Value:
    if key := call.given("function"):
        return machine.call(key, call.with_arguments(join(machine.items(candidates))))
    listed = candidates.items if isinstance(candidates, Seq) else ()
    if firsts := [first for each in listed if isinstance(each, Seq) and each.is_tuple for first in each.items[:1]]:
        return Seq(firsts)  # by which tuples are ordered
    table = as_data(candidates)
    names = [constant(name) for each in call.values[1:] if column_names(each) for name in leaves(each)]  # in order
    named = [column(table, name) for name in names if name in table.layout.special]
    if len(named) == 1 and "listed" in named[0].traits:
        return named[0]
    return Seq(named) if named else candidates


class Best(NamedTuple):
    is_highest: bool
    gives_position: bool = False  # too, along an axis

    def __call__(self, machine: Machine, call: Call) -> Value:
        data = call.data()
        if (data.is_predicted or "called" in data.traits) and _has_axis(call):
            return Seq([data, data.but(role="labels")]) if self.gives_position or "dim" in call.keywords else data.but()
        if not self.is_highest and data.quantity.curve == "reached at":
            machine.take_first(data, call.place.span)
        are_listed = len(call.arguments) > 1 and not (call.receiver or _has_axis(call))
        candidates = Seq(call.arguments) if are_listed else call.subject
        is_list = isinstance(candidates, Seq | Dict) or call.given("function")
        winner = join(machine.items(candidates)) if is_list else data
        criterion = _criterion(machine, candidates, call)
        choices = choose(machine, call.place, criterion)
        if not (self.is_highest or "inverted" in data.traits):  # the worst, unless lower is better
            choices = tuple(each for each in choices if each.of == "threshold" or each.measure.family in _LOSSES)
        if are_listed:
            choices = best_so_far(machine, call)
            if self.is_highest and len(only := data_in(candidates)) == 1:
                return chosen(only[0], choices)
            counts = [as_data(each).quantity.counted for each in call.arguments]
            if all(each and counts[0] and each.same_as(counts[0]) for each in counts):  # shares of the same rows
                return call.arguments[-1]
        is_scalar = (
            not winner.layout.special
            if isinstance(winner, Data)
            else not (isinstance(winner, Seq | Dict) or call.keywords)
        )
        best = chosen(as_statistic(number(*data_in(winner)), call) if is_scalar else winner, choices)
        if not data_in(best):  # a name, by which its score will be looked up
            machine.show(
                [take_winner(machine, number(criterion).chosen_by(c for c in choices if c.of == "model"), call.place)]
            )
        return take_winner(machine, best, call.place)


def _out_of_order(value: Value) -> Value:
    is_ordered = isinstance(value, Data) and value.quantity.curve in ("recall", "reached at")
    return as_data(value).but(quantity=Quantity()) if is_ordered else value


def sort(machine: Machine, call: Call) -> Value:
    source = call.subject
    choices = choose(machine, call.place, criterion := _criterion(machine, source, call))
    for scores in (each for each in data_in(criterion) if each.is_predicted and each.rows.resamplings):
        by_hand(machine, call.place, "silent", scores)  # the labels of the first rows may well be counted
    if not isinstance(source, Data):
        items, by = mapped(Seq(machine.items(source)), _out_of_order), as_data(criterion)
        if by.ranks_columns:
            return chosen(mapped(items, lambda leaf: ranked(leaf, by) if isinstance(leaf, Data) else leaf), choices)
        return chosen(items, choices)
    special = {name: as_data(_out_of_order(each)) for name, each in source.layout.special.items()}
    result = source.but(source.rows.lacking("shuffled"), layout=source.layout._replace(special=special))
    return maybe_in_place(machine, call, chosen(_out_of_order(result), choices))


def top(machine: Machine, call: Call) -> Value:
    """The rows that rank highest."""
    for scores in [each for each in call.data().layout.special.values() if each.is_predicted][:1]:
        by_hand(machine, call.place, "rare", scores)
    highest = bottom(machine, call)
    is_a_loss = any(each.measure.family in _LOSSES for each in as_data(highest).origin.choices)
    return take_winner(machine, highest, call.place) if constant(call.first) == 1 and not is_a_loss else highest


def bottom(machine: Machine, call: Call) -> Value:
    ranked_rows = sort(machine, call)
    are_rows = isinstance(ranked_rows, Data) and ranked_rows.role == "rows" and ranked_rows.is_known
    return some_rows(machine, as_data(ranked_rows), call.place, call.place) if are_rows else ranked_rows
