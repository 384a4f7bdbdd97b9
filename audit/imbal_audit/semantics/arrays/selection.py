"""Taking some rows, which is how people split and thin by hand."""

from collections.abc import Hashable
from dataclasses import replace

from imbal_audit.domain.data import EACH_VALUE, NO_QUANTITY, Data, Stratum, as_data, data_in
from imbal_audit.domain.rows import (
    ADDED,
    BY_SOURCE,
    HEAD,
    HELD_OUT,
    TAIL,
    TRAINING,
    Part,
    Picked,
    Resampling,
    Rows,
    Siblings,
    Use,
)
from imbal_audit.domain.telling_names import names_a_moment
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import NONE, Const, Seq, Slice, Value, constant, is_text
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.parts import some_rows, take_part
from imbal_audit.semantics.arrays.siblings import is_a_window, spaced_out, without_siblings
from imbal_audit.semantics.arrays.stacking import resampled_by_hand, stack, thin
from imbal_audit.semantics.scoring.measures import by_hand, is_the_truth, note_breakdown, note_weights_by_hand


def _share_of(data: Data, size: Value) -> Hashable:
    """None unless the size was computed from the number of these rows."""
    quantity = size.quantity if isinstance(size, Data) else NO_QUANTITY
    if quantity.of_value == EACH_VALUE:
        return EACH_VALUE
    counted = quantity.counted
    is_its_class = quantity.of_value == data.stratum.value
    is_own = counted.same_as(data.rows) and is_its_class if counted else is_its_class and quantity.of_value is not None
    return quantity.share or 1 if is_own else None


def _matched(drawn: Data, data: Data, size: Value | None, place: Place, name: str) -> Data:
    """As many as another source has. That balances them, if each source turns out to be a class."""
    other = size.quantity.counted if isinstance(size, Data) else None
    if not other or other.sources & data.rows.sources or data.rows.parts or data.is_predicted:
        return drawn
    return drawn.but(stratum=Stratum(thinned=Resampling(place, name, data.rows, column=BY_SOURCE)))


def draw(machine: Machine, data: Data, place: Place, name: str, size: Value | None, is_share: bool = False) -> Data:
    """Random rows: `size` of them, or as many as there are."""
    share = constant(size, size or 1) if size is None or is_share else _share_of(data, size)
    share = None if is_share and "by class" in as_data(size).traits else share
    if data.role == "groups" and constant(size) == 1 and not is_share:
        data = without_siblings(data)
    drawn = some_rows(machine, data, place, place)
    drawn.rows.parts[-1].is_drawn = True
    if data.role == "groups":
        drawn, pending = drawn.but(role="rows"), Resampling(place, name, data.rows, column=data.stratum.column or "")
        return resampled_by_hand(machine, drawn, pending) if share is None else drawn.of_stratum(None)
    if data.is_stratum and not data.is_predicted:
        return thin(drawn, place, name, share)
    return _matched(drawn, data, size, place, name)


def _counts_the_originals(size: Data, rows: Rows) -> bool:
    """It is the number of rows that a sampler was given, to make these."""
    counted = size.quantity.counted
    if not counted or size.quantity.share or not counted.same_as(rows):
        return False
    since = [each for each in rows.resamplings if each not in counted.marks]
    return bool(since) and all(not each.only_removes and each.input.same_as(counted) for each in since)


