"""The abstract values that the interpreter computes with."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal, TypeAlias

from imbal_audit.flow.rows import Condition, Place, Resampling, Rows, Training
from imbal_audit.flow.trace import Measure, Pick, Prediction
from imbal_audit.syntax.ir import Node

clock = count()


class Store(dict[Any, Any]):
    """State that a branch may change. Write to it through `State.put`, so that the change can be undone."""

    __slots__ = ("born",)

    def __init__(self, items: Any = ()) -> None:
        super().__init__(items)
        self.born = next(clock)


class Value:
    __slots__ = ()


@dataclass(eq=False, slots=True)
class Const(Value):
    value: Any
    soft: bool = False  # a default or a setting: good enough to name a file, not to rule out a branch

    def softened(self) -> "Const":
        return Const(self.value, soft=True)


NONE = Const(None)
NEVER = Const(None)  # what `sys.exit()` returns

Role: TypeAlias = Literal[
    "rows",  # features, true labels, positions of rows, or anything unknown
    "number",  # holds no rows: a count, a mean, a name, a list of columns
    "scores",
    "labels",  # hard predictions
    "output",  # what an unknown model's `predict` gave
    "hits",  # predictions compared with the truth
    "mask",
    "groups",
    "precision",
    "recall",  # of a precision-recall curve, in the curve's order
    "reached",  # recall >= target
    "reached-at",  # the positions or thresholds where it is
]


class Data(Value):
    """An array, a frame, a number or something unknown. Defaults live on the class, which keeps copies cheap."""

    role: Role = "rows"
    is_table: bool = False
    by_position: bool = False  # `.iloc` or `.loc`
    key: str = ""  # the attribute or key under which an unknown object held it
    column: str = ""
    made_from: Mapping[Hashable, str] = {}  # for a column that was computed from another, that one
    is_random: bool = False  # random numbers, or positions of rows in an order that we do not know
    is_by_class: bool = False  # a value for each row that depends on its group alone
    is_target: bool = False  # the labels, as a sampler or a split returned them
    is_counter: bool = False  # counts up from zero
    may_be_scores: bool = False  # what an unknown object gave when called, as a network would be
    is_synthetic: bool = False  # rows of one class, moved by random amounts
    complement_of: "Data | None" = None  # `~mask`
    columns: Mapping[Hashable, "Data"] = {}  # those that hold something special, such as predictions
    prediction: Prediction | None = None
    measures: tuple[Measure, ...] = ()  # that this number was computed from
    picks: tuple[Pick, ...] = ()
    varying: bool = False  # takes many values, as a loop's variable does
    swept: bool = False  # scores cut at a threshold that varies
    of_class: str | None = None  # rows chosen by the value of this column ("" if it has no name)
    thinned: Resampling | None = None  # one class, sampled: resampling as soon as it joins the others
    share: Hashable = None  # of its class that `thinned` kept, or of `counted` that a number is
    counted: Rows | None = None
    condition: Condition | None = None
    equals: Hashable = None  # what a mask, or the count of one, compared its column with
    place: Place | None = None  # of the comparison that made it

    def __init__(self, rows: Rows | None = None, **fields: Any) -> None:
        self.rows = rows or Rows(frozenset((next(clock),)))
        if fields:
            self.__dict__.update(fields)

    def but(self, **changes: Any) -> "Data":
        copy = Data.__new__(Data)
        copy.__dict__ = {**self.__dict__, "_members": None, "by_position": False, **changes}
        return copy

    @property
    def members(self) -> dict[Hashable, Any]:
        """What was read from or set on this very object, so that `args.final` is the same value each time."""
        if self.__dict__.get("_members") is None:
            self._members: dict[Hashable, Any] = {}
        return self._members

    @property
    def is_predicted(self) -> bool:
        return self.role in ("scores", "labels", "output")

    @property
    def is_known(self) -> bool:
        """Certainly an array or a frame, rather than an object that may hold several."""
        rows = self.rows
        return bool(self.is_table or rows.parts or rows.marks or self.role != "rows" or "balanced" in rows.traits)


def number(*inputs: Value, **fields: Any) -> Data:
    """A value without rows that remembers the scores and picks behind its inputs."""
    result = Data(role="number", **fields)
    for each in inputs:
        if type(each) is not Data:
            continue
        if each.varying:
            result.varying = True
        if each.measures:
            result.measures = newest(result.measures + each.measures)
        if each.picks:
            result.picks = newest(result.picks + each.picks)
        if each.role == "number" and each.rows.marks:
            result.rows = result.rows.marked(each.rows.marks)  # columns that a selector chose
    return result


def newest(items: Iterable[Any]) -> tuple[Any, ...]:
    """Without repeats, and few enough that a long sum stays linear."""
    return tuple(dict.fromkeys(items))[-16:]


class Seq(Value):
    """A list, tuple or set. Unless it is exact, one item may stand for many."""

    __slots__ = ("is_exact", "is_tuple", "store")

    def __init__(self, items: Iterable[Value] = (), is_tuple: bool = False, is_exact: bool = False) -> None:
        self.is_exact = is_exact  # written out item by item, and not changed since
        self.is_tuple = is_tuple  # written as one, so `X[a, b]` has two axes
        self.store = Store({"items": tuple(items)})

    @property
    def items(self) -> tuple[Value, ...]:
        items: tuple[Value, ...] = self.store["items"]
        return items


@dataclass(eq=False, slots=True)
class Dict(Value):
    """Keyed by a constant's value, or by the unknown value itself. Also serves as a namespace of settings."""

    entries: Store = field(default_factory=Store)
    is_parser: bool = False
    is_exact: bool = False  # written out, so that a key which we do not see is not there
    default: Value | None = None  # makes missing values


