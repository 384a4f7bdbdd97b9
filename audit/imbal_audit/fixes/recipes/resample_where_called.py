"""IMB101 and IMB102: a function returns the real rows, and its caller makes the sampler."""

from imbal_audit.fixes.moving.leaving import portable_supplies
from imbal_audit.fixes.moving.returning import Returning, result_of
from imbal_audit.fixes.project import EditedProject
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    for supply, sampler, site in portable_supplies(project, finding):
        if site and (result := result_of(supply)) and Returning(project, supply, result, site).remake(finding, sampler):
            return project.repair("return the real rows, and resample each training part")
    return None
