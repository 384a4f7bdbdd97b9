"""Learners, which hold a network, its metrics, and a pair of loaders for training and validation."""

from typing import NamedTuple

from imbal_audit.domain.data import Data, as_data
from imbal_audit.domain.objects import Estimator, External, Handle
from imbal_audit.domain.rows import Rows
from imbal_audit.domain.values import Const, Seq, Store, Value
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.parts import some_unknown_rows
from imbal_audit.semantics.models.fitting import train
from imbal_audit.semantics.models.parts import as_models, model_of
from imbal_audit.semantics.models.predicting import predict
from imbal_audit.semantics.models.splits import hold_out
from imbal_audit.semantics.networks.images import rows_in
from imbal_audit.semantics.networks.loading import as_data_set
from imbal_audit.semantics.networks.trainers import keep_best, scores_of
from imbal_audit.semantics.scoring import measures

_SOURCE, _SPLITTER, _TRAINING, _VALIDATION = "source", "splitter", "training", "validation"


def _fields(value: Value | None) -> Store:
    return value.fields if isinstance(value, Handle) else Store()


def download(machine: Machine, call: Call) -> Value:
    """The folder is named as the constant that holds its address is."""
    return Const(call.first.dotted.rpartition(".")[2]) if isinstance(call.first, External) else call.first


def recipe(machine: Machine, call: Call) -> Value:
    """Says how rows will be split, or which, but not both yet."""
    given = {_SOURCE: call.get("data"), _SPLITTER: call.given("cv")}
    return Handle(call.type, Store({name: value for name, value in given.items() if value}))


class Loaders(NamedTuple):
    is_random: bool = True  # unless an argument says how to split

    def __call__(self, machine: Machine, call: Call) -> Value:
        known = _fields(call.receiver)
        if _TRAINING in known:
            return call.subject
        source = known.get(_SOURCE) or call.get("features") or Data()
        data = as_data_set(source) if as_data(source).is_known else rows_in(machine, source, call)
        splitter = call.given("cv") or known.get(_SPLITTER)
        is_random = self.is_random or bool(call.given("validation_share"))
        if (isinstance(splitter, Estimator) and "shuffles" in splitter.traits) if splitter else is_random:
            parts = hold_out(machine, data, call.name, call.place, is_random=True)
        else:  # by a column or a list, which may well keep resampled rows apart
            parts = [some_unknown_rows(data.but(Rows(data.rows.sources)), side) for side in (_TRAINING, _VALIDATION)]
        return Handle(call.type, Store(zip((_TRAINING, _VALIDATION), parts, strict=True)))


def pair(machine: Machine, call: Call) -> Value:
    return Handle(call.type, Store({_TRAINING: as_data_set(call.at(0)), _VALIDATION: as_data_set(call.at(1))}))


class Side(NamedTuple):
    is_training: bool

    def __call__(self, machine: Machine, call: Call) -> Value:
        return as_data_set(_fields(call.receiver).get(_TRAINING if self.is_training else _VALIDATION)).having("batches")


def other_rows(machine: Machine, call: Call) -> Value:
    return as_data_set(call.first).having("batches")


def _rows(learner: Estimator, call: Call) -> Data:
    """Those that the call asks for: a loader, a side by its number or name, or else the validation rows."""
    asked = call.get("subset")
    which = asked.dotted.rpartition(".")[2] if isinstance(asked, External) else call.option("subset", 1)
    side = {1: _VALIDATION, "Valid": _VALIDATION, 0: _TRAINING, "Train": _TRAINING}.get(which, "")
    return as_data_set(call.given("features") or _fields(learner.setting("features")).get(side)).lacking("batches")


def _validate(machine: Machine, learner: Estimator, call: Call) -> Data:
    families = measures.scoring_families(machine, learner.setting("metrics"), call)

    def run(predicted: Data) -> None:
        measures.scored(machine, call.place._replace(span=learner.place.span), families, learner.name, predicted)

    return scores_of(machine, learner, _rows(learner, call), call, run)


def validate(machine: Machine, call: Call) -> Value:
    return _validate(machine, model_of(call), call)


def fit(machine: Machine, call: Call) -> Value:
    learner = model_of(call)
    train(machine, learner, as_data_set(_fields(learner.setting("features")).get(_TRAINING)), call)
    keep_best(
        machine, learner, _validate(machine, learner, call), call, call.get("callbacks"), learner.setting("callbacks")
    )
    return Data()


def predictions(machine: Machine, call: Call) -> Value:
    data = _rows(learner := model_of(call), call)
    scores = predict(machine, learner, data, "scores", call)
    return Seq([scores, data, scores.but(role="labels")], is_tuple=True)


def interpret(machine: Machine, call: Call) -> Value:
    """Shows how each class fares."""
    for learner in as_models(call.get("model"), call.place):
        predicted = predict(machine, learner, _rows(learner, call), "scores", call)
        measures.scored(machine, call.place, ["rare"], call.name, predicted)
    return Data()
