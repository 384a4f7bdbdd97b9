"""IMB113: transform the held-out rows with what was fitted on the training rows."""

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import KnownCall, all_known, known, parts
from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import base
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.steps import last_fit, require_a_transform, word_for
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair:
    names, node = project.site(finding.place)
    script, edits, call = names.script, project.edits(names), known(names, node, calls.LEARNS)
    transformer = require(call and call.receiver, "no transformer keeps what it learns")
    rows = require(call and call.argument("features"), "its rows cannot be seen")
    require_a_transform(names, transformer)
    require(all("codes" not in each.traits for _, each in parts(names, transformer)), "it could fail on a new category")
    fit = last_fit(names, transformer, node) if not isinstance(transformer, cst.Call) else None
    name = script.text(transformer) if fit else _fitted_alike(edits, node, transformer, rows)
    require(not fit or _are_alike(names, fit, rows), f"`{name}` was last fitted on other columns")
    if known(names, node, calls.FITS):
        require(fit and isinstance(script.parent(node), cst.Expr), "the fitted transformer is used on")
        edits.remove(script.statement(node))
    else:
        edits.replace(node, adapter.TRANSFORMED.format(transformer=name, rows=script.text(rows)))
    return project.repair("transform with what the training rows fitted")


def _fitted_alike(edits: Edits, call: Node, transformer: Expression, rows: Expression) -> str:
    """The name of a transformer that is made alike and was fitted earlier, on the same columns."""
    names, script, value = edits.names, edits.script, edits.names.value(transformer)
    alike = [
        (fit, fit.receiver)
        for fit in all_known(names, calls.LEARNS)
        if fit.receiver and names.always_precedes(fit.node, call) and _are_alike(names, fit, rows)
        if isinstance(value, cst.Call) and names.is_same(names.value(fit.receiver), value)
    ]
    fit, owner = require(alike, "no such transformer is fitted on the training rows before")[-1]
    if isinstance(transformer, cst.Name):
        uses = [each for each in names.reads(transformer.value) if script.is_before(call, each)]
        require(not uses, f"later code uses `{transformer.value}`")
    if isinstance(owner, cst.Call):
        name = edits.fresh(word_for(names, owner))
        edits.insert_before(script.statement(fit.node), [f"{name} = {script.text(owner)}"])
        edits.replace(owner, name)
        return name
    require(not names.changed(owner, call) and last_fit(names, owner, call) == fit, "the transformer is fitted again")
    return script.text(owner)


def _are_alike(names: Names, fit: KnownCall, rows: Expression) -> bool:
    """As `X_train[columns]` and `X_test[columns]` are."""
    text, fitted = names.script.text, fit.argument("features")
    return fitted is not None and text(fitted, {base(fitted): ""}) == text(rows, {base(rows): ""})
