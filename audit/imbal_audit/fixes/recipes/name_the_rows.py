"""Prepares another fix: what a sampler gives gets names, if it is returned, stored or passed on at once."""

import libcst as cst

from imbal_audit.fixes import calls
from imbal_audit.fixes.calls import known
from imbal_audit.fixes.moving.steps import sampling
from imbal_audit.fixes.project import EditedProject
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    names, call = project.site(finding.place)
    script, edits, statement = names.script, project.edits(names), names.script.statement(call)
    is_plain = isinstance(statement, cst.BaseSmallStatement | cst.For) and not names.inline_scopes(call)
    is_sure = not any(isinstance(each, cst.IfExp | cst.BooleanOperation) for each in script.ancestors(call))
    if not (known(names, call, calls.RESAMPLES) and is_plain and is_sure) or sampling(names, call):
        return None
    both, parent = f"{edits.fresh('X_resampled')}, {edits.fresh('y_resampled')}", script.parent(call)
    edits.insert_before(statement, [f"{both} = {edits.lifted(script.text(call), statement)}"])
    if isinstance(parent, cst.StarredElement) or (isinstance(parent, cst.Arg) and parent.star):
        edits.replace(parent, both)
    else:
        edits.replace(call, both if parent is statement else f"({both})")
    return project.repair("split first, then resample each training part")
