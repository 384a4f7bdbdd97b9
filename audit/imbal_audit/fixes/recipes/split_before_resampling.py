"""IMB101: move the split up, so that the resampling, as it is written, gets only the training part."""

from collections.abc import Mapping

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import all_known, known
from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import base, constant, key, last_name
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.by_hand import Balancing, balancings
from imbal_audit.fixes.moving.draws import replaces
from imbal_audit.fixes.moving.hoisting import Hoist
from imbal_audit.fixes.moving.steps import LABELS, root, sampling
from imbal_audit.fixes.moving.supplies import rivals, samplings, supply_of
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair

_TITLE = "split first, then resample the training part"


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    for names, step in samplings(project, finding):
        if not (hoist := Hoist.of(project, supply_of(names, [step]))):
            continue
        split, script = hoist.splits[0].call, names.script
        steps = rivals(names, step, split)
        later = [
            each
            for statement in hoist.lineage.steps
            for call in all_known(names, calls.RESAMPLES, statement)
            if (each := sampling(names, call.node))
        ]
        if hoist := Hoist.of(project, supply_of(names, [*steps, *later])):
            inputs = steps[0].inputs
            is_alike = all(names.is_same(*pair) for each in steps for pair in zip(inputs, each.inputs, strict=True))
            require(is_alike, "the samplers are given different rows")
            replacing = hoist.mend(inputs, [script.outermost(step.statement, split)], script.text(inputs[LABELS]))
            _replace(project.edits(names), replacing)
            return project.repair(_TITLE)
    for balancing in balancings(project, finding):
        if balancing.real and (hoist := Hoist.of(project, balancing.supply())):
            _by_hand(project.edits(balancing.names), balancing, hoist)
            return project.repair(_TITLE)
    return None


def _by_hand(edits: Edits, balancing: Balancing, hoist: Hoist) -> None:
    names, script, lineage = edits.names, edits.script, hoist.lineage
    results = lineage.used(balancing.real)
    require(results and not lineage.reaches(balancing.draw), "more than drawing and stacking is done to its classes")
    roots = list({script.text(each): each for each in map(balancing.real.__getitem__, results)}.values())
    statements, labels, classes = (
        balancing.statements(results),
        _labels(balancing, hoist, roots),
        balancing.only_classes(),
    )
    require(not classes or (len(roots) == 1 and labels), "some classes may be left out")
    for each in (each for node in statements for each in script.all(cst.Comparison, node)):
        is_apart = isinstance(each.left, cst.Name) and len(roots) == 1 and not names.depends_on(each.left, roots[0])
        require(not (is_apart and balancing.is_a_test(each)), f"{script.where(each)} picks rows by other labels")
    takes = [
        each
        for node in statements
        for each in script.all(cst.Subscript, node)
        if last_name(each.value) == adapter.POSITIONS
    ]
    series = [each for each in roots[1:] if isinstance(constant(key(names.value(each))), str)]
    renumbered = [each for each in roots if each in series or any(names.is_same(each, base(take)) for take in takes)]
    replacing = dict(hoist.mend(roots, statements, labels, classes, renumbered))
    for home, draw in balancing.draws():
        size = draw.argument("size")
        if (
            size
            and draw.subject
            and not replaces(draw)
            and known(home, draw.node, calls.DRAWS[:2])
            and _is_fixed(home, size)
        ):
            require(
                home is names and draw.node not in replacing,
                f"the training part may have fewer rows than `{home.script.text(size)}`",
            )
            rows = script.text(draw.subject, replacing)
            replacing[size] = (
                f"min({script.text(size)}, {rows if last_name(names.value(draw.subject)) == 'len' else f'len({rows})'})"
            )
    _replace(edits, replacing)


def _is_fixed(names: Names, size: Expression) -> bool:
    """It does not shrink with the rows."""
    value = names.value(size)
    if isinstance(value, cst.Name):
        return not any(isinstance(each.statement, cst.Assign) for each in names.of(value))
    return all(_is_fixed(names, each) for each in names.reads_in(value) if each is not value) and not names.script.all(
        cst.Attribute, value
    )


def _labels(balancing: Balancing, hoist: Hoist, roots: list[Expression]) -> str:
    names, text = balancing.names, balancing.names.script.text
    if len(roots) > 1:
        return text(roots[-1])
    split = root(names, hoist.splits[0].arrays[-1])
    column = balancing.label_column() or constant(key(split))
    return f'{text(roots[0])}["{column}"]' if isinstance(column, str) and column else ""


def _replace(edits: Edits, replacing: Mapping[Node, str]) -> None:
    for node, text in replacing.items():
        if replacing.keys().isdisjoint(edits.script.ancestors(node)):
            edits.replace(node, text)
