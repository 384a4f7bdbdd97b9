"""What the code is for and whether it has a rare class, which together set a finding's level."""

from collections.abc import Hashable
from typing import Literal

from imbal_audit.domain.events import EstimatorCalled, LabelColumn, Measure, PipelineBuilt, PublicData, RareClassShown
from imbal_audit.domain.rows import MADE_UP, Named, Resampling, Rows, Split, Training
from imbal_audit.domain.telling_names import (
    is_a_lesson,
    is_among_tests,
    is_set_aside,
    is_well_known,
    names_a_rare_class,
    names_a_table,
    says_nothing,
)
from imbal_audit.domain.trace import Place, Run, Trace, remembered
from imbal_audit.faults import Fault, Span

Purpose = Literal[
    "study",  # of the user's own data, in which a class may well be rare
    "example",  # teaches, tests or is set aside, or its data is made up or well known to have no rare class
    "library",  # a function that nothing here calls, and that is handed its rows
    "algorithm",  # inside an estimator, so at most a part of some evaluation
]


def names_of(rows: Rows | None) -> list[str]:
    return [source.name for source in rows.sources if isinstance(source, Named)] if rows else []


def only_teaches(rows: Rows | None, run: Run, trace: Trace) -> bool:
    is_aside = is_a_lesson(run.path) or is_set_aside(run.path) or (is_among_tests(run.path) and not run.is_script)
    return run.path in trace.test_suites or (is_aside and not any(map(names_a_rare_class, names_of(rows))))


@remembered
def _estimator_calls(trace: Trace) -> set[Span]:
    return {each.place.span for each in trace.all(EstimatorCalled)}


def is_in_an_algorithm(place: Place, trace: Trace) -> bool:
    return not (place.run.is_whole or place.run.is_script) or not _estimator_calls(trace).isdisjoint(place.call_sites())


def is_named_as_public(rows: Rows | None) -> bool:
    names = names_of(rows)
    return bool(names) and all(map(is_well_known, names))


def _is_public(rows: Rows | None, run: Run) -> bool:
    """Made up, or well known to have no rare class. Where the rows have no name, any such data in the run counts."""
    names = names_of(rows)
    is_a_benchmark = is_well_known(run.path)  # and so is what it reads, but for a table with a name of its own
    others = [name for name in names if name != MADE_UP and not is_well_known(name)]
    if any(not is_a_benchmark or (names_a_table(name) and not says_nothing(name)) for name in others):
        return False
    if rows and names and "skewed" in rows.traits:  # one class against the rest
        return rows.is_made_up
    return bool(names or is_a_benchmark or any(run.all(PublicData)))


def purpose(rows: Rows | None, place: Place, trace: Trace) -> Purpose:
    if is_in_an_algorithm(place, trace):
        return "algorithm"
    if only_teaches(rows, place.run, trace) or _is_public(rows, place.run):
        return "example"
    return "study" if place.is_in_a_script or names_of(rows) else "library"


def shows_a_method(rows: Rows | None, run: Run, trace: Trace) -> bool:
    """A lesson on public data, whose numbers nobody relies on even if it makes a class rare."""
    return only_teaches(rows, run, trace) and _is_public(rows, run)


def only_tests_code(rows: Rows | None, run: Run, trace: Trace) -> bool:
    """A test on such data checks that code runs, or agrees with other code, whatever the number means."""
    return run.path in trace.test_suites and _is_public(rows, run)


@remembered
def label_columns(trace: Trace) -> set[str]:
    return {column.name for column in trace.all(LabelColumn) if column.is_certain}


def _is_of_the_classes(resampling: Resampling, trace: Trace) -> bool:
    """It is a sampler's, or goes by the label in rows that are set apart for training."""
    is_a_remedy = resampling.column in label_columns(trace) and any(part.is_training for part in resampling.input.parts)
    return resampling.column is None or (is_a_remedy and "fitted" in resampling.uses and not resampling.left_out)


@remembered
def _signs_of_a_rare_class(trace: Trace) -> tuple[set[Hashable], set[Run]]:
    """The sources of the rows that show one, and the scripts that show one in rows which we lost sight of."""
    signs: list[tuple[Place, Rows | None]] = [*trace.all(RareClassShown)]
    signs += [(each.place, each.input) for each in trace.all(Resampling) if _is_of_the_classes(each, trace)]
    signs += [(each.place, each.rows) for each in trace.all(Training) if each.model.part_that("weighs classes")]
    signs += [(each.place, each.rows) for each in trace.all(Measure) if each.metric and each.metric.suits_rare_classes]
    for built in trace.all(PipelineBuilt):
        signs += [(built.pipeline.place, None) for part in built.pipeline.parts if part.kind == "sampler"]
    split = {source for each in trace.all(Split) if each.rows for source in each.rows.sources}
    sources = {source for _, rows in signs if rows for source in rows.sources}
    return sources, {place.run for place, rows in signs if not (rows and rows.sources & split)}


def shows_rare_class(rows: Rows | None, place: Place, trace: Trace) -> bool:
    """An example or a library may well do one thing after another, so there the sign has to be on the same rows."""
    sources, runs = _signs_of_a_rare_class(trace)
    found = purpose(rows, place, trace)
    is_in_the_rows = (rows and rows.sources & sources) or any(map(names_a_rare_class, names_of(rows)))
    is_shown = trace.has_rare_class or is_in_the_rows or (place.run in runs and found == "study")
    return bool(is_shown) and found != "algorithm"


def is_a_result(rows: Rows | None, place: Place, trace: Trace) -> bool:
    """Somebody relies on what is measured here, and a class may be rare."""
    return purpose(rows, place, trace) == "study" or shows_rare_class(rows, place, trace)


def spoils_a_result(rows: Rows | None, place: Place, trace: Trace) -> bool:
    """A leak here does: in a library, that of each caller."""
    return is_a_result(rows, place, trace) or purpose(rows, place, trace) == "library"


def note_unless(is_harmful: bool, fault: Fault) -> Fault:
    return fault if is_harmful else fault._replace(level="note")
