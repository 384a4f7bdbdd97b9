"""IMB202: choose by balanced accuracy, which suits any labels and any classifier, as average precision does not."""

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import known, made
from imbal_audit.fixes.editing.nodes import constant, last_name, positional
from imbal_audit.fixes.moving.searches import Search, uses
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import Unfixable, require
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair:
    names, node = project.site(finding.place)
    script, edits, chooser = names.script, project.edits(names), known(names, node)
    if not (chooser and "scoring" in chooser.signature.keywords and "searches" in made(names, node)[1].traits):
        raise Unfixable("it takes no `scoring` that can be set")
    scoring = chooser.argument("scoring")
    is_plain = not scoring or constant(scoring) == adapter.ACCURACY or last_name(scoring) == "None"
    require(is_plain and len(positional(chooser.node)) <= 2, "its `scoring` is decided elsewhere")
    quote = "'" if script.text(node).count("'") > script.text(node).count('"') else '"'
    edits.set_keyword(chooser.node, adapter.SCORING, f"{quote}{adapter.BALANCED_ACCURACY}{quote}")
    for use in uses(names, node):  # its score would follow `scoring`, where the code expects accuracy
        if known(names, script.call_with(use), calls.SCORES_ITSELF):
            require(last_name(node) != adapter.SCORES_BY_ITS_SCORING, "its `score` would change its meaning")
            edits.wrap(use, "", f".{adapter.WINNER}" * bool(Search.of(names, node)))
    return project.repair("choose by balanced accuracy")
