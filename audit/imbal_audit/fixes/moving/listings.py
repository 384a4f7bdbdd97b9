"""Data sets that are listed, so that one loop can try each: every entry gains its sampler, or None."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import libcst as cst

from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import argument, elements, last_name, receiver, target
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.clearing import Clearing
from imbal_audit.fixes.moving.flow import Flow
from imbal_audit.fixes.moving.origins import entries_of
from imbal_audit.fixes.moving.pipelines import as_argument
from imbal_audit.fixes.moving.routes import Route
from imbal_audit.fixes.moving.steps import resampling
from imbal_audit.fixes.unfixable import require


class Unpacking(NamedTuple):
    """`for name, (X, y) in sets.items():`, or `X, y = sets[name]`"""

    statement: Node
    holder: Expression  # of the entries
    variables: Sequence[Expression]


class Listed(NamedTuple):
    """`sets["even"] = X_res, y_res`. It is resampled where it is unpacked, and the next round moves the sampler on."""

    call: Expression  # the entry
    rows: tuple[Expression, Expression]
    entries: Sequence[Expression]
    unpackings: Sequence[Unpacking]

    @classmethod
    def all(cls, flow: Flow) -> list["Listed"]:
        names, found = flow.names, {}
        unpackings = [each for each in _unpackings(names) if flow.holds_rows(each.holder)]
        for unpacking in unpackings:
            entries = entries_of(names, unpacking.holder)
            for entry in entries:
                rows = [each for each in elements(entry) if flow.holds_rows(each)]
                if len(rows) == 2 and len(elements(entry)) == len(unpacking.variables):
                    own = [each for each in unpackings if entry in entries_of(names, each.holder)]
                    found[entry] = cls(entry, (rows[0], rows[1]), entries, own)
        return list(found.values())

    def replaced(self, names: Names) -> list[Node]:
        return list(self.rows)

    def mend(self, clearing: Clearing, route: Route) -> None:
        edits, last = clearing.edits, elements(self.call)[-1]
        names, script, sampler = edits.names, edits.script, as_argument(clearing, self.call)
        clearing.give_real_rows(route, self.call, self.rows)
        if last_name(self.unpackings[0].variables[-1]).startswith("sampler") and last_name(last) == "None":
            edits.replace(last, sampler)  # the fix for another entry has made room for it
            return
        holders = [each.holder for each in self.unpackings]
        for binding in (each for holder in holders if isinstance(holder, cst.Name) for each in names.of(holder)):
            for read in names.readers_of(binding):
                wants_keys = last_name(script.call_with(read)) in ("keys", "len")
                is_ours = read in holders or names.binding(read) or wants_keys
                require(is_ours, f"{script.where(read)} also reads `{read.value}`")
        for entry in self.entries:
            if own := elements(entry):
                edits.wrap(own[-1], "", f", {sampler if entry is self.call else None}")
            else:
                edits.wrap(entry, "(*", ", None)")
        name = edits.fresh("sampler")
        for statement, _, variables in self.unpackings:
            rows = (script.text(variables[elements(self.call).index(each)]) for each in self.rows)
            lines = [edits.guarded(f"{name} is not None", resampling(name, *rows))]
            edits.wrap(variables[-1], "", f", {name}")
            if isinstance(statement, cst.For):
                edits.insert_before(script.outermost(script.expressions(statement.body)[0], statement.target), lines)
            else:
                edits.insert_after(statement, lines)


@lru_cache(maxsize=4)
def _unpackings(names: Names) -> list[Unpacking]:
    found = []
    for loop in names.script.all(cst.For):
        holder, variables = loop.iter, elements(loop.target)
        while isinstance(holder, cst.Call) and last_name(holder) in ("enumerate", "items", "values") and variables:
            variables = variables if last_name(holder) == "values" else elements(variables[-1])
            holder = receiver(holder) or argument(holder, 0) or holder.func
        found.append(Unpacking(loop, holder, variables))
    for statement in names.script.all(cst.Assign):
        if isinstance(statement.value, cst.Subscript):
            found.append(Unpacking(statement, statement.value.value, elements(target(statement))))
    return [each for each in found if each.variables]
