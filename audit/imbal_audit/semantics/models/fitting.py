"""What fitting and transforming do to rows, in models, pipelines and searches."""

from itertools import chain
from typing import NamedTuple

from imbal_audit.domain.data import ALL_STRATA, Data, as_data, data_in
from imbal_audit.domain.events import Choice, Measure, Operand, RareClassShown
from imbal_audit.domain.models import ModelTrait
from imbal_audit.domain.objects import Estimator, Fit, Instance
from imbal_audit.domain.rows import Learned, Resampling, Rows, RowTrait, Training, new_sources
from imbal_audit.domain.trace import Turn
from imbal_audit.domain.values import Const, Dict, Either, Seq, Value, constant, is_text, leaves
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.containers import entry
from imbal_audit.interpret.machine import Frame, Machine
from imbal_audit.semantics.arrays.comparisons import compared
from imbal_audit.semantics.models.labels import record_training
from imbal_audit.semantics.models.parts import all_parts, described, fitted_in, model_of, steps_of
from imbal_audit.semantics.models.predicting import Predict, compiled_metrics, families_of, features_of, watch
from imbal_audit.semantics.models.splits import cross_validate, hold_out, note_labels, note_twins
from imbal_audit.semantics.scoring import measures
from imbal_audit.semantics.scoring.choices import choose
from imbal_audit.semantics.stores.files import Write

_STEP_METHODS = {
    "transform",
    "fit",
    "_fit",
    "partial_fit",
    "fit_transform",
    "fit_predict",
    "fit_resample",
    "_fit_resample",
    "fit_sample",
}
_KEEP_COLUMNS = {"learns", "scales"}
_LEAVES_ON_ROWS: dict[ModelTrait, RowTrait] = {
    "scales": "scaled",
    "encodes": "encoded",
    "codes": "coded",
    "multi-label": "multi-label",
}


def _is_in_a_step(frame: Frame | None) -> bool:
    while frame and not (frame.function and frame.function.owner and frame.function.node.name in _STEP_METHODS):
        frame = frame.caller
    return frame is not None


def resample(machine: Machine, sampler: Estimator, rows: Rows, call: Call, is_bare: bool = False) -> Resampling:
    is_bare = is_bare and not (machine.is_inside_estimator or _is_in_a_step(machine.frame))
    name, traits = "fit_resample" if sampler.kind == "unknown" else sampler.name, sampler.traits
    rows.use("classification")
    made = Resampling(
        call.place,
        name,
        rows,
        "interpolates" in traits,
        is_bare,
        written=call.written,
        only_removes="only removes" in traits,
    )
    return machine.record(made)


def resampled_pair(mark: Resampling, features: Data, labels: Data) -> Seq:
    if not features.rows.same_as(labels.rows):  # they only share their rows from here on
        features = features.but(layout=features.layout._replace(dropped=None))
    pair = features, labels.having("target")
    rows = features.rows.marked([mark]).having("resampled")
    return Seq([each.but(rows, "rows", stratum=ALL_STRATA) for each in pair], is_tuple=True)


def _through_samplers(machine: Machine, model: Estimator, rows: Rows, call: Call, depth: int = 0) -> Rows:
    """The rows that reach a pipeline's last step while it is fitted."""
    for part in (part for step in steps_of(model) for part in step) if model.kind == "pipeline" else ():
        if part.kind == "sampler":
            rows = rows.marked([resample(machine, part, rows, call)])
        elif part is not model and depth < 8:
            rows = _through_samplers(machine, part, rows, call, depth + 1)
    return rows


def _has_one_candidate(machine: Machine, grid: Value | None) -> bool:
    """Then the search only cross-validates."""
    if isinstance(grid, Seq) and len(grid.items) == 1 and machine.is_exact(grid):
        grid = grid.items[0]
    if not (isinstance(grid, Dict) and machine.is_exact(grid)):
        return False
    return all(
        isinstance(each, Seq) and len(each.items) == 1 and machine.is_exact(each) for each in grid.entries.values()
    )


