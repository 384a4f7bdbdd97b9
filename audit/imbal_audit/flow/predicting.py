"""What a fitted model does with rows: predicts them, and scores them."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from imbal_audit.flow import measures
from imbal_audit.flow.call import Call
from imbal_audit.flow.estimators import (
    families_of,
    features_of,
    final_models,
    setting,
)
from imbal_audit.flow.join import as_data
from imbal_audit.flow.trace import Measure, Prediction
from imbal_audit.flow.values import (
    Data,
    Estimator,
    Role,
    Seq,
    Value,
    constant,
    leaves,
    number,
)

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def predict(machine: "Machine", model: Estimator, features: Data, role: Role, call: Call) -> Data:
    prediction = machine.record(Prediction(call.place, model, model.trainings, features.rows))
    features.rows.use("predicted")
    return Data(features.rows, role=role, prediction=prediction)


def watch(machine: "Machine", model: Estimator, validation: Value | None, call: Call) -> list[Data]:
    """Score each `(X, y)` that a model is shown while it trains."""
    if validation is None:
        return []
    is_one = (
        isinstance(validation, Seq) and validation.items and all(isinstance(each, Data) for each in validation.items)
    )
    pairs = validation.items if isinstance(validation, Seq) and not (is_one and validation.is_tuple) else [validation]
    watched = [predict(machine, model, features_of(call.with_arguments(pair)), "output", call) for pair in pairs]
    for predicted in watched:
        measures.record(machine, Measure(call.place, "silent", call.name or "fit", predicted=predicted))
    return watched


def own_metrics(machine: "Machine", model: Estimator, scored: Data, call: Call) -> Data:
    """What a network was compiled to measure."""
    families = measures.scoring_families(machine, model.settings["metrics"], call)
    place = model.compiled_at or call.place
    return number(
        *(measures.record(machine, Measure(place, family, "compile", predicted=scored)) for family in families)
    )


def role_of_predictions(model: Estimator, call: Call) -> Role:
    finals = final_models(model)
    if any(constant(call.get(None, flag)) for flag in ("output_margin", "raw_score")):
        return "scores"
    if constant(call.get(None, "prediction_type"), "Class") != "Class":
        return "scores"
    if all(final.kind in ("classifier", "detector") for final in finals):
        return "labels"
    return "scores" if all(final.kind in ("network", "booster", "regressor") for final in finals) else "output"


def predict_method(machine: "Machine", model: Estimator, call: Call) -> Value:
    predicted = predict(machine, model, features_of(call), role_of_predictions(model, call), call)
    predicted.picks = as_data(model.state.get("threshold") or model.settings.get("threshold")).picks
    written = call.written(0, "X")
    if predicted.prediction and call.node and call.node[1][0] == "attr" and written and len(call.values) == 1:
        predicted.prediction.operands = call.node, written, call.first
    return predicted


def predict_as(role: Role) -> Callable[["Machine", Estimator, Call], Value]:
    def method(machine: "Machine", model: Estimator, call: Call) -> Value:
        if model.kind == "unknown" and call.name in ("predict_proba", "decision_function"):
            model.traits |= {"classifier"}
        return predict(machine, model, features_of(call), role, call)

    return method


def score(machine: "Machine", model: Estimator, call: Call) -> Value:
    predicted = predict(machine, model, features := features_of(call), "output", call)
    if features.of_class is not None and features.equals in (0, 1):  # accuracy on one class is its recall
        return measures.by_hand(machine, call.place, "rare", predicted)
    scoring = setting(model, None, "scoring") if model.kind == "search" else None
    families = families_of(machine, scoring, model, call, model.kind == "search" and "hidden-settings" in model.traits)
    truth = call.data(1, "y")
    traits = frozenset(["score"])
    return number(
        *(measures.record(machine, Measure(call.place, each, "score", truth, predicted, traits)) for each in families)
    )


def compile_network(machine: "Machine", model: Estimator, call: Call) -> Value:
    if call.get(1, "loss", "metrics", "optimizer"):
        model.kind = "network"
        losses = [
            constant(each) or getattr(each, "name", "") or getattr(each, "dotted", "")
            for each in leaves(call.get(1, "loss") or Seq())
        ]
        if any("entropy" in str(loss).lower() for loss in losses):
            model.traits |= {"classifier"}
        elif any(machine.libraries.scorer_family(str(loss)) == "regression" for loss in losses):
            model.traits |= {"regressor"}
        model.settings["metrics"] = Seq(filter(None, [call.given(2, "metrics"), call.given(None, "weighted_metrics")]))
        model.compiled_at = call.place
    return Data()


def evaluate(machine: "Machine", model: Estimator, call: Call) -> Value:
    (scored,) = watch(machine, model, features_of(call), call)
    if "metrics" in model.settings:
        return own_metrics(machine, model, scored, call)
    return measures.record(machine, Measure(call.place, "other", "evaluate", predicted=scored))


def call_model(machine: "Machine", model: Estimator, call: Call) -> Value:
    if model.kind == "scorer" and len(call.arguments) >= 2:
        scored = call.data(len(call.arguments) - 2 if len(call.arguments) > 2 else 1)
        family = measures.family_of(model.traits, model.settings.get("average"))
        return measures.record(machine, Measure(call.place, family, model.name, predicted=scored))
    features = features_of(call)
    if model.kind != "network" or not features.is_known:
        return Data()
    return predict(machine, model, features, "scores", call)
