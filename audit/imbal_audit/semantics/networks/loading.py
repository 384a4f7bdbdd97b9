"""Data sets, and the loaders that hand their rows to a network."""

from typing import NamedTuple

from imbal_audit.domain.data import NO_ORIGIN, Data, Layout, as_data, number
from imbal_audit.domain.events import PublicData
from imbal_audit.domain.objects import Estimator, Handle, Instance
from imbal_audit.domain.rows import HELD_OUT, TRAINING, Named, Resampling, Rows, Split
from imbal_audit.domain.telling_names import names_a_rare_class
from imbal_audit.domain.values import NONE, Const, Dict, Seq, Value, leaves, options
from imbal_audit.interpret import paths
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.parts import some_rows, take_part
from imbal_audit.semantics.arrays.reshaping import features_in
from imbal_audit.semantics.arrays.selection import select
from imbal_audit.semantics.arrays.stacking import resampled_by_hand, stack, thin
from imbal_audit.semantics.models.fitting import resample
from imbal_audit.semantics.models.labels import Bundle
from imbal_audit.semantics.models.splits import hold_out, note_labels
from imbal_audit.semantics.unknown import note_public_data

PERTURBS = "perturbs"  # the field that marks such a transform


def perturbs(*transforms: Value) -> bool:
    return any(isinstance(each, Handle) and PERTURBS in each.fields for each in leaves(*transforms))


def as_data_set(value: Value | None) -> Data:
    """Features that one network made are plain rows to the next."""
    data = features_in(value).but(role="rows", origin=NO_ORIGIN).having("table")
    return data.having("perturbed") if isinstance(value, Instance) and perturbs(*value.attributes.values()) else data


def _at(machine: Machine, data: Data, positions: Value, call: Call) -> Data:
    chooser = as_data(positions)
    if chooser.role != "number" or chooser.rows.parts:
        return select(machine, data, chooser.but(role="rows") if chooser.role == "number" else positions, call.place)
    taken = some_rows(machine, data, positions, call.place)
    return thin(taken, call.place, "a slice of one class") if data.is_stratum else taken


def subset(machine: Machine, call: Call) -> Value:
    return _at(machine, as_data_set(call.subject), call.get("key") or Data(), call)


def every_row(machine: Machine, call: Call) -> Value:
    """A sampler that only orders the rows."""
    return NONE


def _through(machine: Machine, sampler: Estimator, data: Data, call: Call) -> Data:
    """A sampler that was made on one branch resamples only where that was taken."""
    rows = data.rows.marked([resampling := resample(machine, sampler, data.rows, call)])
    if sampler.place.is_reached_with(call.place):
        return data.but(rows.having("resampled"))
    if call.place.is_reached_with(sampler.place):
        resampling.place = call.place._replace(conditions=sampler.place.conditions)
    return data.but(rows)


def loader(machine: Machine, call: Call) -> Value:
    data = as_data_set(call.subject)
    for sampler in options(call.given("sampler") or NONE):
        if isinstance(sampler, Estimator) and sampler.kind == "sampler":
            data = _through(machine, sampler, data, call)
        elif not isinstance(sampler, Const):
            data = _at(machine, data, sampler, call)
    size = call.data("size").quantity
    return data if size.counted and not size.share else data.having("batches")  # one batch may hold all


def balanced_batches(machine: Machine, call: Call) -> Value:
    data = as_data_set(call.get("features"))
    mark = resample(machine, Estimator("sampler", call.name, call.place), data.rows, call)
    return data.marked([mark]).having("batches")


def entries(machine: Machine, call: Call) -> Value:
    """Of a batch that is a dict."""
    return Seq([Seq([number(), call.data().but()])])


def joined(machine: Machine, call: Call) -> Value:
    members = [*machine.items(call.subject), *filter(None, [call.get("other")])] if not call.receiver else call.values
    return stack(machine, [*map(as_data_set, members)], call.place)


