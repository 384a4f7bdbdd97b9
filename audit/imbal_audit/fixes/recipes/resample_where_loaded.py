"""IMB101 and IMB102: one stage of a pipeline saves the real rows, and the only stage that loads them resamples them.

The stages agree on the file by a setting, such as `config.train_path`. The next round moves the sampler on.
"""

import re

import libcst as cst

from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import assigned, last_name
from imbal_audit.fixes.moving.clearing import Clearing
from imbal_audit.fixes.moving.flow import Flow, is_a_look
from imbal_audit.fixes.moving.leaving import portable_supplies
from imbal_audit.fixes.moving.lineage import Lineage
from imbal_audit.fixes.moving.routes import Route
from imbal_audit.fixes.moving.steps import resampling
from imbal_audit.fixes.moving.supplies import StandIn
from imbal_audit.fixes.project import EditedProject, Site
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair

_PATH = re.compile("path|file", re.IGNORECASE)


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    effects = [project.site(each) for each in finding.story[finding.earlier_steps + 1 :]]
    for supply, sampler, _ in portable_supplies(project, finding):
        names, flow = supply.names, Flow(supply.names, supply.seeds)
        saves = [
            (statement, given[0], settings[0])
            for statement in names.script.all(cst.Expr)
            if isinstance(call := statement.value, cst.Call)
            if len(given := [each for each in flow.reads_in(call) if flow.holds_rows(each)]) == 1
            if len(settings := _settings(call)) == 1
        ]
        if len(saves) != 1:
            continue
        [(statement, rows, setting)] = saves
        loads = [Site(each, call) for each in project.all_with(setting) for call in _loads(each, setting)]
        require(len(loads) == 1, f"`{setting}` is not loaded in exactly one place")
        edits, route = project.edits(names), Route((rows, rows), ())
        clearing = Clearing(edits, supply, flow, {statement: route}, [rows], (), ())
        edits.replace(rows, clearing.real(route, statement)[0])
        clearing.finish()
        _resample(project, loads[0], [node for home, node in effects if home is loads[0].names], sampler)
        return project.repair("save the real rows, and resample each training part; run the saving stage again")
    return None


def _settings(call: cst.Call) -> list[str]:
    return [
        last_name(each.value)
        for each in call.args
        if isinstance(each.value, cst.Attribute) and _PATH.search(last_name(each.value))
    ]


def _loads(names: Names, setting: str) -> list[cst.Call]:
    """A class that is given the setting only passes it on."""
    return [
        call
        for call in names.script.all(cst.Call)
        if _settings(call) == [setting] and assigned(names.script.statement(call)) and not last_name(call)[:1].isupper()
    ]


def _resample(project: EditedProject, load: Site, effects: list[cst.BaseExpression], sampler: StandIn) -> None:
    """As soon as features and labels have their own variables."""
    names, edits = load.names, project.edits(load.names)
    script, flow = names.script, Flow(names, names.made_by(names.script.statement(load.node)))
    given = (
        [each.value for each in call.args if flow.holds_rows(each.value)]
        for call in effects
        if isinstance(call, cst.Call)
    )
    pair = require(
        next((each for each in given if len(each) == 2), None), "features and labels are not taken where it is loaded"
    )
    made = [require(names.definition(each), "features and labels have no names").statement for each in pair]
    last = max(made, key=script.start)
    flow = Flow(names, flow.names.made_by(script.statement(load.node)), made)
    for read in flow.reads - Lineage(flow, {}, [value for each in made if (value := assigned(each))]).reads:
        require(is_a_look(names, read), f"{script.where(read)} needs `{read.value}` resampled")
    edits.insert_after(last, [resampling(sampler.code(edits, last), *map(script.text, pair))])
