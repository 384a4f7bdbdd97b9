"""IMB209: a measure of the rare class is computed for each batch, and averaged."""

from collections.abc import Iterator

from imbal_audit.domain.events import Measure, Summed
from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Fault, Step
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import note_unless
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    for place, measure, _ in trace.all(Summed):
        is_a_ratio = measure.family in ("rare", "roc") and measure.metric and not measure.metric.is_a_count
        if is_a_ratio and measure.rows and "batch" in measure.rows.traits and not _is_a_fold(measure):
            message = f"{measure.name} is computed for each batch and averaged, which is not its value on all the rows"
            advice = "Gather the labels and predictions of all batches, and compute it once."
            fault = Fault(
                RULE.code, measure.place.span, message, "for one batch", (Step(place.span, "averaged here"),), advice
            )
            yield note_unless(not _is_a_progress_log(measure), fault)


def _is_a_progress_log(measure: Measure) -> bool:
    """On the training rows, or logged before the rare class is measured on all rows."""
    finals = (each for each in measure.place.run.own(Measure) if each.metric and each.truth and not each.is_progress)
    if any(each.family in ("rare", "roc") and (measure.truth is None or _replaces(each, measure)) for each in finals):
        return True
    trainings = measure.prediction.trainings if measure.prediction else ()
    return any(measure.rows and each.rows.same_as(measure.rows) for each in trainings)


def _replaces(final: Measure, of_a_batch: Measure) -> bool:
    """It is the same measure of the same predictions, gathered."""
    one, other = final.predicted, of_a_batch.predicted
    if not (one and other and final.name == of_a_batch.name and final.place.span != of_a_batch.place.span):
        return False
    is_twin = one.prediction is other.prediction and one.compared_at is other.compared_at
    return is_twin and "batch" not in one.rows.traits


def _is_a_fold(measure: Measure) -> bool:
    """Each turn trains on other slices of the same rows, as a rolling evaluation does."""
    trainings, scored = (
        measure.prediction.trainings if measure.prediction else (),
        measure.rows.parts[-1:] if measure.rows else (),
    )
    trained_on = [part for training in trainings for part in training.rows.parts[-1:] if part.is_in_loop]
    return any(part is not other and part.split is other.split for part in scored for other in trained_on)


_LOOP = (
    "for start in range(0, len(X_test), 16):\n    truth, rows = y_test[start : start + 16], X_test[start : start + 16]"
)
RULE = Rule(
    code="IMB209",
    name="averaged-over-batches",
    level="warning",
    summary="Recall, precision, F1 or an AUC is computed for each batch and averaged.",
    explanation="""\
These measures are ratios, and a mean of ratios is not the ratio of the totals. With a rare class many batches hold no
positive at all and count as 0, so the result depends on the batch size: with 1% positives and batches of 32, a perfect
model gets a mean F1 of 0.27. It is a note on the training batches, as a progress log, and where the same measure is
also computed on all the rows.

Keras treats a plain function among its `metrics` in this way. Its metric classes do not. That is a note too if a
score over all rows follows.
""",
    wrong=(
        example(
            SPLIT,
            FIT,
            f"values = []\n{_LOOP}\n    values.append(f1_score(truth, model.predict(rows), zero_division=0))",
            "print(np.mean(values))",
        ),
    ),
    right=(
        example(
            SPLIT,
            FIT,
            f"truths, flagged = [], []\n{_LOOP}\n    truths.extend(truth)\n    flagged.extend(model.predict(rows))",
            "print(f1_score(truths, flagged, zero_division=0))",
        ),
    ),
    check=check,
)
