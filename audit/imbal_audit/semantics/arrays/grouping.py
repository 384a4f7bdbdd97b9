"""A table's groups, and functions that are applied to each group, row or column."""

from typing import NamedTuple

from imbal_audit.domain.data import Data, as_data, data_in, number
from imbal_audit.domain.objects import External, Function, Method, Partial
from imbal_audit.domain.values import Dict, Seq, Value
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays import selection
from imbal_audit.semantics.arrays.columns import column_names
from imbal_audit.semantics.arrays.indexing import named_part
from imbal_audit.semantics.arrays.reshaping import is_across
from imbal_audit.semantics.arrays.running import without_own_row
from imbal_audit.semantics.arrays.stacking import stack
from imbal_audit.semantics.arrays.statistics import applied
from imbal_audit.semantics.scoring.measures import by_hand, note_breakdown


def group(machine: Machine, call: Call) -> Value:
    data, key = call.data(), call.get("key") or Data()
    if predicted := [each for each in (*data_in(key), *data.layout.special.values()) if each.is_predicted]:
        by_hand(machine, call.place, "rare", predicted[0])
    elif data.role == "hits":
        note_breakdown(machine, call.place, data, as_data(key).layout.column)
    if data.role == "number":
        return data.but()
    name = min(map(str, column_names(key)), default=as_data(key).layout.column)
    return data.but(role="groups").of_stratum(name).having("table")


def one_group(machine: Machine, call: Call) -> Value:
    data = call.data()
    return selection.select(machine, data.but(role="rows"), selection.class_mask(data.stratum.column), call.place)


def group_name(machine: Machine, call: Call) -> Value:
    return number(traits=["by class"] if call.data().is_stratum else [])


def each_group(machine: Machine, call: Call) -> Value:
    groups = as_data(group(machine, call))
    return Seq([one_group(machine, call.with_roles(data=groups))]) if groups.role == "groups" else groups


def labels_by_group(machine: Machine, call: Call) -> Value:
    if call.data().role != "groups":
        return named_part(machine, call)
    return Dict({number(): as_data(one_group(machine, call)).lacking("table")})


def positions(machine: Machine, call: Call) -> Value:
    """Of each group's rows, of a subset's, or of the highest scores beside which they came."""
    if (data := call.data()).role == "groups":
        return labels_by_group(machine, call)
    return data.but(role="labels" if data.origin.labels_on_a_path else None)


def pipe(machine: Machine, call: Call) -> Value:
    return machine.call(call.first, Call(call.place, [call.subject, *call.arguments[1:]], call.keywords))


def for_each(machine: Machine, call: Call) -> Value:
    """Makes a function that applies another to each value."""
    return Partial(External("builtins.map"), (call.get("function") or Data(),))


class Apply(NamedTuple):
    takes_columns: bool = False  # of a table, unless the axis says otherwise

    def __call__(self, machine: Machine, call: Call) -> Value:
        data, function = call.data(), call.get("function") or Data()
        if data.role == "groups":
            result = machine.call(function, Call(call.place, [one_group(machine, call)], call.keywords))
            if isinstance(result, Data) and result.stratum.is_spared:  # some groups are thinned, and others not
                result = result.but(stratum=result.stratum._replace(share=None))
            return stack(machine, [result], call.place) if isinstance(result, Data) and result.rows.parts else number()
        if not isinstance(function, Function | Method | External):
            keys = [each for each in function.entries if isinstance(each, Data)] if isinstance(function, Dict) else []
            is_written_out = isinstance(function, Dict) and not keys
            return applied(
                data.but() if is_written_out or not data.layout.column else data.having("mixed"), [function, *keys]
            )
        if isinstance(function, Function):
            is_closed = function.node.mentions <= {each.name for each in function.node.parameters}
            data = data if is_closed or not data.layout.column else data.having("mixed")
            data = without_own_row(data) if "running" in data.traits else data  # it may leave a window's last row out
        by_column = self.takes_columns and "table" in data.traits and not data.layout.column and not is_across(call)
        given = data.lacking("varying") if by_column else data.having("varying")
        made = as_data(machine.call(function, Call(call.place, [given], call.keywords)))
        if is_across(call) and made.layout != given.layout:  # it gives something other than the row
            data = data.but(layout=data.layout.without(frozenset()))
        if made.role == "labels":
            return made
        if data.role == "number":
            return number(data, made)
        if by_column and made.role == "number" and made.origin.statistic:  # one for each column
            return made
        if made.role == "number" or (made.origin.statistic and not by_column):  # it looks each row up in a table
            return applied(data.but(), [made])
        if made.stratum.is_synthetic:
            return data.but(stratum=made.stratum)
        data = data if made.is_known or not data.layout.column else data.having("mixed")
        rows = data.rows.marked(made.rows.marks) if by_column else data.rows
        return data.but(rows.having("encoded") if by_column and "coded" in made.rows.traits else rows)
