"""Random draws, and the functions that resample or learn with no estimator in sight."""

from typing import TYPE_CHECKING

from imbal_audit.flow import selection
from imbal_audit.flow.call import Call
from imbal_audit.flow.containers import items_of
from imbal_audit.flow.effects import effect
from imbal_audit.flow.effects.arrays import is_across
from imbal_audit.flow.effects.unknown import unknown_call
from imbal_audit.flow.estimators import resample, resampled_pair
from imbal_audit.flow.join import as_data, join
from imbal_audit.flow.rows import Resampling
from imbal_audit.flow.values import Data, Estimator, Seq, Value, constant, number

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


@effect
def sample(machine: "Machine", call: Call) -> Value:
    """A frame's `sample`, `random.sample`, `np.random.choice` and a generator's `choice`."""
    position = int(call.is_method and call.name != "sample")
    data = call.data(position, "a", "population")
    if (generator := data.members.get("<model>")) and (learned := generator.state.get("one class")):
        return selection.thin(learned, call.place, "a generator of one class")
    if call.is_method and not data.is_known and len(call.arguments) == 3 and not position:
        return unknown_call(machine, call)
    fraction, size = call.given(None, "frac", "fraction"), call.given(position + 1, "n", "size", "k")
    if data.role == "number" or (call.name != "sample" and not data.is_known):
        return Data(is_random=True) if size else join(items_of(machine, call.get(position) or Data()))
    weights = call.data(None, "weights", "p")
    if weights.is_by_class:
        pending = Resampling(call.place, call.name, data.rows, column=weights.column)
        return selection.resampled_by_hand(machine, data, pending)
    if constant(fraction) == 1 and not constant(call.get(None, "replace", "with_replacement")):
        return data.but(role="rows" if data.role == "groups" else data.role)
    return selection.draw(machine, data, call.place, call.name, fraction or size or number(), is_share=bool(fraction))


@effect
def bootstrap(machine: "Machine", call: Call) -> Value:
    """`sklearn.utils.resample`, which resamples by class only when it is given one class."""
    size = call.given(None, "n_samples")
    drawn = [selection.draw(machine, as_data(each), call.place, call.name, size) for each in call.arguments]
    if drawn and drawn[0].thinned:
        drawn = [each.but(thinned=drawn[0].thinned, of_class=drawn[0].of_class) for each in drawn]
    return drawn[0] if len(drawn) == 1 else Seq(drawn)


@effect
def repeat(machine: "Machine", call: Call) -> Value:
    data, times = call.data(0), call.data(1, "repeats", "reps")
    if times.role == "mask" and times.of_class is not None:  # more often for one class
        return selection.resampled_by_hand(
            machine, data, Resampling(call.place, call.name, data.rows, column=times.of_class)
        )
    return selection.thin(data, call.place, call.name) if data.of_class is not None else data.but()


@effect
def shuffled(machine: "Machine", call: Call) -> Value:
    """`permutation`, of rows or of a count."""
    data = call.data(int(call.is_method))
    return data.but() if data.role == "rows" and data.is_known else Data(is_random=True)


@effect
def random(machine: "Machine", call: Call) -> Value:
    return Data(is_random=True)


@effect
def sampler_function(machine: "Machine", call: Call) -> Value:
    """A sampler that the configuration declares. Given rows it is a function; given none, a class."""
    sampler = Estimator("sampler", call.name, call.place)
    given = [each for each in call.values if isinstance(each, Data) and each.role != "number"]
    if not given:
        return sampler
    pair = resampled_pair(resample(machine, sampler, given[0].rows, call.place), given[0], given[-1])
    return pair if len(given) > 1 else pair.items[0]


@effect
def rank_features(machine: "Machine", call: Call) -> Value:
    """Scores of columns against the labels. Whatever is chosen by them has learned from these rows."""
    selector = Estimator("transformer", call.name, call.place, frozenset(["learns"]))
    machine.call_method(selector, "fit", call)
    return machine.call_method(selector, "get_support", call)


@effect
def learn(machine: "Machine", call: Call) -> Value:
    """A function that fits and transforms at once, such as `scale(X)`."""
    transformer = Estimator("transformer", call.name, call.place, call.traits)
    return machine.call_method(transformer, "fit_transform", call) if not is_across(call, 1) else call.first
