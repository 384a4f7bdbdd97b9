"""Sends a call to whatever handles its callee: the project's own code, a library's table, or nothing known."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from imbal_audit.flow import estimators
from imbal_audit.flow.attributes import get_attribute, of_object
from imbal_audit.flow.call import Call
from imbal_audit.flow.containers import DICT_METHODS, list_method
from imbal_audit.flow.effects import EFFECTS, arrays, files, frames, metrics, python, reductions, sampling, training  # noqa: F401 (they register)
from imbal_audit.flow.effects.settings import parser_method
from imbal_audit.flow.effects.texts import text_method
from imbal_audit.flow.effects.unknown import unknown_call
from imbal_audit.flow.functions import call_function
from imbal_audit.flow.join import as_data
from imbal_audit.flow.model_methods import MODEL_METHODS, model_method
from imbal_audit.flow.own_estimators import call_own
from imbal_audit.flow.values import (
    Class,
    Const,
    Data,
    Dict,
    Either,
    Estimator,
    External,
    File,
    Function,
    Instance,
    Method,
    Module,
    Partial,
    Seq,
    Super,
    Value,
    data_in,
)
from imbal_audit.libraries.table import Entry

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def _apply(machine: "Machine", entry: Entry, call: Call) -> Value:
    call.traits = entry.traits
    if entry.effect in EFFECTS:
        return EFFECTS[entry.effect](machine, call)
    return estimators.construct(machine, entry.effect, call)


def _declared(machine: "Machine", callee: Function | Class, call: Call) -> Value | None:
    """A callable of the project that the configuration declares to be a sampler, splitter or metric."""
    path, name = (callee.path, callee.node[1]) if isinstance(callee, Function) else (callee.path, callee.name)
    entry = machine.libraries.declared(f"{path.removesuffix('.py').removesuffix('/__init__').replace('/', '.')}.{name}")
    if entry is None:
        return None
    if isinstance(callee, Function):
        machine.log.mark_called(callee)
    return _apply(
        machine,
        entry,
        replace(call, name=name, arguments=call.arguments[isinstance(callee, Function) and bool(callee.owner) :]),
    )


def call_value(machine: "Machine", callee: Value, call: Call) -> Value:
    if isinstance(callee, External):
        call.name, call.callee = callee.dotted.rpartition(".")[2], callee
        return _apply(machine, machine.libraries.lookup(callee.dotted), call)
    if isinstance(callee, Function):
        return _declared(machine, callee, call) or call_function(machine, callee, call)
    if isinstance(callee, Partial):
        arguments, keywords = (*callee.arguments, *call.arguments), {**callee.keywords, **call.keywords}
        return call_value(machine, callee.function, replace(call, arguments=arguments, keywords=keywords, node=None))
    if isinstance(callee, Class):
        return _declared(machine, callee, call) or _instantiate(machine, callee, call)
    if isinstance(callee, Method):
        return call_method(machine, callee.owner, callee.name, call)
    if isinstance(callee, Either):
        call.has_rivals = True
        return machine.any_of(partial(call_value, machine, option, replace(call)) for option in callee.options)
    if isinstance(callee, Estimator) or (isinstance(callee, Instance) and not _calls_an_object(callee)):
        return call_method(machine, callee, "__call__", call)
    return unknown_call(machine, call).but(may_be_scores=True)


def _instantiate(machine: "Machine", cls: Class, call: Call) -> Value:
    instance = Instance(cls)
    for base in cls.library_bases:
        entry = machine.libraries.lookup(base.dotted)
        if entry.effect not in EFFECTS:
            instance.inherited = estimators.construct(
                machine, entry.effect, Call(call.place, name=cls.name, traits=entry.traits)
            )
    if cls.find("__init__"):
        call_method(machine, instance, "__init__", call)
        return instance
    instance.attributes.update(zip(cls.fields, call.arguments, strict=False))
    instance.attributes.update(call.keywords)
    if cls.find("__post_init__"):
        call_method(machine, instance, "__post_init__", call.with_arguments())
    return instance


def call_method(machine: "Machine", owner: Value, name: str, call: Call) -> Value:
    if isinstance(owner, Data):
        return _of_data(machine, owner, name, call)
    if isinstance(owner, External | Module):
        return call_value(machine, machine.importer.member(owner, name), call)
    if isinstance(owner, Estimator):
        return model_method(machine, owner, name, call)
    if isinstance(owner, Instance | Super | Class):
        return _of_object(machine, owner, name, call)
    if isinstance(owner, Either):
        return machine.any_of(partial(call_method, machine, option, name, call) for option in owner.options)
    if isinstance(owner, Seq):
        return list_method(machine, owner, name, call) or _of_data(machine, as_data(owner), name, call)
    if isinstance(owner, Dict):
        if owner.is_parser:
            return parser_method(machine, owner, name, call)
        if name in DICT_METHODS and name not in owner.entries:
            return DICT_METHODS[name](machine, owner, call)
        return (
            call_value(machine, get_attribute(machine, owner, name, call.place.span[1:]), call)
            if name in owner.entries
            else owner
        )
    if (
        isinstance(owner, File | Const)
        and name.startswith("write")
        and any(each.is_table or name == "write_bytes" for each in data_in(call.first))
    ):
        return files.save(machine, call.first, owner, call)
    if isinstance(owner, File) or (isinstance(owner, Const) and isinstance(owner.value, str)):
        return text_method(machine, owner, name, call)
    if isinstance(owner, Function | Partial):  # a task's `.submit(...)`, a step's `.with_options(...)`
        return call_value(machine, owner, call) if name in ("submit", "remote", "fn", "entrypoint") else owner
    if isinstance(owner, Const) and not owner.soft and name in ("fit_resample", "fit_sample"):
        return Data()  # no sampler was given
    return _of_data(machine, Data(), name, call)


def _of_object(machine: "Machine", owner: Instance | Super | Class, name: str, call: Call) -> Value:
    found = of_object(machine, owner, name, call.place.span[1:])
    if found and isinstance(owner, Instance):
        return call_own(machine, owner, name, call, partial(call_value, machine, found, call))
    if found:
        return call_value(machine, found, call)
    if isinstance(owner, Class):
        if name in ("model_validate", "parse_obj") and isinstance(call.first, Dict):  # pydantic
            return call.first
        return unknown_call(machine, call)
    instance = owner.instance if isinstance(owner, Super) else owner
    if name == "fit_transform" and instance.cls.find("transform"):
        call_method(machine, instance, "fit", call)
        return call_method(machine, instance, "transform", call.with_arguments(call.first))
    if name == "__init__":
        return instance
    if name == "fit_resample" and instance.cls.find("_fit_resample"):
        machine.log.mark_called(instance.cls.find("_fit_resample"))
    result = call_method(machine, instance.inherited, name, call)
    return instance if result is instance.inherited else result


def _of_data(machine: "Machine", data: Data, name: str, call: Call) -> Value:
    if (own := data.members.get(name)) and not isinstance(own, Data):
        return call_value(machine, own, call)
    if name in MODEL_METHODS and not (data.is_known and name in ("transform", "split")):
        is_text = name == "split" and not any(each.is_known for each in data_in(*call.values)) and len(call.values) < 2
        if not is_text:
            model = estimators.unknown_model(data, call.place)
            result = model_method(machine, model, name, call)
            return data if result is model else result
    entry = machine.libraries.method(name)
    if entry.effect == "unknown" or (not data.is_known and entry.effect == "keep" and len(data_in(*call.values)) > 1):
        return unknown_call(machine, call.on(data, name, entry.traits) if data.is_known else call)
    return _apply(machine, entry, call.on(data, name, entry.traits))


def _calls_an_object(instance: Instance) -> bool:
    """Its `__call__` is no function, and may be itself."""
    return not isinstance(
        instance.attributes.get("__call__") or instance.cls.find("__call__"), Function | Partial | None
    )
