"""A script or a notebook as libcst's trees, with the place and the parent of every node."""

import ast
import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias, TypeVar

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from imbal_audit.report.finding import Location
from imbal_audit.syntax.parsing.limits import excess
from imbal_audit.syntax.sources.source import Source

Node: TypeAlias = cst.CSTNode
Expression: TypeAlias = cst.BaseExpression
Kind = TypeVar("Kind", bound=Node)

_LAYOUT = (cst.BaseParenthesizableWhitespace, cst.TrailingWhitespace, cst.EmptyLine, cst.Comma, cst.Dot)
_STATEMENTS = (cst.BaseSmallStatement, cst.BaseCompoundStatement)
# `self.rows` is parsed as one name, so that it is a variable like any other.
_OWN_ATTRIBUTE, _DOT = re.compile(r"(?<![\w.])self\.(?=[^\W\d])"), "\N{MIDDLE DOT}"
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
        for cell, start in zip(source.cells, source.starts, strict=True):
            tree = _parsed(f"{cell.code}\n", cell.number or start)
            self._placed |= {
                node: _Placed(at + start, end + start, up, size) for node, (at, end, up, size) in tree.items()
            }
            for written, code in zip(cell.written.split("\n"), cell.code.split("\n"), strict=True):
                self.unread_words |= set(_WORD.findall(written)) - set(_WORD.findall(code if tree else ""))
        self._nodes = list(self._placed)
        self._order = {node: index for index, node in enumerate(self._nodes)}
        self.words = set(_WORD.findall(source.text)) | self.unread_words

    def start(self, node: Node) -> int:
        return self._placed[node].start

    def end(self, node: Node) -> int:
        return self._placed[node].end

    def parent(self, node: Node) -> Node | None:
        return self._placed[node].parent

    def ancestors(self, node: Node) -> Iterator[Node]:
        """The innermost first."""
        while parent := self.parent(node):
            yield (node := parent)

    def holds(self, outer: Node, node: Node) -> bool:
        return self.start(outer) <= self.start(node) and self.end(node) <= self.end(outer)

    def is_before(self, node: Node, other: Node) -> bool:
        return self.end(node) <= self.start(other)

    def statement(self, node: Node) -> Node:
        return next(each for each in (node, *self.ancestors(node)) if isinstance(each, _STATEMENTS))

    def outermost(self, node: Node, apart_from: Node) -> Node:
        """The largest statement around `node` that does not hold the other."""
        around = [each for each in (node, *self.ancestors(node)) if isinstance(each, _STATEMENTS)]
        return [around[0], *(each for each in around if not self.holds(each, apart_from))][-1]

    def all(self, kind: type[Kind], inside: Node | None = None) -> list[Kind]:
        """In the order of the text, the outer before the inner."""
        first = self._order[inside] if inside else 0
        nodes = self._nodes[first : first + self._placed[inside].size] if inside else self._nodes
        return [node for node in nodes if isinstance(node, kind)]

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
        nodes = sorted(self.all(kind), key=self.end) if place.path == self.path else []
        wanted = place.cell or 0, place.end_line, place.end_column

        def end(node: Node) -> tuple[int, int, int]:
            position = self.source.position(self.end(node))
            return position.cell or 0, position.line, position.column

        ending = nodes[bisect_left(nodes, wanted, key=end) : bisect_right(nodes, wanted, key=end)]
        return next((each for each in ending if self.location(each)[2:4] >= place[2:4]), next(iter(ending), None))


@lru_cache(maxsize=1024)
def _parsed(code: str, _cell: int) -> dict[Node, _Placed]:
    """Empty if it cannot be parsed, or libcst would not give its text back. Two cells never share their nodes."""
    try:
        if excess(code):
            return {}
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code)  # it refuses the nesting on which libcst would crash
        marked = _OWN_ATTRIBUTE.sub(f"self{_DOT}", code)
        module = cst.parse_module(marked)
        is_exact = module.code == marked
        ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        lines = [0, *accumulate(len(line) + 1 for line in code.split("\n"))]

        placed: dict[Node, _Placed] = {}

        def place(parent: Node) -> None:
            for node in (child for child in parent.children if not isinstance(child, _LAYOUT)):
                start, end = (lines[each.line - 1] + each.column for each in (ranges[node].start, ranges[node].end))
                before, placed[node] = len(placed), _Placed(start, end, None if parent is module else parent, 1)
                place(node)
                if isinstance(node, cst.Name):
                    object.__setattr__(node, "value", node.value.replace(_DOT, "."))
                placed[node] = placed[node]._replace(size=len(placed) - before)

        place(module)
        return placed if is_exact else {}
    except (SyntaxError, ValueError, RecursionError, MemoryError, cst.ParserSyntaxError):
        return {}
