"""IMB109: held-out rows choose the model, and its only final score comes from them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping

from imbal_audit.domain.events import Choice, ChoiceUsed, LimitReached, Measure, Summed
from imbal_audit.domain.rows import Rows, Training
from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Fault, Step
from imbal_audit.rules.examples import SPLIT, example
from imbal_audit.rules.harm import is_a_result, note_unless, shows_a_method
from imbal_audit.rules.overlap import are_the_same
from imbal_audit.rules.rule import Rule

_CHOSEN = {
    "epoch": "when training stops",
    "model": "the best model",
    "settings": "the settings",
    "logged score": "the best epoch",
}


def check(trace: Trace) -> Iterator[Fault]:
    choices = [each for each in trace.all(Choice) if each.of != "threshold" and _is_held_out(each.measure)]
    measures = [each for each in trace.all(Measure) if not each.is_progress] if choices else []
    # The best of some folds or seeds, beside their mean, is the end of a range.
    averaged = {each.among for each in trace.all(Summed)}
    reported = {
        use.choice for use in trace.all(ChoiceUsed) if use.how == "reported" and use.choice.among not in averaged
    }
    rivals = (fit for each in choices if each.measure.prediction for fit in each.measure.prediction.trainings)
    chose = _by_source(*(rows for each in choices if (rows := each.measure.rows)), *(each.rows for each in rivals))
    trained = _by_source(*(each.rows for each in trace.all(Training) if choices and each.model.predicts))
    tuning = {choice.measure for each in measures if each.predicted for choice in each.predicted.choices}
    unused = (each for each in measures if not (each.is_swept and each in tuning) and _is_untouched(each, chose))
    untouched = [each for each in unused if _is_untouched(each, _behind(each) or trained)]
    order = {measure: at for at, measure in enumerate(trace.all(Measure))}
    told = set()
    for choice in choices:
        rows = choice.measure.rows
        if not rows or (key := (choice.place.run, rows.sources, rows.parts)) in told:
            continue
        if any(_is_near(each, choice, rows) and _is_a_score(each, choice) for each in untouched):
            continue
        others = [each for each in measures if _is_near(each, choice, rows)]
        scores = [each for each in others if _is_a_score(each, choice)]
        later = (each for each in others if _is_after(each, choice, order))
        finals = [each for each in later if each.rows and are_the_same(each.rows, rows)]
        if choice.of == "logged score" and (scores or choice not in reported):  # it changes no model
            continue
        if finals or choice in reported:
            told.add(key)
            message = f"The held-out rows choose {_CHOSEN[choice.of]}, and the only final score comes from them"
            steps = tuple(
                Step(each.place.span, "scored on the same rows here")
                for each in finals[-1:]
                if each.place.span != choice.place.span
            )
            advice = "Choose on a validation part of the training rows, and score the test rows once, at the end."
            fault = Fault(RULE.code, choice.place.span, message, "chosen here", steps, advice)
            is_slight = choice.of in ("epoch", "logged score") and all(
                each.family == "regression" for each in finals or [choice.measure]
            )
            is_slight |= not finals and choice.measure.family == "silent"  # the lowest loss is logged
            is_slight |= choice.of == "epoch" and all(map(_is_of_the_last_epoch, finals))
            is_slight |= shows_a_method(rows, choice.place.run, trace)
            may_be_scored_elsewhere = _has_spare_part(rows) or choice.place.run.own(LimitReached)
            yield note_unless(
                is_a_result(rows, choice.place, trace) and not (is_slight or may_be_scored_elsewhere), fault
            )


def _is_held_out(measure: Measure) -> bool:
    """A model's predictions for rows that it did not learn from. A search's own folds are its training data."""
    prediction = measure.prediction
    if prediction is None or prediction.is_out_of_fold or any(map(_has_shuffled_labels, prediction.trainings)):
        return False
    rows = measure.rows or prediction.rows  # a graph's network predicts all rows, and some are scored
    if prediction.trainings:
        return not any(rows.lies_in(each.rows) for each in prediction.trainings)
    return rows.is_held_out


def _is_of_the_last_epoch(measure: Measure) -> bool:
    """The best one was saved, and never loaded."""
    return bool(measure.prediction and "past its best" in measure.prediction.model.traits)


def _has_shuffled_labels(training: Training) -> bool:
    """As in a permutation test, where the best score only shows what luck can do."""
    return bool(training.labels and "shuffled" in training.labels.traits - training.rows.traits)


def _is_a_score(measure: Measure, choice: Choice) -> bool:
    """A bare loss is a final score where the very same one made the choice."""
    return measure.family != "silent" or measure.place.span == choice.measure.place.span


def _is_near(measure: Measure, choice: Choice, rows: Rows) -> bool:
    """In the same script, or else it scores the same data or a model that was saved."""
    if measure.place.run is choice.place.run:
        return True
    return bool(
        (measure.rows and measure.rows.sources & rows.sources) or (measure.prediction and measure.prediction.trainings)
    )


def _by_source(*used: Rows) -> dict[Hashable, set[Rows]]:
    """Each once, however many models it trained or chose."""
    found = defaultdict[Hashable, set[Rows]](set)
    for rows in used:
        for source in rows.sources:
            found[source].add(Rows(rows.sources, rows.parts))
    return found


def _behind(measure: Measure) -> dict[Hashable, set[Rows]]:
    """What its own model learned from, if we know. Another that is fitted on the scored rows does them no harm."""
    return _by_source(*(each.rows for each in measure.prediction.trainings)) if measure.prediction else {}


def _is_untouched(measure: Measure, used: Mapping[Hashable, set[Rows]]) -> bool:
    """It scores rows that neither trained nor chose, or it may."""
    if (rows := measure.rows or measure.may_score) is None:
        return measure.family == "other"
    if measure.prediction and measure.prediction.is_out_of_fold and measure.prediction.rows.parts:
        rows = measure.prediction.rows  # gathered into one array
    related = (each for source in rows.sources for each in used.get(source, ()))
    return not any(rows.lies_in(each) or _holds(rows, each) or are_the_same(rows, each) for each in related)


def _holds(whole: Rows, part: Rows) -> bool:
    return part.lies_in(whole) and whole.parts == part.parts[: len(whole.parts)] and len(part.parts) > len(whole.parts)


def _is_after(measure: Measure, choice: Choice, order: Mapping[Measure, int]) -> bool:
    """A score of the winner, and not one of the scores that it was chosen by."""
    if measure.family == "silent" or measure.place.excludes(choice.place):
        return False
    if measure.place.run is not choice.place.run or (measure.predicted and choice in measure.predicted.choices):
        return True
    return (
        choice.measure.place.run is choice.place.run
        and order[measure] > order.get(choice.measure, len(order))
        and measure.prediction is not choice.measure.prediction
    )


def _has_spare_part(rows: Rows) -> bool:
    """Other rows were held out too, and may be scored out of our sight."""
    others = (other for part in rows.parts if not part.is_manual for other in part.siblings if not other.is_discarded)
    return any("escaped" in other.uses and not other.uses & {"fitted", "scored"} for other in others)


_TRY = """
best = 0
for seed in range(40):
    model = RandomForestClassifier(3, max_features=1, random_state=seed).fit(X_train, y_train)
    score = average_precision_score(y_{0}, model.predict_proba(X_{0})[:, 1])
    if score > best:
        best, winner = score, model
"""
RULE = Rule(
    code="IMB109",
    name="selected-on-test",
    level="warning",
    summary="Held-out rows choose the model, and its only final score comes from them.",
    explanation="""\
Early stopping, a best checkpoint, a plateau scheduler, a tuner's objective and the best of several models all keep
what was luckiest on the rows that they watch. The winner's score on those rows includes that luck, and with few
positives it is large. Rows that nothing chose by give the honest number.

Printing the scores of several models or epochs gets no finding, but printing the best of a training history as the
only result does. It is a note in an example, where other held-out rows may be scored out of the auditor's sight, where
only the lowest loss is logged, where the best checkpoint is saved but the last epoch is scored, and where a regression
only stops early: every row counts towards its score, so the luck is small.
""",
    wrong=(example(SPLIT, _TRY.format("test"), "print(best)"),),
    right=(
        example(
            SPLIT,
            "X_train, X_valid, y_train, y_valid = train_test_split(X_train, y_train, stratify=y_train, random_state=0)",
            _TRY.format("valid"),
            "print(average_precision_score(y_test, winner.predict_proba(X_test)[:, 1]))",
        ),
    ),
    check=check,
)
