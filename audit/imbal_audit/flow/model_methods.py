"""What `fit`, `predict`, `transform` and their kin do to rows."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from imbal_audit.flow import measures
from imbal_audit.flow.call import Call
from imbal_audit.flow.containers import entry
from imbal_audit.flow.effects.files import save
from imbal_audit.flow.effects.splits import folds, hold_out
from imbal_audit.flow.estimators import (
    all_parts,
    cross_validate,
    estimator_attribute,
    families_of,
    features_of,
    final_models,
    named_steps,
    note_labels,
    resample,
    resampled_pair,
    setting,
    steps_of,
    task_of,
)
from imbal_audit.flow.join import as_data, join
from imbal_audit.flow.rows import Learned, Resampling, Rows, Training
from imbal_audit.flow.thresholds import picks_by
from imbal_audit.flow.trace import Family, Measure, Prediction, Search
from imbal_audit.flow.values import (
    Data,
    Dict,
    Estimator,
    Instance,
    Role,
    Seq,
    Slice,
    Value,
    constant,
    leaves,
    number,
)

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine


def _through_samplers(machine: "Machine", model: Estimator, rows: Rows, call: Call, depth: int = 0) -> Rows:
    """The rows that reach a pipeline's last step while it is fitted."""
    for step in steps_of(model) if model.kind == "pipeline" else ():
        for part in step:
            if part.kind == "sampler":
                rows = rows.marked([resample(machine, part, rows, call.place)])
            elif part.kind == "pipeline" and part is not model and depth < 8:
                rows = _through_samplers(machine, part, rows, call, depth + 1)
    return rows


def search_scores(machine: "Machine", search: Estimator, rows: Rows | None, call: Call) -> list[Family]:
    """Record how a search picks its winner, and return all that it measures."""
    scoring = setting(search, None, "scoring")
    hidden = "hidden-settings" in search.traits or "own-scoring" in search.traits
    families = families_of(machine, scoring, search, call, hidden)
    refit = search.settings.get("refit")
    if isinstance(scoring, Dict | Seq) and refit:
        chosen = entry(scoring, refit) if isinstance(scoring, Dict) else refit
        deciding = (
            measures.scoring_families(machine, chosen, call) if chosen and isinstance(constant(refit), str) else []
        )
    else:
        deciding = families
    if len(set(deciding)) == 1:
        machine.record(Search(search.place, search.name, deciding[0], rows))
    return families


def _search(machine: "Machine", search: Estimator, rows: Rows, call: Call) -> None:
    held_out = cross_validate(machine, search.name, rows, search.settings.get("cv"), task_of(search), call.place)
    scores = [
        Measure(search.place, family, search.name, predicted=Data(held_out))
        for family in search_scores(machine, search, rows, call)
    ]
    # Accuracy that only picks the winner has its own rule. It is an evaluation once the score is read.
    for score in scores:
        measures.record(
            machine,
            score
            if score.family != "accuracy"
            else Measure(call.place, "silent", search.name, predicted=Data(held_out)),
        )
    machine.put(search.state, "scores", frozenset(score for score in scores if score.family == "accuracy"))


def search_inside(machine: "Machine", model: Estimator, rows: Rows, call: Call) -> Rows:
    """Fit the samplers and any search that the model holds, and return the rows that its last step sees."""
    rows = _through_samplers(machine, model, rows, call)
    if search := next((part for part in all_parts(model) if "searches" in part.traits), None):
        _search(machine, search, rows, call)
    return rows


def train(machine: "Machine", model: Estimator, features: Data, call: Call) -> Rows:
    rows = search_inside(machine, model, features.rows, call)
    if any(final.kind not in ("transformer", "compound", "sampler") for final in final_models(model)):
        task = task_of(model)
        rows.use("fitted", *([task] if task else []))
    training = machine.record(Training(call.place, model, rows))
    machine.put(model.state, "trainings", frozenset([training]))
    return rows


def predict(machine: "Machine", model: Estimator, features: Data, role: Role, call: Call) -> Data:
    prediction = machine.record(Prediction(call.place, model, model.trainings, features.rows))
    features.rows.use("predicted")
    return Data(features.rows, role=role, prediction=prediction)


