"""IMB202: a search picks its winner by accuracy."""

from collections.abc import Iterator

from imbal_audit.domain.events import Choice
from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Fault
from imbal_audit.rules.evaluations import deals_in_classes
from imbal_audit.rules.examples import example
from imbal_audit.rules.harm import note_unless, shows_rare_class
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    for choice in trace.all(Choice):
        by = choice.measure
        is_default = by.family == "silent" and by.is_default and deals_in_classes(choice.place.run)
        if (
            choice.of == "settings"
            and (by.family == "accuracy" or is_default)
            and not (by.rows and "balanced" in by.rows.traits)
        ):
            message = (
                f"{choice.chooser} picks its winner by accuracy, which favours a model that ignores the rare class"
            )
            advice = 'Score by what matters for the rare class, such as `scoring="average_precision"`.'
            fault = Fault(RULE.code, choice.place.span, message, "selects by accuracy", advice=advice)
            yield note_unless(shows_rare_class(by.rows, choice.place, trace), fault)


RULE = Rule(
    code="IMB202",
    name="selected-by-accuracy",
    level="warning",
    summary="A search picks its winner by accuracy.",
    explanation="""\
With no `scoring`, a search over a classifier maximises accuracy. On imbalanced data the winner is often the setting
that predicts the majority for everything. Reporting better measures afterwards does not undo the choice.

It is a warning where code that handles the same rows shows a rare class (a sampler, class weights, average precision)
or the data's file name or the setting `rare-class` says so, and otherwise a note.

`--fix --unsafe-fixes` chooses by balanced accuracy, which suits any labels.
""",
    wrong=(
        example(
            'search = GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}).fit(X, y)', "print(search.best_params_)"
        ),
    ),
    right=(
        example(
            'search = GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, scoring="average_precision").fit(X, y)',
            "print(search.best_params_)",
        ),
    ),
    check=check,
)
