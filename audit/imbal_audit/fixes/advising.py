"""Where no fix is kept, shows the change in the user's own names. It is a sketch, which no audit has checked."""

from collections.abc import Callable, Iterator

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import KnownCall, known
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import keywords, target
from imbal_audit.fixes.editing.script import Node
from imbal_audit.fixes.moving.by_hand import Balancing
from imbal_audit.fixes.moving.searches import Search
from imbal_audit.fixes.moving.splits import Holdout
from imbal_audit.fixes.moving.steps import word_for
from imbal_audit.fixes.project import EditedProject, Site
from imbal_audit.report.finding import Finding


def advised(finding: Finding, project: EditedProject) -> Finding:
    sketch = _SKETCHES.get(finding.code)
    lines = list(sketch(project.site(finding.place), project.site(finding.places[-1]))) if sketch else []
    advice = [finding.advice.partition("\n")[0], *(f"    {' '.join(line.split())}" for line in lines)]
    return finding._replace(advice="\n".join(advice)) if lines else finding


def _text(names: Names, node: Node | None, otherwise: str = "...") -> str:
    return names.script.text(node) if node else otherwise


def _resample_later(cause: Site, effect: Site) -> Iterator[str]:
    call, names = known(*cause, calls.RESAMPLES), effect.names
    if not (call and call.rows):
        yield from _draw_later(cause, effect)
        return
    sampler, features, labels = (_text(cause.names, each) for each in (call.receiver, *call.rows))
    loop, split = names.script.statement(effect.node), _holdout(effect)
    if split and len(split.parts) == 4:
        parts, function = [_text(names, each) for each in split.parts], _text(names, split.call.func)
        both = ", ".join(parts[::2])
        yield f"{', '.join(parts)} = {function}({features}, {labels}, {adapter.STRATIFY}={labels})"
        yield f"{both} = {adapter.RESAMPLED.format(sampler=sampler, rows=both)}"
    elif isinstance(loop, cst.For) and (folds := known(*effect, calls.CUTS_FOLDS)):
        positions = _text(names, names.script.all(cst.Name, loop.target)[-2:][0])
        rows = ", ".join(adapter.TAKEN.format(rows=each, positions=positions) for each in (features, labels))
        yield f"{_text(names, folds.node.func)}({features}, {labels})  # and then, in each fold, fit on"
        yield adapter.RESAMPLED.format(sampler=sampler, rows=rows)
    elif model := _model(effect):
        yield _in_a_pipeline(sampler, model, f"{features}, {labels}")


def _draw_later(cause: Site, effect: Site) -> Iterator[str]:
    balancing, draw = Balancing(cause), _text(*cause)
    table, column = next((_text(cause.names, each) for each in balancing.real.values()), ""), balancing.label_column()
    if table and column and not _model(effect):
        yield f'{table}, held_out = {adapter.HOLD_OUT.word}({table}, {adapter.STRATIFY}={table}["{column}"])'
    yield f"{draw}  # only from the training part{' of each fold' * bool(_model(effect))}, so split above this"


def _fit_later(cause: Site, effect: Site) -> Iterator[str]:
    call, names, split = known(*cause, calls.LEARNS), cause.names, _holdout(effect)
    if not (call and call.receiver and (rows := call.argument("features"))):
        return
    transformer = _text(names, call.receiver)
    if not split:
        yield _in_a_pipeline(transformer, _model(effect) or "model", _text(names, rows))
        return
    if isinstance(call.receiver, cst.Call):
        yield f"{(transformer := word_for(names, call.receiver))} = {_text(names, call.receiver)}"
    table = next((each for each in names.reads_in(rows) if not names.imported_as(each)), rows)
    training, held_out = (names.script.text(rows, {table: _text(effect.names, each)}) for each in split.parts[:2])
    labels = f", {_text(effect.names, split.parts[-2])}" * bool(call.argument("labels"))
    yield f"{adapter.FITTED_AND_TRANSFORMED.format(transformer=transformer, rows=training + labels)}  # after the split"
    yield adapter.TRANSFORMED.format(transformer=transformer, rows=held_out)


