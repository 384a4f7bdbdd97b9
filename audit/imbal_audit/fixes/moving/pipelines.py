"""Cross-validation: the steps go into a pipeline with the model, which gets the real rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import KnownCall, known, made
from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import elements, is_unpacked, keywords, last_name, target
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.clearing import Clearing
from imbal_audit.fixes.moving.routes import Route
from imbal_audit.fixes.moving.steps import LABELS, Conversion, Sampling, word_for
from imbal_audit.fixes.moving.supplies import StandIn, remade
from imbal_audit.fixes.unfixable import require


class Validation(NamedTuple):
    """`cross_validate(model, X, y)`"""

    known: KnownCall
    rows: tuple[Expression, Expression]

    @classmethod
    def find(cls, names: Names, call: cst.Call) -> "Validation | None":
        found = known(names, call, calls.VALIDATES)
        return cls(found, found.rows) if found and found.rows and not is_unpacked(call) else None

    @property
    def call(self) -> cst.Call:
        return self.known.node

    def replaced(self, names: Names) -> list[Node]:
        return [*self.rows, *(truth for truths in self._truths(names).values() for truth in truths)]

    def mend(self, clearing: Clearing, route: Route) -> None:
        edits = clearing.edits
        model = require(self.known.argument("model"), "the model cannot be seen")
        is_plain = adapter.FOR_THE_BARE_MODEL.isdisjoint(keywords(self.call))
        require(is_plain, f"{last_name(self.call)} is given more than rows")
        if folds := self.known.argument("cv"):
            clearing.require_no_rows(folds)
            clearing.stratify(folds)
        steps = "".join(f"{text}, " for _, text in pipeline_steps(clearing, route, self.call))
        edits.wrap(model, f"{pipeline(edits, self.call, bool(clearing.sampler))}({steps}", ")")
        for node, text in zip(self.rows, clearing.real(route, self.call), strict=True):
            edits.replace(node, text)
        truths = self._truths(edits.names) if clearing.sampler else {}
        for use, found in truths.items():
            require(found, f"{edits.script.where(use)} reads one prediction for each resampled row")
        for truth in dict.fromkeys(each for found in truths.values() for each in found):
            edits.replace(truth, clearing.real(route, truth)[LABELS])

    def _truths(self, names: Names) -> dict[Node, Sequence[Expression]]:
        """For each use of out-of-fold predictions, the labels beside it, which must stay as many as those."""
        script, statement = names.script, names.script.statement(self.call)
        uses: Sequence[Node] = names.readers(statement) if target(statement) else [self.call]
        return {
            use: [
                each.value
                for call in script.ancestors(use)
                if isinstance(call, cst.Call)
                for each in call.args
                if names.is_same(each.value, self.rows[LABELS])
            ]
            for use in uses
            if getattr(self.known.effect, "predicts", False)
        }


def pipeline(edits: Edits, at: Node, resamples: bool, is_named: bool = False) -> str:
    return edits.imported(adapter.PIPELINES[is_named, resamples or adapter.SAMPLING_LIBRARY in edits.script.words], at)


def pipeline_steps(clearing: Clearing, route: Route, at: Node) -> Iterator[tuple[str, str]]:
    """A word and the code for each step that a pipeline needs."""
    for step in filter(None, [clearing.sampler, *route.steps]):
        if isinstance(step, StandIn):
            yield "sampler", step.code(clearing.edits, at)
        elif isinstance(step, Sampling):
            yield "sampler", _sampler(clearing, step, at)
        elif transformer := _transformer(clearing, step, at):
            yield word_for(clearing.edits.names, transformer), clearing.edits.script.text(transformer)


def sampler_code(edits: Edits, step: Sampling, at: Node) -> str:
    """A helper is wrapped, with whatever else it is given."""
    script = edits.script
    if step.sampler:
        require(made(edits.names, step.sampler)[1].kind != "pipeline", "a pipeline cannot be a step of another")
        return script.text(step.sampler)
    function, rest = script.text(step.call.func), elements(target(step.statement))[2:]
    if [each.value for each in step.call.args] != list(step.inputs) or rest:
        call = script.text(step.call, dict(zip(step.inputs, ("rows", "labels"), strict=True)))
        function = f"lambda rows, labels: {call}{'[:2]' * bool(rest)}"
    return adapter.AS_SAMPLER.format(wrapper=edits.imported(adapter.FUNCTION_SAMPLER, at), function=function)


def _sampler(clearing: Clearing, step: Sampling, at: Node) -> str:
    edits = clearing.edits
    if step.sampler and not step.guard and not clearing.is_same(step.sampler, at):
        return remade(edits.names, step.sampler).code(edits, at)
    clearing.require_same(step.call, at, but=step.inputs)
    text = sampler_code(edits, step, at)
    if not step.guard or edits.condition(step.guard) == f"{text} is not None":
        return text
    clearing.require_same(step.guard.test, at)
    return f"{text} if {edits.condition(step.guard)} else {adapter.NO_STEP}"


def _transformer(clearing: Clearing, step: Conversion, at: Node) -> Expression | None:
    """None for a step that only changes the type of the rows."""
    names = clearing.edits.names
    others = [each for each in step.wrappers if not (step.transform and each is step.transform.node)]
    is_plain = step.holder is step.input and all(last_name(each) in adapter.CHANGES_TYPE for each in others)
    reason = f"{names.script.where(step.value)} cannot be a step of a pipeline"
    require(is_plain and not (step.fit and step.side), reason)
    if step.transformer:
        require(made(names, step.transformer)[1].kind != "pipeline", reason)
        clearing.require_same(step.transformer, at)
    return step.transformer
