"""How many rows are drawn by hand, and which sampler draws as many."""

import re
from functools import partial

import libcst as cst

from imbal_audit.fixes import adapter
from imbal_audit.fixes.calls import KnownCall
from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import constant, keywords, last_name, target
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.by_hand import TWO_CLASSES, Balancing
from imbal_audit.fixes.moving.supplies import StandIn
from imbal_audit.fixes.project import Site
from imbal_audit.fixes.unfixable import require
from imbal_audit.semantics.arrays import sampling

_REASON = "no sampler draws the same share of each class as the code does"


def stand_in(balancing: Balancing) -> StandIn:
    return StandIn(partial(_sampler, balancing))


def _sampler(balancing: Balancing, edits: Edits, at: Node) -> str:
    draws, sizes = balancing.draws(), _sizes(balancing)
    require(len({names.script.text(size) for names, size in sizes}) == 1 and not balancing.only_classes(), _REASON)
    (names, size), options = sizes[0], []
    compared = [(home, each.comparisons[0].comparator) for home, each in balancing.tests()]
    classes = {str(constant(each)).lower() for _, each in compared if constant(each) is not None}
    are_two = len(classes) == 2 or any(classes and classes <= each for each in TWO_CLASSES)
    adds = any(_adds_rows(*each) for each in draws) or (len(draws) > 1 and any(replaces(each) for _, each in draws))
    if times := _multiple(names, size):
        require(are_two and len(sizes) == 1 and not adds and times >= 1, _REASON)
        options.append(f"{adapter.RATIO}=1 / {times}")
    else:
        are_even = are_two or not classes or len(classes) == len(sizes) > 1
        would_grow = adds and constant(size) is not None and not (are_two and len(sizes) == 1)  # to the largest class
        require(are_even and not would_grow and not names.script.all(cst.BinaryOperation, size), _REASON)
    for home, draw in draws[:1]:
        if (seed := keywords(draw.node).get(adapter.SEED)) and (value := constant(home.value(seed))) is not None:
            options.append(f"{adapter.SEED}={value}")
    return f"{edits.imported(adapter.OVER_SAMPLER if adds else adapter.UNDER_SAMPLER, at)}({', '.join(options)})"


def _sizes(balancing: Balancing) -> list[Site]:
    """Of each draw, or of a slice."""
    inner = balancing
    while inner.helper:
        inner = inner.helper[0]
    sizes = [(inner.names, each.upper) for each in inner.names.script.all(cst.Slice, inner.draw) if each.upper]
    sizes += [(names, require(each.argument("size"), _REASON)) for names, each in balancing.draws()]
    require(all(last_name(size) != "None" for _, size in sizes), _REASON)
    return [Site(names, names.value(size)) for names, size in sizes]


def replaces(draw: KnownCall) -> bool:
    """It may draw a row twice."""
    given = draw.argument("replace") or next(filter(None, map(keywords(draw.node).get, adapter.REPLACES)), None)
    if given:
        return constant(given) is not False
    return draw.effect is sampling.bootstrap or bool(getattr(draw.effect, "of_any_list", False))


def _multiple(names: Names, size: Expression) -> float | None:
    """3 for `3 * len(rare)`."""
    size = size.args[0].value if isinstance(size, cst.Call) and last_name(size) == "int" and size.args else size
    if not (isinstance(size, cst.BinaryOperation) and isinstance(size.operator, cst.Multiply)):
        return None
    numbers = [constant(names.value(each)) for each in (size.left, size.right)]
    return next((each for each in numbers if isinstance(each, int | float) and None in numbers), None)


def _adds_rows(names: Names, draw: KnownCall) -> bool:
    if not (replaces(draw) and draw.subject):
        return False
    script, size = names.script, names.value(draw.argument("size") or draw.node)
    words = f"{script.text(target(script.statement(draw.node)) or draw.subject)} {script.text(draw.subject)}".lower()
    if hint := re.search("(upsampl|over|minor)|down|under|major", words):
        return bool(hint[1])
    is_rare = re.search(r"""==\s*['"]?(1|true|yes)""", script.text(names.value(draw.subject)).lower())
    is_asked_for = constant(draw.argument("replace") or keywords(draw.node).get(adapter.REPLACES[0])) is True
    return bool(is_rare) or last_name(size) == "max" or (is_asked_for and last_name(size) != "min")
