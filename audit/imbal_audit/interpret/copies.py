"""Copies of objects, so that a change to one is not a change to the other."""

from collections.abc import Callable

from imbal_audit.domain.data import Data
from imbal_audit.domain.join import join
from imbal_audit.domain.objects import Estimator, Instance
from imbal_audit.domain.values import Dict, Either, Seq, Store, Value, options
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.overrides import attributes_of, soften_attributes

_MOST_PARTS = 200  # of a deep copy. The rest are shared, or copies of copies would double at each step


def _shallow(machine: Machine, value: Value) -> Value:
    if isinstance(value, Estimator):
        return value.but(steps=Seq(value.steps.items))
    if isinstance(value, Seq):
        return machine.copy_of(value)
    if isinstance(value, Dict):
        return machine.copy_of(value)
    if isinstance(value, Instance):
        return changed_by(machine, value, None)
    return value.but() if isinstance(value, Data) else value


def _deep(machine: Machine, value: Value, copies: dict[Value, Value]) -> Value:
    if value in copies or len(copies) > _MOST_PARTS:
        return copies.get(value, value)
    if isinstance(value, Either):
        return join(_deep(machine, each, copies) for each in value.options)
    if (twin := _shallow(machine, value)) is not value:
        copies[value] = twin
    if isinstance(twin, Seq):
        twin.become(Seq([_deep(machine, item, copies) for item in twin.items], twin.is_tuple, twin.is_exact))
    elif isinstance(twin, Dict | Instance):
        parts = twin.entries if isinstance(twin, Dict) else twin.attributes
        parts.update({key: _deep(machine, part, copies) for key, part in parts.items()})
    return twin


def deep(machine: Machine, value: Value) -> Value:
    return _deep(machine, value, {})


def _copied(machine: Machine, original: Value, twin_of: Callable[[Machine, Value], Value]) -> Value:
    if not isinstance(original, Data):
        machine.may_start_afresh()
    return join(twin_of(machine, each) for each in options(original))


def copy(machine: Machine, call: Call) -> Value:
    return _copied(machine, call.subject, _shallow)


def deep_copy(machine: Machine, call: Call) -> Value:
    return _copied(machine, call.subject, deep)


def replace(machine: Machine, call: Call) -> Value:
    """A record with some of its fields changed."""

    def changed(record: Value) -> Value:
        if not isinstance(record, Instance):
            machine.escape(*call.values)
            return Data()
        return changed_by(machine, record, Dict(call.keywords, is_exact=not call.has_hidden_keywords))

    return join(map(changed, options(call.first)))


def changed_by(machine: Machine, record: Instance, changes: Value | None) -> Instance:
    twin = Instance(record.cls, _shallow(machine, record.inherited), Store(record.attributes), record.is_guessed)
    if changes and not machine.is_exact(changes):
        soften_attributes(machine, twin)
    twin.attributes.update(changes.entries if isinstance(changes, Dict) else ())
    return twin


def record_method(machine: Machine, record: Instance, name: str, call: Call) -> Value | None:
    """What named tuples and models of settings inherit."""
    if name == "_replace":
        return replace(machine, Call(call.place, [record], call.keywords, None, call.has_hidden_keywords))
    if name in ("copy", "model_copy"):
        return changed_by(machine, record, call.keywords.get("update"))
    is_whole = not any(keyword.startswith(("exclude", "include")) for keyword in call.keywords)
    return attributes_of(machine, record) if name in ("_asdict", "model_dump") and is_whole else None