def _in_a_pipeline(step: str, model: str, rows: str) -> str:
    return f"{adapter.PIPELINES[False, True].word}({step}, {model})  # in place of the model, and give it {rows}"


def _holdout(effect: Site) -> Holdout | None:
    return Holdout.find(effect.names, effect.node) if isinstance(effect.node, cst.Call) else None


def _model(effect: Site) -> str:
    """That is cross-validated or searched there."""
    call = known(*effect, calls.VALIDATES + calls.FITS)
    search = Search.of(effect.names, call.receiver) if call and call.receiver else None
    holder: KnownCall | None = search.made if search else call
    return _text(effect.names, holder and holder.argument("model"), "")


def _score_real_rows(cause: Site, _: Site) -> Iterator[str]:
    call, goal = known(*cause, calls.RESAMPLES), target(cause.names.script.statement(cause.node))
    if call and call.rows and goal:
        yield f"{_text(cause.names, goal)} = {', '.join(_text(cause.names, each) for each in call.rows)}"
    elif not call:
        yield f"{_text(*cause)}  # only for training rows"


def _transform_only(cause: Site, _: Site) -> Iterator[str]:
    if (call := known(*cause, calls.LEARNS)) and call.receiver:
        rows = _text(cause.names, call.argument("features"))
        line = adapter.TRANSFORMED.format(transformer=_text(cause.names, call.receiver), rows=rows)
        yield f"{line}  # with the one that the training rows fitted"


def _report(cause: Site, _: Site) -> Iterator[str]:
    names, call = cause.names, known(*cause)
    if call and (truth := call.argument("truth")):
        yield f"{adapter.CLASS_REPORT.word}({_text(names, truth)}, {_text(names, call.argument('predicted'))})"
    elif call and call.rows:
        features, labels = (_text(names, each) for each in call.rows)
        predicted = adapter.PREDICTED.format(model=_text(names, call.receiver), rows=features)
        if model := call.argument("model"):
            predicted = f"{adapter.OUT_OF_FOLD.word}({_text(names, model)}, {features}, {labels})"
        yield f"{adapter.CLASS_REPORT.word}({labels}, {predicted})"


def _choose(cause: Site, _: Site) -> Iterator[str]:
    if (call := known(*cause)) and "scoring" in call.signature.keywords:
        given = [
            _text(cause.names, each)
            for each in call.node.args
            if each.value is not keywords(call.node).get(adapter.SCORING)
        ]
        options = "".join(f"{each.rstrip().rstrip(',')}, " for each in given)
        yield f'{_text(cause.names, call.node.func)}({options}{adapter.SCORING}="{adapter.BALANCED_ACCURACY}")'


def _average_precision(_: Site, curve: Site) -> Iterator[str]:
    if call := known(*curve, calls.SCORES):
        given = (_text(curve.names, each) for each in (call.argument("truth"), call.argument("predicted")))
        yield f"{adapter.AVERAGE_PRECISION.word}({', '.join(given)})"


def _last_point(cause: Site, _: Site) -> Iterator[str]:
    for test in cause.names.script.all(cst.Comparison, cause.names.script.statement(cause.node))[:1]:
        yield adapter.LAST_POSITION.format(arrays=adapter.ARRAYS.word, test=_text(cause.names, test))


_SKETCHES: dict[str, Callable[[Site, Site], Iterator[str]]] = {
    "IMB101": _resample_later,
    "IMB102": _resample_later,
    "IMB103": _score_real_rows,
    "IMB107": _fit_later,
    "IMB113": _transform_only,
    "IMB201": _report,
    "IMB202": _choose,
    "IMB206": _average_precision,
    "IMB208": _last_point,
}
