"""Calls whose result we do not follow."""

from imbal_audit.domain.data import Data, data_in, number, setting
from imbal_audit.domain.events import ChoiceUsed, LabelColumn, PublicData
from imbal_audit.domain.objects import Estimator, Function, Instance, Partial
from imbal_audit.domain.telling_names import brings_its_own_data, is_public, is_well_known
from imbal_audit.domain.values import Const, File, Value, constant, is_text, leaves
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.overrides import may_fill, may_override
from imbal_audit.interpret.texts import may_rewrite
from imbal_audit.semantics.scoring.measures import any_measure, by_hand, is_the_truth, note_breakdown, note_meeting


def escape(machine: Machine, *values: Value) -> None:
    machine.show(values)
    for leaf in leaves(*values):
        if isinstance(leaf, Const | File):
            may_rewrite(machine, leaf)
            continue
        if isinstance(leaf, Data) and leaf.role == "number" and not leaf.origin.measures:
            for choice in leaf.origin.choices:
                machine.record(ChoiceUsed(choice, "escaped"))
        for data in data_in(*leaf.attributes.values()) if isinstance(leaf, Instance) else data_in(leaf):
            if not data.is_predicted:
                data.rows.use("escaped", "read")


def note_public_data(machine: Machine, call: Call, name: str) -> None:
    given = [each for each in call.values if each is not call.keywords.get("weights")]  # what a network learned before
    texts = [constant(each) for each in given if is_text(each)]
    has_data_sets = name.partition(".")[0] in machine.catalog.data_set_packages
    if (has_data_sets and brings_its_own_data(name, texts)) or any(map(is_public, [name, *texts])):
        machine.record(PublicData(call.place))


def _holds_outcomes(machine: Machine, table: Data) -> bool:
    """Predictions for a part of the rows, and labels that were put beside them."""
    has_predictions = table.rows.parts and any(each.is_predicted for each in table.layout.special.values())
    added = (str(name) for name in table.layout.made_from if name not in table.layout.special)
    return bool(has_predictions) and any(is_the_truth(machine, table, name) for name in added)


def unknown_call(machine: Machine, call: Call) -> Data:
    given = list(leaves(*call.values))
    note_public_data(machine, call, call.callee.dotted if call.callee else call.name)
    machine.escape(*given)
    may_fill(machine, *call.values)
    may_override(machine, call.name, *call.values)
    if machine.turns and any(isinstance(each, Estimator | Instance) for each in given):
        machine.may_start_afresh()
    for callback in given:
        if isinstance(callback, Function | Partial):
            machine.call(callback, call.with_unknown_arguments())
    data = [each for each in given if isinstance(each, Data) and each.role != "number"]
    has_model = any(isinstance(each, Estimator) and each.kind != "sampler" for each in given)
    may_score = len(data) > 1 and (has_model or any(each.is_predicted for each in data))
    may_score |= any(_holds_outcomes(machine, each) for each in data if each is not call.receiver)
    if may_score:
        return any_measure(machine, call)
    # A download is known by what was asked for.
    asked = (constant(each) for each in call.values if is_text(each))
    return setting(name) if (name := next(filter(is_well_known, asked), "")) else Data()


def show(machine: Machine, call: Call) -> Value:
    machine.show(call.values)
    return number()


def plot(machine: Machine, call: Call) -> Value:
    for data in data_in(*call.values):
        data.rows.use("counted" if "target" in data.traits else "plotted")
    return number()


def summary(machine: Machine, call: Call) -> Data:
    """Any result without rows."""
    inputs = data_in(*call.values)
    for data in inputs:
        data.rows.use("counted")
    if len(inputs) > 1:
        note_meeting(machine, call.place, *inputs)
    return number(*inputs)


def tally(machine: Machine, call: Call) -> Value:
    """How often each value, or pair of values, occurs."""
    counted = data_in(call.subject)
    if len(counted) > 1 and (predicted := next((each for each in counted if each.is_predicted), None)):
        return by_hand(machine, call.place, "rare", predicted)
    for data in counted:
        if not (data.role == "hits" or (data.layout.column and data.layout.special)):
            note_breakdown(machine, call.place, data, data.layout.column)
        if name := data.layout.column or data.stratum.column:
            machine.record(LabelColumn(name, is_certain=False))
    return summary(machine, call)
