"""What a whole run measures, for the rules that say "only"."""

from collections.abc import Iterator

from imbal_audit.flow.rows import Training
from imbal_audit.flow.trace import Family, Measure, Run, Trace


def is_imbalanced(measure: Measure) -> bool:
    """Unless the data is known not to be. The labels have the last word, as they may have been made binary."""
    rows = measure.truth.rows if measure.truth and measure.truth.is_known else measure.rows
    return rows is None or not rows.traits & {"balanced", "regression"}


def _family(measure: Measure, classifies: bool) -> Family:
    """An unknown model's `score` is accuracy where the run deals in classes."""
    is_own_score = measure.family == "silent" and "score" in measure.traits
    return "accuracy" if is_own_score and classifies else measure.family


def only(trace: Trace, family: Family, beside: set[Family]) -> Iterator[tuple[Measure, list[Measure]]]:
    """For each run that measures `family` and at most what is `beside` it: the first such measure, and the others."""
    for run in trace.whole_runs:
        classifies = deals_in_classes(run)
        families = {_family(measure, classifies) for measure in run.all(Measure)}
        if families <= {family, *beside, "silent", "regression"}:
            found = [each for each in run.own(Measure) if _family(each, classifies) == family and is_imbalanced(each)]
            found = list({each.place.span: each for each in found if each.place.span.start >= 0}.values())
            found.sort(key=lambda measure: (_is_training_score(measure), measure.place.span.path != run.path))
            if found:
                yield found[0], found[1:]


def deals_in_classes(run: Run) -> bool:
    rows = [measure.rows for measure in run.all(Measure) if measure.rows] + [each.rows for each in run.all(Training)]
    uses = {use for each in rows for part in each.parts for use in part.uses}
    if any(measure.family in ("rare", "roc", "averaged") for measure in run.all(Measure)):
        uses.add("classification")
    is_resampled = any(each.resamplings for each in rows)
    return (is_resampled or "classification" in uses) and "regression" not in uses


def _is_training_score(measure: Measure) -> bool:
    prediction = measure.prediction
    return bool(prediction and any(each.rows.same_as(prediction.rows) for each in prediction.trainings))
