"""What the interpreter saw. The rules read nothing else."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from imbal_audit.faults import Fix, Span
from imbal_audit.flow.rows import Part, Place, Rows, Training

if TYPE_CHECKING:
    from imbal_audit.flow.values import Data, Estimator, External

Event = TypeVar("Event")

# `rare`: shows how the rare class fares. `other`: might. `silent`: only watched, or an unknown model's score.
Family = Literal["accuracy", "averaged", "roc", "rare", "loss", "other", "regression", "silent"]


class Cut(NamedTuple):
    """`rows` were divided, and `part` is one of the pieces."""

    place: Place
    part: Part
    rows: Rows


@dataclass(eq=False)
class Prediction:
    place: Place
    model: "Estimator"
    trainings: tuple[Training, ...]
    rows: Rows
    out_of_fold: bool = False
    used_as_labels: bool = False  # a metric that takes only labels accepted it
    operands: tuple[Any, ...] = ()  # of `model.predict(rows)`: the node, the value and the span of each


@dataclass(eq=False)
class Measure:
    place: Place
    family: Family
    name: str
    truth: "Data | None" = None
    predicted: "Data | None" = None
    traits: frozenset[str] = frozenset()
    swept: bool = False  # taken at many thresholds
    arguments: tuple[Span, ...] = ()  # of `truth` and `predicted`
    fix: Fix | None = None  # passes scores in place of labels

    @property
    def prediction(self) -> Prediction | None:
        return self.predicted.prediction if self.predicted else None

    @property
    def rows(self) -> Rows | None:
        scored = self.predicted or self.truth
        return scored.rows if scored else None


class Pick(NamedTuple):
    """A value was chosen for how it did in `measure`."""

    place: Place
    measure: Measure


class Reported(NamedTuple):
    """The winning score of a pick was printed, logged or handed out."""

    pick: Pick


class CutTaken(NamedTuple):
    """The threshold itself was looked up, and not just the best score."""

    pick: Pick


class CutHandedOn(NamedTuple):
    """The threshold went where we cannot follow."""

    pick: Pick


class Search(NamedTuple):
    place: Place
    name: str
    by: Family
    rows: Rows | None = None
    is_default: bool = False  # by the score of a model that we do not know


class Built(NamedTuple):
    """A pipeline was put together."""

    pipeline: "Estimator"
    maker: "External | None"  # None if branches may have chosen another
    function: Span | None  # as written in the call


class CurveMisread(NamedTuple):
    place: Place
    how: Literal["trapezoid", "first"]
    curve: Measure


class Refused(NamedTuple):
    """Something that the code needs could not be followed."""

    place: Place
    reason: str


class LabelColumn(NamedTuple):
    name: str
    is_certain: bool = True  # otherwise only treated as labels are: counted, dropped, or compared with 0 or 1


@dataclass(eq=False)
class Run:
    """A script, a notebook, a file's uncalled functions, or the top level of an imported module."""

    path: str
    is_whole: bool = True  # False for an import, which is only ever part of other runs
    is_test_suite: bool = False
    context: dict["Run", None] = field(default_factory=dict)  # the runs that come before it, in order
    events: defaultdict[type, list[Any]] = field(default_factory=lambda: defaultdict(list))

    def own(self, kind: type[Event]) -> list[Event]:
        return self.events.get(kind, [])

    def all(self, kind: type[Event]) -> list[Event]:
        return [event for run in (*self.context, self) for event in run.own(kind)]

    def follow(self, earlier: "Run") -> None:
        self.context.update(earlier.context)
        if earlier.events:
            self.context[earlier] = None


@dataclass(eq=False)
class Trace:
    runs: list[Run] = field(default_factory=list)

    def all(self, kind: type[Event]) -> Iterator[Event]:
        return (event for run in self.runs for event in run.own(kind))

    @property
    def whole_runs(self) -> Iterator[Run]:
        return (run for run in self.runs if run.is_whole and run.events)

    @cached_property
    def label_columns(self) -> set[str]:
        return {column.name for column in self.all(LabelColumn) if column.is_certain}

    def may_be_label(self, name: str) -> bool:
        if self.label_columns:
            return any(f"{label}_".startswith(f"{name}_") for label in self.label_columns)  # or its dummy
        return name in self._hinted_columns or any(word in name.lower() for word in ("class", "label", "target"))

    @cached_property
    def _hinted_columns(self) -> set[str]:
        return {column.name for column in self.all(LabelColumn)}
