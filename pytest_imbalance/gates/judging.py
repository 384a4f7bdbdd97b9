"""What the metric gates share: holding a number against a limit, in every scope."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import NamedTuple

from pytest_imbalance.evidence.display import printable
from pytest_imbalance.evidence.evaluation import Evaluation
from pytest_imbalance.evidence.scope import Scope
from pytest_imbalance.gates.verdict import Check
from pytest_imbalance.metrics.base import Metric, UndefinedMetric
from pytest_imbalance.metrics.settings import read_confidence
from pytest_imbalance.stats.arrays import ROUNDING
from pytest_imbalance.stats.bounds import LOWER, UPPER, Estimate

POWER = 0.8  # how often the data that a failure asks for would settle it


class Limit(NamedTuple):
    relation: str  # ">=", ">" or "<="
    value: float
    words: str  # for a sentence, such as "the floor"
    name: str  # of the check

    def is_met_by(self, number: float) -> bool:
        """NaN meets nothing."""
        slack = ROUNDING * max(abs(self.value), 1)
        above = number - self.value
        return bool(
            above >= -slack if self.relation == ">=" else above > slack if self.relation == ">" else above <= slack
        )


class Judgement(NamedTuple):
    check: Check
    result: Evaluation
    limit: Limit
    confidence: float | None = None
    aside: str = ""
    metric: Metric | None = None  # where the check is of its value
    growth_needed: Callable[[], float | None] = lambda: None  # slow, so worked out only for a miss that is shown


@dataclass
class Judging:
    """One call of a gate, and what it has found so far."""

    result: Evaluation
    confidence: float | None
    min_positives: int
    judgements: list[Judgement] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        require_evaluation(self.result)
        self.confidence = None if self.confidence is None else read_confidence(self.confidence)
        if (
            isinstance(self.min_positives, bool)
            or not isinstance(self.min_positives, Integral)
            or self.min_positives < 0
        ):
            raise ValueError(f"min_positives must be a whole number, not {self.min_positives!r}")

    def in_every_scope(self, metric: Metric, judge: Callable[[Evaluation], Iterable[Judgement]]) -> None:
        """Overall, for each rare class, and in each segment and period."""
        __tracebackhide__ = True
        parts, left_out = self.result.scopes(
            self.min_positives, all_classes=metric.spans_classes, each_class=metric.holds_for_each_class
        )
        self.left_out += left_out
        undefined: list[tuple[Evaluation, UndefinedMetric]] = []
        for part in parts:
            try:
                self.judgements += judge(part)
            except UndefinedMetric as error:
                if not self.is_subset(part) and (part is self.result or part.n_positives):
                    raise UndefinedMetric(printable(str(error))) from None
                undefined.append((part, error))
        if undefined:
            least = max(part.n_positives for part, _ in undefined) + 1
            others = f", and {len(undefined) - 1:,} more like it" if len(undefined) > 1 else ""
            raise UndefinedMetric(printable(f"{undefined[0][1]}. min_positives={least} leaves it out{others}"))
        if caveat := metric.caveat(parts[0].rows):
            self.left_out.append(caveat)

    def is_subset(self, part: Evaluation) -> bool:
        """Whether it is a segment or a period of the result."""
        return Scope(part.scope[len(self.result.scope) :]).is_subset

    def hold_metric(self, part: Evaluation, metric: Metric, limit: Limit) -> Judgement:
        measured = metric.value(part.rows_for(metric)) if self.confidence is None else part.estimate(metric)
        return hold(part, metric.name, measured, limit, self.confidence, metric)


def require_evaluation(result: object, name: str = "result") -> None:
    if not isinstance(result, Evaluation):
        raise TypeError(
            f"{name} must be an Evaluation, from evaluate, evaluate_predictions or cross_evaluate, "
            f"not a {type(result).__name__}"
        )


def hold(
    part: Evaluation,
    name: str,
    estimate: Estimate | float,
    limit: Limit,
    confidence: float | None,
    metric: Metric | None = None,
    aside: str = "",
) -> Judgement:
    """Hold the value, or with `confidence` its bound on the side that matters, against the limit."""
    value = float(estimate if isinstance(estimate, int | float) else estimate.value)
    scope = printable(str(part.scope))
    check = Check(name, value, limit.relation, float(limit.value), limit.is_met_by(value), scope, name=limit.name)
    if confidence is None:
        return Judgement(check, part, limit, None, aside, metric)
    assert not isinstance(estimate, int | float)
    side = UPPER if limit.relation == "<=" else LOWER
    bound = float(estimate.bound(side, confidence))

    def is_enough(growth: float) -> bool:
        """New rows may come out worse than these did, so the bound must clear the limit by that much too."""
        bad_luck = estimate.bound(side, POWER, growth) - value
        return limit.is_met_by(estimate.bound(side, confidence, growth) + bad_luck)

    check = replace(check, bound=bound, passed=limit.is_met_by(bound))
    return Judgement(check, part, limit, confidence, aside, metric, lambda: _least_growth(is_enough))


def _least_growth(is_enough: Callable[[float], bool]) -> float | None:
    """About how many times the data it takes; None beyond a million."""
    low, high = 1.0, 1e6
    if not is_enough(high):
        return None
    while high > 1.02 * low:
        middle = math.sqrt(low * high)
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high
