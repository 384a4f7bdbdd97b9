"""IMB203: a ROC or precision-recall metric gets hard predictions."""

from collections.abc import Iterator

from imbal_audit.domain.events import Measure, Prediction
from imbal_audit.domain.trace import Place, Trace
from imbal_audit.faults import Cause, Edit, Fault, Fix, Span
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import note_unless, only_tests_code
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    # An unknown model's `predict` gives labels if a metric that takes only those accepts them, or if it has scores too.
    as_labels = [each.predicted for each in trace.all(Measure) if each.metric and each.metric.takes == "labels"]
    accepted = {each.prediction for each in as_labels if each and each.role == "output"}
    cut = {each.prediction for each in as_labels if each and each.compared_at}  # so it gives scores
    classifiers = {each.model.place for each in trace.all(Prediction) if "classifies" in each.model.traits}
    for measure in trace.all(Measure):
        if not (measure.metric and measure.metric.takes == "scores" and (predicted := measure.predicted)):
            continue
        prediction, hard = predicted.prediction, predicted.labels_on_a_path
        is_known_by_use = (
            prediction and prediction not in cut and (prediction in accepted or prediction.model.place in classifiers)
        )
        # A classifier that we know only by its name may give scores, and one whose output is cut does.
        is_guessed = prediction in cut and not predicted.compared_at and _is_known_by_name(prediction)
        if not is_guessed and (
            predicted.role in ("labels", "mask") or (predicted.role == "output" and is_known_by_use)
        ):
            made = predicted.compared_at or (prediction.place if prediction else None)
            is_apart = made and not measure.place.span.start <= made.span.start < measure.place.span.end
            steps = (Cause(made.span, "these are labels"),) if made and is_apart else ()
            message = f"{measure.name} gets hard predictions, so it sees one threshold and not the ranking"
            advice = "Pass scores: `predict_proba(X)[:, 1]` or `decision_function(X)`."
            if measure.truth is None:
                advice = (
                    'Give the scorer `response_method="predict_proba"`, or use a built-in name such as `"roc_auc"`.'
                )
            fault = Fault(RULE.code, measure.place.span, message, "needs scores", steps, advice, fix=_fix(measure))
            is_a_claim = not only_tests_code(measure.rows, measure.place.run, trace)
            yield note_unless(is_a_claim and _do_meet(made, measure, is_inferred=predicted.role == "output"), fault)
        elif predicted.role == "scores" and hard and prediction and _is_a_rival(hard, prediction, measure):
            message = f"After one branch, {measure.name} gets hard predictions in place of scores"
            steps, advice = (Cause(hard.place.span, "these are labels"),), "Pass scores on every path."
            yield Fault(RULE.code, measure.place.span, message, "needs scores", steps, advice, level="warning")


def _is_known_by_name(prediction: Prediction | None) -> bool:
    return bool(prediction and all("no scores" in each.traits for each in prediction.model.finals))


def _do_meet(made: Place | None, measure: Measure, is_inferred: bool) -> bool:
    """Two tests may be bound up with each other, and what `predict` gives on one path says little of another."""
    used = measure.place
    if made is None:
        return measure.truth is None or used.conditions is None
    return made.is_reached_with(used) or (used.is_reached_with(made) and not is_inferred)


def _is_a_rival(hard: Prediction, scores: Prediction, measure: Measure) -> bool:
    """The code chose between the two, and not because a model has no scores to give."""
    is_forced = hard.place.is_a_fallback or scores.place.is_a_fallback
    return hard.place.excludes(scores.place) and not (is_forced or hard.place.excludes(measure.place))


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

It is a note where one branch chooses the predictions and another the metric, since the two may never meet,
and in a test on made-up or well-known data.

`--fix --unsafe-fixes` passes the model's scores, where it is known to have them.
""",
    wrong=(example(SPLIT, FIT, "print(average_precision_score(y_test, model.predict(X_test)))"),),
    right=(example(SPLIT, FIT, "print(average_precision_score(y_test, model.predict_proba(X_test)[:, 1]))"),),
    check=check,
    mends=Measure,
)
