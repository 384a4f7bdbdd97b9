"""Columns that are computed, for each row, from the rows up to it."""

from collections.abc import Hashable
from typing import NamedTuple

from imbal_audit.domain.data import ALL_STRATA, Data, Layout, as_data
from imbal_audit.domain.rows import Derived, Resampling, Rows, Siblings, Statistic
from imbal_audit.domain.values import Value
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.stacking import resampled_by_hand
from imbal_audit.semantics.arrays.statistics import fill
from imbal_audit.semantics.unknown import summary, unknown_call


def _of_own_row(rows: Rows) -> dict[Derived, Statistic]:
    return {mark: statistic for mark, statistic in rows.derived(Statistic).items() if statistic.is_running}


def without_own_row(data: Data) -> Data:
    """A running value that is shifted, or from which each row's value is taken, holds only earlier rows."""
    marks = _of_own_row(data.rows)
    for statistic in marks.values():
        statistic.has_another_use = True
    return data.but(data.rows.without_marks(marks)) if marks else data


def after_setting(table: Rows, names: frozenset[Hashable], value: Data, is_moved: bool) -> Rows:
    """The value brings along whatever it keeps of these columns. One that is moved parts from what was made of it."""
    if not (table.marks and value.is_known and value.role in ("rows", "mask")):
        return table
    return table.without_marks(
        [
            mark
            for mark, statistic in _of_own_row(table).items()
            if (mark.columns and mark.columns <= names) or (is_moved and (statistic.columns <= names or not names))
        ]
    )


def takes_own_row_away(left: Data, right: Data) -> bool:
    """Said of their difference."""
    return bool(right.layout.column or ("running" in right.traits and (left.layout.column or "running" in left.traits)))


def subtract(machine: Machine, call: Call) -> Value:
    result = fill(machine, call)
    is_earlier = isinstance(result, Data) and takes_own_row_away(call.data(), as_data(call.first))
    return without_own_row(as_data(result)) if is_earlier else result


class Running(NamedTuple):
    is_a_lag: bool = False
    is_a_total: bool = False

    def __call__(self, machine: Machine, call: Call) -> Value:
        data = call.data()
        if self.is_a_lag or call.option("closed") in ("left", "neither"):
            data = without_own_row(data).having("lagged")
        if "running" in data.traits:
            return data.but()
        column, marks = data.layout.column, []
        if data.role == "groups":
            marks.append(Derived(Siblings(call.place, f"`{call.name}` within each {data.stratum.column or 'group'}")))
        elif data.role != "rows" or not (column or (self.is_a_lag and _of_own_row(call.data().rows))):
            return summary(machine, call) if self.is_a_total else unknown_call(machine, call)
        if column and "lagged" not in data.traits:
            marks.append(Derived(Statistic(call.place, call.name, data.rows, frozenset([column]), is_running=True)))
        return data.but(data.rows.marked(marks), "rows", layout=Layout(), stratum=ALL_STRATA).having("running")


def position_in_group(machine: Machine, call: Call) -> Value:
    """A mask that is made of it keeps so many rows of each group."""
    data, positions = call.data(), as_data(Running(is_a_lag=True)(machine, call))
    if not (data.role == "groups" and data.stratum.column):
        return positions
    first = Resampling(
        call.place, "the first rows of each class", data.rows, column=data.stratum.column, only_removes=True
    )
    return resampled_by_hand(machine, positions, first)
