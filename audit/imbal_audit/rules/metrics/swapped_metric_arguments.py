"""IMB207: predictions are passed as `y_true` to a metric that is not symmetric."""

from collections.abc import Iterator

from imbal_audit.domain.events import PREDICTED, Measure
from imbal_audit.domain.telling_names import names_only_the_truth
from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Cause, Edit, Fault, Fix, Span
from imbal_audit.rules.evaluations import is_the_label
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import label_columns, note_unless, only_tests_code
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    told: dict[Span, Span] = {}  # for each call with a swap, the one metric that fails for it
    for measure in trace.all(Measure):
        truth, predicted, metric = measure.truth, measure.predicted, measure.metric
        if not (truth and predicted and metric and truth.prediction) or metric.symmetry == "always":
            continue
        name = predicted.column
        if name and label_columns(trace) and not (is_the_label(name, trace) or names_only_the_truth(name)):
            continue  # the predictions are set against a feature, such as a protected group
        # Another model's predictions may stand in for the truth, but then the second argument is not the labels.
        if (
            truth.role in PREDICTED
            and predicted.role not in (*PREDICTED, "number")
            and measure.family not in ("accuracy", "silent")
        ):
            message = f"{measure.name} gets the predictions as `y_true`, and the true labels as predictions"
            fault = Fault(RULE.code, measure.place.span, message, "swapped", advice="Pass the true labels first.")
            call = measure.written
            if measure.crossed_at:  # the function is right for its other callers
                cause = Cause(measure.crossed_at, "the predictions are passed as the truth here")
                fault = fault._replace(steps=(cause,), advice="Swap the arguments of that call, and not of the metric.")
            elif call and (one := call.argument("truth")) and (other := call.argument("predicted")):
                quotes = call.span(one), call.span(other)
                fix = Fix(
                    "swap the arguments",
                    (Edit(quotes[0], "{0}", quotes[1:]), Edit(quotes[1], "{0}", quotes[:1])),
                    safe=False,
                )
                fault = fault._replace(
                    advice="Pass `{1}` as the true labels and `{0}` as the predictions.", quotes=quotes, fix=fix
                )
            # The metric would refuse scores as its truth, so that caller has a regression, and takes another branch.
            is_another_task = measure.crossed_at and truth.role == "scores"
            given_at = measure.crossed_at or truth.prediction.place.span
            is_by_a_test = given_at.path in trace.test_suites - {fault.span.path}
            is_a_claim = not (is_another_task or is_by_a_test or only_tests_code(truth.rows, measure.place.run, trace))
            is_first = is_a_claim and told.setdefault(measure.crossed_at or fault.span, fault.span) == fault.span
            yield note_unless(is_first, fault)


RULE = Rule(
    code="IMB207",
    name="swapped-metric-arguments",
    level="error",
    summary="Predictions are passed as `y_true` to a metric that is not symmetric.",
    explanation="""\
scikit-learn's metrics take the true labels first. Swapped, recall becomes precision, a confusion matrix is
transposed, and a report shows each class's support wrongly. Accuracy, MCC and unweighted F1 are symmetric, and get
no finding. In a test on made-up or well-known data it is a note. So it is where a function's caller gives it scores as
the truth, as for a regression on another model's output: the metric would raise an error if they reached it.

`--fix --unsafe-fixes` swaps them back, unless it is a function's caller that has crossed them. The finding then shows
that call, and any further metrics that it reaches get notes.
""",
    wrong=(example(SPLIT, FIT, "print(recall_score(model.predict(X_test), y_test, zero_division=0))"),),
    right=(
        example(SPLIT, FIT, "print(recall_score(y_test, model.predict(X_test), zero_division=0))"),
        example(SPLIT, FIT, "print(f1_score(model.predict(X_test), y_test))"),
    ),
    check=check,
    mends=Measure,
)
