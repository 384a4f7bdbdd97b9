"""What was learned or made from all the rows, and then reaches a split. Four rules share this."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from imbal_audit.domain.events import Measure, PartTaken, Prediction
from imbal_audit.domain.rows import LABELS, Part, Rows, Statistic, Training
from imbal_audit.domain.trace import Place, Trace
from imbal_audit.domain.values import Value
from imbal_audit.rules.harm import label_columns
from imbal_audit.rules.overlap import are_cut_apart, is_picked_as, seen_part
from imbal_audit.rules.resamplings import counts, may_unstack

Lesson = TypeVar("Lesson", Training, Statistic)


class Exposure(NamedTuple):
    rows: Rows  # as they are at `place`
    place: Place
    which: str  # ends a sentence on the rows that were learned from
    label: str


def exposures(trace: Trace, lessons: Callable[[Rows], Sequence[Lesson]]) -> Iterator[tuple[Lesson, Exposure]]:
    for taken in trace.all(PartTaken):
        split = taken.part.split
        if lessons(taken.rows) and counts(taken) and (split.kind != "manual" or "fitted" in split.uses):
            for lesson in lessons(taken.rows):
                # Folds of any rows that overlap the fitted ones leak; a hold-out only if it lies within them.
                fitted, now = _divisions(lesson.rows), _divisions(taken.rows)
                overlaps = fitted <= now or (split.kind == "folds" and now <= fitted)
                is_apart = _is_unstacked(lesson.rows, taken) or are_cut_apart(
                    lesson.rows, taken.rows.within(taken.part)
                )
                is_apart |= is_picked_as(lesson.rows, taken.part)  # these alone, which is judged where they are scored
                is_apart |= any(part.is_training for part in taken.part.siblings if part in lesson.rows.parts)
                if overlaps and not (is_apart or lesson.place.excludes(taken.place)):
                    yield (
                        lesson,
                        Exposure(taken.rows, taken.place, f"rows that later reach {split.name}", "then split here"),
                    )
    for measure, rows in ((each, each.rows) for each in trace.all(Measure) if each.rows):
        for lesson in lessons(rows):
            held_out = lesson.rows.part_holding(rows)
            is_within = held_out and not is_picked_as(lesson.rows, held_out)
            which = "rows that include the held-out ones" if is_within else seen_part(lesson.rows, rows)
            if not which and _shows_the_answers(lesson, measure, rows):
                which = "the held-out rows themselves"
            if which and not (lesson.place.excludes(measure.place) or are_cut_apart(lesson.rows, rows)):
                yield lesson, Exposure(rows, measure.place, which, "scored here")


def _is_unstacked(learned: Rows, taken: PartTaken) -> bool:
    """It learned from one of the tables or parts that were stacked, and the cut takes them apart again."""
    is_a_member = any(part.members.intersection(learned.parts[-1:]) for part in taken.rows.parts[-1:])
    return (is_a_member or learned.sources < taken.rows.sources) and taken.part.is_a_slice and may_unstack(taken)


def _shows_the_answers(lesson: Training | Statistic, measure: Measure, rows: Rows) -> bool:
    """It comes from the scored rows alone. A transformer that only prepares those has a rule of its own."""
    if not (lesson.rows.same_as(rows) and rows.is_held_out and measure.prediction):
        return False
    trainings = measure.prediction.trainings
    if rows.parts[-1].is_manual and all(is_picked_as(each.rows, rows.parts[-1]) for each in trainings):
        return False  # they are the rows that the model learned from, or may be
    return isinstance(lesson, Statistic) or any(lesson in each.rows.trainings for each in trainings)


def _divisions(rows: Rows) -> set[Part]:
    return {part for part in rows.parts if part.is_training or part.is_held_out}


def _among_features(rows: Rows, training: Training | None = None) -> list[Statistic]:
    """One that has another use counts only where the model is certain to get its column."""
    has_column = training and training.has_column
    return [
        statistic
        for (_, columns), statistic in rows.derived(Statistic).items()
        if not (statistic.has_another_use and columns) or (has_column and any(map(has_column, map(str, columns))))
    ]


def _holds_own_label(statistic: Statistic, training: Training) -> bool:
    """Not if the labels are cut otherwise than the features, as they are to forecast the next row."""
    is_aligned = training.labels and training.labels.parts == training.rows.parts
    return bool(is_aligned) and training.label in statistic.columns


def _is_of_earlier_turns(statistic: Statistic) -> bool:
    """Of the rows below a bound that moves on with a loop, as those before each month are."""
    match statistic.rows.parts:
        case (*_, Part(side=(_, "LessThan", Value()), is_in_loop=True)):
            return True
    return False


def statistics(trace: Trace, of_labels: bool) -> Iterator[tuple[Statistic, Exposure]]:
    """Those that a model gets among its features. A running one sees no later rows, but may see its own."""
    learned_from = {
        each
        for training in trace.all(Training)
        for each in _among_features(training.rows, training)
        if not each.is_running or (of_labels and _holds_own_label(each, training))
    }
    if of_labels:
        predicted = (each for made in trace.all(Prediction) for each in _among_features(made.rows))
        learned_from.update(each for each in predicted if not each.is_running)
    labels = {LABELS, *label_columns(trace)}

    def lessons(rows: Rows) -> list[Statistic]:
        # One that only went into the label column, as when it fills that column's gaps, makes no feature.
        made = (each for (_, into), each in rows.derived(Statistic).items() if not (into and into <= labels))
        return [each for each in made if each in learned_from and bool(each.columns & labels) == of_labels]

    for statistic, exposure in exposures(trace, lessons) if learned_from else ():
        if exposure.rows.lies_in(statistic.rows) or not _is_of_earlier_turns(statistic):
            yield statistic, exposure
