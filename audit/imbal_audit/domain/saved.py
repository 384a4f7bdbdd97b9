"""A value in a store, and the likeness by which one of many writers stands for the others."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from imbal_audit.domain.data import Data, data_in
from imbal_audit.domain.objects import Estimator
from imbal_audit.domain.rows import Derived, Learned, Resampling, Rows, Transfer
from imbal_audit.domain.steps import Launch
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import Const, Value, leaves
from imbal_audit.faults import Fault, Span

History = list[tuple[Hashable, Span]]  # what happened, and where


def _at(what: Hashable, place: Place) -> History:
    return [(what, span) for span in (*place.call_sites(), place.span)]


def _history(rows: Rows) -> History:
    history = [
        each for part in rows.parts for each in _at((part.split.name, part.is_manual or part.side), part.split.place)
    ]
    for mark in rows.marks:
        if isinstance(mark, Resampling):
            history += _at((mark.name, mark.column, len(mark.input.parts)), mark.place)
        elif isinstance(mark, Learned):
            history += _at((mark.training.model.name, len(mark.training.rows.parts)), mark.training.place)
        elif isinstance(mark, Derived):
            history += _at((mark.cause.name, mark.columns), mark.cause.place)
        elif isinstance(mark, Transfer):
            history += [("saved", mark.saved), ("loaded", mark.loaded)]
    return history


def _has_history(leaf: Value) -> bool:
    """It is a launch, or rows that have been through more than a filter."""
    if isinstance(leaf, Data):
        return bool(leaf.rows.marks or leaf.origin.prediction) or not all(part.is_manual for part in leaf.rows.parts)
    return isinstance(leaf, Launch)


class Saved:
    def __init__(self, value: Value, place: Place) -> None:
        self.value, self.place = value, place
        self.is_loaded = False

    @cached_property
    def rows(self) -> list[Rows]:
        return [each.rows for each in data_in(self.value)]

    @cached_property
    def history(self) -> History:
        models = (each for each in leaves(self.value) if isinstance(each, Estimator))
        all_rows = [*self.rows, *(training.rows for model in models for training in model.fit.trainings)]
        return [*(each for rows in all_rows for each in _history(rows)), ("saved", self.place.span)]

    @cached_property
    def is_telling(self) -> bool:
        """It holds a model, or something with a history."""
        return any(isinstance(each, Estimator) or _has_history(each) for each in leaves(self.value))

    @cached_property
    def may_leak(self) -> bool:
        """A launch, or rows that were resampled, split or learned from. Its readers need it however many they are."""
        return any(_has_history(each) and not getattr(each, "is_predicted", False) for each in leaves(self.value))

    @cached_property
    def likeness(self) -> tuple[object, ...]:
        """Equal for values that went through the same things, wherever in the code that was."""
        held = tuple(each.value if isinstance(each, Const) else type(each) for each in leaves(self.value))
        return held, tuple(what for what, _ in self.history), tuple(rows.traits for rows in self.rows)

    def share_fate_of(self, stand_in: "Saved") -> None:
        self.is_loaded = True
        for rows, other in zip(self.rows, stand_in.rows, strict=True):
            for mine, theirs in zip(rows.resamplings, other.resamplings, strict=False):
                mine.uses |= theirs.uses


def retold(faults: Iterable[Fault], stood_for: Mapping[Saved, Sequence[Saved]]) -> Iterator[Fault]:
    """What one reader found in a stand-in, told of each value that it stood for."""
    by_span: dict[Span, list[Saved]] = {}
    for stand_in in stood_for:
        by_span.setdefault(stand_in.place.span, []).append(stand_in)
    told = set()
    for fault in faults:
        for stand_in in (each for step in fault.steps for each in by_span.get(step.span, ())):
            spans = [span for _, span in stand_in.history]
            if fault.span in spans and (fault.code, fault.span, stand_in) not in told:
                told.add((fault.code, fault.span, stand_in))
                for other in stood_for[stand_in]:
                    moved = dict(zip(spans, (span for _, span in other.history), strict=True))
                    steps = tuple(step._replace(span=moved.get(step.span, step.span)) for step in fault.steps)
                    yield fault._replace(span=moved[fault.span], steps=steps, fix=None)
