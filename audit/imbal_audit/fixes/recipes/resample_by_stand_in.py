"""IMB101 and IMB102: a sampler stands in for resampling that is done by hand, or that branches choose."""

from functools import partial

import libcst as cst

from imbal_audit.fixes.moving.by_hand import balancings
from imbal_audit.fixes.moving.deferring import Deferral
from imbal_audit.fixes.moving.pipelines import sampler_code
from imbal_audit.fixes.moving.supplies import StandIn, rivals, samplings, supply_of
from imbal_audit.fixes.project import EditedProject
from imbal_audit.report.finding import Finding, Repair

_TITLE = "split first, then resample each training part"


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    deferral = Deferral(project, finding)
    for balancing in balancings(project, finding):
        if balancing.real and deferral.of_sampler(balancing.supply(StandIn(balancing.sampler))):
            return project.repair(_TITLE)
    for names, step in samplings(project, finding):
        script, edits = names.script, project.edits(names)
        later = [
            read for each in step.outputs for read in names.readers_of(each) if script.is_before(step.statement, read)
        ]
        outer = next((each for each in later if not names.always_precedes(step.statement, each)), None)
        if not outer or names.function_around(outer) is not names.function_around(step.call):
            continue
        steps, region, name = (
            rivals(names, step, outer),
            script.outermost(step.statement, outer),
            edits.fresh("chosen_sampler"),
        )
        attempts = [each.body for each in script.all(cst.Try, region)]  # a sampler is chosen only if it succeeds there
        tried = [each.statement for each in steps if any(script.holds(body, each.call) for body in attempts)]
        edits.insert_before(region, [f"{name} = None"])
        becoming = {each.statement: f"{name} = {sampler_code(edits, each, region)}" for each in steps}
        supply = supply_of(names, steps, StandIn(partial(_named, name), is_optional=True))
        if deferral.of_sampler(supply._replace(pinned=tried), becoming):
            return project.repair(_TITLE)
    return None


def _named(name: str, *_: object) -> str:
    return name
