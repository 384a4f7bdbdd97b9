"""The data sets that libraries bring, fetch or make."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from imbal_audit.domain.data import Data
from imbal_audit.domain.events import PublicData, RareClassShown
from imbal_audit.domain.rows import MADE_UP, Named, Rows, RowTrait
from imbal_audit.domain.telling_names import is_well_known
from imbal_audit.domain.values import Const, Seq, Value, constant, is_text, tick
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.paths import has_hole

_RARE = 5  # times fewer rows than the largest class


def _is_even(weights: Value | None) -> bool:
    if not isinstance(weights, Seq):
        return weights is None
    even = 1 / max(len(weights.items), 2)
    return all(isinstance(share := constant(each), float) and abs(share - even) < 0.01 for each in weights.items)


def _are_alike(sizes: Value | None) -> bool:
    """One number, or one for each class, of which none is rare."""
    counts = [constant(each) for each in sizes.items] if isinstance(sizes, Seq) else [1]
    return all(isinstance(each, int) for each in counts) and min(counts, default=0) * _RARE >= max(counts, default=1)


class DataSet(NamedTuple):
    trait: RowTrait | None = None
    shape: Literal["table", "pair", "two pairs"] = "table"
    balanced_names: str = ""  # a pattern, for a loader that is told which one
    is_made_up: bool = False
    numbers: Mapping[int, str] = {}  # by which its catalogue knows the well-known ones

    def __call__(self, machine: Machine, call: Call) -> Value:
        asked = constant(call.first) if is_text(call.first) else self.numbers.get(call.option("key"), "")
        trait = (
            "balanced" if self.balanced_names and re.match(self.balanced_names, asked, re.IGNORECASE) else self.trait
        )
        is_skewed = trait == "skewed" or not _is_even(call.given("weights")) or not _are_alike(call.get("size"))
        traits = frozenset(
            [trait] if trait and not (trait == "balanced" and (is_skewed or call.has_hidden_keywords)) else ()
        )
        name = MADE_UP if self.is_made_up else f"{call.callee.dotted if call.callee else call.name} {asked}"
        is_named = self.is_made_up or is_well_known(name) or (asked and not has_hole(asked))
        first, second = (
            Data(Rows(frozenset([Named(name, tick()) if is_named else tick()]), traits=traits), traits=["table"])
            for _ in range(2)
        )
        if self.is_made_up or is_well_known(name):
            machine.record(PublicData(call.place))
        if is_skewed:
            machine.record(RareClassShown(call.place, first.rows))
        if self.shape == "two pairs":
            return Seq([Seq([first, first.but()]), Seq([second, second.but()])])
        is_pair = self.shape == "pair" or isinstance(call.get("pair"), Const)
        return Seq([first, first.but()], is_tuple=True) if is_pair else first
