"""IMB201: accuracy is all that an evaluation computes."""

from collections.abc import Iterator

from imbal_audit.domain.trace import NOWHERE, Trace
from imbal_audit.faults import Fault
from imbal_audit.rules.evaluations import only
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    message = "Accuracy is the only measure, and always guessing the majority scores well on it"
    advice = "Add the rare class's recall and precision (`classification_report`), or `average_precision_score`."
    return only(trace, "accuracy", beside=set(), fault=Fault(RULE.code, NOWHERE, message, "accuracy", advice=advice))


RULE = Rule(
    code="IMB201",
    name="accuracy-only",
    level="warning",
    summary="Accuracy is all that an evaluation computes.",
    explanation="""\
With 1% positives, a model that never finds one is 99% accurate. The rule knows `accuracy_score`, a classifier's
`score`, default scoring in cross-validation, Keras' `metrics=["accuracy"]` and accuracy by hand. It judges a whole
run, so any measure of the rare class clears it, in whichever function or module that is computed.

It is a note in a lesson, on public data with no rare class, in a progress log, and in a function that nothing calls,
unless the code shows a rare class.

`--fix --unsafe-fixes` prints a classification report beside the accuracy.
""",
    wrong=(
        example(SPLIT, FIT, "print(accuracy_score(y_test, model.predict(X_test)))"),
        example("print(cross_val_score(LogisticRegression(), X, y).mean())"),
        example(SPLIT, FIT, "print((model.predict(X_test) == y_test).mean())"),
    ),
    right=(
        example(
            SPLIT,
            FIT,
            "print(accuracy_score(y_test, model.predict(X_test)))",
            "print(classification_report(y_test, model.predict(X_test), zero_division=0))",
        ),
    ),
    check=check,
)
