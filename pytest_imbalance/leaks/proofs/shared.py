"""Shared rows. Null: a held-out row is as likely to have an equal in training as a training row is."""

import numpy as np

from pytest_imbalance.leaks.findings import Findings
from pytest_imbalance.leaks.proofs import tuning
from pytest_imbalance.leaks.proofs.pool import Positions, RowPool
from pytest_imbalance.leaks.proofs.significance import chance_of_at_least, chance_of_excess

_ADVICE = "take these rows out of the training part, and split before resampling or merging"


def find_shared_rows(pool: RowPool) -> Findings:
    if len(np.unique(pool.kinds[pool.shared])) >= tuning.FEWEST_COPIES and (reason := _find_unexplained(pool)):
        return Findings.leak(_count(pool, pool.shared), *pool.name_equals(pool.shared), reason, advice=_ADVICE)
    return Findings()


def cap_shared_rows(pool: RowPool, most: float) -> Findings:
    if len(pool.shared) / pool.n_held_out <= most:
        return Findings()
    headline = f"{_count(pool, pool.shared)}, more than max_shared={most:g} allows"
    return Findings.leak(headline, *pool.name_equals(pool.shared), advice="drop duplicates before the split")


def describe_equal_rows(pool: RowPool) -> Findings:
    """The count and the places of equal rows that are no leak."""
    rows = pool.shared if pool.n_train else pool.repeated
    if not len(rows):
        return Findings()
    few = len(np.unique(pool.kinds[rows])) < tuning.FEWEST_COPIES
    reason = "too few to call a leak" if few else "which real duplicates can explain"
    return Findings(notes=[f"{_count(pool, rows)}, {reason}", *pool.name_equals(rows)], caveats=[_count(pool, rows)])


def _count(pool: RowPool, rows: Positions) -> str:
    verb, where = "has" if len(rows) == 1 else "have", "in training" if pool.n_train else "elsewhere in X"
    return f"{len(rows):,} of {pool.n_held_out:,} {pool.held_out}rows {verb} an equal {where}"


def _find_unexplained(pool: RowPool) -> str | None:
    """Why the data's own duplicates do not explain the shared rows."""
    twinned = np.flatnonzero(pool.train_kinds[pool.kinds[: pool.n_train]] > 1)
    if not len(twinned) and not len(pool.repeated):
        return "neither part has duplicates of its own to explain that"
    # Only equals with the same label count: a rightly interpolated row can land on a row of another class.
    labelled = pool.kinds * len(pool.held_counts) + pool.labels.codes
    if _is_same_table(pool, labelled):
        return "the whole held-out part is in training, row for row"
    alike = pool.shared[np.isin(labelled[pool.shared], labelled[: pool.n_train])]
    shared, in_train, in_held_out = map(pool.count_classes, (alike, twinned, pool.repeated))
    held = np.maximum(pool.held_counts, 1)
    # Over-sampling adds training rows that have no equals, so real ones are counted by the class that grew least.
    real = held * np.min((pool.train_counts + 1) / (pool.held_counts + 1))
    rate = np.minimum(in_train / real, 1)
    scaled_up = 1 - (1 - in_held_out / held) ** np.maximum(pool.train_counts / held, 1)
    if not len(twinned):  # distinct rows cover more of the possible ones than as many random rows do
        scaled_up = np.minimum(-np.log1p(-np.minimum(scaled_up, 0.99)), 1)
    rate = np.where(rate < tuning.DEDUPLICATED * in_held_out / held, np.maximum(rate, scaled_up), rate)
    by_class = np.column_stack([shared, rate * pool.held_counts, held, real])
    if any(_is_excess(*counts) for counts in (by_class.sum(axis=0), *by_class)):
        return f"the duplicates within each part explain about {rate @ pool.held_counts:,.0f}"
    for code in map(int, np.flatnonzero(shared)):
        if _hides_behind_copies(pool, code, others_recur=bool(np.delete(in_train, code).any())):
            return f"the duplicates of {pool.name_class(code)} in training are a sampler's, not the data's"
    return None


def _is_excess(shared: float, expected: float, held_out: float, trained: float) -> bool:
    large = shared > tuning.SHARED_EXCESS * expected or held_out - shared < tuning.NEW_ROWS_LEFT * (held_out - expected)
    return large and chance_of_excess(shared, held_out, expected / held_out * trained, trained) < tuning.SHARED_CHANCE


def _is_same_table(pool: RowPool, labelled: Positions) -> bool:
    """However common duplicates are, they do not repeat a table in its order, nor each row just as many times."""
    times = pool.held_kinds[pool.held_kinds > 0]
    designed = times.min() == times.max()  # an experiment repeats each of its rows equally often
    if len(pool.shared) < pool.n_held_out or len(times) < tuning.TELLING_KINDS or designed:
        return False
    train, held_out = np.split(labelled, [pool.n_train])
    return train.tobytes().count(held_out.tobytes()) == 1 or np.array_equal(np.sort(train), np.sort(held_out))


def _hides_behind_copies(pool: RowPool, code: int, others_recur: bool) -> bool:
    """Once a class is over-sampled, its duplicates in training explain nothing, so distinct rows are counted.

    A split parts a real pair `2 * train / held-out` times as often as it holds both rows out.
    """
    rows = pool.rows_of(code)
    train, held_out = pool.count_kinds(rows[rows < pool.n_train]), pool.count_kinds(rows[rows >= pool.n_train])
    parted, together, distinct, trained = (
        int(np.count_nonzero(kinds)) for kinds in (train * held_out, held_out > 1, held_out, train)
    )
    usual = distinct * np.delete((pool.train_counts + 1) / (pool.held_counts + 1), code).max()
    if train.sum() < tuning.COPIED_GROWTH * max(trained, usual) or trained - parted > tuning.DISTINCT_GROWTH * usual:
        return False  # copying adds rows, but no distinct ones
    if not others_recur and not len(pool.repeated):
        return bool(parted >= max(tuning.FEWEST_COPIES, tuning.PARTED_SHARE * distinct))
    odds = 4 * trained / distinct  # twice that, for a margin
    return chance_of_at_least(parted, parted + together, odds / (odds + 1)) < tuning.PARTED_CHANCE
