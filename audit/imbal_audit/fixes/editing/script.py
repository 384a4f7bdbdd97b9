"""A script or a notebook as libcst's trees, with the place and the parent of every node."""

import ast
import re
import warnings
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeAlias, TypeVar

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from imbal_audit.report.finding import Location
from imbal_audit.syntax.parsing.limits import excess
from imbal_audit.syntax.sources.lexing import comments
from imbal_audit.syntax.sources.source import Source

Node: TypeAlias = cst.CSTNode
Expression: TypeAlias = cst.BaseExpression
Kind = TypeVar("Kind", bound=Node)

_LAYOUT = {cst.SimpleWhitespace, cst.ParenthesizedWhitespace, cst.TrailingWhitespace, cst.EmptyLine, cst.Comma, cst.Dot}
_STATEMENTS = (cst.BaseSmallStatement, cst.BaseCompoundStatement)
# `self.rows` is parsed as one name, so that it is a variable like any other.
_OWN_ATTRIBUTE, _DOT = re.compile(r"(?<![\w.])self\.(?=[^\W\d])"), "\N{MIDDLE DOT}"
# libcst's classes are abstract, which makes `isinstance` slow.
_is_kind: Callable[[type, Any], bool] = cache(issubclass)
_WORD = re.compile(r"\w+")


class _Placed(NamedTuple):
    start: int
    end: int
    parent: Node | None
    size: int  # how many nodes it is made of


class Script:
    """Offsets are into `source.text`, where the cells follow one another."""

    def __init__(self, path: str, source: Source) -> None:
        self.path, self.source = path, source
        self._placed: dict[Node, _Placed] = {}
        self.unread_words: set[str] = set()  # in magics, and in cells that cannot be parsed
        seen = Counter[str]()
        for cell, start in zip(source.cells, source.starts, strict=True):
            read = ""
            for within, code in _statements(f"{cell.code}\n"):
                seen[code] += 1
                offset = start + within
                for node, (at, end, parent, size) in (tree := _parsed(code, seen[code])).items():
                    self._placed[node] = _Placed(at + offset, end + offset, parent, size)
                read += code if tree else "\n" * code.count("\n")
            for written, code in zip(cell.written.split("\n"), read.split("\n"), strict=False):
                if written != code:
                    self.unread_words |= set(_WORD.findall(written)) - set(_WORD.findall(code))
        self._by_kind: dict[type, list[Any]] = {}
        self._nodes: list[Any] = list(self._placed)
        self._order = {node: index for index, node in enumerate(self._nodes)}
        self._by_end: dict[type, list[Any]] = {}
        self.written_lines = [[f"{line}\n" for line in cell.written.split("\n")] for cell in source.cells]
        self.comments = {each[0].strip() for cell in source.cells for each in comments(cell.written)}
        self.words = set(_WORD.findall(source.text)) | self.unread_words

    def start(self, node: Node) -> int:
        return self._placed[node].start

    def end(self, node: Node) -> int:
        return self._placed[node].end

    def cell_at(self, offset: int) -> int:
        return bisect_right(self.source.starts, offset) - 1

    def parent(self, node: Node) -> Node | None:
        return self._placed[node].parent

    def ancestors(self, node: Node) -> Iterator[Node]:
        """The innermost first."""
        while parent := self._placed[node].parent:
            yield (node := parent)

    def is_within(self, node: Node, others: Container[Node]) -> bool:
        """Whether it is one of them, or a part of one."""
        return node in others or any(each in others for each in self.ancestors(node))

    def call_with(self, node: Node) -> Node | None:
        """The call, if the node is an argument or a method's receiver."""
        return self.parent(self.parent(node) or node)

    def holds(self, outer: Node, node: Node) -> bool:
        return self.start(outer) <= self.start(node) and self.end(node) <= self.end(outer)

    def is_before(self, node: Node, other: Node) -> bool:
        return self.end(node) <= self.start(other)

    def statement(self, node: Node) -> Node:
        while not _is_kind(type(node), _STATEMENTS) and (parent := self._placed[node].parent):
            node = parent
        return node

    def outermost(self, node: Node, apart_from: Node) -> Node:
        """The largest statement around `node` that does not hold the other."""
        around = [each for each in (node, *self.ancestors(node)) if isinstance(each, _STATEMENTS)]
        return [around[0], *(each for each in around if not self.holds(each, apart_from))][-1]

    def all(self, kind: type[Kind], inside: Node | None = None) -> list[Kind]:
        """In the order of the text, the outer before the inner."""
        if inside:
            first = self._order[inside]
            return [
                node for node in self._nodes[first : first + self._placed[inside].size] if _is_kind(type(node), kind)
            ]
        if kind not in self._by_kind:
            self._by_kind[kind] = [node for node in self._nodes if _is_kind(type(node), kind)]
        return self._by_kind[kind][:]

    def expressions(self, inside: Node | None = None) -> list[Expression]:
        return self.all(Expression, inside)  # type: ignore[type-abstract]

    def text(self, node: Node, replacing: Mapping[Any, str] | None = None) -> str:
        """As written, but for the nodes that are replaced."""
        text, kept_from = "", self.start(node)
        for inner in sorted(replacing or (), key=lambda each: (self.start(each), -self.end(each))):
            if replacing and self.holds(node, inner) and self.start(inner) >= kept_from:
                text += self.source.text[kept_from : self.start(inner)] + replacing[inner]
                kept_from = self.end(inner)
        return text + self.source.text[kept_from : self.end(node)]

    def location(self, node: Node) -> Location:
        return Location.of(self.path, self.source, self.start(node), self.end(node))

    def where(self, node: Node) -> str:
        place = self.location(node)
        return f"line {place.line}" + (f" of cell {place.cell}" if place.cell else "")

    def at(self, place: Location, kind: type[Kind]) -> Kind | None:
        """The node of this kind that ends where a finding's place does."""
        if kind not in self._by_end:
            self._by_end[kind] = sorted(self.all(kind), key=self.end)
        nodes = self._by_end[kind] if place.path == self.path else []
        wanted = place.cell or 0, place.end_line, place.end_column

        def end(node: Node) -> tuple[int, int, int]:
            position = self.source.position(self.end(node))
            return position.cell or 0, position.line, position.column

        ending = nodes[bisect_left(nodes, wanted, key=end) : bisect_right(nodes, wanted, key=end)]
        return next((each for each in ending if self.location(each)[2:4] >= place[2:4]), next(iter(ending), None))


