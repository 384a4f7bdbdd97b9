"""The small form of Python that the interpreter reads.

`start` and `end` are character offsets into the text that was lowered. An expression's own brackets are outside its
span; an argument's are inside.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias, TypeVar, dataclass_transform

Node = TypeVar("Node")


@dataclass_transform(eq_default=False, frozen_default=True)
def _node(cls: type[Node]) -> type[Node]:
    """Quicker to build and to read than a named tuple. Only the type checker keeps it frozen, since that is free."""
    return dataclass(cls, eq=False, repr=False, slots=True)


class Spanned(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


@_node
class Constant:
    value: str | float | None
    start: int
    end: int


@_node
class Opaque:
    """Syntax that says nothing about rows."""

    start: int
    end: int


@_node
class Name:
    name: str
    start: int
    end: int


@_node
class Attribute:
    owner: "Expression"
    name: str
    start: int
    end: int


@_node
class Subscript:
    owner: "Expression"
    key: "Expression"
    start: int
    end: int


@_node
class Bounds:
    """`lower:upper:step`."""

    parts: "tuple[Expression | None, ...]"
    start: int
    end: int


@_node
class Argument:
    keyword: str  # a name, "*", "**", or empty
    value: "Expression"
    start: int
    end: int


@_node
class CallSite:
    function: "Expression"
    arguments: Sequence[Argument]
    start: int
    end: int


@_node
class Starred:
    value: "Expression"
    start: int
    end: int


@_node
class Display:
    """A tuple, list or set."""

    items: "Sequence[Expression]"
    is_tuple: bool
    start: int
    end: int


@_node
class DictDisplay:
    pairs: "Sequence[tuple[Expression | None, Expression]]"  # no key for `**`
    start: int
    end: int


@_node
class Template:
    """An f-string, or strings side by side."""

    parts: "Sequence[Expression]"
    start: int
    end: int


@_node
class Walrus:
    name: str
    value: "Expression"
    start: int
    end: int


@_node
class Yield:
    value: "Expression"  # starred for `yield from`
    start: int
    end: int


@_node
class Unary:
    operator: str  # as libcst names it, here and below
    value: "Expression"
    start: int
    end: int


@_node
class Binary:
    operator: str
    left: "Expression"
    right: "Expression"
    start: int
    end: int


@_node
class Logic(Binary):
    """`and`, `or`."""


@_node
class Compare(Binary):
    """One link of a comparison."""


@_node
class Ternary:
    test: "Expression"
    then: "Expression"
    otherwise: "Expression"
    start: int
    end: int


@_node
class Clause:
    target: "Expression"
    source: "Expression"
    tests: "Sequence[Expression]"


@_node
class Comprehension:
    key: "Expression | None"
    value: "Expression"
    clauses: Sequence[Clause]
    start: int
    end: int


@_node
class Formal:
    """A function's parameter."""

    name: str
    kind: Literal["plain", "*", "keyword", "**"]
    default: "Expression | None"
    annotation: "Expression | None"


@_node
class FunctionDef:
    """A lambda too, which is an expression."""

    name: str
    parameters: Sequence[Formal]
    body: "Program"
    decorators: "Sequence[Expression]"
    mentions: frozenset[str]  # the names and attributes that it uses
    start: int
    end: int


@_node
class ClassDef:
    name: str
    bases: "Sequence[Expression]"
    keywords: "Sequence[tuple[str, Expression]]"
    body: "Program"
    decorators: "Sequence[Expression]"
    mentions: frozenset[str]
    start: int
    end: int


@_node
class Do:
    value: "Expression"
    start: int
    end: int


@_node
class Assign:
    targets: "Sequence[Expression]"
    value: "Expression | None"  # none for a bare annotation
    is_annotated: bool
    start: int
    end: int


@_node
class Update(Binary):
    """`left += right`."""


@_node
class Return:
    value: "Expression"
    start: int
    end: int


@_node
class Jump:
    kind: Literal["break", "continue", "raise"]
    start: int
    end: int


@_node
class If:
    arms: "Sequence[tuple[Expression, Program]]"
    otherwise: "Program"
    start: int
    end: int


@_node
class Loop:
    target: "Expression | None"  # none for `while`, whose test is the source
    source: "Expression"
    body: "Program"
    otherwise: "Program"
    start: int
    end: int


@_node
class With:
    items: "Sequence[tuple[Expression, Expression | None]]"
    body: "Program"
    start: int
    end: int


@_node
class Try:
    body: "Program"
    handlers: "Sequence[Program]"
    cleanup: "Program"
    start: int
    end: int


@_node
class Outer:
    """`global` or `nonlocal`."""

    names: Sequence[str]
    is_global: bool
    start: int
    end: int


@_node
class Import:
    module: Name | None  # after `from`
    level: int
    names: Sequence[tuple[str, str | None]]  # each with its alias; none for `*`
    separator: str  # what would part a new statement before this one from it
    start: int
    end: int


Atom: TypeAlias = Constant | Opaque | Name | Attribute | Subscript | CallSite | Display | DictDisplay | Template
Expression: TypeAlias = (
    Atom | Bounds | Starred | Walrus | Yield | Unary | Binary | Ternary | Comprehension | FunctionDef
)
Statement: TypeAlias = (
    Do | Assign | Update | Return | Jump | If | Loop | With | Try | FunctionDef | ClassDef | Outer | Import
)
Program: TypeAlias = Sequence[Statement]


def statements_in(body: Program) -> Iterator[Statement]:
    """With those of its blocks, but not those of its functions and classes."""
    for statement in body:
        yield statement
        if type(statement) is If:
            blocks = [*(block for _, block in statement.arms), statement.otherwise]
        elif type(statement) is Try:
            blocks = [statement.body, *statement.handlers, statement.cleanup]
        elif type(statement) is Loop:
            blocks = [statement.body, statement.otherwise]
        else:
            blocks = [statement.body] if type(statement) is With else []
        for block in blocks:
            yield from statements_in(block)
