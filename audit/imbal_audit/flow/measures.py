"""Records that rows were scored, and by what."""

from typing import TYPE_CHECKING

from imbal_audit.flow.call import Call
from imbal_audit.flow.rows import Place
from imbal_audit.flow.trace import Family, Measure
from imbal_audit.flow.values import Const, Data, Estimator, Function, Partial, Value, constant, leaves, number

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

_FAMILIES: tuple[Family, ...] = ("accuracy", "roc", "rare", "loss", "regression", "silent")


def record(machine: "Machine", measure: Measure) -> Data:
    """Returns the score."""
    machine.record(measure)
    for data in (measure.truth, measure.predicted):
        if data:
            data.rows.use("scored")
            if measure.family not in ("silent", "other"):
                data.rows.use("regression" if measure.family == "regression" else "classification")
    measure.swept = measure.swept or bool(measure.predicted and measure.predicted.swept)
    machine.has_swept |= measure.swept
    return number(measures=(measure,))


def by_hand(machine: "Machine", place: Place, family: Family, predicted: Data) -> Data:
    name = "accuracy by hand" if family == "accuracy" else "a count of outcomes"
    return record(machine, Measure(place, family, name, predicted=predicted))


def family_of(traits: frozenset[str], average: Value | None = None) -> Family:
    if "averages" in traits and constant(average) in ("micro", "weighted"):
        return "averaged"
    return next((family for family in _FAMILIES if family in traits), "other")


def scoring_families(machine: "Machine", scoring: Value, call: Call) -> list[Family]:
    """What a `scoring=` or `metrics=` argument measures."""
    families: list[Family] = []
    for scorer in leaves(scoring):
        if isinstance(scorer, Const) and isinstance(scorer.value, str):
            families.append(machine.libraries.scorer_family(scorer.value))
        elif isinstance(scorer, Estimator) and scorer.kind == "scorer":
            families.append(family_of(scorer.traits, scorer.settings.get("average")))
        elif isinstance(scorer, Function | Partial):
            before = len(machine.run.own(Measure))
            machine.call(scorer, Call(call.place, has_hidden_keywords=True))
            families += [each.family for each in machine.run.own(Measure)[before:]] or ["other"]
        else:
            families.append("other")
    return families
