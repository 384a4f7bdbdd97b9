"""IMB101: over- or undersampled rows reach a hold-out split."""

from collections.abc import Iterator

from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Fault
from imbal_audit.rules.advice import with_change
from imbal_audit.rules.class_ratios import is_harmless
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import note_unless
from imbal_audit.rules.resamplings import leaks
from imbal_audit.rules.rule import Rule
from imbal_audit.rules.story import story

_CHANGE = (
    "X_train, X_test, y_train, y_test = train_test_split({1}, {2}, stratify={2})",
    "X_train, y_train = {0}.fit_resample(X_train, y_train)",
)


def check(trace: Trace) -> Iterator[Fault]:
    for resampling, leak in leaks(trace):
        if leak.kind == "split":
            message = (
                f"Rows resampled by {resampling.name} reach {leak.name}, so the held-out part is not real, unseen data"
            )
            effect = "then split here"
        elif leak.kind == "all rows":
            message = (
                f"All rows are resampled by {resampling.name} to train a model that is then scored on some of them"
            )
            effect = "scored here, on rows that it was trained on"
        else:
            continue
        steps = story(resampling, leak.rows, (leak.place, effect))
        advice = "Split first, then resample only the training part, best inside an `imblearn.pipeline.Pipeline`."
        fault = Fault(RULE.code, resampling.place.span, message, "resampled here", steps, advice)
        yield note_unless(
            not is_harmless(resampling, leak.place, trace), with_change(fault, resampling.written, *_CHANGE)
        )


RULE = Rule(
    code="IMB101",
    name="resample-before-split",
    level="error",
    summary="Over- or undersampled rows reach a hold-out split.",
    explanation="""\
An over-sampler makes copies or blends of rare rows. When the split comes later, a row and its offspring land on
both sides, and the model is tested on what it has already seen: it scores well on pure noise. An under-sampler
copies nothing, but the held-out part then has a class ratio that production never sees, which inflates precision,
F1 and PR-AUC.

The same happens when the split comes first but the sampler is given all rows. Split, and resample only the training
part. It is a note where undersampled rows only stop the training early, and the model is then scored on real rows.

`--fix --unsafe-fixes` splits the real rows, and resamples the training part.
""",
    wrong=(
        example(
            "X, y = SMOTE(random_state=0).fit_resample(X, y)",
            SPLIT,
            FIT,
            "print(f1_score(y_test, model.predict(X_test)))",
        ),
        example(
            SPLIT,
            "X_train, y_train = RandomOverSampler(random_state=0).fit_resample(X, y)",
            FIT,
            "print(f1_score(y_test, model.predict(X_test)))",
        ),
    ),
    right=(
        example(
            SPLIT,
            "model = make_pipeline(SMOTE(random_state=0), RandomForestClassifier(random_state=0))",
            "model.fit(X_train, y_train)",
            "print(f1_score(y_test, model.predict(X_test)))",
        ),
        example(
            SPLIT,
            "X_train, y_train = SMOTE(random_state=0).fit_resample(X_train, y_train)",
            FIT,
            "print(f1_score(y_test, model.predict(X_test)))",
        ),
    ),
    check=check,
)
