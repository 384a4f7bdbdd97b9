"""What the watcher remembers of earlier calls. It holds few rows, and does not grow with the length of a loop."""

from collections import deque
from collections.abc import Hashable
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import ref

from pytest_imbalance.evidence.inputs.labels import Labels
from pytest_imbalance.leaks.watcher.causes import Charge, Draw, LabelFit, LeakCause, ModelFit
from pytest_imbalance.leaks.watcher.overlap import Whole
from pytest_imbalance.leaks.watcher.rows import ObservedRows
from pytest_imbalance.leaks.watcher.sampler_call import SamplerCall

Value = TypeVar("Value")

_FROM_ONE_LINE = 4
_IN_USE_FROM_ONE_LINE = 32
_MOST_PARTS = 2048
_RECENT = 16
_RECENT_WITH_ROWS = 4


class KnownTable(NamedTuple):
    """What is known of one whole table."""

    cause: LeakCause | None = None
    held_out: bool | None = None  # None unless a split made it
    split: int = 0  # a token that it shares with the other part
    other_rows: int = 0  # in the other part
    examined: bool = False  # the whole was, with its labels, for rows copied or thinned by hand
    labels: frozenset[Hashable] = frozenset()  # the `label_changes` of its labels, or of columns that may hold them
    whole: Whole = Whole()
    is_fold: bool = False
    is_sample: bool = False  # the other part was thrown away


class RecentPrediction(NamedTuple):
    training: ModelFit | None
    rows: ObservedRows
    output: Any


