"""Lowers libcst's expressions. Children are visited in source order, which keeps the cursor right."""

from collections.abc import Callable, Sequence
from typing import Any

from imbal_audit.syntax.cursor import Cursor
from imbal_audit.syntax.ir import Node

UNKNOWN: Node = ("text", (("name", "..."),))
_LONGEST_STRING = 400  # longer ones are prose, never a path or an option
_KEYWORD_VALUES = {"True": True, "False": False, "None": None}
_UNARY_TOKENS = {"Not": "not", "Minus": "-", "Plus": "+", "BitInvert": "~"}


class ExpressionLowering:
    """One method for each libcst class, named after it."""

    def __init__(self, text: str) -> None:
        self.cursor = Cursor(text)
        self.start = 0  # of the expression that was lowered last
        self.mentions: set[str] = set()
        self._methods: dict[type, Callable[[Any], Any]] = {}

    def dispatch(self, node: Any) -> Any:
        kind = type(node)
        if kind not in self._methods:
            self._methods[kind] = getattr(self, kind.__name__, self.skip)
        return self._methods[kind](node)

    def expression(self, node: Any) -> Node:
        lower = self._methods.get(type(node), self.dispatch)
        if not node.lpar:
            return lower(node)  # type: ignore[no-any-return]
        starts = [self.cursor.take("(") for _ in node.lpar]
        lowered: Node = lower(node)
        for _ in node.rpar:
            self.cursor.take(")")
        self.start = starts[0]
        return lowered

    def optional(self, node: Any) -> Node | None:
        return None if node is None else self.expression(node)

    def skip(self, node: Any) -> Node:
        """Pass over syntax that says nothing about rows."""
        for child in node.children:
            if type(child).__name__ in ("Name", "SimpleString", "FormattedString", "Integer", "Float"):
                self.expression(child)
            elif token := {"LeftParen": "(", "RightParen": ")"}.get(type(child).__name__):
                self.cursor.take(token)
            else:
                self.skip(child)
        return UNKNOWN

    def word(self, name: Any) -> str:
        word: str = name.value
        self.start = self.cursor.take_word(word)
        return word

    def Name(self, node: Any) -> Node:
        word = self.word(node)
        if word in _KEYWORD_VALUES:
            return ("const", _KEYWORD_VALUES[word])
        self.mentions.add(word)
        return ("name", word)

    def Integer(self, node: Any) -> Node:
        self.start = self.cursor.take(node.value)
        return ("const", int(node.value, 0)) if len(node.value) < 19 else UNKNOWN

    def Float(self, node: Any) -> Node:
        self.start = self.cursor.take(node.value)
        return ("const", float(node.value))

    def Imaginary(self, node: Any) -> Node:
        self.start = self.cursor.take(node.value)
        return UNKNOWN

    def Ellipsis(self, node: Any) -> Node:
        self.start = self.cursor.take("...")
        return ("slice", None, None, None)

    def SimpleString(self, node: Any) -> Node:
        source = node.value
        self.start = self.cursor.take(source)
        if len(source) > _LONGEST_STRING:
            return UNKNOWN
        # Escapes stay as written: they matter only in Windows paths, where either spelling means a separator.
        return ("const", source[1:-1] if source[0] in "'\"" and source[1] != source[0] else node.raw_value)

    def ConcatenatedString(self, node: Any) -> Node:
        left = self.expression(node.left)
        start = self.start
        right = self.expression(node.right)
        self.start = start
        return ("text", (left, right))

    def FormattedString(self, node: Any) -> Node:
        start = self.cursor.take(node.start)
        parts = self._string_parts(node.parts)
        self.cursor.take_literally(node.end)
        self.start = start
        return ("text", parts)

    TemplatedString = FormattedString

    def _string_parts(self, parts: Sequence[Any]) -> list[Node]:
        lowered: list[Node] = []
        for part in parts:
            if hasattr(part, "expression"):
                self.cursor.take_literally("{")
                lowered.append(self.expression(part.expression))
                self._string_parts(part.format_spec or ())
                self.cursor.take_literally("}")
            else:
                self.cursor.take_literally(part.value)
                lowered.append(("const", part.value[:_LONGEST_STRING]))
        return lowered

    def Attribute(self, node: Any) -> Node:
        owner = self.expression(node.value)
        start = self.start
        name = node.attr.value
        self.cursor.take(name)
        self.mentions.add(name)
        self.start = start
        return ("attr", owner, name, start, self.cursor.at)

    def Subscript(self, node: Any) -> Node:
        owner = self.expression(node.value)
        start = self.start
        self.cursor.take("[")
        keys = [self.dispatch(element.slice) for element in node.slice]
        self.cursor.take("]")
        self.start = start
        return ("index", owner, keys[0] if len(keys) == 1 else ("tuple", keys), start, self.cursor.at)

    def Index(self, node: Any) -> Node:
        return self.expression(node.value)

    def Slice(self, node: Any) -> Node:
        return ("slice", self.optional(node.lower), self.optional(node.upper), self.optional(node.step))

    def Call(self, node: Any) -> Node:
        cursor = self.cursor
        function = self.expression(node.func)
        start = self.start
        spans = [(start, cursor.at)]
        cursor.take("(")
        arguments: list[Node] = []
        keywords, keyword_spans = [], []
        for argument in node.args:
            keyword = argument.keyword and self.word(argument.keyword)
            value = self.expression(argument.value)
            if keyword or argument.star == "**":
                keywords.append((keyword, value))
                keyword_spans.append((self.start, cursor.at))
            else:
                arguments.append(("star", value) if argument.star else value)
                spans.append((self.start, cursor.at))
        cursor.take(")")
        self.start = start
        return ("call", function, arguments, keywords, start, cursor.at, spans + keyword_spans)

    def _items(self, elements: Sequence[Any]) -> list[Node]:
        items, start = [], None
        for element in elements:
            starred = type(element).__name__ == "StarredElement"
            items.append(self.expression(element if starred else element.value))
            start = self.start if start is None else start
        self.start = start or 0
        return items

    def _between(self, brackets: str, lower: Callable[[], Node]) -> Node:
        start = self.cursor.take(brackets[0])
        lowered = lower()
        self.cursor.take(brackets[1])
        self.start = start
        return lowered

    def _after(self, token: str, node: Any) -> Node:
        start = self.cursor.take(token)
        lowered = self.optional(node) or ("const", None)
        self.start = start
        return lowered

    def StarredElement(self, node: Any) -> Node:
        return ("star", self._after("*", node.value))

    def Tuple(self, node: Any) -> Node:
        return ("tuple", self._items(node.elements))

    def List(self, node: Any) -> Node:
        return self._between("[]", lambda: ("list", self._items(node.elements)))

    def Set(self, node: Any) -> Node:
        return self._between("{}", lambda: ("list", self._items(node.elements)))

    def Dict(self, node: Any) -> Node:
        def pair(element: Any) -> tuple[Node | None, Node]:
            return self.optional(getattr(element, "key", None)), self.expression(element.value)

        return self._between("{}", lambda: ("dict", [pair(element) for element in node.elements]))

    def _operation(self, node: Any) -> tuple[str, Node, Node]:
        left = self.expression(node.left)
        start = self.start
        right = self.expression(node.right)
        self.start = start
        return type(node.operator).__name__, left, right

    def BinaryOperation(self, node: Any) -> Node:
        return ("binary", *self._operation(node))

    def BooleanOperation(self, node: Any) -> Node:
        return ("logic", *self._operation(node))

    def UnaryOperation(self, node: Any) -> Node:
        operator = type(node.operator).__name__
        return ("unary", operator, self._after(_UNARY_TOKENS[operator], node.expression))

    def Comparison(self, node: Any) -> Node:
        left = self.expression(node.left)
        start = self.start
        whole: Node = ()
        for target in node.comparisons:
            right = self.expression(target.comparator)
            link = ("compare", type(target.operator).__name__, left, right, start, self.cursor.at)
            whole, left = ("logic", "And", whole, link) if whole else link, right
        self.start = start
        return whole

    def IfExp(self, node: Any) -> Node:
        then = self.expression(node.body)
        start = self.start
        lowered = ("choice", self.expression(node.test), then, self.expression(node.orelse))
        self.start = start
        return lowered

    def NamedExpr(self, node: Any) -> Node:
        name = self.expression(node.target)[1]
        start = self.start
        lowered = ("walrus", name, self.expression(node.value))
        self.start = start
        return lowered

    def Await(self, node: Any) -> Node:
        return self._after("await", node.expression)

    def Yield(self, node: Any) -> Node:
        spread = type(node.value).__name__ == "From"
        return ("yield", self._after("yield", node.value.item if spread else node.value), spread)

    def Lambda(self, node: Any) -> Node:
        start = self.cursor.take("lambda")
        parameters = self.parameters(node.params)
        body = [("return", self.expression(node.body))]
        self.start = start
        return ("lambda", ("def", "<lambda>", parameters, body, (), (), start))

    def parameters(self, node: Any) -> list[Node]:
        marked = [("", each) for each in (*node.posonly_params, *node.params)]
        marked += [("*", node.star_arg), *(("keyword", each) for each in node.kwonly_params), ("**", node.star_kwarg)]
        lowered: list[Node] = []
        for star, parameter in marked:
            if hasattr(parameter, "annotation"):  # not a bare or absent star
                name = self.word(parameter.name)
                annotation = parameter.annotation and self.expression(parameter.annotation.annotation)
                lowered.append((name, star, self.optional(parameter.default), annotation))
        return lowered

    def _comprehension(self, node: Any, key: Any, value: Any) -> Node:
        head = self.optional(key), self.expression(value)
        start = self.start
        loops, loop = [], node.for_in
        while loop is not None:
            target, source = self.expression(loop.target), self.expression(loop.iter)
            loops.append((target, source, [self.expression(condition.test) for condition in loop.ifs]))
            loop = loop.inner_for_in
        self.start = start
        return ("comprehension", *head, loops)

    def GeneratorExp(self, node: Any) -> Node:
        return self._comprehension(node, None, node.elt)

    def ListComp(self, node: Any) -> Node:
        return self._between("[]", lambda: self._comprehension(node, None, node.elt))

    def SetComp(self, node: Any) -> Node:
        return self._between("{}", lambda: self._comprehension(node, None, node.elt))

    def DictComp(self, node: Any) -> Node:
        return self._between("{}", lambda: self._comprehension(node, node.key, node.value))
