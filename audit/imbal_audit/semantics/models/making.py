"""How estimators are made, copied and set."""

from collections.abc import Mapping
from typing import NamedTuple

from imbal_audit.domain.data import Data, data_in
from imbal_audit.domain.events import Measure, PipelineBuilt
from imbal_audit.domain.join import join
from imbal_audit.domain.models import Kind, Metric, Model, ModelTrait
from imbal_audit.domain.objects import Class, Compiled, Estimator, Fit, Instance
from imbal_audit.domain.rows import Training
from imbal_audit.domain.values import Dict, Seq, Value, constant, leaves, options
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.copies import copy
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.models.parts import all_parts, as_models, described, inner_models, model_of, steps_of

_ANY = object()


class When(NamedTuple):
    """A setting that changes what an estimator is."""

    keyword: str
    value: object = _ANY  # but None
    gains: ModelTrait | None = None
    loses: ModelTrait | None = None
    metric: Metric | None = None

    def holds(self, settings: Mapping[str, Value]) -> bool:
        if self.keyword not in settings:
            return False
        given = constant(settings[self.keyword], _ANY)
        return self.value is None if given is None else self.value in (_ANY, given)


class Make(NamedTuple):
    kind: Kind
    traits: tuple[ModelTrait, ...] = ()
    exceptions: tuple[When, ...] = ()
    metric: Metric | None = None  # of a scorer or a loss

    def __call__(self, machine: Machine, call: Call) -> Estimator:
        made = self.plain(call)
        if _holds_class_weights(machine, made, call):
            made = made.but(traits=made.traits | {"weighs classes"})
        if self.kind == "network":
            machine.may_start_afresh()
        if made.metric and (data_in(*call.arguments[1:]) or (self.kind, made.metric.family) == ("loss", "regression")):
            machine.record(Measure(call.place, made.metric.family, call.name))  # a function, or a sign of the task
        if function := call.given("function"):  # that it will run on the rows that it is fitted on
            outer, machine.is_inside_estimator = machine.is_inside_estimator, True
            machine.call(function, call.with_arguments(Data(), Data()))
            machine.is_inside_estimator = outer
        _offer_steps(machine, inner_models(made), call.get("grid") or Seq())
        if call.option("prefit"):  # a selector around a fitted model
            fitted = [each for model in as_models(call.get("model"), call.place) for each in model.fit.trainings]
            made = made.but(fit=Fit(tuple(Training(each.place, described(made), each.rows) for each in fitted)))
        if self.kind == "pipeline":
            imported = call.callee.statement if call.callee and call.callee.importer == call.place.span.path else None
            machine.record(PipelineBuilt(*_layout(made), not call.has_rivals, call.written, imported))
        return made

    def under(
        self, settings: Mapping[str, Value], traits: frozenset[ModelTrait]
    ) -> tuple[frozenset[ModelTrait], Metric | None]:
        metric = self.metric
        # What an earlier value of a setting gave has to be gained again.
        traits -= {each.gains for each in self.exceptions if each.keyword in settings}.difference(self.traits)
        for exception in (each for each in self.exceptions if each.holds(settings)):
            traits = traits - {exception.loses} | set(filter(None, [exception.gains]))
            metric = exception.metric or metric
        return traits, metric

    def plain(self, call: Call) -> Estimator:
        by_position = {call.signature.keywords[role][0]: call.at(i) for role, i in call.signature.positions.items()}
        settings = {**{name: value for name, value in by_position.items() if value}, **call.keywords}
        traits, metric = self.under(settings, frozenset(self.traits))
        if call.has_hidden_keywords or (call.node and any(each.keyword == "*" for each in call.node.arguments)):
            traits |= {"hidden settings"}
        steps = Seq(call.arguments if self.kind in ("pipeline", "union") else ())
        if "steps" in call.signature.keywords:
            steps = Seq(
                item for each in options(call.get("steps") or Seq()) if isinstance(each, Seq) for item in each.items
            )
        if self.kind == "union" and isinstance(rest := call.get("other"), Estimator):  # for all other columns
            steps = Seq([*steps.items, rest])
        return Estimator(self.kind, call.name, call.place, traits, call.type, call.signature, settings, steps, metric)


def _traits_under(machine: Machine, model: Estimator, settings: Mapping[str, Value]) -> frozenset[ModelTrait]:
    meaning = machine.catalog.callable(model.name)
    return (
        meaning.effect.under(settings, model.traits)[0]
        if meaning and isinstance(meaning.effect, Make)
        else model.traits
    )


