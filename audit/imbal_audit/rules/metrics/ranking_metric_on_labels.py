"""IMB203: a ROC or precision-recall metric gets hard predictions."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from imbal_audit.domain.events import Measure, Operand, Prediction
from imbal_audit.domain.trace import Place, Trace
from imbal_audit.faults import Cause, Edit, Fault, Fix, Span
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import note_unless, only_teaches, only_tests_code
from imbal_audit.rules.rule import Rule
from imbal_audit.syntax.nodes import Attribute, CallSite


def check(trace: Trace) -> Iterator[Fault]:
    as_labels = defaultdict(list)
    for measure in trace.all(Measure):
        if measure.metric and measure.metric.takes == "labels" and measure.prediction:
            as_labels[_made_by(measure.prediction)].append(measure)
    classifiers = {each.model.place for each in trace.all(Prediction) if "classifies" in each.model.traits}
    for measure in trace.all(Measure):
        if not (measure.metric and measure.metric.takes == "scores" and (predicted := measure.predicted)):
            continue
        prediction, hard = predicted.prediction, predicted.labels_on_a_path
        if prediction and prediction.model.part_that("guesses"):  # its scores rank no better
            continue
        if _are_labels(predicted, measure.place, as_labels[_made_by(prediction)] if prediction else (), classifiers):
            is_a_claim = not (only_tests_code(measure.rows, measure.place.run, trace) or _is_a_contrast(measure, trace))
            is_a_claim &= not (measure.place.is_a_last_resort or (prediction and prediction.place.is_a_last_resort))
            yield note_unless(is_a_claim and _do_meet(predicted, measure), _fault(predicted, measure))
        elif predicted.role == "scores" and hard and prediction and _is_a_rival(hard, prediction, measure):
            message = f"After one branch, {measure.name} gets hard predictions in place of scores"
            steps, advice = (Cause(hard.place.span, "these are labels"),), "Pass scores on every path."
            yield Fault(RULE.code, measure.place.span, message, "needs scores", steps, advice, level="warning")


def _made_by(prediction: Prediction) -> Hashable:
    """Alike for two calls that ask one model for the same."""
    match prediction.written and prediction.written.node:
        case CallSite(function=Attribute(name=method), arguments=[_]):
            return prediction.model.place, method
    return prediction


def _are_labels(predicted: Operand, place: Place, as_labels: Sequence[Measure], classifiers: set[Place]) -> bool:
    """Of a model that we hardly know, its use tells: output that is cut is scores, and output that F1 takes is not."""
    prediction = predicted.prediction
    uses = [each.predicted for each in as_labels if each.predicted and not each.place.excludes(place)]
    is_cut = not predicted.compared_at and any(each.compared_at for each in uses)
    if predicted.role in ("labels", "mask"):
        return not (is_cut and prediction and all("no scores" in each.traits for each in prediction.model.finals))
    if predicted.role != "output" or not prediction or is_cut or predicted.is_a_piece:
        return False
    return prediction.model.place in classifiers or any(each.role == "output" for each in uses)


def _is_a_contrast(measure: Measure, trace: Trace) -> bool:
    """The same function gets the same model's scores too: in a lesson, or for the curve that this is a point of."""
    run, prediction = measure.place.run, measure.prediction
    twins = (each for each in run.own(Measure) if each.name == measure.name and each.predicted)
    if not only_teaches(measure.rows, run, trace):
        is_a_point = measure.metric and measure.metric.is_curve
        twins = (
            each for each in twins if is_a_point and each.rows and measure.rows and each.rows.same_as(measure.rows)
        )
    return any(
        each.predicted
        and each.predicted.role == "scores"
        and each.prediction
        and prediction
        and each.prediction.trainings == prediction.trainings
        for each in twins
    )


def _made_at(predicted: Operand) -> Place | None:
    return predicted.compared_at or (predicted.prediction.place if predicted.prediction else None)


def _do_meet(predicted: Operand, measure: Measure) -> bool:
    """Two tests may be bound up with each other, and what `predict` gives on one path says little of another."""
    made, used = _made_at(predicted), measure.place
    if measure.is_handed_in:
        return not (used.conditions or (made and made.conditions))
    if made is None:
        return measure.truth is None or used.conditions is None
    if made.is_reached_with(used):  # a module of metrics may well choose by a task that we do not know
        return used.is_reached_with(made) or used.span.path == made.span.path
    return used.is_reached_with(made) and predicted.role != "output"


def _fault(predicted: Operand, measure: Measure) -> Fault:
    made, span = _made_at(predicted), measure.place.span
    steps = (Cause(made.span, "these are labels"),) if made and not span.start <= made.span.start < span.end else ()
    message = f"{measure.name} gets hard predictions, so it sees one threshold and not the ranking"
    advice = "Pass scores: `predict_proba(X)[:, 1]` or `decision_function(X)`."
    if measure.truth is None:
        advice = 'Give the scorer `response_method="predict_proba"`, or use a built-in name such as `"roc_auc"`.'
    return Fault(RULE.code, span, message, "needs scores", steps, advice, fix=_fix(measure))


def _is_a_rival(hard: Prediction, scores: Prediction, measure: Measure) -> bool:
    """The code chose between the two, and not because a model has no scores to give."""
    is_forced = hard.place.is_a_fallback or scores.place.is_a_fallback
    return hard.place.excludes(scores.place) and not is_forced and measure.place.is_reached_with(hard.place)


def _fix(measure: Measure) -> Fix | None:
    prediction, call = measure.prediction, measure.written
    if not (
        measure.can_predict_again
        and prediction
        and prediction.written
        and call
        and (argument := call.argument("predicted"))
    ):
        return None
    finals, site = prediction.model.finals, prediction.written.node
    lacks = {"no probabilities" in each.traits for each in finals}
    if len(lacks) > 1 or any(each.kind != "classifier" or "no scores" in each.traits for each in finals):
        return None
    quotes = Span(call.path, site.start, site.function.end - len("predict")), call.span(site.arguments[0])
    text = "{0}decision_function({1})" if lacks == {True} else "{0}predict_proba({1})[:, 1]"
    return Fix("pass scores in place of labels", (Edit(call.span(argument), text, quotes),), safe=False)


RULE = Rule(
    code="IMB203",
    name="ranking-metric-on-labels",
    level="error",
    summary="A ROC or precision-recall metric gets hard predictions.",
    explanation="""\
ROC-AUC and average precision judge how well scores rank the rows. Given the 0s and 1s of `predict`, they see a
curve of a single point: the "ROC-AUC" is then the balanced accuracy, and average precision is understated.

It is a note where another branch or module chooses the metric than the predictions, since the two may never meet,
in a test on made-up or well-known data, in a lesson that sets it beside the result for scores, for one point on a
curve that the scores draw, and as a last resort after two ways to get scores were tried.

`--fix --unsafe-fixes` passes the model's scores, where it is known to have them.
""",
    wrong=(example(SPLIT, FIT, "print(average_precision_score(y_test, model.predict(X_test)))"),),
    right=(example(SPLIT, FIT, "print(average_precision_score(y_test, model.predict_proba(X_test)[:, 1]))"),),
    check=check,
    mends=Measure,
)
