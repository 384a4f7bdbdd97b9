"""Random draws and repeats."""

from typing import NamedTuple

from imbal_audit.domain.data import Data, Stratum, as_data, number
from imbal_audit.domain.events import RareClassShown
from imbal_audit.domain.join import join
from imbal_audit.domain.objects import MODEL, Estimator
from imbal_audit.domain.rows import MADE_UP, Named, Resampling, Rows
from imbal_audit.domain.values import NONE, Seq, Value, constant, is_text, mapped, tick
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.reshaping import keep_each
from imbal_audit.semantics.arrays.selection import draw
from imbal_audit.semantics.arrays.siblings import with_siblings
from imbal_audit.semantics.arrays.stacking import resampled_by_hand, thin
from imbal_audit.semantics.unknown import unknown_call


class Sample(NamedTuple):
    of_any_list: bool = False  # and not only of rows, so that an unknown argument says nothing

    def __call__(self, machine: Machine, call: Call) -> Value:
        data = call.data()
        if (
            isinstance(generator := data.member(MODEL), Estimator)
            and (seen := generator.fit.features)
            and seen.is_stratum
        ):
            return thin(seen, call.place, "a generator of one class")
        if call.receiver is data and not data.is_known and len(call.arguments) == 2:  # a sampler's own method
            return unknown_call(machine, call)
        fraction, size = call.given("fraction"), call.given("size")
        never_repeats = call.option("replace", self.of_any_list) is False
        if data.role == "number" or (self.of_any_list and not (data.is_known or data.is_stratum)):
            if "by class" in call.data("weights").traits:
                return weighted_positions(machine, call)
            if not size:
                return join(machine.items(call.subject))
            return _reordered(_positions(size)) if never_repeats else _positions(size)
        if weighted := _by_column(machine, data, call.get("weights"), call):
            return weighted
        if constant(fraction) == 1 and not call.option("replace"):
            return data.but(role="rows") if data.role == "groups" else _reordered(data)
        if isinstance(times := constant(fraction), int | float) and times > 1 and not data.is_stratum:
            return with_siblings(data, call.place, "copies")
        drawn = draw(machine, data, call.place, call.name, fraction or size or number(), is_share=bool(fraction))
        if pending := drawn.stratum.thinned or next(iter(drawn.rows.resamplings[len(data.rows.resamplings) :]), None):
            pending.only_removes = never_repeats
        elif call.option("replace") is True and "table" in data.traits and not (data.layout.column or self.of_any_list):
            return with_siblings(drawn, call.place, "draws with replacement")
        return drawn


def weighted_positions(machine: Machine, call: Call) -> Value:
    if "by class" not in (weights := call.data("weights")).traits:
        return _positions(NONE)
    return _by_column(machine, weights.lacking("by class").but(role="rows"), weights, call) or Data()


def bootstrap(machine: Machine, call: Call) -> Value:
    """The same draw from each array, which resamples by class only when it is given one class."""
    drawn = [draw(machine, as_data(each), call.place, call.name, call.given("size")) for each in call.arguments]
    if drawn and drawn[0].stratum.thinned:
        drawn = [each.but(stratum=drawn[0].stratum) for each in drawn]
    return drawn[0] if len(drawn) == 1 else Seq(drawn)


def _by_column(machine: Machine, data: Data, amounts: Value | None, call: Call) -> Data | None:
    """Each row gets a chance or a number of copies that depends on one column, which may be the label."""
    given = as_data(amounts)
    name = constant(amounts) if is_text(amounts) else given.deciding_column
    if name is None and "by class" not in given.traits:
        return None
    column = data.layout.made_from.get(name) or name or ""
    return resampled_by_hand(machine, data, Resampling(call.place, call.name, data.rows, column=column))


def repeat(machine: Machine, call: Call) -> Value:
    data = call.data()
    if data.is_stratum:
        return thin(data, call.place, call.name)
    are_rows = data.is_known and data.role == "rows" and "varying" not in data.traits and call.option("axis") == 0
    if are_rows and call.option("size") not in (None, 1):
        return with_siblings(data, call.place, "copies")
    return _by_column(machine, data, call.get("size"), call) or data.but()


def shuffled(machine: Machine, call: Call) -> Value:
    """Rows, or the positions up to a count, in a random order."""
    data = as_data(call.first)
    return _reordered(data if data.role == "rows" and data.is_known else _positions(data))


def shuffle_each(machine: Machine, call: Call) -> Value:
    return bootstrap(machine, call) if call.given("size") else mapped(keep_each(machine, call), _reordered)


def shuffle_in_place(machine: Machine, call: Call) -> Value:
    """Or, as a method of the rows themselves, gives them in a random order."""
    if isinstance(call.receiver, Data) and call.receiver.is_known:
        return _reordered(call.receiver)
    if isinstance(target := call.first, Seq):
        machine.set_items(target, map(_reordered, target.items))
    elif isinstance(target, Data):
        machine.update(target, as_data(_reordered(target)))
    return NONE


def shuffle_each_time(machine: Machine, call: Call) -> Value:
    """A stream of rows, which is in a new order whenever it is read."""
    rows = shuffle_in_place(machine, call)
    is_anew = isinstance(rows, Data) and call.option("shuffle", True) is True
    return rows.but(rows.rows.having("reshuffled")) if isinstance(rows, Data) and is_anew else rows


def keep_order(machine: Machine, call: Call) -> Value:
    return call.data().but(call.data().rows.lacking("reshuffled"))


def _reordered(value: Value) -> Value:
    return value.but(value.rows.having("shuffled")) if isinstance(value, Data) else value


def random(machine: Machine, call: Call) -> Value:
    return Data(Rows(frozenset([Named(MADE_UP, tick())])), traits=["random"])


def around(machine: Machine, call: Call) -> Value:
    """Random rows around the mean of one class are more rows of that class."""
    centre = call.data("value").origin.statistic
    if not (centre and len(centre.columns) < 2 and centre.rows.is_one_class):
        return random(machine, call)
    return Data(centre.rows, stratum=Stratum(str(*centre.columns), is_synthetic=True))


def _positions(size: Value) -> Data:
    """Random ones, which remember how many they are."""
    count = size.items[-1] if isinstance(size, Seq) and size.items else size  # for each of several draws
    return Data(traits=["random"], quantity=as_data(count).quantity)


def integers(machine: Machine, call: Call) -> Value:
    return _positions(call.get("size") or NONE)


def class_weights(machine: Machine, call: Call) -> Value:
    labels = call.data("labels")
    machine.record(RareClassShown(call.place, labels.rows if labels.is_known else None))
    return Data(traits=["by class"])
