"""Reads a split, or rows that are about to be cross-validated, and runs each proof that the evidence allows."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pytest_imbalance.evidence.inputs.alignment import require_aligned
from pytest_imbalance.evidence.inputs.columns import read_column
from pytest_imbalance.evidence.inputs.labels import Labels, rarest_code, read_labels, read_target
from pytest_imbalance.evidence.inputs.times import read_times
from pytest_imbalance.leaks.findings import Findings
from pytest_imbalance.leaks.proofs import tuning
from pytest_imbalance.leaks.proofs.boundaries import check_groups, check_time
from pytest_imbalance.leaks.proofs.copies import find_copies
from pytest_imbalance.leaks.proofs.equality import compare_rows
from pytest_imbalance.leaks.proofs.interpolation import find_interpolation
from pytest_imbalance.leaks.proofs.original import Account, account_for_rows
from pytest_imbalance.leaks.proofs.pool import RowPool
from pytest_imbalance.leaks.proofs.ratio import check_equal_sizes, check_ratio, shares_in, shares_stated
from pytest_imbalance.leaks.proofs.segments import Space
from pytest_imbalance.leaks.proofs.shared import cap_shared_rows, describe_equal_rows, find_shared_rows
from pytest_imbalance.leaks.table import Table, read_table, stack_tables
from pytest_imbalance.stats.arrays import Array


class Background(NamedTuple):
    """What the caller knows besides the rows."""

    original: Any = None
    prevalence: Any = None
    max_shared: float | None = None
    groups: Array | None = None  # the held-out rows' codes
    timed: bool = False


def examine_split(train: Any, test: Any, groups: Any, time: Any, known: Background) -> Findings:
    (train_table, train_y), (test_table, test_y) = _read_part(train, "train"), _read_part(test, "test")
    labels = read_target(_join(train_y, test_y, "labels"), "y")
    trained, scored = (np.bincount(codes, minlength=len(labels.classes)) for codes in _sides(labels.codes, test_y))
    if not (trained * scored).any() and min(map(np.count_nonzero, (trained, scored))) > 1:
        raise ValueError(f"train and test have no label in common, among {list(labels.classes)}")
    extras = {name: _as_pair(pair, name) for name, pair in (("groups", groups), ("time", time)) if pair is not None}
    for side, (X, y) in enumerate((train, test)):
        require_aligned(X=X, y=y, **{name: pair[side] for name, pair in extras.items()})

    borders = Findings()
    if groups is None:
        advice = "pass groups=(train, test)" + ("" if time is None else ", unless a group may rightly come back later")
        borders.unchecked.append(f"groups on both sides: {advice}")
    else:
        members = read_labels(_join(*_read_sides(groups, "groups", len(test_y), read_column), "groups"), "groups")
        known = known._replace(groups=_sides(members.codes, test_y)[1])
        borders.add(check_groups(*_sides(members.codes, test_y)))
    if time is None:
        borders.unchecked.append("order in time: pass time=(train, test)")
    else:
        borders.add(check_time(*_read_sides(time, "time", len(test_y), read_times)))

    table = stack_tables([train_table, test_table], ["train", "test"])
    findings = _run_proofs(table, labels, len(train_y), known._replace(timed=time is not None)).add(borders)
    absent = [f"class {labels.classes[code]!r}" for code in np.flatnonzero(scored == 0)]
    if len(absent) == len(labels.classes) - 1 and not findings.leaks:
        raise ValueError(f"test has no rows of {' or '.join(absent)}, so no score can be judged: stratify the split")
    findings.unchecked += [f"{name}, which has no held-out rows" for name in absent]
    findings.unchecked += [f"column {name!r}, whose type differs between train and test" for name in table.ignored]
    return findings


def examine_rows(X: Any, y: Any, known: Background) -> Findings:
    table, column = _read_part((X, y), "the data")
    return _run_proofs(table, read_target(column), 0, known)


@np.errstate(all="ignore")  # the user's values may be as large as floats go
def _run_proofs(table: Table, labels: Labels, n_train: int, known: Background) -> Findings:
    equality = compare_rows(table, [n_train] if n_train else [])
    pool = RowPool(equality.prints, labels, n_train)
    space = Space(pool, table, equality.compared)
    coarse = bool(space.columns.step.all())
    ratios, account, rarest = Findings(), Account(Findings()), labels.classes[rarest_code(pool.held_counts)]
    if known.prevalence is not None:
        ratios.add(check_ratio(pool, shares_stated(known.prevalence, pool), "prevalence=", known.groups))
    if known.original is not None:
        original, column = _read_part(known.original, "original")
        require_aligned(X=known.original[0], y=known.original[1])
        collected = read_target(column, "original's y")
        shares, rarest = shares_in(collected, pool), collected.classes[collected.rarest]
        account = account_for_rows(pool, table, original, collected, coarse)
        complete = account.complete or np.array_equal(labels.counts, collected.counts)
        if account.unbroken or (known.timed and complete):
            ratios.notes.append(f"the {pool.held_out}rows are a whole period of original, so any class ratio is real")
        else:
            ratios.add(check_ratio(pool, shares, "original", known.groups))
    elif known.prevalence is None:
        ratios.add(check_equal_sizes(pool))

    findings = find_interpolation(pool, space, rows_are_real=account.traced).add(account.findings)
    if not account.settled and pool.n_kinds < len(labels):
        copies = find_copies(pool, coarse=coarse, bits=equality.bits, in_order=known.timed)
        findings.add(_choose_explanation(pool, copies, find_shared_rows(pool)))
    if known.max_shared is not None and not findings.leaks:
        findings.add(cap_shared_rows(pool, known.max_shared))
    findings.rare_label = rarest
    return findings.add(describe_equal_rows(pool)).add(ratios)


@np.errstate(all="ignore")
def has_made_up_rows(table: Table, labels: Labels, n_train: int) -> bool:
    """Whether the rows after the first `n_train` are interpolated, or are copies under new identifiers."""
    equality = compare_rows(table, [n_train] if n_train else [])
    pool = RowPool(equality.prints, labels, n_train)
    return bool(find_interpolation(pool, Space(pool, table, equality.compared), False).add(find_copies(pool)).leaks)


def _choose_explanation(pool: RowPool, copies: Findings, shared: Findings) -> Findings:
    """Copies make shared rows too, so one fault is told once."""
    if shared.leaks and (not copies.leaks or len(pool.shared) == pool.n_held_out):
        return shared
    if len(np.union1d(pool.shared, pool.repeated)) > tuning.MANY_DUPLICATES * pool.n_held_out:
        copies.unchecked.append("copies hidden among the data's many duplicates: original= would settle it")
    return copies


def _read_part(part: Any, name: str) -> tuple[Table, Array]:
    X, y = _as_pair(part, name, "(X, y)")
    table = read_table(X, f"X of {name}")
    if 0 in table.values.shape:
        raise ValueError(f"X of {name} has no {'columns' if table.values.shape[0] else 'rows'}")
    return table, read_column(y, f"y of {name}", table.values.shape[0])


def _read_sides(sides: Any, name: str, n_test: int, read: Callable[..., Array]) -> tuple[Array, Array]:
    # A resampled training part has more or fewer rows than its groups and times, and only their values matter.
    if not len(sides[0]):
        raise ValueError(f"{name} of train is empty")
    return read(sides[0], f"{name} of train"), read(sides[1], f"{name} of test", n_test)


def _sides(joined: Array, held_out: Array) -> list[Array]:
    return np.split(joined, [len(joined) - len(held_out)])


def _as_pair(pair: Any, name: str, shape: str = "(train, test)") -> tuple[Any, Any]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise TypeError(f"{name} must be a pair {shape}, not {type(pair).__name__}")
    return pair[0], pair[1]


def _join(train: Array, test: Array, name: str) -> Array:
    if isinstance(train[0], str) != isinstance(test[0], str):
        raise TypeError(f"train and test must spell their {name} alike, but only one of them has text")
    return np.concatenate([train, test])
