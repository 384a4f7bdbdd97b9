"""IMB303: the model is fitted on the original rows, and the sampler's output is dropped."""

from collections.abc import Iterator

from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Fault, Step
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import note_unless
from imbal_audit.rules.rule import Rule
from imbal_audit.rules.unused_samples import dropped


def check(trace: Trace) -> Iterator[Fault]:
    for resampling, training in dropped(trace).items():
        message = f"The output of {resampling.name} is never used for training"
        steps = (Step(training.place.span, "fitted on the original rows here"),)
        advice = "Fit on what `fit_resample` returns, or remove the call."
        fault = Fault(RULE.code, resampling.place.span, message, "resampled here", steps, advice)
        yield note_unless(not ("counted" in resampling.uses and resampling.input.is_made_up), fault)


RULE = Rule(
    code="IMB303",
    name="resampled-data-unused",
    level="warning",
    summary="The model is fitted on the original rows, and the sampler's output is dropped.",
    explanation="""\
`fit_resample` returns new rows and leaves its input alone. If the model is then fitted on the old variables, the
results are credited to a sampler that had no part in them.
""",
    wrong=(
        example(
            SPLIT,
            "X_more, y_more = SMOTE(random_state=0).fit_resample(X_train, y_train)",
            FIT,
            "print(f1_score(y_test, model.predict(X_test)))",
        ),
    ),
    right=(
        example(
            SPLIT,
            "X_more, y_more = SMOTE(random_state=0).fit_resample(X_train, y_train)",
            "model = RandomForestClassifier(random_state=0).fit(X_more, y_more)",
            "print(f1_score(y_test, model.predict(X_test)))",
        ),
    ),
    check=check,
    yields_to=("IMB101", "IMB102", "IMB103"),
)
