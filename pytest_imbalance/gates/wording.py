"""From what a metric gate found to its verdict."""

import math
from collections.abc import Callable, Iterator

from pytest_imbalance.evidence.display import number, printable
from pytest_imbalance.evidence.evaluation import Evaluation
from pytest_imbalance.evidence.grouping import count_groups
from pytest_imbalance.evidence.inputs.labels import name_some
from pytest_imbalance.gates.diagnosis import Diagnosis, diagnose
from pytest_imbalance.gates.judging import Judgement, Judging
from pytest_imbalance.gates.verdict import Verdict

_MOST_MISSES_EXPLAINED = 20
_MOST_MISSES_SHOWN = 100
_VERBS = {">=": ("is below", "reaches"), ">": ("is not above", "is above"), "<=": ("is above", "is within")}


def verdict_on(
    gate: str,
    judging: Judging,
    explain: Callable[[Judgement], Diagnosis] = diagnose,
    on_a_pass: str = "",
    given: Evaluation | None = None,
) -> Verdict:
    """The summary names the first miss, and the diagnosis is of the worst. `given` is the result before any pairing."""
    result, found = judging.result, judging.judgements
    if misses := [judgement for judgement in found if not judgement.check.passed]:
        shown = enumerate(misses[:_MOST_MISSES_SHOWN])
        summary, *details = (_describe(miss, place < _MOST_MISSES_EXPLAINED) for place, miss in shown)
        details += [f"and {len(misses) - _MOST_MISSES_SHOWN:,} more"] * (len(misses) > _MOST_MISSES_SHOWN)
        if details:
            summary = f"{len(misses)} of {len(found)} checks missed: {summary}"
        evidence, advice = explain(max(misses, key=_shortfall))
    else:
        more = f", and {len(found) - 1} more checks hold" if len(found) > 2 else ""
        summary = on_a_pass or "; ".join(map(_describe, found[:1] if more else found)) + more
        details, evidence, advice = [], [], []
    weakest = list(dict.fromkeys(_weakest_folds(found)))
    return Verdict(
        gate,
        not misses,
        printable(f"{summary} [{'; '.join([*_subject(result), *weakest[:1]])}]"),
        tuple(map(printable, details + weakest[1:] + evidence)),
        tuple(judgement.check for judgement in found),
        tuple(map(printable, dict.fromkeys([*judging.left_out, *result.caveats]))),
        given or result,
        tuple(map(printable, advice)),
    )


def _subject(result: Evaluation) -> Iterator[str]:
    if result.gated:
        kind = "labels" if result.rows.source.layout.is_multilabel else "classes"
        yield f"{kind} {name_some([result.classes[code] for code in result.gated])}"
        return
    yield f"class {result.positive!r}"
    if groups := result.groups_found:
        yield str(groups)


def _weakest_folds(judgements: list[Judgement]) -> Iterator[str]:
    for judgement in judgements:
        metric, result, limit = judgement.metric, judgement.result, judgement.limit
        if metric and not result.scope.is_subset and (weakest := result.weakest_fold(metric, limit.relation == "<=")):
            fold, value = weakest
            says_enough = limit.is_met_by(value) or result.periods or metric.ideal is not None
            misses = "" if says_enough else f", which misses {limit.words}"
            yield f"the weakest is {fold.scope}, with {metric.name} {number(value)}{misses}"


def _shortfall(miss: Judgement) -> float:
    check = miss.check
    return abs((check.value if check.bound is None else check.bound) - check.limit)


def _describe(judgement: Judgement, with_need: bool = False) -> str:
    check = judgement.check
    held = check.value if check.bound is None else check.bound
    shown, limit = number(held), number(check.limit)
    if shown == limit and not check.passed and held != check.limit:
        shown, limit = f"{held:.10g}", f"{check.limit:.10g}"
    subject = f"{check.metric} {shown}"
    if judgement.confidence is not None:
        side = "upper" if (held > check.value if held != check.value else check.relation == "<=") else "lower"
        subject = (
            f"{check.metric} is {number(check.value)}, and its {judgement.confidence * 100:.4g}% {side} bound {shown}"
        )
    line = f"{subject} {_VERBS[check.relation][check.passed]} {judgement.limit.words} {limit}"
    if judgement.aside:
        line += f" ({judgement.aside})"
    if with_need and (growth := judgement.growth_needed()):
        count, units = _positive_units(judgement.result)
        opening = "About" if "too few to tell" in judgement.aside else "Too few to tell: about"
        line += f". {opening} {math.ceil(growth * count)} {units} would settle it, not {count}"
    return f"{check.scope}: {line}" if check.scope else line


def _positive_units(result: Evaluation) -> tuple[int, str]:
    if result.rows.source.layout.groups is None:
        return result.n_positives, "positives"
    return count_groups(result.rows).positive, "positive groups"