@dataclass(eq=False, slots=True)
class Slice(Value):
    lower: Value | None
    upper: Value | None
    step: Value | None


@dataclass(eq=False, slots=True)
class Either(Value):
    options: tuple[Value, ...]


@dataclass(eq=False, slots=True)
class Scope:
    parent: "Scope | None" = None
    names: Store = field(default_factory=Store)
    outer: dict[str, "Scope"] = field(default_factory=dict)  # from `global` and `nonlocal`
    star_imports: list[str] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Function(Value):
    node: Node
    path: str
    scope: Scope
    defaults: dict[str, Value]
    decorators: frozenset[str] = frozenset()
    owner: "Class | None" = None
    declared: dict[str, Value] = field(default_factory=dict)  # arguments that a library's decorator supplies


@dataclass(eq=False, slots=True)
class Partial(Value):
    """A callable with some arguments given, such as a bound method."""

    function: Value
    arguments: tuple[Value, ...]
    keywords: Mapping[str, Value] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Method(Value):
    """A library object's method, to be called later."""

    owner: Value
    name: str


@dataclass(eq=False, slots=True)
class Class(Value):
    name: str
    path: str
    members: Store
    fields: list[str]
    lineage: list["Class"] = field(default_factory=list)  # itself, then its ancestors in the project
    library_bases: list["External"] = field(default_factory=list)

    def find(self, name: str, after: "Class | None" = None) -> Value | None:
        start = self.lineage.index(after) + 1 if after in self.lineage else 0
        return next((each.members[name] for each in self.lineage[start:] if name in each.members), None)


@dataclass(eq=False, slots=True)
class Instance(Value):
    cls: Class
    attributes: Store = field(default_factory=Store)
    inherited: Value = field(default_factory=Data)  # the side of it that a library's base class provides
    is_guessed: bool = False  # made by us to try its methods on, so any of them may have run before


@dataclass(eq=False, slots=True)
class Super(Value):
    instance: Instance
    after: Class


@dataclass(eq=False, slots=True)
class Module(Value):
    path: str
    scope: Scope


@dataclass(eq=False, slots=True)
class External(Value):
    """A name from outside the project, or a folder of it that has no `__init__.py`."""

    dotted: str
    importer: str = ""
    statement: Node | None = None  # that imported it


@dataclass(eq=False, slots=True)
class File(Value):
    path: Value
    objects: int = 0  # pickled to it or from it so far


@dataclass(eq=False)
class Estimator(Value):
    """A model, transformer, sampler, pipeline, search, splitter or scorer."""

    kind: str
    name: str
    place: Place
    traits: frozenset[str] = frozenset()
    settings: dict[str, Value] = field(default_factory=dict)
    contents: Seq = field(default_factory=Seq)  # the positional arguments; a pipeline's steps
    state: Store = field(default_factory=Store)
    compiled_at: Place | None = None

    @property
    def trainings(self) -> tuple[Training, ...]:
        """Its latest fit; several, if branches fitted it differently."""
        trainings: frozenset[Training] = self.state.get("trainings", frozenset())
        return tuple(sorted(trainings, key=lambda training: training.place.span))


_CONTAINERS = (Seq, Dict, Either)
_CONTAINER_TYPES = frozenset(_CONTAINERS)


def options(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Either) else (value,)


def constant(value: Value | None, default: Any = None) -> Any:
    return value.value if isinstance(value, Const) else default


def leaves(*values: Value) -> Iterable[Value]:
    """Everything in these values, through containers and alternatives."""
    return values if _CONTAINER_TYPES.isdisjoint(map(type, values)) else _nested_leaves(values)


def _nested_leaves(values: tuple[Value, ...]) -> Iterator[Value]:
    pending, seen = list(values[::-1]), set()
    while pending:
        value = pending.pop()
        if not isinstance(value, _CONTAINERS):
            yield value
        elif value not in seen:
            seen.add(value)
            if isinstance(value, Dict):
                pending += reversed(value.entries.values())
            else:
                pending += reversed(value.items if isinstance(value, Seq) else value.options)


def data_in(*values: Value) -> list[Data]:
    found = []
    for value in values:
        if type(value) is Data:
            found.append(value)
        elif type(value) in _CONTAINERS:
            return [leaf for leaf in leaves(*values) if type(leaf) is Data]
    return found


def mapped(value: Value, change: Callable[[Value], Value], copies: dict[Value, Value] | None = None) -> Value:
    """A copy of the containers with each leaf changed. `copies` keeps shared and circular ones so."""
    copies = {} if copies is None else copies
    if value in copies:
        return copies[value]
    if isinstance(value, Seq):
        sequence = copies[value] = Seq(is_tuple=value.is_tuple)
        sequence.store["items"] = tuple(mapped(item, change, copies) for item in value.items)
        return sequence
    if isinstance(value, Dict):
        mapping = copies[value] = Dict()
        mapping.entries.update([(key, mapped(item, change, copies)) for key, item in value.entries.items()])
        return mapping
    return change(value)
