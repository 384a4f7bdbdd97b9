"""Gives each resampling its one verdict, which the rules on resampling share."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from imbal_audit.flow.rows import Part, Place, Resampling, Rows
from imbal_audit.flow.trace import Cut, Measure, Run, Trace

Kind = Literal["split", "all rows", "folds", "scored"]


class Leak(NamedTuple):
    kind: Kind
    rows: Rows  # as they are at `place`
    place: Place  # of the split, or of the score
    name: str


def counts(cut: Cut) -> bool:
    """A split counts unless its held-out part is thrown away, which is a way to take a subsample."""
    part = cut.part
    if not part.is_held_out:
        return False
    if part.uses or part.split.name == "validation_split":
        return True
    return not part.discarded and not cut.place.run.own(Measure)


def _changes_class_ratio(resampling: Resampling, trace: Trace) -> bool:
    is_other_column = resampling.column and trace.label_columns and resampling.column not in trace.label_columns
    return not (is_other_column or resampling.is_a_split())


def _at_splits(trace: Trace) -> Iterator[tuple[Resampling, Leak]]:
    for cut in trace.all(Cut):
        split = cut.part.split
        # Slicing a stack of parts takes them apart again.
        if counts(cut) and not (split.kind == "manual" and "stacked" in cut.rows.traits):
            for resampling in cut.rows.resamplings:
                yield resampling, Leak("folds" if split.kind == "folds" else "split", cut.rows, cut.place, split.name)


def held_out_within(whole: Rows, trained_on: Rows, scored: Rows) -> Part | None:
    """The held-out part that is scored although `whole`, from which the training rows come, included it."""
    part = whole.part_holding(scored)
    return None if part is None or any(each.split is part.split for each in trained_on.parts) else part


def _at_scores(trace: Trace) -> Iterator[tuple[Resampling, Leak]]:
    for measure in trace.all(Measure):
        prediction, rows = measure.prediction, measure.rows
        if rows is None:
            continue
        trainings = prediction.trainings if prediction else ()
        learned_from = {each: training for training in trainings for each in training.rows.resamplings}
        for resampling, training in learned_from.items():
            if resampling not in rows.marks and (part := held_out_within(resampling.input, training.rows, rows)):
                kind: Kind = "folds" if part.split.kind == "folds" else "all rows"
                yield resampling, Leak(kind, training.rows, measure.place, part.split.name)
        for resampling in rows.resamplings:
            is_held_out = any(part.is_held_out for part in resampling.input.parts[-1:])
            is_for_training = "fitted" in resampling.uses or any(
                part.is_training for part in resampling.input.parts[-1:]
            )
            if resampling not in learned_from and (is_held_out or not is_for_training):
                yield resampling, Leak("scored", rows, measure.place, measure.name)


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
        if not is_echo and _changes_class_ratio(resampling, trace) and not resampling.place.excludes(leak.place):
            found.setdefault((resampling, leak.place.run), leak)
            if leak.kind == "split":
                split_already.add(resampling)
    return [(resampling, leak) for (resampling, _), leak in found.items()]


def harmless(trace: Trace) -> list[Resampling]:
    """Those on a line that leaks on no visit."""
    leaking = {resampling.place.span for resampling, _ in leaks(trace)}
    return [each for each in trace.all(Resampling) if each.place.span not in leaking]
