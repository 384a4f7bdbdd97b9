"""What an estimator shows of itself."""

from imbal_audit.domain.data import Data, Origin, as_data, number
from imbal_audit.domain.events import Prediction
from imbal_audit.domain.join import join
from imbal_audit.domain.objects import Estimator, External, Fit, Method
from imbal_audit.domain.rows import LABELS, Statistic
from imbal_audit.domain.values import Const, Seq, Slice, Value, constant, mapped
from imbal_audit.interpret import builtins, constants
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.containers import entry, list_item
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.arrays.stacking import thin
from imbal_audit.semantics.models import parts
from imbal_audit.semantics.models.fitting import learned_by, transform
from imbal_audit.semantics.models.making import Make
from imbal_audit.semantics.models.parts import as_models, described, fitted_in, inner_models, model_of, steps_of
from imbal_audit.semantics.models.splits import cross_validate
from imbal_audit.semantics.scoring import measures
from imbal_audit.semantics.unknown import plot


def bound_method(machine: Machine, call: Call) -> Value:
    return Method(call.subject, call.name)


def winner(machine: Machine, call: Call) -> Value:
    search = model_of(call)
    winners = as_models(search.settings.get(call.name), call.place) or inner_models(search)  # code may replace it
    return join(each.but(fit=Fit(search.fit.trainings)) for each in winners)


def search_scores(machine: Machine, call: Call) -> Value:
    return measures.record(machine, *model_of(call).fit.scores)


def _out_of_bag(machine: Machine, call: Call) -> list[Data]:
    """The held-out rows of each fit."""
    model = described(estimator := model_of(call))
    return [
        cross_validate(machine, "the out-of-bag score", training.rows, None, model, call.place)
        for training in estimator.fit.trainings
    ]


def out_of_bag_score(machine: Machine, call: Call) -> Value:
    classifies = described(model_of(call)).task == "classification"
    for held_out in _out_of_bag(machine, call):
        measures.scored(machine, call.place, ["accuracy" if classifies else "silent"], call.name, held_out)
    return number()


def out_of_bag_predictions(machine: Machine, call: Call) -> Value:
    for held_out in _out_of_bag(machine, call)[:1]:
        prediction = machine.record(Prediction(call.place, described(model_of(call)), (), held_out.rows, True))
        return Data(held_out.rows, "scores", origin=Origin(prediction))
    return Data()


def tuned_threshold(machine: Machine, call: Call) -> Value:
    return number().chosen_by(model_of(call).fit.choices)


def importances(machine: Machine, call: Call) -> Value:
    plot(machine, call)  # any rows that it explains
    return learned_by(model_of(call), is_ranking=True)


def leaves_reached(machine: Machine, call: Call) -> Value:
    """In a model's trees. A network's method of that name sets its weights."""
    model = model_of(call)
    if model.kind in ("classifier", "regressor"):
        return transform(machine, call)
    machine.may_start_afresh()
    return learned_by(model)


def model_of_rows(machine: Machine, call: Call) -> Value:
    """A statistical model, which is given its rows when it is made."""
    machine.escape(*call.values)
    return Make("unknown").plain(call)


def significances(machine: Machine, call: Call) -> Value:
    """Of each column, for the labels."""
    features = as_data(model_of(call).setting("features"))
    test = Statistic(call.place, call.name, features.rows, frozenset([LABELS]), relates_columns=True)
    return Data(role="number", origin=Origin(statistic=test))


def explainer(machine: Machine, call: Call) -> Value:
    """It stands for the model that it explains."""
    return join(each.but(type=call.type) for each in as_models(call.first, call.place) or as_models(Data(), call.place))


def centres(machine: Machine, call: Call) -> Value:
    """Those of one class's clusters stand in for its rows."""
    seen = model_of(call).fit.features
    return (
        thin(seen, call.place, "the centres of one class") if seen and seen.is_stratum else learned_by(model_of(call))
    )


def sampled_positions(machine: Machine, call: Call) -> Value:
    (positions := model_of(call).fit.features or Data()).rows.use("computed")
    return positions


def inner_booster(machine: Machine, call: Call) -> Value:
    """It predicts scores, where the classifier around it predicts labels."""
    model = model_of(call)
    if model.kind != "classifier":
        return model
    return model.but(kind="booster", traits=model.traits | {"classifies"}, type=call.type)


def _as_fitted_in(pipeline: Estimator, steps: Value) -> Value:
    """A search's winner has only the steps that the search was given, which no fit has changed."""

    def fitted(step: Value) -> Value:
        return fitted_in(pipeline, step) if isinstance(step, Estimator) and not step.fit.trainings else step

    return mapped(steps, fitted) if pipeline.fit.trainings else steps


def steps(machine: Machine, call: Call) -> Value:
    return _as_fitted_in(model_of(call), model_of(call).steps)


def named_steps(machine: Machine, call: Call) -> Value:
    return _as_fitted_in(model_of(call), parts.named_steps(model_of(call)))


def step(machine: Machine, call: Call) -> Value:
    model, key = model_of(call), call.first
    if isinstance(key, Slice):
        is_known = all(isinstance(constant(bound), int) for bound in (key.lower, key.upper) if bound)
        return model.but(steps=list_item(model.steps, key)) if is_known else Data()
    if isinstance(constant(key), int):
        return _as_fitted_in(model, list_item(Seq(map(join, steps_of(model))), key))
    return _as_fitted_in(model, entry(parts.named_steps(model), key) or Data())


def has_attribute(machine: Machine, call: Call) -> Value:
    model = call.first
    if (
        isinstance(model, Estimator)
        and constant(call.at(1)) == "fit_resample"
        and model.kind not in ("unknown", "pipeline")
    ):
        return Const(model.kind == "sampler")
    return builtins.hasattr_(machine, call)


def is_instance(machine: Machine, call: Call) -> Value:
    model, cls = call.first, call.at(1)
    if isinstance(model, Estimator) and isinstance(cls, External) and model.kind != "unknown":
        name, meaning = cls.dotted.rpartition(".")[2], machine.catalog.callable(cls.dotted)
        if name == model.name:
            return Const(True)
        is_sampler = meaning and isinstance(meaning.effect, Make) and meaning.effect.kind == "sampler"
        if is_sampler and (model.kind != "sampler" or name == "BaseSampler"):
            return Const(model.kind == "sampler")
    known = constants.is_instance(model, cls or Data())
    return builtins.probe() if known is None else Const(known)
