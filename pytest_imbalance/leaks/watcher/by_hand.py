"""Rows that were copied, thinned or interpolated by other means than a sampler, or changed since one made them."""

import numpy as np

from pytest_imbalance.evidence.inputs.labels import Labels, read_labels
from pytest_imbalance.leaks.proofs.copies import find_copies
from pytest_imbalance.leaks.proofs.equality import compare_rows
from pytest_imbalance.leaks.proofs.pool import RowPool
from pytest_imbalance.leaks.proofs.significance import chance_of_excess
from pytest_imbalance.leaks.watcher.causes import Charge, LeakCause, UnseenResampling, odds_of
from pytest_imbalance.leaks.watcher.kinds import SCORED, SLICED
from pytest_imbalance.leaks.watcher.memory import Memory
from pytest_imbalance.leaks.watcher.rows import ObservedRows
from pytest_imbalance.leaks.watcher.scope import MUTED, entering, here
from pytest_imbalance.leaks.watcher.thinning import find_thinning

_RUN_BY_CHANCE = 1e-9
_RICHER_BY_CHANCE = 0.02
_CLEAN_CLASS = 0.1  # the share of twins in a class that was not drawn again, as a bootstrap draws them all


def examine_whole(memory: Memory, rows: ObservedRows, grouped: bool = False) -> LeakCause | None:
    """Rows that are about to be split. A loop that splits the same ones again has them examined once."""
    if rows.X is None or (key := (rows.content, rows.y is None, grouped)) in memory.examined:
        return None
    if grouped and not any(draw.repeats for draw in list(memory.draws)):  # a group's rows may well be equal
        return find_thinning(memory, rows)
    cause = (
        find_thinning(memory, rows)
        or _find_bootstrap(memory, rows)
        or _blame_copies(memory, _has_copies(rows))
        or _find_made_up(memory, rows)
    )
    if cause is None:
        memory.examined.append(key)
    return cause


def examine_scored(memory: Memory, scored: ObservedRows, trained: ObservedRows | None) -> Charge | None:
    """Held-out rows from no split that was seen. They may have been resampled alone, or with the training rows."""
    if cause := find_thinning(memory, scored):
        return Charge(cause, SCORED)
    if cause := _blame_copies(memory, _has_scored_copies(memory, scored, trained)):
        return Charge(cause, SLICED if trained and trained.holds(scored.prints).any() else SCORED)
    if (whole := _rejoin(memory, scored, trained)) is None:
        return None
    output = next((each for each in reversed(memory.causes) if each.made_all_of(whole)), None)
    if cause := output or find_thinning(memory, whole) or _find_made_up(memory, whole, whole.rows - scored.rows):
        return Charge(cause, SLICED)
    memory.examined.append(whole.content)
    return None


def examine_trained(memory: Memory, trained: ObservedRows, scored: ObservedRows) -> LeakCause | None:
    """Training rows that hold scored ones. If each is there just once, any resampling has passed them by."""
    times = trained.ordered.searchsorted(scored.prints, "right") - trained.ordered.searchsorted(scored.prints)
    return (
        None if (times == 1).all() else examine_whole(memory, ObservedRows(memory.values_of(trained), trained.labels))
    )


def _rejoin(memory: Memory, scored: ObservedRows, trained: ObservedRows | None) -> ObservedRows | None:
    """The table that both were cut from by hand. A training part that is richer was resampled alone."""
    values = memory.values_of(trained)
    if not (
        trained and values is not None and trained.content and scored.content and trained.classes and scored.classes
    ):
        return None
    content = trained.rows + scored.rows, (trained.content[1] + scored.content[1]) % 2**64
    if content in memory.examined or trained.classes.classes != scored.classes.classes:
        return None
    rare = scored.classes.rarest
    is_richer = odds_of(trained.classes.counts, rare) > 2 * odds_of(scored.classes.counts, rare)
    counts = trained.classes.counts[rare], trained.rows, scored.classes.counts[rare], scored.rows
    if is_richer and chance_of_excess(*counts) < _RICHER_BY_CHANCE:
        return None
    parts = [each for each in (values, scored.values) if isinstance(each, np.ndarray)]
    X = np.concatenate(parts) if len(parts) == 2 and parts[0].shape[1] == parts[1].shape[1] else None
    whole = ObservedRows(X, np.concatenate([trained.labels, scored.labels]))
    whole.content = content
    return whole


def _find_made_up(memory: Memory, rows: ObservedRows, n_train: int = 0) -> LeakCause | None:
    """A sampler's rows that were changed beyond recognition, or rows that were made up by hand."""
    if (classes := rows.classes) is None:
        return None
    if known := next((each for each in memory.resamplings if each.has_ranks_of_output(rows)), None):
        return known
    known = next((each for each in memory.resamplings if each.is_like_output(classes)), None)
    if rows.table and ((known and known.output.rows > known.given.rows) or _has_appended_class(classes)):
        from pytest_imbalance.leaks.proofs.examine import has_made_up_rows  # which loads scikit-learn

        with entering(MUTED):
            return (known or UnseenResampling(here())) if has_made_up_rows(rows.table, classes, n_train) else None
    return None


def _has_appended_class(classes: Labels) -> bool:
    """Whether the rows end in a long run of a class that is the lesser part of those before."""
    is_last = classes.codes == classes.codes[-1]
    before = is_last[: len(is_last) - int(is_last[::-1].argmin())]
    return bool(0 < before.mean() < 0.5 and before.mean() ** (len(is_last) - len(before)) < _RUN_BY_CHANCE)


def _blame_copies(memory: Memory, found: bool) -> LeakCause | None:
    if not found:
        return None
    draw = next((draw for draw in reversed(list(memory.draws)) if draw.repeats), None)
    return LeakCause(draw.name, draw.place) if draw else UnseenResampling(here())


def _find_bootstrap(memory: Memory, rows: ObservedRows) -> LeakCause | None:
    """All rows drawn with replacement, which is sound until they are split."""
    for draw in reversed(list(memory.draws)):
        if draw.repeats and draw.taken == rows.rows and rows.twin_share and rows.profile.match(draw.profile).any():
            return LeakCause(draw.name, draw.place)
    return None


def _has_copies(rows: ObservedRows) -> bool:
    if not rows.twin_share or rows.classes is None:
        return False
    with np.errstate(all="ignore"):
        bits = compare_rows(rows.table, []).bits if rows.table and 2 * rows.twin_share > 1 else 0
    return bool(find_copies(RowPool(rows.prints, rows.classes), bits=bits).leaks)


def _has_scored_copies(memory: Memory, scored: ObservedRows, trained: ObservedRows | None) -> bool:
    if scored.classes is None or not len(scored.prints):
        return False
    parts = [scored]
    if trained and trained.classes and len(trained.prints) and trained.classes.classes == scored.classes.classes:
        parts.insert(0, trained)
    if not scored.twin_share and not (len(parts) > 1 and parts[0].holds(scored.prints).any()):
        return False
    labels = read_labels(np.concatenate([part.classes.codes for part in parts if part.classes]))
    pool = RowPool(np.concatenate([part.prints for part in parts]), labels, len(labels) - scored.rows)
    twins = pool.count_classes(np.union1d(pool.shared, pool.repeated)) / pool.held_counts
    has_grown = any(draw.taken > draw.offered for draw in list(memory.draws))
    return bool((has_grown or twins.min() < _CLEAN_CLASS) and find_copies(pool).leaks)
