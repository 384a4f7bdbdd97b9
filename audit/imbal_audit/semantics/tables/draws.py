"""Random rows of a table: by a share of all, or of each class."""

from typing import NamedTuple

from imbal_audit.domain.data import ALL_STRATA, Data, as_data, number
from imbal_audit.domain.events import LabelColumn
from imbal_audit.domain.rows import Resampling
from imbal_audit.domain.values import NONE, Dict, Seq, Value, constant
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.containers import key_of
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.selection import class_mask, draw, select
from imbal_audit.semantics.arrays.stacking import resampled_by_hand
from imbal_audit.semantics.models.splits import random_parts
from imbal_audit.semantics.tables.expressions import column_of


def sample(machine: Machine, call: Call) -> Value:
    """Whether rows may be drawn twice comes first, and may be left out."""
    first, second = call.at(0), call.at(1)
    is_left_out = not isinstance(constant(first), bool) and (not second or isinstance(constant(second), int))
    share = first if is_left_out and "fraction" not in call.keywords else call.get("fraction")
    if constant(share) == 1 and call.option("replace") is not True:
        return call.data().but()
    drawn = draw(machine, call.data(), call.place, call.name, share or number(), is_share=True)
    if drawn.stratum.thinned:
        drawn.stratum.thinned.only_removes = call.get("replace") is share or call.option("replace", False) is False
    return drawn


def _differ(shares: Dict) -> bool:
    values = list(shares.entries.values())
    return len(set(map(key_of, values))) > 1 or "varying" in as_data(values[0]).traits


def sample_classes(machine: Machine, call: Call) -> Value:
    """A share of each class. A class that has none is left out."""
    table, shares = call.data().having("table"), call.get("fraction")
    name = column_of(table, call.get("key") or Data()).layout.column
    if not (isinstance(shares, Dict) and shares.entries):
        return draw(machine, table, call.place, call.name, number(), is_share=True)
    table = table if table.stratum.column == name else table.but(stratum=ALL_STRATA)
    first, *others = shares.entries
    if not others and not isinstance(first, Value) and shares.is_exact:
        table = select(machine, table, class_mask(name), call.place)
    drawn = draw(machine, table, call.place, call.name, shares.entries[first], is_share=True)
    if table.is_stratum or not _differ(shares):
        return drawn
    machine.record(LabelColumn(name, is_certain=False))
    made = Resampling(call.place, call.name, table.rows, column=name, only_removes=True)
    return resampled_by_hand(machine, drawn, made)


class RandomParts(NamedTuple):
    has_rest: bool = False  # a last part, which is given no share of its own

    def __call__(self, machine: Machine, call: Call) -> Value:
        table, shares = call.data(), call.get("size")
        sizes = Seq([*(shares.items if isinstance(shares, Seq) else ()), *[number()] * self.has_rest])
        table = table.but(layout=table.layout._replace(type=call.type))
        return random_parts(machine, call.with_roles(data=table, size=sizes, seed=call.get("seed") or NONE))
