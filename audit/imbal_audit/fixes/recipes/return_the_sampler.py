"""IMB101 and IMB102: a function returns the real rows with its sampler, which only that function can choose."""

from imbal_audit.fixes.moving.returning import Returning, result_of
from imbal_audit.fixes.moving.steps import require_a_movable_sampler, sampling
from imbal_audit.fixes.moving.stories import sites
from imbal_audit.fixes.moving.supplies import chosen, supply_of
from imbal_audit.fixes.project import EditedProject
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    (names, cause), *callers = sites(project, finding)
    step = sampling(names, cause)
    if not (callers and step and step.sampler and (result := result_of(supply := supply_of(names, [step])))):
        return None
    require_a_movable_sampler(names, step.sampler)
    returning = Returning(project, supply, result, callers[0])
    if returning.gives_its_sampler():
        returning.take_over(returning.earlier_switch())
    else:
        Returning(project, chosen(project.edits(names), step, result), result, callers[0]).hand_over()
    return project.repair("return the real rows and the sampler, and resample each training part")
