"""IMB107: fit the transformer on the training part, or make it a step of the model's pipeline."""

from imbal_audit.fixes import calls
from imbal_audit.fixes.calls import known
from imbal_audit.fixes.moving.deferring import Deferral
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    names, cause = project.site(finding.place)
    fit = require(known(names, cause, calls.LEARNS), "no transformer keeps what it learns")
    is_moved = Deferral(project, finding).of_transformer(names, fit.node)
    return project.repair("split first, then fit on the training rows") if is_moved else None
