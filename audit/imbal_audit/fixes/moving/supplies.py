"""Finds in the code where resampled rows come from, and what would give the real ones."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.adapter import Importable
from imbal_audit.fixes.calls import all_known, known, made
from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.names import Binding, Names
from imbal_audit.fixes.editing.nodes import assigned, elements, last_name, target
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.flow import Flow
from imbal_audit.fixes.moving.steps import (
    FEATURES,
    Sampling,
    is_foreign,
    require_a_movable_sampler,
    sampling,
    unwrapped,
)
from imbal_audit.fixes.project import EditedProject, Site
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding

CHOSEN = "chosen_sampler"
_LITERALS = (cst.BaseNumber, cst.SimpleString, cst.Dict, cst.List, cst.Tuple)


class StandIn(NamedTuple):
    """A sampler that is written anew where it is needed."""

    code: Callable[[Edits, Node], str]
    is_optional: bool = False  # it may be None

    @classmethod
    def variable(cls, name: str) -> "StandIn":
        return cls(lambda *_: name, is_optional=True)


class Supply(NamedTuple):
    """Where resampled rows come into the variables of one file."""

    names: Names
    seeds: Sequence[Binding]
    real: Mapping[Node, Expression | str]  # what takes the place of an expression, or of a variable's value
    sampler: Sampling | StandIn | None = None
    statements: Collection[Node] = ()  # that only resample, and go if nothing needs them
    becoming: Mapping[Node, str] = {}  # a line that takes the place of such a statement, or follows it if it stays

    @property
    def place(self) -> Node:
        return min([*(each.name for each in self.seeds), *self.real], key=self.names.script.start)


def sites(project: EditedProject, finding: Finding) -> list[Site]:
    """The cause, and then each call that led to it."""
    found = [project.site(place) for place in reversed(finding.story[: finding.earlier_steps + 1])]
    scopes = [(names, names.function_around(node)) for names, node in found]
    return [site for at, site in enumerate(found) if not at or scopes[at] != scopes[at - 1]]  # a lambda is no caller


def samplings(project: EditedProject, finding: Finding) -> Iterator[tuple[Names, Sampling]]:
    """A helper that does nothing else stands for the sampler in it, and comes first."""
    (names, cause), *callers = sites(project, finding)
    if not (call := known(names, cause, calls.RESAMPLES)) or not call.receiver:
        return
    require_a_movable_sampler(names, call.receiver)
    function = names.function_around(cause)
    if function and callers and isinstance(site := callers[0].node, cst.Call):
        given = names.arguments(site, function)
        features, labels = (given.get(_parameter_returned(names, function, side)) for side in range(2))
        if features and labels and (step := sampling(callers[0].names, site, (features, labels))):
            yield callers[0].names, step
            return
    if step := sampling(names, cause):
        yield names, step


def supply_of(names: Names, steps: Sequence[Sampling], sampler: Sampling | StandIn | None = None) -> Supply:
    real: dict[Node, Expression | str] = {
        output.name: given for step in steps for output, given in zip(step.outputs, step.inputs, strict=True)
    }
    seeds = [each for step in steps for each in step.outputs]
    return Supply(names, seeds, real, sampler, [step.statement for step in steps])


def rivals(names: Names, step: Sampling, at: Node) -> list[Sampling]:
    """With the samplers that other branches, beside `at`, would run in its place."""
    region, words = names.script.outermost(step.statement, at), [each.name.value for each in step.outputs]
    others = (sampling(names, each.node) for each in all_known(names, calls.RESAMPLES, region))
    alike = [each for each in others if each and [output.name.value for output in each.outputs] == words]

    def feeds(one: Sampling, other: Sampling) -> bool:
        return one != other and Flow(names, one.outputs).holds_rows(other.inputs[FEATURES])

    return [each for each in alike if not (feeds(each, step) or feeds(step, each))] or [step]


def guard(names: Names, step: Sampling) -> cst.If | None:
    """The plain `if` under which rows are resampled in place, so that they stay as they are without it."""
    script = names.script
    block, branch = [*script.ancestors(step.statement), None, None][1:3]
    is_in_place = [each.name.value for each in step.outputs] == [*map(script.text, step.inputs)]
    is_plain = isinstance(branch, cst.If) and not branch.orelse and not isinstance(script.parent(branch), cst.If)
    is_first = is_plain and block and not any(names.changed(each, block) for each in step.inputs)
    return branch if is_in_place and is_first and isinstance(branch, cst.If) else None


def sampler_code(edits: Edits, step: Sampling, at: Node) -> str:
    """As one step of a pipeline. A helper, a pipeline of samplers or another library's sampler is wrapped."""
    script, must_hide = edits.script, is_foreign(edits.names, step.sampler)  # cloning copies a method's object too
    if step.sampler and made(edits.names, step.sampler)[1].kind != "pipeline" and not must_hide:
        return script.text(step.sampler)
    function, rest = script.text(step.call.func), elements(target(step.statement))[2:]
    if [each.value for each in step.call.args] != list(step.inputs) or rest or must_hide:
        call = script.text(step.call, dict(zip(step.inputs, ("rows", "labels"), strict=True)))
        function = f"lambda rows, labels: {call}{'[:2]' * bool(rest)}"
    return adapter.AS_SAMPLER.format(wrapper=edits.imported(adapter.FUNCTION_SAMPLER, at), function=function)


