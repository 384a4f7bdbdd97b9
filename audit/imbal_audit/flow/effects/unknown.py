"""Calls whose result we do not follow."""

from typing import TYPE_CHECKING

from imbal_audit.flow.call import Call
from imbal_audit.flow.effects import effect
from imbal_audit.flow.thresholds import report
from imbal_audit.flow.trace import Measure
from imbal_audit.flow.values import Data, Estimator, Function, Instance, Partial, Value, data_in, leaves, number

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def let_go(machine: "Machine", *values: Value) -> None:
    """These values go where we cannot follow."""
    report(machine, values)
    for leaf in leaves(*values):
        for data in data_in(*leaf.attributes.values()) if isinstance(leaf, Instance) else data_in(leaf):
            if not data.is_predicted:
                data.rows.use("escaped", "read")


def unknown_call(machine: "Machine", call: Call) -> Data:
    given = list(leaves(*call.values))
    let_go(machine, *given)
    for callback in given:
        if isinstance(callback, Function | Partial):
            machine.call(callback, Call(call.place, has_hidden_keywords=True))
    data = [each for each in given if isinstance(each, Data) and each.role != "number"]
    has_model = any(isinstance(each, Estimator) and each.kind != "sampler" for each in given)
    if len(data) > 1 and (has_model or any(each.is_predicted for each in data)):
        machine.record(Measure(call.place, "other", call.name))  # it may measure anything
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
        data.rows.use("plotted")
    return number()


@effect
def summary(machine: "Machine", call: Call) -> Value:
    """Any result without rows."""
    inputs = data_in(*call.values)
    for data in inputs:
        data.rows.use("counted")
    return number(*inputs)
