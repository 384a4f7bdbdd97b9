"""Taking some rows and putting rows together, which is how people split and resample by hand."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from imbal_audit.flow.join import as_data, shared_parts, weight
from imbal_audit.flow.measures import by_hand
from imbal_audit.flow.rows import HEAD, TAIL, Part, Place, Resampling, Rows, Split
from imbal_audit.flow.trace import Cut
from imbal_audit.flow.values import Const, Data, Seq, Slice, Value, constant, data_in, newest

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def cut(machine: "Machine", rows: Rows, part: Part, place: Place) -> Rows:
    if rows.marks and part not in rows.parts:
        machine.record(Cut(place, part, rows))
    return rows.within(part)


def _manual_side(machine: "Machine", rows: Rows, side: Hashable, place: Place) -> Part:
    key = machine.run, rows.sources, rows.parts, *rows.resamplings
    if key not in machine.manual_splits:
        machine.manual_splits[key] = Split("manual", "a split by hand", place)
    part = machine.manual_splits[key].side(side)
    part.in_loop = machine.loops > 0
    return part


def some_rows(machine: "Machine", data: Data, side: Hashable, place: Place) -> Data:
    return data.but(rows=cut(machine, data.rows, _manual_side(machine, data.rows, side, place), place))


def _whole_of(data: Data) -> Rows:
    """The rows that a class was filtered from."""
    parts = data.rows.parts
    while parts and parts[-1].split.kind == "manual" and not (parts[-1].side in (HEAD, TAIL) and data.of_class is None):
        is_filter, parts = isinstance(parts[-1].side, Data) and parts[-1].side.of_class is not None, parts[:-1]
        if is_filter:
            break
    return data.rows._replace(parts=parts)


def thin(data: Data, place: Place, name: str, share: Hashable = None, is_a_split: Callable[[], bool] = bool) -> Data:
    """Draw from one class."""
    pending = data.thinned or Resampling(
        place, name, _whole_of(data), column=data.of_class or "", is_a_split=is_a_split
    )
    return data.but(thinned=pending, share=share)


def resampled_by_hand(machine: "Machine", data: Data, pending: Resampling) -> Data:
    if pending not in machine.run.own(Resampling)[-8:]:
        machine.record(pending)
    rows = data.rows.marked([pending])
    return data.but(rows=rows.lacking("balanced"), thinned=None, of_class=None, share=None)


def draw(machine: "Machine", data: Data, place: Place, name: str, size: Value | None, is_share: bool = False) -> Data:
    """Random rows: `size` of them, or as many as there are."""
    share: Hashable = None
    if size is None or is_share:
        share = constant(size, size or 1)
    elif isinstance(size, Data) and size.counted and size.counted.same_as(data.rows):
        share = size.share or 1
    elif isinstance(size, Data) and size.equals is not None and size.equals == data.equals:
        share = 1  # as many as the same mask counts
    drawn = some_rows(machine, data, place, place)
    if data.role == "groups":
        drawn = drawn.but(role="rows")
        pending = Resampling(place, name, data.rows, column=data.of_class or "")
        return resampled_by_hand(machine, drawn, pending) if share is None else drawn.but(of_class=None)
    return drawn if data.of_class is None or data.is_predicted else thin(drawn, place, name, share)


def _sliced(machine: "Machine", data: Data, key: Slice, place: Place) -> Data:
    has_start, has_end = constant(key.lower or Const(0), 1) not in (0, None), constant(key.upper or Const(None), 1)
    if not has_start and has_end is None:
        return data
    side = key if has_start and has_end is not None else TAIL if has_start else HEAD
    sliced = some_rows(machine, data, side, place)
    edge = key.lower if has_start else key.upper
    sliced.rows.parts[-1].edge = constant(edge, edge)
    return _thin_slice(sliced, place) if data.of_class is not None else sliced


def _thin_slice(sliced: Data, place: Place) -> Data:
    # The slice stands in for a share, which is known only once we see whether the rest is used too.
    return thin(sliced, place, "a slice of one class", sliced.rows.parts[-1])


def select(machine: "Machine", data: Data, key: Value, place: Place) -> Data:
    """`data[key]`, where the key picks rows."""
    if isinstance(key, Slice):
        return _sliced(machine, data, key, place)
    if isinstance(key, Seq) and len(several := data_in(key)) > 1:
        key = stack(machine, several, place)
    elif isinstance(key, Seq) and (only := as_data(key)).thinned:
        key = stack(machine, [only], place)
    chooser = as_data(key)
    if chooser.role == "scores" and data.is_target:  # the truth of the rows that rank highest
        by_hand(machine, place, "rare", chooser)
    if chooser.role == "number" and not chooser.is_random:
        # One row at a time stands for them all. Any other numbers are positions that we cannot tell apart.
        return data if chooser.varying and not chooser.place else some_rows(machine, data, chooser, place)
    if chooser.role in ("mask", "labels", "hits") or chooser.of_class is not None:
        if chooser.of_class is not None and (data.is_predicted or data.role == "hits"):
            by_hand(machine, place, "rare", data)
        chosen = some_rows(machine, data, chooser, place).but(of_class=chooser.of_class or data.of_class)
        if chooser.role == "labels" and data.is_target:  # the truth of the flagged rows
            by_hand(machine, place, "rare", chooser)
        if chooser.complement_of:
            _pair_up(chosen, chooser)
        if chooser.of_class is not None:
            chosen = chosen.but(
                of_class=chooser.of_class, thinned=chooser.thinned, share=chooser.share, equals=chooser.equals
            )
        return chosen.but(rows=chosen.rows.marked(chooser.rows.resamplings))
    rows = data.rows
    for part in chooser.rows.parts:
        rows = cut(machine, rows, part, place)
    chosen = data.but(rows=rows.marked(chooser.rows.resamplings))
    if not chooser.is_known or (chooser.is_random and not chooser.rows.parts):
        chosen = some_rows(machine, chosen, chooser, place)
    if data.of_class is not None and chooser.is_random:
        return _thin_slice(chosen, place) if chooser.rows.parts else thin(chosen, place, "a draw from one class")
    return chosen


def _pair_up(rest: Data, gone: Data) -> None:
    """Nobody takes both a random draw and all the other rows, except to split them."""
    part = rest.rows.parts[-1]
    drawn = part.split.sides.get(gone.complement_of or gone) if gone.is_random else None
    drawn = drawn or next((each for each in gone.rows.parts[-1:] if isinstance(each.side, Place)), None)
    if drawn and drawn is not part and drawn.split is part.split and gone.of_class is None:
        part.is_random_half = drawn.is_random_half = True


def remove(machine: "Machine", data: Data, gone: Data, place: Place) -> Data:
    """`data` without the rows of `gone`."""
    rest = some_rows(machine, data, ("without", gone), place)
    _pair_up(rest, gone)
    if gone.thinned and data.of_class is None:
        dropped = gone.rows.parts[-1:]
        pending = replace(gone.thinned, is_a_split=lambda: any("fitted" in part.uses for part in dropped), uses=set())
        return resampled_by_hand(machine, rest, pending)
    return rest.but(of_class=gone.of_class) if data.of_class is None else rest


def _covers(paths: Sequence[tuple[Part, ...]]) -> bool:
    """Together, these parts are all the rows."""
    if not all(paths):
        return True
    firsts = {path[0] for path in paths}
    split = paths[0][0].split
    if split.kind == "manual" or firsts != set(split.sides.values()):
        return False
    return all(_covers([path[1:] for path in paths if path[0] is first]) for first in firsts)


def stack(machine: "Machine", members: Sequence[Data], place: Place) -> Data:
    """One below the other."""
    leader = max(members, key=weight)
    known = [each for each in members if each.role != "number" and (each.is_known or not leader.is_known)] or [leader]
    paths = [each.rows.parts for each in known if each.rows.parts or each.rows.sources & leader.rows.sources]
    shared = shared_parts(paths)
    sources = frozenset().union(*(each.rows.sources for each in known))
    rows = Rows(sources, shared, (), frozenset.intersection(*(each.rows.traits for each in known)))
    rows = rows.marked(mark for each in known for mark in each.rows.marks)
    if not _covers([path[len(shared) :] for path in paths]):
        rows = rows.within(_manual_side(machine, rows, place, place))
    if len({frozenset(each.rows.resamplings) for each in known}) > 1 and all(each.of_class is None for each in known):
        rows = rows.having(["stacked"])
    measures = newest(measure for each in members for measure in each.measures)
    classes = {each.of_class for each in known}
    stacked = leader.but(rows=rows, thinned=None, of_class=None, share=None, is_synthetic=False, measures=measures)
    pending = _rebalancing(known, place) if classes != {None} else None
    return resampled_by_hand(machine, stacked, pending) if pending else stacked


def _rebalancing(members: Sequence[Data], place: Place) -> Resampling | None:
    """The step that changes the class ratio, when these classes are put together."""
    thinned = [each for each in members if each.thinned]
    if not thinned:
        for each in members:
            whole = _whole_of(each)
            if each.is_synthetic:
                return Resampling(place, "new rows made from one class", whole, column=each.of_class or "")
            if each.of_class is not None and any(o.of_class is None and o.rows.same_as(whole) for o in members):
                return Resampling(place, "a second copy of one class", whole, column=each.of_class)
        return None
    pending = thinned[0].thinned
    shares = {each.share for each in thinned}
    if pending and all(isinstance(share, Part) for share in shares):
        sides = [share.split.sides for share in shares if isinstance(share, Part)]
        pending.is_a_split = lambda: all(TAIL in each and len(each) > 1 for each in sides)
    elif len(thinned) == len(members) and len(shares) == 1 and None not in shares:
        return None  # the same share of every class
    return pending


def side_by_side(members: Sequence[Data]) -> Data:
    """More columns for the same rows."""
    leader = max(members, key=lambda each: (not each.is_predicted, *weight(each)))
    if not leader.is_known:
        leader = leader.but(rows=max(members, key=weight).rows)
    rows = leader.rows.marked(mark for each in members for mark in each.rows.marks)
    rows = rows.having(trait for each in members for trait in each.rows.traits - {"balanced"})
    columns = {name: column for each in members for name, column in each.columns.items()}
    return leader.but(rows=rows, columns=columns, column="" if len(members) > 1 else leader.column)
