"""IMB302: SMOTE or its kin runs before the scaler, or on encoded categories."""

from collections.abc import Iterator

from imbal_audit.domain.events import PipelineBuilt
from imbal_audit.domain.rows import Coded, Resampling, Rows, Training
from imbal_audit.domain.trace import Place, Trace
from imbal_audit.faults import Fault, Span, Step
from imbal_audit.rules.examples import example
from imbal_audit.rules.harm import label_columns
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    for built in trace.all(PipelineBuilt):
        parts = built.pipeline.parts
        for position, sampler in enumerate(parts):
            if "interpolates" in sampler.traits:
                before = {trait for part in parts[:position] for trait in part.traits}
                if "encodes" in before:
                    yield _on_categories(sampler.name, sampler.place.span)
                elif "scales" not in before and (scaler := built.pipeline.part_that("scales")):
                    yield _before_scaler(sampler.name, sampler.place.span, scaler.place)
    for resampling in trace.all(Resampling):
        if resampling.interpolates and resampling.is_bare and _has_categories(resampling.input, trace):
            yield _on_categories(resampling.name, resampling.place.span)
    for training in trace.all(Training):
        for resampling in training.rows.resamplings:
            is_raw = resampling.interpolates and resampling.is_bare and "scaled" not in resampling.input.traits
            if is_raw and training.model.part_that("scales"):
                yield _before_scaler(resampling.name, resampling.place.span, training.place)


def _has_categories(rows: Rows, trace: Trace) -> bool:
    """A column that was given integer codes is a category, unless it is the label."""
    coded, labels = {trait.column for trait in rows.traits if isinstance(trait, Coded)}, label_columns(trace)
    return "encoded" in rows.traits or len(coded - labels) > (not labels)


def _on_categories(name: str, span: Span) -> Fault:
    message = f"{name} blends encoded categories into values that no real row has"
    return Fault(RULE.code, span, message, "interpolates", advice="Use `SMOTENC`, before the encoder.")


def _before_scaler(name: str, span: Span, scaler: Place) -> Fault:
    message, steps = (
        f"{name} looks for neighbours before the features are scaled",
        (Step(scaler.span, "scaled only here"),),
    )
    return Fault(RULE.code, span, message, "interpolates", steps, "Scale first, then resample.")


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
