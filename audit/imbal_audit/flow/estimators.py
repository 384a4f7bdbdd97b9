"""Models, transformers, samplers, pipelines and searches: how they are made and what they hold."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from imbal_audit.faults import Span
from imbal_audit.flow import measures
from imbal_audit.flow.call import Call
from imbal_audit.flow.join import as_data, join
from imbal_audit.flow.rows import HELD_OUT, TRAINING, Learned, Place, Resampling, Rows, Split
from imbal_audit.flow.selection import cut
from imbal_audit.flow.trace import Built, Family, LabelColumn, Measure
from imbal_audit.flow.values import (
    Const,
    Data,
    Dict,
    Estimator,
    Instance,
    Method,
    Seq,
    Store,
    Value,
    constant,
    data_in,
    leaves,
    number,
    options,
)

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

Task = Literal["classification", "regression"]
_FIT_METHODS = {"fit", "_fit", "partial_fit", "fit_transform", "fit_predict"}
_FIT_METHODS |= {"fit_resample", "_fit_resample", "fit_sample"}
_METHODS = _FIT_METHODS | {"predict", "predict_proba", "decision_function", "transform", "score", "split"}


def construct(machine: "Machine", kind: str, call: Call) -> Estimator:
    contents = call.arguments
    if kind in ("pipeline", "compound") and "spread" not in call.traits:
        steps = call.get(0, "steps", "transformers", "transformer_list")
        contents = [item for each in options(steps or Seq()) if isinstance(each, Seq) for item in each.items]
    made = Estimator(kind, call.name, call.place, call.traits, dict(call.keywords), Seq(contents))
    if call.has_hidden_keywords or any(each[0] == "star" for each in (call.node[2] if call.node else ())):
        made.traits |= {"hidden-settings"}
    if call.given(None, "vocabulary") or constant(call.get(None, "strategy")) == "constant":
        made.traits -= {"learns"}
    if kind == "scorer" and constant(call.get(None, "curve")) == "PR":
        made.traits = frozenset(["rare"])
    if "accuracy-with-cv" in made.traits and call.given(None, "cv"):
        made.traits -= {"own-scoring"}
    if constant(call.get(None, "prefit")):  # a selector around a fitted model
        fitted = as_models(call.get(0, "estimator"), call.place)
        made.state["trainings"] = frozenset(replace(each, model=made) for model in fitted for each in model.trainings)
    if kind == "scorer" and data_in(*call.arguments[1:]):  # a function of that name, called on the spot
        machine.record(Measure(call.place, measures.family_of(call.traits), call.name))
    if kind == "loss" and "regression" in call.traits:
        machine.record(Measure(call.place, "regression", call.name))
    if kind == "sampler" and (function := call.given(None, "func")):
        outer, machine.inside_estimator = machine.inside_estimator, True
        machine.call(function, call.with_arguments(Data(), Data()))
        machine.inside_estimator = outer
    if kind == "search":
        offer_steps(inner_models(made), call.get(1, "param_grid", "param_distributions") or Seq())
    if kind == "pipeline":
        callee = Span(call.place.span.path, *call.node[6][0]) if call.node else None
        machine.record(Built(made, None if call.has_rivals else call.callee, callee))
    return made


def offer_steps(pipelines: list[Estimator], offered: Value) -> None:
    """A grid, or `set_params`, may put a sampler or a classifier in the place of a step."""
    estimators = [leaf for leaf in leaves(offered) if isinstance(leaf, Estimator)]
    samplers, models = ([each for each in estimators if each.kind == kind] for kind in ("sampler", "classifier"))
    for pipeline in pipelines if samplers or models else ():
        if pipeline.kind == "pipeline":
            first, last = ([join(each)] if each else [] for each in (samplers, models))
            pipeline.contents = Seq([*first, *pipeline.contents.items, *last])


def unknown_model(data: Data, place: Place) -> Estimator:
    if "<model>" not in data.members:
        data.members["<model>"] = Estimator("unknown", "the model", place)
    model: Estimator = data.members["<model>"]
    return model


def as_models(value: Value | None, place: Place) -> list[Estimator]:
    """Each estimator that the value may be."""
    models = []
    for option in options(value) if value else ():
        if isinstance(option, Instance):
            if option.cls.find("fit_resample") or option.cls.find("_fit_resample"):
                models.append(Estimator("sampler", option.cls.name, place))
                continue
            if option.cls.find("score") and isinstance(option.inherited, Estimator):
                option.inherited.traits |= {"own-score"}
            option = option.inherited
        if isinstance(option, Estimator | Data):
            models.append(option if isinstance(option, Estimator) else unknown_model(option, place))
    return models


def steps_of(holder: Estimator) -> list[list[Estimator]]:
    """For each step of a pipeline, or part of a compound transformer, what it may be."""
    return [
        [model for leaf in leaves(*_without_name(item)) for model in as_models(leaf, holder.place)]
        for item in holder.contents.items
    ]


def _without_name(item: Value) -> list[Value]:
    if isinstance(item, Seq) and len(item.items) > 1:
        return [each for each in item.items[:2] if not isinstance(each, Const | Seq)][-1:] or [Const(None)]
    return [item]


def setting(model: Estimator, position: int | None, *names: str) -> Value | None:
    return Call(model.place, model.contents.items, model.settings).given(position, *names)


def inner_models(model: Estimator) -> list[Estimator]:
    """Those that make its predictions."""
    if model.kind == "pipeline":
        return (steps_of(model) or [[]])[-1]
    return as_models(setting(model, 0, "estimator"), model.place) if model.kind == "search" else []


def final_models(model: Estimator, depth: int = 0) -> list[Estimator]:
    inner = inner_models(model) if depth < 8 else []
    return [final for each in inner for final in final_models(each, depth + 1)] or [model]


def all_parts(model: Estimator, depth: int = 0) -> list[Estimator]:
    holds_steps = model.kind in ("pipeline", "compound")
    inner = [each for step in steps_of(model) for each in step] if holds_steps else inner_models(model)
    return [model, *(part for each in inner if depth < 8 for part in all_parts(each, depth + 1))]


def task_of(model: Estimator) -> Task | None:
    kinds = {kind for final in final_models(model) for kind in (final.kind, *final.traits)}
    if "classifier" in kinds or any(part.kind == "sampler" for part in all_parts(model)):
        return "classification"
    return "regression" if "regressor" in kinds else None


def cloned(model: Estimator) -> Estimator:
    return replace(model, settings=dict(model.settings), contents=Seq(model.contents.items), state=Store())


def note_labels(machine: "Machine", labels: Value | None) -> None:
    if isinstance(labels, Data) and labels.column:
        for name in {labels.column, labels.made_from.get(labels.column, labels.column)}:
            machine.record(LabelColumn(name))


def resample(machine: "Machine", sampler: Estimator, rows: Rows, place: Place, bare: bool = False) -> Resampling:
    function = machine.frame.function
    in_fit = machine.inside_estimator or (function and function.owner and function.node[1] in _FIT_METHODS)
    name = "fit_resample" if sampler.kind == "unknown" else sampler.name
    rows.use("classification")
    return machine.record(Resampling(place, name, rows, "interpolates" in sampler.traits, bare and not in_fit))


def resampled_pair(mark: Resampling, features: Data, labels: Data) -> Seq:
    fresh = {"rows": features.rows.marked([mark]), "role": "rows", "of_class": None, "thinned": None}
    return Seq([features.but(**fresh), labels.but(**fresh, is_target=True)], is_tuple=True)


def cross_validate(
    machine: "Machine", name: str, rows: Rows, cv: Value | None, model: Estimator | None, place: Place
) -> Rows:
    """Returns the held-out rows. Folds that the user lists or predefines may well keep resampled rows apart."""
    splitters = [each for each in options(cv) if isinstance(each, Estimator)] if cv else []
    task = task_of(model) if model else None
    rows.use("fitted", *([task] if task else []))
    classifiers = [each for each in final_models(model) if task_of(each) == "classification"] if model else []
    for splitter in splitters if "balanced" not in rows.traits else ():
        if "unstratified" in splitter.traits and any(not each.place.excludes(splitter.place) for each in classifiers):
            note_unstratified(machine, splitter.name, splitter.place)
    held_out = Split("folds", name, place).side(HELD_OUT)
    held_out.uses.update({"read", *([task] if task else [])})
    listed = isinstance(cv, Seq) and not any(each.rows.parts for each in data_in(cv))
    if listed or constant(cv) == "prefit" or any("predefined" in each.traits for each in splitters):
        return rows._replace(marks=()).within(held_out)
    return cut(machine, rows, held_out, place)


def note_unstratified(machine: "Machine", name: str, place: Place) -> None:
    machine.record(Split("folds", name, place, unstratified=True)).side(TRAINING).uses.add("classification")


def families_of(
    machine: "Machine", scoring: Value | None, model: Estimator | None, call: Call, hidden: bool
) -> list[Family]:
    """What `scoring` measures; with none, what the model's own `score` does."""
    if scoring:
        return measures.scoring_families(machine, scoring, call)
    task = task_of(model) if model else None
    hidden = hidden or any("own-score" in each.traits for each in (final_models(model) if model else ()))
    return ["other" if hidden else "accuracy" if task == "classification" else "regression" if task else "silent"]


