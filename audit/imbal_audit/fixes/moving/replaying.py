"""Writes a route's steps again for the two parts of a split: only the training part is resampled or learned from."""

from collections.abc import Iterable, Iterator, Sequence

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import is_attribute, known, made
from imbal_audit.fixes.editing.names import Binding, Names
from imbal_audit.fixes.editing.nodes import base, constant, elements, keywords, last_name, positional, target
from imbal_audit.fixes.editing.script import Node
from imbal_audit.fixes.moving.clearing import Clearing
from imbal_audit.fixes.moving.remaking import remade
from imbal_audit.fixes.moving.routes import Route
from imbal_audit.fixes.moving.steps import LABELS, Conversion, Pair, Sampling, rows_read, word_for
from imbal_audit.fixes.moving.supplies import StandIn
from imbal_audit.fixes.unfixable import require
from imbal_audit.semantics.arrays import frames, reshaping, subsets


def replay(clearing: Clearing, route: Route, at: Node, training: Pair, held_out: Pair) -> list[str]:
    edits, both, lines = clearing.edits, ", ".join(training), list[str]()
    for step in filter(None, [clearing.sampler, *route.steps]):
        if isinstance(step, StandIn):
            sampler = step.code(edits, at)
            line = f"{both} = {adapter.RESAMPLED.format(sampler=sampler, rows=both)}"
            lines.append(edits.guarded(f"{sampler} is not None", line) if step.is_optional else line)
            continue
        if isinstance(step, Sampling):
            new = [_resampled(clearing, step, at, training)]
        elif step.wrappers and not all(last_name(each) == "copy" for each in step.wrappers):
            new = list(_converted(clearing, step, at, (training, held_out)))
        else:
            continue
        heading, remark = clearing.comments(step)
        lines += [*heading, new[0] + remark, *new[1:]]
    return lines


def _resampled(clearing: Clearing, step: Sampling, at: Node, training: Pair) -> str:
    edits = clearing.edits
    replacing = dict(zip(step.inputs, training, strict=True))
    if step.sampler and not step.guard and not clearing.is_same(step.sampler, at):
        replacing[step.sampler] = remade(edits.names, step.sampler).code(edits, at)
    clearing.require_same(step.call, at, but=replacing)
    call = edits.script.text(step.call, replacing)
    rest = ["*_"] * (len(elements(target(step.statement))) > 2)
    line = f"{', '.join([*training, *rest])} = {edits.lifted(call, step.statement)}"
    if not step.guard:
        return line
    clearing.require_same(step.guard.test, at)
    return edits.guarded(edits.condition(step.guard), line)


def _converted(clearing: Clearing, step: Conversion, at: Node, parts: Sequence[Pair]) -> Iterator[str]:
    edits = clearing.edits
    script, names, rows = edits.script, edits.names, rows_read(edits.names, step)
    clearing.require_same(step.value, at, but=rows)
    for call in (each for each in step.wrappers if isinstance(each, cst.Call)):
        require_no_fixed_length(names, call)
        index = keywords(call).get(adapter.INDEX)
        require(not index or base(index) in rows, f"{script.where(call)} gives the rows another index")
    transformer = step.transform.receiver if step.transform else None
    name = script.text(transformer) if transformer else ""
    if isinstance(transformer, cst.Call):
        name = edits.fresh(word_for(names, transformer))
        yield f"{name} = {script.text(step.transformer or made(names, transformer)[0])}"
    for part in parts:
        replacing = {node: part[side] for node, side in rows.items()}
        if step.transform and step.fit:
            require(len(step.fit.node.args) <= 2, f"{script.where(step.fit.node)} passes more than rows")
            given = [script.text(step.transform.argument("features") or step.input, replacing)]
            given += [part[LABELS]] * bool(part is parts[0] and step.fit.argument("labels"))
            template = adapter.FITTED_AND_TRANSFORMED if part is parts[0] else adapter.TRANSFORMED
            replacing[step.transform.node] = template.format(transformer=name, rows=", ".join(given))
        value = script.text(step.value, replacing)
        if _loses_its_index(names, step):
            value = f"{value[:-1].rstrip().rstrip(',')}, {adapter.SAME_INDEX.format(rows=part[step.side])})"
        columns = target(step.statement) if step.holder is not step.input else None
        line = f"{script.text(columns, replacing) if columns else part[step.side]} = {value}"
        yield edits.lifted(line, script.statement(step.value))


def _loses_its_index(names: Names, step: Conversion) -> bool:
    """A frame that is made again from an array must stay aligned with its labels."""
    call = known(names, step.value, (frames.table,))
    if not call or adapter.INDEX in keywords(call.node):
        return False
    columns = call.argument("columns")
    return bool(step.transform and columns and base(columns) in rows_read(names, step))


def require_no_fixed_length(names: Names, call: cst.Call) -> None:
    if last_name(call) == adapter.RESHAPE:
        shape = positional(call)[bool(names.imported_as(call.func)) :]
        length = constant(names.value([*elements(shape[0]), shape[0]][0])) if shape else None
        reason = f"{names.script.where(call)} spells out the number of rows"
        require(not (isinstance(length, int) and length > 1), reason)


def require_any_number_of_rows(names: Names, reads: Iterable[cst.Name]) -> None:
    for name in reads:
        for call in (known(names, each, calls.CONVERTS) for each in names.script.ancestors(name)):
            if call and call.subject and name in names.reads_in(call.subject):
                require_no_fixed_length(names, call.node)


def require_any_rows_suit(names: Names, parts: Sequence[Binding], is_reindexed: bool = False) -> None:
    """Later code must not rely on how many rows the parts have, nor on their index."""
    script, reads = names.script, [name for part in parts for name in names.readers_of(part)]
    require_any_number_of_rows(names, reads)
    for name in reads:
        above = list(script.ancestors(name))
        looks_up = is_attribute(above[0], (reshaping.row_labels,)) and any(
            isinstance(each, cst.Index) or known(names, each, (subsets.drop,)) for each in above
        )
        is_joined = isinstance(above[0], cst.Assign | cst.Index | cst.Element | cst.DictElement | cst.Comparison)
        reason = f"{script.where(name)} relies on the index of `{name.value}`"
        require(not (looks_up or (is_reindexed and is_joined)), reason)


def is_reindexed(names: Names, route: Route) -> bool:
    return any(step.uses(adapter.MAKES_INDEX) and not _loses_its_index(names, step) for step in route.conversions)
