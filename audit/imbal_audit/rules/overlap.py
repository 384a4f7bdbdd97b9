"""Whether something that learned from some rows has seen others."""

import re
from itertools import product
from typing import Any

from imbal_audit.domain.events import Seeded
from imbal_audit.domain.rows import (
    HEAD,
    HELD_OUT,
    TAIL,
    TRAINING,
    UNSEEDED,
    Part,
    Picked,
    Rows,
    Split,
    Statistic,
    shared_parts,
)
from imbal_audit.domain.trace import Condition

_DATE = re.compile(r"\d{4}-\d\d")


def seen_part(fitted: Rows, scored: Rows) -> str | None:
    """How rows that are held out come to be among the fitted ones, as the end of a sentence."""
    if not (fitted.sources & scored.sources):
        return None
    shared = len(shared_parts([fitted.parts, scored.parts]))
    mine, theirs = fitted.parts[shared:], scored.parts[shared:]
    if not mine:
        is_held_out = any(part.side == HELD_OUT and not part.is_manual for part in theirs[-1:])
        return "all the rows, the held-out ones too" if is_held_out and scored.sources <= fitted.sources else None
    if len(mine) > 1 or not theirs:
        return None
    if mine[0].is_drawn_anew and mine[0].split is theirs[0].split:
        return "a slice of rows that are shuffled again each time they are read"
    is_a_member = mine[0].members & set(theirs[-1:]) and scored.sources <= fitted.sources
    if is_a_member and not (theirs[-1].is_class or "one of several" in scored.traits):
        return "parts that were joined again, the held-out one too"
    if len(theirs) > 1 or fitted.sources != scored.sources:
        return None
    if _is_blind_to(mine[0], theirs[0]) and _picks(fitted) == _picks(scored):
        return "rows that were picked before the split, the held-out ones too"
    if _reaches_into(mine[0].side, theirs[0].side) and _warms_up(scored):
        return None
    return _overlap(mine[0], theirs[0])


def _warms_up(period: Rows) -> bool:
    """A window runs over these rows alone, so they start early, and the first of them get no value."""
    return any(each.is_running and each.rows.same_as(period) for each in period.causes(Statistic))


def _is_blind_to(picked: Part, scored: Part) -> bool:
    """A filter or slice cannot leave out the rows that a later split draws at random."""
    is_drawn = scored.side == HELD_OUT and scored.split.is_random and not scored.is_manual
    is_earlier = picked.born < scored.born and picked.split.place.run is scored.split.place.run
    return is_drawn and is_earlier and picked.is_blind


def _picks(rows: Rows) -> set[Picked]:
    return {each for each in rows.traits if isinstance(each, Picked)}


def _overlap(fitted: Part, scored: Part) -> str | None:
    one, other = fitted.split, scored.split
    if one is other and (fitted.side, scored.side) == (HEAD, TAIL):
        is_past = _is_past(fitted.edge, scored.edge) or _is_past(_fraction(fitted.share), _fraction(scored.share))
        return "a slice that overlaps the held-out one" if is_past else None
    if one is other and fitted.is_drawn and scored.is_drawn:
        return "a random draw that overlaps the held-out one"
    if one is other and _reaches_into(fitted.side, scored.side):
        return "a period that overlaps the held-out one"
    if one is other or (fitted.side, scored.side) != (TRAINING, HELD_OUT) or not other.is_random:
        return None
    if one.rotates and other.kind == "holdout" and not one.place.excludes(other.place):
        return "folds of all the rows, the held-out ones too"
    if not one.is_random:
        return None
    # Two scripts may seed the global generator alike.
    may_repeat = one.place.run is not other.place.run and all(each.place.run.all(Seeded) for each in (one, other))
    is_unseeded = UNSEEDED in (one.seed, other.seed) and not may_repeat
    are_seeded_apart = len({one.seed, other.seed} - {None, UNSEEDED}) == 2
    return (
        "a part of another random split"
        if (is_unseeded or are_seeded_apart) and not one.place.excludes(other.place)
        else None
    )


def _fraction(share: Any) -> object:
    match share:
        case None, "Multiply", float() as fraction:
            return fraction
    return None