def mixed(machine: Machine, call: Call) -> Value:
    """Draws from several data sets by weights, which resamples if each is a class."""
    members = [*map(as_data_set, machine.items(call.first))]
    return stack(
        machine, [thin(each, call.place, call.name) if each.is_stratum else each for each in members], call.place
    )


def to_distribution(machine: Machine, call: Call) -> Value:
    data = call.data()
    return resampled_by_hand(machine, data, Resampling(call.place, call.name, data.rows))


def where(machine: Machine, call: Call) -> Value:
    """The rows for which a function of a row, or of its features and label, holds."""
    data, function = call.data(), call.get("function") or Data()
    row = data.having("varying")
    test = as_data(machine.call(function, call.with_unknown_arguments(row, row.but())))
    return (
        select(machine, data, test, call.place) if test.role == "mask" else some_rows(machine, data, test, call.place)
    )


def side_of(machine: Machine, data: Data, call: Call, is_random: bool) -> Value:
    """Two calls on the same rows each ask for their side of one split."""
    wanted, key = call.option("subset"), (machine.run, "subset", data.rows.sources, data.rows.parts, data.rows.marks)
    if call.given("subset") is None:
        return data
    if wanted is None:
        return some_rows(machine, data, call.place, call.place)
    if key not in machine.manual_splits:
        made = Split("holdout", "validation_split", call.place, is_random=is_random, rows=data.rows)
        machine.manual_splits[key] = machine.record(made)
    split = machine.manual_splits[key]
    training, held_out = (
        data.but(take_part(machine, data.rows, split.side(side), call.place)) for side in (TRAINING, HELD_OUT)
    )
    return Seq([training, held_out]) if wanted == "both" else training if wanted == "training" else held_out


def flow(machine: Machine, call: Call) -> Value:
    """Batches from arrays or a frame."""
    arrays = [each for each in (call.get("features"), call.given("labels")) if each]
    data = as_data_set(Bundle()(machine, call.with_arguments(*arrays)))
    return side_of(machine, data.having("batches"), call, is_random=False)


class NamedSplits(NamedTuple):
    """A data set from a hub or from files, with its parts by name."""

    usual: tuple[str, ...]

    def __call__(self, machine: Machine, call: Call) -> Value:
        files, wanted = call.given("path"), call.given("subset")
        name = " ".join(paths.text_of(each) for each in (call.get("name"), call.given("key")) if each)
        note_public_data(machine, call, name)
        # One that a caller names, or that has no owner, is a benchmark.
        is_a_benchmark = not (files or names_a_rare_class(name)) and (paths.has_hole(name) or "/" not in name)
        if is_a_benchmark:
            machine.record(PublicData(call.place))

        def part(key: object) -> Data:
            source = files.entries.get(key, files) if isinstance(files, Dict) else files
            told = paths.text_of(source) if isinstance(source, Const) else name
            source_of_rows = (told, key) if is_a_benchmark or paths.has_hole(told) else Named(told, (name, key))
            return Data(Rows(frozenset([source_of_rows])), traits=["table"], layout=Layout(call.type))

        if wanted:
            asked = [part(paths.text_of(each)) for each in (wanted.items if isinstance(wanted, Seq) else [wanted])]
            return Seq(asked) if isinstance(wanted, Seq) else asked[0]
        return Dict({key: part(key) for key in (*self.usual, *(files.entries if isinstance(files, Dict) else ()))})


class SplitByName(NamedTuple):
    names: tuple[str, str]

    def __call__(self, machine: Machine, call: Call) -> Value:
        data = as_data_set(call.subject)
        data = data.but(layout=data.layout._replace(type=call.type))
        note_labels(machine, data.named(str(call.option("stratify") or "")))
        parts = hold_out(machine, data, call.name, call.place, is_random=call.option("shuffle", True) is True)
        return Dict(zip(self.names, parts, strict=True))


def unbatched(machine: Machine, call: Call) -> Value:
    return call.data().lacking("batches")


def next_batch(machine: Machine, call: Call) -> Value:
    return machine.items(call.data())[0]
