"""Objects that are given a network and its rows, and run the training loop themselves."""

from collections.abc import Callable
from typing import NamedTuple

from imbal_audit.domain.data import Data, Origin, as_data, number
from imbal_audit.domain.events import Choice, Measure, Prediction
from imbal_audit.domain.objects import Class, Estimator, Instance
from imbal_audit.domain.values import NONE, Dict, Seq, Store, Value, constant, is_text
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.models.fitting import stop_early, train
from imbal_audit.semantics.models.making import change_settings
from imbal_audit.semantics.models.parts import as_models, model_of
from imbal_audit.semantics.models.predicting import predict
from imbal_audit.semantics.networks.loading import as_data_set
from imbal_audit.semantics.scoring import measures
from imbal_audit.semantics.stores.files import Write


def scores_of(machine: Machine, network: Estimator, data: Data, call: Call, run: Callable[[Data], object]) -> Data:
    """The loss on these rows, and whatever `run` measures of the predictions for them."""
    earlier = len(machine.run.own(Measure))
    predicted = predict(machine, network, data, "scores", call)
    measures.scored(machine, call.place, ["silent"], "the loss", predicted)
    run(predicted)
    return Data(role="number", origin=Origin(measures=tuple(machine.run.own(Measure)[earlier:])))


def keep_best(machine: Machine, network: Estimator, score: Data, call: Call, *callbacks: Value | None) -> None:
    stop_early(machine, network, score, call.with_roles(callbacks=Seq(filter(None, callbacks))))


def _network(trainer: Estimator, call: Call) -> Estimator:
    return next(iter(as_models(trainer.setting("model"), call.place)), trainer)


def _about(call: Call, rows: Value) -> Call:
    made = call.with_roles(features=as_data_set(rows))
    made.receiver = call.receiver
    return made


class Evaluate(NamedTuple):
    """A trainer whose metrics are a function of one object, with these fields for the predictions and the truth."""

    fields: tuple[str, str]
    gives_predictions: bool = False  # in such an object, with the scores in a third field
    scores_field: str = "metrics"

    def __call__(self, machine: Machine, call: Call) -> Value:
        trainer = model_of(call)
        given = call.given("features") or trainer.setting("validation")
        if isinstance(given, Dict) and given.entries and not self.gives_predictions:  # several, by name
            return number(*(self(machine, _about(call, each)) for each in given.entries.values()))
        data = as_data_set(given)
        outputs: list[Instance] = []

        def run(predicted: Data) -> None:
            given = Store(zip(self.fields, (predicted, data.lacking("batches")), strict=True))
            outputs.append(Instance(Class("", "", Store(), [*self.fields]), Data(), given))
            if function := trainer.setting("metrics"):
                machine.call(function, call.with_arguments(*outputs))

        score = scores_of(machine, _network(trainer, call), data, call, run)
        outputs[0].attributes[self.scores_field] = score
        return outputs[0] if self.gives_predictions else score


class Train(NamedTuple):
    evaluate: Evaluate

    def __call__(self, machine: Machine, call: Call) -> Value:
        trainer = model_of(call)
        train(machine, network := _network(trainer, call), as_data_set(trainer.setting("features")), call)
        if trainer.setting("validation"):
            score = as_data(self.evaluate(machine, call))
            keep_best(machine, network, score, call, trainer.setting("callbacks"), trainer.setting("options"))
        return Data()


def save_network(machine: Machine, call: Call) -> Value:
    folder = call.given("path")
    return Write()(machine, call.with_roles(data=_network(model_of(call), call), path=folder)) if folder else NONE


def add_callback(machine: Machine, call: Call) -> Value:
    trainer = model_of(call)
    for name in trainer.signature.keywords.get("callbacks", ())[:1]:
        change_settings(machine, trainer, {name: Seq([trainer.setting("callbacks") or NONE, call.first])})
    return trainer


def tune(machine: Machine, call: Call) -> Value:
    """Fits what a function builds, and keeps the settings that do best on the watched rows."""
    tuner, earlier = model_of(call), len(machine.run.own(Prediction))
    network = machine.call_method(builder(machine, call), "build", call.with_arguments(Data()))
    machine.call_method(network, "fit", call)
    change_settings(machine, tuner, {"<best>": network})
    objective = tuner.setting("scoring")
    family = machine.catalog.family(constant(objective).removeprefix("val_")) if is_text(objective) else "silent"
    for watched in machine.run.own(Prediction)[earlier:][-1:]:
        operand = Data(watched.rows, "scores", origin=Origin(watched)).as_operand()
        by = Measure(
            call.place, family if family == "accuracy" else "silent", tuner.name, None, operand, is_progress=True
        )
        machine.record(Choice(tuner.place, machine.record(by), "settings", tuner.name))
    return NONE


def builder(machine: Machine, call: Call) -> Value:
    given = model_of(call).setting("model") or Data()
    return given if isinstance(given, Instance) else Dict({"build": given})


def best_networks(machine: Machine, call: Call) -> Value:
    return Seq([model_of(call).settings.get("<best>") or Data()])
