"""IMB108: a model's only scores come from the rows that it was fitted on."""

from collections.abc import Callable, Hashable, Iterator

from imbal_audit.domain.events import Measure, Prediction
from imbal_audit.domain.rows import HELD_OUT, Picked, Rows, Training
from imbal_audit.domain.trace import Run, Trace
from imbal_audit.faults import Cause, Fault
from imbal_audit.rules.evaluations import measures_that_count
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import note_unless, purpose, spoils_a_result
from imbal_audit.rules.overlap import are_cut_apart, are_picked_apart, as_labelled, is_one_side_of_a_cut, seen_part
from imbal_audit.rules.rule import Rule

Finder = Callable[[Measure, Prediction], Training | None]


def check(trace: Trace) -> Iterator[Fault]:
    for run in trace.whole_runs:
        if run.path not in trace.test_suites:  # a unit test checks that code runs, and claims no score
            yield from _presented_as_held_out(run, trace) or _only_training_scores(run, trace)


def _scores(run: Run, with_counts: bool = False) -> Iterator[tuple[Measure, Prediction]]:
    for measure in run.own(Measure):
        is_a_score = measure.family != "silent" and (
            with_counts or measure.metric or measure.is_default or measure.family == "accuracy"
        )
        if (prediction := measure.prediction) and prediction.trainings and is_a_score and not measure.is_agreement:
            is_supervised = all(each.kind not in ("clusterer", "detector") for each in prediction.model.finals)
            yield from [(measure, prediction)] * (is_supervised and not prediction.model.part_that("guesses"))


def _presented_as_held_out(run: Run, trace: Trace) -> list[Fault]:
    faults: dict[Training, Fault] = {}
    tested = {each for score, made in _scores(run) if not _own_training(score, made) for each in made.trainings}
    for measure, prediction in _scores(run, _only_counts(run)):
        training = prediction.trainings[0]
        seen = [seen_part(each.rows, prediction.rows) for each in prediction.trainings]
        if training not in tested and all(_searches_the_test(each, prediction.rows) for each in prediction.trainings):
            seen = ["these very rows"]
        if is_kept := all(_is_kept_over_folds(each, prediction.rows) for each in prediction.trainings):
            seen = ["them in an earlier fold"]
        elif set(training.rows.resamplings) - set(prediction.rows.resamplings):
            continue  # it has a rule of its own
        if measure.rows and all(are_cut_apart(each.rows, measure.rows) for each in prediction.trainings):
            continue  # the rest only gave the predictions a past
        if all(seen) and not (training.place.excludes(measure.place) or training in faults):
            message = f"These rows are scored as held out, but the model was fitted on {seen[0]}"
            fault = Fault(
                RULE.code,
                measure.place.span,
                message,
                "scored here",
                (Cause(training.place.span, "fitted here"),),
                "Build a new network in each fold." if is_kept else "Fit it on the training part alone.",
            )
            # A period or a draw need not be meant as held out, when the model has a score on other rows.
            last = prediction.rows.parts[-1] if prediction.rows.parts else None
            if last and last.is_manual and not last.is_a_slice and _is_tested_apart(training, run):
                continue
            is_harmful = spoils_a_result(prediction.rows, measure.place, trace)
            faults[training] = note_unless(is_harmful and not training.model.part_that("takes unlabelled rows"), fault)
    return [*faults.values()]


def _only_counts(run: Run) -> bool:
    """One model's outcomes. Beside any other score, they may be just a look at the final model."""
    scores = {(each.metric, each.prediction and each.prediction.trainings) for each in run.own(Measure)}
    return len(scores) == 1 and not any(metric for metric, _ in scores)


def _is_tested_apart(training: Training, run: Run) -> bool:
    return any(
        training in made.trainings and not (_own_training(score, made) or seen_part(training.rows, made.rows))
        for score, made in _scores(run)
    )


def _is_kept_over_folds(training: Training, scored: Rows) -> bool:
    folds = {part.split for part in training.rows.parts if part.split.rotates}
    is_a_fold = any(part.split in folds and part.is_held_out for part in scored.parts)
    return is_a_fold and training.fold_turn is not None and training.fold_turn.hands_on


def _searches_the_test(training: Training, scored: Rows) -> bool:
    """A search has scores of its own folds, which do not make up for it."""
    is_held_out = any(part.side == HELD_OUT for part in scored.parts[-1:])
    return is_held_out and training.rows.same_as(scored) and training.model.part_that("searches") is not None


def _only_training_scores(run: Run, trace: Trace) -> Iterator[Fault]:
    # A score of no known model may be this one's.
    measures = measures_that_count(run)
    followed = {each.name for each in measures if each.rows}  # of which a meter was recorded when it was made, too
    if not all(
        each.prediction and each.prediction.trainings for each in measures if each.rows or each.name not in followed
    ):
        return
    yield from _all_scores_on(_own_training, "the rows that it was fitted on", "the same rows", run, trace)
    yield from _all_scores_on(_training_within, "rows that include its training rows", "some of them", run, trace)


