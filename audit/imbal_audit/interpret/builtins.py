"""Built-in functions, and the standard library's ways to hold values and to wrap a call."""

from typing import NamedTuple

from imbal_audit.domain.data import Data
from imbal_audit.domain.objects import Class, External, Function, Instance, Module, Namespace, Partial, Scope, Super
from imbal_audit.domain.trace import Condition, FileProbe, Probe
from imbal_audit.domain.values import NEVER, NONE, Const, Dict, Either, Seq, Store, Value, constant
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.constants import is_none, is_sure
from imbal_audit.interpret.containers import picked_by, update
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.namespaces import locals_
from imbal_audit.interpret.overrides import attributes_of, soften_attributes
from imbal_audit.interpret.paths import has_hole

SWALLOWS_ERRORS = External("builtins.<swallows errors>")  # a context manager
_KEYS = "<keys>"
_NAMED_TUPLE = External("typing.NamedTuple")


def same(machine: Machine, call: Call) -> Value:
    return call.subject


def exit_(machine: Machine, call: Call) -> Value:
    return NEVER


def listing(machine: Machine, call: Call) -> Value:
    if isinstance(call.first, Data) and call.arguments and call.first.role != "groups":
        return call.first.but()
    if not call.arguments or machine.is_empty(call.first):
        return Seq(is_exact=True)
    return Seq(machine.items(call.first))


def mapping(machine: Machine, call: Call) -> Value:
    source = call.at(0)
    if isinstance(source, Instance):
        return attributes_of(machine, source)
    if isinstance(source, Data) and not call.keywords:
        twin = source.but()
        twin.members.update(source.members)
        return twin
    update(machine, made := Dict(is_exact=True), call)
    return made


def vars_(machine: Machine, call: Call) -> Value:
    if not call.arguments:
        return locals_(machine, call)
    if isinstance(call.first, Module):
        return Namespace(call.first.scope)
    if isinstance(call.first, Either):
        return machine.get_attribute(call.first, "__dict__", call.place.span)
    return call.first if isinstance(call.first, Dict) else mapping(machine, call)


def run_text(machine: Machine, call: Call) -> Value:
    """`exec` may assign to any name."""
    scope: Scope | None = machine.frame.scope
    while scope:
        machine.soften(scope.names)
        scope = scope.parent
    for given in call.values:
        if isinstance(given, Namespace):
            machine.soften(given.scope.names)
    machine.escape(*call.values)
    return NONE


def swallow_errors(machine: Machine, call: Call) -> Value:
    return SWALLOWS_ERRORS


def default_dict(machine: Machine, call: Call) -> Value:
    return Dict(default=call.at(0))


def record_type(machine: Machine, call: Call) -> Value:
    """`namedtuple("Parts", "train test")`."""
    written = call.get("columns")
    names = (
        map(constant, written.items) if isinstance(written, Seq) else str(constant(written)).replace(",", " ").split()
    )
    return Class(str(constant(call.first)), call.place.span.path, Store(), [*map(str, names)], [], [_NAMED_TUPLE])


def field(machine: Machine, call: Call) -> Value:
    factory = call.get("function")
    return machine.call(factory, call.with_arguments()) if factory else call.get("default") or Data()


def partial(machine: Machine, call: Call) -> Value:
    return Partial(call.first, tuple(call.arguments[1:]), call.keywords, call.has_hidden_keywords, call.is_open_ended)


def second(machine: Machine, call: Call) -> Value:
    return call.at(1) or Data()


def cached(machine: Machine, call: Call) -> Value:
    """Is given the function at once, or its settings first."""
    return call.first if isinstance(call.first, Function | Partial) else External("functools.cache")


def disk_cache(machine: Machine, call: Call) -> Value:
    return Dict({"cache": External("functools.cache")})


class Getter(NamedTuple):
    """`itemgetter("X", "y")`, and the call of what that makes."""

    of_attributes: bool = False

    def __call__(self, machine: Machine, call: Call) -> Value:
        if not isinstance(keys := call.keywords.get(_KEYS), Seq):
            return Partial(call.callee or Data(), (), {_KEYS: Seq(call.arguments)})
        picked = [
            getattr_(machine, call.with_arguments(call.first, key))
            if self.of_attributes
            else machine.get_item(call.first, key, call.place.span)
            for key in keys.items
        ]
        return picked[0] if len(picked) == 1 else Seq(picked, is_tuple=True)


def runner(machine: Machine, call: Call) -> Value:
    """Makes what gives back the results of the calls that it is handed."""
    return External("builtins.list")


def submit(machine: Machine, call: Call) -> Value:
    """An executor's."""
    result = machine.call(call.first, call.without_first())
    return Dict({"result": Partial(External("copy.copy"), (result,))})


def super_(machine: Machine, call: Call) -> Value:
    function, receiver = machine.frame.function, machine.frame.receiver
    return Super(receiver, function.owner) if function and function.owner and isinstance(receiver, Instance) else Data()


def attribute_name(call: Call) -> str | None:
    name = constant(call.at(1))
    return name if isinstance(name, str) and not has_hole(name) else None


def getattr_(machine: Machine, call: Call) -> Value:
    name = attribute_name(call)
    if is_none(call.first) and (default := call.at(2)):
        return default
    return (
        picked_by(machine, call.arguments[1], machine.get_attribute(call.first, name, call.place.span))
        if name
        else Data()
    )


def setattr_(machine: Machine, call: Call) -> Value:
    owner = call.first
    if name := attribute_name(call):
        machine.set_attribute(owner, name, call.at(2) or Data(), call.place.span)
    if not (name and is_sure(call.arguments[1])):
        soften_attributes(machine, owner)
    return NONE


def hasattr_(machine: Machine, call: Call) -> Value:
    owner, name = call.first, attribute_name(call)
    if is_none(owner):
        return Const(False)
    if not (isinstance(owner, Instance) and name) or owner.is_guessed or machine.turns:
        return probe()
    if owner.cls.find(name) or (name in owner.attributes and not machine.conditions):
        return Const(True)
    return probe() if name in owner.attributes or owner.cls.library_bases else Const(False)


def exists(machine: Machine, call: Call) -> Value:
    return Data(role="number", condition=Condition(FileProbe(), bool, True))


def probe() -> Data:
    return Data(role="number", condition=Condition(Probe(), bool, True))
