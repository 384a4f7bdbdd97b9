"""IMB103: test or validation rows are resampled, then scored."""

from collections.abc import Iterator

from imbal_audit.domain.events import Measure
from imbal_audit.domain.rows import Resampling, Rows
from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Fault
from imbal_audit.rules.advice import with_change
from imbal_audit.rules.class_ratios import is_harmless, moves_no_score
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import note_unless, purpose
from imbal_audit.rules.resamplings import leaks
from imbal_audit.rules.rule import Rule
from imbal_audit.rules.story import story


def check(trace: Trace) -> Iterator[Fault]:
    for resampling, leak in leaks(trace):
        if leak.kind == "scored":
            message = f"Held-out rows are resampled by {resampling.name} and then scored"
            steps = story(resampling, leak.rows, (leak.place, "then scored here"))
            advice = "Score on the held-out rows as they are. Resample only what the model is fitted on."
            fault = Fault(RULE.code, resampling.place.span, message, "resampled here", steps, advice)
            fault = with_change(fault, resampling.written, "classification_report({2}, model.predict({1}))")
            is_slight = is_harmless(resampling, leak.place, trace) or _may_train(resampling, leak.rows, trace)
            yield note_unless(not (is_slight or moves_no_score(resampling, trace)), fault)


def _may_train(resampling: Resampling, scored: Rows, trace: Trace) -> bool:
    """Nothing shows whose rows these are. They may be thinned for a loss, or be one of several that a caller picks."""
    rows, place = resampling.input, resampling.place
    has_a_loss = any(each.targets and resampling in each.targets.marks for each in place.run.own(Measure))
    is_a_loaders = resampling.column is None and not resampling.is_bare
    is_doubtful = has_a_loss or (is_a_loaders and "resampled" not in scored.traits)
    return is_doubtful and purpose(rows, place, trace) == "library" and not any(part.is_held_out for part in rows.parts)


RULE = Rule(
    code="IMB103",
    name="resampled-held-out-data",
    level="error",
    summary="Test or validation rows are resampled, then scored.",
    explanation="""\
Held-out rows stand for production, where the rare class stays rare. Once they are balanced, a coin toss has a
precision of one half, and F1, PR-AUC and accuracy describe a world that does not exist.

It is a note when rows are only left out at random, and either get no measure that their share moves (as with recall
and ROC-AUC) or are weighted back in each. It is also a note when a library thins only the rows of a loss, or lets its
caller pick the loader.

`--fix --unsafe-fixes` scores the real rows.
""",
    wrong=(
        example(
            SPLIT,
            "X_test, y_test = SMOTE(random_state=0).fit_resample(X_test, y_test)",
            FIT,
            "print(average_precision_score(y_test, model.predict_proba(X_test)[:, 1]))",
        ),
    ),
    right=(example(SPLIT, FIT, "print(average_precision_score(y_test, model.predict_proba(X_test)[:, 1]))"),),
    check=check,
)
