"""IMB101 and IMB102: a sampler stands in for resampling that is done by hand, or that branches choose."""

from imbal_audit.fixes.moving.by_hand import balancings
from imbal_audit.fixes.moving.deferring import Deferral
from imbal_audit.fixes.moving.draws import stand_in
from imbal_audit.fixes.moving.supplies import chosen, samplings
from imbal_audit.fixes.project import EditedProject
from imbal_audit.report.finding import Finding, Repair

_TITLE = "split first, then resample each training part"


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    deferral = Deferral(project, finding)
    for balancing in balancings(project, finding):
        if balancing.real and deferral.of_sampler(balancing.supply(stand_in(balancing))):
            return project.repair(_TITLE)
    for names, step in samplings(project, finding):
        reads = [
            read for each in step.outputs for read in names.readers_of(each) if names.script.is_before(step.call, read)
        ]
        local = [each for each in reads if names.share_a_function(each, step.call)]
        outer = next((each for each in local if not names.always_precedes(step.statement, each)), None)
        if outer and deferral.of_sampler(chosen(project.edits(names), step, outer)):
            return project.repair(_TITLE)
    return None
