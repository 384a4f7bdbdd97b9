"""IMB301: a random split of class labels is not stratified."""

from collections.abc import Iterator

from imbal_audit.domain.rows import Split, Training
from imbal_audit.domain.signatures import WrittenCall
from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Edit, Fault, Fix, Span
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import names_of, note_unless, shows_rare_class
from imbal_audit.rules.rule import Rule
from imbal_audit.syntax.nodes import Attribute, Constant, Expression, Name, Subscript

_TASKS = {"classification", "multi-label"}  # several labels for each row cannot be stratified by
_STRATIFIED = {
    "cv": "stratified=True",
    "RepeatedKFold": "RepeatedStratifiedKFold",
    "ShuffleSplit": "StratifiedShuffleSplit",
}


def check(trace: Trace) -> Iterator[Fault]:
    for split in trace.all(Split):
        if split.is_unstratified and split.uses & _TASKS == {"classification"} and not _may_regress(split):
            message = f"{split.name} is not stratified, so a part may get few rows of the rare class, or none"
            other = _STRATIFIED.get(split.name, "StratifiedKFold")
            advice = "Pass the labels as `stratify=`." if "split" in split.name else f"Use `{other}`."
            span = (split.splitter or split.place).span
            fault = Fault(
                RULE.code,
                span,
                message,
                "ignores the classes",
                advice=advice,
                fix=split.written and _fix(split.written),
            )
            yield note_unless(shows_rare_class(split.rows, split.place, trace) and not _is_a_choice(split), fault)


def _may_regress(split: Split) -> bool:
    """The split is for a regression, or a switch gives it to one, and such a target cannot be stratified."""
    if "regression" not in split.uses:
        return False
    models = [training.model for training in split.place.run.own(Training) if training.model.predicts]
    only_regress = bool(models) and all(each.kind == "regressor" for model in models for each in model.finals)
    return only_regress or any(each.task == "regression" and each.place.conditions for each in models)


def _is_a_choice(split: Split) -> bool:
    """Another branch stratifies the same rows, so this one is for targets that cannot be, or for those who ask."""
    place = split.splitter or split.place
    return any(
        each.is_stratified
        and (other := each.splitter or each.place).callers is place.callers
        and (other.excludes(place) or (place.is_a_fallback and not other.is_a_fallback))
        and set(names_of(each.rows)) == set(names_of(split.rows))
        for each in split.place.run.own(Split)
    )


def _is_simple(node: Expression) -> bool:
    """Safe to evaluate twice."""
    if isinstance(node, Attribute | Subscript):
        return _is_simple(node.owner) and (isinstance(node, Attribute) or _is_simple(node.key))
    return isinstance(node, Name | Constant)


def _fix(call: WrittenCall) -> Fix | None:
    arrays = [each for each in call.node.arguments if each.keyword in ("", "*")]
    if [each.keyword for each in arrays] != ["", ""] or not _is_simple(arrays[1].value):
        return None
    labels, end = (call.span(arrays[1]),), call.node.arguments[-1].end
    none = call.argument("stratify")
    edit = Edit(call.span(none), "{0}", labels) if none else Edit(Span(call.path, end, end), ", stratify={0}", labels)
    return Fix("stratify by the labels", (edit,), safe=False)


RULE = Rule(
    code="IMB301",
    name="unstratified-split",
    level="warning",
    summary="A random split of class labels is not stratified.",
    explanation="""\
With 20 positives, a random 25% test part gets two or fewer about one time in eleven, and the score then depends on
the seed. Stratifying keeps the class ratio in every part. Splits by time (a hold-out with `shuffle=False`,
`TimeSeriesSplit`) and by group get no finding.

It is a warning where code that handles the same rows shows a rare class (a sampler, class weights, average precision)
or the data's file name or the setting `rare-class` says so, and otherwise a note. It is also a note where another
branch stratifies the same rows, or tries to first.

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
    mends=Split,
)
