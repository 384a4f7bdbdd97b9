"""The project's own estimators. Their methods are run, and then held to what their names promise."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from imbal_audit.flow.call import Call
from imbal_audit.flow.estimators import as_models, resample, resampled_pair
from imbal_audit.flow.predicting import predict
from imbal_audit.flow.rows import Learned, Training
from imbal_audit.flow.values import Data, Estimator, Instance, Seq, Value, data_in, number

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

_LEARNED = "<learned>"


def call_own(machine: "Machine", instance: Instance, name: str, call: Call, run: Callable[[], Value]) -> Value:
    earlier = len(machine.run.own(Training))
    result, features = run(), call.get(0, "X")
    if name in ("fit_resample", "fit_sample"):
        return _as_sampler(machine, result, call)
    if not isinstance(features, Data):
        return result
    if name in ("fit", "fit_transform") and instance.cls.find("transform"):
        fits = [each for each in machine.run.own(Training)[earlier:] if "learns" in each.model.traits]
        machine.put(instance.attributes, _LEARNED, Data(number().rows.marked(map(Learned, fits)), role="number"))
    if name in ("transform", "fit_transform") and isinstance(result, Data) and not result.is_predicted:
        return _as_transformer(instance, features, result)
    return (
        _as_model(machine, instance, name, result, call)
        if instance.cls.find("predict") and features.is_known
        else result
    )


def _as_sampler(machine: "Machine", result: Value, call: Call) -> Value:
    features = call.data(0, "X")
    if any(set(each.rows.resamplings) - set(features.rows.resamplings) for each in data_in(result)):
        return result
    mark = resample(machine, Estimator("unknown", "", call.place), features.rows, call.place, bare=True)
    return resampled_pair(mark, features, call.data(1, "y"))


def _as_transformer(instance: Instance, features: Data, result: Data) -> Data:
    rows = result.rows if result.rows.sources & features.rows.sources else features.rows
    fits = [each for learned in data_in(instance.attributes.get(_LEARNED, Seq())) for each in learned.rows.trainings]
    new = [Learned(each) for each in fits if each not in rows.trainings and each.rows.sources & rows.sources]
    return result.but(rows=rows.marked(new), role="rows")


def _as_model(machine: "Machine", instance: Instance, name: str, result: Value, call: Call) -> Value:
    features = call.data(0, "X")
    if name in ("fit", "train"):
        features.rows.use("fitted")
    is_array = isinstance(result, Data) or (isinstance(result, Seq) and not result.is_tuple)
    if name not in ("predict", "predict_proba") or not is_array or any(each.prediction for each in data_in(result)):
        return result
    (model,) = as_models(instance.inherited, call.place)
    return predict(machine, model, features, "output" if name == "predict" else "scores", call)
