"""Built-in functions, and the standard library's ways to wrap a call."""

from typing import TYPE_CHECKING

from imbal_audit.flow import paths
from imbal_audit.flow.attributes import get_attribute, set_attribute
from imbal_audit.flow.call import Call
from imbal_audit.flow.containers import items_of, key_of
from imbal_audit.flow.effects import effect
from imbal_audit.flow.estimators import cloned
from imbal_audit.flow.join import as_data, join
from imbal_audit.flow.measures import by_hand
from imbal_audit.flow.thresholds import take_first
from imbal_audit.flow.values import (
    NEVER,
    NONE,
    Class,
    Const,
    Data,
    Dict,
    Estimator,
    External,
    Instance,
    Partial,
    Seq,
    Store,
    Super,
    Value,
    constant,
    mapped,
    number,
    options,
)

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


@effect
def same(machine: "Machine", call: Call) -> Value:
    return call.first


@effect
def exit_(machine: "Machine", call: Call) -> Value:
    return NEVER


@effect
def copy(machine: "Machine", call: Call) -> Value:
    def one(value: Value) -> Value:
        if isinstance(value, Estimator):
            twin = cloned(value)
            twin.state.update({} if "unfitted" in call.traits else value.state)
            return twin
        if isinstance(value, Dict):
            return Dict(Store(value.entries))
        return Seq(value.items) if isinstance(value, Seq) else value.but() if isinstance(value, Data) else value

    return join(map(one, options(call.first)))


@effect
def listing(machine: "Machine", call: Call) -> Value:
    if not call.arguments:
        return Seq()
    is_array = isinstance(call.first, Data) and call.first.role != "groups"
    return as_data(call.first).but() if is_array else Seq(items_of(machine, call.first))


@effect
def backwards(machine: "Machine", call: Call) -> Value:
    def loose(value: Value) -> Value:
        is_ordered = isinstance(value, Data) and value.role in ("recall", "reached", "reached-at")
        return value.but(role="number") if isinstance(value, Data) and is_ordered else value

    return mapped(call.first, loose)


@effect
def mapping(machine: "Machine", call: Call) -> Value:
    source = call.get(0)
    if isinstance(source, Instance):
        return Dict(source.attributes)
    if isinstance(source, Data):
        return source
    made = Dict(Store(source.entries if isinstance(source, Dict) else {}))
    for pair in source.items if isinstance(source, Seq) else ():
        if isinstance(pair, Seq) and len(pair.items) == 2:
            made.entries[key_of(pair.items[0])] = pair.items[1]
    made.entries.update(call.keywords)
    return made


@effect
def record_type(machine: "Machine", call: Call) -> Value:
    """`namedtuple("Parts", "train test")`."""
    written = call.get(1, "field_names")
    names = (
        [constant(each) for each in written.items]
        if isinstance(written, Seq)
        else str(constant(written)).replace(",", " ").split()
    )
    made = Class(str(constant(call.first)), call.place.span.path, Store(), [str(name) for name in names])
    made.lineage = [made]
    return made


@effect
def field(machine: "Machine", call: Call) -> Value:
    if factory := call.get(None, "default_factory"):
        return machine.call(factory, call.with_arguments())
    return call.get(0, "default") or Data()


@effect
def length(machine: "Machine", call: Call) -> Value:
    data = as_data(call.first)
    if data.role == "hits" and not isinstance(call.first, Data):
        return by_hand(machine, call.place, "accuracy", data)
    return number(data, counted=data.rows).but(varying=False)


@effect
def counter(machine: "Machine", call: Call) -> Value:
    """`range`, `linspace` and their kin."""
    # Positions from zero are about to be shuffled and cut, as often as not.
    from_zero = call.name in ("range", "arange") and len(call.values) == 1
    return number(varying=True, is_random=from_zero, is_counter=from_zero)


@effect
def enumerate_(machine: "Machine", call: Call) -> Value:
    is_counted = machine.is_exact(call.first) and len(call.values) == 1
    items = items_of(machine, call.first)
    if any(isinstance(item, Const) and isinstance(item.value, float) for item in items):  # thresholds
        is_counted, items = False, [number(varying=True)]
    return Seq(Seq([Const(i) if is_counted else number(varying=True), item]) for i, item in enumerate(items))


