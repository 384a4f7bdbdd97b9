"""Lowers libcst's expressions. Children are visited in source order, which keeps the cursor right."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from imbal_audit.syntax import nodes
from imbal_audit.syntax.cursor import Cursor
from imbal_audit.syntax.nodes import Expression

_LONGEST_STRING = 400  # longer ones are prose, never a path or an option
_KEYWORD_VALUES = {"True": True, "False": False, "None": None}
_UNARY_TOKENS = {"Not": "not", "Minus": "-", "Plus": "+", "BitInvert": "~"}
_BRACKETS = {"LeftParen": "(", "RightParen": ")"}


class ExpressionLowering(Cursor):
    """One method for each libcst class, named after it."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.start = 0  # of the expression that was lowered last, with its brackets
        self.mentions: set[str] = set()
        self._method: Callable[[type], Callable[[Any], Any]] = cache(
            lambda kind: getattr(self, kind.__name__, self.skip)
        )

    def dispatch(self, node: Any) -> Any:
        return self._method(type(node))(node)

    def expression(self, node: Any) -> Expression:
        starts = node.lpar and [*map(self.take, "(" * len(node.lpar))]
        lowered: Expression = self._method(type(node))(node)
        self.start = starts[0] if starts else lowered.start
        for _ in starts:
            self.take(")")
        return lowered

    def leading(self, node: Any) -> tuple[Expression, int]:
        """An expression that opens a longer one, and where both start."""
        return self.expression(node), self.start

    def optional(self, node: Any) -> Expression | None:
        return None if node is None else self.expression(node)

    def skip(self, node: Any) -> Expression:
        start = self.at
        for child in node.children:
            if hasattr(self, type(child).__name__):
                self.expression(child)
            elif token := _BRACKETS.get(type(child).__name__):
                self.take(token)
            else:
                self.skip(child)
        return nodes.Opaque(start, self.at)

    def word(self, name: Any) -> str:
        word: str = name.value
        self.start = self.take_word(word)
        return word

    def Name(self, node: Any) -> Expression:
        word = node.value
        start = self.take_word(word)
        if word in _KEYWORD_VALUES:
            return nodes.Constant(_KEYWORD_VALUES[word], start, self.at)
        self.mentions.add(word)
        return nodes.Name(word, start, self.at)

    def Integer(self, node: Any) -> Expression:
        if len(node.value) > 18:
            return self.Imaginary(node)
        return nodes.Constant(int(node.value, 0), self.take(node.value), self.at)

    def Float(self, node: Any) -> Expression:
        return nodes.Constant(float(node.value), self.take(node.value), self.at)

    def Imaginary(self, node: Any) -> Expression:
        return nodes.Opaque(self.take(node.value), self.at)

    def Ellipsis(self, node: Any) -> Expression:
        return nodes.Bounds((None, None, None), self.take("..."), self.at)

    def SimpleString(self, node: Any) -> Expression:
        source = node.value
        if len(source) > _LONGEST_STRING:
            return self.Imaginary(node)
        # Escapes stay as written: they matter only in Windows paths, where either spelling means a separator.
        content = source[1:-1] if source[0] in "'\"" and source[1] != source[0] else node.raw_value
        return nodes.Constant(content, self.take(source), self.at)

    def ConcatenatedString(self, node: Any) -> Expression:
        left, start = self.leading(node.left)
        return nodes.Template((left, self.expression(node.right)), start, self.at)

    def FormattedString(self, node: Any) -> Expression:
        start = self.take(node.start)
        parts = self._string_parts(node.parts)
        self.take_literally(node.end)
        return nodes.Template(parts, start, self.at)

    TemplatedString = FormattedString

    def _string_parts(self, parts: Sequence[Any]) -> list[Expression]:
        lowered: list[Expression] = []
        for part in parts:
            if hasattr(part, "expression"):
                self.take_literally("{")
                lowered.append(self.expression(part.expression))
                self._string_parts(part.format_spec or ())
                self.take_literally("}")
            else:
                lowered.append(nodes.Constant(part.value[:_LONGEST_STRING], self.take_literally(part.value), self.at))
        return lowered

    def Attribute(self, node: Any) -> Expression:
        owner, start, name = self.expression(node.value), self.start, node.attr.value
        self.take(name)
        self.mentions.add(name)
        return nodes.Attribute(owner, name, start, self.at)

    def Subscript(self, node: Any) -> Expression:
        owner, start, inside = self.expression(node.value), self.start, self.take("[") + 1
        keys = [self.dispatch(element.slice) for element in node.slice]
        key = keys[0] if len(keys) == 1 else nodes.Display(keys, True, inside, self.at)
        return nodes.Subscript(owner, key, start, self.take("]") + 1)

    def Index(self, node: Any) -> Expression:
        return self.expression(node.value)

    def Slice(self, node: Any) -> Expression:
        start = self.at
        return nodes.Bounds(tuple(map(self.optional, (node.lower, node.upper, node.step))), start, self.at)

    def Call(self, node: Any) -> Expression:
        function, start, arguments = self.expression(node.func), self.start, []
        self.take("(")
        for each in node.args:
            keyword = self.word(each.keyword) if each.keyword else each.star
            arguments.append(nodes.Argument(keyword, self.expression(each.value), self.start, self.at))
        return nodes.CallSite(function, arguments, start, self.take(")") + 1)

    def StarredElement(self, node: Any) -> Expression:
        start = self.take("*")
        return nodes.Starred(self.expression(node.value), start, self.at)

    def _element(self, node: Any) -> Expression:
        return self.expression(node if type(node).__name__ == "StarredElement" else node.value)

    def Tuple(self, node: Any) -> Expression:
        items = [(self._element(each), self.start) for each in node.elements]
        return nodes.Display([item for item, _ in items], True, items[0][1] if items else self.at, self.at)

    def List(self, node: Any, brackets: str = "[]") -> Expression:
        start = self.take(brackets[0])
        return nodes.Display([*map(self._element, node.elements)], False, start, self.take(brackets[1]) + 1)

    def Set(self, node: Any) -> Expression:
        return self.List(node, "{}")

    def Dict(self, node: Any) -> Expression:
        start = self.take("{")
        pairs = [(self.optional(getattr(each, "key", None)), self.expression(each.value)) for each in node.elements]
        return nodes.DictDisplay(pairs, start, self.take("}") + 1)

    def BinaryOperation(self, node: Any, kind: type[nodes.Binary] = nodes.Binary) -> Expression:
        left, start = self.leading(node.left)
        return kind(type(node.operator).__name__, left, self.expression(node.right), start, self.at)

    def BooleanOperation(self, node: Any) -> Expression:
        return self.BinaryOperation(node, nodes.Logic)

    def UnaryOperation(self, node: Any) -> Expression:
        operator = type(node.operator).__name__
        start = self.take(_UNARY_TOKENS[operator])
        return nodes.Unary(operator, self.expression(node.expression), start, self.at)

    def Comparison(self, node: Any) -> Expression:
        left, start = self.leading(node.left)
        whole: nodes.Binary | None = None
        for target in node.comparisons:
            link = nodes.Compare(
                type(target.operator).__name__, left, self.expression(target.comparator), start, self.at
            )
            whole, left = nodes.Logic("And", whole, link, start, self.at) if whole else link, link.right
        return whole or left

    def IfExp(self, node: Any) -> Expression:
        then, start = self.leading(node.body)
        return nodes.Ternary(self.expression(node.test), then, self.expression(node.orelse), start, self.at)

    def NamedExpr(self, node: Any) -> Expression:
        name, start = self.word(node.target), self.start
        return nodes.Walrus(name, self.expression(node.value), start, self.at)

    def Await(self, node: Any) -> Expression:
        start = self.take("await")
        return nodes.Unary("Await", self.expression(node.expression), start, self.at)

    def Yield(self, node: Any) -> Expression:
        start = self.take("yield")
        if type(node.value).__name__ == "From":
            return nodes.Yield(nodes.Starred(self.expression(node.value.item), start, self.at), start, self.at)
        return nodes.Yield(self.value_or_none(node.value), start, self.at)

    def value_or_none(self, node: Any) -> Expression:
        return self.optional(node) or nodes.Constant(None, self.at, self.at)

    def _back_to(self, outer: set[str]) -> frozenset[str]:
        """What the definition that ends here mentions, as does the one around it."""
        mentions, self.mentions = frozenset(self.mentions), outer
        outer.update(mentions)
        return mentions

    def Lambda(self, node: Any) -> Expression:
        outer, self.mentions = self.mentions, set()
        start, parameters = self.take("lambda"), self.parameters(node.params)
        body = [nodes.Return(self.expression(node.body), self.start, self.at)]
        return nodes.FunctionDef("<lambda>", parameters, body, (), self._back_to(outer), start, self.at)

    def parameters(self, node: Any) -> list[nodes.Formal]:
        marked: list[tuple[Any, Any]] = [("plain", each) for each in (*node.posonly_params, *node.params)]
        marked += [("*", node.star_arg), *(("keyword", each) for each in node.kwonly_params), ("**", node.star_kwarg)]
        lowered = []
        for kind, parameter in marked:
            if hasattr(parameter, "annotation"):  # not a bare or absent star
                name = self.word(parameter.name)
                annotation = parameter.annotation and self.expression(parameter.annotation.annotation)
                lowered.append(nodes.Formal(name, kind, self.optional(parameter.default), annotation))
        return lowered

    def _comprehension(self, node: Any, key: Any, value: Any, brackets: str) -> Expression:
        opening = self.take(brackets[0]) if brackets else None
        head = self.optional(key), self.expression(value)
        start, clauses, loop = self.start if opening is None else opening, [], node.for_in
        while loop is not None:
            target, source = self.expression(loop.target), self.expression(loop.iter)
            clauses.append(nodes.Clause(target, source, [self.expression(each.test) for each in loop.ifs]))
            loop = loop.inner_for_in
        return nodes.Comprehension(*head, clauses, start, self.take(brackets[1]) + 1 if brackets else self.at)

    def GeneratorExp(self, node: Any) -> Expression:
        return self._comprehension(node, None, node.elt, "")

    def ListComp(self, node: Any) -> Expression:
        return self._comprehension(node, None, node.elt, "[]")

    def SetComp(self, node: Any) -> Expression:
        return self._comprehension(node, None, node.elt, "{}")

    def DictComp(self, node: Any) -> Expression:
        return self._comprehension(node, node.key, node.value, "{}")

    def StarredDictComp(self, node: Any) -> Expression:
        return self._comprehension(node, None, node.value, "{}")
