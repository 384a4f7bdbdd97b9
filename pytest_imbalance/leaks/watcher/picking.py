"""Whether some rows are a table's rare class with a part of its other rows that no filter accounts for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pytest_imbalance.leaks.fingerprints import fingerprint
from pytest_imbalance.leaks.watcher.profiles import Profile
from pytest_imbalance.stats.arrays import Array

_LEAST_UNROUND_FACTOR = 3  # a filter can drop fewer negatives than this for a reason that no column shows
_FILTERED_ERRORS = 4  # standard errors; a larger shift of a column's mean is a filter, not a draw
_PROBED_ROWS = 32
_MOSTLY = 0.75


class TwoClasses(NamedTuple):
    values: Array
    rare: Array  # whether each row is

    @property
    def odds(self) -> float:
        return float(self.rare.sum() / (~self.rare).sum())


def find_origin(rows: TwoClasses, sources: Sequence[TwoClasses]) -> TwoClasses | None:
    """Some rare rows may be missing too, as after outliers were dropped."""
    if whole := next((each for each in sources if _holds_the_rare_class(rows, each)), None):
        return whole
    far = (each for each in sources if rows.odds >= _LEAST_UNROUND_FACTOR * each.odds)
    located = [(each, kept) for each in far if (kept := _locate(rows, each)) is not None]
    # One source may have the column of a filter that another lacks.
    return located[0][0] if located and not any(_is_filtered(*each) for each in located) else None


def _holds_the_rare_class(rows: TwoClasses, source: TwoClasses) -> bool:
    """All of it, in any scale."""
    if rows.rare.sum() != source.rare.sum():
        return False
    ours, theirs = (Profile.of(values[rare]) for values, rare in (rows, source))
    mine, others = np.nonzero(ours.match(theirs))
    if not len(mine) or any(np.isin(each, each[source.rare]).sum() == len(rows.rare) for each in source.values.T):
        return False  # or they are all the rows of the categories in which the rare class occurs
    if len(rows.rare) % rows.rare.sum() == 0:
        return True
    kept, offered = _relative(rows, ours.columns[mine]), _relative(source, theirs.columns[others])
    shift = np.abs(np.abs(np.nanmean(kept, axis=0)) - np.abs(np.nanmean(offered, axis=0)))
    return rows.odds >= _LEAST_UNROUND_FACTOR * source.odds and not _is_shifted(shift, offered, len(kept))


def _locate(rows: TwoClasses, source: TwoClasses) -> Array | None:
    """Whether each row of the source was kept, if the columns that are unchanged tell most rows apart."""
    if not (pairs := dict(_pair_columns(rows.values, source.values))):
        return None
    kept = np.isin(fingerprint(source.values[:, [*pairs.values()]]), fingerprint(rows.values[:, [*pairs]]))
    counts = (len(rows.rare), kept.sum()), (rows.rare.sum(), kept[source.rare].sum())
    return kept if all(_MOSTLY * found <= count <= found for count, found in counts) else None


def _pair_columns(values: Array, source: Array) -> Iterator[tuple[int, int]]:
    """Each pair narrows down where a few rows may have come from. Columns with many values go first."""
    probes = values[:: max(1, len(values) // _PROBED_ROWS)]
    origins = np.ones((len(probes), len(source)), bool)
    for ours in sorted(range(values.shape[1]), key=lambda column: -len(np.unique(probes[:, column]))):
        for theirs in np.flatnonzero((source[origins[0]] == probes[0, ours]).any(axis=0)).tolist():
            if (narrowed := origins & (source[:, theirs] == probes[:, [ours]])).any(axis=1).all():
                origins = narrowed
                yield ours, theirs
                break


def _is_filtered(source: TwoClasses, kept: Array) -> bool:
    first, last = np.quantile(np.flatnonzero(kept), [1 - _MOSTLY, _MOSTLY]).astype(int)  # equal values stray
    is_a_period = kept[first:last].mean() > _MOSTLY
    return is_a_period or any(_selects(column, kept[~source.rare]) for column in source.values[~source.rare].T)


def _selects(column: Array, chosen: Array) -> bool:
    """Whether the chosen rows have fewer categories, or other, wider or fewer missing values, than a draw."""
    even_part = column[np.linspace(0, len(column) - 1, chosen.sum()).astype(int)]
    if np.isin(column, column[chosen]).mean() < _MOSTLY * np.isin(column, even_part).mean():
        return True
    known = np.isfinite(column)
    centred = np.where(known, column - (column[known].mean() if known.any() else 0), 0)
    traits = np.column_stack([centred, -centred, np.abs(centred), known])
    return _is_shifted(traits[chosen].mean(axis=0) - traits.mean(axis=0), traits, int(chosen.sum()))


def _is_shifted(shift: Array, offered: Array, kept: int) -> bool:
    error = np.nanstd(offered, axis=0) * (1 / kept - 1 / len(offered)) ** 0.5  # of a draw without replacement
    return bool((shift > _FILTERED_ERRORS * error).any())


def _relative(table: TwoClasses, chosen: Array) -> Array:
    """Some columns of the other rows, in units of the rare class, which no scaling changes."""
    columns = table.values[:, chosen]
    return np.asarray((columns[~table.rare] - columns[table.rare].mean(axis=0)) / columns[table.rare].std(axis=0))
