"""IMB105: a bare `fit_resample` is one edit away from a leak."""

from collections.abc import Iterator

from imbal_audit.domain.rows import HEAD, Resampling
from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Fault
from imbal_audit.rules.class_ratios import changes_class_ratio, is_by_class
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import names_of, note_unless, purpose, spoils_a_result
from imbal_audit.rules.rule import Rule
from imbal_audit.rules.unused_samples import dropped, never_leaking, only_shows_its_twin


def check(trace: Trace) -> Iterator[Fault]:
    unused = {resampling.place.span for resampling in dropped(trace)}
    for resampling in never_leaking(trace):
        in_fold = any(
            (part.split.kind == "folds" or part.is_in_loop) and part.is_training for part in resampling.input.parts
        )
        is_by_hand = resampling.column is not None and changes_class_ratio(resampling, trace)
        excuse = _excuse(resampling)
        is_loose = resampling.is_bare or (is_by_hand and not excuse and "escaped" in resampling.uses)
        if is_loose and not in_fold and resampling.place.span not in unused:
            how = excuse or "where nothing keeps its rows from a later split"
            message = (
                f"Rows are resampled by hand, {how}"
                if is_by_hand
                else f"{resampling.name} runs outside a pipeline, {how}"
            )
            advice = "As a step of an `imblearn.pipeline.Pipeline`, a sampler only ever sees training rows."
            fault = Fault(RULE.code, resampling.place.span, message, "resampled here", advice=advice)
            yield note_unless(not excuse and _is_a_risk(resampling, trace), fault)


def _is_a_risk(resampling: Resampling, trace: Trace) -> bool:
    rows, place = resampling.input, resampling.place
    if rows.is_held_out:
        is_a_look = not resampling.is_bare and "scored" in rows.parts[-1].uses  # a few rows to explain or to review
        return not is_a_look and spoils_a_result(rows, place, trace)
    # Rows of unknown origin may have been split already, by the time that they reach another module.
    are_whole = names_of(rows) or (resampling.is_bare and place.span.path == place.run.path)
    if any(part.side == HEAD for part in rows.parts):  # cut off as training rows are
        return False
    return bool(are_whole) and is_by_class(resampling, trace) and purpose(rows, place, trace) == "study"


def _excuse(resampling: Resampling) -> str | None:
    real = [part for part in resampling.input.parts if part.is_training or part.is_held_out]
    if real and real[-1].is_training:
        return "on training rows only"
    if resampling.place.is_for_debugging:
        return "only for a trial run"
    if "escaped" in resampling.uses:
        return None
    if "fitted" in resampling.uses:
        return "to fit a model that is not scored on these rows"
    is_shown = resampling.uses & {"plotted", "counted"} or only_shows_its_twin(resampling)
    return "only to plot or count the rows" if is_shown else None


RULE = Rule(
    code="IMB105",
    name="sampler-outside-pipeline",
    level="warning",
    summary="A bare `fit_resample` is one edit away from a leak.",
    explanation="""\
Resampled rows in a variable look like any others. The next person to add a search, a split or a learning curve on
them creates a leak. Inside an imbalanced-learn pipeline, a sampler cannot see held-out rows.

This is a warning where your own data, or a held-out part, goes somewhere that the auditor cannot follow. It is a note
where the flow shows no harm (training rows only, a plot, a final refit), in an example, and for rows of
unknown origin in a helper. A fold's training rows in a hand-written loop, and an estimator's own `fit`, get no finding.
""",
    wrong=(
        example("X, y = SMOTE(random_state=0).fit_resample(X, y)", 'X.assign(fraud=y).to_csv("balanced.csv")'),
        example(
            SPLIT,
            "X_train, y_train = SMOTE(random_state=0).fit_resample(X_train, y_train)",
            FIT,
            "print(f1_score(y_test, model.predict(X_test)))",
        ),
    ),
    right=(
        example(
            "model = make_pipeline(SMOTE(random_state=0), RandomForestClassifier(random_state=0))", "model.fit(X, y)"
        ),
    ),
    check=check,
    yields_to=("IMB101", "IMB102", "IMB103"),
)
