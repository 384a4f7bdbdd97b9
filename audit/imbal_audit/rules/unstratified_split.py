"""IMB301: a random split of class labels is not stratified."""

from collections.abc import Iterator

from imbal_audit.faults import Fault
from imbal_audit.flow.estimators import task_of
from imbal_audit.flow.rows import Split, Training
from imbal_audit.flow.trace import Trace
from imbal_audit.rules._examples import FIT, SPLIT, example
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    for split in trace.all(Split):
        if split.unstratified and "classification" in split.uses and not _may_regress(split):
            message = f"{split.name} is not stratified, so a part may get few rows of the rare class, or none"
            advice = (
                "Pass the labels as `stratify=`."
                if "split" in split.name
                else f"Use `{_STRATIFIED.get(split.name, 'StratifiedKFold')}`."
            )
            yield Fault(RULE.code, split.place.span, message, "ignores the classes", advice=advice, fix=split.fix)


def _may_regress(split: Split) -> bool:
    """A switch gives the same split to a regression, whose target cannot be stratified."""
    models = (training.model for training in split.place.run.own(Training))
    return "regression" in split.uses and any(
        task_of(each) == "regression" and each.place.conditions for each in models
    )


_STRATIFIED = {
    "cv": "stratified=True",
    "RepeatedKFold": "RepeatedStratifiedKFold",
    "ShuffleSplit": "StratifiedShuffleSplit",
}


RULE = Rule(
    code="IMB301",
    name="unstratified-split",
    level="warning",
    summary="A random split of class labels is not stratified.",
    explanation="""\
With 20 positives, a random 25% test part gets two or fewer about one time in eleven, and the score then depends on
the seed. Stratifying keeps the class ratio in every part. Splits by time (`shuffle=False`, `TimeSeriesSplit`) and
by group get no finding.

`--fix --unsafe-fixes` adds `stratify=` to `train_test_split`.
""",
    wrong=(
        example(
            "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)",
            FIT,
            "print(f1_score(y_test, model.predict(X_test)))",
        ),
    ),
    right=(
        example(SPLIT, FIT, "print(f1_score(y_test, model.predict(X_test)))"),
        example(
            "X_train, X_test, y_train, y_test = train_test_split(X, y, shuffle=False)",
            FIT,
            "print(f1_score(y_test, model.predict(X_test)))",
        ),
    ),
    check=check,
)