def chosen(edits: Edits, step: Sampling, at: Node) -> Supply:
    """Each branch leaves its sampler in one variable, which `at` can read. It is None where none is chosen."""
    names, script = edits.names, edits.script
    steps, region, name = rivals(names, step, at), script.outermost(step.statement, at), edits.fresh(CHOSEN)
    require(
        len(steps) == len(all_known(names, calls.RESAMPLES, region)) or not step.sampler,
        "a branch has several samplers",
    )
    if not names.always_precedes(step.statement, at):
        edits.insert_before(region, [f"{name} = None"])
    attempts = [each.body for each in script.all(cst.Try, region) if not names.always_precedes(step.statement, at)]
    untried = [each.statement for each in steps if not any(script.holds(body, each.call) for body in attempts)]
    becoming = {each.statement: f"{name} = {sampler_code(edits, each, region)}" for each in steps}
    # One that has a fallback still runs, so that it is chosen only if it succeeds.
    return supply_of(names, steps, StandIn.variable(name))._replace(statements=untried, becoming=becoming)


def remade(names: Names, sampler: Expression, site: Site | None = None) -> StandIn:
    """For any place in any file. `site` calls the function that it is made in."""
    reason = f"the sampler on {names.script.where(sampler)} is made with values that other code does not have"

    def code(edits: Edits, at: Node, names: Names = names, node: Expression = sampler) -> str:
        if node is sampler:
            require(made(names, sampler)[1].kind == "sampler" and not is_foreign(names, sampler), reason)
        replacing: dict[Node, str] = {}
        for name in (
            each for each in names.reads_in(node) if names.of(each) or known(names, names.script.parent(each))
        ):
            dotted = takewhile(lambda each: isinstance(each, cst.Attribute), names.script.ancestors(name))
            whole = [name, *dotted][-1]
            found = known(names, names.script.parent(whole))
            module, _, word = names.imported_as(whole).rpartition(".")
            if found and module:
                replacing[whole] = edits.imported(Importable(module, word), at)
            elif names.of(name) and (edits.names is not names or names.changed(name, at)):
                replacing[name] = code(edits, at, *_constant(names, name, site, reason))
        return names.script.text(node, replacing)

    return StandIn(code)


def _constant(names: Names, name: cst.Name, site: Site | None, reason: str) -> Site:
    """The literal, or the making of an estimator, that a variable stands for."""
    found = require(names.definition(name), reason)
    if isinstance(parameter := names.script.parent(found.name), cst.Param):
        function = found.statement
        if not (site and isinstance(site.node, cst.Call) and isinstance(function, cst.FunctionDef)):
            return require(None, reason)
        given = names.arguments(site.node, function).get(name.value)
        names, value = (site.names, given) if given else (names, require(parameter.default, reason))
    else:
        value = require(names.assigned_to(found), reason)
    is_plain = isinstance(value, (cst.Name, *_LITERALS)) or made(names, value)[1].kind != "unknown"
    require(is_plain, reason)
    return Site(names, value)


def _parameter_returned(names: Names, function: cst.FunctionDef, side: int) -> str:
    """The one whose rows every `return` hands back on this side, only resampled."""

    def origins(node: Expression | None, seen: frozenset[Binding]) -> set[str]:
        if (call := known(names, node, calls.RESAMPLES)) and call.rows:
            return origins(call.rows[side], seen)
        if not isinstance(node, cst.Name):
            inner = unwrapped(names, node) if node and last_name(node) in adapter.CHANGES_TYPE else None
            return origins(inner, seen) if inner else {""}
        found: set[str] = set()
        for each in names.of(node) - seen:
            step = sampling(names, assigned(each.statement))
            value = step.call if step and step.outputs[side] == each else names.assigned_to(each)
            found |= {node.value} if each.statement is function else origins(value, seen | {each})
        return found

    sides = [each[side] if len(each := elements(result)) > 1 else result for result in names.results_of(function)]
    words = {word for each in sides for word in origins(each, frozenset())}
    return words.pop() if len(words) == 1 else ""
