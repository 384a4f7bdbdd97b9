"""IMB302: sMOTE or its kin runs before the scaler, or on encoded categories."""

from collections.abc import Iterator

from imbal_audit.faults import Fault, Span, Step
from imbal_audit.flow.estimators import all_parts
from imbal_audit.flow.rows import Place, Resampling, Rows, Training
from imbal_audit.flow.trace import Built, Trace
from imbal_audit.rules._examples import example
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    for built in trace.all(Built):
        parts = all_parts(built.pipeline)
        for position, sampler in enumerate(parts):
            if "interpolates" in sampler.traits:
                before = {trait for part in parts[:position] for trait in part.traits}
                scaler = next((part for part in parts[position:] if "scaled" in part.traits), None)
                if "encoded" in before:
                    yield _on_categories(sampler.name, sampler.place.span)
                elif scaler and "scaled" not in before:
                    yield _before_scaler(sampler.name, sampler.place.span, scaler.place)
    for resampling in trace.all(Resampling):
        if resampling.interpolates and resampling.bare and _has_categories(resampling.input, trace):
            yield _on_categories(resampling.name, resampling.place.span)
    for training in trace.all(Training):
        for resampling in training.rows.resamplings:
            is_raw = resampling.interpolates and resampling.bare and "scaled" not in resampling.input.traits
            if is_raw and any("scaled" in part.traits for part in all_parts(training.model)):
                yield _before_scaler(resampling.name, resampling.place.span, training.place)


def _has_categories(rows: Rows, trace: Trace) -> bool:
    """A column that was given integer codes is a category, unless it is the label."""
    coded = {trait.removeprefix("coded ") for trait in rows.traits if trait.startswith("coded ")}
    return "encoded" in rows.traits or len(coded - trace.label_columns) > (not trace.label_columns)


def _on_categories(name: str, span: Span) -> Fault:
    message = f"{name} blends encoded categories into values that no real row has"
    return Fault(RULE.code, span, message, "interpolates", advice="Use `SMOTENC`, before the encoder.")


def _before_scaler(name: str, span: Span, scaler: Place) -> Fault:
    message = f"{name} looks for neighbours before the features are scaled"
    return Fault(
        RULE.code,
        span,
        message,
        "interpolates",
        (Step(scaler.span, "scaled only here"),),
        "Scale first, then resample.",
    )


RULE = Rule(
    code="IMB302",
    name="interpolating-raw-features",
    level="note",
    summary="SMOTE or its kin runs before the scaler, or on encoded categories.",
    explanation="""\
SMOTE draws new rows between near neighbours. On unscaled features, the column with the largest units alone decides
what is near. On encoded categories, it makes rows that are 0.4 of one country and 0.6 of another.
""",
    wrong=(example("model = make_pipeline(SMOTE(), StandardScaler(), LogisticRegression()).fit(X, y)"),),
    right=(example("model = make_pipeline(StandardScaler(), SMOTE(), LogisticRegression()).fit(X, y)"),),
    check=check,
)