def _statements(code: str) -> list[tuple[int, str]]:
    """Those of the top level, with their offsets, so that after an edit only what it touched is parsed again."""
    try:
        with warnings.catch_warnings(action="ignore"):
            body = [] if excess(code) else ast.parse(code).body  # it refuses the nesting on which libcst would crash
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        body = []
    lines = _line_starts(code)
    ends = [lines[one.end_lineno or 0] for one, following in pairwise(body) if one.end_lineno != following.lineno]
    return (
        [(start, code[start:end]) for start, end in pairwise([0, *ends, len(code)])]
        if body
        else [(0, "\n" * code.count("\n"))]
    )


def _line_starts(code: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in code.split("\n"))]


@lru_cache(maxsize=16384)
def _parsed(code: str, _repeat: int) -> dict[Node, _Placed]:
    """Empty if libcst cannot parse it, or misplaces a name. Two statements of a file never share their nodes."""
    marked, lines, placed = _OWN_ATTRIBUTE.sub(f"self{_DOT}", code), _line_starts(code), dict[Node, _Placed]()

    def place(parent: Node) -> None:
        for node in sorted(_children(parent), key=lambda each: (ranges[each].start.line, ranges[each].start.column)):
            start, end = (lines[each.line - 1] + each.column for each in (ranges[node].start, ranges[node].end))
            before, placed[node] = len(placed), _Placed(start, end, None, 0)
            place(node)
            placed[node] = _Placed(start, end, None if parent is module else parent, len(placed) - before)
            if isinstance(node, cst.Name):
                if marked[start:end] != node.value:
                    raise ValueError(node.value)
                object.__setattr__(node, "value", code[start:end])

    try:
        module = cst.parse_module(marked)
        ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        place(module)
    except (ValueError, RecursionError, cst.ParserSyntaxError):
        return {}
    return placed


def _children(node: Node) -> Iterator[Node]:
    """Several times faster than libcst's own."""
    for field in node.__dataclass_fields__:
        value = getattr(node, field, None)
        for child in value if isinstance(value, tuple | list) else (value,):
            if _is_kind(type(child), cst.CSTNode) and type(child) not in _LAYOUT:
                yield child
