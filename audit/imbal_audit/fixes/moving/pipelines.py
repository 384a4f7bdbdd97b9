"""Cross-validation: the steps go into a pipeline with the model, which gets the real rows."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import KnownCall, known, made
from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import is_unpacked, keywords, last_name
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.clearing import Clearing
from imbal_audit.fixes.moving.flow import beside_predictions, using
from imbal_audit.fixes.moving.remaking import remade
from imbal_audit.fixes.moving.routes import Route
from imbal_audit.fixes.moving.steps import FEATURES, Conversion, Sampling, only_scales, word_for
from imbal_audit.fixes.moving.supplies import StandIn, sampler_code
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
        return [*self.rows, *beside_predictions(names, self._predictions(names), self.rows)]

    def mend(self, clearing: Clearing, route: Route) -> None:
        edits = clearing.edits
        model = require(self.known.argument("model"), "the model cannot be seen")
        is_plain = adapter.FOR_THE_BARE_MODEL.isdisjoint(keywords(self.call))
        require(is_plain, f"{last_name(self.call)} is given more than rows")
        if adapter.FITTED_MODELS in keywords(self.call):  # they will be pipelines, which must get the same rows
            later = " ".join(map(edits.script.text, using(edits.names, [edits.script.statement(self.call)])))
            require(not (route.conversions or adapter.READS_THE_MODEL.search(later)), "later code reads its models")
        clearing.adapt_folds(self.known)
        self.give_steps(clearing, route, model)
        clearing.give_real_rows(route, self.call, self.rows)
        if clearing.sampler:
            clearing.align(route, self._predictions(edits.names), self.rows)

    def give_steps(self, clearing: Clearing, route: Route, model: Expression) -> None:
        steps = "".join(f"{text}, " for _, text in pipeline_steps(clearing, route, self.call))
        clearing.edits.wrap(model, f"{pipeline(clearing.edits, self.call, bool(clearing.sampler))}({steps}", ")")

    def _predictions(self, names: Names) -> list[Node]:
        return [names.script.statement(self.call)] if getattr(self.known.effect, "predicts", False) else []


def pipeline(edits: Edits, at: Node, resamples: bool, is_named: bool = False) -> str:
    return edits.imported(adapter.PIPELINES[is_named, resamples or adapter.SAMPLING_LIBRARY in edits.script.words], at)


def pipeline_steps(clearing: Clearing, route: Route, at: Node) -> Iterator[tuple[str, str]]:
    """A word and the code for each step that a pipeline needs."""
    require(suits_a_pipeline(clearing.edits.names, route), "a step before the folds cannot be one of a pipeline")
    for step in filter(None, [clearing.sampler, *route.steps]):
        if isinstance(step, StandIn):
            yield "sampler", step.code(clearing.edits, at)
        elif isinstance(step, Sampling):
            yield "sampler", _sampler(clearing, step, at)
        elif transformer := step.transformer:
            clearing.require_same(transformer, at)
            yield word_for(clearing.edits.names, transformer), clearing.edits.script.text(transformer)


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


def as_argument(clearing: Clearing, at: Node) -> str:
    """The sampler, or None where the rows are not resampled."""
    [(_, code)] = pipeline_steps(clearing, Route((cst.Ellipsis(), cst.Ellipsis()), ()), at)
    return code.replace(adapter.NO_STEP, "None")


def suits_a_pipeline(names: Names, route: Route, is_kept: bool = False) -> bool:
    """A model that `is_kept` gets rows from later code, whose columns must be the ones that it learned from."""

    def suits(step: Conversion) -> bool:
        others = [each for each in step.wrappers if not (step.transform and each is step.transform.node)]
        is_plain = step.holder is step.input and all(last_name(each) in adapter.CHANGES_TYPE for each in others)
        if not step.transformer:
            return is_plain
        is_one = made(names, step.transformer)[1].kind != "pipeline" and (only_scales(names, step) or not is_kept)
        return is_plain and is_one and step.side == FEATURES

    return all(map(suits, route.conversions))
