"""Whether a resampling changes the ratio of the classes, and whether that does any harm."""

from collections.abc import Sequence

from imbal_audit.domain.events import Measure, OneValueForAll
from imbal_audit.domain.rows import BY_SOURCE, Part, Resampling
from imbal_audit.domain.trace import Place, Trace
from imbal_audit.rules.evaluations import is_the_label, may_be_label
from imbal_audit.rules.harm import is_in_an_algorithm, only_teaches


def _constant_columns(resampling: Resampling) -> list[str]:
    sources = resampling.input.sources
    return [each.column for each in resampling.place.run.all(OneValueForAll) if each.rows.sources == sources]


def changes_class_ratio(resampling: Resampling, trace: Trace) -> bool:
    """Always for a sampler. What looks like resampling by hand may go by another column, or be a split."""
    if resampling.column is None:
        return True
    is_regression = "regression" in resampling.uses and "classification" not in resampling.uses
    columns = _constant_columns(resampling) if resampling.column == BY_SOURCE else [resampling.column]
    by_label = any(not column or may_be_label(column, trace) for column in columns)
    return by_label and not (is_regression or resampling.is_a_split or resampling.is_a_twin)


def is_by_class(resampling: Resampling, trace: Trace) -> bool:
    """Certainly. Where nothing classifies and no label is named, the groups may as well be series or treatments."""
    column = resampling.column
    return column is None or "classification" in resampling.uses or is_the_label(column, trace)


def _moves_with_ratio(measure: Measure) -> bool:
    metric, family = measure.metric, measure.family
    if metric is None:  # of scores by hand, we do not know whether they are weighted
        return measure.is_default and family in ("accuracy", "averaged", "rare", "loss")
    return family != "roc" and not (metric.is_by_class and family == "rare")


def _only_stops_early(resampling: Resampling, scores: Sequence[Measure], trace: Trace) -> bool:
    """They are watched while a model trains, which is then scored on other, real rows."""
    watching = {training for each in scores if each.prediction for training in each.prediction.trainings}
    finals = (each.prediction for each in trace.all(Measure) if each.metric and each.prediction)
    return all(each.is_progress for each in scores) and any(
        not (each.rows.resamplings or each.rows.lies_in(resampling.input) or resampling.input.lies_in(each.rows))
        for each in finals
        if not watching.isdisjoint(each.trainings)
    )


def _scores_of(resampling: Resampling, trace: Trace) -> list[Measure]:
    return [each for each in trace.all(Measure) if each.rows and resampling in each.rows.marks]


def moves_no_score(resampling: Resampling, trace: Trace) -> bool:
    """It leaves rows out at random, and they get only rates within each class."""
    scores = _scores_of(resampling, trace)
    is_random = resampling.only_removes and (
        "shuffled" in resampling.input.traits or not isinstance(resampling.share, Part)
    )
    are_within_classes = all(each.metric and not _moves_with_ratio(each) for each in scores)
    return is_random and are_within_classes and "pooled" not in resampling.uses


def is_harmless(resampling: Resampling, use: Place, trace: Trace) -> bool:
    """The rows that reach `use` are resampled on purpose, or no number is the worse for it."""
    rows, is_by_hand = resampling.input, resampling.column is not None
    is_the_projects_own = is_by_hand or resampling.name == "fit_resample"
    if not is_by_class(resampling, trace) or (is_by_hand and resampling.place.is_for_debugging):
        return True
    if is_the_projects_own and is_in_an_algorithm(resampling.place, trace) and is_in_an_algorithm(use, trace):
        return True
    if "balanced" in rows.traits and (resampling.only_removes or resampling.name == "fit_resample"):
        return True  # a class is made rare
    if is_by_hand and resampling.only_removes and only_teaches(rows, use.run, trace):
        return True  # to get a ratio or a size that suits the lesson
    scores = _scores_of(resampling, trace)
    is_weighted_back = {each.is_weighted for each in scores if each.is_weighted or _moves_with_ratio(each)} == {True}
    # Two sources of one size are also how a shift between them is measured, by ROC-AUC, which no ratio moves.
    measures_a_shift = resampling.column == BY_SOURCE and {each.family for each in scores} - {"silent"} == {"roc"}
    return resampling.only_removes and (
        is_weighted_back or measures_a_shift or _only_stops_early(resampling, scores, trace)
    )
