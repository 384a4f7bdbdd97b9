"""Prepares another fix: two samplers in a row become one pipeline, which can be handed on as one."""

from itertools import product

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import all_known, known, made
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.moving.steps import Sampling, is_foreign, sampling
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    names, cause = project.site(finding.place)
    script, edits = names.script, project.edits(names)
    steps = [step for each in all_known(names, calls.RESAMPLES) if (step := sampling(names, each.node))]
    for first, second in product(steps if known(names, cause, calls.RESAMPLES) else (), repeat=2):
        if not (
            cause in (first.call, second.call) and first.sampler and second.sampler and _feeds(names, first, second)
        ):
            continue
        moved = [first.sampler, *first.inputs]
        rebound = {each.name.value for each in second.outputs}
        reads = [each for each in names.readers(first.statement) if each not in second.inputs]
        is_read = any(each.value not in rebound or script.is_before(each, second.call) for each in reads)
        gone = [first.statement] * (not is_read)
        require(not any(names.changed(each, second.call, gone) for each in moved), "the first sampler's rows are read")
        joined = edits.imported(adapter.PIPELINES[False, True], second.call)
        edits.wrap(second.sampler, f"{joined}({script.text(first.sampler)}, ", ")")
        for node, real in zip(second.inputs, first.inputs, strict=True):
            edits.replace(node, script.text(real))
        edits.remove_all(gone)
        return project.repair("split first, then resample each training part")
    return None


def _feeds(names: Names, first: Sampling, second: Sampling) -> bool:
    """Always, and both can be steps of a pipeline."""
    blocks = {names.script.parent(names.script.parent(each.statement) or each.call) for each in (first, second)}
    samplers = [each.sampler for each in (first, second) if each.sampler]
    are_plain = all(made(names, each)[1].kind == "sampler" and not is_foreign(names, each) for each in samplers)
    return are_plain and len(blocks) == 1 and [*map(names.definition, second.inputs)] == [*first.outputs]
