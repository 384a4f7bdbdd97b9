"""Gives each resampling its one verdict, which the rules on resampling share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from imbal_audit.domain.events import Measure, OneValueForAll, PartTaken
from imbal_audit.domain.rows import BY_SOURCE, PIECE, Part, Resampling, Rows, Split, Training
from imbal_audit.domain.trace import Place, Run, Trace
from imbal_audit.rules.evaluations import is_the_label, may_be_label
from imbal_audit.rules.harm import is_in_an_algorithm, only_teaches

_STORIES_FOR_EACH = 4

Route = Literal["split", "all rows", "folds", "scored"]


class Leak(NamedTuple):
    kind: Route
    rows: Rows  # as they are at `place`
    place: Place  # of the split, or of the score
    name: str


def counts(taken: PartTaken) -> bool:
    """A split counts when its score is read, or may be. Otherwise it is a way to take a subsample."""
    part, sides = taken.part, taken.part.split.sides.values()
    if not part.is_held_out or (part.is_discarded and part.split.kind == "folds" and "scored" not in part.uses):
        return False
    if any("scored" in side.uses for side in sides if side is part or "fitted" not in side.uses):
        return True
    if "escaped" in part.uses or ("predicted" in part.uses and "fitted" not in part.uses):
        return True
    return not (part.is_discarded and "read" not in part.uses) and part.split not in _only_trained_on(taken.place.run)


@lru_cache(maxsize=1)
def _only_trained_on(run: Run) -> set[Split]:
    """The splits behind a model that is scored on rows from elsewhere."""
    predictions = [measure.prediction for measure in run.own(Measure) if measure.prediction]
    return {
        split
        for prediction in predictions
        for training in prediction.trainings
        if not training.rows.lies_in(prediction.rows)
        for split in {part.split for part in training.rows.parts} - {part.split for part in prediction.rows.parts}
    }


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


def _at_splits(trace: Trace) -> Iterator[tuple[Resampling, Leak]]:
    for taken in trace.all(PartTaken):
        split = taken.part.split
        # Slicing a stack of parts takes them apart again.
        if counts(taken) and not (split.kind == "manual" and "stacked" in taken.rows.traits):
            for resampling in taken.rows.resamplings:
                yield (
                    resampling,
                    Leak(
                        "folds" if split.kind == "folds" or taken.part.side == PIECE else "split",
                        taken.rows,
                        taken.place,
                        split.name,
                    ),
                )


def held_out_within(whole: Rows, trained_on: Rows, scored: Rows) -> Part | None:
    """The held-out part that is scored although `whole`, from which the training rows come, included it."""
    part = whole.part_holding(scored)
    return None if part is None or any(each.split is part.split for each in trained_on.parts) else part


def _at_scores(trace: Trace) -> Iterator[tuple[Resampling, Leak]]:
    predictions = [measure.prediction for measure in trace.all(Measure) if measure.prediction]
    tested = {training for each in predictions for training in each.trainings if not each.rows.lies_in(training.rows)}
    for measure in trace.all(Measure):
        if (rows := measure.rows) is None:
            continue
        trainings = measure.prediction.trainings if measure.prediction else ()
        learned_from = {each: training for training in trainings for each in training.rows.resamplings}
        for resampling, training in learned_from.items():
            if resampling in rows.marks:
                continue
            if part := held_out_within(resampling.input, training.rows, rows):
                kind: Route = "folds" if part.split.kind == "folds" else "all rows"
                yield resampling, Leak(kind, training.rows, measure.place, part.split.name)
            elif training not in tested and not resampling.input.parts and rows.parts and rows.lies_in(training.rows):
                yield resampling, Leak("all rows", training.rows, measure.place, "")
        for resampling in rows.resamplings:
            if resampling not in learned_from and _is_test_data(resampling, trainings):
                yield resampling, Leak("scored", rows, measure.place, measure.name)


def _is_test_data(resampling: Resampling, trainings: Sequence[Training]) -> bool:
    """Held out by a split, or apart from all that the scored model, or any other, was fitted on."""
    last = resampling.input.parts[-1:]
    if any(part.is_held_out or part.is_training for part in last):
        return last[0].is_held_out
    is_apart = trainings and not any(each.rows.sources & resampling.input.sources for each in trainings)
    return bool(is_apart) or "fitted" not in resampling.uses


@lru_cache(maxsize=1)
def leaks(trace: Trace) -> list[tuple[Resampling, Leak]]:
    """The first way in which each resampling leaks in each run: a hold-out before folds, and either before a score."""
    found: dict[tuple[Resampling, Run], Leak] = {}
    order = ("split", "all rows", "folds", "scored")
    candidates = sorted([*_at_splits(trace), *_at_scores(trace)], key=lambda each: order.index(each[1].kind))
    split_already = set()
    for resampling, leak in candidates:
        # Rows that were split after resampling stay one fault, wherever their parts go next.
        is_echo = (
            resampling in split_already and leak.kind != "split" and len(leak.rows.parts) > len(resampling.input.parts)
        )
        if not is_echo and changes_class_ratio(resampling, trace) and not resampling.place.excludes(leak.place):
            found.setdefault((resampling, leak.place.run), leak)
            if leak.kind == "split":
                split_already.add(resampling)
    return [*_covering((resampling, leak) for (resampling, _), leak in found.items())]


def _covering(pairs: Iterable[tuple[Resampling, Leak]]) -> Iterator[tuple[Resampling, Leak]]:
    """Where many scripts save one file and many load it, each is in a few pairs, and not in one with every other."""
    told: Counter[object] = Counter()
    for resampling, leak in pairs:
        if min(told[resampling], told[leak.place.run]) < _STORIES_FOR_EACH:
            told.update((resampling, leak.place.run))
            yield resampling, leak


def never_leaking(trace: Trace) -> list[Resampling]:
    """Those on a line that leaks on no visit."""
    leaking = {resampling.place.span for resampling, _ in leaks(trace)}
    return [each for each in trace.all(Resampling) if each.place.span not in leaking]


def only_shows_its_twin(resampling: Resampling) -> bool:
    """Its rows are at most counted or drawn, while a sampler of the same kind feeds a model."""
    run = resampling.place.run
    feeding = {each.name for each in run.own(Resampling) if "fitted" in each.uses or not each.is_bare}
    feeding |= {part.name for each in run.own(Training) for part in each.model.inner}
    return resampling.uses <= {"read", "plotted", "counted"} and resampling.name in feeding


@lru_cache(maxsize=1)
def dropped(trace: Trace) -> dict[Resampling, Training]:
    """Samplers whose output nothing learns from, each with a fit on the rows that it was given."""
    return dict(_dropped(trace))


def _dropped(trace: Trace) -> Iterator[tuple[Resampling, Training]]:
    candidates = [each for each in never_leaking(trace) if each.is_bare]
    used = {
        each.place.span for each in candidates if each.uses & {"fitted", "escaped", "plotted", "predicted", "computed"}
    }
    used |= {
        each.place.span
        for taken in trace.all(PartTaken)
        for each in taken.rows.resamplings
        if taken.part.is_manual and taken.part.is_in_loop
    }
    for resampling in candidates:
        for training in resampling.place.run.own(Training) if resampling.place.span not in used else ():
            is_on_originals = training.rows.lies_in(resampling.input) and not training.rows.resamplings
            # With class weights the author has chosen another remedy, and only looked at the sampler's output.
            is_a_look = resampling.uses and training.model.part_that("weighs classes")
            is_a_model = (
                any(each.kind not in ("sampler", "transformer") for each in training.model.finals) and training.written
            )
            is_rival = (
                is_a_model and training.model.task == "classification" and not training.place.excludes(resampling.place)
            )
            if is_on_originals and is_rival and not (is_a_look or only_shows_its_twin(resampling)):
                yield resampling, training
                break


def is_by_class(resampling: Resampling, trace: Trace) -> bool:
    """Certainly. Where nothing classifies and no label is named, the groups may as well be series or treatments."""
    column = resampling.column
    return column is None or "classification" in resampling.uses or is_the_label(column, trace)


def is_harmless(resampling: Resampling, use: Place, trace: Trace) -> bool:
    """The rows that reach `use` are resampled on purpose, or no number is the worse for it."""
    rows, is_by_hand = resampling.input, resampling.column is not None
    is_the_projects_own = is_by_hand or resampling.name == "fit_resample"
    if not is_by_class(resampling, trace):
        return True
    if is_the_projects_own and is_in_an_algorithm(resampling.place, trace) and is_in_an_algorithm(use, trace):
        return True
    if "balanced" in rows.traits and (resampling.only_removes or resampling.name == "fit_resample"):
        return True  # a class is made rare
    if is_by_hand and resampling.only_removes and only_teaches(rows, use.run, trace):
        return True  # to get a ratio or a size that suits the lesson
    scores = [each for each in trace.all(Measure) if each.rows and resampling in each.rows.marks]
    is_weighted_back = {each.is_weighted for each in scores if each.metric} == {True}
    # Two sources of one size are also how a shift between them is measured, by ROC-AUC, which no ratio moves.
    measures_a_shift = resampling.column == BY_SOURCE and {each.family for each in scores} == {"roc"}
    return resampling.only_removes and (is_weighted_back or measures_a_shift)
