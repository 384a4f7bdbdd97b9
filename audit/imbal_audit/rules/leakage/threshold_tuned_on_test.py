"""IMB106: a threshold is picked on the rows that its results are reported on."""

from collections.abc import Iterator
from functools import cache

from imbal_audit.domain.events import Choice, ChoiceUsed, Measure
from imbal_audit.domain.rows import Rows
from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Fault, Span, Step
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import note_unless, shows_a_method
from imbal_audit.rules.overlap import are_the_same
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    sweeps: dict[Span, Fault] = {}
    for choice, reports in _tuned_and_reported(trace):
        # Several metrics of the same thresholded scores are one sweep.
        tuning, cut = choice.measure, choice.measure.predicted and choice.measure.predicted.compared_at
        is_one_point = (
            tuning.metric and tuning.metric.is_curve and tuning.predicted and tuning.predicted.role == "labels"
        )
        if not is_one_point:
            is_a_lesson = shows_a_method(tuning.rows, tuning.place.run, trace)
            sweeps.setdefault((cut or tuning.place).span, note_unless(not is_a_lesson, _fault(choice, *reports)))
    yield from sweeps.values()


def _tuned_and_reported(trace: Trace) -> Iterator[tuple[Choice, list[Step]]]:
    uses = [
        (choice, use)
        for use in trace.all(Measure)
        if use.predicted
        for choice in use.predicted.choices
        if _is_tuned(choice, use)
    ]
    tried_elsewhere = {choice.measure.place.span for choice, use in uses if _is_new(use, choice.measure.rows)}
    # With rows of unknown origin, a caller who gets the threshold may well be passing validation rows.
    tried_elsewhere |= {choice.measure.place.span for choice in _used(trace, "escaped") if _is_unknown(choice.measure)}

    @cache
    def is_tested_nowhere_else(tuning: Measure) -> bool:
        return not (tuning.place.span in tried_elsewhere or _is_tuning_data(tuning) or _is_validation(tuning, trace))

    for choice, use in uses:
        if (
            use.rows
            and choice.measure.rows
            and (use.rows.lies_in(choice.measure.rows) or are_the_same(use.rows, choice.measure.rows))
            and is_tested_nowhere_else(choice.measure)
        ):
            yield choice, [Step(use.place.span, "and reported on the same rows here")]
    # The highest point of a curve, such as the KS statistic, is a measure until somebody asks for its threshold.
    taken = {choice.measure for choice in _used(trace, "looked up")}
    for choice in _used(trace, "reported"):
        tuning = choice.measure
        if (
            (not (tuning.metric and tuning.metric.is_curve) or tuning in taken)
            and is_tested_nowhere_else(tuning)
            and _is_final_test(tuning)
        ):
            yield choice, []


def _is_tuned(choice: Choice, use: Measure) -> bool:
    """A cut that fixes the rate within one class gives the other class's scores at a point of a curve."""
    if choice.of == "cap":  # where class 0 is the one to find, that is a floor on recall
        is_to_find = use.is_of_class_zero and not (use.metric and use.metric.is_by_class)
        return is_to_find and choice.measure.is_swept
    is_of_the_other_class = use.is_of_class_zero or bool(use.rows and use.rows.is_one_class)
    is_a_point = is_of_the_other_class or bool(use.metric and use.metric.is_a_count)
    return choice.of == "threshold" and not (choice.chooser and is_a_point)


def _used(trace: Trace, how: str) -> list[Choice]:
    return [
        *dict.fromkeys(use.choice for use in trace.all(ChoiceUsed) if use.how == how and use.choice.of == "threshold")
    ]


def _is_unknown(tuning: Measure) -> bool:
    return not (tuning.rows and tuning.rows.parts) and not (tuning.prediction and tuning.prediction.trainings)


def _is_validation(tuning: Measure, trace: Trace) -> bool:
    """Other held-out rows are scored later at a threshold not picked on them: ours, copied by hand or by file."""
    if tuning.rows is None or not tuning.rows.parts:
        return False
    own = tuning.place.run.own(Measure)
    later = [
        *own[own.index(tuning) :],
        *(each for each in trace.all(Measure) if each.place.run is not tuning.place.run),
    ]
    splits = {part.split for part in tuning.rows.parts if part.is_held_out or part.is_training}
    for measure in later:
        labels = measure.predicted
        is_cut = labels and labels.role == "labels" and labels.compared_at and not (labels.is_swept or labels.choices)
        if labels and is_cut and _is_new(measure, tuning.rows) and splits & {part.split for part in labels.rows.parts}:
            return True
    return False