def _search(machine: Machine, search: Estimator, rows: Rows, call: Call) -> None:
    model, scoring = described(search), call.given("scoring") or search.setting("scoring")
    held_out = cross_validate(
        machine,
        search.name,
        rows,
        search.setting("cv"),
        model,
        call.place,
        None if "hidden settings" in search.traits else call,
    )
    is_hidden = not search.traits.isdisjoint(["hidden settings", "own scoring"])
    families = deciding = families_of(machine, scoring, model, call, is_hidden)
    if isinstance(scoring, Dict | Seq) and (refit := search.setting("refit")):
        chosen = entry(scoring, refit) if isinstance(scoring, Dict) else refit
        deciding = measures.scoring_families(machine, chosen if is_text(refit) else None, call)
    if len(set(deciding)) == 1 and not _has_one_candidate(machine, search.setting("grid")):
        is_default = scoring is None and not (call.name == "fit" and len(call.values) == 1)  # with no labels to hit
        by = Measure(search.place, deciding[0], search.name, None, Operand(rows), is_default=is_default)
        machine.record(Choice(search.place, by, "settings", search.name))
    # Accuracy that only picks the winner has its own rule. It is an evaluation once the score is read.
    measures.scored(
        machine, search.place, ["silent" if each == "accuracy" else each for each in families], search.name, held_out
    )
    unread = [Measure(search.place, "accuracy", search.name, None, held_out.as_operand())] * ("accuracy" in families)
    machine.update(search, search.but(fit=search.fit._replace(scores=tuple(unread))))


def fit_inside(machine: Machine, model: Estimator, rows: Rows, call: Call) -> Rows:
    """Fit the samplers and any search that the model holds, and return the rows that its last step sees."""
    rows = _through_samplers(machine, model, rows, call)
    search = next((part for part in all_parts(model) if "searches" in part.traits), None)
    if search and not ("validates itself" in search.traits and call.given("validation")):
        _search(machine, search, rows, call)
    return rows


def stop_early(machine: Machine, model: Estimator, score: Data, call: Call) -> None:
    """If it is set to, the model keeps the round that does best on the watched rows."""
    callbacks = [
        each
        for each in leaves(call.get("callbacks") or Seq(), model.setting("callbacks") or Seq())
        if isinstance(each, Estimator)
    ]
    stoppers = [each for each in (*callbacks, *all_parts(model)) if "stops early" in each.traits]
    for measure in score.origin.measures:
        measure.is_progress = True
    if (stoppers or call.given("monitor")) and score.origin.measures:
        name = stoppers[0].name if stoppers and stoppers[0].kind == "callback" else "early stopping"
        machine.record(Choice(call.place, score.origin.measures[0], "epoch", name))
    best = model.but(traits=model.traits - {"past its best"})
    for checkpoint in filter(None, (each.setting("path") for each in callbacks)):
        Write()(machine, call.with_roles(data=best, path=checkpoint))
    goes_on = stoppers and all("saves its best" in each.traits for each in stoppers)
    machine.update(model, best.but(traits=best.traits | {"past its best"}) if goes_on else best)


def _fold_turn(machine: Machine, network: Estimator, rows: Rows, call: Call) -> Turn | None:
    conditions = call.place.conditions
    while conditions and isinstance(conditions[0].subject, Either):  # it only tells which network this is
        conditions = conditions[1]
    for turn in machine.turns:  # the outermost that has the fold in hand; those within go over its batches
        given = [*leaves(turn.item)] if isinstance(turn.item, Seq) else []
        folds = {part for each in data_in(*given) for part in each.rows.parts if part.split.rotates}
        if any(part.is_training for part in folds.intersection(rows.parts)):
            is_kept = network.born < turn.began and conditions is turn.conditions
            return turn if is_kept and all(isinstance(each, Data | Const) for each in given) else None
    return None


