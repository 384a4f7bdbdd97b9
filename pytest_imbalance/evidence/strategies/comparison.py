"""What `compare_strategies` returns."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pytest_imbalance.evidence.display import ShownTable, blocks_as_html, blocks_as_text, number
from pytest_imbalance.evidence.evaluation import Evaluation
from pytest_imbalance.evidence.pairing import paired
from pytest_imbalance.metrics.base import UndefinedMetric
from pytest_imbalance.metrics.catalogue import Costs
from pytest_imbalance.stats.bounds import two_sided

PLAIN = "plain"
CONFIDENCE = 0.95
MANY_CLASSES = "mcc is over all classes, the rest over that one. For another, read result[name].per_class."
LEAST_CALIBRATED = 0.8  # the floor of observed_expected in assert_calibrated
MARKS = {"better": " (+)", "worse": " (-)", "noise": ""}


@dataclass(frozen=True, eq=False, repr=False)
class StrategyComparison(Mapping[str, Evaluation]):
    """Each strategy's out-of-fold `Evaluation`, by name. Prints as a table."""

    results: Mapping[str, Evaluation]
    skipped: Mapping[str, str]  # why each of the others could not run
    plain: Evaluation
    metric: str
    costs: Costs | None
    test: Evaluation | None = None  # the winner on the test rows
    model: Any = None  # the winner as it was fitted for that

    def __getitem__(self, name: str) -> Evaluation:
        """The plain model is there whether or not it was listed."""
        if name in self.skipped:
            raise KeyError(f"{name} could not run: {self.skipped[name]}")
        return self.plain if name == PLAIN else self.results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    @cached_property
    def winner(self) -> str:
        """The best of the strategies that beat the plain model by more than noise, or else the plain model."""
        better = [name for name in self._ranking() if self.versus_plain(name) == "better"]
        return better[0] if better else self._plain_name

    def versus_plain(self, name: str, metric: str | None = None) -> Literal["better", "worse", "noise"]:
        """A paired test on the same rows, at 95% for all strategies together: the best of many is often a fluke."""
        metric = metric or self.metric
        if self[name] is self.plain:
            return "noise"
        self._value(self[name], metric)
        rivals = sum(result is not self.plain for result in self.values())
        ours, theirs = paired(self[name], self.plain)
        found = ours.find_metric(metric, self.costs)
        low, high = two_sided(found.gain(ours.rows_for(found), theirs.rows_for(found)), 1 - (1 - CONFIDENCE) / rivals)
        return "better" if low > 0 else "worse" if high < 0 else "noise"

    def __repr__(self) -> str:
        return blocks_as_text([self._table(), self._notes()])

    def _repr_html_(self) -> str:
        return blocks_as_html([self._table(), self._notes()])

    @property
    def _plain_name(self) -> str:
        return next((name for name, result in self.items() if result is self.plain), PLAIN)

    def _ranking(self) -> list[str]:
        """The strategies that have a value of `metric`, best first."""
        metric, values = self.plain.find_metric(self.metric, self.costs), {}
        for name, result in self.items():
            with suppress(UndefinedMetric):
                value = self._value(result, self.metric)
                loss = value if metric.ideal is None else abs(value - metric.ideal)
                values[name] = round(-loss if metric.higher_is_better else loss, 12)
        return sorted(values, key=values.__getitem__)

    def _value(self, result: Evaluation, metric: str) -> float:
        flags_one_of_many = len(result.classes) > 2 and not result.spans_classes
        if flags_one_of_many and self.plain.find_metric(metric, self.costs).spans_classes:
            raise UndefinedMetric(f"{metric} is over all classes here, and a threshold flags only one")
        return result.metric(metric, costs=self.costs)

    def _table(self) -> ShownTable:
        metrics = ["recall", "precision", "pr_auc", "mcc", *self.plain.metrics(["observed_expected"])]
        metrics += ["expected_cost"] if self.costs else []
        metrics += [] if self.metric in metrics else [self.metric]
        cells = [
            [
                str(name),
                *(self._cell(self[name], metric) + self._mark(name, metric) for metric in metrics),
                f"{self[name].fit_seconds:.2f}",
            ]
            for name in (self if self._plain_name in self.results else [PLAIN, *self])
        ]
        return ShownTable(["strategy", *metrics, "fit seconds"], cells)

    def _cell(self, result: Evaluation, metric: str) -> str:
        with suppress(UndefinedMetric):
            low, high = result.interval(metric, CONFIDENCE, costs=self.costs)
            return f"{number(self._value(result, metric))} [{number(low)}, {number(high)}]"
        return "n/a"

    def _mark(self, name: str, metric: str) -> str:
        with suppress(UndefinedMetric):
            return MARKS[self.versus_plain(name, metric)]
        return ""

    def _notes(self) -> list[str]:
        plain = self.plain
        notes = [
            f"Class {plain.positive!r}: {plain.n_positives:,} of {plain.n_rows:,} rows, {len(plain.folds)} folds. "
            "[95% interval]; (+) and (-) mark better and worse than the plain model by more than noise.",
            *([MANY_CLASSES] if len(plain.classes) > 2 else []),
            *self._calibration(),
            *plain.caveats,
            *(f"{name} could not run: {reason.splitlines()[0]}" for name, reason in self.skipped.items()),
            f"Best by {self.metric}: {self.winner}, {self._standing()}.",
        ]
        if self.test is not None:
            notes.append(f"{self.winner} on the test rows: {self.metric} {self._cell(self.test, self.metric)}")
        return notes

    def _calibration(self) -> Iterator[str]:
        """Resampling's main harm, which no metric of ranking or of alerts shows."""
        risks = {}
        for name, result in self.items():
            with suppress(UndefinedMetric):
                if result.interval("observed_expected", CONFIDENCE)[1] < LEAST_CALIBRATED:
                    risks[name] = f"{name} {result.prevalence / result.observed_expected:.1%}"
        if risks:
            yield (
                f"Calibration: {self.plain.prevalence:.1%} is observed, but the mean predicted risk is too high with "
                f"{', '.join(risks.values())}. assert_calibrated gives the correction."
            )

    def _standing(self) -> str:
        if self[self.winner] is not self.plain:
            return "better than the plain model by more than noise"
        ranking = self._ranking()
        if all(self[name] is self.plain for name in ranking):
            return "but no other strategy ran that could be compared"
        return "since no strategy improves on it by more than noise"
