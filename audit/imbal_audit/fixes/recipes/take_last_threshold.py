"""IMB208: take the last point that meets the target. The curve's end has a recall of 0, so it is never that one."""

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import known
from imbal_audit.fixes.editing.nodes import argument, constant, key, last_name
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import Unfixable, require
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair:
    names = project.names(finding.place.path)
    script, edits = names.script, project.edits(names)
    node = script.at(finding.place, cst.Subscript) or script.at(finding.place, cst.Call)
    if constant(first := key(node)) == 0 and first:
        edits.replace(first, "-1")
    elif node and (best := known(names, node, calls.FINDS_BEST)):
        test = require(best.subject, "the test cannot be seen")
        edits.replace(
            node,
            adapter.LAST_POSITION.format(arrays=edits.imported_module(adapter.ARRAYS, node), test=script.text(test)),
        )
    elif (
        isinstance(node, cst.Call)
        and last_name(node) == "next"
        and isinstance(items := argument(node, 0), cst.GeneratorExp)
    ):
        listed = f"[{script.text(items.elt)} {script.text(items.for_in).strip()}]"
        default = argument(node, 1)
        edits.replace(node, f"next(reversed({listed}), {script.text(default)})" if default else f"{listed}[-1]")
    else:
        raise Unfixable("the first point is not taken by an index")
    return project.repair("take the last threshold that meets the target")
