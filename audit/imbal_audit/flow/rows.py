"""Which rows a value holds, and what has happened to them."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from imbal_audit.faults import Fix, Span

if TYPE_CHECKING:
    from imbal_audit.flow.trace import Run
    from imbal_audit.flow.values import Estimator

# What rows were used for. The last two say which kind of model saw them.
Use = Literal[
    "read", "fitted", "predicted", "scored", "plotted", "counted", "computed", "escaped", "classification", "regression"
]
TRAINING, HELD_OUT, HEAD, TAIL = "training", "held-out", "head", "tail"


class Condition(NamedTuple):
    """A test that held or failed on the way to a place: `subject == constant`, or plain truth."""

    subject: object
    constant: Hashable
    holds: bool


# Linked lists, so that entering a call or a branch costs the same at any depth.
Callers: TypeAlias = "tuple[Span, Callers] | None"
Conditions: TypeAlias = "tuple[Condition, Conditions] | None"


class Place(NamedTuple):
    span: Span
    run: "Run"
    callers: Callers
    conditions: Conditions

    def call_sites(self) -> list[Span]:
        """Outermost first."""
        sites, link = [], self.callers
        while link:
            span, link = link
            sites.append(span)
        return sites[::-1]

    def _tests(self) -> Iterator[Condition]:
        link = self.conditions
        while link:
            condition, link = link
            yield condition

    def excludes(self, other: "Place") -> bool:
        """No run passes through both places, as with `if final:` and a later `if not final:`."""
        mine = set(self._tests())
        equal_to = {test.subject: test.constant for test in mine if test.holds and test.constant is not bool}
        mine |= {Condition(subject, bool, bool(value)) for subject, value in equal_to.items()}
        return any(
            test._replace(holds=not test.holds) in mine
            or (test.holds and test.constant is not bool and equal_to.get(test.subject, test.constant) != test.constant)
            for test in other._tests()
        )


@dataclass(eq=False)
class Split:
    """One division of rows. All slices and filters of the same rows are sides of one `manual` split."""

    kind: Literal["holdout", "folds", "manual"]
    name: str
    place: Place
    unstratified: bool = False
    fix: Fix | None = None
    sides: dict[Hashable, "Part"] = field(default_factory=dict)

    def side(self, key: Hashable) -> "Part":
        return self.sides.get(key) or self.sides.setdefault(key, Part(self, key))

    @property
    def uses(self) -> set[Use]:
        return {use for part in self.sides.values() for use in part.uses}


@dataclass(eq=False)
class Part:
    split: Split
    side: Hashable
    uses: set[Use] = field(default_factory=set)
    discarded: bool = False  # bound to `_`
    in_loop: bool = False  # taken anew in each turn, as a fold is
    edge: Hashable = None  # where a head ends or a tail starts
    is_random_half: bool = False  # random rows whose complement was taken too, or that complement

    def _others(self) -> Iterator["Part"]:
        return (part for part in self.split.sides.values() if part is not self)

    @property
    def is_held_out(self) -> bool:
        """A slice or filter is held out when a model learns from another one and is tried on this one."""
        if self.split.kind != "manual":
            return self.side == HELD_OUT
        if "fitted" in self.uses:
            return False
        if self.is_random_half and "read" in self.uses:
            return True
        if "scored" in self.uses:
            return any("fitted" in part.uses for part in self._others())
        head = self.split.sides.get(HEAD)
        if self.side != TAIL or not head or not head.uses & {"fitted", "escaped"}:
            return False
        is_the_rest = head.edge == self.edge and "read" in self.uses and not self.uses & {"plotted", "counted"}
        return is_the_rest or bool(self.uses & {"predicted", "escaped"})

    @property
    def is_training(self) -> bool:
        if self.split.kind != "manual":
            return self.side == TRAINING
        return bool(self.uses & {"fitted", "escaped"}) and not self.is_held_out and self._has_held_out_sibling()

    def _has_held_out_sibling(self) -> bool:
        return any(part.is_held_out for part in self._others())


@dataclass(eq=False)
class Resampling:
    place: Place
    name: str
    input: "Rows"
    interpolates: bool = False
    bare: bool = False  # a `fit_resample` call outside any pipeline or `fit` method
    column: str | None = None  # by hand: the column that told the classes apart ("" if it has no name)
    is_a_split: Callable[[], bool] = bool  # by hand: later code may show that the rows left out became the test set
    uses: set[Use] = field(default_factory=set)


@dataclass(eq=False)
class Training:
    """A call of `fit`, on a model or a transformer."""

    place: Place
    model: "Estimator"
    rows: "Rows"


class Learned(NamedTuple):
    """Columns that a fitted transformer made. An empty set stands for any column."""

    training: Training
    columns: frozenset[Hashable] = frozenset()


class Transfer(NamedTuple):
    saved: Span
    loaded: Span


Mark: TypeAlias = Resampling | Learned | Transfer


class Rows(NamedTuple):
    sources: frozenset[Hashable]
    parts: tuple[Part, ...] = ()  # outermost split first
    marks: tuple[Mark, ...] = ()  # oldest first
    traits: frozenset[str] = frozenset()  # balanced, encoded, scaled, stacked

    def marked(self, marks: Iterable[Mark]) -> "Rows":
        merged = tuple(dict.fromkeys((*self.marks, *marks)))
        return self if len(merged) == len(self.marks) else Rows(self.sources, self.parts, merged, self.traits)

    def having(self, traits: Iterable[str]) -> "Rows":
        return Rows(self.sources, self.parts, self.marks, self.traits.union(traits))

    def lacking(self, trait: str) -> "Rows":
        return self._replace(traits=self.traits - {trait})

    def within(self, part: Part) -> "Rows":
        return self if part in self.parts else self._replace(parts=(*self.parts, part))

    def only_columns(self, kept: Iterable[Hashable]) -> "Rows":
        return self._without(
            mark for mark in self.marks if isinstance(mark, Learned) and mark.columns and mark.columns.isdisjoint(kept)
        )

    def without_columns(self, dropped: Iterable[Hashable]) -> "Rows":
        return self._without(
            mark for mark in self.marks if isinstance(mark, Learned) and mark.columns and mark.columns.issubset(dropped)
        )

    def _without(self, marks: Iterable[Mark]) -> "Rows":
        gone = set(marks)
        return self._replace(marks=tuple(mark for mark in self.marks if mark not in gone)) if gone else self

    @property
    def resamplings(self) -> list[Resampling]:
        return [mark for mark in self.marks if isinstance(mark, Resampling)]

    @property
    def trainings(self) -> list[Training]:
        return [mark.training for mark in self.marks if isinstance(mark, Learned)]

    def use(self, *uses: Use) -> None:
        for part in self.parts:
            part.uses.update(uses)
        for mark in self.marks:
            if isinstance(mark, Resampling):
                mark.uses.update(uses)

    def same_as(self, other: "Rows") -> bool:
        return self.sources == other.sources and self.parts == other.parts

    def lies_in(self, other: "Rows") -> bool:
        return self.sources <= other.sources and self.parts[: len(other.parts)] == other.parts

    def part_holding(self, other: "Rows") -> Part | None:
        """The held-out part of these rows that `other` lies in, if there is one."""
        if not other.lies_in(self):
            return None
        return next((part for part in other.parts[len(self.parts) :] if part.is_held_out), None)
