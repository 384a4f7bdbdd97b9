"""IMB201: print each class's precision and recall beside the accuracy."""

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import known
from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.nodes import constant, keywords, last_name
from imbal_audit.fixes.editing.script import Expression
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding, Repair


def propose(finding: Finding, project: EditedProject) -> Repair:
    names = project.names(finding.place.path)
    script, edits = names.script, project.edits(names)
    node = script.at(finding.place, cst.Call) or script.at(finding.place, cst.Comparison)
    measure = require(node, "the labels and the predictions cannot be seen")
    statement = script.statement(measure)
    is_plain = isinstance(statement, cst.BaseSmallStatement) and not names.inline_scopes(measure)
    require(is_plain, "the accuracy is not computed by a plain statement")
    report = edits.imported(adapter.CLASS_REPORT, measure)
    line = f"print({report}({', '.join(_labels_and_predictions(edits, measure))}))"
    overwrites = any(
        each.statement is statement for name in names.reads_in(measure) for each in names.bindings(name.value)
    )
    is_shown = isinstance(statement, cst.Expr) and last_name(statement.value) != "print"  # as a cell's last value
    insert = edits.insert_before if overwrites or is_shown or isinstance(statement, cst.Return) else edits.insert_after
    insert(statement, [edits.lifted(line, statement)])
    return project.repair("report each class beside the accuracy")


def _labels_and_predictions(edits: Edits, measure: cst.Call | cst.Comparison) -> tuple[str, str]:
    names, script = edits.names, edits.script

    def again(node: Expression | None) -> str:
        found = require(node, "the labels and the predictions cannot be seen")
        cheap = calls.PREDICTS + calls.CONVERTS + calls.FINDS_BEST
        require(
            all(known(names, each, cheap) for each in script.all(cst.Call, found)), "a call would have to be made twice"
        )
        return script.text(found)

    if call := known(names, measure, calls.SCORES):
        return again(call.argument("truth")), again(call.argument("predicted"))
    if call := known(names, measure, calls.SCORES_ITSELF):
        predictions = adapter.PREDICTED.format(model=again(call.receiver), rows=again(call.argument("features")))
        return again(call.argument("labels")), predictions
    if call := known(names, measure, calls.VALIDATES):
        model = script.text(require(call.argument("model"), "the model cannot be seen"))
        features, labels = map(again, require(call.rows, "the labels cannot be seen"))
        folds = names.value(given) if (given := call.argument("cv")) else None
        is_partition = not folds or isinstance(constant(folds), int) or last_name(folds) in adapter.PARTITIONS
        require(is_partition, "its folds may not hold each row out once")
        options = [(word, value) for word, value in keywords(call.node).items() if word in adapter.FOR_THE_FOLDS]
        rest = "".join(f", {word}={script.text(value)}" for word, value in options)
        return labels, f"{edits.imported(adapter.OUT_OF_FOLD, measure)}({model}, {features}, {labels}{rest})"
    tests = require(script.all(cst.Comparison, measure), "the labels and the predictions cannot be seen")
    sides = [tests[0].left, tests[0].comparisons[0].comparator]
    truth, predicted = sorted(sides, key=lambda each: bool(known(names, names.value(each), calls.PREDICTS)))
    require(known(names, names.value(predicted), calls.PREDICTS), "the predictions cannot be seen")
    return again(truth), again(predicted)
