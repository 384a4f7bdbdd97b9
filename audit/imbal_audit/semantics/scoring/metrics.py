"""Metric functions and scorers."""

from typing import NamedTuple

from imbal_audit.domain.data import Data, Quantity, data_in, number, varying
from imbal_audit.domain.events import CurveMisread, Measure, Operand, Prediction
from imbal_audit.domain.models import Family, Metric
from imbal_audit.domain.objects import Estimator, External, Fit
from imbal_audit.domain.rows import Rows, new_sources
from imbal_audit.domain.telling_names import names_the_truth
from imbal_audit.domain.values import Seq, Value, constant
from imbal_audit.faults import Span
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Frame, Machine
from imbal_audit.interpret.names import look_up
from imbal_audit.semantics.arrays.statistics import columns_of, table_of
from imbal_audit.semantics.models.parts import as_models
from imbal_audit.semantics.models.predicting import predict
from imbal_audit.semantics.scoring import measures
from imbal_audit.syntax.nodes import Attribute, Expression, Name


def _can_predict_again(machine: Machine, prediction: Prediction | None, call: Call) -> bool:
    """`model.predict(X)` is written in place, or both its names still mean what they did."""
    argument = call.written and call.written.argument("predicted")
    if not (argument and prediction and prediction.written):
        return False
    site = prediction.written.node
    if (
        not isinstance(site.function, Attribute)
        or len(site.arguments) != 1
        or site.arguments[0].keyword.startswith("*")
    ):
        return False
    names, model = (site.function.owner, site.arguments[0].value), prediction.operands[0]
    return argument.value is site or (
        all(isinstance(each, Name) for each in (*names, argument.value))
        and prediction.place.callers is call.place.callers
        and tuple(map(machine.evaluate, names)) == prediction.operands
        and isinstance(model, Estimator)
        and model.fit.trainings == prediction.trainings
    )


def _is_handed_in(machine: Machine, written: Expression | None) -> bool:
    name = written.owner if isinstance(written, Attribute) else written
    parameters = machine.frame.function.node.parameters if machine.frame.function else ()
    return isinstance(name, Name) and any(each.name == name.name for each in parameters)


def _crossed_at(machine: Machine, truth: Data) -> Span | None:
    site = None
    frame: Frame | None = machine.frame
    while frame and frame.function and frame.callers and truth.origin.prediction:
        names = (each.name for each in frame.function.node.parameters if names_the_truth(each.name))
        given = data_in(*(look_up(machine, frame.scope, name) for name in names))
        if not any(each.origin.prediction is truth.origin.prediction for each in given):
            break
        site, frame = frame.callers[0], frame.caller
    return site


class Score(NamedTuple):
    metric: Metric
    takes_any_order: bool = False
    true_class: int = 1  # of the rows that a rate within one class is taken on, by default

    def __call__(self, machine: Machine, call: Call) -> Value:
        truth, predicted, metric = call.data("truth"), call.data("predicted"), self.metric
        if self.takes_any_order and truth.is_predicted:
            truth, predicted = predicted, truth
        average, classes = call.get("average"), call.get("classes")
        if (
            isinstance(classes, Seq)
            and classes.is_exact
            and (len(classes.items) == 1 or 0 not in map(constant, classes.items))
        ):
            average = None  # over the rare classes alone
        if metric.family == "accuracy" and "by class" in call.data("weights").traits:
            metric = Metric("rare")  # balanced accuracy
        is_unweighted = metric.symmetry == "unless weighted" and constant(average) != "weighted"
        if metric.takes != "scores" and (is_unweighted or constant(average) == "micro"):
            metric = metric._replace(symmetry="always")
        family, operands = measures.family_of(metric, average), (truth.as_operand(), predicted.as_operand())
        measure = Measure(
            call.place, family, call.name, *operands, metric, is_swept=metric.is_curve, written=call.written
        )
        measure.can_predict_again = metric.takes == "scores" and _can_predict_again(machine, measure.prediction, call)
        measure.is_handed_in = _is_handed_in(machine, call.node and call.node.function)
        measure.crossed_at = _crossed_at(machine, truth)
        measure.is_weighted = measures.is_weighted_back(call, truth)
        measure.is_of_class_zero = call.option("value", self.true_class) == 0
        score = measures.record(machine, measure)
        if metric.is_by_class and measure.is_of_class_zero:
            return score.but(quantity=Quantity(curve="false alarms"))
        if metric.is_a_count and isinstance(classes, Seq) and [*map(constant, classes.items)] == [1, 0]:
            return score.having("positives first")
        if metric.is_curve and metric.family == "rare":
            return Seq(
                [
                    score.but(quantity=Quantity(curve="precision")),
                    score.but(quantity=Quantity(curve="recall")),
                    varying(),
                ]
            )
        return (
            Seq([varying().but(quantity=Quantity(curve="false alarms")), score, varying()])
            if metric.is_curve
            else score
        )


class ScoreModel(NamedTuple):
    """Is given a model, and asks it for scores."""

    family: Family

    def __call__(self, machine: Machine, call: Call) -> Value:
        for model in as_models(call.get("model"), call.place):
            predicted = predict(machine, model, call.data("features"), "scores", call).as_operand()
            measures.record(
                machine, Measure(call.place, self.family, call.name, call.data("labels").as_operand(), predicted)
            )
        return number()


def area(machine: Machine, call: Call) -> Value:
    one, other = call.data(), call.data("other")
    if {one.quantity.curve, other.quantity.curve} == {"precision", "recall"}:
        machine.record(CurveMisread(call.place, "trapezoid", one.origin.measures[0]))
    return number()


def make_scorer(machine: Machine, call: Call) -> Value:
    function = call.subject
    if not isinstance(function, External):
        return function
    meaning, name = machine.catalog.callable(function.dotted), function.dotted.rpartition(".")[2]
    metric = meaning.effect.metric if meaning and isinstance(meaning.effect, Score) else Metric("other")
    scorer = Estimator("scorer", name, call.place, signature=call.signature, settings=call.keywords, metric=metric)
    gets_labels = not call.given("response") or call.option("response") in (False, "predict")
    if metric.takes == "scores" and gets_labels and not call.has_hidden_keywords:
        labels = Operand(Rows(new_sources()), "labels")
        misuse = machine.record(Measure(call.place, metric.family, f"{call.name}({name})", None, labels, metric))
        misuse.is_handed_in = _is_handed_in(machine, call.node.arguments[0].value if call.node else None)
        return scorer.but(fit=Fit(scores=(misuse,)))
    return scorer


def cross_table(machine: Machine, call: Call) -> Value:
    predicted = next(
        (each for each in (call.data("other"), call.data()) if each.is_predicted or each.role == "hits"), None
    )
    if predicted:
        return measures.by_hand(machine, call.place, "rare", predicted)
    pair = call.data(), call.data("other")
    return table_of(machine, call, pair[1].rows, columns_of(*pair))