def _is_new(measure: Measure, tuned_on: Rows | None) -> bool:
    """It scores rows that neither tuned nor trained its model, whatever else was fitted on them."""
    if not ((rows := measure.rows) and tuned_on) or rows.lies_in(tuned_on) or are_the_same(rows, tuned_on):
        return False
    if measure.prediction and (trainings := measure.prediction.trainings):
        return not any(rows.lies_in(each.rows) or each.rows.lies_in(rows) for each in trainings)
    return not _is_training(rows)


def _is_training(rows: Rows) -> bool:
    return any("fitted" in part.uses or (part.is_training and not part.uses & {"scored"}) for part in rows.parts[-1:])


def _is_tuning_data(tuning: Measure) -> bool:
    """Training rows, out-of-fold scores, or a validation part while another held-out part is kept for later."""
    prediction = tuning.prediction
    if tuning.rows is None or _is_training(tuning.rows):
        return True
    if prediction and (
        prediction.is_out_of_fold or any(each.rows.same_as(tuning.rows) for each in prediction.trainings)
    ):
        return True
    parts = [part for part in tuning.rows.parts if not part.is_manual]
    others = (side for part in parts for side in part.split.sides.values() if side is not part)
    return any(side.uses & {"escaped"} and not side.uses & {"fitted", "scored"} for side in others)


def _is_final_test(tuning: Measure) -> bool:
    """The only rows that the run holds out, so that the best score on them is its result."""
    rows = tuning.rows
    if not (rows and tuning.prediction and tuning.prediction.trainings):
        return False
    trained_on = [training.rows for training in tuning.prediction.trainings]
    splits = [part for part in rows.parts if not part.is_manual]
    if len(splits) > 1 or any(part.split.kind == "folds" for part in splits):
        return False
    others = (each.rows for each in tuning.place.run.all(Measure) if each.prediction and _is_new(each, rows))
    return not any(each and not any(map(each.same_as, trained_on)) for each in others)


def _fault(choice: Choice, *reports: Step) -> Fault:
    span = choice.measure.place.span
    steps = (*([Step(choice.place.span, "the best one is picked here")] if choice.place.span != span else []), *reports)
    message = "A threshold is picked on the same rows that its results are reported on"
    advice = "Pick it on a validation part, or with `TunedThresholdClassifierCV`, and only then score the test rows."
    return Fault(RULE.code, span, message, "thresholds are scored here", steps, advice)


RULE = Rule(
    code="IMB106",
    name="threshold-tuned-on-test",
    level="error",
    summary="A threshold is picked on the rows that its results are reported on.",
    explanation="""\
A threshold is a parameter of the model. The best of many, picked with the test labels, fits the luck of those rows,
and with few positives that luck is large. Pick it on rows that the final score does not use. A quantile of the test
positives' scores is picked with their labels too. The best recall under a cap on false alarms is a point of the ROC
curve, as is the specificity at a fixed recall, and neither gets a finding.

It is a note in a lesson or a test on made-up or well-known data, whose numbers nobody relies on.
""",
    wrong=(
        example(
            SPLIT,
            FIT,
            "scores = model.predict_proba(X_test)[:, 1]",
            "precision, recall, cuts = precision_recall_curve(y_test, scores)",
            "cut = cuts[np.argmax((precision * recall / (precision + recall + 1e-9))[:-1])]",
            "print(f1_score(y_test, scores >= cut))",
        ),
        example(
            SPLIT,
            FIT,
            "scores = model.predict_proba(X_test)[:, 1]",
            "print(max(f1_score(y_test, scores >= cut) for cut in np.linspace(0, 1, 101)))",
        ),
    ),
    right=(
        example(
            SPLIT,
            "X_train, X_valid, y_train, y_valid = train_test_split(X_train, y_train, stratify=y_train, random_state=0)",
            FIT,
            "precision, recall, cuts = precision_recall_curve(y_valid, model.predict_proba(X_valid)[:, 1])",
            "cut = cuts[np.argmax((precision * recall / (precision + recall + 1e-9))[:-1])]",
            "print(f1_score(y_test, model.predict_proba(X_test)[:, 1] >= cut))",
        ),
    ),
    check=check,
)
