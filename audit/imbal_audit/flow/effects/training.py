"""Functions that train or cross-validate a model that they are given."""

from typing import TYPE_CHECKING

from imbal_audit.flow import measures
from imbal_audit.flow.call import Call
from imbal_audit.flow.effects import effect
from imbal_audit.flow.estimators import (
    as_models,
    cross_validate,
    families_of,
    note_labels,
    note_unstratified,
)
from imbal_audit.flow.fitting import search_inside, train
from imbal_audit.flow.join import as_data
from imbal_audit.flow.predicting import predict, role_of_predictions, watch
from imbal_audit.flow.rows import Training
from imbal_audit.flow.thresholds import picks_by
from imbal_audit.flow.trace import Family, Measure, Prediction, Search
from imbal_audit.flow.values import Const, Data, Dict, Estimator, Seq, Value, constant, data_in, leaves, number

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


@effect
def cross_validation(machine: "Machine", call: Call) -> Value:
    features, labels = call.data(1, "X"), call.data(2, "y")
    note_labels(machine, labels)
    results: list[Value] = []
    for model in as_models(call.get(0, "estimator"), call.place) or as_models(Data(), call.place):
        held_out = Data(cross_validate(machine, call.name, features.rows, call.given(None, "cv"), model, call.place))
        machine.record(Training(call.place, model, search_inside(machine, model, features.rows, call)))
        if "predicts" in call.traits:
            gives_labels = constant(call.get(None, "method") or Const("predict")) == "predict"
            predicted = predict(
                machine, model, held_out, role_of_predictions(model, call) if gives_labels else "scores", call
            )
            if predicted.prediction:
                predicted.prediction.out_of_fold, predicted.prediction.trainings = True, ()
            return predicted
        for family in families_of(machine, call.given(None, "scoring"), model, call, call.has_hidden_keywords):
            traits = frozenset(["score"])
            results.append(measures.record(machine, Measure(call.place, family, call.name, labels, held_out, traits)))
    return number(*results)


def _booster_families(machine: "Machine", call: Call) -> list[Family]:
    parameters = call.get(0, "params")
    named = [parameters.entries.get(key) for key in ("eval_metric", "metric")] if isinstance(parameters, Dict) else []
    metrics = Seq(filter(None, [*named, call.given(None, "metrics"), call.given(None, "feval", "custom_metric")]))
    return measures.scoring_families(machine, metrics, call) or ["silent"]


def _booster(call: Call) -> Estimator:
    objectives = [str(constant(each)).lower() for each in leaves(call.get(0, "params") or Seq())]
    traits = {"classifier" for each in objectives if each.startswith(("binary", "multi"))}
    traits = traits or {"regressor" for each in objectives if each.startswith("reg")}
    return Estimator("booster", "the booster", call.place, frozenset(traits))


@effect
def train_booster(machine: "Machine", call: Call) -> Value:
    booster = _booster(call)
    train(machine, booster, call.data(1, "dtrain", "train_set"), call)
    sets = Seq(data_in(call.given(3, "evals", "valid_sets") or Seq()))
    for watched in watch(machine, booster, sets, call)[-1:]:
        for family in _booster_families(machine, call):
            measures.record(machine, Measure(call.place, family, call.name, predicted=watched))
    return booster


@effect
def cross_validate_booster(machine: "Machine", call: Call) -> Value:
    booster = _booster(call)
    rows = max((as_data(each) for each in call.values), key=lambda each: len(each.rows.marks), default=Data()).rows
    held_out = Data(cross_validate(machine, "cv", rows, call.given(None, "folds"), booster, call.place))
    is_plain = constant(call.get(None, "stratified") or Const("unstratified" not in call.traits)) is False
    if is_plain and "classifier" in booster.traits and not (call.given(None, "folds") or "balanced" in rows.traits):
        note_unstratified(machine, "cv", call.place)
    scores = [Measure(call.place, family, "cv", predicted=held_out) for family in _booster_families(machine, call)]
    return number(*(measures.record(machine, score) for score in scores))


@effect
def backward(machine: "Machine", call: Call) -> Value:
    """A gradient step: the network learns from the rows of its latest forward pass."""
    for latest in machine.run.own(Prediction)[-1:]:
        if latest.model.kind == "network":
            train(machine, latest.model, Data(latest.rows), Call(latest.place))
            latest.trainings = latest.model.trainings
    return Data()


@effect
def optimize(machine: "Machine", call: Call) -> Value:
    """A tuner that calls an objective, and keeps the trial with the best result."""
    objective = call.get(int(call.is_method), "func", "fn", "f", "fun") or Data()
    trial = [number(varying=True)] if "numeric" in call.traits else []
    result = machine.call(objective, Call(call.place, trial, has_hidden_keywords=True))
    scores = [measure for data in data_in(result) for measure in data.measures]
    if len({score.family for score in scores}) == 1:
        machine.record(Search(call.place, call.name, scores[0].family, scores[0].rows))
    best = call.data(0) if call.is_method else Data()
    best.picks = picks_by(call.place, result)
    return best
