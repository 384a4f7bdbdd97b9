"""Traces what a split is given back through the steps that must come after the split."""

from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from imbal_audit.fixes import adapter
from imbal_audit.fixes.calls import made
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import assigned, base, elements, last_name, target
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.flow import Flow
from imbal_audit.fixes.moving.steps import FEATURES, LABELS, Conversion, Sampling, Step, conversion, sampling


class Route(NamedTuple):
    start: tuple[Expression, Expression]  # the features and the labels that the first step is given
    steps: Sequence[Step]  # in the order in which they run

    @property
    def conversions(self) -> list[Conversion]:
        return [step for step in self.steps if isinstance(step, Conversion)]


def resampled_route(flow: Flow, first: Sequence[Node], rows: tuple[Expression, Expression]) -> Route | None:
    """`first` are the statements that the flow starts at. Steps that may as well precede a sampler are left out."""
    names, sides = flow.names, []
    for side, given in enumerate(rows):
        steps = _steps_back(flow, first, given, side)
        while steps and _suits_a_sampler(names, steps[-1]):
            steps.pop()
        sides.append(steps)
    if len({tuple(step.call for step in steps if isinstance(step, Sampling)) for steps in sides}) > 1:
        return None
    start = [_input(sides[side][-1], side) if sides[side] else rows[side] for side in (FEATURES, LABELS)]
    merged = [*sides[FEATURES], *(step for step in sides[LABELS] if isinstance(step, Conversion))]
    merged.sort(key=lambda step: names.script.end(step.call if isinstance(step, Sampling) else step.value))
    return Route((start[0], start[1]), merged)


def fitted_route(flow: Flow, fit: Node, rows: tuple[Expression, Expression]) -> Route | None:
    """From the transformer that `fit` fits."""
    steps = _steps_back(flow, (), rows[FEATURES], FEATURES, fit)
    conversions = [step for step in reversed(steps) if isinstance(step, Conversion)]
    if not (steps and len(steps) == len(conversions) and conversions[0].fit and conversions[0].fit.node is fit):
        return None
    return Route((conversions[0].holder, rows[LABELS]), conversions)


def _input(step: Step, side: int) -> Expression:
    return step.inputs[side] if isinstance(step, Sampling) else step.holder


def _steps_back(flow: Flow, first: Sequence[Node], value: Expression, side: int, fit: Node | None = None) -> list[Step]:
    steps: list[Step] = []
    while step := _step_to(flow, first, value, side, fit):
        steps.append(step)
        if isinstance(step, Conversion) and step.fit and step.fit.node is fit:
            break
        value = _input(step, side)
    return steps


def _step_to(flow: Flow, first: Sequence[Node], value: Expression, side: int, fit: Node | None) -> Step | None:
    names, script = flow.names, flow.names.script
    if not isinstance(value, cst.Name):
        step = conversion(names, None, value, side, fit)
        return step if step.wrappers else None
    earlier = [each for each in names.of(value) if each.statement is not script.statement(value)]
    found = max(earlier, key=lambda each: script.start(each.name), default=None)
    if not found or found not in flow.bindings or (statement := found.statement) in first:
        return None
    if not names.share_a_function(statement, value):
        return None
    if not names.always_precedes(statement, value):
        return None
    if sampled := sampling(names, assigned(statement)):
        return sampled if sampled.outputs[side] == found else None
    if not (given := assigned(statement)) or elements(target(statement)):
        return None
    step, changed = conversion(names, statement, given, side, fit), target(statement)
    if found.changes:  # as in `X[columns] = scaler.fit_transform(X[columns])`
        return step if step.fit and changed and names.is_same(base(changed), step.holder) else None
    return step if step.wrappers or isinstance(given, cst.Name) else None


def _suits_a_sampler(names: Names, step: Step) -> bool:
    if isinstance(step, Sampling):
        return False
    if step.transformer and "codes" not in made(names, step.transformer)[1].traits:
        return False
    return all(
        isinstance(each, cst.BinaryOperation)
        or last_name(each) in adapter.CHANGES_TYPE
        or (step.transform and each is step.transform.node)
        for each in step.wrappers
    )
