"""IMB203: a ROC or precision-recall metric gets hard predictions."""

from collections.abc import Iterator

from imbal_audit.faults import Fault, Step
from imbal_audit.flow.trace import Measure, Trace
from imbal_audit.flow.values import Data
from imbal_audit.rules._examples import FIT, SPLIT, example
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    for measure in trace.all(Measure):
        if "ranks" in measure.traits and measure.predicted and _is_hard(measure.predicted):
            prediction = measure.prediction
            made = measure.predicted.place or (prediction and prediction.place)
            is_apart = made and not measure.place.span.start <= made.span.start < measure.place.span.end
            steps = (Step(made.span, "these are labels"),) if made and is_apart else ()
            message = f"{measure.name} gets hard predictions, so it sees one threshold and not the ranking"
            advice = "Pass scores: `predict_proba(X)[:, 1]` or `decision_function(X)`."
            if measure.truth is None:
                advice = (
                    'Give the scorer `response_method="predict_proba"`, or use a built-in name such as `"roc_auc"`.'
                )
            yield Fault(RULE.code, measure.place.span, message, "needs scores", steps, advice, fix=measure.fix)


def _is_hard(predicted: Data) -> bool:
    prediction = predicted.prediction
    if predicted.role == "output" and prediction:
        return prediction.used_as_labels or "classifier" in prediction.model.traits
    return predicted.role in ("labels", "mask")


RULE = Rule(
    code="IMB203",
    name="ranking-metric-on-labels",
    level="error",
    summary="A ROC or precision-recall metric gets hard predictions.",
    explanation="""\
ROC-AUC and average precision judge how well scores rank the rows. Given the 0s and 1s of `predict`, they see a
curve of a single point: the "ROC-AUC" is then the balanced accuracy, and average precision is understated.

`--fix --unsafe-fixes` passes the model's scores, where it is known to have them.
""",
    wrong=(example(SPLIT, FIT, "print(average_precision_score(y_test, model.predict(X_test)))"),),
    right=(example(SPLIT, FIT, "print(average_precision_score(y_test, model.predict_proba(X_test)[:, 1]))"),),
    check=check,
)
