"""IMB110: rows that come from one source land on both sides of a split."""

from collections.abc import Iterator

from imbal_audit.domain.events import Measure, PartTaken
from imbal_audit.domain.rows import Siblings, Split
from imbal_audit.domain.trace import Trace
from imbal_audit.faults import Cause, Fault, Step
from imbal_audit.rules.examples import FIT, SPLIT, example
from imbal_audit.rules.harm import is_a_result, note_unless, spoils_a_result
from imbal_audit.rules.resamplings import counts
from imbal_audit.rules.rule import Rule

_ADVICE = "Split by source, with `StratifiedGroupKFold` or `GroupShuffleSplit` and `groups=`, or by time."


def check(trace: Trace) -> Iterator[Fault]:
    yield from _made_from_one_source(trace)
    yield from _groups_ignored(trace)


def _made_from_one_source(trace: Trace) -> Iterator[Fault]:
    told: set[tuple[Siblings, object]] = set()
    for taken in trace.all(PartTaken):
        new = [
            each
            for each in taken.rows.causes(Siblings)
            if (each, taken.place.run) not in told and not each.place.excludes(taken.place)
        ]
        if new and taken.is_at_random and counts(taken):
            told.update((each, taken.place.run) for each in new)
            message = f"Rows that share a source ({new[0].name}) are split at random, so they land on both sides"
            fault = Fault(
                RULE.code, taken.place.span, message, "split here", (Cause(new[0].place.span, "made here"),), _ADVICE
            )
            only_logs_a_loss = {each.family for each in taken.place.run.all(Measure) if each.rows} == {"silent"}
            yield note_unless(spoils_a_result(taken.rows, taken.place, trace) and not only_logs_a_loss, fault)


def _groups_ignored(trace: Trace) -> Iterator[Fault]:
    heeded = {split.place.span for split in trace.all(Split) if split.groups == "kept apart"}  # on another branch
    for split in trace.all(Split):
        if split.groups == "ignored" and split.place.span not in heeded:
            message = f"{split.name} is given `groups`, but its folds ignore them"
            fault = Fault(RULE.code, split.place.span, message, "split here", advice=_ADVICE)
            yield note_unless(is_a_result(split.rows, split.place, trace), fault)  # a library hands on what it gets
        elif split.groups == "kept apart" and split.rows:
            for earlier in (part.split for part in split.rows.parts):
                if earlier.is_random and "scored" in earlier.uses:
                    message = "Rows that belong to groups are split at random, so a group lands on both sides"
                    steps = (Step(split.place.span, "kept apart only here"),)
                    fault = Fault(RULE.code, earlier.place.span, message, "split here", steps, _ADVICE)
                    # On some branches only, the rows may have no groups at all.
                    has_groups = (split.splitter or split.place).is_reached_with(earlier.place)
                    yield note_unless(has_groups and spoils_a_result(split.rows, earlier.place, trace), fault)


_AUGMENT = (
    "X_{0} = pd.concat([X_{0}, X_{0} + np.random.normal(0, 0.01, X_{0}.shape)])\ny_{0} = pd.concat([y_{0}, y_{0}])"
)
_SCORE = "print(f1_score(y_test, model.predict(X_test)))"
RULE = Rule(
    code="IMB110",
    name="siblings-across-split",
    level="warning",
    summary="Rows that come from one source are split at random, or `groups` goes to a splitter that ignores it.",
    explanation="""\
Augmented copies, draws with replacement, overlapping windows, patches of one image and the running features of one
customer are nearly the same row. Split at random, they let a model recognise the source and recall its label, so it
scores well on noise.
`cv=5`, `KFold` and `StratifiedKFold` accept `groups=` and ignore it. A table that is cut down to one row for each
group, or to one date, gets no finding.

It is a note where the held-out rows get only a loss, and where a library hands on the `groups` that it is given.
""",
    wrong=(example(_AUGMENT.replace("_{0}", ""), SPLIT, FIT, _SCORE),),
    right=(example(SPLIT, _AUGMENT.format("train"), FIT, _SCORE),),
    check=check,
)
