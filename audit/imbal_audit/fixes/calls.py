"""Looks a file's calls up in the libraries' tables, so that a fix knows them as the audit does."""

from functools import lru_cache
from typing import NamedTuple

import libcst as cst

from imbal_audit.domain.signatures import Parameter, Signature
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import argument, base, constant, key, last_name, receiver
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.interpret import copies
from imbal_audit.interpret.catalog import Meaning
from imbal_audit.libraries import catalog
from imbal_audit.semantics import unknown
from imbal_audit.semantics.arrays import (
    frames,
    grouping,
    indexing,
    reductions,
    reshaping,
    sampling,
    statistics,
    subsets,
)
from imbal_audit.semantics.models import fitting, making, predicting, splits, training
from imbal_audit.semantics.scoring import metrics
from imbal_audit.semantics.stores import files
from imbal_audit.semantics.tables import draws, relations

Effects = tuple[object, ...]  # as the tables list them, or their classes

RESAMPLES: Effects = (fitting.fit_resample,)
MAKES: Effects = (making.Make,)
FITS: Effects = (fitting.FitModel,)
TRANSFORMS: Effects = (fitting.transform,)
FITS_AND_TRANSFORMS: Effects = (fitting.fit_transform,)
LEARNS: Effects = FITS + FITS_AND_TRANSFORMS
# What these make of a row depends on the other rows, and cannot be kept for new ones.
DEPENDS_ON_ALL: Effects = (fitting.Learn, fitting.fit_predict, statistics.bins, statistics.per_group)
PREDICTS: Effects = (predicting.Predict,)
HOLDS_OUT: Effects = (splits.HoldOut, draws.RandomParts)
CUTS_FOLDS: Effects = (splits.folds,)
VALIDATES: Effects = (training.CrossValidate,)
SAMPLES: Effects = (sampling.Sample,)
DRAWS_EXACTLY: Effects = (*SAMPLES, sampling.bootstrap)  # and fails if there are too few
DRAWS: Effects = (*DRAWS_EXACTLY, draws.sample, draws.sample_classes, subsets.End)
FILTERS: Effects = (subsets.query, subsets.filter_, grouping.group, grouping.one_group, reshaping.where)
SHUFFLES: Effects = (sampling.shuffle_each,)
PICKS: Effects = (subsets.drop, subsets.take, subsets.take_some, *SHUFFLES, sampling.shuffle_in_place)
STACKS: Effects = (reshaping.Concatenate, frames.append, relations.union)
ADDS_COLUMNS: Effects = (frames.assign,)
MERGES: Effects = (frames.Merge,)
CONVERTS: Effects = (
    *(reshaping.Keep, reshaping.named_values, reshaping.renumber, reshaping.values, reshaping.view),
    *(copies.copy, copies.deep_copy, frames.table),
)
SUMMARISES: Effects = (statistics.Summarise, reductions.total, reductions.Best, reductions.distinct)
SHOWS: Effects = (unknown.show, unknown.plot, unknown.tally, unknown.summary, statistics.Flags)
SCORES: Effects = (metrics.Score,)
SCORES_ITSELF: Effects = (predicting.score,)
MEASURES: Effects = (*SCORES, *SCORES_ITSELF, training.CrossValidate, unknown.tally)
FINDS_BEST: Effects = (reductions.BestPosition,)
LOCATES: Effects = (indexing.locator,)
SAVES: Effects = (files.Write,)
LOADS: Effects = (files.Read,)


class KnownCall(NamedTuple):
    node: cst.Call
    effect: object
    signature: Signature
    receiver: Expression | None  # of a method
    returns: str  # the name of a type in the tables

    def argument(self, role: Parameter) -> Expression | None:
        return argument(self.node, self.signature.positions.get(role), *self.signature.keywords.get(role, ()))

    @property
    def subject(self) -> Expression | None:
        """What it works on."""
        return self.argument("data") or self.receiver or argument(self.node, 0)

    @property
    def rows(self) -> tuple[Expression, Expression] | None:
        features, labels = self.argument("features"), self.argument("labels")
        return (features, labels) if features and labels else None

    @property
    def is_across(self) -> bool:
        """It drops or joins columns, and not rows."""
        is_direction = isinstance(self.effect, reshaping.Concatenate) and self.effect.direction == "across"
        return is_direction or constant(self.argument("axis")) in (1, "columns") or bool(self.argument("columns"))


