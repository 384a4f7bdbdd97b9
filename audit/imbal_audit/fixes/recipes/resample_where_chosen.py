"""IMB101 and IMB102: where code chooses between the resampled rows and others, it chooses the sampler or None too."""

import libcst as cst

from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.names import Binding
from imbal_audit.fixes.editing.nodes import assigned, elements, target
from imbal_audit.fixes.editing.script import Expression
from imbal_audit.fixes.moving.deferring import Deferral, reached
from imbal_audit.fixes.moving.flow import Flow
from imbal_audit.fixes.moving.steps import LABELS
from imbal_audit.fixes.moving.supplies import StandIn, sampler_code, samplings, supply_of
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    for names, step in samplings(project, finding):
        deferral, edits, supply = Deferral(project, finding), project.edits(names), supply_of(names, [step])
        flow, divisions = reached(supply, deferral.onward(reached(supply)[0]))
        choices = {each.call: _choices(flow, each.rows[LABELS]) for each in divisions}
        if not (choice := next(filter(None, choices.values()), None)) or not choice.isdisjoint(step.outputs):
            continue
        name = edits.fresh("chosen_sampler", at=next(iter(choice)).name)
        for binding in sorted(choice, key=lambda each: names.script.start(each.name)):
            at = binding.statement
            is_near = not names.changed(step.sampler or step.call.func, at) and names.always_precedes(
                step.statement, at
            )
            require(assigned(at) and (is_near or binding not in flow.bindings), "the sampler is not at hand there")
            edits.insert_before(at, [f"{name} = {_sampler(edits, flow, binding, sampler_code(edits, step, at))}"])
        ours = [each for each in divisions if choices[each.call] == choice]
        supply = supply._replace(sampler=StandIn.variable(name), is_chosen=True)
        if deferral.at(ours, supply, flow):
            return project.repair("split first, then resample each training part")
    return None


def _choices(flow: Flow, labels: Expression) -> frozenset[Binding]:
    """The assignments that give the labels, if only some give resampled ones."""
    names = flow.names
    found = names.of(labels) if isinstance(labels, cst.Name) else frozenset()
    tests = (each for binding in found if isinstance(each := _value(flow, binding), cst.IfExp))
    is_mixed = any(flow.holds_rows(each.body) != flow.holds_rows(each.orelse) for each in tests)
    return found if is_mixed or not found <= flow.bindings else frozenset()


def _value(flow: Flow, binding: Binding) -> Expression | None:
    return flow.names.assigned_to(binding) or assigned(binding.statement)


def _sampler(edits: Edits, flow: Flow, binding: Binding, sampler: str) -> str:
    value, outputs = _value(flow, binding), elements(target(binding.statement))

    def chosen(node: Expression | None) -> str:
        if isinstance(node, cst.IfExp):
            require(not edits.script.all(cst.Call, node.test), "the test for the rows cannot be repeated")
            return f"{chosen(node.body)} if {edits.script.text(node.test)} else {chosen(node.orelse)}"
        own = elements(node)[outputs.index(binding.name)] if binding.name in outputs and elements(node) else node
        return sampler if own and flow.holds_rows(own) else "None"

    return chosen(value)
