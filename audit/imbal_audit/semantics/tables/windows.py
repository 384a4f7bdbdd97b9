"""Columns that are computed from the other rows of each row's group."""

from imbal_audit.domain.data import Data, as_data
from imbal_audit.domain.objects import Handle
from imbal_audit.domain.values import Store, Value
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.siblings import with_siblings, without_siblings
from imbal_audit.semantics.arrays.statistics import applied, of_column
from imbal_audit.semantics.tables.expressions import column_of


def _window(call: Call, **more: Value) -> Handle:
    return Handle(call.type, Store({**(call.receiver.fields if isinstance(call.receiver, Handle) else {}), **more}))


def by_groups(machine: Machine, call: Call) -> Value:
    return _window(call, group=call.first) if call.values else _window(call)


def in_order(machine: Machine, call: Call) -> Value:
    return _window(call, order=call.first)


def neighbour(machine: Machine, call: Call, table: Data) -> Value:
    return column_of(table, call.subject).having("running")


def position(machine: Machine, call: Call, table: Data) -> Value:
    return table.named("").having("counter")


def over(machine: Machine, call: Call, table: Data) -> Value:
    """Is given a window, or the column that makes the groups."""
    data, window = (
        as_data(call.receiver),
        call.first.fields if isinstance(call.first, Handle) else {"group": call.first},
    )
    made = (
        Data(table.rows) if data.role == "number" else data.but(origin=data.origin._replace(statistic=None)).named("")
    )
    if "group" not in window:
        return made
    group = column_of(table, window["group"]).layout.column
    if "running" in data.traits or ("order" in window and data.origin.statistic):
        return with_siblings(made, call.place, f"a window within each {group or 'group'}")
    return applied(made, [of_column(data, group)])


def distinct(machine: Machine, call: Call) -> Value:
    return without_siblings(call.data().having("table"))
