"""What a whole run measures, for the rules that say "only"."""

import re
from collections.abc import Iterator

from imbal_audit.domain.events import LabelColumn, Measure
from imbal_audit.domain.models import Family
from imbal_audit.domain.rows import Rows, Training
from imbal_audit.domain.telling_names import names_a_part, names_a_rare_class, names_an_id
from imbal_audit.domain.trace import Run, Trace, remembered
from imbal_audit.faults import Fault, Step
from imbal_audit.rules.harm import (
    is_a_result,
    is_named_as_public,
    label_columns,
    names_of,
    note_unless,
    shows_rare_class,
)


def _labels(measure: Measure) -> Rows | None:
    """They have the last word on the classes, as they may have been made binary."""
    return measure.truth.rows if measure.truth and measure.truth.is_known else measure.rows


def is_imbalanced(measure: Measure) -> bool:
    """Unless the data is known not to be."""
    return (rows := _labels(measure)) is None or not rows.traits & {"balanced", "regression"}


def _family(measure: Measure, classifies: bool) -> Family:
    """An unknown model's `score` is accuracy where the run deals in classes."""
    return "accuracy" if measure.family == "silent" and measure.is_default and classifies else measure.family


def measures_that_count(run: Run) -> list[Measure]:
    """What a run measures on well-known data does not make up for what it fails to measure on the user's own."""
    measures = run.all(Measure)
    rest = [each for each in measures if not is_named_as_public(each.rows)]
    return rest if any(names_of(each.rows) for each in rest) else measures


def only(trace: Trace, family: Family, beside: set[Family], fault: Fault) -> Iterator[Fault]:
    """`fault`, placed in each run that measures `family` and at most what is `beside` it."""
    for run in trace.whole_runs:
        classifies = deals_in_classes(run)
        measures = measures_that_count(run)
        families = {_family(measure, classifies) for measure in measures}
        if families <= {family, *beside, "silent", "regression"}:
            found = [each for each in run.own(Measure) if _family(each, classifies) == family and is_imbalanced(each)]
            found = [each for each in found if each in measures and not _is_of_a_regression(each, run)]
            misleads = any(
                _is_an_evaluation(each, trace) and is_a_result(_labels(each), each.place, trace) for each in found
            )
            found = list({each.place.span: each for each in found if each.place.is_written}.values())
            found.sort(key=lambda measure: (_is_training_score(measure), measure.place.span.path != run.path))
            if found:
                steps = tuple(Step(other.place.span, "and again here") for other in found[1:4])
                yield note_unless(misleads, fault._replace(span=found[0].place.span, steps=steps))


def _is_of_a_regression(measure: Measure, run: Run) -> bool:
    """As the share of forecasts with the right sign is, beside their error."""
    prediction = measure.prediction
    if not (prediction and prediction.model.task == "regression"):
        return False
    return any(each.family == "regression" and each.prediction is prediction for each in run.own(Measure))


def _is_an_evaluation(measure: Measure, trace: Trace) -> bool:
    """A network's log of its validation score is often all that it gets, which matters if we know whose rows it has."""
    if not (measure.is_progress and measure.prediction and measure.prediction.model.kind == "network"):
        return not measure.is_progress
    if all(each.is_a_step for each in measure.prediction.trainings) and _is_training_score(measure):
        return False
    rows = _labels(measure)
    is_known = names_of(rows) or shows_rare_class(rows, measure.place, trace)
    return bool(is_known) and not any(each.family == "rare" for each in trace.all(Measure))


def deals_in_classes(run: Run) -> bool:
    rows = [measure.rows for measure in run.all(Measure) if measure.rows] + [each.rows for each in run.all(Training)]
    uses = {use for each in rows for part in each.parts for use in part.uses}
    if any(measure.family in ("rare", "roc", "averaged") for measure in run.all(Measure)):
        uses.add("classification")
    is_resampled = any(each.resamplings for each in rows)
    return (is_resampled or "classification" in uses) and "regression" not in uses


def _is_training_score(measure: Measure) -> bool:
    prediction = measure.prediction
    return bool(prediction and prediction.is_on_training_rows)


@remembered
def _scored_as_truth(trace: Trace) -> set[str]:
    """As a column in a table of results is, under a name of its own."""
    scores = (each for each in trace.all(Measure) if each.metric and each.prediction and each.family != "regression")
    return {each.truth.column for each in scores if each.truth and each.truth.role == "rows"} - {""}


def is_the_label(name: str, trace: Trace) -> bool:
    if name in _scored_as_truth(trace):
        return True
    if labels := label_columns(trace):
        return any(f"{label}_".startswith(f"{name}_") for label in labels)  # or its dummy
    return bool(re.search(r"(?i)class(?!ifier)|label|target|^y$", name)) or names_a_rare_class(name)


def may_be_label(name: str, trace: Trace) -> bool:
    is_hinted = not label_columns(trace) and any(column.name == name for column in trace.all(LabelColumn))
    return (is_hinted and not (names_an_id(name) or names_a_part(name))) or is_the_label(name, trace)
