"""Sums, means and the search for a best value."""

from typing import TYPE_CHECKING

from imbal_audit.flow.call import Call
from imbal_audit.flow.containers import items_of
from imbal_audit.flow.effects import effect
from imbal_audit.flow.effects.unknown import summary
from imbal_audit.flow.join import as_data, join
from imbal_audit.flow.measures import by_hand
from imbal_audit.flow.subscripts import column_names
from imbal_audit.flow.thresholds import picked, picks_by, take_first
from imbal_audit.flow.values import Data, Dict, Seq, Value, constant, data_in, number

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def _has_axis(call: Call) -> bool:
    return isinstance(constant(call.get(1, "axis", "dim")), int) and not (
        call.callee and "." not in call.callee.dotted.removeprefix("builtins.")
    )


@effect
def total(machine: "Machine", call: Call) -> Value:
    data = as_data(call.first)
    if data.role == "hits":
        return by_hand(machine, call.place, "accuracy", data)
    if data.is_predicted and _has_axis(call):
        return data.but(role="scores")  # the mean of several models
    if data.role == "rows" and data.is_known and constant(call.get(1, "axis", "dim")) in (1, -1):
        return data.but(column="")  # one value for each row
    return summary(machine, call).but(equals=data.equals if data.role == "mask" else None)


@effect
def best_position(machine: "Machine", call: Call) -> Value:
    data = as_data(call.first)
    if call.name == "argsort" and data.is_predicted:
        return data.but(role="scores")  # the ranking
    if data.role in ("scores", "output") or (data.may_be_scores and _has_axis(call)):
        return data.but(role="labels")
    if data.role == "rows" and _has_axis(call):
        return data.but()  # one-hot labels
    if call.name in ("argmax", "idxmax") and data.role == "reached":
        take_first(machine, data, call.place)
    is_row_order = call.name == "argsort" and data.role == "rows"
    return number(picks=data.picks + picks_by(call.place, data), is_random=is_row_order)


def _criterion(machine: "Machine", candidates: Value, call: Call) -> Value:
    if key := call.given(None, "key"):
        item = join(items_of(machine, candidates))
        return machine.call(key, call.with_arguments(item))
    data = as_data(candidates)
    named = [data.columns[name] for each in call.values[1:] for name in column_names(each) if name in data.columns]
    return Seq(named) if named else candidates


@effect
def best(machine: "Machine", call: Call) -> Value:
    data = as_data(call.first)
    if (data.is_predicted or data.may_be_scores) and _has_axis(call):
        return (
            Seq([data, data.but(role="labels")])
            if "pair" in call.traits or call.keywords.keys() & {"dim"}
            else data.but()
        )
    if call.name == "min" and data.role == "reached-at":
        take_first(machine, data, call.place)
    candidates = Seq(call.arguments) if len(call.arguments) > 1 and not _has_axis(call) else call.first
    winner = (
        join(items_of(machine, candidates)) if isinstance(candidates, Seq | Dict) or call.given(None, "key") else data
    )
    picks = picks_by(call.place, _criterion(machine, candidates, call))
    if len(call.arguments) > 1 and not call.is_method:
        picks = ()  # `max(tp + fp, 1)` guards a division
        if call.name == "max" and len(varying := data_in(candidates)) == 1:
            return varying[0]
    is_scalar = (isinstance(winner, Data) and not winner.columns) or (
        not isinstance(winner, Data | Seq | Dict) and not call.keywords
    )
    return picked(number(*data_in(winner)) if is_scalar else winner, picks)


@effect
def sort(machine: "Machine", call: Call) -> Value:
    source = call.first
    picks = picks_by(call.place, _criterion(machine, source, call))
    if isinstance(source, Data):
        if call.name == "nlargest" and (ranked := [each for each in source.columns.values() if each.is_predicted]):
            by_hand(machine, call.place, "rare", ranked[0])
        result = source.but(role="number" if source.role in ("recall", "reached-at") else source.role)
        if constant(call.get(None, "inplace")):
            source.picks += picks
        return picked(result, picks)
    return picked(Seq(items_of(machine, source)), picks)
