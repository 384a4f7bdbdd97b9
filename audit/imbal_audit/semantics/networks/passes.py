"""A training loop by hand: the forward pass, the loss, the gradient step, and the weights that are kept."""

from itertools import takewhile
from typing import NamedTuple

from imbal_audit.domain.data import Data, Layout, as_data, data_in, leader_of
from imbal_audit.domain.events import Choice, Measure, Prediction, RareClassShown
from imbal_audit.domain.objects import Estimator, Handle
from imbal_audit.domain.rows import Named, Rows
from imbal_audit.domain.values import Seq, Value
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.frames import is_boolean
from imbal_audit.semantics.arrays.indexing import named_part
from imbal_audit.semantics.models.fitting import train
from imbal_audit.semantics.models.making import Make
from imbal_audit.semantics.models.parts import model_of
from imbal_audit.semantics.models.predicting import predict
from imbal_audit.semantics.models.restoring import restore
from imbal_audit.semantics.scoring import measures
from imbal_audit.semantics.stores.files import file_address, load
from imbal_audit.syntax.nodes import Name


def pretrained(machine: Machine, call: Call) -> Value:
    return Estimator("network", call.name, call.place, type=call.type)


def recognise(machine: Machine, call: Call) -> Value:
    """A method that only networks have, unless it is given an expression to evaluate."""
    model = model_of(call)
    if model.kind == "unknown" and call.arguments:
        return Data()
    if model.kind == "unknown":
        machine.update(model, model.but(kind="network", type=call.type))
    return model


def _inputs(machine: Machine, call: Call) -> list[Data]:
    """With the batch of `model(**batch)`, whose keys we may not know."""
    written = call.node.arguments if call.node and call.has_hidden_keywords else ()
    spread = [machine.evaluate(each.value) for each in written if each.keyword == "**" and isinstance(each.value, Name)]
    return [each for each in data_in(*call.values, *spread) if each.role != "number"] or [Data()]


def _loss_of(machine: Machine, predicted: Data, call: Call, *others: Data) -> Data:
    score = measures.scored(machine, call.place, ["silent"], "the loss", predicted)
    score.origin.measures[0].targets = next((each.rows for each in others if not each.is_predicted), None)
    return score


class Forward(NamedTuple):
    gives: str = ""  # the name of a Type

    def __call__(self, machine: Machine, call: Call) -> Value:
        first, *others = inputs = _inputs(machine, call)
        output = predict(machine, model_of(call), leader_of(inputs), "scores", call).but(layout=Layout(self.gives))
        if first.is_predicted and others and not others[0].is_predicted:  # a loss is written as a network is
            return output.but(origin=output.origin._replace(measures=_loss_of(machine, first, call).origin.measures))
        return output


def loss(machine: Machine, call: Call) -> Value:
    inputs = _inputs(machine, call)
    predicted = next((each for each in inputs if each.is_predicted), None)
    return _loss_of(machine, predicted, call, *data_in(*call.values)) if predicted else Data(role="number")


def weighted_loss(machine: Machine, call: Call) -> Value:
    """Makes a loss, or computes one."""
    if call.given("weights"):
        machine.record(RareClassShown(call.place))
    return Make("loss").plain(call) if call.name[0].isupper() else loss(machine, call)


def own_loss(machine: Machine, call: Call) -> Value:
    """The attribute of a network's output, when it was given the labels too."""
    return _loss_of(machine, call.data(), call) if call.data().is_predicted else named_part(machine, call)


def _learn(machine: Machine, prediction: Prediction, rows: Rows, targets: Rows | None) -> None:
    network = prediction.operands[0] if prediction.operands else None
    are_followed = Data(rows).is_known or "batch" in rows.traits or any(type(each) is Named for each in rows.sources)
    if isinstance(network, Estimator) and network.kind == "network" and are_followed:
        train(machine, network, Data(rows.lacking("batch")), Call(prediction.place))
        prediction.trainings = network.fit.trainings
        prediction.trainings[0].labels, prediction.trainings[0].is_a_step = targets, True
        for measure in takewhile(lambda each: each.prediction is prediction, reversed(machine.run.own(Measure))):
            measure.is_progress |= bool(machine.turns and measure.rows and measure.rows.same_as(rows))


def backward(machine: Machine, call: Call) -> Value:
    """A gradient step: on the rows behind the loss, or failing that on those of the latest forward pass."""
    origins = [each.origin for each in data_in(*call.values)]
    losses: list[Measure] = [measure for origin in origins for measure in origin.measures]
    passes = {each.prediction: each.rows for each in losses if each.prediction and each.rows}
    direct = [origin.prediction for origin in origins if origin.prediction] or machine.run.own(Prediction)[-1:]
    for prediction, rows in (passes or {each: each.rows for each in direct}).items():
        _learn(
            machine, prediction, rows, next((each.targets for each in losses if each.prediction is prediction), None)
        )
    return Data()


def step(machine: Machine, call: Call) -> Value:
    """A scheduler that is told a score slows the training by it."""
    for measure in as_data(Seq(call.values[1:])).origin.measures[-1:]:
        machine.record(Choice(call.place, measure, "epoch", "the scheduler"))
    return Data()


def weights(machine: Machine, call: Call) -> Value:
    """They stand for the network as it is now."""
    recognise(machine, call)
    return model_of(call).version()


def layers(machine: Machine, call: Call) -> Value:
    """Whoever goes through them may reset them."""
    machine.may_start_afresh()
    return Data()


def apply_to_layers(machine: Machine, call: Call) -> Value:
    layers(machine, call)
    return call.subject


def passed_on(machine: Machine, call: Call) -> Value:
    """Prepares networks, loaders or tensors for other devices."""
    return Seq(call.arguments, is_tuple=True) if len(call.arguments) > 1 else call.first


class FromHub(NamedTuple):
    """Loads a network, or what prepares its input, as the name of the class says."""

    preparers: tuple[str, ...]
    preparer_type: str

    def __call__(self, machine: Machine, call: Call) -> Value:
        owner = call.callee.dotted.split(".")[-2] if call.callee else ""
        if any(word in owner for word in self.preparers):
            return Handle(self.preparer_type)
        if "Config" in owner:
            return Data()
        network = Estimator("network", owner, call.place, type=call.type)
        return restore(machine, network, Seq(load(machine, file_address(machine, call.first, False), call.place)))


def highest(machine: Machine, call: Call) -> Value:
    """The best few scores, and the classes that have them."""
    data = call.data()
    return Seq([data, data.but(role="labels")]) if data.is_predicted or "called" in data.traits else Data()


def blank(machine: Machine, call: Call) -> Value:
    """Booleans are about to be made a mask, and anything else to be filled with counts or rows."""
    return Data() if is_boolean(call.get("mode")) else Data(role="number")