def _sliced(machine: Machine, data: Data, key: Slice, place: Place) -> Data:
    has_start = constant(key.lower or Const(0), 1) not in (0, None)
    has_end = constant(key.upper or Const(None), 1) is not None
    step = constant(key.step or Const(1), key.step)
    if not (has_start or has_end):
        if step in (1, -1, None):
            return data
        if data.is_stratum:
            return thin(data, place, "a slice of one class", ("every", step), only_removes=True)
        return some_rows(machine, spaced_out(data, step), ("every", step), place)
    start = constant(key.lower)
    if not (has_end or data.is_stratum) and type(step) is type(start) is int and 0 < start < step:
        return some_rows(machine, spaced_out(data, step), ("every", step, start), place)
    if has_start and not has_end and _counts_the_originals(as_data(key.lower), data.rows):
        return some_rows(machine, data, ADDED, place)
    sliced = some_rows(machine, data, key if has_start and has_end else TAIL if has_start else HEAD, place)
    edge = key.lower if has_start else key.upper
    sliced.rows.parts[-1].edge = constant(edge, edge)
    sliced.rows.parts[-1].share = None if has_start and has_end else _share_of(data, as_data(edge))
    sliced.rows.parts[-1].is_drawn_anew = "reshuffled" in data.rows.traits
    if has_start and has_end and "varying" in as_data(key.lower).traits:
        sliced = sliced.but(sliced.rows.having("batch"))
        if is_a_window(machine, key):
            sliced = sliced.having("window")
            is_one_signal = len(machine.turns) == 1 and data.role == "rows" and "varying" not in data.traits
            if is_one_signal:  # what this turn lists may be the window's features
                machine.window = Siblings(place, "windows")
    is_by_label = is_text(edge or NONE)  # such as a date, which filters as a test would
    return _thin_slice(sliced, place) if data.is_stratum and not is_by_label else sliced


def _thin_slice(sliced: Data, place: Place) -> Data:
    # The slice stands in for a share, which is known only once we see whether the rest is used too.
    return thin(sliced, place, "a slice of one class", sliced.rows.parts[-1], only_removes=True)


def _are_the_labels(machine: Machine, data: Data) -> bool:
    name = data.layout.column
    return "target" in data.traits or (data.role == "rows" and bool(name) and is_the_truth(machine, data, name))


def as_key(key: Value, table: Data) -> Value:
    """A column of the table's own is one of booleans."""
    is_own = isinstance(key, Data) and key.layout.column and key.role == "rows" and key.rows.same_as(table.rows)
    return as_data(key).as_mask() if is_own else key


def select(machine: Machine, data: Data, key: Value, place: Place) -> Data:
    """`data[key]`, where the key picks rows."""
    if isinstance(key, Slice):
        return _sliced(machine, data, key, place)
    if isinstance(key, Seq) and (several := data_in(key)) and (len(several) > 1 or several[0].stratum.thinned):
        key = stack(machine, several, place)
    chooser = as_data(key)
    if chooser.role in ("scores", "labels") and _are_the_labels(machine, data):  # of the rows that are flagged
        by_hand(machine, place, "rare", chooser)
    note_weights_by_hand(machine, place, data, chooser)
    data = without_siblings(data) if "one of each group" in chooser.traits else data
    if chooser.role == "number" and "random" not in chooser.traits:
        # One row at a time stands for them all. Any other numbers are positions that we cannot tell apart.
        if "varying" in chooser.traits and not (chooser.comparison.place or chooser.rows.parts):
            return data.having("varying")
        return some_rows(machine, data, chooser.comparison.key or chooser, place, chooser.comparison.is_blind)
    if chooser.role in ("mask", "labels", "hits") or chooser.is_stratum:
        return _masked(machine, data, chooser, place)
    data = _as_numbered(data, chooser)
    passed_on = (each for each in chooser.rows.traits if each == "shuffled" or isinstance(each, Picked))
    rows, is_random = data.rows.having(*passed_on), "random" in chooser.traits
    for part in chooser.rows.parts:
        rows = take_part(machine, rows, part, place)
    chosen = data.but(rows.marked(chooser.rows.resamplings))
    is_from_elsewhere = not (chooser.rows.marks or chooser.rows.sources & data.rows.sources)  # as saved positions are
    if not chooser.is_known or ((is_random or is_from_elsewhere) and not chooser.rows.parts):
        chosen = some_rows(machine, chosen, chooser, place)
    return _at_random(chosen, data, chooser, place) if is_random else chosen