def watch(machine: "Machine", model: Estimator, validation: Value | None, call: Call) -> list[Data]:
    """Score each `(X, y)` that a model is shown while it trains."""
    if validation is None:
        return []
    is_one = (
        isinstance(validation, Seq) and validation.items and all(isinstance(each, Data) for each in validation.items)
    )
    pairs = validation.items if isinstance(validation, Seq) and not (is_one and validation.is_tuple) else [validation]
    watched = [predict(machine, model, features_of(call.with_arguments(pair)), "output", call) for pair in pairs]
    for predicted in watched:
        measures.record(machine, Measure(call.place, "silent", call.name or "fit", predicted=predicted))
    return watched


def _own_metrics(machine: "Machine", model: Estimator, scored: Data, call: Call) -> Data:
    """What a network was compiled to measure."""
    families = measures.scoring_families(machine, model.settings["metrics"], call)
    place = model.compiled_at or call.place
    return number(
        *(measures.record(machine, Measure(place, family, "compile", predicted=scored)) for family in families)
    )


def _fit(machine: "Machine", model: Estimator, call: Call) -> Value:
    features = features_of(call)
    note_labels(machine, call.get(1, "y"))
    if features.of_class is not None:
        machine.put(model.state, "one class", features)
    validation = call.given(None, "eval_set", "validation_data", "X_val")
    share = call.given(None, "validation_split")
    if share and constant(share, 1) and not validation:
        features, validation = hold_out(machine, [features], "validation_split", call.place)
    if "tunes-threshold" in model.traits and constant(model.settings.get("cv")) == "prefit":
        tuning = Measure(call.place, "silent", model.name, predicted=features, swept=True)
        machine.put(model.state, "threshold", number(picks=picks_by(call.place, measures.record(machine, tuning))))
        return model
    train(machine, model, features, call)
    watched = watch(machine, model, validation, call)
    for metric in (call.given(None, "eval_metric"), model.settings.get("eval_metric")):
        for family in measures.scoring_families(machine, metric, call) if metric and watched else ():
            measures.record(machine, Measure(call.place, family, "eval_metric", predicted=watched[-1]))
    if "metrics" not in model.settings:
        return model
    return _own_metrics(machine, model, watched[-1] if watched else Data(traits_only(features.rows)), call)


def traits_only(rows: Rows) -> Rows:
    return Data().rows.having(rows.traits)


def _transform(machine: "Machine", model: Estimator, call: Call) -> Value:
    features = features_of(call)
    return _transformed(model, features, features.rows)


def _transformed(model: Estimator, features: Data, rows: Rows) -> Data:
    traits = {trait for part in all_parts(model) for trait in part.traits}
    if "learns" in traits:
        rows = rows.marked(Learned(each) for each in model.trainings if each.rows.sources & rows.sources)
    is_label = "of-labels" in traits or features.is_predicted
    rows = rows.having(traits & {"scaled", "encoded"})
    return features.but(rows=rows) if is_label else features.but(rows=rows, role="rows", is_table=True, columns={})


def _fit_transform(machine: "Machine", model: Estimator, call: Call) -> Value:
    features = features_of(call)
    rows = train(machine, model, features, call)
    for own in leaves(model.contents) if model.kind in ("pipeline", "compound") else ():
        if isinstance(own, Instance) and own.cls.find("transform"):
            result = machine.call_method(own, "fit_transform", call.with_arguments(features.but(), call.data(1, "y")))
            rows = rows.marked(as_data(result).rows.marks)
    return _transformed(model, features, rows)


def _fit_resample(machine: "Machine", model: Estimator, call: Call) -> Value:
    features, labels = features_of(call), call.data(1, "y")
    note_labels(machine, labels)
    samplers = [part for part in all_parts(model) if part.kind == "sampler"]
    if model.kind == "pipeline":
        machine.put(model.state, "trainings", frozenset([machine.record(Training(call.place, model, features.rows))]))
        features = _transformed(model, features, features.rows)
    mark: Resampling = resample(machine, (samplers or [model])[0], features.rows, call.place, bare=True)
    machine.put(model.state, "sample_indices_", Data(features.rows.marked([mark])))
    return resampled_pair(mark, features, labels)


def role_of_predictions(model: Estimator, call: Call) -> Role:
    finals = final_models(model)
    if any(constant(call.get(None, flag)) for flag in ("output_margin", "raw_score")):
        return "scores"
    if constant(call.get(None, "prediction_type"), "Class") != "Class":
        return "scores"
    if all(final.kind in ("classifier", "detector") for final in finals):
        return "labels"
    return "scores" if all(final.kind in ("network", "booster", "regressor") for final in finals) else "output"


