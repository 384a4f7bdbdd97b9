"""Which function stands for each of an estimator's methods."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from imbal_audit.flow.call import Call
from imbal_audit.flow.containers import entry
from imbal_audit.flow.effects.files import save
from imbal_audit.flow.effects.splits import folds
from imbal_audit.flow.effects.unknown import any_measure
from imbal_audit.flow.estimators import (
    estimator_attribute,
    named_steps,
    offer_steps,
    steps_of,
)
from imbal_audit.flow.fitting import fit, fit_predict, fit_resample, fit_transform, own_search, transform
from imbal_audit.flow.join import join
from imbal_audit.flow.predicting import call_model, compile_network, evaluate, predict_as, predict_method, score
from imbal_audit.flow.values import (
    Data,
    Estimator,
    Method,
    Seq,
    Slice,
    Value,
    constant,
)

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def _set_params(machine: "Machine", model: Estimator, call: Call) -> Value:
    model.settings.update(call.keywords)
    offer_steps([model], Seq(call.keywords.values()))
    return model


def _step(machine: "Machine", model: Estimator, call: Call) -> Value:
    key, steps = call.first, steps_of(model)
    if isinstance(key, Slice):
        bounds = slice(constant(key.lower), constant(key.upper))
        if not all(bound is None or isinstance(bound, int) for bound in (bounds.start, bounds.stop)):
            return Data()
        return Estimator(
            model.kind, model.name, model.place, model.traits, {}, Seq(model.contents.items[bounds]), model.state
        )
    if isinstance(position := constant(key), int) and -len(steps) <= position < len(steps):
        return join(steps[position])
    return entry(named_steps(model), key) or Data()


def _save(machine: "Machine", model: Estimator, call: Call) -> Value:
    return save(machine, model, call.first, call)


MODEL_METHODS: dict[str, Callable[["Machine", Estimator, Call], Value]] = {
    **dict.fromkeys(["fit", "partial_fit", "fit_generator"], fit),
    **dict.fromkeys(["fit_resample", "fit_sample"], fit_resample),
    **dict.fromkeys(["transform", "inverse_transform"], transform),
    **dict.fromkeys(["predict_proba", "predict_log_proba", "decision_function", "score_samples"], predict_as("scores")),
    "predict": predict_method,
    "predict_classes": predict_as("labels"),
    "fit_transform": fit_transform,
    "fit_predict": fit_predict,
    "score": score,
    "compile": compile_network,
    "evaluate": evaluate,
    "split": folds,
}
_OF_KNOWN_MODELS: dict[str, Callable[["Machine", Estimator, Call], Value]] = {
    **dict.fromkeys(
        ["to", "cuda", "cpu", "set_output", "train", "eval", "float", "double"], lambda machine, model, call: model
    ),
    **dict.fromkeys(["save", "save_model"], _save),
    **dict.fromkeys(["__call__", "forward"], call_model),
    **dict.fromkeys(["grid_search", "randomized_search"], own_search),
    "eval_metrics": lambda machine, model, call: any_measure(machine, call),
    "set_params": _set_params,
    "__getitem__": _step,
}


def model_method(machine: "Machine", model: Estimator, name: str, call: Call) -> Value:
    call.name = name
    if isinstance(replaced := model.settings.get(name), Method) and replaced.name not in model.settings:
        return machine.call(replaced, call)
    if method := MODEL_METHODS.get(name) or _OF_KNOWN_MODELS.get(name):
        return method(machine, model, call)
    return estimator_attribute(machine, model, f"{name}_", call.place)
