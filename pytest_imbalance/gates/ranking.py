"""The gate on average precision."""

from collections.abc import Iterator
from dataclasses import dataclass

from pytest_imbalance.evidence.display import number
from pytest_imbalance.evidence.evaluation import Evaluation
from pytest_imbalance.evidence.pairing import paired
from pytest_imbalance.gates.judging import POWER, Judgement, Judging, Limit, hold
from pytest_imbalance.gates.verdict import Verdict, conclude
from pytest_imbalance.gates.wording import verdict_on
from pytest_imbalance.metrics.no_skill import constant_level, random_level
from pytest_imbalance.metrics.ranking import PR_AUC
from pytest_imbalance.metrics.settings import read_number
from pytest_imbalance.stats.arrays import ROUNDING
from pytest_imbalance.stats.bounds import LOWER, Estimate, Side


def assert_pr_auc_over_baseline(
    result: Evaluation,
    *,
    lift: float | None = None,
    margin: float | None = None,
    baseline: float | Evaluation | None = None,
    confidence: float | None = None,
    min_positives: int = 0,
) -> Verdict:
    """Average precision is at least `lift` times, and `margin` above, the baseline, and is more than luck reaches.

    The baseline is the prevalence, unless it is a number or another Evaluation on the same rows.
    """
    __tracebackhide__ = True
    judging = Judging(result, confidence, min_positives)
    demands = []  # as (times, plus)
    if lift is not None:
        demands.append((read_number(lift, "lift", low=ROUNDING), 0.0))
    if margin is not None:
        demands.append((1.0, read_number(margin, "margin", -1, 1)))
    counterparts = {}
    if isinstance(baseline, Evaluation):
        judging.result, other = paired(result, baseline)
        counterparts = {part.scope: part for part in other.scopes()[0]}
    elif baseline == "prevalence":  # type: ignore[comparison-overlap]
        baseline = None
    elif baseline is not None:
        baseline = read_number(baseline, "baseline", 0, 1)

    def judge(part: Evaluation) -> Iterator[Judgement]:
        value = part.pr_auc
        for times, plus in demands or [(1.0, 0.0)]:
            yield _over_baseline(part, value, counterparts.get(part.scope, baseline), times, plus, judging.confidence)
        yield _over_luck(part, value)

    judging.in_every_scope(PR_AUC, judge)
    return conclude(verdict_on("assert_pr_auc_over_baseline", judging, given=result))


def _over_baseline(
    part: Evaluation,
    value: float,
    baseline: float | Evaluation | None,
    times: float,
    plus: float,
    confidence: float | None,
) -> Judgement:
    measured: Estimate | float
    if isinstance(baseline, Evaluation):
        level, name = baseline.pr_auc, "the baseline"
        measured = _Shifted(value, PR_AUC.difference(part.rows, baseline.rows, (1, -times)))
    else:
        level, name = (constant_level(part.rows), "the prevalence") if baseline is None else (baseline, "the baseline")
        measured = value if confidence is None else part.estimate(PR_AUC)
    limit = Limit(">=", times * level + plus, "the floor", f"{'margin' if plus else 'lift'} over {name}")
    demand = f"{name} {number(level)} plus {plus:g}" if plus else f"{times:g} times {name} {number(level)}"
    aside = f"{demand}; the lift is {value / level:.3g}" if level else demand
    return hold(part, "pr_auc", measured, limit, confidence, PR_AUC, aside)


@dataclass(frozen=True)
class _Shifted:
    """A baseline that was measured is uncertain too, so the bound is the paired difference's, on the value's scale."""

    value: float
    difference: Estimate

    def bound(self, side: Side, confidence: float, growth: float = 1.0) -> float:
        return self.value + self.difference.bound(side, confidence, growth) - self.difference.value


def _over_luck(part: Evaluation, value: float) -> Judgement:
    limit = Limit(">", random_level(part.rows, value), "what random scores can reach by luck,", "better than luck")

    def growth_needed() -> float | None:
        # Luck's lead over the prevalence shrinks at least as fast as the square root of the data grows.
        no_skill = constant_level(part.rows)
        if value <= no_skill * 1.01:
            return None
        bad_luck = value - part.estimate(PR_AUC).bound(LOWER, POWER)
        return float(((limit.value - no_skill + bad_luck) / (value - no_skill)) ** 2)

    return hold(part, "pr_auc", value, limit, None)._replace(growth_needed=growth_needed)