def known(names: Names, node: Node | None, effects: Effects = ()) -> KnownCall | None:
    """The call, if a table has it: with one of these effects, when any are given."""
    found = _looked_up(names, node) if isinstance(node, cst.Call) else None
    return found if found and (not effects or _is_among(found.effect, effects)) else None


def all_known(names: Names, effects: Effects, inside: Node | None = None) -> list[KnownCall]:
    return [found for call in names.script.all(cst.Call, inside) if (found := known(names, call, effects))]


def is_attribute(node: Node | None, effects: Effects) -> bool:
    meaning = isinstance(node, cst.Attribute) and catalog().member("", "array", node.attr.value, "attributes")
    return bool(meaning and _is_among(meaning.effect, effects))


def made(names: Names, model: Expression) -> tuple[Expression, making.Make]:
    """The code that makes an estimator, and what the tables say of it."""
    value = names.value(model)
    if (fit := known(names, value, FITS)) and fit.receiver:
        value = names.value(fit.receiver)
    call = known(names, value)
    return value, call.effect if call and isinstance(call.effect, making.Make) else making.Make("unknown")


def parts(names: Names, model: Expression) -> list[tuple[cst.Call, making.Make]]:
    """An estimator, and all that it holds."""
    waiting, found = [model], dict[cst.Call, object]()
    while waiting:
        value = names.value(waiting.pop())
        waiting += [name for name in names.reads_in(value) if name is not value and names.value(name) is not name]
        found |= {each.node: each.effect for each in all_known(names, MAKES, value)}
    return [(call, effect) for call, effect in found.items() if isinstance(effect, making.Make)]


def reads_only_columns(names: Names, name: Node) -> bool:
    for node in names.script.ancestors(name):
        if base(node) is not name:
            break
        if is_attribute(node, (reductions.no_rows, grouping.group_name)):
            return True
        if isinstance(node, cst.Subscript) and is_attribute(node.value, (reductions.shape,)):
            return not names.script.text(node).endswith("[0]")
        if constant(key(node)) == 0 and last_name(names.script.call_with(node)) == "len":  # of the first row
            return isinstance(names.script.parent(node), cst.Arg)
    return False


def _is_among(effect: object, effects: Effects) -> bool:
    return any(effect is each or (isinstance(each, type) and isinstance(effect, each)) for each in effects)


@lru_cache(maxsize=8192)
def _looked_up(names: Names, call: cst.Call) -> KnownCall | None:
    tables, function = catalog(), call.func
    meaning: Meaning | None = None
    if dotted := names.imported_as(function) or _unbound(names, function):
        meaning = tables.callable(dotted)
    elif isinstance(function, cst.Attribute):
        word, maker = function.attr.value, known(names, names.value(function.value), MAKES)
        own = tables.member(maker.returns, "model", word, "methods") if maker and maker.returns else None
        meaning = own or tables.member("", "model" if word in tables.telling_methods else "array", word, "methods")
    subject = None if dotted else receiver(call)
    return meaning and KnownCall(call, meaning.effect, meaning.signature, subject, meaning.returns)


def _unbound(names: Names, node: Node) -> str:
    """The dotted name of a built-in, or of what a star or a forgotten import stands for."""
    if isinstance(node, cst.Attribute):
        outer = _unbound(names, node.value)
        return f"{outer}.{node.attr.value}" if catalog().library(outer) else ""
    if not isinstance(node, cst.Name) or "." in node.value:
        return ""
    origins = [names.origin(each) for each in names.of(node)]  # the same thing may be imported from two modules
    return min(origins) if origins else catalog().unbound(node.value, names.star_imports)
