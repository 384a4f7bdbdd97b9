"""From rows to a metric's value, and to the spread that its bounds are made from."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from pytest_imbalance.evidence.rows import Rows, RowSums, highest, positions_by_code
from pytest_imbalance.numbers.arrays import Array, ratio, typical_size
from pytest_imbalance.numbers.bounds import CountEstimate, Estimate, MeanEstimate, Support
from pytest_imbalance.numbers.catalogue import Metric
from pytest_imbalance.numbers.counts import Margins, slopes
from pytest_imbalance.numbers.luck import Deck, luck_level
from pytest_imbalance.numbers.ranking import ranking_influence, ranking_value, self_credit

TUNE = {"lower": 1.0, "upper": 1.0, "optimism": 1.0}


def metric_value(rows: RowSums, metric: Metric) -> float:
    if metric.is_ranking:
        values = [ranking_value(metric.name, part.table) for part in rows.parts]
        return sum(values) / len(values)
    if metric.formula is None:
        return rows.squared_errors.total / float(rows.matrix.sum())
    return float(metric.formula(Margins.of(_matrix(rows, metric))))


def estimate(rows: RowSums, metric: Metric) -> Estimate:
    if metric.formula is None:
        return _ranking_estimate(rows, metric) if metric.is_ranking else _brier_estimate(rows, metric)
    matrix = _matrix(rows, metric)
    if rows.is_plain:
        return CountEstimate(metric, matrix, np.ones(matrix.shape), partial(_count_moments, matrix), Support(1, 1))
    units = Units(_with_alerts(rows.collect(), metric))
    return CountEstimate(metric, matrix, units.unseen_sizes(), units.count_moments, units.support(metric))


def contributions(rows: Rows, metric: Metric) -> Array:
    """How far each entry moves the metric, to first order. They add up to 0."""
    if metric.is_ranking:
        moves = np.zeros(len(rows.truth))
        for chosen, part in rows.located_parts:
            assert part.scores is not None
            moves[chosen] = ranking_influence(metric.name, part.table).of_rows(part.table, part.truth, part.scores)
        return moves * (1 if rows.weights is None else rows.weights) / len(rows.parts)
    if metric.formula is None:
        assert rows.scores is not None
        moves = ((rows.scores.astype(float) - rows.truth) ** 2 - metric_value(rows, metric)) / rows.matrix.sum()
    else:
        rows = _with_alerts(rows, metric)
        moves = slopes(metric.formula, rows.matrix + 1e-12 * rows.matrix.sum()).ravel()[rows.cells]
    return np.asarray(moves * (1 if rows.mass is None else rows.mass))


class Units:
    """The independent pieces of the data: rows, or whole groups. Repeated folds add none."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.mass = np.ones(len(rows.truth)) if rows.mass is None else rows.mass
        self.weights = np.ones(len(rows.truth)) if rows.weights is None else rows.weights
        self.group = rows.groups
        if rows.groups is not None and rows.turn is not None:
            self.group = rows.groups.astype(np.intp) * (int(rows.turn.max()) + 1) + rows.turn
        if self.group is not None and self.group.max() > 2 * len(self.group):  # a small segment of many groups
            self.group = np.unique(self.group, return_inverse=True)[1]

    def moments(self, moves: Array) -> tuple[float, float]:
        """The second and third moments of a sum of contributions: the mean of those that each repeat has alone."""
        if self.rows.times is not None:
            moves = moves * np.sqrt(self.rows.times)
        candidates = [moves] if self.group is None else [moves, np.bincount(self.group, moves)]
        # Groups never make an interval narrower: few of them can agree by chance.
        return max((float((squares := part * part).sum()), float((squares * part).sum())) for part in candidates)

    def count_moments(self, slope: Array) -> tuple[float, float]:
        return self.moments(slope.ravel()[self.rows.cells] * self.mass)

    def sizes(self, chosen: Array) -> Array:
        """The weight that each unit has among the chosen entries."""
        if self.group is None:
            return np.asarray(self.weights[chosen])
        return np.bincount(self.group[chosen], self.weights[chosen])

    def unseen_sizes(self) -> Array:
        rows = self.rows
        classes = [rows.truth == code for code in range(rows.n_classes)]
        sizes = np.array([typical_size(self.sizes(chosen)) for chosen in classes])
        if self.group is not None and rows.flagged is not None:
            # A group of the commonest class is large, but its errors come in bunches no larger than its alerts do.
            common = int(rows.matrix.sum(axis=1).argmax()) if rows.n_classes > 2 else 0
            alerts = typical_size(self.sizes(rows.flagged != common))
            sizes[common] = max(alerts, typical_size(self.weights[classes[common]]))
        sizes[sizes == 0] = typical_size(self.weights)
        return np.repeat(sizes[:, None], rows.n_classes, axis=1)

    def support(self, metric: Metric) -> Support:
        rows = self.rows
        if "positives" in metric.needs:
            scarce = rows.sizes.argmin() if "negatives" in metric.needs else 1
            return self._support_of(rows.truth == scarce)
        if metric.name == "precision" and rows.flagged is not None and rows.flagged.any():
            return self._support_of(rows.flagged)
        return self._support_of(np.ones(len(rows.truth), bool))

    def _support_of(self, chosen: Array) -> Support:
        total = float(self.mass[chosen].sum())
        return Support(*(ratio(total, typical_size(sizes)) for sizes in (self.weights[chosen], self.sizes(chosen))))