class ByIdentity(Generic[Value]):
    """A weak mapping whose keys need not hash. It crosses to another process empty."""

    def __init__(self) -> None:
        self.entries: dict[int, tuple[ref[Any], Value]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return ByIdentity, ()

    def __setitem__(self, key: object, value: Value) -> None:
        entries, address = self.entries, id(key)
        with suppress(TypeError):
            entries[address] = ref(key, lambda _: entries.pop(address, None)), value

    def get(self, key: object) -> Value | None:
        link, value = self.entries.get(id(key), (None, None))
        return value if link and link() is key else None

    def update(self, other: "ByIdentity[Value]") -> None:
        for link, value in list(other.entries.values()):
            self[link()] = value


class Memory:
    def __init__(self, *earlier: "Memory") -> None:
        self.causes: list[LeakCause] = []
        self.parts: dict[Hashable, KnownTable] = {}
        self.models: ByIdentity[ModelFit | None] = ByIdentity()
        self.containers: ByIdentity[tuple[ObservedRows, Any]] = ByIdentity()  # a booster's rows and their weights
        self.labellings: ByIdentity[list[Labels]] = ByIdentity()  # of the user's variables
        self.own_scores: ByIdentity[Charge | None] = ByIdentity()  # for reading the score that a model keeps
        self.saved: dict[str, ModelFit | None] = {}  # by class; None if several models were
        self.tested: deque[int] = deque(maxlen=_RECENT)  # the splits whose held-out part a model has predicted unseen
        self.latest: tuple[ObservedRows, Any] | None = None  # the last training rows, and their values
        self.calls = 0  # of splits and fits
        self.training_sizes: set[int] = set()
        self.trainings: deque[ObservedRows] = deque(maxlen=_RECENT)  # for models that were copied or unpickled
        self.draws: deque[Draw] = deque(maxlen=_RECENT)
        self.examined: deque[Hashable] = deque(maxlen=_RECENT)
        self.sources: deque[ObservedRows] = deque(maxlen=_RECENT_WITH_ROWS)
        self.predictions: deque[RecentPrediction] = deque(maxlen=_RECENT_WITH_ROWS)
        self.fewest_scored = float("inf")  # rows behind any honest score
        for other in earlier:
            self.absorb(other)

    def __getstate__(self) -> dict[str, Any]:
        """A copy, since joblib pickles in a thread of its own, and with none of the user's rows."""
        state = vars(Memory(self))
        state["sources"].clear()
        return state

    def absorb(self, other: "Memory") -> None:
        known = {cause.token for cause in self.causes}
        self.causes = self.causes + [cause for cause in other.causes if cause.token not in known]
        self.parts |= other.parts
        self.models.update(other.models)
        self.containers.update(other.containers)
        self.training_sizes |= other.training_sizes
        self.trainings += other.trainings.copy()
        self.own_scores.update(other.own_scores)
        self.saved |= other.saved
        self.tested += other.tested.copy()
        self.draws += other.draws.copy()
        self.sources += other.sources.copy()

    def keep_in_use(self, other: "Memory") -> None:
        """Take on only the causes whose rows someone still holds, as a cache does."""
        for cause in other.causes:
            if cause.is_in_use and cause not in self.causes:
                self.add(cause)

    @property
    def resamplings(self) -> list[SamplerCall]:
        """The latest first."""
        return [cause for cause in reversed(self.causes) if isinstance(cause, SamplerCall)]

    def add(self, cause: LeakCause) -> None:
        """A line's earlier outputs make way for its latest, unless the user still holds them."""
        earlier = [known for known in self.causes if known.place == cause.place]
        old = [known for known in earlier[: 1 - _FROM_ONE_LINE] if not known.is_in_use]
        old += earlier[: 1 - _IN_USE_FROM_ONE_LINE]
        self.causes = [*(known for known in self.causes if known not in old), cause]

    def supersede(self, fit: ModelFit, given: ObservedRows, made: ObservedRows) -> None:
        """An earlier selector that came to the same output as this one no longer answers for it."""
        others = [each for each in self.causes if isinstance(each, LabelFit) and each.token != fit.token]
        same = [each for each in others if each.made(made) and not each.made(given)]
        self.causes = [each for each in self.causes if each not in same]

    def add_source(self, rows: ObservedRows) -> None:
        """A table that rows may later be picked from."""
        if rows.X is not None and rows.is_small:
            self.sources.append(ObservedRows(rows.X, rows.y))

    def note_part(self, rows: ObservedRows, part: KnownTable) -> None:
        # A table that is split with its labels in it will lose at least that column.
        heads = rows.column_heads if part.split and not part.examined else ()
        for key in filter(None, (rows.content, rows.label_order, *heads)):
            self.parts[key] = part
        if len(self.parts) > _MOST_PARTS:
            self.parts = dict(list(self.parts.items())[-_MOST_PARTS // 2 :])

    def find_part(self, rows: ObservedRows) -> KnownTable:
        if not self.parts:
            return KnownTable()
        if found := self.parts.get(rows.content) or self.parts.get(rows.label_order):
            return found
        return next(filter(None, map(self.parts.get, rows.column_heads)), KnownTable())

    def values_of(self, trained: ObservedRows | None) -> Any:
        """None unless they are the last training rows."""
        return self.latest[1] if self.latest and self.latest[0] is trained else None

    def is_training_part(self, rows: ObservedRows) -> bool:
        held_out = self.find_part(rows).held_out
        return rows.rows in self.training_sizes if held_out is None else not held_out

    def is_fitted_training_part(self, rows: ObservedRows) -> bool:
        return self.is_training_part(rows) and any(each.content == rows.content for each in self.trainings.copy())

    def was_for_training(self, known: SamplerCall) -> bool:
        """For a model that is not seen. The input of a test part's resampling is not twice another scored part."""
        if any(rows.has_labels_of(known.output) for rows in list(self.trainings)) or self.is_training_part(known.given):
            return True
        return not self.find_part(known.given).held_out and known.given.rows >= 2 * self.fewest_scored

    def find_cause(self, rows: ObservedRows) -> LeakCause | None:
        known = self.parts.get(rows.content, KnownTable()).cause if self.parts else None
        return known or next((cause for cause in reversed(self.causes) if cause.made(rows)), None)
