"""IMB103: leave the held-out rows as they are."""

import libcst as cst

from imbal_audit.fixes.editing.nodes import elements, target
from imbal_audit.fixes.moving.replaying import require_any_rows_suit
from imbal_audit.fixes.moving.supplies import samplings
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair:
    names, step = require(next(samplings(project, finding), None), "the rows are not resampled by one plain call")
    script, edits, cause, outputs = names.script, project.edits(names), step.call, step.outputs
    require(len(elements(target(step.statement))) == 2, "the helper gives more than rows")
    sources = {each.statement for given in step.inputs for name in names.reads_in(given) for each in names.of(name)}
    function = names.function_around(cause)
    require(not function or function not in sources, "other callers may pass this function training rows")
    require_any_rows_suit(names, outputs)
    pairs = [
        (read, given) for output, given in zip(outputs, step.inputs, strict=True) for read in names.readers_of(output)
    ]
    for read, _ in pairs:
        is_changed = names.binding(read)
        require(
            not is_changed or read.value in map(script.text, step.inputs),
            f"{script.where(read)} would change the real rows",
        )
    is_shared = any(each.name.value in script.unread_words for each in outputs) or project.borrowed_words(script.path)
    can_rename = all(
        names.definition(read) and not names.changed(given, read, [step.statement]) for read, given in pairs
    )
    if [each.name.value for each in outputs] == [script.text(each) for each in step.inputs]:
        edits.remove(step.statement)
    elif can_rename and not is_shared and all(isinstance(each, cst.Name) for each in step.inputs):
        edits.remove(step.statement)
        for read, given in pairs:
            edits.replace(read, script.text(given))
    else:
        edits.replace(cause, ", ".join(map(script.text, step.inputs)))
    return project.repair("score the real held-out rows")