def _predict(machine: "Machine", model: Estimator, call: Call) -> Value:
    predicted = predict(machine, model, features_of(call), role_of_predictions(model, call), call)
    predicted.picks = as_data(model.state.get("threshold")).picks
    written = call.written(0, "X")
    if predicted.prediction and call.node and call.node[1][0] == "attr" and written and len(call.values) == 1:
        predicted.prediction.operands = call.node, written, call.first
    return predicted


def _predict_as(role: Role) -> Callable[["Machine", Estimator, Call], Value]:
    def method(machine: "Machine", model: Estimator, call: Call) -> Value:
        if model.kind == "unknown" and call.name in ("predict_proba", "decision_function"):
            model.traits |= {"classifier"}
        return predict(machine, model, features_of(call), role, call)

    return method


def _fit_predict(machine: "Machine", model: Estimator, call: Call) -> Value:
    train(machine, model, features_of(call), call)
    return _predict(machine, model, call)


def _score(machine: "Machine", model: Estimator, call: Call) -> Value:
    predicted = predict(machine, model, features_of(call), "output", call)
    scoring = setting(model, None, "scoring") if model.kind == "search" else None
    families = families_of(machine, scoring, model, call, model.kind == "search" and "hidden-settings" in model.traits)
    truth = call.data(1, "y")
    traits = frozenset(["score"])
    return number(
        *(measures.record(machine, Measure(call.place, each, "score", truth, predicted, traits)) for each in families)
    )


def _compile(machine: "Machine", model: Estimator, call: Call) -> Value:
    if call.get(1, "loss", "metrics", "optimizer"):
        model.kind = "network"
        losses = [
            constant(each) or getattr(each, "name", "") or getattr(each, "dotted", "")
            for each in leaves(call.get(1, "loss") or Seq())
        ]
        if any("entropy" in str(loss).lower() for loss in losses):
            model.traits |= {"classifier"}
        elif any(machine.libraries.scorer_family(str(loss)) == "regression" for loss in losses):
            model.traits |= {"regressor"}
        model.settings["metrics"] = Seq(filter(None, [call.given(2, "metrics"), call.given(None, "weighted_metrics")]))
        model.compiled_at = call.place
    return Data()


def _evaluate(machine: "Machine", model: Estimator, call: Call) -> Value:
    (scored,) = watch(machine, model, features_of(call), call)
    if "metrics" in model.settings:
        return _own_metrics(machine, model, scored, call)
    return measures.record(machine, Measure(call.place, "other", "evaluate", predicted=scored))


def _call(machine: "Machine", model: Estimator, call: Call) -> Value:
    if model.kind == "scorer" and len(call.arguments) >= 2:
        scored = call.data(len(call.arguments) - 2 if len(call.arguments) > 2 else 1)
        family = measures.family_of(model.traits, model.settings.get("average"))
        return measures.record(machine, Measure(call.place, family, model.name, predicted=scored))
    features = features_of(call)
    if model.kind != "network" or not features.is_known:
        return Data()
    return predict(machine, model, features, "scores", call)


def _set_params(machine: "Machine", model: Estimator, call: Call) -> Value:
    model.settings.update(call.keywords)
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
    **dict.fromkeys(["fit", "partial_fit", "fit_generator"], _fit),
    **dict.fromkeys(["fit_resample", "fit_sample"], _fit_resample),
    **dict.fromkeys(["transform", "inverse_transform"], _transform),
    **dict.fromkeys(
        ["predict_proba", "predict_log_proba", "decision_function", "score_samples"], _predict_as("scores")
    ),
    "predict": _predict,
    "predict_classes": _predict_as("labels"),
    "fit_transform": _fit_transform,
    "fit_predict": _fit_predict,
    "score": _score,
    "compile": _compile,
    "evaluate": _evaluate,
    "split": folds,
}
_OF_KNOWN_MODELS: dict[str, Callable[["Machine", Estimator, Call], Value]] = {
    **dict.fromkeys(
        ["to", "cuda", "cpu", "set_output", "train", "eval", "float", "double"], lambda machine, model, call: model
    ),
    **dict.fromkeys(["save", "save_model"], _save),
    **dict.fromkeys(["__call__", "forward"], _call),
    "set_params": _set_params,
    "__getitem__": _step,
}


def model_method(machine: "Machine", model: Estimator, name: str, call: Call) -> Value:
    call.name = name
    if method := MODEL_METHODS.get(name) or _OF_KNOWN_MODELS.get(name):
        return method(machine, model, call)
    return estimator_attribute(machine, model, f"{name}_", call.place)
