"""What a fitted model does with rows: predicts them, and scores them."""

from dataclasses import replace
from typing import NamedTuple

from imbal_audit.domain.data import Data, Origin, Stratum, as_data
from imbal_audit.domain.events import Measure, Prediction, Role, Summed
from imbal_audit.domain.models import Family, Metric, Model
from imbal_audit.domain.objects import Estimator, Function
from imbal_audit.domain.rows import Training
from imbal_audit.domain.values import Seq, Value, leaves
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.reshaping import features_in
from imbal_audit.semantics.models.parts import described, model_of
from imbal_audit.semantics.scoring import measures
from imbal_audit.semantics.unknown import unknown_call


def features_of(call: Call) -> Data:
    return features_in(call.get("features"))


def role_of_predictions(model: Model) -> Role:
    kinds = {final.kind for final in model.finals}
    return (
        "labels"
        if kinds <= {"classifier", "detector"}
        else "scores"
        if kinds <= {"network", "booster", "regressor"}
        else "output"
    )


def _generated(machine: Machine, given: Data) -> Data | None:
    """From noise, or from one class's codes with noise on them, a network makes new rows of the class that it knows."""
    if given.stratum.is_synthetic and given.origin.prediction:
        return given.but(role="rows", origin=Origin())
    is_noise = "random" in given.traits and not given.is_known
    for training in machine.run.own(Training)[::-1] if is_noise else ():
        if any(part.is_class for part in training.rows.parts):
            return Data(training.rows, stratum=Stratum("", is_synthetic=True))
    return None


def predict(machine: Machine, model: Estimator, features: Data, role: Role | None, call: Call) -> Data:
    """With no role, it gives what such a model's predictions are."""
    if model.kind == "network" and (generated := _generated(machine, features)):
        return generated
    made = Prediction(call.place, described(model), model.fit.trainings, features.rows, False, call.written)
    made.operands = model, call.get("features")
    features.rows.use("predicted")
    stratum = Stratum(features.stratum.column if model.kind == "network" else None)  # it may be an encoder
    role = role or role_of_predictions(made.model)
    return Data(features.rows, role, origin=Origin(machine.record(made)), stratum=stratum)


class Predict(NamedTuple):
    role: Role | None = None
    shows_classifier: bool = False  # no other kind of model has this method

    def __call__(self, machine: Machine, call: Call) -> Value:
        model = model_of(call)
        if call.option("contributions") is True:  # of each column to each row's score, which nobody scores
            return features_of(call).with_some_columns()
        if self.shows_classifier and model.kind == "unknown":
            machine.update(model, model.but(traits=model.traits | {"classifies"}))
        asks_for_scores = call.option("response") not in (None, False, "Class")
        # A classifier's `predict` takes the rows alone. One that takes more, such as a horizon, is of another kind.
        asks_for_scores |= model.kind == "unknown" and len(call.arguments) > 1
        predicted = predict(machine, model, features_of(call), "scores" if asks_for_scores else self.role, call)
        choices = model.fit.choices or as_data(model.setting("threshold")).origin.choices
        return predicted if self.role else predicted.chosen_by(choices)


def watch(machine: Machine, model: Estimator, validation: Value | None, call: Call) -> list[Data]:
    """Score each `(X, y)` that a model is shown while it trains."""
    if validation is None:
        return []
    is_pair = (
        isinstance(validation, Seq) and validation.is_tuple and all(isinstance(each, Data) for each in validation.items)
    )
    pairs = validation.items if isinstance(validation, Seq) and not is_pair else [validation]
    watched = [predict(machine, model, features_in(pair), "output", call) for pair in pairs]
    for predicted in watched:
        _as_progress(measures.scored(machine, call.place, ["silent"], call.name or "fit", predicted))
    return watched


def _as_progress(score: Data) -> Data:
    for measure in score.origin.measures:
        measure.is_progress = True
    return score


