"""Prepares another fix: the parts of a hold-out get names, if it is returned at once or is made inside a fit."""

import libcst as cst

from imbal_audit.fixes import calls
from imbal_audit.fixes.calls import known
from imbal_audit.fixes.editing.nodes import is_unpacked, positional
from imbal_audit.fixes.moving.splits import ValidationShare
from imbal_audit.fixes.project import EditedProject
from imbal_audit.report.finding import Finding, Repair

_TITLE = "split first, then work on the training part"


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    names, node = project.site(finding.story[-1])
    script, edits = names.script, project.edits(names)
    split, statement = known(names, node, calls.HOLDS_OUT), script.statement(node)
    if isinstance(node, cst.Call) and (share := ValidationShare.find(names, node)):
        edits.insert_before(statement, share.spell_out(edits, *map(script.text, share.rows))[:1])
        return project.repair(_TITLE)
    if not (split and isinstance(statement, cst.Return) and statement.value is node) or is_unpacked(split.node):
        return None
    stems = ["rows"] if split.receiver or len(positional(split.node)) != 2 else ["X", "y"]
    parts = ", ".join(edits.fresh(f"{stem}_{part}", at=node) for stem in stems for part in ("train", "test"))
    edits.insert_before(statement, [f"{parts} = {edits.lifted(script.text(node), statement)}"])
    edits.replace(node, parts)
    return project.repair(_TITLE)
