"""Prepares another fix: the parts of a hold-out that is returned at once get names."""

import libcst as cst

from imbal_audit.fixes import calls
from imbal_audit.fixes.calls import known
from imbal_audit.fixes.editing.nodes import is_unpacked, positional
from imbal_audit.fixes.project import EditedProject
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    names, node = project.site(finding.story[-1])
    split, statement = known(names, node, calls.HOLDS_OUT), names.script.statement(node)
    if not (split and isinstance(statement, cst.Return) and statement.value is node) or is_unpacked(split.node):
        return None
    script, edits = names.script, project.edits(names)
    stems = ["rows"] if split.receiver or len(positional(split.node)) != 2 else ["X", "y"]
    taken = {each.value for each in script.all(cst.Name, names.function_around(node))}
    words = (f"{stem}_{part}" for stem in stems for part in ("train", "test"))
    parts = ", ".join(edits.fresh(word) if word in taken else word for word in words)
    edits.insert_before(statement, [f"{parts} = {edits.lifted(script.text(node), statement)}"])
    edits.replace(node, parts)
    return project.repair("split first, then work on the training part")
