"""For rows that leave their function or their file before they are split, so that their sampler must be made anew."""

from collections.abc import Iterator

from imbal_audit.fixes import calls
from imbal_audit.fixes.calls import known
from imbal_audit.fixes.editing.nodes import last_name
from imbal_audit.fixes.moving.by_hand import balancings
from imbal_audit.fixes.moving.draws import stand_in
from imbal_audit.fixes.moving.remaking import remade
from imbal_audit.fixes.moving.stories import sites
from imbal_audit.fixes.moving.supplies import StandIn, Supply, guard, samplings, supply_of
from imbal_audit.fixes.project import EditedProject, Site
from imbal_audit.report.finding import Finding


def portable_supplies(
    project: EditedProject, finding: Finding, any_seed: bool = False
) -> Iterator[tuple[Supply, StandIn, Site | None]]:
    """Each with its sampler, and with the call of its function."""
    found = sites(project, finding)
    callers = {site.node: caller for site, caller in zip(found, [*found[1:], None], strict=True)}
    if (cause := known(*found[0], calls.RESAMPLES)) and cause.receiver:
        for names, step in samplings(project, finding):
            sampler = remade(found[0].names, cause.receiver, callers[cause.node], any_seed)
            if (branch := guard(names, step)) and names.script.text(
                branch.test
            ) == f"{last_name(step.sampler)} is not None":
                step = step._replace(guard=branch)  # it is remade only if this caller gives one
            supply, made = supply_of(names, [step], step), names.definition(step.sampler)
            unused = (
                [made.statement] if made and len(names.made_by(made.statement)) == 1 and names.assigned_to(made) else []
            )
            yield supply._replace(statements=[*supply.statements, *unused]), sampler, callers[step.call]
    for balancing in reversed(list(balancings(project, finding))):
        if balancing.real:
            yield balancing.supply(stand_in(balancing)), stand_in(balancing), callers[balancing.draw]
            return
