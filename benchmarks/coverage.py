"""How often the confidence bounds hold, and how often the gates pass what they should not, by simulation.

python -m benchmarks.coverage [--trials N] [PART ...], where --help lists the parts
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
from scipy.special import expit, logit
from scipy.stats import norm

from benchmarks.differences import paired_difference, paired_gain
from benchmarks.timing import print_table
from pytest_imbalance import (
    Evaluation,
    assert_better,
    assert_pr_auc_over_baseline,
    cross_evaluate,
    evaluate_predictions,
)
from pytest_imbalance.metrics.base import UndefinedMetric
from pytest_imbalance.metrics.binary import BinaryRows, ClassCounts
from pytest_imbalance.metrics.catalogue import find_metric
from pytest_imbalance.metrics.scored import ScoredRows
from pytest_imbalance.stats.bounds import two_sided
from pytest_imbalance.stats.confusion import Confusion
from pytest_imbalance.stats.luck import NullRanking, luck_level
from pytest_imbalance.stats.table import ScoreTable

POSITIVES = (10, 30, 100, 1000)
PREVALENCES = (0.001, 0.02, 0.2)
COSTS = {"fn": 8, "fp": 1}
NORMAL = [(1, 0, 1)]
# The scores of the positives and of the negatives, as (share, mean, deviation), and the step that they are rounded to.
MODELS = {
    "weak": ([(1, 0.7, 1)], NORMAL, 0),
    "fair": ([(1, 2, 1)], NORMAL, 0),
    "good": ([(1, 3, 1)], NORMAL, 0),
    "near perfect": ([(1, 5, 1)], NORMAL, 0),
    "tied": ([(1, 2, 1)], NORMAL, 1),
    "blind to a fifth": ([(0.8, 6, 1), (0.2, 0, 1)], NORMAL, 0),
    "sees a fifth": ([(0.2, 6, 1), (0.8, 0, 1)], NORMAL, 0),
    "wrong labels": ([(1, 5, 1)], [(0.998, 0, 1), (0.002, 5, 1)], 0),
}


class Coverage:
    """For each scenario, how often each one-sided 95% bound held, and the distance between the two."""

    def __init__(self) -> None:
        self.trials: dict[tuple[Any, ...], dict[Any, list[Any]]] = defaultdict(lambda: defaultdict(list))

    def add(self, row: tuple[Any, ...], scenario: Any, bounds: Iterable[float], truth: float) -> None:
        low, high = bounds
        self.trials[row][scenario].append(
            (low <= truth + 1e-9, high >= truth - 1e-9, high - low if high - low < np.inf else np.nan)
        )

    def print(self, title: str, headers: list[str]) -> None:
        rows = []
        for row, scenarios in sorted(self.trials.items()):
            lower, upper, width = np.array([np.nanmean(trials, axis=0) for trials in scenarios.values()]).T
            shares = (f"{share:.1%}" for share in (lower.min(), lower.mean(), upper.min(), upper.mean()))
            worst = list(scenarios)[np.minimum(lower, upper).argmin()]
            rows.append([*row, *shares, width.mean(), ", ".join(map(str, worst))])
        print_table(
            title, [*headers, "lower, worst", "lower, mean", "upper, worst", "upper, mean", "width", "worst case"], rows
        )


def curves(positives: list[Any], negatives: list[Any], step: float) -> tuple[Any, Any]:
    """Recall and the false-alarm rate at falling thresholds."""
    cuts = np.arange(14, -8, -(step or 0.0005))
    found, alarms = (sum(share * norm.sf(cuts, *shape) for share, *shape in part) for part in (positives, negatives))
    return np.r_[0, found, 1], np.r_[0, alarms, 1]


def ranking_of(found: Any, alarms: Any) -> dict[str, Any]:
    """Both ranking metrics from cumulative amounts along the last axis, starting at 0."""
    gained = np.diff(found) / found[..., -1:]
    return {
        "pr_auc": (gained * found[..., 1:] / np.maximum(found + alarms, 1e-300)[..., 1:]).sum(axis=-1),
        "roc_auc": (gained * (1 - (alarms[..., 1:] + alarms[..., :-1]) / 2 / alarms[..., -1:])).sum(axis=-1),
    }


def known_by_sums(matrix: Any, **sums: Any) -> BinaryRows:
    rows = BinaryRows(ScoredRows(classes=(0, 1), actual=np.empty(0)), 1)
    vars(rows).update(counts=ClassCounts(matrix.sum(), matrix.sum(axis=1), matrix), **sums)
    return rows


def ranking(trials: int, random: Any) -> None:
    """Tables are drawn directly, since a million rows for each trial would take hours."""
    tally = Coverage()
    for (model, shape), expected, prevalence in product(MODELS.items(), POSITIVES, PREVALENCES):
        found, alarms = curves(*shape)
        truths, rows = ranking_of(prevalence * found, (1 - prevalence) * alarms), round(expected / prevalence)
        for trial in range(trials):
            count = max(random.binomial(rows, prevalence), 2)
            levels, positives = np.unique(np.searchsorted(found, random.random(count)), return_counts=True)
            slots = np.diff(np.r_[0, np.c_[alarms[levels - 1], alarms[levels]].ravel(), 1]).clip(0)
            table = ScoreTable(-levels, positives, random.multinomial(rows - count, slots))
            sums = known_by_sums(np.array([[rows - count, 0], [count, 0]]), table=table)
            for name, truth in truths.items():
                bounds = two_sided(find_metric(name).estimate(sums), 0.9)
                tally.add((name, expected, "ours"), (model, prevalence), bounds, truth)
            if expected < 1000 and trial < trials // 4:
                for name, draws in bootstrap(table, random).items():
                    bounds = np.quantile(draws, [0.05, 0.95])
                    tally.add((name, expected, "percentile"), (model, prevalence), bounds, truths[name])
    tally.print("Ranking metrics", ["metric", "positives", "method"])


def bootstrap(table: ScoreTable, random: Any, draws: int = 200) -> dict[str, Any]:
    positives = np.zeros(len(table.negatives))
    positives[1::2] = table.positives
    counts = np.r_[positives, table.negatives]
    drawn = random.multinomial(int(counts.sum()), counts / counts.sum(), draws).reshape(draws, 2, -1)
    found, alarms = np.pad(drawn[drawn[:, 0].any(axis=1)], ((0, 0), (0, 0), (1, 0))).cumsum(axis=2).swapaxes(0, 1)
    return ranking_of(found, alarms)


def counts(trials: int, random: Any) -> None:
    tally = Coverage()
    names = ["recall", "precision", "f1", "f2", "mcc", "balanced_accuracy", "g_mean", "expected_cost"]

    @cache
    def bounds(name: str, cells: tuple[int, ...]) -> tuple[float, float]:
        return two_sided(find_metric(name, COSTS).estimate(known_by_sums(np.reshape(cells, (2, 2)))), 0.9)

    operating_points = [(0.25, 0.1), (0.25, 0.9), (0.5, 0.5), (0.75, 0.3), (0.75, 0.95), (0.97, 0.8)]
    for scenario in product((10, 30, 100), (0.001, 0.2), operating_points):
        expected, prevalence, (recall, precision) = scenario
        tp = prevalence * recall
        fp = tp / precision - tp
        shares = np.array([1 - prevalence - fp, fp, prevalence - tp, tp])
        drawn = [
            cells for cells in random.multinomial(round(expected / prevalence), shares, 4 * trials) if cells[2:].any()
        ]
        for name in names:
            truth = find_metric(name, COSTS).formula(Confusion.of(shares.reshape(2, 2)))  # type: ignore[misc]
            for cells in drawn:
                tally.add((name,), scenario, bounds(name, tuple(cells)), truth)
    tally.print("Metrics of predictions", ["metric"])


class Given:
    """A model that learns nothing: its probability is the first feature."""

    classes_ = np.array([False, True])

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {}

    def fit(self, X: Any, y: Any) -> "Given":
        return self

    def predict_proba(self, X: Any) -> Any:
        return X[:, :1]


class Learned(Given):
    """The difference of the class means, as a linear model."""

    def fit(self, X: Any, y: Any) -> "Learned":
        self.direction = X[y].mean(axis=0) - X[~y].mean(axis=0)
        return self

    def predict_proba(self, X: Any) -> Any:
        return norm.cdf(X @ self.direction / np.linalg.norm(self.direction) - 2)


def draw(design: str, positives: int, strength: float, random: Any, models: int = 1) -> list[Evaluation]:
    """Equally good models on the same rows, of which 10% are positive. `positives` counts rows, or groups with any."""
    units, mixed = 10 * positives, design == "uneven groups"
    marked = np.arange(units) < (positives if "folds" in design else max(random.binomial(units, 0.1), 3))
    size: Any = 5 if "groups" in design else 1
    if mixed:  # a few large customers, and honest rows among a fraudster's
        units = 6 * positives
        marked, size = marked[:units], np.ceil(random.lognormal(1, 0.9, units)).astype(int)
    y, options = np.repeat(marked, size), {"threshold": 0.35, "positive": True}
    if mixed:
        y &= (random.random(len(y)) < 0.6) | (np.arange(len(y)) == 0)
    if "groups" in design:
        options["groups"] = np.repeat(np.arange(units), size)
    if design == "weights":
        options["sample_weight"] = random.lognormal(0, 0.75, units)

    def noise() -> Any:
        return 0.8 * np.repeat(random.normal(size=units), size) + 0.6 * random.normal(size=len(y))

    shared, results = noise(), []
    for _ in range(models):
        signal = strength * y + 0.6 * shared + 0.8 * noise()
        scores = norm.cdf((signal.round() if design == "ties" else signal) - 2)
        if "folds" not in design:
            results.append(evaluate_predictions(y, y_score=scores, **options))
            continue
        model, X = Given(), scores[:, None]
        if "learned" in design:
            model, X = Learned(), np.c_[signal, random.normal(size=(len(y), 4))]
        # The rows are in random order already, so dealing them out is a stratified, grouped split.
        deals = [np.arange(units)]
        if "repeated" in design:
            deals += [np.r_[random.permutation(positives), positives + random.permutation(9 * positives)] for _ in "12"]
        count = 10 if design == "folds" else 5
        folds = [np.repeat(deal % count == fold, size) for deal in deals for fold in range(count)]
        results.append(cross_evaluate(model, X, y, cv=[(~f, f) for f in folds], train_score=False, **options))
    return results


DESIGNS = ("rows", "ties", "weights", "groups", "uneven groups", "folds", "repeated folds", "learned in folds")


def designs(trials: int, random: Any) -> None:
    tally = Coverage()
    names = ["recall", "precision", "f1", "mcc", "pr_auc", "roc_auc", "brier"]
    for design, positives, strength in product(DESIGNS, (10, 60), (1, 3)):
        truths = population(design, positives, strength, random)
        for _ in range(trials):
            (result,) = draw(design, positives, strength, random)
            for name in names:
                tally.add((design,), (name, positives, strength), result.interval(name, 0.9), truths[name])
    tally.print("Seven metrics, by design", ["design"])


def population(design: str, positives: int, strength: float, random: Any) -> dict[str, float]:
    """The metrics on endless new rows; for a model that learns, their mean over training sets."""
    strengths = [strength]
    if "learned" in design:
        directions = np.eye(5)[0] * strength + random.normal(size=(4000, 5)) / np.sqrt(0.72 * positives)
        strengths = np.quantile(
            strength * directions[:, 0] / np.linalg.norm(directions, axis=1), np.linspace(0.01, 0.99, 50)
        )
    y = np.arange(200_000) < 20_000
    noise = norm.ppf(np.r_[(np.arange(20_000) + 0.5) / 20_000, (np.arange(180_000) + 0.5) / 180_000])
    if design == "ties":
        noise, strengths = (strength * y + noise).round(), [0]
    found = [evaluate_predictions(y, y_score=norm.cdf(d * y + noise - 2), threshold=0.35).metrics() for d in strengths]
    return {name: float(np.mean([metrics[name] for metrics in found])) for name in found[0]}


def heavy(trials: int, random: Any) -> None:
    """Lognormal weights or group sizes, where the heavier a positive is, the lower it scores."""

    def sample(design: str, positives: int) -> Evaluation:
        y, bulk = np.arange(5 * positives) < positives, random.normal(size=5 * positives)
        scores = y * (3 - 0.6 * bulk) + random.normal(size=len(y))
        if design == "weights":
            return evaluate_predictions(y, y_score=scores, threshold=1.5, sample_weight=np.exp(bulk))
        groups = np.repeat(np.arange(len(y)), np.ceil(np.exp(bulk)).astype(int))
        return evaluate_predictions(y[groups], y_score=scores[groups], threshold=1.5, groups=groups, positive=True)

    tally = Coverage()
    for design in ("weights", "groups"):
        truths = sample(design, 400_000).metrics()
        for positives, _ in product((30, 100), range(trials)):
            result = sample(design, positives)
            for name in ("recall", "f1", "pr_auc", "roc_auc"):
                tally.add((design, name), (positives,), result.interval(name, 0.9), truths[name])
    tally.print("Heavy positives that are missed more often", ["design", "metric"])


def alerts(trials: int, random: Any) -> None:
    """Metrics at a number of alerts. The truth is their mean over endless samples of as many rows."""
    tally = Coverage()
    for positives, strength, reach, step in product((10, 100), (1, 3), (0.3, 1, 3), (1e-9, 1)):
        results = []
        for _ in range(trials):
            y = np.arange(20 * positives) < max(random.binomial(20 * positives, 0.05), 2)
            results.append(
                evaluate_predictions(y, y_score=((strength * y + random.normal(size=len(y))) / step).round())
            )
        for kind in ("precision", "recall"):
            name = f"{kind}_at_{round(reach * positives)}"
            truth = float(np.mean([result.metric(name) for result in results]))
            for result in results:
                tally.add((f"{kind}_at_k", positives), (strength, reach, step), result.interval(name, 0.9), truth)
    tally.print("Metrics at a number of alerts", ["metric", "positives"])


def differences(trials: int, random: Any) -> None:
    """A worse candidate, from a near twin of the incumbent to a model with errors of its own."""
    tally = Coverage()
    for positives, strength, blur in product((10, 30, 200), (1, 3, 4.5), (0.1, 0.4, 1)):
        better, worse = (population("rows", positives, d, random) for d in (strength, strength / np.hypot(1, blur)))
        for _ in range(trials):
            y = np.arange(10 * positives) < max(random.binomial(10 * positives, 0.1), 3)
            signal = strength * y + random.normal(size=len(y))
            signals = (signal + blur * random.normal(size=len(y))) / np.hypot(1, blur), signal
            pair = [evaluate_predictions(y, y_score=norm.cdf(one - 2), threshold=0.35) for one in signals]
            for name in ("pr_auc", "roc_auc", "recall", "precision", "f1"):
                bounds = paired_difference(*pair, name).interval(0.9)
                tally.add((name, positives), (strength, blur), bounds, worse[name] - better[name])
    tally.print("Paired differences", ["metric", "positives"])


PRICES = {"fn": "amount", "fp": 5}
# How far the positives stand out, and the slope and shift that bend the true log-odds into the model's.
RISK_MODELS = {
    "weak": (0.8, 1, 0),
    "good": (2, 1, 0),
    "sharp": (3.5, 1, 0),
    "overfitted": (1.5, 2, 2),
    "resampled": (1.5, 1, 3),
}


def draw_risks(design: str, positives: int, model: str, random: Any, **options: Any) -> Evaluation:
    """Probabilities at 3% prevalence, with lognormal amounts. A case-control sample has three controls to a case."""
    (strength, slope, shift), share = RISK_MODELS[model], 0.25 if design == "case-control" else 0.03
    units = round(positives / share)
    marked = np.arange(units) < (positives if design == "folds" else max(random.binomial(units, share), 3))
    groups = np.repeat(np.arange(units), random.integers(1, 6, units) if design == "groups" else 1)
    y = marked[groups]
    signal = strength * y + 0.8 * random.normal(size=units)[groups] + 0.6 * random.normal(size=len(y))
    risk = expit(slope * (logit(0.03) + strength * signal - strength**2 / 2) + shift)
    options |= {"threshold": 0.1, "positive": True, "columns": {"amount": random.lognormal(3, 1, len(y))}}
    options |= {"groups": {"groups": groups}, "weights": {"sample_weight": random.lognormal(0, 0.75, len(y))}}.get(
        design, {}
    )
    if design == "folds":
        cv = [(groups % 5 != fold, groups % 5 == fold) for fold in range(5)]
        return cross_evaluate(Given(), risk[:, None], y, cv=cv, train_score=False, **options)
    result = evaluate_predictions(y, y_score=risk, **options)
    return result.at_prevalence(0.03) if design == "case-control" else result


def risk_truths(model: str, names: list[str], **options: Any) -> dict[str, float]:
    """From evenly spaced quantiles of each class, with every amount at its mean."""
    (strength, slope, shift), y = RISK_MODELS[model], np.arange(400_000) < 200_000
    signal = strength * y + np.tile(norm.ppf((np.arange(200_000) + 0.5) / 200_000), 2)
    risk = expit(slope * (logit(0.03) + strength * signal - strength**2 / 2) + shift)
    options |= {"threshold": 0.1, "positive": True, "columns": {"amount": np.full(len(y), np.exp(3.5))}}
    result = evaluate_predictions(y, y_score=risk, **options).at_prevalence(0.03)
    return {name: result.metric(name, costs=PRICES) for name in names}


def risks(trials: int, random: Any) -> None:
    """A sample in which a metric is undefined, such as a slope where the classes do not overlap, is not counted."""
    names = ["observed_expected", "calibration_slope", "log_loss", "brier", "brier_skill", "net_benefit_0.1"]
    names += ["recall_at_fpr_0.05", "npv", "fpr", "expected_cost", "precision", "pr_auc"]
    by_metric, by_design = Coverage(), Coverage()
    for model in RISK_MODELS:
        truths = risk_truths(model, names)
        for design, positives in product(("rows", "weights", "groups", "folds", "case-control"), (10, 60)):
            for _ in range(trials):
                result = draw_risks(design, positives, model, random)
                for name in names:
                    with suppress(UndefinedMetric):
                        bounds = result.interval(name, 0.9, costs=PRICES)
                        by_metric.add((name,), (model, design, positives), bounds, truths[name])
                        by_design.add((design, positives), (model, name), bounds, truths[name])
    by_metric.print("Probabilities, rates and costs", ["metric"])
    by_design.print("The same, by design", ["design", "positives"])


def own_recall(rows: Any) -> float:
    return float(rows.flagged[rows.actual].mean())


def own_savings(rows: Any) -> float:
    return float(np.average(rows.flagged * (rows.actual * rows["amount"] - 5), weights=rows.weight))


def own_average_precision(rows: Any) -> float:
    order = np.argsort(-rows.score)
    weight, actual = rows.weight[order], rows.actual[order]
    return float(np.average((np.cumsum(weight * actual) / np.cumsum(weight))[actual], weights=weight[actual]))


def custom(trials: int, random: Any) -> None:
    """Each bound takes a thousand calls, so there are a quarter of the trials."""
    tally, metrics = Coverage(), {one.__name__: one for one in (own_recall, own_savings, own_average_precision)}
    for model in ("good", "sharp"):
        truths = risk_truths(model, list(metrics), metrics=metrics)
        for design, positives in (("rows", 10), ("rows", 30), ("groups", 10)):
            for _ in range(trials // 4):
                result = draw_risks(design, positives, model, random, metrics=metrics)
                for name, truth in truths.items():
                    tally.add((name,), (model, design, positives), result.interval(name, 0.9), truth)
    tally.print("Metrics of the user's own", ["metric"])


def classes(trials: int, random: Any) -> None:
    """One common class and 2 or 19 rare ones, whose rows are hard or easy to tell, or hard for two of them."""
    tally = Coverage()
    names = [
        "accuracy",
        "mcc",
        "balanced_accuracy",
        "g_mean",
        "log_loss",
        "macro_f1",
        "macro_precision",
        "macro_pr_auc",
    ]

    def sample(sizes: Any, strengths: Any) -> Evaluation:
        y = np.repeat(np.arange(len(sizes)), np.maximum(random.multinomial(sizes.sum(), sizes / sizes.sum()), 1))
        signal = random.normal(size=(len(y), len(sizes))) + np.diag(strengths)[y]
        logits = signal * strengths - strengths**2 / 2 + np.log(sizes)
        return evaluate_predictions(y, y_pred=logits.argmax(axis=1), y_score=logits, logits=True)

    for count, size, (usual, hardest) in product((3, 20), (5, 30), ((2, 2), (4, 4), (4.5, 1.5))):
        sizes, strengths = np.r_[10 * size * 2, [size] * (count - 1)], np.r_[[usual] * (count - 2), hardest, hardest]
        whole = sample(sizes * (1_000_000 // sizes.sum()), strengths)
        truths = {name: whole.metric(name) for name in names}
        for _ in range(trials // 2):
            result = sample(sizes, strengths)
            for name, truth in truths.items():
                tally.add((name,), (count, size, usual, hardest), result.interval(name, 0.9), truth)
    tally.print("Metrics over many classes", ["metric"])


def small_folds(trials: int, random: Any) -> None:
    """Average precision as a mean over folds of a few positives each, at 2% prevalence."""
    tally = Coverage()
    for model, (each, count) in product(
        ("fair", "good", "sees a fifth", "wrong labels"), ((2, 10), (5, 10), (10, 5), (10, 20))
    ):
        found, alarms = curves(*MODELS[model])
        truth, rows = ranking_of(0.02 * found, 0.98 * alarms)["pr_auc"], np.arange(50 * each * count)
        y, cv = rows < each * count, [(rows % count != fold, rows % count == fold) for fold in range(count)]
        for _ in range(trials // 2):
            luck = random.random(len(y))
            scores = 1 - np.where(y, np.searchsorted(found, luck), np.searchsorted(alarms, luck)) / len(found)
            result = cross_evaluate(Given(), scores[:, None], y, cv=cv, threshold=0.5, train_score=False)
            tally.add((each, count), (model,), result.interval("pr_auc", 0.9), truth)
    tally.print("Average precision in small folds", ["positives in each", "folds"])


def power(trials: int, random: Any) -> None:
    """How often `assert_better` passes, for a true gain in ROC AUC from 0.93 to 0.98 and for none."""
    rows = []
    for metric, positives in product(("roc_auc", "pr_auc", "recall", "f1"), (10, 30, 100)):
        passed, y = defaultdict(list), np.arange(20 * positives) < positives
        for areas, _ in product(((0.98, 0.93), (0.93, 0.93), (0.98, 0.98)), range(trials)):
            shared = random.normal(size=len(y))
            signals = (2**0.5 * norm.ppf(area) * y + 0.8 * shared + 0.6 * random.normal(size=len(y)) for area in areas)
            pair = [evaluate_predictions(y, y_score=signal, threshold=2) for signal in signals]
            for method in ("cautious", "asymptotic"):
                passed[method, areas].append(paired_gain(*pair, metric, method=method).lower() > 0)
        shares = np.mean(list(passed.values()), axis=1).reshape(3, 2)
        cells = (share for column in shares.T for share in (column[0], column[1:].max()))
        rows.append([metric, positives, *(f"{share:.1%}" for share in cells)])
    headers = ["cautious: power", "false passes", "asymptotic: power", "false passes"]
    print_table("Power and false passes", ["metric", "positives", *headers], rows)


def risk_gains(trials: int, random: Any) -> None:
    """How often one of two equally good models is called better by the newer metrics."""
    names = ["log_loss", "brier_skill", "observed_expected", "calibration_slope", "net_benefit_0.1"]
    names += ["recall_at_fpr_0.05", "npv", "expected_cost", "macro_f1"]
    passed = defaultdict(list)
    for positives, (strength, slope, shift), _ in product((10, 60), RISK_MODELS.values(), range(trials // 2)):
        y = np.arange(33 * positives) < max(random.binomial(33 * positives, 0.03), 3)
        shared, options = random.normal(size=len(y)), {"columns": {"amount": random.lognormal(3, 1, len(y))}}
        signals = (strength * y + 0.8 * shared + 0.6 * random.normal(size=len(y)) for _ in "12")
        odds = (slope * (logit(0.03) + strength * signal - strength**2 / 2) + shift for signal in signals)
        pair = [evaluate_predictions(y, y_score=expit(one), threshold=0.1, **options) for one in odds]
        for name, method in product(names, ("cautious", "asymptotic")):
            with suppress(UndefinedMetric):
                low, high = paired_gain(*pair, name, costs=PRICES, method=method).interval(0.9)
                passed[name, method, positives, strength, slope] += [low > 0, high < 0]
    worst = {key: max(np.mean(v) for k, v in passed.items() if k[:2] == key) for key in {key[:2] for key in passed}}
    rows = [[name, *(f"{worst[name, method]:.1%}" for method in ("cautious", "asymptotic"))] for name in names]
    print_table("An equal model is called better, at worst", ["metric", "cautious", "asymptotic"], rows)


def passes(gate: Callable[[], object]) -> bool:
    try:
        gate()
    except AssertionError:
        return False
    return True


def luck(trials: int, random: Any) -> None:
    """The luck level against plain shuffles, which are cheap enough for a much smaller standard error."""
    rows = []
    for positives, prevalence in product((5, 10, 60, 300, 1000), PREVALENCES):
        size, found = round(positives / prevalence), np.arange(1, positives + 1)
        level = luck_level([NullRanking.of_counts(positives, size - positives)])
        ranks = (np.sort(random.choice(size, positives, replace=False)) + 1 for _ in range(10 * trials))
        rows.append(
            [positives, f"{prevalence:.1%}", f"{np.mean([np.mean(found / rank) > level for rank in ranks]):.1%}"]
        )
    print_table("Shuffles above the luck level", ["positives", "prevalence", "share"], rows)


def gates(trials: int, random: Any) -> None:
    rows = []
    for design, positives in product(DESIGNS, (10, 60)):
        lucky = [
            passes(partial(assert_pr_auc_over_baseline, *draw(design, positives, 0, random)))
            for _ in range(trials // 2)
        ]
        better = defaultdict(list)
        for strength, _ in product((1, 3), range(trials // 2)):
            pair = draw(design, positives, strength, random, models=2)
            for name, ordered in product(("pr_auc", "recall", "f1"), (pair, pair[::-1])):
                better[name, strength].append(passes(partial(assert_better, *ordered, metric=name)))
        worst = [max(np.mean(better[name, strength]) for strength in (1, 3)) for name in ("pr_auc", "recall", "f1")]
        rows.append([design, positives, *(f"{share:.1%}" for share in (np.mean(lucky), *worst))])
    headers = ["random scores pass", "equal is better: pr_auc", "recall", "f1"]
    print_table("Passes that should not be", ["design", "positives", *headers], rows)


BOUNDS = (ranking, counts, designs, small_folds, heavy, alerts, risks, classes, custom, differences)
VERDICTS = (luck, gates, power, risk_gains)


def main(arguments: Iterable[str] = ()) -> None:
    parts = {part.__name__: part for part in (*BOUNDS, *VERDICTS)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--trials", type=int, default=1000)
    options = parser.parse_args(list(arguments))
    for name in options.parts:
        parts[name](options.trials, np.random.default_rng(2027))


if __name__ == "__main__":
    import sys

    main(sys.argv[1:])
