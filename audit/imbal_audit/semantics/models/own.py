"""The project's own estimators. Their methods are run, and then held to what their names promise."""

from imbal_audit.domain.data import Data, as_data, data_in
from imbal_audit.domain.events import EstimatorCalled
from imbal_audit.domain.objects import Class, Estimator, Instance, Super
from imbal_audit.domain.rows import Learned, Rows, Training, new_sources
from imbal_audit.domain.values import Dict, Seq, Value
from imbal_audit.interpret import access, copies
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.classes import instance_of
from imbal_audit.interpret.containers import overlay
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.names import unpack
from imbal_audit.interpret.overrides import attributes_of, may_override
from imbal_audit.semantics.models.fitting import resample, resampled_pair
from imbal_audit.semantics.models.making import initialise
from imbal_audit.semantics.models.parts import as_models
from imbal_audit.semantics.models.predicting import predict
from imbal_audit.semantics.unknown import unknown_call

_LEARNED = "<learned>"


def call_own_method(machine: Machine, owner: Instance | Super | Class, name: str, call: Call) -> Value:
    if isinstance(owner, Instance) and _is_network(owner.inherited):
        if name == "forward":
            return machine.call(owner.inherited, call)  # its layers would only lose the rows
        if owner.cls.find(name):
            machine.may_start_afresh()
    if (
        name in machine.catalog.telling_methods
        and isinstance(owner, Instance)
        and machine.catalog.is_an_estimator(owner.cls)
        and (name != "score" or machine.frame.receiver)  # outside any method, that is an evaluation
    ):
        machine.run.events[EstimatorCalled].append(EstimatorCalled(call.place))
    earlier = len(machine.run.own(Training))
    if (result := access.call_method(machine, owner, name, call)) is None:
        return _inherited_method(machine, owner, name, call)
    if not isinstance(owner, Instance):
        return result
    if name in ("fit_resample", "fit_sample"):
        return _as_sampler(machine, result, call)
    if not isinstance(features := call.at(0, "X"), Data):
        return result
    if name in ("fit", "fit_transform") and owner.cls.find("transform"):
        fits = [each for each in machine.run.own(Training)[earlier:] if "learns" in each.model.traits]
        machine.put(owner.attributes, _LEARNED, Data(Rows(new_sources()).marked(map(Learned, fits)), "number"))
    if name in ("transform", "fit_transform") and isinstance(result, Data) and not result.is_predicted:
        return _as_transformer(owner, features, result)
    is_model = name in ("fit", "train", "predict", "predict_proba") and features.is_known and owner.cls.find("predict")
    return _as_model(machine, owner, name, result, call) if is_model else result


def _is_network(value: Value) -> bool:
    return isinstance(value, Estimator) and value.kind == "network"


def _inherited_method(machine: Machine, owner: Instance | Super | Class, name: str, call: Call) -> Value:
    if isinstance(owner, Class):
        if name.startswith(("load", "from")) and _is_network(machine.inherited(owner, call.with_arguments())):
            return machine.call(owner, call.with_unknown_arguments())
        if name == "_make" and owner.fields:
            return machine.call(owner, call.with_arguments(*unpack(machine, call.first, len(owner.fields))))
        builds_settings = name in ("model_validate", "parse_obj") and isinstance(call.first, Dict)
        return call.first if builds_settings else unknown_call(machine, call)
    instance = instance_of(owner)
    if name == "fit_transform" and instance.cls.find("transform"):
        machine.call_method(instance, "fit", call)
        return machine.call_method(instance, "transform", call.with_arguments(call.first))
    if instance.cls.fields and (record := copies.record_method(machine, instance, name, call)):
        return record
    if name == "__init__":
        initialise(machine, instance, call)
        return instance
    if name == "fit_resample":
        machine.budget.mark_called(instance.cls.find("_fit_resample"))
    if name == "set_params":
        overlay(machine, attributes_of(machine, instance), Dict(call.keywords, not call.has_hidden_keywords))
    may_override(machine, name, instance)
    result = machine.call_method(instance.inherited, name, call)
    return instance if result is instance.inherited else result


def _as_sampler(machine: Machine, result: Value, call: Call) -> Value:
    features = as_data(call.at(0, "X") or call.first)
    if any(set(each.rows.resamplings) - set(features.rows.resamplings) for each in data_in(result)):
        return result
    mark = resample(machine, Estimator("unknown", "", call.place), features.rows, call, is_bare=True)
    return resampled_pair(mark, features, as_data(call.at(1, "y")))


def _as_transformer(instance: Instance, features: Data, result: Data) -> Data:
    if not result.rows.sources & features.rows.sources:  # we lost them, and cannot tell which columns came out
        result = result.but(features.rows).with_some_columns()
    rows = result.rows
    fits = as_data(instance.attributes.get(_LEARNED)).rows.trainings
    new = [Learned(each) for each in fits if each not in rows.trainings and each.rows.sources & rows.sources]
    return result.but(rows.marked(new), "rows")


def _as_model(machine: Machine, instance: Instance, name: str, result: Value, call: Call) -> Value:
    features = as_data(call.at(0, "X"))
    if name in ("fit", "train"):
        features.rows.use("fitted")
        return result
    is_array = isinstance(result, Data) or (isinstance(result, Seq) and not result.is_tuple)
    if not is_array or any(each.origin.prediction for each in data_in(result)):
        return result
    (model,) = as_models(instance.inherited, call.place)
    return predict(machine, model, features, "output" if name == "predict" else "scores", call)
