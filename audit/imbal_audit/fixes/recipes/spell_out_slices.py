"""Prepares another fix: `X[:cut]`, `X[cut:]` and the same of the labels become one hold-out that keeps the order."""

from typing import NamedTuple

import libcst as cst

from imbal_audit.fixes import adapter
from imbal_audit.fixes.editing.names import Binding, Names
from imbal_audit.fixes.editing.nodes import constant, is_everything, last_name
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.steps import names_labels
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair


class _Side(NamedTuple):
    part: Binding
    rows: cst.Name
    cut: Expression
    is_tail: bool


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    names, node = project.site(finding.story[-1])
    script, edits = names.script, project.edits(names)
    if not (own := _sides(names, script.statement(node))):
        return None
    block = script.parent(script.parent(own[0].part.statement) or node)
    others = (each for statement in script.all(cst.Assign, block) for each in _sides(names, statement))
    run = _run_around(names, own[0], [each for each in others if names.is_same(own[0].cut, each.cut)])
    heads = sorted((each for each in run if not each.is_tail), key=lambda each: _order(names, each.rows))
    tails = [each for head in heads for each in run if each.is_tail and names.is_same(head.rows, each.rows)]
    require(len(run) == 2 * len(heads) == 2 * len(tails) <= 4, "the slices are not two parts of features and labels")
    statements, found = list(dict.fromkeys(each.part.statement for each in run)), names.definition(run[0].cut)
    require(not any(names.changed(each.rows, statements[0]) for each in run), "the rows change between the slices")
    parts = ", ".join(each.part.name.value for pair in zip(heads, tails, strict=True) for each in pair)
    split, arrays = edits.imported(adapter.HOLD_OUT, node), ", ".join(each.rows.value for each in heads)
    size = _size(names, names.value(run[0].cut), statements[0])
    edits.replace(statements[0], f"{parts} = {split}({arrays}, {size}, {adapter.IN_ORDER})")
    if found:
        is_private = {*names.readers(found.statement)} <= {each.cut for each in run}
        is_private &= not names.is_read_outside(found, project.borrowed_words(script.path))
        require(is_private and names.made_by(found.statement) == [found], f"other code reads `{found.name.value}`")
        statements.append(found.statement)
    edits.remove_all(statements[1:])
    return project.repair("split first, then work on the training part")


def _sides(names: Names, statement: Node) -> list[_Side]:
    """Nothing, unless the statement only takes the heads or tails of variables."""
    sides = []
    for part in names.made_by(statement) if isinstance(statement, cst.Assign) else ():
        match names.assigned_to(part):
            case cst.Subscript(
                (cst.Name() as rows) | cst.Attribute(cst.Name() as rows, cst.Name(adapter.POSITIONS)),
                [cst.SubscriptElement(cst.Slice(lower, upper, None)), *rest],
            ) if (cut := lower or upper) and not (lower and upper) and all(map(is_everything, rest)):
                sides.append(_Side(part, rows, cut, is_tail=bool(lower)))
            case _:
                return []
    return sides


def _run_around(names: Names, own: _Side, sides: list[_Side]) -> list[_Side]:
    """Those that stand together with one of them, with no other code in between."""
    script, runs = names.script, [sides[:1]]
    for side in sides[1:]:
        between = script.source.text[script.end(runs[-1][-1].part.statement) : script.start(side.part.statement)]
        if any(line.strip()[:1] not in ("", "#") for line in between.split("\n")):
            runs.append([])
        runs[-1].append(side)
    return next(run for run in runs if own in run)


def _order(names: Names, rows: cst.Name) -> tuple[bool, int]:
    """Features come first."""
    return names_labels(rows.value), min((names.script.start(each.name) for each in names.of(rows)), default=0)


def _size(names: Names, cut: Expression, at: Node) -> str:
    """The keyword for a cut that is a number, or a share of some length."""
    test_size, train_size = adapter.PART_SIZES
    match cut:
        case cst.Integer():
            return f"{train_size}={cut.value}"
        case cst.UnaryOperation(cst.Minus(), cst.Integer(count)):
            return f"{test_size}={count}"
        case cst.Call() if last_name(cut) in ("int", "round", "floor", "ceil") and len(cut.args) == 1:
            return _size(names, cut.args[0].value, at)
        case cst.BinaryOperation(one, cst.Multiply(), other):
            shares = [share for share, length in ((one, other), (other, one)) if _is_a_length(names, length)]
            if len(shares) == 1 and not names.changed(shares[0], at):
                return f"{train_size}={names.script.text(shares[0])}"
        case cst.BinaryOperation(
            cst.BinaryOperation(length, cst.Multiply(), cst.Integer(times)), cst.FloorDivide(), by
        ):
            if _is_a_length(names, length) and isinstance(constant(by), int):
                return f"{train_size}={times} / {constant(by)}"
    return require(None, f"the cut on {names.script.where(cut)} is no plain number or share")


def _is_a_length(names: Names, node: Expression) -> bool:
    value = names.value(node)
    return (isinstance(value, cst.Call) and last_name(value) == "len") or names.script.text(value).endswith(".shape[0]")
