"""A search whose model becomes the last step of a pipeline."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.adapter import MODEL_PREFIX
from imbal_audit.fixes.calls import KnownCall, known, made
from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import argument, assigned, constant, elements, is_unpacked, last_name, target
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.clearing import Clearing
from imbal_audit.fixes.moving.pipelines import pipeline, pipeline_steps
from imbal_audit.fixes.moving.routes import Route
from imbal_audit.fixes.unfixable import require

# What each result would be without the pipeline.
_BARE = {
    adapter.WINNER: "{0}[-1]",
    adapter.WINNING_SETTINGS: f'{{{{name.removeprefix("{MODEL_PREFIX}"): value for name, value in {{0}}.items()}}}}',
    adapter.ALL_RESULTS: f'{{{{name.replace("{MODEL_PREFIX}", "", 1): value for name, value in {{0}}.items()}}}}',
}


class Search(NamedTuple):
    made: KnownCall
    uses: list[Node]  # each expression that stands for it

    @classmethod
    def of(cls, names: Names, model: Expression) -> "Search | None":
        value, kind = made(names, model)
        call = known(names, value) if kind.kind == "search" else None
        if not call or is_unpacked(call.node) or "grid" not in call.signature.keywords:
            return None
        return cls(call, list(dict.fromkeys(uses(names, value))))

    def attributes(self, names: Names) -> list[cst.Attribute]:
        return [each for each in map(names.script.parent, self.uses) if isinstance(each, cst.Attribute)]

    def fits(self, names: Names) -> list[KnownCall]:
        return [fit for each in self.attributes(names) if (fit := known(names, names.script.parent(each), calls.FITS))]

    def with_steps(self, edits: Edits, steps: Sequence[tuple[str, str]], resamples: bool) -> Mapping[Node, str]:
        """What changes in the call that makes it."""
        call, kinds = self.made.node, [name for name, _ in steps]
        model = require(self.made.argument("model"), "the search's model cannot be seen")
        grid = require(argument(call, 1, *adapter.GRIDS), "the grid cannot be seen")
        labels = [name if kinds.count(name) == 1 else f"{name}_{at}" for at, name in enumerate(kinds, 1)]
        pairs = [*zip(labels, (text for _, text in steps), strict=True), (adapter.MODEL_STEP, edits.script.text(model))]
        listed = ", ".join(f'("{label}", {text})' for label, text in pairs)
        is_alone = len(self.fits(edits.names)) <= 1
        return {
            model: f"{pipeline(edits, call, resamples, is_named=True)}([{listed}])",
            **_prefixed_grid(edits.names, grid, is_alone),
        }

    def keep_results(self, edits: Edits, fit: cst.Call, name: str, takes_other_features: bool = False) -> None:
        """Later code, wherever it is, still gets the bare model and the bare names of its parameters."""
        script, statement = edits.script, edits.script.statement(fit)
        attributes = self.attributes(edits.names)
        for each in (each for each in attributes if each.value is fit):
            require(last_name(each) in _BARE or not takes_other_features, "the search is used where it is fitted")
            edits.wrap(each, *_BARE.get(last_name(each), "{0}").format("\0").split("\0"))
        wanted = {last_name(each) for each in attributes if each.value is not fit}
        parents = map(script.parent, self.uses)
        if not all(
            isinstance(each, cst.Attribute | cst.Expr) or isinstance(target(each), cst.Name) for each in parents
        ):
            wanted |= {adapter.WINNER, adapter.WINNING_SETTINGS} | script.words  # it is handed on
        if not re.search(rf"""['".]{adapter.RESULT_PREFIX}(?!grid)""", script.source.text):
            wanted.discard(adapter.ALL_RESULTS)
        wanted |= {adapter.WINNER} if takes_other_features else set()
        if constant(self.made.argument("refit")) is False:
            wanted.discard(adapter.WINNER)
        if lines := [f"{name}.{word} = {_BARE[word].format(f'{name}.{word}')}" for word in _BARE if word in wanted]:
            is_own = name and (assigned(statement) is fit or isinstance(statement, cst.Expr | cst.Assign))
            require(is_own, f"{script.where(fit)} hands the search on")
            edits.insert_after(statement, ["# The results as they would be without the pipeline.", *lines])


class Tuning(NamedTuple):
    """`Search(model, grid).fit(X, y)`"""

    call: cst.Call
    rows: tuple[Expression, Expression]
    receiver: Expression
    search: Search

    @classmethod
    def find(cls, names: Names, call: cst.Call) -> "Tuning | None":
        fit = known(names, call, calls.FITS)
        search = Search.of(names, fit.receiver) if fit and fit.receiver and fit.rows else None
        return cls(call, fit.rows, fit.receiver, search) if fit and fit.receiver and fit.rows and search else None

    def replaced(self, names: Names) -> list[Node]:
        return list(self.rows)

    def mend(self, clearing: Clearing, route: Route) -> None:
        edits, search = clearing.edits, self.search
        names, script, made = edits.names, edits.script, search.made.node
        require(len(self.call.args) == 2, "the search is given more than rows")
        if folds := search.made.argument("cv"):
            clearing.require_no_rows(folds)
            clearing.stratify(folds)
        transformers = [step for step in route.conversions if step.fit]
        is_shared = len(search.fits(names)) > 1
        steps = list(pipeline_steps(clearing, route, self.call if is_shared else made))
        changes = search.with_steps(edits, steps, bool(clearing.sampler))
        if is_shared:
            self._make_anew(clearing, changes)
        else:
            for node, text in changes.items():
                edits.replace(node, text)
        statement = script.statement(self.call)
        name = target(statement) if assigned(statement) is self.call and self.receiver is made else self.receiver
        search.keep_results(
            edits, self.call, script.text(name) if name and name is not made else "", bool(transformers)
        )
        for node, text in zip(self.rows, clearing.real(route, self.call), strict=True):
            edits.replace(node, text)

    def _make_anew(self, clearing: Clearing, changes: Mapping[Node, str]) -> None:
        """For this fit, and as it was for the next one that is given other rows."""
        edits, made = clearing.edits, self.search.made.node
        script, fits = edits.script, self.search.fits(edits.names)
        following = [each for each in fits if script.is_before(self.call, each.node)][:1]
        restored = [each for each in following if each.argument("features") not in clearing.replaced]
        for fit, replacing in [(self.call, changes), *((each.node, {}) for each in restored)]:
            clearing.require_same(made, fit)
            line = (
                f"{script.text(self.receiver)} = {edits.lifted(script.text(made, replacing), script.statement(made))}"
            )
            edits.insert_before(script.statement(fit), [line])


def uses(names: Names, node: Node) -> Iterator[Node]:
    yield node
    parent = names.script.parent(node)
    if parent and assigned(parent) is node and isinstance(target(parent), cst.Name):
        for read in names.readers(parent):
            if names.script.is_before(parent, read) or not isinstance(names.script.statement(read), cst.Assign):
                yield from uses(names, read)
    elif isinstance(parent, cst.Attribute) and (fit := known(names, names.script.parent(parent), calls.FITS)):
        yield from uses(names, fit.node)


def _prefixed_grid(names: Names, given: Expression, may_edit_its_source: bool) -> Mapping[Node, str]:
    script, grid, found = names.script, names.value(given), names.definition(given)
    is_own = may_edit_its_source and found and names.assigned_to(found) is grid and names.readers_of(found) == [given]
    keys = [each for option in elements(grid) or [grid] for each in _keys(option)]
    if (given is grid or is_own) and None not in keys:
        return {each: re.sub(r"""^(\w?['"]+)?""", rf"\g<0>{MODEL_PREFIX}", script.text(each)) for each in keys if each}
    prefixed = f'{{{{f"{MODEL_PREFIX}{{{{name}}}}": values for name, values in {{0}}.items()}}}}'
    if elements(grid):
        return {given: f"[{prefixed.format('grid')} for grid in {script.text(given)}]"}
    lists = [each for each in script.all(cst.List) if each.elements and all(map(_is_a_grid, elements(each)))]
    is_mapping = isinstance(grid, cst.Dict) or last_name(grid) == "dict" or not lists
    is_plain = isinstance(given, cst.Name | cst.Subscript | cst.Attribute | cst.Call | cst.Dict)
    require(is_mapping and is_plain, "the grid may be a list")
    return {given: prefixed.format(script.text(given))}


def _is_a_grid(node: Expression) -> bool:
    values = [each.value for each in node.elements] if isinstance(node, cst.Dict) else []
    return bool(values) and all(isinstance(each, cst.List | cst.Tuple | cst.Call | cst.Name) for each in values)


def _keys(option: Expression) -> list[Node | None]:
    """None stands for any that are not spelt out."""
    if isinstance(option, cst.Dict):
        return [
            each.key if isinstance(each, cst.DictElement) and isinstance(constant(each.key), str) else None
            for each in option.elements
        ]
    is_dict = isinstance(option, cst.Call) and last_name(option) == "dict"
    return [each.keyword for each in option.args] if isinstance(option, cst.Call) and is_dict else [None]
