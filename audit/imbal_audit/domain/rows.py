"""Which rows a value holds, and what has happened to them."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from imbal_audit.domain.models import Model, Task
from imbal_audit.domain.signatures import WrittenCall
from imbal_audit.domain.trace import Place, Turn
from imbal_audit.domain.values import Slice, tick
from imbal_audit.faults import Span

# What rows were used for on any path, and for which task. Uses only ever grow, so the order of branches cannot matter.
Use: TypeAlias = (
    Literal[
        "read", "fitted", "predicted", "scored", "plotted", "counted", "computed", "escaped", "multi-label",
        "pooled",  # their predictions were summed over both classes, as for a rate of alerts
    ]
    | Task
)  # fmt: skip
TRAINING, HELD_OUT, HEAD, TAIL = "training", "held-out", "head", "tail"
ADDED = "added"  # the tail that an over-sampler put after the rows that it was given
PIECE = "piece"  # any of many equal slices
UNSEEDED = "unseeded"
MADE_UP = "<made up>"  # the name of rows that a library draws at random
BY_SOURCE = "<source>"  # stands for the column that tells classes apart, where each has a file of its own
LATER = "<later>"  # stands for the source of a key that was moved on, in a table of statistics
LABELS = "<labels>"  # stands for the name of their column


@dataclass(eq=False, slots=True)
class Split:
    """One division of rows. All slices and filters of the same rows are sides of one `manual` split."""

    kind: Literal["holdout", "folds", "manual"]
    name: str
    place: Place
    splitter: Place | None = None  # where the object that decides it was made, if there is one
    is_unstratified: bool = False  # random, and blind to classes that may be uneven
    written: WrittenCall | None = None
    is_random: bool = False  # row by row, whatever their order or group
    seed: Hashable = None  # UNSEEDED, a constant, or None if it is unknown
    groups: Literal["kept apart", "ignored"] | None = None  # if it is given any
    is_stratified: bool = False  # for certain
    rotates: bool = False  # a loop's folds, of which each holds out rows that an earlier one trains on
    rows: "Rows | None" = None
    sides: dict[Hashable, "Part"] = field(default_factory=dict)

    def side(self, key: Hashable) -> "Part":
        return self.sides.get(key) or self.sides.setdefault(key, Part(self, key))

    @property
    def uses(self) -> set[Use]:
        return {use for part in self.sides.values() for use in part.uses}


@dataclass(eq=False, slots=True)
class Part:
    split: Split
    side: Hashable
    uses: set[Use] = field(default_factory=set)
    is_discarded: bool = False  # bound to `_`
    is_in_loop: bool = False  # taken anew in each turn, as a fold is
    is_class: bool = False  # the rows with one value in a column
    is_blind: bool = False  # picked by position, group, bounds or gaps, so it cannot be the rows that a seed draws
    is_drawn: bool = False  # at random from all the rows, whatever else was taken from them
    is_random_half: bool = False  # random rows whose complement was taken too, or that complement
    is_drawn_anew: bool = False  # a slice of rows that are shuffled again whenever they are read
    edge: Hashable = None  # where a head ends or a tail starts
    share: Hashable = None  # of the rows, if the edge of a head or a tail was computed from their number
    members: frozenset["Part"] = frozenset()  # if it is other parts, stacked
    stands_for: frozenset["Part"] = frozenset()  # the like part of a split in another branch
    born: int = field(default_factory=tick)

    @property
    def is_manual(self) -> bool:
        return self.split.kind == "manual"

    @property
    def siblings(self) -> Iterator["Part"]:
        return (part for part in self.split.sides.values() if part is not self)

    @property
    def is_one_of_several_slices(self) -> bool:
        """Of which two or more are read, as when each class is cut into training, validation and test rows."""
        read = [part for part in self.split.sides.values() if "read" in part.uses and part.is_a_slice]
        return self.is_a_slice and len(read) > 1

    @property
    def is_a_slice(self) -> bool:
        return self.side in (HEAD, TAIL) or type(self.side) is Slice

    @property
    def is_held_out(self) -> bool:
        """A slice or filter is held out when a model learns from another one and is tried on this one."""
        if not self.is_manual:
            return self.side == HELD_OUT
        if "fitted" in self.uses:
            return False
        if self.is_random_half and "read" in self.uses:
            return True
        if "scored" in self.uses:
            return any("fitted" in part.uses and not (self.is_class and part.is_a_slice) for part in self.siblings)
        head = self.split.sides.get(HEAD)
        if self.side != TAIL or not head or not head.uses & {"fitted", "escaped"}:
            return False
        is_the_rest = head.edge == self.edge and "read" in self.uses and not self.uses & {"plotted", "counted"}
        return is_the_rest or bool(self.uses & {"predicted", "escaped"})

    @property
    def is_training(self) -> bool:
        if not self.is_manual:
            return self.side == TRAINING
        is_used = bool(self.uses & {"fitted", "escaped"}) and not self.is_held_out
        return is_used and any(part.is_held_out for part in self.siblings)


@dataclass(eq=False, slots=True)
class Resampling:
    place: Place
    name: str
    input: "Rows"
    interpolates: bool = False
    is_bare: bool = False  # a sampler's call outside any pipeline or `fit` method
    column: str | None = None  # by hand: the column that told the classes apart ("" if it has no name)
    left_out: Sequence[tuple[Part, Use]] = ()  # by hand: if later code gives each part that use, this was a split
    written: WrittenCall | None = None
    only_removes: bool = False
    share: Hashable = None  # by hand: of one class's rows that its first step kept
    is_evened: bool = False  # by hand: it slices as many rows off each class, which is no way to hold rows out
    is_a_twin: bool = False  # by hand, of the labels: that of the features speaks for both
    uses: set[Use] = field(default_factory=set)
    born: int = field(default_factory=tick)

    @property
    def is_a_split(self) -> bool:
        if not self.left_out or (self.is_evened and "scored" in self.uses and "fitted" not in self.uses):
            return False
        return all(use in part.uses or part.is_one_of_several_slices for part, use in self.left_out)


@dataclass(eq=False, slots=True)
class Training:
    """A call of `fit`, on a model or a transformer."""

    place: Place
    model: Model
    rows: "Rows"
    written: WrittenCall | None = None
    labels: "Rows | None" = None  # if they were given apart
    is_once: bool = False  # in no loop, so it stands for one model
    is_a_step: bool = False  # one of many, each of which goes on from the last
    label: str = ""  # the name of their column, or of the one that it was made from
    has_column: Callable[[str], bool] | None = None  # certainly, among its features
    fold_turn: Turn | None = None  # of a loop over folds, if it goes on training a network that is older
    transforms: bool = False  # the same call gave the rows back transformed
    codes_anew: bool = False  # an encoder of categories, whose like was fitted on other rows before
    serves_other_rows: bool = False  # it goes on to transform rows from another source


class Learned(NamedTuple):
    """Columns that a fitted transformer made. An empty set stands for any column."""

    training: Training
    columns: frozenset[Hashable] = frozenset()


@dataclass(eq=False, slots=True)
class Statistic:
    """A mean, a range or the like, computed by hand."""

    place: Place
    name: str
    rows: "Rows"
    columns: frozenset[Hashable]  # that it summarises, or is grouped by
    relates_columns: bool = False  # as a correlation does, so that columns may be chosen by it
    is_running: bool = False  # for each row, of that row and some before it
    has_another_use: bool = False  # it is shifted, or weighs rows, so its own column may well be no feature
    outputs: Mapping[Hashable, Hashable] = field(default_factory=dict)  # of a table of several: the column behind each

    def beside(self, other: "Statistic") -> "Statistic":
        """Two columns of one table of statistics together say what both do."""
        if not self.columns and other.columns:  # such as a count
            return other
        adds_nothing = other.place is not self.place or other.columns <= self.columns
        return self if adds_nothing else replace(self, columns=self.columns | other.columns)


@dataclass(eq=False, slots=True)
class Siblings:
    """Several rows were made from one source."""

    place: Place
    name: str
    is_across: bool = False  # cut out of a later axis than that of the rows
    width: Hashable = None  # of windows that start at every row


class Derived(NamedTuple):
    """Columns that were made by hand from other rows. An empty set stands for any column."""

    cause: Statistic | Siblings
    columns: frozenset[Hashable] = frozenset()


class Named(NamedTuple):
    """A source of rows outside the code: a file, a table, a library's data set."""

    name: str
    identity: Hashable  # equal for two reads of the same rows


