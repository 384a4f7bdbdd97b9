"""Data sets that are listed, so that one loop can try each: every entry gains its sampler, or None."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from imbal_audit.fixes import adapter
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import argument, assigned, elements, last_name, receiver
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.clearing import Clearing
from imbal_audit.fixes.moving.flow import Flow
from imbal_audit.fixes.moving.pipelines import as_argument
from imbal_audit.fixes.moving.routes import Route
from imbal_audit.fixes.unfixable import require


class Listed(NamedTuple):
    """`for name, X, y in [("plain", X, y), ("even", X_res, y_res)]:`. The next round moves the sampler on."""

    call: Expression  # the entry
    rows: tuple[Expression, Expression]
    loop: cst.For
    variables: Sequence[Expression]
    entries: Sequence[Expression]
    holder: Expression  # of them all

    @classmethod
    def all(cls, flow: Flow) -> Iterator["Listed"]:
        for loop in flow.names.script.all(cst.For):
            holder, variables = _unpacked(loop)
            entries = _entries(flow.names, holder) if flow.holds_rows(holder) else []
            for entry in entries:
                rows = [each for each in elements(entry) if flow.holds_rows(each)]
                if len(rows) == 2 and len(elements(entry)) == len(variables):
                    yield cls(entry, (rows[0], rows[1]), loop, variables, entries, holder)

    def replaced(self, names: Names) -> list[Node]:
        return list(self.rows)

    def mend(self, clearing: Clearing, route: Route) -> None:
        edits, last = clearing.edits, elements(self.call)[-1]
        names, script, sampler = edits.names, edits.script, as_argument(clearing, self.call)
        for node, text in zip(self.rows, clearing.real(route, self.call), strict=True):
            edits.replace(node, text)
        if last_name(self.variables[-1]).startswith("sampler") and last_name(last) == "None":
            edits.replace(last, sampler)  # the fix for another entry has made room for it
            return
        for read in (each for binding in names.of_all(self.holder) for each in names.readers_of(binding)):
            is_ours = read is self.holder or names.binding(read) or not isinstance(self.holder, cst.Name)
            require(is_ours, f"{script.where(read)} also reads `{read.value}`")
        for entry in self.entries:
            if own := elements(entry):
                edits.wrap(own[-1], "", f", {sampler if entry is self.call else None}")
            else:
                edits.wrap(entry, "(*", ", None)")
        name = edits.fresh("sampler")
        both = ", ".join(script.text(self.variables[elements(self.call).index(each)]) for each in self.rows)
        line = f"{both} = {adapter.RESAMPLED.format(sampler=name, rows=both)}"
        edits.wrap(self.variables[-1], "", f", {name}")
        first = script.outermost(script.expressions(self.loop.body)[0], self.loop.target)
        edits.insert_before(first, [edits.guarded(f"{name} is not None", line)])


def _unpacked(loop: cst.For) -> tuple[Expression, Sequence[Expression]]:
    """What holds the entries, and the variables that each is unpacked into."""
    holder, variables = loop.iter, elements(loop.target)
    while isinstance(holder, cst.Call) and last_name(holder) in ("enumerate", "items", "values") and variables:
        variables = variables if last_name(holder) == "values" else elements(variables[-1])
        holder = receiver(holder) or argument(holder, 0) or holder.func
    return holder, variables


def _entries(names: Names, holder: Expression) -> list[Expression]:
    if isinstance(holder, cst.List | cst.Tuple | cst.Dict):
        return [each.value for each in holder.elements]
    entries: list[Expression] = []
    for binding in names.of(holder) if isinstance(holder, cst.Name) else ():
        match binding.statement:
            case cst.Expr(cst.Call(args=[only]) as call) if last_name(call) == "append":
                entries.append(only.value)
            case statement if binding.changes and (value := assigned(statement)):
                entries.append(value)
            case _ if isinstance(value := names.assigned_to(binding), cst.List | cst.Tuple | cst.Dict):
                entries += _entries(names, value)
            case _:
                return []
    return entries
