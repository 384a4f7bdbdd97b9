"""IMB101: move the split up, so that the resampling, as it is written, gets only the training part."""

from collections.abc import Callable, Collection, Mapping

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import all_known, is_attribute, known
from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.names import Binding, Names
from imbal_audit.fixes.editing.nodes import assigned, base, constant, key, last_name
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.by_hand import Balancing, balancings
from imbal_audit.fixes.moving.draws import replaces
from imbal_audit.fixes.moving.flow import Flow, is_a_look
from imbal_audit.fixes.moving.hoisting import Hoist
from imbal_audit.fixes.moving.steps import LABELS, root, sampling
from imbal_audit.fixes.moving.supplies import rivals, samplings, supply_of
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair
from imbal_audit.semantics.arrays import grouping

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
    labels, classes = _labels(balancing, hoist, roots), balancing.only_classes()
    require(not classes or (len(roots) == 1 and labels), "some classes may be left out")
    statements = _statements(balancing, results)
    for each in (each for node in statements for each in script.all(cst.Comparison, node)):
        is_apart = isinstance(each.left, cst.Name) and len(roots) == 1 and not names.depends_on(each.left, roots[0])
        require(not (is_apart and balancing.is_a_test(each)), f"{script.where(each)} picks rows by other labels")
    # A row's position may be taken for its label in the index, as it is in a table that was just read.
    takes = [each for node in results for each in script.all(cst.Subscript, node) if _is_by_position(balancing, each)]
    located = [base(each) for each in takes if is_attribute(each.value, calls.LOCATES)]
    series = [each for each in roots[1:] if not adapter.MAKES_ARRAY.search(script.text(names.value(each)))]
    renumbered = [
        each
        for each in roots
        if any(names.is_same(each, table) for table in located)
        or (each in series and isinstance(constant(key(root(names, each))), str))
    ]
    replacing = dict(hoist.mend(roots, statements, labels, classes, renumbered))
    for home, draw in balancing.draws():
        size = draw.argument("size") if not hoist.splits[0].known.receiver else None  # such a table draws a share
        if size and draw.subject and known(home, draw.node, calls.DRAWS_EXACTLY) and not replaces(draw):
            own = [
                each
                for inner in (balancing, *(balancing.helper or ())[:1])
                for whole in inner.real.values()
                for each in inner.names.of_all(whole)
            ]
            if not _shrinks(home, size, statements if home is names else None, own.__contains__):
                is_plain = home is names and not known(names, names.value(draw.subject), (grouping.group,))
                require(is_plain, f"the training part may have fewer rows than `{home.script.text(size)}`")
                rows = script.text(draw.subject, replacing)
                count = rows if last_name(names.value(draw.subject)) == "len" else f"len({rows})"
                replacing[size] = f"min({script.text(size, replacing)}, {count})"
    _replace(edits, replacing)


def _is_by_position(balancing: Balancing, take: cst.Subscript) -> bool:
    names, positions = balancing.names, take.slice[0]
    return names.script.holds(positions, balancing.draw) or Flow(names, balancing.seeds).holds_rows(positions)


def _statements(balancing: Balancing, results: list[Node]) -> list[Node]:
    """Those that pick the rows, and those that count how many to draw unless other code needs their results."""
    names = balancing.names
    sizes = [size for home, each in balancing.draws() if home is names and (size := each.argument("size"))]
    every, picking = balancing.statements(results), balancing.statements(results, but=sizes)

    def is_private(statement: Node) -> bool:
        return all(names.script.statement(read) in every or is_a_look(names, read) for read in names.readers(statement))

    return [each for each in every if each in picking or is_private(each)]


def _shrinks(names: Names, size: Node, statements: Collection[Node] | None, is_root: Callable[[Binding], bool]) -> bool:
    """With the rows, since it is counted by `statements` that get the training part, or from a helper's own rows."""
    counts = [each for name in names.reads_in(size) for each in names.of(name) if not names.origin(each)]
    values = [
        assigned(each.statement)
        for each in counts
        if not is_root(each) and (statements is None or each.statement in statements)
    ]
    if len(values) < len(counts) - sum(map(is_root, counts)):
        return False
    return any(map(is_root, counts)) or any(
        each and names.script.is_before(each, size) and _shrinks(names, each, statements, is_root) for each in values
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