def train(machine: Machine, model: Estimator, features: Data, call: Call) -> Rows:
    rows, description = fit_inside(machine, model, features.rows, call), described(model)
    if description.predicts:
        rows.use("fitted", *filter(None, [description.task]))
    elif description.part_that("sees labels"):  # such as a selector, which may be all that resampled rows are for
        rows.use("computed")
    training = record_training(machine, description, rows, features, call)
    training.is_once = not machine.turns
    if model.kind == "network":  # other models forget all when they are fitted again
        training.fold_turn = _fold_turn(machine, model, rows, call)
    note_twins(features, call.data("labels"))
    settings = {name: each for name, each in model.settings.items() if not name.endswith("_")}  # the rest is learned
    machine.update(model, model.but(settings=settings, fit=Fit((training,), features, model.fit.scores)))
    for step in chain(*steps_of(model)) if model.kind == "pipeline" else ():
        if step.kind not in ("sampler", "unknown"):
            machine.update(step, fitted_in(model, step))
    return rows


def _follow_the_labels(weights: Data, labels: Data) -> bool:
    """They are one number for each class."""
    is_of_them = labels.layout.column and weights.deciding_column == labels.layout.column
    return bool(is_of_them) and "mixed" not in weights.traits and weights.rows.same_as(labels.rows)


class FitModel(NamedTuple):
    callback_methods: tuple[str, ...] = ("on_epoch_end", "on_train_end")  # that it calls on the project's own callbacks
    is_a_step: bool = False

    def __call__(self, machine: Machine, call: Call) -> Value:
        if (model := model_of(call)).kind == "pipeline":  # it hands `step__name` on to that step
            call.keywords = {name.rpartition("__")[2]: value for name, value in call.keywords.items()}
        features, validation = features_of(call), call.given("validation")
        note_labels(machine, call.get("labels"))
        if (share := call.given("validation_share")) and constant(share, 1) and not validation:
            features, validation = hold_out(
                machine, features, call.signature.keywords["validation_share"][0], call.place
            )
        if "tunes threshold" in model.traits and constant(model.setting("cv")) == "prefit":
            tuning = Measure(call.place, "silent", model.name, predicted=features.as_operand(), is_swept=True)
            machine.update(
                model, model.but(fit=Fit(choices=choose(machine, call.place, measures.record(machine, tuning))))
            )
            return model
        if call.given("classes") or _follow_the_labels(call.data("weights"), call.data("labels")):
            machine.record(RareClassShown(call.place, features.rows))
        train(machine, model, features, call)
        model.fit.trainings[0].is_a_step = self.is_a_step or "goes on" in model.traits
        watched = watch(machine, model, validation, call)
        for callback in leaves(call.get("callbacks") or Seq()):
            for name in self.callback_methods:
                if isinstance(callback, Instance) and callback.cls.find(name):
                    machine.put(callback.attributes, "model", model)
                    machine.call_method(callback, name, call.with_unknown_arguments())
        for predicted in watched[-1:]:
            metrics = Seq(filter(None, [call.given("metrics"), model.setting("metrics"), model.setting("other")]))
            families = measures.scoring_families(machine, metrics, call) or ["silent"]
            stop_early(machine, model, measures.scored(machine, call.place, families, "eval_metric", predicted), call)
        unseen = Data(Rows(new_sources(), traits=features.rows.traits))
        return compiled_metrics(machine, model, (watched or [unseen])[-1], call) if model.compiled else model


