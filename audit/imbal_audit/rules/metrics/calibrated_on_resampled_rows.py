"""IMB210: a calibrator learns from resampled rows."""

from collections.abc import Iterator

from imbal_audit.domain.rows import Training
from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Cause, Fault
from imbal_audit.rules.class_ratios import changes_class_ratio, is_harmless
from imbal_audit.rules.examples import SPLIT, example
from imbal_audit.rules.harm import note_unless
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    for training in trace.all(Training):
        calibrator = training.model.part_that("calibrates")
        if not calibrator or (training.written and training.written.argument("weights")):
            continue
        for resampling in training.rows.resamplings:
            if changes_class_ratio(resampling, trace) and not resampling.place.excludes(training.place):
                message = f"{calibrator.name} calibrates to the prevalence of rows resampled by {resampling.name}"
                steps = (Cause(resampling.place.span, "resampled here"),)
                advice = "Give it real rows, and put the sampler in a pipeline inside the calibrator."
                fault = Fault(RULE.code, training.place.span, message, "calibrated here", steps, advice)
                yield note_unless(not is_harmless(resampling, training.place, trace), fault)


_SHOW = "print(model.predict_proba(X_test)[:, 1].mean())"
RULE = Rule(
    code="IMB210",
    name="calibrated-on-resampled-rows",
    level="warning",
    summary="A calibrator learns from resampled rows, so it calibrates to the wrong prevalence.",
    explanation="""\
A calibrator makes the mean predicted risk equal the share of positives in the rows that it learns from. After
balancing that share is one half, so every risk comes out several times too high, under the name "calibrated".

`--fix --unsafe-fixes` moves the sampler inside the calibrator.
""",
    wrong=(
        example(
            SPLIT,
            "X_train, y_train = RandomOverSampler(random_state=0).fit_resample(X_train, y_train)",
            "model = CalibratedClassifierCV(LogisticRegression()).fit(X_train, y_train)",
            _SHOW,
        ),
    ),
    right=(
        example(
            SPLIT,
            "model = CalibratedClassifierCV(make_pipeline(RandomOverSampler(random_state=0), LogisticRegression()))",
            "model.fit(X_train, y_train)",
            _SHOW,
        ),
    ),
    check=check,
)
