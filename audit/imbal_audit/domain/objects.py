"""The abstract values that stand for functions, classes, modules and libraries' objects."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple

from imbal_audit.domain.data import Data
from imbal_audit.domain.events import Choice, Measure
from imbal_audit.domain.models import Kind, Metric, ModelTrait
from imbal_audit.domain.rows import Training
from imbal_audit.domain.signatures import Parameter, Signature, signature
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import Mutable, Seq, Store, Value, constant, softened, tick
from imbal_audit.syntax.nodes import FunctionDef, Import

FunctionId = tuple[str, int]  # a path and an offset
MODEL = "<model>"  # the member in which an unknown object keeps the estimator that it turned out to be
BOUND = "<method>"  # the member in which a column or a part keeps the method of the same name, in case it is called


class Scope:
    __slots__ = ("names", "outer", "parent", "star_imports")

    def __init__(self, parent: "Scope | None" = None, names: Store | None = None) -> None:
        self.parent, self.names = parent, Store() if names is None else names
        self.names.holds_variables = True
        self.outer: Mapping[str, Scope] = {}  # from `global` and `nonlocal`
        self.star_imports: tuple[str, ...] = ()


@dataclass(eq=False, slots=True)
class Function(Value):
    node: FunctionDef
    path: str
    scope: Scope
    defaults: dict[str, Value]
    decorators: frozenset[str] = frozenset()
    owner: "Class | None" = None
    supplied: dict[str, Value] = field(default_factory=dict)  # arguments that a library's decorator passes

    @property
    def id(self) -> FunctionId:
        return self.path, self.node.start


@dataclass(eq=False, slots=True)
class Partial(Value):
    """A callable with some arguments given, such as a bound method."""

    function: Value
    arguments: tuple[Value, ...]
    keywords: Mapping[str, Value] = field(default_factory=dict)
    has_hidden_keywords: bool = False
    is_open_ended: bool = False


@dataclass(eq=False, slots=True)
class Method(Value):
    """A library object's method, to be called later."""

    owner: Value
    name: str


@dataclass(eq=False, slots=True)
class External(Value):
    """A name from outside the project, or a folder of it that has no `__init__.py`."""

    dotted: str
    importer: str = ""
    statement: Import | None = None
    members: dict[str, "External"] = field(default_factory=dict)  # that were asked for


@dataclass(eq=False, slots=True)
class Deferred(Value):
    """What an imported module binds, before it is needed. Only scopes, classes and defaults hold these."""

    resolve: Callable[[], Value]
    is_soft: bool = False


def resolved(value: Value) -> Value:
    if type(value) is not Deferred:
        return value
    return softened(value.resolve()) if value.is_soft else value.resolve()


@dataclass(eq=False, slots=True)
class Module(Value):
    path: str
    scope: Scope


@dataclass(eq=False, slots=True)
class Namespace(Value):
    """A scope's names as a dict, which is what `globals()` gives."""

    scope: Scope


@dataclass(eq=False, slots=True)
class Class(Value):
    name: str
    path: str
    members: Store
    fields: list[str]
    ancestors: list["Class"] = field(default_factory=list)  # in the project, nearest first
    library_bases: list[External] = field(default_factory=list)
    has_unknown_base: bool = False

    def find(self, name: str, after: "Class | None" = None) -> Value | None:
        lineage = [self, *self.ancestors]
        for each in lineage[lineage.index(after) + 1 :] if after in lineage else lineage:
            if found := each.members.get(name):
                return resolved(found)
        return None

    def derives_from(self, name: str) -> bool:
        return any(base.dotted.rpartition(".")[2] == name for base in self.library_bases)


@dataclass(eq=False, slots=True)
class Instance(Value):
    cls: Class
    inherited: Value  # the side of it that a library's base class provides
    attributes: Store = field(default_factory=Store)
    is_guessed: bool = False  # made by us to try its methods on, so any of them may have run before


@dataclass(eq=False, slots=True)
class Super(Value):
    instance: Instance
    after: Class


@dataclass(eq=False, slots=True)
class Handle(Value):
    """A library's object that holds no rows of its own, such as a parser or a session."""

    type: str  # as its table names it
    fields: Store = field(default_factory=Store)


class Fit(NamedTuple):
    """What an estimator has from its latest fit."""

    trainings: tuple[Training, ...] = ()  # several, if branches fitted it differently
    features: Data | None = None  # for a sampler, those that it gave back
    scores: tuple[Measure, ...] = ()  # that a search has and nobody has read
    choices: tuple[Choice, ...] = ()


class Compiled(NamedTuple):
    """What a network was told to measure."""

    place: Place
    metrics: Value
    weighs_rows: bool = False  # in all of them, if it is given weights


@dataclass(eq=False)
class Estimator(Mutable):
    """A model, transformer, sampler, pipeline, search, splitter or scorer."""

    kind: Final[Kind]
    name: Final[str]
    place: Final[Place]
    traits: Final[frozenset[ModelTrait]] = frozenset()
    type: Final[str] = ""
    signature: Final[Signature] = signature("")  # noqa: RUF009
    settings: Final[Mapping[str, Value]] = field(default_factory=dict)  # by the library's names
    steps: Final[Seq] = field(default_factory=Seq)
    metric: Final[Metric | None] = None
    compiled: Final[Compiled | None] = None
    fit: Final[Fit] = Fit()  # noqa: RUF009

    def __post_init__(self) -> None:
        self.born = tick()

    def but(self, **changes: Any) -> "Estimator":
        twin = object.__new__(Estimator)
        vars(twin).update(vars(self), **changes)
        twin.born = tick()
        return twin

    def setting(self, role: Parameter) -> Value | None:
        given = (self.settings[name] for name in self.signature.keywords.get(role, ()) if name in self.settings)
        return next((each for each in given if constant(each, 0) is not None), None)


Estimator.FIELDS = Estimator.__match_args__
