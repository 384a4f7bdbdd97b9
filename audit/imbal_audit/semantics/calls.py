"""Sends a call to whatever handles its callee: the project's own code, a library's table, or nothing known."""

from imbal_audit.domain.data import Data, as_data, data_in
from imbal_audit.domain.models import Metric
from imbal_audit.domain.objects import (
    BOUND,
    MODEL,
    Class,
    Estimator,
    External,
    Function,
    Handle,
    Instance,
    Method,
    Module,
    Super,
)
from imbal_audit.domain.signatures import signature
from imbal_audit.domain.values import Const, Dict, File, Seq, Value, options
from imbal_audit.interpret import access
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.catalog import Effect, Meaning
from imbal_audit.interpret.containers import change_unknown_mapping
from imbal_audit.interpret.imports import member
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.overrides import may_override
from imbal_audit.interpret.project import Vocabulary
from imbal_audit.semantics.arrays.formulas import type_shown_by
from imbal_audit.semantics.arrays.sorting import sort_by_keys
from imbal_audit.semantics.models.fitting import learned_by, sampler_function
from imbal_audit.semantics.models.making import Make
from imbal_audit.semantics.models.own import call_own_method
from imbal_audit.semantics.models.parts import unknown_model
from imbal_audit.semantics.models.splits import HoldOut
from imbal_audit.semantics.scoring.metrics import Score
from imbal_audit.semantics.stores.files import Write
from imbal_audit.semantics.stores.settings import store_choices
from imbal_audit.semantics.unknown import note_public_data, unknown_call

_UNKNOWN = Meaning(unknown_call, signature(""), "", False)


def _declared(vocabulary: Vocabulary, dotted: str) -> Meaning | None:
    """A name in the configuration matches by its end, and one that a package re-exports by its first and last part."""
    is_class = dotted.rpartition(".")[2][:1].isupper()
    splits: Effect = Make("splitter", ("unseen",)) if is_class else HoldOut(can_stratify=False, is_random=False)
    effects: list[Effect] = [sampler_function, splits, Score(Metric("rare", symmetry="always"), takes_any_order=True)]
    for names, effect in zip(vocabulary, effects, strict=True):
        for package, _, last in (name.rpartition(".") for name in names):
            if f".{dotted}".endswith(f".{last}") and (not package or f".{package}." in f".{dotted}"):
                return Meaning(effect, signature("y_true:truth y_pred|y_score:predicted"), "", False)
    return None


def call_value(machine: Machine, callee: Value, call: Call) -> Value:
    vocabulary = machine.project.vocabulary
    if isinstance(callee, External):
        call.callee = callee
        meaning = (machine.has_vocabulary and _declared(vocabulary, callee.dotted)) or machine.catalog.callable(
            callee.dotted
        )
        return machine.apply(meaning or _UNKNOWN, call, callee.dotted.rpartition(".")[2])
    if machine.has_vocabulary and isinstance(callee, Function | Class):
        name = callee.node.name if isinstance(callee, Function) else callee.name
        module = callee.path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        if meaning := _declared(vocabulary, f"{module}.{name}"):
            machine.budget.mark_called(callee)
            arguments = call.arguments[isinstance(callee, Function) and bool(callee.owner) :]
            return machine.apply(meaning, Call(call.place, arguments, call.keywords), name)
    if isinstance(callee, Function | Class) and machine.run.is_whole and not call.place.callers:
        note_public_data(machine, call, callee.node.name if isinstance(callee, Function) else callee.name)
    if isinstance(callee, Data):
        callee = callee.member(BOUND) or callee
    if isinstance(callee, Data) and isinstance(model := callee.member(MODEL), Estimator) and model.kind == "network":
        callee = model
    if isinstance(callee, Estimator | Handle):
        return call_method(machine, callee, "__call__", call)
    return access.call_value(machine, callee, call) or as_data(machine.apply(_UNKNOWN, call, "")).having("called")


def call_method(machine: Machine, owner: Value, name: str, call: Call) -> Value:
    if isinstance(owner, Data):
        return _of_data(machine, owner, name, call)
    if isinstance(owner, External | Module):
        return call_value(machine, member(machine, owner, name, call.place.span), call)
    if isinstance(owner, Estimator):
        return _of_model(machine, owner, name, call)
    if isinstance(owner, Instance | Super | Class):
        return call_own_method(machine, owner, name, call)
    if isinstance(owner, Handle):
        return machine.apply(
            machine.catalog.member(owner.type, "handle", name, "methods") or _UNKNOWN, call, name, owner
        )
    if isinstance(owner, Dict) and name in ("items", "values"):
        sort_by_keys(machine, owner.entries)
    written = data_in(call.first) if isinstance(owner, File | Const) and name.startswith("write") else ()
    if any("table" in each.traits or name == "write_bytes" for each in written):
        return Write()(machine, call.with_roles(data=call.first, path=owner))
    if written:
        store_choices(machine, call.first, owner, call.place)
    if result := access.call_method(machine, owner, name, call):
        return result
    if isinstance(owner, Const) and not owner.is_soft and name in ("fit_resample", "fit_sample"):
        return Data()  # no sampler was given
    return _of_data(machine, as_data(owner if isinstance(owner, Seq) else getattr(owner, "table", None)), name, call)


def _of_model(machine: Machine, model: Estimator, name: str, call: Call) -> Value:
    replaced = model.settings.get(name)
    if replaced and all(isinstance(each, Method) and each.name not in model.settings for each in options(replaced)):
        return machine.call(replaced, call)
    meaning = machine.catalog.member(model.type, "model", name, "methods")
    if not meaning and model.kind == "network":
        machine.may_start_afresh()
    return machine.apply(meaning, call, name, model) if meaning else learned_by(model)


def _of_data(machine: Machine, data: Data, name: str, call: Call) -> Value:
    if (own := data.member(name)) and not isinstance(own, Data):
        del data.members[name]  # it may wrap the method that it replaced
        result = machine.call(own, call)
        data.members.setdefault(name, own)
        return result
    if not data.is_known:
        may_override(machine, name, data)
        change_unknown_mapping(machine, data, name, call)
    meaning = machine.catalog.member(data.layout.type or type_shown_by(call), "array", name, "methods")
    if name in machine.catalog.telling_methods and not (data.is_known and (meaning or name == "split")):
        given = [*call.arguments, *call.keywords.values()]
        if name != "split" or len(given) > 1 or any(each.is_known for each in data_in(*given)):  # or it is a string's
            result = _of_model(machine, model := unknown_model(data, call.place), name, call)
            return data if result is model else result
    return machine.apply(meaning or _UNKNOWN, call, name, data if meaning or data.is_known else None)
