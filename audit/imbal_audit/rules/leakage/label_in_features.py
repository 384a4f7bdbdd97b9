"""IMB111: the label, or something computed from all rows' labels, is among the features."""

from collections.abc import Iterator

from imbal_audit.domain.events import LabelInFeatures, MayBeLeftOut
from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Fault
from imbal_audit.rules.derivations import statistics
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import is_in_an_algorithm, note_unless
from imbal_audit.rules.rule import Rule
from imbal_audit.rules.story import story


def check(trace: Trace) -> Iterator[Fault]:
    for training, (what, column, is_listed) in trace.all(LabelInFeatures):
        model = training.model
        if is_listed and MayBeLeftOut(column) in training.place.run.all(MayBeLeftOut):
            continue
        # A step that we do not know to keep every column may drop the label.
        steps_keep_it = all(
            part in (model, *model.finals) or part.kind in ("sampler", "pipeline") or part.traits & {"scales", "learns"}
            for part in model.parts
        )
        steps_keep_it &= not model.part_that("ignores columns")
        if steps_keep_it and all(
            each.kind in ("classifier", "regressor", "network", "booster") for each in model.finals
        ):
            message, advice = (
                f"{what} among the features",
                f"Drop `{column}` from them." if column else "Drop it from them.",
            )
            fault = Fault(RULE.code, training.place.span, message, "fitted here", advice=advice)
            yield note_unless(not training.rows.is_made_up, fault)  # made-up labels are meant to follow from the rows
    for statistic, (rows, place, which, label) in statistics(trace, of_labels=True):
        what = "Columns are chosen by" if statistic.relates_columns else "A feature is computed from"
        advice = (
            "Compute it from the training rows alone, best with `TargetEncoder` or a selector in the model's pipeline."
        )
        message = f"{what} the labels of {which}"
        if statistic.is_running:
            message = f"A feature is computed by `{statistic.name}` from each row's own label"
            advice = "`shift` it by one row, so that it holds only earlier labels."
        steps = story(statistic, rows, (place, label))
        fault = Fault(RULE.code, statistic.place.span, message, "computed here", steps, advice)
        yield note_unless(not (is_in_an_algorithm(place, trace) and is_in_an_algorithm(statistic.place, trace)), fault)


_SHOP = 'frame["shop"] = np.arange(len(frame)) // 2'
_SCORE = "print(f1_score(y_test, model.predict(X_test)))"
RULE = Rule(
    code="IMB111",
    name="label-in-features",
    level="error",
    summary="The label, or something computed from all rows' labels, is among the features.",
    explanation="""\
A group's mean label, a weight of evidence, a gap filled by class and a choice of columns by their correlation with
the label, or by a test between the classes, all carry each row's own answer into its features. When they are computed
before the split, the test rows bring their answers with them. That is a note where an estimator only tunes itself on
such folds. A rate that each row gets from earlier periods alone is fine, and so is a column that only weighs the rows.

The answer is there outright when the features keep the label, by name or by position, a column that is made from it, or
the column that it was recoded from. So it is in a rolling mean, a running total or a difference of the label that is
not shifted.
""",
    wrong=(
        example(_SHOP, 'X["risk"] = frame.groupby("shop")["fraud"].transform("mean")', SPLIT, FIT, _SCORE),
        example("X = frame.fillna(0)", SPLIT, FIT, _SCORE),
    ),
    right=(
        example(
            _SHOP,
            SPLIT,
            'risk = frame.loc[X_train.index].groupby("shop")["fraud"].mean()',
            'X_train["risk"] = frame.loc[X_train.index, "shop"].map(risk)',
            'X_test["risk"] = frame.loc[X_test.index, "shop"].map(risk).fillna(y_train.mean())',
            FIT,
            _SCORE,
        ),
    ),
    check=check,
)
