"""Metric functions and scorers."""

from typing import TYPE_CHECKING

from imbal_audit.faults import Edit, Fix, Span
from imbal_audit.flow import measures
from imbal_audit.flow.call import Call
from imbal_audit.flow.effects import effect
from imbal_audit.flow.estimators import as_models, final_models
from imbal_audit.flow.predicting import predict
from imbal_audit.flow.trace import CurveMisread, Measure
from imbal_audit.flow.values import Const, Data, Estimator, External, Seq, Value, constant, number

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

_TRUTH = ("y_true", "y1", "target")
_PREDICTED = ("y_pred", "y_score", "probas_pred", "y_prob", "y_proba", "y2", "preds")


def _scores_fix(machine: "Machine", predicted: Data, call: Call) -> Fix | None:
    """Possible where `model.predict(X)` is written in place, or both its names still mean what they did."""
    prediction, written = predicted.prediction, call.written(1, *_PREDICTED)
    if not (prediction and prediction.operands and written):
        return None
    finals = final_models(prediction.model)
    lacks = {
        bool("no-proba" in each.traits and constant(each.settings.get("probability")) is not True) for each in finals
    }
    if len(lacks) > 1 or any(each.kind != "classifier" or "no-scores" in each.traits for each in finals):
        return None
    node, (rows_node, rows_span), rows = prediction.operands
    owner = node[1][1]
    if written[0] is not node:
        is_unchanged = (
            owner[0] == rows_node[0] == written[0][0] == "name"
            and prediction.place.callers is call.place.callers
            and machine.evaluate(owner) is prediction.model
            and prediction.model.trainings == prediction.trainings
            and machine.evaluate(rows_node) is rows
        )
        if not is_unchanged:
            return None
    model_span = Span(rows_span.path, node[4], node[6][0][1] - len("predict"))
    text = "{0}decision_function({1})" if lacks == {True} else "{0}predict_proba({1})[:, 1]"
    return Fix("pass scores in place of labels", (Edit(written[1], text, (model_span, rows_span)),), safe=False)


@effect
def metric(machine: "Machine", call: Call) -> Value:
    truth, predicted = call.data(0, *_TRUTH), call.data(1, *_PREDICTED)
    if "predictions-first" in call.traits or ("declared" in call.traits and truth.is_predicted):
        truth, predicted = predicted, truth
    average, traits = call.get(None, "average"), call.traits
    chosen = call.get(None, "labels")
    if isinstance(chosen, Seq) and chosen.is_exact and (len(chosen.items) == 1 or 0 not in map(constant, chosen.items)):
        average = None  # over the rare classes alone
    if call.data(None, "sample_weight").is_by_class and "accuracy" in traits:
        traits = frozenset(["rare"])  # balanced accuracy
    if truth.prediction and predicted.prediction and "accuracy" in traits:
        traits = frozenset(["silent"])  # do two models agree?
    if constant(average) == "micro" or ("symmetric-unweighted" in traits and constant(average) != "weighted"):
        traits |= {"symmetric"} if "ranks" not in traits else set()
    written = [call.written(0, *_TRUTH), call.written(1, *_PREDICTED)]
    measure = Measure(
        call.place, measures.family_of(traits, average), call.name, truth, predicted, traits, "curve" in traits
    )
    measure.arguments = tuple(each[1] for each in written if each)
    if "ranks" in traits:
        measure.fix = _scores_fix(machine, predicted, call)
    elif "takes-labels" in traits and predicted.role == "output" and predicted.prediction:
        predicted.prediction.used_as_labels = True
    score = measures.record(machine, measure)
    if "curve" not in traits:
        return score
    cuts = number(varying=True)
    return Seq(
        [score.but(role="precision"), score.but(role="recall"), cuts] if "rare" in traits else [score, score, cuts]
    )


@effect
def metric_of_model(machine: "Machine", call: Call) -> Value:
    """`RocCurveDisplay.from_estimator(model, X, y)` and the like."""
    for model in as_models(call.get(0, "estimator"), call.place):
        predicted = predict(machine, model, call.data(1, "X"), "scores", call)
        measures.record(
            machine, Measure(call.place, measures.family_of(call.traits), call.name, call.data(2, "y"), predicted)
        )
    return number()


@effect
def area(machine: "Machine", call: Call) -> Value:
    x, y = call.data(0, "x"), call.data(1, "y")
    if {x.role, y.role} == {"precision", "recall"}:
        machine.record(CurveMisread(call.place, "trapezoid", x.measures[0]))
    return number()


@effect
def make_scorer(machine: "Machine", call: Call) -> Value:
    function = call.get(0, "score_func") or Data()
    if not isinstance(function, External):
        return function
    traits = machine.libraries.lookup(function.dotted).traits
    name = function.dotted.rpartition(".")[2]
    asks = call.given(None, "response_method", "needs_proba", "needs_threshold")
    if (
        "ranks" in traits
        and constant(asks or Const(False), True) in (False, "predict")
        and not call.has_hidden_keywords
    ):
        labels = Data(role="labels", place=call.place)
        machine.record(Measure(call.place, measures.family_of(traits), f"make_scorer({name})", None, labels, traits))
    return Estimator("scorer", name, call.place, traits, dict(call.keywords))


@effect
def cross_table(machine: "Machine", call: Call) -> Value:
    predicted = next((each for each in (call.data(1, "columns"), call.data(0, "index")) if each.is_predicted), None)
    return measures.by_hand(machine, call.place, "rare", predicted) if predicted else number()
