"""What an estimator is made of, however deeply pipelines and searches nest it."""

from dataclasses import replace

from imbal_audit.domain.data import Data
from imbal_audit.domain.models import Model, Task
from imbal_audit.domain.objects import MODEL, Estimator, Fit, Instance
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import Const, Dict, Seq, Value, constant, leaves, options
from imbal_audit.interpret.call import Call

_DEEPEST = 8  # a pipeline may be made to hold itself


def unknown_model(data: Data, place: Place) -> Estimator:
    if MODEL not in data.members:
        data.members[MODEL] = Estimator("unknown", "the model", place)
        data.members[MODEL].born = data.born  # it was one all along
    model: Estimator = data.members[MODEL]
    return model


def as_models(value: Value | None, place: Place) -> list[Estimator]:
    """Each estimator that the value may be."""
    models = []
    for option in options(value) if value else ():
        if isinstance(option, Instance):
            is_sampler = option.cls.find("fit_resample") or option.cls.find("_fit_resample")
            is_a_step = option.cls.find("transform")  # which any pipeline takes
            option = Estimator("sampler", option.cls.name, place) if is_sampler and not is_a_step else option.inherited
        if isinstance(option, Estimator | Data):
            models.append(option if isinstance(option, Estimator) else unknown_model(option, place))
    return models


def model_of(call: Call) -> Estimator:
    """The one whose method is called."""
    return call.receiver if isinstance(call.receiver, Estimator) else unknown_model(call.data(), call.place)


def steps_of(holder: Estimator) -> list[list[Estimator]]:
    """For each step of a pipeline, or part of a union, what it may be."""
    return [
        [model for leaf in leaves(*_without_name(item)) for model in as_models(leaf, holder.place)]
        for item in holder.steps.items
    ]


def _without_name(item: Value) -> list[Value]:
    if isinstance(item, Seq) and len(item.items) > 1:
        return [each for each in item.items[:2] if not isinstance(each, Const | Seq)][-1:]
    return [item]


def named_steps(model: Estimator) -> Dict:
    named = [item.items for item in model.steps.items if isinstance(item, Seq) and len(item.items) > 1]
    by_class = {item.name.lower(): item for item in model.steps.items if isinstance(item, Estimator)}
    return Dict({**by_class, **{constant(items[0], items[0]): items[1] for items in named}})


def inner_models(model: Estimator) -> list[Estimator]:
    """Those that make its predictions."""
    if model.kind == "pipeline":
        return (steps_of(model) or [[]])[-1]
    return as_models(model.setting("model"), model.place) if model.kind == "search" else []


def fitted_in(pipeline: Estimator, step: Estimator) -> Estimator:
    """Fitting a pipeline fits its steps."""
    if (model := described(step)).predicts:
        return step.but(fit=step.fit._replace(trainings=pipeline.fit.trainings))
    return step.but(fit=Fit(tuple(replace(each, model=model) for each in pipeline.fit.trainings)))


def _final_models(model: Estimator, depth: int = 0) -> list[Estimator]:
    inner = inner_models(model) if depth < _DEEPEST else []
    return [final for each in inner for final in _final_models(each, depth + 1)] or [model]


def all_parts(model: Estimator, depth: int = 0) -> list[Estimator]:
    inner = [each for step in steps_of(model) for each in step] or inner_models(model)
    return [model, *(part for each in inner if depth < _DEEPEST for part in all_parts(each, depth + 1))]


def _alone(model: Estimator) -> Model:
    task: Task | None = "regression" if model.kind == "regressor" or "regresses" in model.traits else None
    if model.kind in ("classifier", "sampler") or "classifies" in model.traits:
        task = "classification"
    return Model(model.name, model.kind, model.traits, model.place, task)


def described(model: Estimator) -> Model:
    """What it is now, for an event."""
    if not (inner := tuple(map(_alone, all_parts(model)[1:]))):
        return _alone(model)
    last = tuple(map(_alone, _final_models(model)))
    tasks = {each.task for each in last} | {each.task for each in inner if each.kind == "sampler"}
    task: Task | None = (
        "classification" if "classification" in tasks else "regression" if "regression" in tasks else None
    )
    return Model(model.name, model.kind, model.traits, model.place, task, inner, last)