def compiled_metrics(machine: Machine, model: Estimator, predicted: Data, call: Call) -> Data:
    """As they are logged while it trains."""
    return _as_progress(_compiled_scores(machine, model, predicted, call)).having("log")


def _compiled_scores(machine: Machine, model: Estimator, predicted: Data, call: Call) -> Data:
    if not model.compiled:
        return measures.scored(machine, call.place, ["other"], call.name, predicted)
    families = measures.scoring_families(machine, model.compiled.metrics, call) or ["silent"]
    place = call.place._replace(span=model.compiled.place.span)
    for function in leaves(model.compiled.metrics):
        # A plain function is called on each batch, and logged under its own name.
        if isinstance(function, Function) and (family := machine.catalog.family(function.node.name)) in ("rare", "roc"):
            batch = predicted.but(predicted.rows.having("batch")).as_operand()
            measure = Measure(place, family, function.node.name, None, batch, Metric(family))
            machine.record(Summed(call.place, measure, function))
    return measures.scored(machine, place, families, "compile", predicted)


def evaluate(machine: Machine, call: Call) -> Value:
    model = model_of(call)
    score = _compiled_scores(machine, model, predict(machine, model, features_of(call), "output", call), call)
    return _as_weighted(score, call) if model.compiled and model.compiled.weighs_rows else score


def _as_weighted(score: Data, call: Call) -> Data:
    return measures.weighted(score, measures.is_weighted_back(call, call.data("labels")))


def _note_what_scorers_get(machine: Machine, scoring: Value, model: Model) -> None:
    """A scorer that asks for `predict` gets labels, unless the model is a regressor."""
    for asked in (each for scorer in leaves(scoring) if isinstance(scorer, Estimator) for each in scorer.fit.scores):
        if asked.predicted and model.task == "regression":
            asked.predicted = asked.predicted._replace(role="scores")
        elif asked.predicted:
            machine.record(replace(asked, predicted=asked.predicted._replace(role="labels")))


def families_of(machine: Machine, scoring: Value | None, model: Model, call: Call, is_hidden: bool) -> list[Family]:
    """What `scoring` measures; with none, what the model's own `score` does."""
    if scoring:
        _note_what_scorers_get(machine, scoring, model)
        return measures.scoring_families(machine, scoring, call)
    if is_hidden or any("own score" in each.traits for each in model.finals):
        return ["other"]
    return ["accuracy" if model.task == "classification" else "regression" if model.task else "silent"]


def default_scores(machine: Machine, families: list[Family], predicted: Data, call: Call) -> Data:
    operands = call.data("labels").as_operand(), predicted.as_operand()
    return measures.record(
        machine, *(Measure(call.place, each, call.name, *operands, is_default=True) for each in families)
    )


def score(machine: Machine, call: Call) -> Value:
    model, features = model_of(call), features_of(call)
    if model.kind == "unknown" and len(call.arguments) + len(call.keywords) < 2:
        return unknown_call(machine, call)
    predicted = predict(machine, model, features, "output", call)
    if features.is_stratum and features.stratum.value in (0, 1):  # accuracy on one class is its recall
        return measures.by_hand(machine, call.place, "rare", predicted)
    is_search = model.kind == "search"
    scoring, is_hidden = (
        model.setting("scoring") if is_search else None,
        is_search and "hidden settings" in model.traits,
    )
    families = families_of(machine, scoring, described(model), call, is_hidden)
    if "by class" in call.data("weights").traits and families == ["accuracy"]:  # balanced accuracy
        families = ["rare"]
    return _as_weighted(default_scores(machine, families, predicted, call), call)


def call_model(machine: Machine, call: Call) -> Value:
    model, arguments = model_of(call), call.arguments
    if model.kind == "scorer" and len(arguments) >= 2:
        predicted = as_data(arguments[max(len(arguments) - 2, 1)])
        return measures.scored(machine, call.place, [measures.scorer_family(model)], model.name, predicted)
    features = features_in(call.first)
    return (
        predict(machine, model, features, "scores", call) if model.kind == "network" and features.is_known else Data()
    )