def _holds_class_weights(machine: Machine, wrapper: Estimator, call: Call) -> bool:
    """In a model that it is given, or in the grid that it tries on one."""
    if wrapper.kind not in ("classifier", "search"):
        return False
    given = call.get("grid")
    grids = [each for each in (given.items if isinstance(given, Seq) else [given]) if isinstance(each, Dict)]
    tried = [
        {str(name).rpartition("__")[2]: value}
        for grid in grids
        for name, values in grid.entries.items()
        for value in machine.items(values)
    ]
    held = (part for each in leaves(*call.values) if isinstance(each, Estimator) for part in all_parts(each))
    return any("weighs classes" in _traits_under(machine, part, each) for part in held for each in ({}, *tried))


def inherited(machine: Machine, cls: Class, call: Call) -> Value:
    """A class with an `__init__` of its own hides the base's settings until that passes them on."""
    return _base_of(machine, cls, call.with_unknown_arguments() if cls.find("__init__") else call) or Data()


def initialise(machine: Machine, instance: Instance, call: Call) -> None:
    if isinstance(old := instance.inherited, Estimator) and (new := _base_of(machine, instance.cls, call)):
        machine.update(old, new.but(place=old.place))


def _base_of(machine: Machine, cls: Class, call: Call) -> Estimator | None:
    for base in cls.library_bases[::-1]:
        if (meaning := machine.catalog.callable(base.dotted)) and isinstance(meaning.effect, Make):
            call.name, call.type, call.signature = cls.name, meaning.returns, meaning.signature
            made = meaning.effect.plain(call)
            return made.but(traits=made.traits | {"own score"}) if cls.find("score") else made
    return None


def _offer_steps(machine: Machine, pipelines: list[Estimator], offered: Value) -> None:
    """A grid, or a change of settings, may put a sampler or a classifier in the place of a step."""
    estimators = [leaf for leaf in leaves(offered) if isinstance(leaf, Estimator)]
    samplers, models = ([each for each in estimators if each.kind == kind] for kind in ("sampler", "classifier"))
    for pipeline in pipelines if samplers or models else ():
        if pipeline.kind == "pipeline":
            first, last = ([join(each)] if each else [] for each in (samplers, models))
            machine.update(pipeline, pipeline.but(steps=Seq([*first, *pipeline.steps.items, *last])))
            for built in [each for each in machine.run.all(PipelineBuilt) if each.pipeline.place is pipeline.place][:1]:
                machine.record(PipelineBuilt(*_layout(pipeline), built.is_certain, built.written, built.imported))


def _layout(pipeline: Estimator) -> tuple[Model, list[list[Model]]]:
    return described(pipeline), [[*map(described, step)] for step in steps_of(pipeline)]


def change_settings(machine: Machine, model: Estimator, settings: Mapping[str, Value]) -> None:
    settings = {**model.settings, **settings}
    machine.update(model, model.but(settings=settings, traits=_traits_under(machine, model, settings)))


def set_settings(machine: Machine, call: Call) -> Value:
    change_settings(machine, model := model_of(call), call.keywords)
    _offer_steps(machine, [model], Seq(call.keywords.values()))
    return model


def request_weights(machine: Machine, call: Call) -> Value:
    scorer = model_of(call)
    if call.option("weights"):
        machine.update(scorer, scorer.but(traits=scorer.traits | {"weighs rows"}))
    return scorer


def get_settings(machine: Machine, call: Call) -> Value:
    """Code may give them back to `set_params` later."""
    return Dict(model.settings) if isinstance(model := call.receiver, Estimator) and model.kind == "search" else Data()


def clone(machine: Machine, call: Call) -> Value:
    return join(each.but(fit=Fit()) if isinstance(each, Estimator) else each for each in options(copy(machine, call)))


def compile_network(machine: Machine, call: Call) -> Value:
    if call.get("loss") or call.get("metrics") or (call.keywords and call.get("options")):
        model, losses = model_of(call), leaves(call.get("loss") or Seq())
        names = [constant(each) or getattr(each, "name", "") or getattr(each, "dotted", "") for each in losses]
        families = {machine.catalog.family(str(name)) for name in names}
        task: list[ModelTrait] = ["classifies"] if "silent" in families else ["regresses"] * ("regression" in families)
        plain, weighted = call.given("metrics"), call.given("other")
        compiled = Compiled(call.place, Seq(filter(None, [plain, weighted])), weighs_rows=plain is None)
        machine.update(model, model.but(kind="network", traits=model.traits.union(task), compiled=compiled))
    return Data()