def _all_scores_on(find: Finder, scored: str, fitted: str, run: Run, trace: Trace) -> Iterator[Fault]:
    """A model with scores of two sorts gets no finding: their gap is what a bootstrap corrects for optimism by."""
    scores = [(each, each.prediction) for each in run.all(Measure) if each.prediction]
    covered = {kind for score, made in scores if not find(score, made) for kind in _kinds(made)}
    for measure, prediction in _scores(run):
        if (training := find(measure, prediction)) and not (
            covered & _kinds(prediction) or _has_other_labels(measure, training)
        ):
            covered |= _kinds(prediction)
            steps = (Cause(training.place.span, f"fitted on {fitted} here"),)
            message = f"The model is scored only on {scored}"
            advice = "Score it on a held-out part, or with cross-validation."
            # A regression's fit to its own rows is how statisticians describe data, and a loop's is a progress log.
            is_a_claim = (
                prediction.model.task != "regression"
                and measure.family != "regression"
                and not (measure.is_progress or "batch" in prediction.rows.traits or training.place is prediction.place)
            )
            yield note_unless(
                is_a_claim and purpose(prediction.rows, measure.place, trace) == "study",
                Fault(RULE.code, measure.place.span, message, "scored here", steps, advice),
            )


def _saw(trained_on: Rows, scored: Rows) -> bool:
    """The same rows, or some of them. Some rows of a whole that was resampled have a rule of their own."""
    if "one of several" in trained_on.traits | scored.traits or are_picked_apart(trained_on, scored):
        return False
    return trained_on.same_as(scored) or (not trained_on.resamplings and scored.lies_in(trained_on))


def _has_other_labels(measure: Measure, training: Training) -> bool:
    """Then the features only look alike, as values that are looked up in one table do."""
    return bool(measure.truth and training.labels and not measure.truth.rows.sources & training.labels.sources)


def _own_training(measure: Measure, prediction: Prediction) -> Training | None:
    scored = as_labelled(prediction.rows, measure.truth.rows if measure.truth else None)
    saw_them = all(_saw(as_labelled(each.rows, each.labels), scored) for each in prediction.trainings)
    return prediction.trainings[0] if saw_them else None


def _training_within(measure: Measure, prediction: Prediction) -> Training | None:
    """All rows are scored, and the model learned from a part of them that a split, a draw or a stack made."""
    whole, truth = prediction.rows, measure.truth
    is_whole = measure.rows and measure.rows.same_as(whole) and truth and truth.rows.same_as(whole)
    traits = whole.traits.union(measure.rows.traits if measure.rows else ())
    is_sure = "one of several" not in traits and not any(isinstance(each, Picked) for each in traits)
    is_sure &= not measure.is_weighted  # weights of zero may leave the training rows out
    are_within = all(_is_a_part_of(whole, each.rows) for each in prediction.trainings)
    return next(iter(prediction.trainings), None) if is_whole and is_sure and are_within else None


def _is_a_part_of(whole: Rows, rows: Rows) -> bool:
    inner = rows.parts[len(whole.parts) :] if rows.lies_in(whole) and rows.sources == whole.sources else ()
    if all(part.is_manual for part in inner):
        return any(part.is_drawn or part.members or is_one_side_of_a_cut(part) for part in inner)
    return not any(each.input.same_as(whole) for each in rows.resamplings)  # which has a rule of its own


def _kinds(prediction: Prediction) -> set[Hashable]:
    """A refit of a tested model is the same class on the same data."""
    sources = {source for training in prediction.trainings for source in training.rows.sources}
    return {(model.name, source) for model in prediction.model.finals for source in sources}


RULE = Rule(
    code="IMB108",
    name="scored-on-training-rows",
    level="warning",
    summary="A model's only scores, or a score that looks held out, come from rows that it was fitted on.",
    explanation="""\
A flexible model remembers its training rows, so its score on them says nothing about new ones: a random forest
reaches an F1 near 1 on noise. A score on all rows is little better, when the model was fitted on a part of them. A
training score beside a held-out one is fine, and gets no finding.

A score that looks held out has the same fault when the model was fitted on some of its rows: on all rows, on rows that
were sliced or cleaned before the split, on both parts joined again, on an overlapping slice, period or draw, on a part
of a second split with another seed or none, on folds of all rows, or on a slice of a stream that is shuffled anew each
time it is read. A search that is fitted on the test rows has it too. So has a network that is built once, before a
loop over folds: `fit` does not reset its weights, so it remembers each later fold's rows. It is a note for a semi-
supervised model, which may be given the test rows without their labels.
""",
    wrong=(
        example("model = RandomForestClassifier(random_state=0).fit(X, y)", "print(f1_score(y, model.predict(X)))"),
    ),
    right=(
        example(SPLIT, FIT, "print(f1_score(y_test, model.predict(X_test)))"),
        example(
            SPLIT,
            FIT,
            "print(f1_score(y_train, model.predict(X_train)))",
            "print(f1_score(y_test, model.predict(X_test)))",
        ),
    ),
    check=check,
)