def luck(rows: RowSums, observed: float) -> float:
    """The average precision that random scores exceed one time in twenty, on the same folds, weights and groups."""
    if rows.is_plain:
        return luck_level([Deck.of_counts(int(rows.sizes[1]), int(rows.sizes[0]))], observed)
    whole = rows.collect()
    one_round = max(1, round(len(whole.parts) * rows.sizes.sum() / _counted_entries(whole)))
    parts = whole.parts[:one_round]
    levels = [luck_level([_row_deck(part) for part in parts], observed)]
    if whole.groups is not None:  # a useless model may still give a whole group the same luck
        everyone = [(Units(part), part.truth) for part in parts]
        decks = [Deck.of_units(_by_group(units, truth), _by_group(units, True)) for units, truth in everyone]
        levels.append(luck_level(decks, observed))
    return max(levels)


def _counted_entries(rows: Rows) -> int:
    return len(rows.truth) if rows.weights is None else int(np.count_nonzero(rows.weights))


def _by_group(units: Units, chosen: Array | bool) -> Array:
    assert units.group is not None
    return np.bincount(units.group, units.weights * chosen)


def _row_deck(rows: Rows) -> Deck:
    if rows.weights is None:
        return Deck.of_counts(int(rows.sizes[1]), int(rows.sizes[0]))
    return Deck.of_units(rows.weights * rows.truth, rows.weights)


def _count_moments(matrix: Array, slope: Array) -> tuple[float, float]:
    return float((matrix * slope**2).sum()), float((matrix * slope**3).sum())


def _ranking_estimate(rows: RowSums, metric: Metric) -> MeanEstimate:
    value = metric_value(rows, metric)
    if rows.is_plain:
        variance = ranking_influence(metric.name, rows.table).variance(rows.table)
        support, size = Support(float(rows.sizes.min()), float(rows.sizes.min())), 1.0
    else:
        units = Units(rows.collect())
        variance, _ = units.moments(contributions(units.rows, metric))
        support, size = units.support(metric), typical_size(units.sizes(units.rows.truth))
    optimism = 0.0
    if metric.name == "pr_auc":
        optimism = (
            TUNE["optimism"] * (1 - value) * float(np.mean([self_credit(part.table, size) for part in rows.parts]))
        )
    return MeanEstimate(
        value, variance, (TUNE["lower"] / support.groups, TUNE["upper"] / support.groups), support, optimism
    )


def _brier_estimate(rows: RowSums, metric: Metric) -> MeanEstimate:
    value, total = metric_value(rows, metric), float(rows.matrix.sum())
    if rows.is_plain:
        variance = max(rows.squared_errors.total_of_squares / total - value**2, 0) / total
        return MeanEstimate(value, variance, (1 / total, 1 / total), Support(total, total))
    units = Units(rows.collect())
    variance, _ = units.moments(contributions(units.rows, metric))
    unseen = float(units.unseen_sizes().max()) / total
    return MeanEstimate(value, variance, (unseen, unseen), units.support(metric))


def _matrix(rows: RowSums, metric: Metric) -> Array:
    if metric.alerts is None:
        return rows.matrix
    if not rows.is_plain:
        whole = rows.collect()
        mass, shares = 1 if whole.mass is None else whole.mass, _alert_shares(whole, metric.alerts)
        return np.array([np.bincount(whole.truth, mass * share, 2) for share in (1 - shares, shares)]).T
    negatives, positives = rows.sizes
    alerts = min(metric.alerts, negatives + positives)
    tp = rows.table.found_in_top(alerts)
    return np.maximum([[negatives - alerts + tp, alerts - tp], [positives - tp, tp]], 0)


def _alert_shares(rows: Rows, alerts: int) -> Array:
    """1 for the top scores, a fraction for a tie at the cut. Each fold gets its part of the alerts."""
    assert rows.scores is not None
    shares = np.zeros(len(rows.truth))
    for chosen in [np.arange(len(shares))] if rows.fold is None else filter(len, positions_by_code(rows.fold)):
        scores = rows.scores[chosen]
        count = min(alerts / len(rows.once(shares)), 1) * len(chosen)
        cut = highest(scores, math.ceil(count)).min()
        above, tied = scores > cut, scores == cut
        shares[chosen] = above + tied * np.clip((count - above.sum()) / tied.sum(), 0, 1)
    return shares


def _with_alerts(rows: Rows, metric: Metric) -> Rows:
    """The rows with the top scores flagged, and with every so many of those that tie at the cut."""
    if metric.alerts is None:
        return rows
    shares, flagged = _alert_shares(rows, metric.alerts), np.zeros(len(rows.truth), bool)
    for chosen in (rows.truth, ~rows.truth):
        flagged[chosen] = np.diff(np.floor(np.cumsum(shares[chosen]) + 0.5), prepend=0) > 0
    return replace(rows, flagged=flagged)
