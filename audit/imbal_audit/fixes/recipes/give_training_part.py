"""IMB101 and IMB107: a call that is given all rows, although they are split anyway, is given the training part."""

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import known
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import last_name
from imbal_audit.fixes.editing.script import Expression
from imbal_audit.fixes.moving.flow import Flow
from imbal_audit.fixes.moving.splits import Holdout
from imbal_audit.fixes.moving.steps import require_a_transform, unwrapped
from imbal_audit.fixes.moving.supplies import samplings
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    names, call = project.site(finding.place)
    if (fit := known(names, call, calls.FITS)) and fit.receiver:
        require_a_transform(names, fit.receiver)
        given = list(filter(None, [fit.argument("features"), fit.argument("labels")]))
    elif found := next(samplings(project, finding), None):
        names, call, given = found[0], found[1].call, list(found[1].inputs)
        if any(Flow(names, found[1].outputs).holds_rows(each.arrays[0]) for each in Holdout.all(names)):
            return None
    else:
        return None
    given = [_unconverted(names, each) for each in given]
    splits = [each for each in Holdout.all(names) if given and all(map(names.is_same, given, each.rows))]
    if not splits:
        return None
    script, edits = names.script, project.edits(names)
    earlier = [each for each in splits if names.always_precedes(each.call, call)]
    split = earlier[-1] if earlier else splits[0]
    statement, here, parts = script.statement(split.call), script.statement(call), split.bindings(names)
    split.require_named_parts(names)
    require(len(parts) == 4, "the parts have no names of their own")
    if earlier:
        for part in parts[: 2 * len(given) : 2]:
            require(names.reaching(part.name.value, call) == {part}, f"`{part.name.value}` changes after the split")
    else:
        is_free = not any(names.reaching(part.name.value, split.call) for part in parts)
        is_beside = script.outermost(here, statement) is here and script.outermost(statement, here) is statement
        require(is_free and is_beside and not names.changed(split.call, here), "the split cannot come first")
        lines = [*edits.heading(statement), edits.lifted(script.text(statement), statement) + edits.remark(statement)]
        edits.insert_before(here, lines)
        edits.remove(statement, carried=lines)
    for node, part in zip(given, parts[::2], strict=False):
        edits.replace(node, part.name.value)
    return project.repair("use only the training part")


def _unconverted(names: Names, rows: Expression) -> Expression:
    inner = unwrapped(names, rows) if last_name(rows) in adapter.CHANGES_TYPE else None
    return _unconverted(names, inner) if inner else rows