def _transformed(model: Estimator, features: Data, rows: Rows) -> Data:
    traits = {trait for part in all_parts(model) for trait in part.traits}
    learns = "learns" in traits and "keeps all" not in model.traits
    learns |= model.kind in ("classifier", "regressor")  # as discriminant analysis projects
    learns |= any(each.codes_anew for each in model.fit.trainings)
    if learns and not features.traits & {"varying", "transposed"}:  # or each row is scaled on its own
        rows = rows.marked(Learned(each) for each in model.fit.trainings if each.rows.sources & rows.sources)
    rows = rows.having(*(left for trait, left in _LEAVES_ON_ROWS.items() if trait in traits))
    if "cuts" in model.traits and features.is_predicted:
        return compared("GreaterThan", features, model.setting("threshold") or Const(0), model.place)
    if "of labels" in traits or features.is_predicted:
        return features.but(rows)
    keeps_columns = traits <= _KEEP_COLUMNS and not model.steps.items and model.kind != "unknown"
    return features.but(
        rows,
        "rows",
        features.traits | ({"table", "bare"} if "scales" in traits else {"table"}),
        features.layout._replace(special={}, dropped=features.layout.dropped if keeps_columns else None),
    )


def transform(machine: Machine, call: Call) -> Value:
    model, features = model_of(call), features_of(call)
    for training in model.fit.trainings:
        training.serves_other_rows |= not training.rows.sources & features.rows.sources
    return _transformed(model, features, features.rows)


def fit_transform(machine: Machine, call: Call) -> Value:
    model, features = model_of(call), features_of(call)
    rows = train(machine, model, features, call)
    training = model.fit.trainings[0]
    training.transforms = True
    if "lists categories" in model.traits:
        twins = {each.rows for each in machine.run.own(Training) if each.model.name == model.name}
        training.codes_anew = any(not (rows.lies_in(each) or each.lies_in(rows)) for each in twins)
    for own in leaves(model.steps):
        if isinstance(own, Instance) and own.cls.find("transform"):
            result = machine.call_method(own, "fit_transform", call.with_arguments(features.but(), call.data("labels")))
            rows = rows.marked(as_data(result).rows.marks)
    return _transformed(model, features, rows)


def fit_resample(machine: Machine, call: Call) -> Value:
    model, features, labels = model_of(call), features_of(call), call.data("labels")
    note_labels(machine, labels)
    if model.kind == "pipeline":
        machine.update(
            model, model.but(fit=Fit((machine.record(Training(call.place, described(model), features.rows)),)))
        )
        features = _transformed(model, features, features.rows)
    sampler = next((part for part in all_parts(model) if part.kind == "sampler"), model)
    mark = resample(machine, sampler, features.rows, call, is_bare=True)
    machine.update(model, model.but(fit=model.fit._replace(features=Data(features.rows.marked([mark])))))
    return resampled_pair(mark, features, labels)


def fit_predict(machine: Machine, call: Call) -> Value:
    train(machine, model_of(call), features_of(call), call)
    return Predict()(machine, call)


def sampler_function(machine: Machine, call: Call) -> Value:
    """A sampler that the configuration declares. Given rows it is a function; given none, a class."""
    sampler = Estimator("sampler", call.name, call.place)
    if not (given := [each for each in call.values if isinstance(each, Data) and each.role != "number"]):
        return sampler
    pair = resampled_pair(resample(machine, sampler, given[0].rows, call), given[0], given[-1])
    return pair if len(given) > 1 else pair.items[0]


class Learn(NamedTuple):
    """A function that does at once what a transformer does in two steps."""

    traits: tuple[ModelTrait, ...]
    ranks_columns: bool = False  # whatever is chosen by its result has learned from these rows

    def __call__(self, machine: Machine, call: Call) -> Value:
        is_within_rows = call.option("axis") or isinstance(call.get("axis"), Seq)
        if is_within_rows or ("scales" in self.traits and "varying" in call.data("features").traits):
            return call.subject
        call.receiver = transformer = Estimator("transformer", call.name, call.place, frozenset(self.traits))
        result = fit_transform(machine, call)
        return learned_by(transformer) if self.ranks_columns else result


def learned_by(model: Estimator, is_ranking: bool = False) -> Data:
    """What a transformer has learned, or how any model ranks the columns."""
    trainings = model.fit.trainings if is_ranking or "learns" in model.traits else ()
    return Data(Rows(new_sources()).marked(map(Learned, trainings)), "number")
