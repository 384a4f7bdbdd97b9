"""Prepares another fix: what a sampler or its function gives gets names, if it is returned or passed on at once."""

import libcst as cst

from imbal_audit.fixes import calls
from imbal_audit.fixes.calls import known
from imbal_audit.fixes.editing.nodes import assigned, elements, last_name, target
from imbal_audit.fixes.moving.callees import Callee, require_one_callee
from imbal_audit.fixes.moving.returning import result_of
from imbal_audit.fixes.moving.stories import sites
from imbal_audit.fixes.moving.supplies import Supply
from imbal_audit.fixes.project import EditedProject, Site
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    site, *callers = sites(project, finding)
    words = ["X_resampled", "y_resampled"] * bool(known(*site, calls.RESAMPLES))
    for caller in callers:
        if words and not _is_unpacked(site):
            break
        site, words = caller, _words_returned(project, site, caller)
        if not words:
            return None
    names, call = site
    script, edits, statement = names.script, project.edits(names), names.script.statement(call)
    is_plain = isinstance(statement, cst.BaseSmallStatement | cst.For) and not names.inline_scopes(call)
    is_sure = not any(isinstance(each, cst.IfExp | cst.BooleanOperation) for each in script.ancestors(call))
    if not (words and is_plain and is_sure) or _is_unpacked(site):
        return None
    results, parent = ", ".join(edits.fresh(word, at=call) for word in words), script.parent(call)
    edits.insert_before(statement, [f"{results} = {edits.lifted(script.text(call), statement)}"])
    if isinstance(parent, cst.StarredElement) or (isinstance(parent, cst.Arg) and parent.star):
        edits.replace(parent, results)
    else:
        edits.replace(call, results if parent is statement else f"({results})")
    return project.repair("split first, then resample each training part")


def _is_unpacked(site: Site) -> bool:
    statement = site.names.script.statement(site.node)
    return assigned(statement) is site.node and bool(elements(target(statement)))


def _words_returned(project: EditedProject, inner: Site, caller: Site) -> list[str]:
    """One for each result of the function around `inner`, if the rows are among them and there are always as many."""
    names, function = inner.names, inner.names.function_around(inner.node)
    seeds = names.made_by(names.script.statement(inner.node))
    if not (function and seeds and (result := result_of(Supply(names, seeds, {})))):
        return []
    if len({len(elements(each)) for each in names.results_of(function)}) > 1:
        return []
    require_one_callee(project, caller, Callee(names, function))
    return [
        last_name(each) if isinstance(each, cst.Name) and names.of(each) else "result"
        for each in elements(result.value)
    ]
