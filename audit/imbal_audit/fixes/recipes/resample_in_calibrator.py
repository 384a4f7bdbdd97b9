"""IMB210: the sampler goes into a pipeline with the calibrator's model, so that the calibrator gets the real rows."""

from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.recipes import resample_after_split
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    cause, *effects = finding.story
    repair = resample_after_split.propose(finding._replace(place=cause, related=effects, earlier_steps=0), project)
    return repair and repair._replace(title="resample within each fold of the calibrator")
