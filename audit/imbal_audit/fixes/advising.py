"""Where no fix is kept, shows the change in the user's own names. It is a sketch, which no audit has checked."""

from collections.abc import Callable, Iterator

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import KnownCall, known
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import base, keywords
from imbal_audit.fixes.editing.script import Node
from imbal_audit.fixes.moving.by_hand import Balancing
from imbal_audit.fixes.moving.searches import Search
from imbal_audit.fixes.moving.splits import Holdout
from imbal_audit.fixes.project import EditedProject, Site
from imbal_audit.report.finding import Finding


def advised(finding: Finding, project: EditedProject) -> Finding:
    sketch = _SKETCHES.get(finding.code)
    lines = list(sketch(project.site(finding.place), project.site(finding.story[-1]))) if sketch else []
    advice = [finding.advice.partition("\n")[0], *(f"    {' '.join(line.split())}" for line in lines)]
    return finding._replace(advice="\n".join(advice)) if lines else finding


def _text(names: Names, node: Node | None, otherwise: str = "...") -> str:
    return names.script.text(node) if node else otherwise


def _before_a_split(cause: Site, effect: Site) -> Iterator[str]:
    call, names = known(*cause, calls.RESAMPLES + calls.FITS + calls.FITS_AND_TRANSFORMS), effect.names
    split = Holdout.find(names, effect.node) if isinstance(effect.node, cst.Call) else None
    resamples = not known(*cause, calls.FITS + calls.FITS_AND_TRANSFORMS + calls.LEARNS)
    if call and call.receiver:
        step, features = _text(cause.names, call.receiver), _text(cause.names, call.argument("features"))
        labels = _text(cause.names, call.argument("labels"), _text(names, split.rows[1]) if split else "...")
    else:
        table, column = _drawn_from(cause)
        if not (table.isidentifier() and resamples):
            return
        if not _model(effect):
            yield f"{table}, held_out = {adapter.HOLD_OUT.word}({table}, {adapter.STRATIFY}={column})"
            yield f"{_text(cause.names, cause.node)}  # now draws from the training part; score on held_out"
            return
        step, features, labels = f"{adapter.UNDER_SAMPLER.word}()", f"{table}[features]", column
    if model := _model(effect):
        pipeline = adapter.PIPELINES[False, True].word
        yield f"{pipeline}({step}, {model})  # in place of the model, and give it {features}, {labels}"
        return
    parts = [_text(names, each) for each in split.parts] if split and len(split.parts) == 4 else []
    X_train, X_test, y_train, y_test = parts or ("X_train", "X_test", "y_train", "y_test")
    function, both = _text(names, split.call.func) if split else adapter.HOLD_OUT.word, f"{X_train}, {y_train}"
    yield f"{X_train}, {X_test}, {y_train}, {y_test} = {function}({features}, {labels}, {adapter.STRATIFY}={labels})"
    if resamples:
        yield f"{both} = {adapter.RESAMPLED.format(sampler=step, rows=both)}"
    else:
        yield f"{X_train} = {adapter.FITTED_AND_TRANSFORMED.format(transformer=step, rows=both)}"
        yield f"{X_test} = {adapter.TRANSFORMED.format(transformer=step, rows=X_test)}"


def _drawn_from(cause: Site) -> tuple[str, str]:
    """The table and its labels."""
    balancing, call = Balancing(cause), known(*cause)
    table = _text(cause.names, next(iter(balancing.real.values()), base((call and call.subject) or cause.node)))
    column = balancing.label_column()
    return table, f'{table}["{column}"]' if column else "..."


def _model(effect: Site) -> str:
    """That is cross-validated or searched there."""
    call = known(*effect, calls.VALIDATES + calls.FITS)
    search = Search.of(effect.names, call.receiver) if call and call.receiver else None
    holder: KnownCall | None = search.made if search else call
    return _text(effect.names, holder and holder.argument("model"), "")


def _transform_only(cause: Site, _: Site) -> Iterator[str]:
    if (call := known(*cause, calls.FITS + calls.FITS_AND_TRANSFORMS)) and call.receiver:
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


_SKETCHES: dict[str, Callable[[Site, Site], Iterator[str]]] = {
    "IMB101": _before_a_split,
    "IMB102": _before_a_split,
    "IMB107": _before_a_split,
    "IMB113": _transform_only,
    "IMB201": _report,
    "IMB202": _choose,
    "IMB206": _average_precision,
}