def _as_numbered(data: Data, positions: Data) -> Data:
    """Positions that are older than the rows added by hand do not pick those, as when a graph gets more nodes."""
    born = min(each if type(each) is int else positions.born for each in positions.rows.sources)
    born = min([born, *(part.born for part in positions.rows.parts[-1:])])  # a conversion makes them no newer
    added = {each for each in data.rows.resamplings if each.column is not None and each.born > born}
    added.difference_update(positions.rows.marks)
    return data.but(data.rows.without_marks(added)) if added else data


def _at_random(chosen: Data, data: Data, positions: Data, place: Place) -> Data:
    name = "a draw from one class"
    if not data.is_stratum:
        return _matched(chosen, data, positions, place, name)
    if positions.rows.parts:
        return _thin_slice(chosen, place)
    share, never_repeats = _share_of(data, positions), "shuffled" in positions.rows.traits
    return chosen if never_repeats and share == 1 else thin(chosen, place, name, share, only_removes=never_repeats)


def _masked(machine: Machine, data: Data, mask: Data, place: Place) -> Data:
    if mask.is_stratum and (data.is_predicted or data.role == "hits"):
        by_hand(machine, place, "rare", data)
    elif mask.is_stratum and mask.stratum.value in (0, 1, None) and data.layout.special:
        note_breakdown(machine, place, data, mask.stratum.column)
    if data.rows.marks and names_a_moment(mask.comparison.equated):
        data = without_siblings(data)
    chosen = some_rows(machine, data, mask.comparison.key or mask, place, mask.comparison.is_blind)
    chosen.rows.parts[-1].is_class = mask.is_stratum
    if mask.comparison.complement_of:
        _pair_up(chosen, mask)
        if mask.stratum.thinned and not data.is_stratum:  # all but a sample of one class
            return resampled_by_hand(machine, chosen, mask.stratum.thinned)
    stratum = mask.stratum._replace(is_synthetic=data.stratum.is_synthetic) if mask.is_stratum else None
    is_a_twin = mask.is_stratum and data.rows.resamplings  # of an array that was resampled alongside
    is_the_rest = mask.comparison.complement_of and not mask.is_stratum  # as the rows that a draw has left are
    return chosen.but(None if is_a_twin or is_the_rest else chosen.rows.marked(mask.rows.resamplings), stratum=stratum)


def class_mask(column: str | None) -> Data:
    return Data(role="mask", stratum=Stratum(column))


def _pair_up(rest: Data, gone: Data) -> None:
    """Nobody takes both a random draw and all the other rows, except to split them."""
    part = rest.rows.parts[-1]
    drawn = part.split.sides.get(gone.comparison.complement_of or gone) if "random" in gone.traits else None
    drawn = drawn or next((each for each in gone.rows.parts[-1:] if isinstance(each.side, Place)), None)
    if drawn and drawn is not part and drawn.split is part.split and not gone.is_stratum:
        part.is_random_half = drawn.is_random_half = True


def _other_positions(positions: Data) -> Data:
    if not positions.rows.parts:
        return Data(traits=["random"])
    *outer, last = positions.rows.parts
    other = ("without", last) if last.is_manual else HELD_OUT if last.side == TRAINING else TRAINING
    return Data(positions.rows._replace(parts=(*outer, last.split.side(other))), traits=positions.traits)


def remove(machine: Machine, data: Data, gone: Data, place: Place) -> Data:
    """`data` without the rows of `gone`."""
    if "counter" in data.traits and not gone.is_stratum:
        return _other_positions(gone)
    is_blind = any(part.is_blind for part in gone.rows.parts[-1:]) and "random" not in gone.traits
    rest = some_rows(machine, data, ("without", gone), place, is_blind)
    rest.rows.parts[-1].is_drawn = "renumbered" in gone.traits and any(part.is_drawn for part in gone.rows.parts[-1:])
    _pair_up(rest, gone)
    if data.is_stratum:
        return rest
    if pending := gone.stratum.thinned:
        left_out: list[tuple[Part, Use]] = [(part, "fitted") for part in gone.rows.parts[-1:]]
        return resampled_by_hand(machine, rest, replace(pending, left_out=left_out, uses=set()))
    return rest.of_stratum(gone.stratum.column)
