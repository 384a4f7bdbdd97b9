"""IMB102: over- or undersampled rows reach cross-validation or a search."""

from collections.abc import Iterator

from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Fault
from imbal_audit.rules.advice import with_change
from imbal_audit.rules.class_ratios import is_harmless
from imbal_audit.rules.examples import example
from imbal_audit.rules.harm import note_unless
from imbal_audit.rules.resamplings import leaks
from imbal_audit.rules.rule import Rule
from imbal_audit.rules.story import story


def check(trace: Trace) -> Iterator[Fault]:
    for resampling, leak in leaks(trace):
        if leak.kind == "folds":
            message = f"Rows resampled by {resampling.name} reach {leak.name}, so each fold is scored on resampled rows"
            steps = story(resampling, leak.rows, (leak.place, "then cut into folds here"))
            advice = "Put the sampler and the model in an `imblearn.pipeline.Pipeline`, and give it the original rows."
            fault = Fault(RULE.code, resampling.place.span, message, "resampled here", steps, advice)
            fault = with_change(fault, resampling.written, "cross_val_score(make_pipeline({0}, model), {1}, {2})")
            yield note_unless(not is_harmless(resampling, leak.place, trace), fault)


RULE = Rule(
    code="IMB102",
    name="resample-before-cv",
    level="error",
    summary="Over- or undersampled rows reach cross-validation or a search.",
    explanation="""\
Cross-validation splits again and again, so resampling before it leaks into every fold. That holds even when a test
part was set aside first: the test score stays honest, but the fold scores are inflated, and a search picks the
model that memorises best.

A search that is a later step of the sampler's pipeline has the same fault. Put the pipeline inside the search.

`--fix --unsafe-fixes` builds that pipeline, or resamples each fold's training rows in a loop.
""",
    wrong=(
        example(
            "X, y = SMOTE(random_state=0).fit_resample(X, y)",
            'print(cross_val_score(RandomForestClassifier(random_state=0), X, y, scoring="f1").mean())',
        ),
        example(
            'search = GridSearchCV(RandomForestClassifier(20, random_state=0), {"max_depth": [3, None]}, scoring="f1")',
            "make_pipeline(SMOTE(random_state=0), search).fit(X, y)",
            "print(search.best_score_)",
        ),
    ),
    right=(
        example(
            "model = make_pipeline(SMOTE(random_state=0), RandomForestClassifier(random_state=0))",
            'print(cross_val_score(model, X, y, scoring="f1").mean())',
        ),
        example(
            """
            for train, test in StratifiedKFold(3).split(X, y):
                X_fit, y_fit = SMOTE(random_state=0).fit_resample(X.iloc[train], y.iloc[train])
                model = LogisticRegression().fit(X_fit, y_fit)
                print(f1_score(y.iloc[test], model.predict(X.iloc[test])))
            """
        ),
    ),
    check=check,
)
