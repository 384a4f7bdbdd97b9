"""IMB202: a search picks its winner by accuracy."""

from collections.abc import Iterator

from imbal_audit.faults import Fault
from imbal_audit.flow.trace import Search, Trace
from imbal_audit.rules._evaluations import deals_in_classes
from imbal_audit.rules._examples import example
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    for search in trace.all(Search):
        by_default = search.by == "silent" and search.is_default and deals_in_classes(search.place.run)
        if (search.by == "accuracy" or by_default) and not (search.rows and "balanced" in search.rows.traits):
            message = f"{search.name} picks its winner by accuracy, which favours a model that ignores the rare class"
            advice = 'Score by what matters for the rare class, such as `scoring="average_precision"`.'
            yield Fault(RULE.code, search.place.span, message, "selects by accuracy", advice=advice)


RULE = Rule(
    code="IMB202",
    name="selected-by-accuracy",
    level="warning",
    summary="A search picks its winner by accuracy.",
    explanation="""\
With no `scoring`, a search over a classifier maximises accuracy. On imbalanced data the winner is often the setting
that predicts the majority for everything. Reporting better measures afterwards does not undo the choice.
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
