"""Putting rows or columns together, which is how people resample by hand."""

from collections.abc import Hashable, Sequence

from imbal_audit.domain.data import ALL_STRATA, Data, Stratum, leader_of
from imbal_audit.domain.rows import (
    BY_SOURCE,
    HEAD,
    PIECE,
    TAIL,
    Derived,
    Part,
    Resampling,
    Rows,
    Siblings,
    Use,
    shared_parts,
)
from imbal_audit.domain.trace import Place
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.parts import manual_side


def whole_of(data: Data) -> Rows:
    """The rows that a class was filtered from."""
    parts = data.rows.parts
    while parts and parts[-1].is_manual and (data.is_stratum or parts[-1].side not in (HEAD, TAIL)):
        last, parts = parts[-1], parts[:-1]
        if last.is_class:
            break
    return data.rows._replace(parts=parts)


def thin(
    data: Data,
    place: Place,
    name: str,
    share: Hashable = None,
    left_out: Sequence[tuple[Part, Use]] = (),
    only_removes: bool = False,
) -> Data:
    """Draw from one class."""
    pending = data.stratum.thinned or Resampling(
        place, name, whole_of(data), column=data.stratum.column or "", left_out=left_out, only_removes=only_removes
    )
    pending.share = pending.share if data.stratum.thinned else share
    return data.but(stratum=data.stratum._replace(thinned=pending, share=share))


def resampled_by_hand(machine: Machine, data: Data, pending: Resampling) -> Data:
    if pending not in machine.run.own(Resampling)[-8:]:
        machine.record(pending)
    return data.but(data.rows.marked([pending]).having("resampled").lacking("balanced"), stratum=ALL_STRATA)


def _covers(paths: Sequence[tuple[Part, ...]]) -> bool:
    """Together, these parts are all the rows."""
    if not all(paths):
        return True
    firsts = {path[0] for path in paths}
    if paths[0][0].is_manual or firsts != set(paths[0][0].split.sides.values()):
        return False
    return all(_covers([path[1:] for path in paths if path[0] is first]) for first in firsts)


def stack(machine: Machine, members: Sequence[Data], place: Place) -> Data:
    """One below the other."""
    leader = leader_of(members)
    arrays = [each for each in members if each.role != "number"]
    known = (
        [each for each in arrays if each.is_known or each.rows.sources & leader.rows.sources]
        if leader.is_known
        else arrays
    )
    known = known or [leader]
    for last in (part for each in known for part in each.rows.parts[-1:]):
        last.uses.add("read")  # though it may never have had a name
    paths = [each.rows.parts for each in known if each.rows.parts or each.rows.sources & leader.rows.sources]
    shared, has_classes = shared_parts(paths), any(each.is_stratum or each.stratum.thinned for each in known)
    sources = frozenset().union(*(each.rows.sources for each in known))
    rows = Rows(sources, shared, (), frozenset.intersection(*(each.rows.traits for each in known))).lacking("batch")
    rows = rows.lacking("shuffled").marked(mark for each in known for mark in each.rows.marks)
    if piece := next((part for part in shared if part.side == PIECE), None):  # the other folds
        rows = rows._replace(parts=(*shared[: shared.index(piece)], piece.split.side("the other pieces")))
    elif not _covers([path[len(shared) :] for path in paths]):
        rows = rows.within(manual_side(machine, rows, place, place))
        rows.parts[-1].members = frozenset(path[-1] for path in paths)
    copies = [each for each in known if "perturbed" in each.traits and not each.is_stratum]
    if any(each is not copy and each.rows.same_as(copy.rows) for copy in copies for each in known):
        rows = rows.marked([Derived(Siblings(place, "augmented copies"))])
    if len({frozenset(each.rows.resamplings) for each in known}) > 1 and not has_classes:
        rows = rows.having("stacked")
    measures = leader.origin.join([each.origin for each in members]).measures
    stacked = leader.but(
        rows, traits=leader.traits - {"perturbed"}, origin=leader.origin._replace(measures=measures), stratum=ALL_STRATA
    )
    pending = _rebalancing(known, place) if has_classes else None
    if pending and pending.column == BY_SOURCE and all(each.rows.sources == pending.input.sources for each in members):
        return stacked.but(stratum=Stratum(thinned=pending))  # the other class is yet to come
    return resampled_by_hand(machine, stacked, pending) if pending else stacked


def _rebalancing(members: Sequence[Data], place: Place) -> Resampling | None:
    """The step that changes the class ratio, when these classes are put together."""
    thinned = [each.stratum for each in members if each.stratum.thinned]
    if not thinned:
        for each in members:
            whole = whole_of(each)
            if each.stratum.is_synthetic:
                return Resampling(place, "new rows made from one class", whole, column=each.stratum.column or "")
            if each.is_stratum and any(not other.is_stratum and other.rows.same_as(whole) for other in members):
                return Resampling(place, "a second copy of one class", whole, column=each.stratum.column)
        return None
    if drawn := _drawn_before_the_cut(members):
        return drawn
    pending, shares = thinned[0].thinned, {each.share for each in thinned}
    sizes = {share.share or share if isinstance(share, Part) else share for share in shares}
    slices = [share for share in shares if isinstance(share, Part)]
    are_whole = sizes == {1} and _is_each_class_once(members)
    if (len(thinned) == len(members) or are_whole) and len(sizes) == 1 and sizes.isdisjoint([None, *slices]):
        return None  # the same share of every class
    if pending and len(slices) == len(shares):
        pending.left_out = [(part.split.side(HEAD if part.side == TAIL else TAIL), "read") for part in slices]
        cuts = {(part.side, part.edge, part.share) for part in slices}
        pending.is_evened = len(slices) == len(members) > 1 and cuts == {(HEAD, slices[0].edge, None)}
    return pending


def _is_each_class_once(members: Sequence[Data]) -> bool:
    """Drawn or not. Where a loop takes each in turn, none may be spared, and all rows may not come along undrawn."""
    classes = {each.stratum.value for each in members if each.is_stratum}
    if len(classes) == len(members):
        return True
    is_in_turn = len(classes) == 1 and all(isinstance(each, Data) and "varying" in each.traits for each in classes)
    wholes = [drawn.input for each in members if (drawn := each.stratum.thinned)]
    undrawn = (each for each in members if not each.stratum.thinned)
    return is_in_turn and not any(each.is_stratum or each.rows.same_as(wholes[0]) for each in undrawn)


def _drawn_before_the_cut(members: Sequence[Data]) -> Resampling | None:
    """Slices or shares may well split each class, but do not undo an earlier draw from only some of them."""
    cut = [each.stratum for each in members if isinstance(each.stratum.share, Part | float)]
    firsts = (each.thinned for each in cut if each.thinned and each.thinned.share not in (1, each.share))
    drawn = [each for each in firsts if not (isinstance(each.share, Part) or each.left_out)]
    return drawn[0] if 0 < len(drawn) < len(cut) else None


def side_by_side(members: Sequence[Data]) -> Data:
    """More columns for the same rows."""
    leader = max(members, key=lambda each: (not each.is_predicted, each.role == "scores", each.weight))
    rows = (leader if leader.is_known else leader_of(members)).rows.marked(
        mark for each in members for mark in each.rows.marks
    )
    rows = rows.having(*(trait for each in members for trait in each.rows.traits - {"balanced"}))
    special = {name: each.as_column() for each in members if each.is_predicted for name in each.layout.kept or ()}
    special |= {name: column for each in members for name, column in each.layout.special.items()}
    return leader.but(
        rows, layout=(leader.with_some_columns() if members[1:] else leader).layout._replace(special=special)
    )
