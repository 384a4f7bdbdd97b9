"""Lowers libcst's statements to the form of `ir`."""

from collections.abc import Sequence
from typing import Any

from imbal_audit.syntax.ir import Node, Program
from imbal_audit.syntax.lower_expressions import UNKNOWN, ExpressionLowering


def lower(text: str, statements: Sequence[Any]) -> Program:
    """`statements` is what libcst parsed from `text`, which is plain Python with "\\n" line ends."""
    return _Lowering(text).statements(statements)


class _Lowering(ExpressionLowering):
    def statements(self, nodes: Sequence[Any]) -> list[Node]:
        lowered: list[Node] = []
        for node in nodes:
            lowered += self.dispatch(node)
        return lowered

    def block(self, node: Any) -> list[Node]:
        """The statements under a clause, which may be absent."""
        return [] if node is None else self.statements(node.body.body)

    def SimpleStatementLine(self, node: Any) -> list[Node]:
        return self.statements(node.body)

    def Pass(self, node: Any) -> list[Node]:
        return []

    def Del(self, node: Any) -> list[Node]:
        target = self.expression(node.target)
        if target[0] != "index":
            return []
        _, owner, key, *span = target
        return [("do", ("call", ("attr", owner, "pop", *span), [key], [], *span, [span, span]))]

    def TypeAlias(self, node: Any) -> list[Node]:
        self.skip(node)
        return []

    def Expr(self, node: Any) -> list[Node]:
        value = self.expression(node.value)
        return [] if value[0] == "const" or value is UNKNOWN else [("do", value)]

    def Assert(self, node: Any) -> list[Node]:
        test = self.expression(node.test)
        self.optional(node.msg)
        return [("do", test)]

    def Assign(self, node: Any) -> list[Node]:
        return [("assign", [self.expression(each.target) for each in node.targets], self.expression(node.value))]

    def AnnAssign(self, node: Any) -> list[Node]:
        target = self.expression(node.target)
        self.expression(node.annotation.annotation)
        value = self.optional(node.value)
        if target[0] == "name":
            return [("field", target[1], value)]
        return [("assign", [target], value)] if value else []

    def AugAssign(self, node: Any) -> list[Node]:
        operator = type(node.operator).__name__.removesuffix("Assign")
        return [("update", self.expression(node.target), operator, self.expression(node.value))]

    def Return(self, node: Any) -> list[Node]:
        return [("return", self.optional(node.value) or ("const", None))]

    def Raise(self, node: Any) -> list[Node]:
        self.optional(node.exc)
        self.optional(node.cause and node.cause.item)
        return [("leave", "raise")]

    def Break(self, node: Any) -> list[Node]:
        return [("leave", type(node).__name__.lower())]

    Continue = Break

    def Global(self, node: Any) -> list[Node]:
        return [("outer", type(node).__name__.lower(), [self.word(item.name) for item in node.names])]

    Nonlocal = Global

    def _dotted(self, node: Any) -> str:
        if type(node).__name__ == "Name":
            return self.word(node)
        prefix = self._dotted(node.value)
        start = self.start
        name = self.word(node.attr)
        self.start = start
        return f"{prefix}.{name}"

    def _imported(self, item: Any) -> tuple[str, str | None, int, int]:
        name = self._dotted(item.name)
        start = self.start
        return name, item.asname and self.word(item.asname.name), start, self.cursor.at

    def Import(self, node: Any) -> list[Node]:
        start = self.cursor.take("import")
        names = [self._imported(item) for item in node.names]
        return [("import", name, alias, start, self.cursor.separator_before(start)) for name, alias, _, _ in names]

    def ImportFrom(self, node: Any) -> list[Node]:
        start = self.cursor.take("from")
        module = self._dotted(node.module) if node.module else ""
        module_span = self.start, self.cursor.at
        names = None if type(node.names).__name__ == "ImportStar" else [self._imported(item) for item in node.names]
        if node.rpar:
            self.cursor.take(")")
        return [("from", module, len(node.relative), names, *module_span, start, self.cursor.separator_before(start))]

    def If(self, node: Any) -> list[Node]:
        arms = []
        while type(node).__name__ == "If":
            arms.append((self.expression(node.test), self.block(node)))
            node = node.orelse
        return [("if", arms, self.block(node))]

    def Match(self, node: Any) -> list[Node]:
        self.cursor.take_word("match")
        subject = ("name", "<subject>")
        binding = ("assign", [subject], self.expression(node.subject))
        arms = []
        for case in node.cases:
            test = UNKNOWN
            if type(case.pattern).__name__ == "MatchValue":
                value = self.expression(case.pattern.value)
                test = ("compare", "Equal", subject, value, self.start, self.cursor.at)
            else:
                self.skip(case.pattern)
            if case.guard:
                test = ("logic", "And", test, self.expression(case.guard))
            arms.append((test, self.block(case)))
        return [binding, ("if", arms, [])]

    def For(self, node: Any) -> list[Node]:
        target, source = self.expression(node.target), self.expression(node.iter)
        return [("for", target, source, self.block(node), self.block(node.orelse))]

    def While(self, node: Any) -> list[Node]:
        return [("while", self.expression(node.test), self.block(node), self.block(node.orelse))]

    def With(self, node: Any) -> list[Node]:
        bracketed = type(node.lpar).__name__ == "LeftParen"
        if bracketed:
            self.cursor.take("(")
        items = [(self.expression(each.item), self.optional(each.asname and each.asname.name)) for each in node.items]
        if bracketed:
            self.cursor.take(")")
        return [("with", items, self.block(node))]

    def Try(self, node: Any) -> list[Node]:
        body = self.block(node)
        handlers = []
        for handler in node.handlers:
            self.optional(handler.type)
            self.optional(handler.name and handler.name.name)
            handlers.append(self.block(handler))
        return [("try", body + self.block(node.orelse), handlers, self.block(node.finalbody))]

    TryStar = Try

    def _heading(self, node: Any) -> tuple[list[Node], str, int]:
        decorators = [self.expression(each.decorator) for each in node.decorators]
        name = self.word(node.name)
        start = self.start
        if node.type_parameters:
            self.skip(node.type_parameters)
        return decorators, name, start

    def FunctionDef(self, node: Any) -> list[Node]:
        decorators, name, start = self._heading(node)
        outer, self.mentions = self.mentions, set()
        self.cursor.take("(")
        parameters = self.parameters(node.params)
        self.cursor.take(")")
        self.optional(node.returns and node.returns.annotation)
        body = self.block(node)
        mentions, self.mentions = sorted(self.mentions), outer
        outer.update(mentions)
        return [("def", name, parameters, body, decorators, mentions, start)]

    def ClassDef(self, node: Any) -> list[Node]:
        decorators, name, _ = self._heading(node)
        bases = [self.expression(base.value) for base in node.bases]
        for keyword in node.keywords:
            self.optional(keyword.keyword)
            self.expression(keyword.value)
        if type(node.rpar).__name__ == "RightParen":
            self.cursor.take(")")
        return [("class", name, bases, self.block(node), decorators)]
