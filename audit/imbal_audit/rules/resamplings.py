"""Gives each resampling its one verdict, which the rules on resampling share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from imbal_audit.domain.events import Measure, PartTaken
from imbal_audit.domain.rows import HEAD, PIECE, Part, Resampling, Rows, Split, Training
from imbal_audit.domain.trace import Place, Run, Trace, remembered
from imbal_audit.rules.class_ratios import changes_class_ratio
from imbal_audit.rules.overlap import are_picked_apart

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


@remembered
def _only_trained_on(run: Run) -> set[Split]:
    """The splits behind a model that is scored on rows from elsewhere."""
    predictions = [measure.prediction for measure in run.own(Measure) if measure.prediction]
    return {
        split
        for prediction in predictions
        for training in prediction.trainings
        if not training.rows.lies_in(prediction.rows)
        for split in _splits_behind(training.rows) - _splits_behind(prediction.rows)
    }


def _splits_behind(rows: Rows) -> set[Split]:
    return {each.split for part in rows.parts for each in (part, *part.stands_for)}


def may_unstack(taken: PartTaken) -> bool:
    """Cutting a stack of parts takes them apart again, unless chance or a share of its length says where."""
    head = taken.part.split.sides.get(HEAD)
    is_by_share = taken.part.is_a_slice and head and head.share
    return taken.part.is_manual and not (taken.is_at_random or is_by_share)


def _at_splits(trace: Trace) -> Iterator[tuple[Resampling, Leak]]:
    for taken in trace.all(PartTaken):
        split = taken.part.split
        if counts(taken) and not ("stacked" in taken.rows.traits and may_unstack(taken)):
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


def _are_other_stacks(one: Rows, other: Rows) -> bool:
    mine, theirs = (each.parts[-1].members if each.parts else frozenset() for each in (one, other))
    return bool(mine and theirs) and mine.isdisjoint(theirs)


def _at_scores(trace: Trace) -> Iterator[tuple[Resampling, Leak]]:
    predictions = [measure.prediction for measure in trace.all(Measure) if measure.prediction]
    tested = {training for each in predictions for training in each.trainings if not each.rows.lies_in(training.rows)}
    tested_on_real_rows = {training for each in predictions if not each.rows.resamplings for training in each.trainings}
    for measure in trace.all(Measure):
        if (rows := measure.rows) is None:
            continue
        trainings = measure.prediction.trainings if measure.prediction else ()
        learned_from = {each: training for training in trainings for each in training.rows.resamplings}
        for resampling, training in learned_from.items():
            if resampling in rows.marks:
                is_apart = are_picked_apart(training.rows, rows) or not training.rows.sources & rows.sources
                is_apart |= _are_other_stacks(training.rows, rows)
                if is_apart and training not in tested_on_real_rows:
                    yield resampling, Leak("split", rows, measure.place, "a split by hand")
            elif part := held_out_within(resampling.input, training.rows, rows):
                kind: Route = "folds" if part.split.kind == "folds" else "all rows"
                yield resampling, Leak(kind, training.rows, measure.place, part.split.name)
            elif training not in tested and not resampling.input.parts and rows.parts and rows.lies_in(training.rows):
                yield resampling, Leak("all rows", training.rows, measure.place, "")
        for resampling in rows.resamplings:
            if resampling not in learned_from and _is_test_data(resampling, measure, trainings):
                yield resampling, Leak("scored", rows, measure.place, measure.name)


def _is_test_data(resampling: Resampling, measure: Measure, trainings: Sequence[Training]) -> bool:
    """Held out by a split, or apart from all that the scored model, or any other, was fitted on."""
    last = resampling.input.parts[-1:]
    if any(part.is_held_out or part.is_training for part in last):
        return last[0].is_held_out
    if any(measure.rows and measure.rows.lies_in(each.rows) for each in trainings):
        return False
    is_apart = trainings and not any(each.rows.sources & resampling.input.sources for each in trainings)
    return bool(is_apart) or "fitted" not in resampling.uses


@remembered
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
