"""IMB101 and IMB102: the real rows are saved beside the resampled ones, and the code that splits them loads those.

The new file has a new name, so that the old one can never be taken for it.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from imbal_audit.fixes import calls
from imbal_audit.fixes.calls import KnownCall, all_known, known
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import argument, last_name
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.clearing import Clearing
from imbal_audit.fixes.moving.deferring import Deferral
from imbal_audit.fixes.moving.flow import Flow
from imbal_audit.fixes.moving.leaving import portable_supplies
from imbal_audit.fixes.moving.lineage import untold
from imbal_audit.fixes.moving.routes import Route
from imbal_audit.fixes.moving.supplies import Supply
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair

_FILE_NAME = re.compile(r"""([\w -]+)(\.\w+(?:\.gz)?)(?=['"]+$)""")


class Stored(NamedTuple):
    """A call that saves or loads a file whose name is spelt out."""

    call: KnownCall
    statement: Node  # with the opening of the file, if that is apart
    file: str
    path: Expression
    real_path: str  # the code for the file of real rows


def propose(finding: Finding, project: EditedProject) -> Repair | None:
    loads = [
        site for site in map(project.site, finding.story[finding.earlier_steps + 1 :]) if known(*site, calls.LOADS)
    ]
    if not loads:
        return None
    require(len(loads) == 1, "its rows pass through several files")
    reader = loads[0].names
    for supply, sampler, _ in portable_supplies(project, finding):
        writer, flow = supply.names, Flow(supply.names, supply.seeds)
        saved = [each for each in _stored(writer, calls.SAVES) if any(map(flow.holds_rows, _contents(each)))]
        loaded = [each for each in _stored(reader, calls.LOADS) if each.file in {save.file for save in saved}]
        if not loaded:
            continue
        seeds = [made for each in loaded for made in reader.made_by(reader.script.statement(each.call.node))]
        require(not any(isinstance(each.statement, cst.With) for each in loaded), "the file is opened apart")
        deferral = Deferral(project, finding)
        if not deferral.of_sampler(Supply(reader, seeds, {each.path: each.real_path for each in loaded}, sampler)):
            return None
        saved = [each for each in saved if each.file in {load.file for load in loaded}]
        unread = [
            each
            for each in saved
            if deferral.staying.isdisjoint(load.statement for load in loaded)
            and len(project.others_with(each.file, writer.script.path)) == (reader is not writer)
            and _is_only_shown(writer, each, loaded)
        ]
        _save(project, supply, flow, saved, unread)
        return project.repair("save the real rows, and resample each training part; run the saving code again")
    return None


def _save(
    project: EditedProject, supply: Supply, flow: Flow, saved: Sequence[Stored], unread: Sequence[Stored]
) -> None:
    """A file that no code will read any more is no longer saved."""
    edits, script = project.edits(supply.names), supply.names.script
    new = [each for each in saved if each.real_path not in script.source.text]
    contents = {each.statement: [node for node in _contents(each) if flow.holds_rows(node)] for each in new}
    routes = {at: Route((found[0], found[-1]), ()) for at, found in contents.items()}
    clearing = Clearing(edits, supply, flow, routes, [each.statement for each in unread], (), ())
    for each in saved:
        lines = []
        if route := routes.get(each.statement):
            real: dict[Node, str] = dict(zip(route.start, clearing.real(route, each.statement), strict=True))
            lines = [edits.lifted(script.text(each.statement, real | {each.path: each.real_path}), each.statement)]
        if each in unread:
            edits.remove(each.statement, lines, lines)
        else:
            edits.insert_after(each.statement, lines)
    clearing.finish()


def _is_only_shown(names: Names, save: Stored, loaded: Sequence[Stored]) -> bool:
    """Its own file does nothing else with the name."""
    script, found = names.script, names.definition(save.path)
    ours = [each.statement for each in (save, *loaded) if each.call.node in script.all(cst.Call)]
    strings = [each for each in script.all(cst.SimpleString) if save.file in each.value]
    mentions = [*strings, *(names.readers_of(found) if found else ())]
    statements = {script.statement(each) for each in mentions if not any(script.holds(own, each) for own in ours)}
    statements -= {found.statement} if found else set()
    return all(isinstance(each, cst.Expr) and known(names, each.value, calls.SHOWS) for each in statements)


def _contents(save: Stored) -> list[Expression]:
    return [each for each in (save.call.receiver, *(each.value for each in save.call.node.args)) if each]


def _stored(names: Names, effects: calls.Effects) -> list[Stored]:
    script, found = names.script, []
    for call in all_known(names, effects):
        path, statement = call.argument("path"), script.statement(call.node)
        if (opened := names.definition(path)) and isinstance(opened.statement, cst.With):
            path, statement = opened.statement.items[0].item, opened.statement
        path = argument(path, 0) if isinstance(path, cst.Call) and last_name(path) == "open" else path
        value = names.value(path) if path else None
        inner = script.expressions(value) if value and path and not names.changed(value, path) else []
        strings = [each for each in inner if isinstance(each, cst.BaseString)]
        if path and value and strings and (name := _FILE_NAME.search(text := script.text(strings[-1]))):
            renamed = f"{text[: name.start()]}{untold(name[1])}_real{text[name.start(2) :]}"
            found.append(Stored(call, statement, name[0], path, script.text(value, {strings[-1]: renamed})))
    return found
