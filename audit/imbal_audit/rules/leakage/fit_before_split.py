"""IMB107: a transformer is fitted on rows that are later split or cross-validated."""

from collections.abc import Iterator

from imbal_audit.domain.rows import Rows, Training
from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Fault
from imbal_audit.rules.advice import with_change
from imbal_audit.rules.derivations import exposures
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import is_in_an_algorithm, label_columns, note_unless, only_teaches, purpose
from imbal_audit.rules.rule import Rule
from imbal_audit.rules.story import story


def _lessons(rows: Rows) -> list[Training]:
    """Which categories there are tells a model nothing."""
    return [each for each in rows.trainings if not each.codes_anew]


def check(trace: Trace) -> Iterator[Fault]:
    for training, (rows, place, which, label) in exposures(trace, _lessons):
        supervised = training.model.part_that("sees labels") or (
            training.labels and training.model.part_that("uses any labels")
        )
        name = (supervised or training.model.part_that("learns") or training.model).name
        advice = "Make it a step of the model's pipeline, so that it is fitted on each training part alone."
        steps = story(training, rows, (place, label))
        fault = Fault(RULE.code, training.place.span, f"{name} is fitted on {which}", "fitted here", steps, advice)
        fault = with_change(fault, training.written, "make_pipeline({0}, model)  # and split {1} as it is")
        sees_labels = bool(supervised) or (training.model.task is not None and _has_same_label(training, trace))
        sees_labels |= _mixes_in_the_label(training, trace)
        is_no_result = only_teaches(rows, place.run, trace) or is_in_an_algorithm(place, trace)
        # A library that keeps its test rows apart uses these folds only to tune.
        only_tunes = purpose(rows, place, trace) == "library" and any(part.is_training for part in training.rows.parts)
        yield note_unless(sees_labels and not (is_no_result or only_tunes), fault)


def _mixes_in_the_label(training: Training, trace: Trace) -> bool:
    """It is given a table that still has the label, and fills or makes each column from all the others."""
    has_label = training.has_column and any(map(training.has_column, label_columns(trace)))
    return bool(has_label) and "mixes columns" in training.model.traits


def _has_same_label(feeder: Training, trace: Trace) -> bool:
    """As the models that it makes a feature for, or it may have. One that fills the gaps of another column has not."""
    fed = {each.label for each in trace.all(Training) if each.model.predicts and feeder in each.rows.trainings}
    return not (feeder.label and fed and all(fed)) or feeder.label in fed


RULE = Rule(
    code="IMB107",
    name="fit-before-split",
    level="warning",
    summary="A transformer is fitted on rows that are later split or cross-validated.",
    explanation="""\
A scaler, imputer, selector, PCA, vectorizer or target encoder learns from the rows that it is fitted on. If those
include the held-out rows, the model has had a look at its test. A selector or a target encoder sees the labels,
and can turn noise into a good score. So does a model whose importances choose the columns, or whose predictions for its
own rows become one, if it learns the same label, and an imputer that fills gaps from other columns, if the label is
among them. That is a warning, except in a tutorial, inside an estimator, or in the folds with which a library only
tunes. For the others the effect is usually small, and it is a note.

Label, one-hot and ordinal encoders are left alone.

`--fix --unsafe-fixes` fits it after the split, or moves it into a pipeline.
""",
    wrong=(
        example(
            "X = SelectKBest(k=10).fit_transform(X, y)",
            'print(cross_val_score(LogisticRegression(), X, y, scoring="average_precision").mean())',
        ),
    ),
    right=(
        example(
            "model = make_pipeline(SelectKBest(k=10), LogisticRegression())",
            'print(cross_val_score(model, X, y, scoring="average_precision").mean())',
        ),
        example(
            SPLIT,
            "scaler = StandardScaler().fit(X_train)",
            "X_train, X_test = scaler.transform(X_train), scaler.transform(X_test)",
            FIT,
            "print(f1_score(y_test, model.predict(X_test)))",
        ),
    ),
    check=check,
)
