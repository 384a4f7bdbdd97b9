"""Functions that train, cross-validate or tune a model that they are given."""

from dataclasses import replace
from typing import NamedTuple

from imbal_audit.domain.data import Data, Origin, data_in, number, varying
from imbal_audit.domain.events import Choice, Prediction, RareClassShown
from imbal_audit.domain.models import Family, ModelTrait
from imbal_audit.domain.objects import Estimator
from imbal_audit.domain.values import Dict, Seq, Value, constant, leaves
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.models.fitting import fit_inside, stop_early, train
from imbal_audit.semantics.models.labels import record_training
from imbal_audit.semantics.models.making import Make, When
from imbal_audit.semantics.models.parts import as_models, described, model_of
from imbal_audit.semantics.models.predicting import default_scores, families_of, features_of, role_of_predictions, watch
from imbal_audit.semantics.models.splits import cross_validate, note_labels, note_unstratified
from imbal_audit.semantics.scoring import measures
from imbal_audit.semantics.scoring.choices import choose


def _asks_for_weights(scoring: Value | None) -> bool:
    scorers = leaves(scoring) if scoring else []
    return bool(scorers) and all(isinstance(each, Estimator) and "weighs rows" in each.traits for each in scorers)


class CrossValidate(NamedTuple):
    predicts: bool = False

    def __call__(self, machine: Machine, call: Call) -> Value:
        rows, results = features_of(call).rows, []
        is_weighted = _asks_for_weights(call.given("scoring"))
        note_labels(machine, call.get("labels"))
        for estimator in as_models(call.get("model"), call.place) or as_models(Data(), call.place):
            model = described(estimator)
            held_out = cross_validate(machine, call.name, rows, call.given("cv"), model, call.place, call)
            fitted_on = fit_inside(machine, estimator, rows, call.with_arguments())
            record_training(machine, model, fitted_on, call.data("features"), call)
            if self.predicts:
                held_out.rows.use("predicted")
                role = role_of_predictions(model) if call.option("response", "predict") == "predict" else "scores"
                return held_out.but(
                    role=role, origin=Origin(machine.record(Prediction(call.place, model, (), held_out.rows, True)))
                )
            families = families_of(machine, call.given("scoring"), model, call, call.has_hidden_keywords)
            results.append(measures.weighted(default_scores(machine, families, held_out, call), is_weighted))
        return number(*results)


def own_search(machine: Machine, call: Call) -> Value:
    """A model's method that searches over its settings."""
    held_out = cross_validate(
        machine, call.name, call.data("features").rows, call.given("cv"), described(model_of(call)), call.place
    )
    return measures.scored(machine, call.place, ["other"], call.name, held_out)


class Boost(NamedTuple):
    """Trains or cross-validates a booster that a dict of options describes."""

    metric_options: tuple[str, ...]
    exceptions: tuple[When, ...] = ()  # among those options
    cross_validates: bool = False
    stratifies: bool = True  # by default

    def __call__(self, machine: Machine, call: Call) -> Value:
        booster, features = self._booster(call), call.data("features")
        if not self.cross_validates:
            train(machine, booster, features, call)
            for watched in watch(machine, booster, Seq(data_in(call.given("validation") or Seq())), call)[-1:]:
                score = measures.scored(machine, call.place, self._families(machine, call), call.name, watched)
                stop_early(machine, booster, score, call)
            return booster
        if "weighs classes" in booster.traits:
            machine.record(RareClassShown(call.place, features.rows))
        held_out = cross_validate(machine, "cv", features.rows, call.given("cv"), described(booster), call.place)
        is_plain = call.option("stratify", self.stratifies) is False and not call.given("cv")
        if is_plain and "classifies" in booster.traits and "balanced" not in features.rows.traits:
            note_unstratified(machine, "cv", call.place, features.rows)
        score = measures.scored(machine, call.place, self._families(machine, call), "cv", held_out)
        return measures.weighted(score, "weighted" in features.traits)

    def _families(self, machine: Machine, call: Call) -> list[Family]:
        options = call.get("options")
        named = [*map(options.entries.get, self.metric_options)] if isinstance(options, Dict) else []
        metrics = Seq(filter(None, [*named, call.given("metrics"), call.given("function")]))
        return measures.scoring_families(machine, metrics, call) or ["silent"]

    def _booster(self, call: Call) -> Estimator:
        options = call.get("options") or Seq()
        objectives = [str(constant(each)).lower() for each in leaves(options)]
        traits: list[ModelTrait] = ["classifies" for each in objectives if each.startswith(("binary", "multi"))]
        traits = traits or ["regresses" for each in objectives if each.startswith("reg")]
        settings = options.entries if isinstance(options, Dict) else {}
        made, _ = Make("booster", (), self.exceptions).under(settings, frozenset(traits))
        return Estimator("booster", "the booster", call.place, made)


class Optimize(NamedTuple):
    """A tuner that calls an objective, and keeps the trial with the best result."""

    tries_numbers: bool = False

    def __call__(self, machine: Machine, call: Call) -> Value:
        trial = [varying()] if self.tries_numbers else []
        result = machine.call(call.get("function") or call.first, call.with_unknown_arguments(*trial))
        scores = [measure for data in data_in(result) for measure in data.origin.measures]
        choices = [each for each in choose(machine, call.place, result) if each.of == "threshold"]
        if scores:
            by = scores[0] if len({score.family for score in scores}) == 1 else replace(scores[0], family="other")
            settings = machine.record(Choice(call.place, by, "settings", call.name))
            choices = choices or [settings]
        best = call.data() if call.receiver else Data()
        machine.update(best, best.chosen_by(choices))
        return best
