"""IMB113: a transformer is fitted on the test rows alone."""

from collections.abc import Iterator

from imbal_audit.domain.events import Prediction
from imbal_audit.domain.rows import Training
from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Fault
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import label_columns, note_unless, spoils_a_result
from imbal_audit.rules.rule import Rule
from imbal_audit.rules.story import story


def check(trace: Trace) -> Iterator[Fault]:
    for prediction in trace.all(Prediction):
        rows = prediction.rows
        for training in rows.without_columns(label_columns(trace)).trainings:
            if (
                rows.lies_in(training.rows)
                and _is_apart(training, prediction)
                and not training.place.excludes(prediction.place)
            ):
                name = (training.model.part_that("learns") or training.model).name
                message = f"{name} is fitted on the held-out rows, so they are not prepared as the training rows were"
                steps, advice = (
                    story(training, rows, (prediction.place, "predicted here")),
                    "Fit it on the training rows, and only `transform` these.",
                )
                fault = Fault(RULE.code, training.place.span, message, "fitted here", steps, advice)
                is_meant = not training.place.is_a_fallback  # as when the step turns out not to be fitted, or not kept
                yield note_unless(is_meant and spoils_a_result(rows, training.place, trace), fault)


def _is_apart(transformer: Training, prediction: Prediction) -> bool:
    """The model learned from none of the rows that the transformer did."""
    fitted = transformer.rows
    if any(transformer in each.rows.trainings for each in prediction.trainings):
        return False
    if fitted.is_held_out and not _trains_a_model(transformer, prediction):
        return True
    is_loaded = all(each.place.run is not prediction.place.run for each in prediction.trainings)
    if is_loaded and transformer.serves_other_rows:  # so its own are the training rows, read again
        return False
    # Rows from another file. Their twin, fitted on the training rows, shows that the model needs this step.
    twins = [each.model.name for training in prediction.trainings for each in training.rows.trainings]
    is_needed = transformer.model.name in twins or (transformer.codes_anew and bool(prediction.trainings))
    return is_needed and not any(each.rows.sources & fitted.sources for each in prediction.trainings)


def _trains_a_model(transformer: Training, prediction: Prediction) -> bool:
    """Said of its rows. A selector's own folds fit models on them too, so there only the one that predicts counts."""
    fitted = transformer.rows
    if transformer.model.part_that("searches") and prediction.trainings:
        return any(each.rows.lies_in(fitted) or fitted.lies_in(each.rows) for each in prediction.trainings)
    return "fitted" in fitted.parts[-1].uses


_SCORE = "print(f1_score(y_test, model.predict(X_test)))"
RULE = Rule(
    code="IMB113",
    name="fitted-on-held-out-rows",
    level="warning",
    summary="A transformer is fitted on the test rows alone, for the first time or again.",
    explanation="""\
A second `fit` gives the test rows a mean, a range, a vocabulary, components or codes for categories of their own. The
model then reads columns that mean something else than in training, and any shift between the two parts is hidden. In
production, where rows come one by one, the step cannot be repeated.

`--fix --unsafe-fixes` transforms them with what the training rows fitted.
""",
    wrong=(
        example(
            SPLIT,
            "scaler = StandardScaler()",
            "X_train, X_test = scaler.fit_transform(X_train), scaler.fit_transform(X_test)",
            FIT,
            _SCORE,
        ),
    ),
    right=(
        example(
            SPLIT,
            "scaler = StandardScaler()",
            "X_train, X_test = scaler.fit_transform(X_train), scaler.transform(X_test)",
            FIT,
            _SCORE,
        ),
    ),
    check=check,
)