def _learned_by(model: Estimator) -> Data:
    result = number()
    result.rows = result.rows.marked(map(Learned, model.trainings if "learns" in model.traits else ()))
    return result


def estimator_attribute(machine: "Machine", model: Estimator, name: str, place: Place) -> Value:
    if name in _METHODS:
        return Method(model, name)
    if name in ("best_estimator_", "estimator_") and (inner := inner_models(model)):
        winners = [cloned(each) for each in inner]
        for winner in winners:
            winner.state["trainings"] = frozenset(model.trainings)
        return join(winners)
    if name in ("best_score_", "cv_results_"):
        return number(*(measures.record(machine, each) for each in model.state.get("scores", ())))
    if name == "oob_score_":
        for training in model.trainings:
            held_out = cross_validate(machine, "the out-of-bag score", training.rows, None, model, place)
            family: Family = "accuracy" if task_of(model) == "classification" else "silent"
            measures.record(machine, Measure(place, family, name, predicted=Data(held_out)))
    if name == "sample_indices_":
        return model.state.get(name) or Data()
    if name == "steps":
        return model.contents
    if name == "named_steps":
        return named_steps(model)
    return model.settings.get(name) or (_learned_by(model) if name.endswith(("_", "support")) else Data())


def named_steps(model: Estimator) -> Dict:
    named = [item.items for item in model.contents.items if isinstance(item, Seq) and len(item.items) > 1]
    by_class = {item.name.lower(): item for item in model.contents.items if isinstance(item, Estimator)}
    return Dict(Store({**by_class, **{constant(items[0], items[0]): items[1] for items in named}}))


def features_of(call: Call) -> Data:
    value = call.get(0, "X", "x", "data", "raw_documents", "Pool", "generator", "df")
    if isinstance(value, Seq) and value.is_tuple and value.items:
        value = value.items[0]
    if isinstance(value, Instance):  # the project's own data set class
        value = Seq(value.attributes.values())
    features = as_data(value)
    # What we took for a number is a table that was filled out of our sight.
    return Data(features.rows._replace(sources=Data().rows.sources)) if features.role == "number" else features
