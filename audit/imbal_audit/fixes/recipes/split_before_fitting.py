"""IMB107: move the split above a transformer that sets columns of a table, which features are later taken from."""

import libcst as cst

from imbal_audit.fixes import calls
from imbal_audit.fixes.calls import all_known, known
from imbal_audit.fixes.editing.nodes import base
from imbal_audit.fixes.moving.flow import is_a_look, is_summarised
from imbal_audit.fixes.moving.hoisting import Hoist
from imbal_audit.fixes.moving.steps import last_fit, require_a_transform
from imbal_audit.fixes.moving.supplies import Supply
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    names, cause = project.site(finding.place)
    script, fit = names.script, known(names, cause, calls.LEARNS)
    if not (fit and fit.receiver and isinstance(table := base(fit.argument("features") or cause), cst.Name)):
        return None
    require_a_transform(names, fit.receiver)
    uses = [
        each.node
        for each in all_known(names, calls.TRANSFORMS)
        if each.receiver and last_fit(names, each.receiver, each.node) == fit
    ]
    statements = [
        script.statement(each)
        for each in (cause, *uses)
        if any(names.is_same(table, name) for name in names.reads_in(each))
    ]
    seeds = [
        each
        for node in statements
        for each in names.made_by(node)
        if not known(names, names.assigned_to(each), calls.FITS)
    ]
    if not (seeds and (hoist := Hoist.of(project, Supply(names, seeds, {})))):
        return None
    lineage, split = hoist.lineage, hoist.splits[0]
    for read in lineage.flow.reads - lineage.reads:
        is_ours = any(script.holds(each.call, read) for each in hoist.splits)
        require(
            is_ours or is_a_look(names, read) or is_summarised(names, read),
            f"{script.where(read)} needs all of `{read.value}`",
        )
    labels = ""
    if given := split.known.argument("stratify"):
        value = names.value(given) if lineage.flow.holds_rows(given) else given
        require({each.value for each in lineage.flow.reads_in(value)} <= {table.value}, "the split cannot come first")
        labels = script.text(value)
    roots = [table, *(each for each in split.arrays if not lineage.flow.holds_rows(each))]
    for node, text in hoist.mend(roots, [*statements, *lineage.steps], labels).items():
        project.edits(names).replace(node, text)
    return project.repair("split first, then fit on the training rows")