def _is_past(end: object, start: object) -> bool:
    if isinstance(end, str) and isinstance(start, str):  # of two spellings of a day, neither is the later
        return bool(_DATE.match(end) and _DATE.match(start)) and end[: len(start)] > start[: len(end)]
    return isinstance(end, int | float) and isinstance(start, int | float) and end > start > 0


def _reaches_into(fitted: Any, scored: Any) -> bool:
    """Nothing need lie between two strict bounds, as none does between one day and the next."""
    match fitted, scored:
        case (_, "LessThan", _), (_, "GreaterThan", _):
            return False
        case (column, "LessThanEqual", end), (same, "GreaterThanEqual" | "Equal" as test, start) if end == start:
            return bool(column == same) and (test == "Equal" or isinstance(end, int))  # no row need fall on a moment
        case (column, "LessThan" | "LessThanEqual", end), (same, "GreaterThan" | "GreaterThanEqual" | "Equal", start):
            return bool(column == same) and _is_past(end, start)
    return False


def are_picked_apart(fitted: Rows, scored: Rows) -> bool:
    """A model is given the same columns each time, so two tables that were picked from differently have other rows."""
    mine, theirs = _picks(fitted), _picks(scored)
    return bool(mine - theirs) and (bool(theirs - mine) or len(scored.parts) > len(fitted.parts))


def as_labelled(features: Rows, labels: Rows | None) -> Rows:
    """Features have a row for each label. Where those are whole, a key picked columns and a test let all pass."""
    if not (labels and labels.sources == features.sources and features.lies_in(labels)):
        return features
    if not all(isinstance(part.side, Condition | None) for part in features.parts[len(labels.parts) :]):
        return features
    return features._replace(parts=labels.parts, traits=features.traits - (_picks(features) - _picks(labels)))


def is_picked_as(rows: Rows, part: Part) -> bool:
    """They lie in that part, or passed the same test, perhaps after other filters."""
    return any(each is part or (isinstance(part.side, tuple) and each.side == part.side) for each in rows.parts)


def are_cut_apart(one: Rows, other: Rows) -> bool:
    """By two slices, or two tests of one column, as the past is from the present."""
    return any(_exclude_each_other(mine, theirs) for mine, theirs in product(one.parts, other.parts))


def is_one_side_of_a_cut(part: Part) -> bool:
    """The other side was taken too."""
    return any(_exclude_each_other(part, other) for other in part.siblings if not other.is_class)


def _exclude_each_other(mine: Part, theirs: Part) -> bool:
    if mine.split is theirs.split and {mine.side, theirs.side} == {HEAD, TAIL}:
        return mine.edge == theirs.edge
    one, other = mine.side, theirs.side
    return _are_other_values(one, other) or _lies_below(one, other) or _lies_below(other, one)


def _are_other_values(one: Any, other: Any) -> bool:
    match one, other:
        case (column, "Equal", str() | int() as value), (same, "Equal", str() | int() as another):
            return bool(column == same and value != another)
    return False


def _lies_below(one: Any, other: Any) -> bool:
    match one, other:
        case (column, "LessThan" | "LessThanEqual", top), (same, "GreaterThan" | "GreaterThanEqual", bottom):
            are_ordered = type(top) is type(bottom) and isinstance(top, str | int | float) and top < bottom
            return bool(column == same and (top == bottom or are_ordered))
    return False


def are_the_same(one: Rows, other: Rows) -> bool:
    """Also when the same rows are split anew with the same seed, as a script that evaluates a saved model does.

    A part without a side is either of two that branches made, so we cannot tell.
    """
    if one.sources != other.sources or len(one.parts) != len(other.parts):
        return False
    return all(
        mine is theirs
        or (mine.side is not None and mine.side == theirs.side and _is_a_repeat(mine.split, theirs.split))
        for mine, theirs in zip(one.parts, other.parts, strict=True)
    )


def _is_a_repeat(one: Split, other: Split) -> bool:
    is_settled = one.seed is not None or one.place.span == other.place.span
    return is_settled and one.seed != UNSEEDED and (one.name, one.seed) == (other.name, other.seed)
