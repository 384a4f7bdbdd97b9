"""Records that rows were scored, and by what."""

from collections.abc import Iterable
from math import isclose

from imbal_audit.domain.data import Data, Origin, data_in
from imbal_audit.domain.events import LabelColumn, Measure, RareClassShown, Summed
from imbal_audit.domain.models import Family, Metric
from imbal_audit.domain.objects import Estimator, External, Function, Partial
from imbal_audit.domain.telling_names import names_predictions, names_the_truth, names_weights
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import Value, constant, is_text, leaves
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine


def record(machine: Machine, *measures: Measure) -> Data:
    """Returns the score."""
    for measure in measures:
        if measure.family == "accuracy" and measure.is_agreement:
            measure.family, measure.is_default = "silent", False
        if machine.turns and (made := measure.prediction) and made.is_on_training_rows:
            measure.is_progress |= all(each.is_a_step for each in made.trainings)
        machine.record(measure)
        for operand in filter(None, (measure.truth, measure.predicted)):
            operand.rows.use("scored")
            if measure.family not in ("silent", "other"):
                operand.rows.use("regression" if measure.family == "regression" else "classification")
        measure.is_swept |= bool(measure.predicted and measure.predicted.is_swept)
    return Data(role="number", origin=Origin(measures=measures))


def scored(machine: Machine, place: Place, families: Iterable[Family], name: str, predicted: Data) -> Data:
    return record(machine, *(Measure(place, family, name, predicted=predicted.as_operand()) for family in families))


def by_hand(machine: Machine, place: Place, family: Family, predicted: Data) -> Data:
    return scored(
        machine, place, [family], "accuracy by hand" if family == "accuracy" else "a count of outcomes", predicted
    )


def note_meeting(machine: Machine, place: Place, *values: Value) -> None:
    """Hard predictions that meet the labels of their rows, in any way but a test of equality, count outcomes."""
    data = data_in(*values)
    labels = next((each for each in data if each.role == "labels" and each.origin.prediction), None)
    others = [each for each in data if each.role in ("rows", "mask") and each.is_known] if labels else ()
    truths = (each.rows.parts for each in others if is_the_truth(machine, each, each.layout.column))
    if labels and labels.rows.parts in truths:
        by_hand(machine, place, "rare", labels)


def is_the_truth(machine: Machine, data: Data, column: str | None) -> bool:
    """The column of `data` may be the labels, as one without a name may."""
    if not column or names_the_truth(column):
        return True
    names = column, data.layout.made_from.get(column)
    return any(each.is_certain and each.name in names for each in machine.run.own(LabelColumn))


def note_breakdown(machine: Machine, place: Place, data: Data, by: str | None = None) -> None:
    """Hits, the rows of hits or misses, or a table that holds predictions are counted or cut by the labels."""
    for each in (data, *data.layout.special.values(), data.rows.picked_by):
        if isinstance(each, Data) and (each.role == "hits" or (each.is_predicted and each is not data)):
            if is_the_truth(machine, data, by):
                by_hand(machine, place, "rare", each)
            return


def any_measure(machine: Machine, call: Call) -> Data:
    rows = next((each.rows for each in data_in(*call.values) if each.origin.prediction), None)
    machine.record(Measure(call.place, "other", call.name, may_score=rows))
    return Data()


def note_sum(machine: Machine, value: Value, place: Place) -> None:
    for measure in (measure for data in data_in(value) for measure in data.origin.measures):
        if measure.rows:
            machine.record(Summed(place, measure, list_of(value)))


def list_of(scores: Value) -> object:
    """The same for each reading of one list, or of one column of results."""
    return scores.origin.measures if isinstance(scores, Data) and "listed" in scores.traits else scores


def read_with_care(table: Measure) -> None:
    """A confusion matrix whose axes the code has thought about may have them either way round."""
    if table.metric and table.metric.is_a_count:
        table.metric = table.metric._replace(symmetry="always")


def name_plotted_rows(machine: Machine, call: Call) -> Value:
    """Rows that are called predictions are those of the latest confusion matrix."""
    if is_text(name := call.get("name")) and names_predictions(constant(name)):
        for table in [each for each in machine.run.own(Measure) if each.metric and each.metric.is_a_count][-1:]:
            read_with_care(table)
    return Data(role="number")


def is_weighted_back(call: Call, truth: Data) -> bool:
    """Its weights may undo a sampling: not if they even the classes out, or are a column such as an amount of money."""
    weights = call.data("weights")
    name = weights.layout.column if weights.role == "rows" and truth.layout.column else ""
    is_a_feature = name not in ("", truth.layout.column, *weights.layout.made_from) and not names_weights(name)
    return bool(call.given("weights")) and not ("by class" in weights.traits or is_a_feature)


def weighted(score: Data, is_weighted: bool = True) -> Data:
    for measure in score.origin.measures:
        measure.is_weighted |= is_weighted
    return score


def note_weights_by_hand(machine: Machine, place: Place, weights: Data, outcomes: Data) -> None:
    """A column of weights is picked from, or multiplied, by what was predicted."""
    is_an_outcome = outcomes.role in ("labels", "hits", "mask") and outcomes.origin.prediction
    if is_an_outcome and weights.role == "rows" and names_weights(weights.layout.column):
        weighted(scored(machine, place, ["silent"], "weights by hand", outcomes))


def note_scaled_back(count: Data, operator: str, factor: object) -> None:
    """A count among the negatives is divided by the share of them that was kept, or multiplied by its inverse."""
    if operator not in ("Divide", "Multiply") or count.quantity.of_value != 0 or not isinstance(factor, int | float):
        return
    for measure in count.origin.measures:
        shares = [each.share for each in measure.rows.resamplings] if measure.rows else []
        pairs = (
            (share, factor) if operator == "Divide" else (share * factor, 1) for share in shares if type(share) is float
        )
        measure.is_weighted |= any(isclose(*pair) for pair in pairs)


def family_of(metric: Metric, average: Value | None) -> Family:
    return "averaged" if metric.averages and constant(average) in ("micro", "weighted") else metric.family


def scorer_family(scorer: Estimator) -> Family:
    return family_of(scorer.metric, scorer.setting("average")) if scorer.metric else "other"


def scoring_families(machine: Machine, scoring: Value | None, call: Call) -> list[Family]:
    """What a model's scoring or metrics measure, be they names, scorers or functions."""
    families: list[Family] = []
    for scorer in leaves(scoring) if scoring else ():
        if is_text(scorer):
            if machine.catalog.shows_rare_class(constant(scorer)):
                machine.record(RareClassShown(call.place))
            families.append(machine.catalog.family(constant(scorer)))
        elif isinstance(scorer, Function | Partial):
            before = len(machine.run.own(Measure))
            machine.call(scorer, call.with_unknown_arguments())
            for probe in (probes := machine.run.own(Measure)[before:]):
                probe.is_progress = True  # on no rows: the caller records the real ones
            families += [each.family for each in probes] or ["other"]
        elif isinstance(scorer, External):
            families.append(machine.catalog.family(scorer.dotted.rpartition(".")[2]))
        else:
            if isinstance(scorer, Estimator) and scorer.metric and scorer.metric.suits_rare_classes:
                machine.record(RareClassShown(call.place))
            families.append(scorer_family(scorer) if isinstance(scorer, Estimator) else "other")
    return families