class Transfer(NamedTuple):
    saved: Span
    loaded: Span


class Coded(NamedTuple):
    """A column whose categories were given integers."""

    column: Hashable


class Picked(NamedTuple):
    """By a key that we do not know, which may name rows as well as columns."""

    key: Hashable
    is_dropped: bool = False


class Giveaway(NamedTuple):
    """A column among the features that tells the label."""

    what: str  # opens a sentence on where it is
    column: str = ""  # if it has a name
    is_listed: bool = False  # among the columns that were picked by name


Mark: TypeAlias = Resampling | Learned | Derived | Transfer
Derivation = TypeVar("Derivation", Statistic, Siblings)
RowTrait: TypeAlias = (
    Literal[
        "balanced", "regression", "scaled", "encoded", "coded", "stacked", "batch", "skewed", "shuffled", "reshuffled",
        "multi-label",
        "resampled",  # on every path, whereas a mark tells of any
        "one of several",  # of the tables in a list or a dictionary, and we do not know which
    ]
    | Coded
    | Picked
    | Giveaway  # of features that were bundled with their labels
)  # fmt: skip


class Rows(NamedTuple):
    sources: frozenset[Hashable]
    parts: tuple[Part, ...] = ()  # outermost split first
    marks: tuple[Mark, ...] = ()  # oldest first
    traits: frozenset[RowTrait] = frozenset()

    def marked(self, marks: Iterable[Mark]) -> "Rows":
        merged = tuple(dict.fromkeys((*self.marks, *marks)))
        return self if len(merged) == len(self.marks) else Rows(self.sources, self.parts, merged, self.traits)

    def having(self, *traits: RowTrait) -> "Rows":
        return Rows(self.sources, self.parts, self.marks, self.traits.union(traits)) if traits else self

    def lacking(self, trait: RowTrait) -> "Rows":
        return self._replace(traits=self.traits - {trait}) if trait in self.traits else self

    def within(self, part: Part) -> "Rows":
        return self if part in self.parts else Rows(self.sources, (*self.parts, part), self.marks, self.traits)

    def only_columns(self, kept: Iterable[Hashable]) -> "Rows":
        return self.without_marks({mark for mark in self._column_marks if mark.columns.isdisjoint(kept)})

    def without_columns(self, dropped: Iterable[Hashable]) -> "Rows":
        return self.without_marks({mark for mark in self._column_marks if mark.columns.issubset(dropped)})

    def one_of_each_source(self) -> "Rows":
        return self.without_marks(self.derived(Siblings))

    @property
    def _column_marks(self) -> list[Learned | Derived]:
        return [mark for mark in self.marks if isinstance(mark, Learned | Derived) and mark.columns]

    def without_marks(self, gone: Collection[Mark]) -> "Rows":
        return self._replace(marks=tuple(mark for mark in self.marks if mark not in gone)) if gone else self

    @property
    def is_made_up(self) -> bool:
        return bool(self.sources) and all(isinstance(each, Named) and each.name == MADE_UP for each in self.sources)

    @property
    def picked_by(self) -> Hashable:
        return self.parts[-1].side if self.parts else None

    @property
    def is_one_class(self) -> bool:
        return bool(self.parts) and self.parts[-1].is_class

    @property
    def is_held_out(self) -> bool:
        """By the last split that they went through."""
        return bool(self.parts) and self.parts[-1].is_held_out

    @property
    def resamplings(self) -> list[Resampling]:
        return [mark for mark in self.marks if isinstance(mark, Resampling)]

    @property
    def trainings(self) -> list[Training]:
        return [mark.training for mark in self.marks if isinstance(mark, Learned)]

    def derived(self, kind: type[Derivation]) -> dict[Derived, Derivation]:
        """Each mark whose cause is of this kind, with that cause."""
        return {mark: mark.cause for mark in self.marks if isinstance(mark, Derived) and isinstance(mark.cause, kind)}

    def causes(self, kind: type[Derivation]) -> Collection[Derivation]:
        return self.derived(kind).values()

    def use(self, *uses: Use) -> None:
        for part in self.parts:
            part.uses.update(uses)
            for other in part.stands_for:
                other.uses.update(uses)
        for mark in self.marks:
            if isinstance(mark, Resampling):
                mark.uses.update(uses)

    def same_as(self, other: "Rows") -> bool:
        return self.sources == other.sources and self.parts == other.parts

    def lies_in(self, other: "Rows") -> bool:
        return self.sources <= other.sources and self.parts[: len(other.parts)] == other.parts

    def part_holding(self, other: "Rows") -> Part | None:
        """The held-out part of these rows that `other` lies in, if there is one."""
        inner = other.parts[len(self.parts) :] if other.lies_in(self) else ()
        return next((part for part in inner if part.is_held_out), None)

    def join(self, peers: Sequence["Rows"]) -> "Rows":
        parts = self.parts
        others = [each for each in peers if each.parts != parts]
        if any(each._sides != self._sides for each in others):
            # Either of two parts is neither of them, and not the whole.
            place = next(part.split.place for each in peers for part in each.parts)
            parts = (*shared_parts([each.parts for each in peers]), Split("manual", "", place).side(None))
        elif others:
            for own, *likes in zip(self._divisions, *(each._divisions for each in others), strict=True):
                own.stands_for |= {each for like in likes for each in (like, *like.stands_for)} - {own}
        traits = frozenset.intersection(*(each.traits for each in peers))
        return Rows(self.sources, parts, (), traits).marked(mark for each in peers for mark in each.marks)

    @property
    def _sides(self) -> list[Hashable]:
        """Alike for two splits made in two branches."""
        return [part.side for part in self._divisions]

    @property
    def _divisions(self) -> list[Part]:
        return [part for part in self.parts if not part.is_manual]


def new_sources() -> frozenset[Hashable]:
    return frozenset((tick(),))


def shared_parts(paths: Sequence[tuple[Part, ...]]) -> tuple[Part, ...]:
    length = next((i for i, step in enumerate(zip(*paths, strict=False)) if len(set(step)) > 1), min(map(len, paths)))
    return paths[0][:length]
