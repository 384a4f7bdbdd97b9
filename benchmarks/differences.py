"""The bounds on a difference between two models, without the gate around them."""

from dataclasses import dataclass

from pytest_imbalance.evidence.evaluation import Evaluation
from pytest_imbalance.evidence.pairing import paired
from pytest_imbalance.metrics.base import Method
from pytest_imbalance.metrics.catalogue import Costs
from pytest_imbalance.metrics.settings import read_confidence
from pytest_imbalance.stats.bounds import LOWER, UPPER, Estimate, two_sided


@dataclass(frozen=True)
class Difference:
    """The candidate's metric less the incumbent's."""

    candidate: float
    incumbent: float
    estimate: Estimate

    @property
    def value(self) -> float:
        return self.estimate.value

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        return two_sided(self.estimate, read_confidence(confidence, low=0))

    def lower(self, confidence: float = 0.95) -> float:
        return self.estimate.bound(LOWER, read_confidence(confidence))

    def upper(self, confidence: float = 0.95) -> float:
        return self.estimate.bound(UPPER, read_confidence(confidence))


def paired_difference(
    candidate: Evaluation, incumbent: Evaluation, metric: str = "pr_auc", *, costs: Costs | None = None
) -> Difference:
    first, second = paired(candidate, incumbent)
    found = first.find_metric(metric, costs)
    ours, theirs = first.rows_for(found), second.rows_for(found)
    return Difference(found.value(ours), found.value(theirs), found.difference(ours, theirs, (1, -1)))


def paired_gain(
    candidate: Evaluation,
    incumbent: Evaluation,
    metric: str = "pr_auc",
    *,
    costs: Costs | None = None,
    method: Method = "cautious",
) -> Difference:
    """Above 0 where the candidate is better: higher, lower or nearer to the ideal, as the metric has it."""
    first, second = paired(candidate, incumbent)
    found = first.find_metric(metric, costs)
    ours, theirs = first.rows_for(found), second.rows_for(found)
    return Difference(found.value(ours), found.value(theirs), found.gain(ours, theirs, method))
