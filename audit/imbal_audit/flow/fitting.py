"""What `fit` and `transform` do to rows, in models, pipelines and searches."""

from typing import TYPE_CHECKING

from imbal_audit.flow import measures
from imbal_audit.flow.call import Call
from imbal_audit.flow.containers import entry
from imbal_audit.flow.effects.splits import hold_out
from imbal_audit.flow.estimators import (
    all_parts,
    cross_validate,
    families_of,
    features_of,
    final_models,
    note_labels,
    resample,
    resampled_pair,
    setting,
    steps_of,
    task_of,
)
from imbal_audit.flow.join import as_data
from imbal_audit.flow.predicting import own_metrics, predict_method, watch
from imbal_audit.flow.rows import Learned, Resampling, Rows, Training
from imbal_audit.flow.thresholds import picks_by
from imbal_audit.flow.trace import Family, Measure, Search
from imbal_audit.flow.values import (
    Data,
    Dict,
    Estimator,
    Instance,
    Seq,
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
        machine.record(Search(search.place, search.name, deciding[0], rows, scoring is None))
    return families


def _search(machine: "Machine", search: Estimator, rows: Rows, call: Call) -> None:
    held_out = Data(cross_validate(machine, search.name, rows, search.settings.get("cv"), search, call.place))
    families = search_scores(machine, search, rows, call)
    # Accuracy that only picks the winner has its own rule. It is an evaluation once the score is read.
    for family in families:
        measures.record(
            machine, Measure(search.place, "silent" if family == "accuracy" else family, search.name, None, held_out)
        )
    unread = [Measure(search.place, "accuracy", search.name, None, held_out)] * ("accuracy" in families)
    machine.put(search.state, "scores", frozenset(unread))


def own_search(machine: "Machine", model: Estimator, call: Call) -> Value:
    """CatBoost's `grid_search` and `randomized_search`."""
    held_out = Data(cross_validate(machine, call.name, call.data(1, "X").rows, call.given(3, "cv"), model, call.place))
    return measures.record(machine, Measure(call.place, "other", call.name, predicted=held_out))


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


def fit(machine: "Machine", model: Estimator, call: Call) -> Value:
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
    for callback in leaves(call.get(None, "callbacks") or Seq()):
        if isinstance(callback, Instance) and callback.cls.find("on_epoch_end"):
            machine.put(callback.attributes, "model", model)
            machine.call_method(callback, "on_epoch_end", Call(call.place, has_hidden_keywords=True))
    for metric in (call.given(None, "eval_metric"), *map(model.settings.get, ("eval_metric", "custom_metric"))):
        for family in measures.scoring_families(machine, metric, call) if metric and watched else ():
            measures.record(machine, Measure(call.place, family, "eval_metric", predicted=watched[-1]))
    if "metrics" not in model.settings:
        return model
    return own_metrics(machine, model, watched[-1] if watched else Data(traits_only(features.rows)), call)


def traits_only(rows: Rows) -> Rows:
    return Data().rows.having(rows.traits)


def transform(machine: "Machine", model: Estimator, call: Call) -> Value:
    features = features_of(call)
    return _transformed(model, features, features.rows)


def _transformed(model: Estimator, features: Data, rows: Rows) -> Data:
    traits = {trait for part in all_parts(model) for trait in part.traits}
    if "learns" in traits and not features.varying:  # one row at a time learns nothing from the others
        rows = rows.marked(Learned(each) for each in model.trainings if each.rows.sources & rows.sources)
    is_label = "of-labels" in traits or features.is_predicted
    rows = rows.having(traits & {"scaled", "encoded", "coded"})
    return features.but(rows=rows) if is_label else features.but(rows=rows, role="rows", is_table=True, columns={})


def fit_transform(machine: "Machine", model: Estimator, call: Call) -> Value:
    features = features_of(call)
    rows = train(machine, model, features, call)
    for own in leaves(model.contents) if model.kind in ("pipeline", "compound") else ():
        if isinstance(own, Instance) and own.cls.find("transform"):
            result = machine.call_method(own, "fit_transform", call.with_arguments(features.but(), call.data(1, "y")))
            rows = rows.marked(as_data(result).rows.marks)
    return _transformed(model, features, rows)


def fit_resample(machine: "Machine", model: Estimator, call: Call) -> Value:
    features, labels = features_of(call), call.data(1, "y")
    note_labels(machine, labels)
    samplers = [part for part in all_parts(model) if part.kind == "sampler"]
    if model.kind == "pipeline":
        machine.put(model.state, "trainings", frozenset([machine.record(Training(call.place, model, features.rows))]))
        features = _transformed(model, features, features.rows)
    mark: Resampling = resample(machine, (samplers or [model])[0], features.rows, call.place, bare=True)
    machine.put(model.state, "sample_indices_", Data(features.rows.marked([mark])))
    return resampled_pair(mark, features, labels)


def fit_predict(machine: "Machine", model: Estimator, call: Call) -> Value:
    train(machine, model, features_of(call), call)
    return predict_method(machine, model, call)
