"""The value that stands for an array, a frame, a number or something unknown: a few immutable facets."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import reduce
from operator import attrgetter
from typing import Any, Final, Literal, NamedTuple, TypeAlias, TypeVar

from imbal_audit.domain.events import PREDICTED, Choice, Measure, Operand, Prediction, Role
from imbal_audit.domain.rows import Mark, Resampling, Rows, Statistic, new_sources
from imbal_audit.domain.trace import Condition, Place
from imbal_audit.domain.values import CONTAINERS, Mutable, Store, Value, leaves, tick

Item = TypeVar("Item")
Trait: TypeAlias = Literal[
    "table",
    "bare",  # an array without names for its columns, so that a key picks rows
    "batches",  # a loop over it sees batches of rows
    "target",  # the labels, as a sampler or a split returned them
    "random",  # random numbers, or positions of rows in an order that we do not know
    "counter",  # counts up from zero
    "varying",  # takes many values, as a loop's variable does
    "swept",  # scores cut at a threshold that varies
    "by class",  # a value for each row that depends on its group alone
    "called",  # what an unknown object gave when it was called, as a network would be
    "perturbed",  # flipped, turned or given noise, as augmented rows are
    "running",  # over the rows up to each
    "lagged",  # moved to other rows
    "listed",  # gathered in a list, turn by turn
    "log",  # of a network's training, with a series for each score
    "by epoch",  # such a series, on the rows that were watched
    "window",  # one of many overlapping slices
    "mixed",  # with another column, so it is no longer the one whose name it bears
    "gaps",  # tells where values are missing
    "renumbered",  # the labels of rows, after they were counted anew from zero
    "weighted",  # a bundle whose weights may undo a sampling
    "one of each group",  # labels of rows
    "trade-off",  # a score that weighs false alarms against something else, as a cost does
    "transposed",
    "positives first",  # a confusion matrix
    "set",  # so that a difference takes rows out
    "inverted",  # a score of which less is better, such as an error rate
    "rescaled",  # scores that rounding no longer turns into labels
]
CONTAGIOUS: frozenset[Trait] = frozenset(["varying", "swept"])  # true of a result if true of any input
_KEPT_BY_NUMBERS: frozenset[Trait] = frozenset(["varying", "trade-off"])


EACH_VALUE = "<each value>"  # that a table of shares has one for
EACH_COUNT = "<each count>"  # the same for a table of counts
_NO_TRAITS: frozenset[Any] = frozenset()


def newest(items: Iterable[Item]) -> tuple[Item, ...]:
    """Without repeats, and few enough that a long sum stays linear."""
    return tuple(dict.fromkeys(items))[-16:]


class ColumnRange(NamedTuple):
    """Adjacent columns of a table, counted as a slice counts them."""

    within: tuple["Data", "Layout"]  # that very table, as it was then
    start: int
    stop: int | None

    @classmethod
    def of_one(cls, within: tuple["Data", "Layout"], position: int) -> "ColumnRange":
        return cls(within, position, position + 1 or None)

    def include(self, one: "ColumnRange") -> bool:
        """That column and others, however wide the table is."""
        if one != self.of_one(self.within, one.start) or self == self.of_one(self.within, self.start):
            return False
        if one.start < 0:
            return self.stop is None and (one.start == -1 or self.start <= one.start)
        return 0 <= self.start <= one.start and (self.stop is None or one.start < max(self.stop, 1))


class Layout(NamedTuple):
    """The container and its columns."""

    type: str = ""  # as a library's table names it
    column: str = ""  # if it is one column
    made_from: Mapping[Hashable, str] = {}  # for a column that was computed from another, that one
    recoded: frozenset[Hashable] = frozenset()  # those among them that nothing else went into
    special: Mapping[Hashable, "Data"] = {}  # the columns that hold more than plain rows, such as predictions
    kept: frozenset[Hashable] | None = None  # if it has only these columns
    dropped: frozenset[Hashable] | None = frozenset()  # None if we do not know which
    positions: ColumnRange | None = None  # by which it was taken; true for as long as no column is dropped

    @property
    def source_column(self) -> str:
        """The one that this column was made from, or else itself."""
        return self.made_from.get(self.column) or self.column

    def holds(self, column: str) -> bool:
        """Certainly, if its source has such a column."""
        return self.dropped is not None and column not in self.dropped and (self.kept is None or column in self.kept)

    def holds_by_position(self, column: "Layout") -> bool:
        mine, theirs = (each.positions if each.dropped == each.kept == frozenset() else None for each in (self, column))
        return bool(mine and theirs and mine.include(theirs))

    def with_made(self, names: frozenset[Hashable], source: str, is_recoded: bool) -> "Layout":
        """A column that is made from itself, as by a change of type, is still what it was made from."""
        new = names - {source} if is_recoded and source in self.made_from else names
        made_from = {**self.made_from, **dict.fromkeys(new, source)}
        recoded = self.recoded | new if is_recoded else self.recoded - names
        return self._replace(made_from=made_from, recoded=recoded, positions=self.positions if names else None)

    def without(self, names: frozenset[Hashable]) -> "Layout":
        """No names stand for some that we do not know."""
        return self._replace(dropped=self.dropped | names if names and self.dropped is not None else None)

    def join(self, peers: Sequence["Layout"]) -> "Layout":
        columns: dict[Hashable, dict[Data, None]] = {}
        for name, column in (item for each in peers for item in each.special.items()):
            columns.setdefault(name, {})[column] = None
        return self._replace(
            made_from={name: source for each in peers for name, source in each.made_from.items()},
            special={name: join_data([*each]) for name, each in columns.items()},
            dropped=self.dropped if len({(each.kept, each.dropped) for each in peers}) == 1 else None,
            positions=self.positions if all(each.positions == self.positions for each in peers) else None,
        )


class Origin(NamedTuple):
    """What it was computed from, beside rows."""

    prediction: Prediction | None = None
    measures: tuple[Measure, ...] = ()
    choices: tuple[Choice, ...] = ()
    setting: str = ""  # the attribute or key under which an unknown object held it
    labels_on_a_path: Prediction | None = None  # for scores that are hard predictions after another branch
    statistic: Statistic | None = None

    def join(self, peers: Sequence["Origin"]) -> "Origin":
        measures = newest(measure for each in peers for measure in each.measures)
        choices = newest(choice for each in peers for choice in each.choices)
        labels = next((each.labels_on_a_path for each in peers if each.labels_on_a_path), None)
        statistics = [each.statistic for each in peers if each.statistic]
        statistic = reduce(Statistic.beside, statistics) if statistics else None
        return Origin(self.prediction, measures, choices, self.setting, labels, statistic)


class Stratum(NamedTuple):
    """The rows are those with one value in a column, or the mask picks those."""

    column: str | None = None  # "" if it has no name
    value: Hashable = None
    thinned: Resampling | None = None  # sampled or repeated: resampling, as soon as they join the others
    share: Hashable = None  # of the stratum that `thinned` kept
    is_spared: bool = False  # by a branch that does not thin it
    is_synthetic: bool = False  # moved by random amounts
    is_one_of_several: bool = False  # branches gave rows of different classes

    @property
    def opposite(self) -> "Stratum":
        """Of two classes."""
        return self._replace(value=int(not self.value)) if self.value in (0, 1) else self

    def join(self, peers: Sequence["Stratum"]) -> "Stratum":
        thinned = next((each.thinned for each in peers if each.thinned), None)
        is_spared = bool(thinned) and any(each.is_spared or not each.thinned for each in peers)
        return self._replace(
            thinned=thinned, is_spared=is_spared, is_one_of_several=any(each.value != self.value for each in peers)
        )


class Comparison(NamedTuple):
    """The one that made a mask or hard predictions."""

    place: Place | None = None
    complement_of: "Data | None" = None  # `~mask`
    key: Hashable = None  # equal for two masks that test the same
    is_to_a_literal: bool = False
    equated: str = ""  # the column that it tests for equality, if that is not made from another
    implies: tuple[Condition, ...] = ()  # for `a == 1 and b`, the tests of equality that hold if it does
    is_blind: bool = False  # it tests bounds or gaps, whereas a value or a list may name the rows of a split
    bound: Hashable = None  # that scores, or a number, were compared with


class Quantity(NamedTuple):
    """What a number means."""

    counted: Rows | None = None
    share: Hashable = None  # of the count
    of_value: Hashable = None  # that the counted rows, or those that a summed mask picks, have in their column
    step: Hashable = None  # by which a loop's number grows, or the one that was compared
    offset: Hashable = None  # that was added to it, or taken from it
    # Along a precision-recall curve, in its order. "reached" is `recall >= target`, "reached at" the places where so.
    curve: Literal["precision", "recall", "reached", "reached at", "false alarms"] | None = None

    def join(self, peers: Sequence["Quantity"]) -> "Quantity":
        curves = {each.curve for each in peers} - {None}
        return self._replace(curve=curves.pop() if len(curves) == 1 else None)


Facet = TypeVar("Facet", Rows, Layout, Origin, Stratum, Quantity)
PLAIN_LAYOUT, NO_ORIGIN, ALL_STRATA, NO_COMPARISON, NO_QUANTITY = (
    Layout(),
    Origin(),
    Stratum(),
    Comparison(),
    Quantity(),
)


class Data(Mutable):
    FIELDS = ("rows", "role", "traits", "layout", "origin", "stratum", "comparison", "quantity", "condition")
    __slots__ = (*FIELDS, "_members")

    def __init__(
        self,
        rows: Rows | None = None,
        role: Role = "rows",
        traits: Iterable[Trait] = frozenset(),
        layout: Layout = PLAIN_LAYOUT,
        origin: Origin = NO_ORIGIN,
        stratum: Stratum = ALL_STRATA,
        comparison: Comparison = NO_COMPARISON,
        quantity: Quantity = NO_QUANTITY,
        condition: Condition | None = None,  # that it is the truth of; a value made from it no longer is
    ) -> None:
        self.born = tick()
        self.rows: Final = rows or tuple.__new__(Rows, (frozenset((self.born,)), (), (), _NO_TRAITS))
        self.role: Final = role
        self.traits: Final = frozenset(traits)
        self.layout: Final = layout
        self.origin: Final = origin
        self.stratum: Final = stratum
        self.comparison: Final = comparison
        self.quantity: Final = quantity
        self.condition: Final = condition
        self._members: Store | None = None

    def but(
        self,
        rows: Rows | None = None,
        role: Role | None = None,
        traits: frozenset[Trait] | None = None,
        layout: Layout | None = None,
        origin: Origin | None = None,
        stratum: Stratum | None = None,
        comparison: Comparison | None = None,
        quantity: Quantity | None = None,
        condition: Condition | None = None,
    ) -> "Data":
        return Data(
            rows or self.rows,
            role or self.role,
            self.traits if traits is None else traits,
            layout or self.layout,
            origin or self.origin,
            stratum or self.stratum,
            comparison or self.comparison,
            quantity or self.quantity,
            condition,
        )

    def version(self) -> "Data":
        return self.but(condition=self.condition)

    def having(self, *traits: Trait) -> "Data":
        return self.but(traits=self.traits.union(traits))

    def lacking(self, *traits: Trait) -> "Data":
        return self.but(traits=self.traits.difference(traits))

    def marked(self, marks: Iterable[Mark]) -> "Data":
        return self.but(self.rows.marked(marks))

    def named(self, column: str) -> "Data":
        return self.but(layout=self.layout._replace(column=column))

    def as_column(self) -> "Data":
        """A column holds no columns, so no table holds itself."""
        return self.but(layout=PLAIN_LAYOUT._replace(column=self.layout.column))

    def as_mask(self) -> "Data":
        """A column of booleans, or of zeros and ones, picks one of its two classes."""
        return self.but(role="mask").of_stratum(self.layout.column)

    def with_some_columns(self) -> "Data":
        return self.but(layout=self.layout._replace(column="", dropped=None))

    def of_stratum(self, column: str | None) -> "Data":
        return self.but(stratum=self.stratum._replace(column=column))

    def of_true_class(self, value: Hashable) -> "Data":
        """A row of a confusion matrix. Its entries are of the same class."""
        value = int(not value) if "positives first" in self.traits else value
        return self.but(quantity=Quantity(of_value=value) if self.quantity.of_value is None else None)

    def chosen_by(self, choices: Iterable[Choice]) -> "Data":
        choices = (*self.origin.choices, *choices)
        return self.but(origin=self.origin._replace(choices=newest(choices)) if choices else None)

    @property
    def members(self) -> Store:
        """What was read from or set on this very object, so that `args.final` is the same value each time."""
        if self._members is None:
            self._members = Store()
            self._members.born = self.born
        return self._members

    def member(self, key: Hashable) -> Value | None:
        return self._members.get(key) if self._members else None

    @property
    def is_predicted(self) -> bool:
        return self.role in PREDICTED

    @property
    def is_stratum(self) -> bool:
        return self.stratum.column is not None

    @property
    def deciding_column(self) -> str | None:
        """The one that each row's value was computed from. It is "" for a mask of a column with no name."""
        return self.stratum.column if self.role == "mask" else self.layout.column or None

    @property
    def is_known(self) -> bool:
        """Certainly an array or a frame, rather than an object that may hold several."""
        rows = self.rows
        return bool(
            "table" in self.traits or rows.parts or rows.marks or self.role != "rows" or "balanced" in rows.traits
        )

    @property
    def may_be_a_column(self) -> bool:
        return self.role == "rows" and not self.origin.setting and "random" not in self.traits

    @property
    def counts_false_alarms(self) -> bool:
        """Or their opposite, as a number or as a rate."""
        return self.quantity.curve == "false alarms" or (self.quantity.of_value == 0 and bool(self.origin.measures))

    @property
    def is_a_confusion_matrix(self) -> bool:
        metrics = [each.metric for each in self.origin.measures]
        is_one = self.role == "number" and not (self.layout.special or self.origin.choices or "listed" in self.traits)
        return is_one and bool(metrics) and all(each and each.is_a_count for each in metrics)

    @property
    def ranks_columns(self) -> bool:
        """Or may: it comes from a statistic, or from what a model learned."""
        return bool(self.origin.statistic or (self.role == "number" and self.rows.marks and self.rows.trainings))

    @property
    def weight(self) -> tuple[bool, ...]:
        """How much is known of it, to choose the value that speaks for several."""
        rows, is_array = self.rows, self.role != "number" or bool(self.quantity.curve)
        return is_array, bool(self.origin.prediction), bool(rows.parts), bool(rows.marks), self.is_known

    def as_operand(self) -> Operand:
        prediction, _, choices, _, labels, _ = self.origin
        is_swept = "swept" in self.traits
        is_a_piece = "varying" in self.traits or bool(self.layout.column)
        return Operand(
            self.rows,
            self.role,
            self.is_known,
            prediction,
            self.comparison.place,
            choices,
            is_swept,
            labels,
            is_a_piece,
            self.layout.source_column,
        )


