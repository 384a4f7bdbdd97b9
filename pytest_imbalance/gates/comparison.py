"""The gate on one model against another."""

from dataclasses import replace
from functools import partial
from typing import get_args

from pytest_imbalance.evidence.display import number
from pytest_imbalance.evidence.evaluation import Evaluation
from pytest_imbalance.evidence.pairing import paired
from pytest_imbalance.gates.diagnosis import Diagnosis, describe_rows, diagnose
from pytest_imbalance.gates.judging import Judgement, Judging, Limit, hold, require_evaluation
from pytest_imbalance.gates.verdict import Verdict, conclude
from pytest_imbalance.gates.wording import verdict_on
from pytest_imbalance.metrics.base import Method, UndefinedMetric
from pytest_imbalance.metrics.catalogue import Costs
from pytest_imbalance.metrics.settings import read_number
from pytest_imbalance.metrics.units import unit_sizes
from pytest_imbalance.stats.bounds import UPPER, Estimate

# In the search for harm, caution means the more sensitive test. It keeps its level from about this many positives up.
_ENOUGH_FOR_ASYMPTOTICS = 20


def assert_better(
    candidate: Evaluation,
    incumbent: Evaluation,
    *,
    metric: str = "pr_auc",
    margin: float = 0.0,
    confidence: float | None = 0.95,
    method: Method = "cautious",
    costs: Costs | None = None,
    min_positives: int = 0,
) -> Verdict:
    """The candidate's gain on the same rows exceeds `margin`, by its one-sided lower bound.

    A negative margin asks for "not worse by that much". For a cost or a loss, a fall is the gain. In a segment or a
    period, the candidate must not be shown worse. `method="asymptotic"` is the textbook's test, such as DeLong's.
    """
    __tracebackhide__ = True
    require_evaluation(candidate, "candidate")
    require_evaluation(incumbent, "incumbent")
    if method not in get_args(Method):
        raise ValueError(f"method must be 'cautious' or 'asymptotic', not {method!r}")
    ours, theirs = paired(candidate, incumbent)
    judging, found = Judging(ours, confidence, min_positives), ours.find_metric(metric, costs)
    if not found.has_direction:
        raise ValueError(f"neither more nor less {found.name} is better; limit it with assert_metrics")
    margin = read_number(margin, "margin", found.low - found.high, found.high - found.low)
    limit = Limit(">", margin, "the margin", "gain over the incumbent")
    counterparts = {part.scope: part for part in theirs.scopes()[0]}
    subsets = sum(map(judging.is_subset, ours.scopes(judging.min_positives)[0]))

    def judge(part: Evaluation) -> list[Judgement]:
        if part.scope not in counterparts:
            raise UndefinedMetric(f"{part.scope} has no rows, and only the candidate knows it")
        here = part.find_metric(metric, costs)
        pair = part.rows_for(here), counterparts[part.scope].rows_for(here)
        name, values = f"{here.name} gain", [number(here.value(rows)) for rows in pair]
        if judging.is_subset(part):
            is_large = unit_sizes(pair[0], "positives").support.groups >= _ENOUGH_FOR_ASYMPTOTICS
            gain = here.gain(*pair, "asymptotic" if is_large else "cautious")
            judgement = _not_shown_worse(judging, part, name, gain, min(margin, 0.0), subsets)
        else:
            judgement = hold(part, name, here.gain(*pair, method), limit, judging.confidence)
        return [judgement._replace(aside="candidate {}, incumbent {}".format(*values))]

    judging.in_every_scope(found, judge)
    return conclude(verdict_on("assert_better", judging, partial(_diagnose, method), given=candidate))


def _not_shown_worse(
    judging: Judging, part: Evaluation, name: str, gain: Estimate, floor: float, subsets: int
) -> Judgement:
    """The confidence is for all the subsets together, since among many one would look worse by chance."""
    limit = Limit(">=", floor, "the floor", "not shown worse")
    judgement = hold(part, name, gain, limit, None)
    if judging.confidence is None:
        return judgement
    level = 1 - (1 - judging.confidence) / subsets
    bound = float(gain.bound(UPPER, level))
    if limit.is_met_by(bound) and not limit.is_met_by(gain.bound(UPPER, judging.confidence)):
        judging.left_out.append(
            f"whether the candidate is worse in {part.scope}: its {name} is {number(gain.value)}, "
            f"which one of {subsets} subsets may show by chance"
        )
    check = replace(judgement.check, bound=bound, passed=limit.is_met_by(bound))
    return judgement._replace(check=check, confidence=level)


def _diagnose(method: Method, miss: Judgement) -> Diagnosis:
    if miss.limit.name == "not shown worse":
        keep = f"keeping the incumbent for {miss.result.scope}, until you know what the candidate lost there"
        return Diagnosis([describe_rows(miss.result)], [keep])
    evidence, advice = diagnose(miss)
    if method == "cautious" and miss.check.bound is not None and miss.limit.is_met_by(miss.check.value):
        advice.append("method='asymptotic', the textbook's test: it needs fewer positives, and passes more by chance")
    return Diagnosis(evidence, advice)
