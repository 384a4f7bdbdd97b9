"""Calls whose result we do not follow."""

from typing import TYPE_CHECKING

from imbal_audit.flow.call import Call
from imbal_audit.flow.effects import effect
from imbal_audit.flow.measures import by_hand
from imbal_audit.flow.thresholds import report
from imbal_audit.flow.trace import CutHandedOn, LabelColumn, Measure
from imbal_audit.flow.values import (
    Data,
    Dict,
    Estimator,
    Function,
    Instance,
    Partial,
    Seq,
    Value,
    data_in,
    leaves,
    number,
)

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def let_go(machine: "Machine", *values: Value) -> None:
    """These values go where we cannot follow."""
    report(machine, values)
    for pick in (
        pick for data in data_in(*values) if not data.measures and data.role == "number" for pick in data.picks
    ):
        machine.record(CutHandedOn(pick))
    for leaf in leaves(*values):
        for data in data_in(*leaf.attributes.values()) if isinstance(leaf, Instance) else data_in(leaf):
            if not data.is_predicted:
                data.rows.use("escaped", "read")


def unknown_call(machine: "Machine", call: Call) -> Data:
    given = list(leaves(*call.values))
    let_go(machine, *given)
    for each in call.values:
        if isinstance(each, Seq | Dict):
            each.is_exact = False
    for callback in given:
        if isinstance(callback, Function | Partial):
            machine.call(callback, Call(call.place, has_hidden_keywords=True))
    data = [each for each in given if isinstance(each, Data) and each.role != "number"]
    has_model = any(isinstance(each, Estimator) and each.kind != "sampler" for each in given)
    if len(data) > 1 and (has_model or any(each.is_predicted for each in data)):
        any_measure(machine, call)
    return Data()


@effect
def unknown(machine: "Machine", call: Call) -> Value:
    return unknown_call(machine, call)


@effect
def show(machine: "Machine", call: Call) -> Value:
    report(machine, call.values)
    return number()


@effect
def plot(machine: "Machine", call: Call) -> Value:
    for data in data_in(*call.values):
        data.rows.use("counted" if data.is_target else "plotted")
    return number()


@effect
def summary(machine: "Machine", call: Call) -> Data:
    """Any result without rows."""
    inputs = data_in(*call.values)
    for data in inputs:
        data.rows.use("counted")
    return number(*inputs)


@effect
def tally(machine: "Machine", call: Call) -> Value:
    """How often each value, or pair of values, occurs."""
    counted = data_in(call.first)
    if len(counted) > 1 and (predicted := next((each for each in counted if each.is_predicted), None)):
        return by_hand(machine, call.place, "rare", predicted)
    for data in counted:
        if name := data.column or data.of_class:
            machine.record(LabelColumn(name, is_certain=False))
    return summary(machine, call)


@effect
def any_measure(machine: "Machine", call: Call) -> Value:
    machine.record(Measure(call.place, "other", call.name))
    return Data()