@effect
def zip_(machine: "Machine", call: Call) -> Value:
    columns = [items_of(machine, each) for each in call.arguments]
    size = max(map(len, columns), default=0)
    return Seq(Seq(column[i] if len(column) == size else join(column) for column in columns) for i in range(size))


@effect
def product(machine: "Machine", call: Call) -> Value:
    return Seq([Seq(join(items_of(machine, each)) for each in call.arguments)])


@effect
def map_(machine: "Machine", call: Call) -> Value:
    turns = zip_(machine, call.with_arguments(*call.arguments[1:]))
    return Seq(
        machine.call(call.first, call.with_arguments(*items_of(machine, turn))) for turn in items_of(machine, turns)
    )


@effect
def next_(machine: "Machine", call: Call) -> Value:
    take_first(machine, call.first, call.place)
    return join(items_of(machine, call.first))


@effect
def partial(machine: "Machine", call: Call) -> Value:
    return Partial(call.first, tuple(call.arguments[1:]), call.keywords)


@effect
def runner(machine: "Machine", call: Call) -> Value:
    """`Parallel(...)`, which gives back the results of the calls that it is handed."""
    return External("builtins.list")


@effect
def super_(machine: "Machine", call: Call) -> Value:
    function, receiver = machine.frame.function, machine.frame.receiver
    return Super(receiver, function.owner) if function and function.owner and isinstance(receiver, Instance) else Data()


@effect
def getattr_(machine: "Machine", call: Call) -> Value:
    name = constant(call.get(1))
    if not isinstance(name, str) or paths.has_hole(name):
        return Data()
    return get_attribute(machine, call.first, name, call.place.span[1:])


@effect
def setattr_(machine: "Machine", call: Call) -> Value:
    owner, name = call.first, constant(call.get(1))
    if isinstance(name, str) and not paths.has_hole(name):
        set_attribute(machine, owner, name, call.get(2) or Data())
    elif isinstance(owner, Instance):
        for store in (owner.attributes, *(cls.members for cls in owner.cls.lineage)):
            machine.doubt(store)
    return NONE


@effect
def run_inline(machine: "Machine", call: Call) -> Value:
    if isinstance(call.first, Const):
        machine.importer.run_inline(str(call.first.value))
    return NONE


@effect
def hasattr_(machine: "Machine", call: Call) -> Value:
    owner, name = call.first, constant(call.get(1))
    if isinstance(owner, Estimator) and name == "fit_resample" and owner.kind not in ("unknown", "pipeline"):
        return Const(owner.kind == "sampler")
    is_open = not isinstance(owner, Instance) or owner.is_guessed or not isinstance(name, str) or paths.has_hole(name)
    if is_open or not isinstance(owner, Instance) or machine.loops:
        return number()
    if owner.cls.find(name) or (name in owner.attributes and not machine.conditions):
        return Const(True)
    return number() if name in owner.attributes or owner.cls.library_bases else Const(False)


@effect
def isinstance_(machine: "Machine", call: Call) -> Value:
    model, cls = call.first, call.get(1)
    if isinstance(model, Estimator) and isinstance(cls, External) and model.kind != "unknown":
        name = cls.dotted.rpartition(".")[2]
        if name == model.name:
            return Const(True)
        if machine.libraries.lookup(cls.dotted).effect == "sampler" and (
            model.kind != "sampler" or name == "BaseSampler"
        ):
            return Const(model.kind == "sampler")
    return number()


@effect
def reduce(machine: "Machine", call: Call) -> Value:
    items = [*call.arguments[2:], *items_of(machine, call.get(1) or Data())]
    result = items[0]
    for item in items[1:] or items:
        result = machine.call(call.first, call.with_arguments(result, item))
    return result


@effect
def pool_call(machine: "Machine", call: Call) -> Value:
    """An executor's `submit` and a pool's `starmap`."""
    function = call.get(1, "fn", "func") or Data()
    if call.name == "submit":
        result = machine.call(function, Call(call.place, call.arguments[2:], call.keywords))
        return Dict(Store({"result": Partial(External("copy.copy"), (result,))}))
    turns = items_of(machine, call.get(2, "iterable") or Data())
    return Seq(machine.call(function, call.with_arguments(*items_of(machine, turn))) for turn in turns)


@effect
def default_dict(machine: "Machine", call: Call) -> Value:
    return Dict(default=call.get(0))
