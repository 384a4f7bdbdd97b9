"""IMB101 and IMB102: a function that returns resampled rows returns the real ones, and its caller resamples them.

The next round then finds the sampler beside the split. Other callers get what they did.
"""

from collections.abc import Sequence

import libcst as cst

from imbal_audit.fixes import adapter
from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.nodes import assigned, constant, elements, target
from imbal_audit.fixes.editing.script import Expression
from imbal_audit.fixes.moving.clearing import Clearing
from imbal_audit.fixes.moving.deferring import Deferral
from imbal_audit.fixes.moving.flow import Flow
from imbal_audit.fixes.moving.leaving import portable_supplies
from imbal_audit.fixes.moving.routes import Route
from imbal_audit.fixes.moving.supplies import Supply
from imbal_audit.fixes.project import EditedProject, Site
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    for supply, sampler, site in portable_supplies(project, finding):
        names, flow = supply.names, Flow(supply.names, supply.seeds)
        function = names.function_around(supply.place)
        returns = [
            each for each in names.script.all(cst.Return, function) if each.value and flow.holds_rows(each.value)
        ]
        if not (function and returns and site and isinstance(call := site.node, cst.Call)):
            continue
        require(len(returns) == 1, f"`{function.name.value}` returns its rows in several places")
        results = elements(returns[0].value) or [returns[0].value or call]
        rows = {at: each for at, each in enumerate(results) if flow.holds_rows(each)}
        caller, statement = project.edits(site.names), site.names.script.statement(call)
        outputs = elements(target(statement)) or [target(statement) or call]
        is_plain = assigned(statement) is call and len(outputs) == len(results) and len(rows) in (1, 2)
        require(is_plain, f"the results of `{function.name.value}` have no names on {site.names.script.where(call)}")
        switch, test = _own_switch(supply, site, function)
        switch = switch or _return_real_rows(project, supply, flow, returns[0], list(rows.values()), len(rows) == 2)
        if len(rows) == 2:
            both = ", ".join(caller.script.text(outputs[at]) for at in rows)
            line = f"{both} = {adapter.RESAMPLED.format(sampler=sampler.code(caller, call), rows=both)}"
            caller.insert_after(statement, [caller.guarded(test, line) if test else line])
            if switch:
                _switch_off(caller, call, names.arguments(call, function).get(switch), switch)
        else:
            require(len(results) == 1 and not test, f"`{function.name.value}` returns features and labels in one table")
            given = names.arguments(call, function).get(switch)
            text = caller.script.text(call, {given: "False"} if given else None)
            text = text if given else f"{text[:-1].rstrip().rstrip(',')}{', ' * bool(call.args)}{switch}=False)"
            if not Deferral(project, finding).of_sampler(
                Supply(site.names, site.names.made_by(statement), {call: text}, sampler)
            ):
                return None
        return project.repair("return the real rows, and resample each training part")
    return None


def _own_switch(supply: Supply, site: Site, function: cst.FunctionDef) -> tuple[str, str]:
    """The parameter by which the function resamples or not, and the caller's test for that unless it is sure."""
    names, script = supply.names, supply.names.script
    for each in function.params.params[-1:]:
        if each.name.value.startswith("resample") and f"if not {each.name.value}:" in script.text(function):
            return each.name.value, ""  # from the fix for another caller
    for branch in script.ancestors(supply.place):
        if isinstance(branch, cst.If) and script.holds(branch.body, supply.place) and isinstance(site.node, cst.Call):
            found = names.definition(branch.test)
            if found and isinstance(parameter := script.parent(found.name), cst.Param):
                given = names.arguments(site.node, function).get(found.name.value)
                is_sure = constant(given or parameter.default) is True
                return found.name.value, "" if is_sure else site.names.script.text(
                    require(given, "it may not resample")
                )
    return "", ""


def _return_real_rows(
    project: EditedProject, supply: Supply, flow: Flow, result: cst.Return, rows: Sequence[Expression], may_always: bool
) -> str:
    """Gives the parameter that asks for them, or none if the function has no other caller and always returns them."""
    names, script, edits = supply.names, supply.names.script, project.edits(supply.names)
    function = require(names.function_around(result), "it is no function")
    word, outside = function.name.value, project.borrowed_words(script.path)
    mentions = sum(each.value == word for each in script.all(cst.Name)) + outside.count(word) - (word in outside)
    is_alone = may_always and mentions <= 2 and word not in script.unread_words
    route = Route((rows[0], rows[-1]), ())
    clearing = Clearing(edits, supply, flow, {result: route}, rows if is_alone else (), (), ())
    real = dict(zip(route.start, clearing.real(route, result), strict=True))
    clearing.finish()
    if is_alone:
        for node, text in real.items():
            edits.replace(node, text)
        return ""
    switch = edits.fresh("resample", "resampled")
    edits.add_parameter(function, f"{switch}=True")
    edits.insert_before(result, [edits.guarded(f"not {switch}", edits.lifted(script.text(result, real), result))])
    return switch


def _switch_off(edits: Edits, call: cst.Call, given: Expression | None, switch: str) -> None:
    if given:
        edits.replace(given, "False")
    else:
        edits.set_keyword(call, switch, "False")
