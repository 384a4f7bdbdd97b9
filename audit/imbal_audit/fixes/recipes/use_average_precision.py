"""IMB206: take the average precision of what the curve was made from."""

import re

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import known
from imbal_audit.fixes.editing.nodes import keywords
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair:
    names = project.names(finding.place.path)
    script, edits = names.script, project.edits(names)
    area = require(script.at(finding.place, cst.Call), "its code cannot be edited")
    curves = (known(names, script.at(place, cst.Call), calls.SCORES) for place in finding.related)
    found = require(next(filter(None, curves), None), "the curve is made elsewhere")
    curve, given = found.node, [found.argument("truth"), found.argument("predicted")]
    options = {f"{word}=": value for word, value in keywords(curve).items() if word in adapter.FOR_THE_CURVE}
    arguments = [("", require(each, "the curve's arguments cannot be seen")) for each in given] + [*options.items()]
    is_near = names.always_precedes(curve, area) and not any(names.changed(value, area) for _, value in arguments)
    require(is_near, "the labels and scores of the curve are not at hand")
    require(not isinstance(script.parent(area), cst.UnaryOperation), "the area's sign is turned")
    function = edits.imported(adapter.AVERAGE_PRECISION, area)
    text = ", ".join(word + script.text(value) for word, value in arguments)
    is_in_string = any(isinstance(each, cst.FormattedString) for each in script.ancestors(area))
    require(not (is_in_string and re.search("['\"\n]", text)), "the area is computed inside a string")
    edits.replace(area, f"{function}({text})")
    return project.repair("use average precision")
