"""IMB108: a model's only scores come from the rows that it was fitted on."""

from collections.abc import Iterator

from imbal_audit.faults import Fault, Step
from imbal_audit.flow.estimators import final_models, task_of
from imbal_audit.flow.rows import Rows, Training
from imbal_audit.flow.trace import Measure, Prediction, Run, Trace
from imbal_audit.rules._examples import FIT, SPLIT, example
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    for run in trace.whole_runs:
        tested = _tested_models(run)
        if run.is_test_suite:  # a unit test checks that code runs, and claims no score
            continue
        for measure in run.own(Measure):
            prediction = measure.prediction
            if prediction is None or not (training := _own_training(prediction)) or measure.family == "silent":
                continue
            if task_of(prediction.model) == "classification" and not tested & {None, *_names(prediction)}:
                tested |= _names(prediction)
                steps = (Step(training.place.span, "fitted on the same rows here"),)
                message = "The model is scored only on the rows that it was fitted on"
                advice = "Score it on a held-out part, or with cross-validation."
                yield Fault(RULE.code, measure.place.span, message, "scored here", steps, advice)


def _saw(trained_on: Rows, scored: Rows) -> bool:
    """The same rows, or a held-out part of them. Resampled rows have a rule of their own."""
    return trained_on.same_as(scored) or (not trained_on.resamplings and trained_on.part_holding(scored) is not None)


def _own_training(prediction: Prediction) -> Training | None:
    is_own = prediction.trainings and all(_saw(each.rows, prediction.rows) for each in prediction.trainings)
    return prediction.trainings[0] if is_own else None


def _names(prediction: Prediction) -> set[str | None]:
    return {model.name for model in final_models(prediction.model)}


def _tested_models(run: Run) -> set[str | None]:
    """The kinds of model that are scored on other rows. None stands for a score that may be any model's."""
    tested: set[str | None] = set()
    for measure in run.all(Measure):
        prediction = measure.prediction
        if prediction is None or not prediction.trainings:
            tested.add(None)
        elif not _own_training(prediction):
            tested |= _names(prediction)
    return tested


RULE = Rule(
    code="IMB108",
    name="scored-on-training-rows",
    level="warning",
    summary="A model's only scores come from the rows that it was fitted on.",
    explanation="""\
A flexible model remembers its training rows, so its score on them says nothing about new ones: a random forest
reaches an F1 near 1 on noise. A training score beside a held-out one is fine, and gets no finding.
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
