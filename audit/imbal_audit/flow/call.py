"""One call, with its arguments worked out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from imbal_audit.faults import Span
from imbal_audit.flow.join import as_data
from imbal_audit.flow.rows import Place
from imbal_audit.flow.values import Const, Data, External, Value
from imbal_audit.syntax.ir import Node

_FIRST_ARRAY = ("a", "arr", "ary")  # as NumPy's functions name it


@dataclass(slots=True)
class Call:
    place: Place
    arguments: Sequence[Value] = ()
    keywords: dict[str, Value] = field(default_factory=dict)
    node: Node | None = None  # None when the arguments are not those written at `place`
    has_hidden_keywords: bool = False  # `**options` of unknown content
    has_rivals: bool = False  # the callee is one of several that branches may have chosen
    name: str = ""
    traits: frozenset[str] = frozenset()  # from the library's table
    callee: External | None = None
    is_method: bool = False  # the first argument is the object

    def get(self, position: int | None, *names: str) -> Value | None:
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
        return self.arguments[position] if position is not None and position < len(self.arguments) else None

    def given(self, position: int | None, *names: str) -> Value | None:
        """Like `get`, but an explicit None counts as absent."""
        value = self.get(position, *names)
        return None if isinstance(value, Const) and value.value is None and not value.soft else value

    def data(self, position: int | None, *names: str) -> Data:
        return as_data(self.get(position, *names, *_FIRST_ARRAY * (position == 0 and not self.is_method)))

    @property
    def first(self) -> Value:
        """The first argument, whatever its keyword."""
        return self.arguments[0] if self.arguments else next(iter(self.keywords.values()), None) or Data()

    @property
    def values(self) -> list[Value]:
        return [*self.arguments, *self.keywords.values()]

    def with_arguments(self, *arguments: Value) -> "Call":
        """A call that the library makes from this place."""
        return Call(self.place, arguments)

    def on(self, receiver: Value, name: str, traits: frozenset[str]) -> "Call":
        arguments = receiver, *self.arguments
        return Call(
            self.place, arguments, self.keywords, self.node, self.has_hidden_keywords, False, name, traits, None, True
        )

    def written(self, position: int, *names: str) -> tuple[Node, Span] | None:
        """The expression that gives an argument, and its span."""
        if self.node is None:
            return None
        _, _, arguments, keywords, _, _, spans = self.node
        position -= self.is_method
        keyword = next((i for i, (name, _) in enumerate(keywords) if name in names), None)
        if keyword is not None:
            return keywords[keyword][1], Span(self.place.span.path, *spans[1 + len(arguments) + keyword])
        if not 0 <= position < len(arguments) or any(each[0] == "star" for each in arguments[: position + 1]):
            return None
        return arguments[position], Span(self.place.span.path, *spans[1 + position])