def leader_of(data: Iterable[Data]) -> Data:
    return max(data, key=attrgetter("weight"))


def _joined(facet: Facet, peers: list[Facet]) -> Facet:
    return facet if peers.count(facet) == len(peers) else facet.join(peers)


def join_data(data: Sequence[Data]) -> Data:
    if len(data) == 1:
        return data[0]
    leader = leader_of([each for each in data if each.role == "scores"] or data)
    peers = [each for each in data if each.is_known and (each.role == "number") == (leader.role == "number")] or [
        leader
    ]
    roles = {each.role for each in data} - {"number"} or {leader.role}
    hard = [Origin(labels_on_a_path=each.origin.prediction) for each in data if each.role == "labels"]
    return leader.but(
        _joined(leader.rows, [each.rows for each in peers]),
        leader.role if len(roles) == 1 else "scores" if "scores" in roles else "rows",
        leader.traits.union(*(each.traits & CONTAGIOUS for each in data)),
        _joined(leader.layout, [each.layout for each in peers]),
        _joined(leader.origin, [*(each.origin for each in data), *hard * ("scores" in roles)]),
        _joined(leader.stratum, [each.stratum for each in data]),
        quantity=_joined(leader.quantity, [each.quantity for each in data]),
    )


def number(*inputs: Value, traits: Iterable[Trait] = frozenset()) -> Data:
    """A value without rows that remembers the scores and choices behind its inputs."""
    rows, origin = None, NO_ORIGIN
    for each in inputs:
        if type(each) is Data:
            if each.traits:
                traits = (*traits, *each.traits & _KEPT_BY_NUMBERS)
            if each.origin.measures or each.origin.choices or each.origin.statistic:
                origin = origin.join((origin, each.origin))
            if each.role == "number" and each.rows.marks:
                rows = (rows or Rows(new_sources())).marked(each.rows.marks)  # columns that a selector chose
    return Data(rows, "number", traits, PLAIN_LAYOUT, origin)


def varying() -> Data:
    return Data(None, "number", ("varying",))


def setting(name: str) -> Data:
    return Data(origin=Origin(setting=name))


def data_in(*values: Value) -> list[Data]:
    found = []
    for value in values:
        if type(value) is Data:
            found.append(value)
        elif type(value) in CONTAINERS:
            return [leaf for leaf in leaves(*values) if type(leaf) is Data]
    return found


def as_data(value: Value | None) -> Data:
    """The value as an array would hold it."""
    if type(value) is Data:
        return value
    data = data_in(value) if value else []
    return join_data(data) if data else Data()
