"""Lowers libcst's statements to our own nodes."""

from collections.abc import Sequence
from typing import Any

from imbal_audit.syntax import nodes
from imbal_audit.syntax.lower_patterns import PatternLowering
from imbal_audit.syntax.nodes import Expression, Program, Statement


def lower(text: str, statements: Sequence[Any]) -> Program:
    """`statements` is what libcst parsed from `text`, which is plain Python with "\\n" line ends."""
    return _Lowering(text).statements(statements)


class _Lowering(PatternLowering):
    """Each method gives the statements that stand for one of libcst's: none, if it cannot touch rows."""

    def statements(self, body: Sequence[Any]) -> list[Statement]:
        lowered: list[Statement] = []
        for node in body:
            lowered += self.dispatch(node)
        return lowered

    def block(self, node: Any) -> Program:
        """The statements under a clause, which may be absent."""
        return [] if node is None else self.statements(node.body.body)

    def SimpleStatementLine(self, node: Any) -> Program:
        return self.statements(node.body)

    def Pass(self, node: Any) -> Program:
        self.take("pass")
        return []

    def Del(self, node: Any) -> Program:
        start, target = self.take("del"), self.expression(node.target)
        if not isinstance(target, nodes.Subscript):
            return []
        span = target.start, target.end
        pop = nodes.CallSite(
            nodes.Attribute(target.owner, "pop", *span), [nodes.Argument("", target.key, *span)], *span
        )
        return [nodes.Do(pop, start, self.at)]

    def TypeAlias(self, node: Any) -> Program:
        self.skip(node)
        return []

    def Expr(self, node: Any) -> Program:
        value = self.expression(node.value)
        return [] if isinstance(value, nodes.Constant | nodes.Opaque) else [nodes.Do(value, self.start, self.at)]

    def Assert(self, node: Any) -> Program:
        start, test = self.take("assert"), self.expression(node.test)
        self.optional(node.msg)
        return [nodes.Do(test, start, self.at)]

    def Assign(self, node: Any) -> Program:
        targets, start = [self.expression(node.targets[0].target)], self.start
        for each in node.targets[1:]:
            targets.append(self.expression(each.target))
        return [nodes.Assign(targets, self.expression(node.value), False, start, self.at)]

    def AnnAssign(self, node: Any) -> Program:
        target, start = self.leading(node.target)
        self.expression(node.annotation.annotation)
        return [nodes.Assign([target], self.optional(node.value), True, start, self.at)]

    def AugAssign(self, node: Any) -> Program:
        target, start = self.leading(node.target)
        operator = type(node.operator).__name__.removesuffix("Assign")
        return [nodes.Update(operator, target, self.expression(node.value), start, self.at)]

    def Return(self, node: Any) -> Program:
        start = self.take("return")
        return [nodes.Return(self.value_or_none(node.value), start, self.at)]

    def Raise(self, node: Any) -> Program:
        start = self.take("raise")
        self.optional(node.exc)
        self.optional(node.cause and node.cause.item)
        return [nodes.Jump("raise", start, self.at)]

    def Break(self, node: Any) -> Program:
        return [nodes.Jump("break", self.take("break"), self.at)]

    def Continue(self, node: Any) -> Program:
        return [nodes.Jump("continue", self.take("continue"), self.at)]

    def Global(self, node: Any) -> Program:
        keyword = type(node).__name__.lower()
        start = self.take(keyword)
        return [nodes.Outer([self.word(item.name) for item in node.names], keyword == "global", start, self.at)]

    Nonlocal = Global

    def _dotted(self, node: Any) -> nodes.Name:
        if type(node).__name__ == "Name":
            return nodes.Name(self.word(node), self.start, self.at)
        prefix = self._dotted(node.value)
        return nodes.Name(f"{prefix.name}.{self.word(node.attr)}", prefix.start, self.at)

    def _imported(self, items: Sequence[Any]) -> list[tuple[str, str | None]]:
        return [(self._dotted(item.name).name, item.asname and self.word(item.asname.name)) for item in items]

    def Import(self, node: Any) -> Program:
        start = self.take("import")
        return [nodes.Import(None, 0, self._imported(node.names), self.separator_before(start), start, self.at)]

    def ImportFrom(self, node: Any) -> Program:
        start = self.take("from")
        module = self._dotted(node.module) if node.module else nodes.Name("", self.at, self.at)
        is_star = type(node.names).__name__ == "ImportStar"
        self.take("*" if is_star else "import")
        names = [] if is_star else self._imported(node.names)
        if node.rpar:
            self.take(")")
        return [nodes.Import(module, len(node.relative), names, self.separator_before(start), start, self.at)]

    LazyImport, LazyImportFrom = Import, ImportFrom

    def If(self, node: Any) -> Program:
        start, arms = self.take("if"), []
        while type(node).__name__ == "If":
            arms.append((self.expression(node.test), self.block(node)))
            node = node.orelse
        otherwise, (test, body) = self.block(node), arms[-1]
        while node and isinstance(test, nodes.Unary) and test.operator == "Not":  # one form for both ways to write it
            test, body, otherwise = test.value, otherwise, body
            node = node if otherwise else None
        return [nodes.If([*arms[:-1], (test, body)], otherwise, start, self.at)]

    def Match(self, node: Any) -> Program:
        start = self.take_word("match")
        subject = nodes.Name(f"<subject {start}>", start, start)
        lowered: list[Statement] = [nodes.Assign([subject], self.expression(node.subject), False, start, self.at)]
        arms: list[tuple[Expression, Program]] = []
        chains = [(lowered, arms)]  # each is the `else` of the one before
        for case in node.cases:
            test, captures = self.pattern(subject, case.pattern)
            if case.guard and captures:  # it reads them, so they are bound first
                arms = []
                chains.append(([nodes.If([(test, captures)], [], test.start, test.end)], arms))
            if case.guard:
                test = nodes.Logic("And", test, self.expression(case.guard), test.start, self.at)
            arms.append((test, [*captures, *self.block(case)]))
        rest: Program = []
        for before, arms in reversed(chains):
            rest = [*before, nodes.If(arms, rest, start, self.at)] if arms else [*before, *rest]
        return rest

    def For(self, node: Any) -> Program:
        start, target, source = self.take("for"), self.expression(node.target), self.expression(node.iter)
        return [nodes.Loop(target, source, self.block(node), self.block(node.orelse), start, self.at)]

    def While(self, node: Any) -> Program:
        start, test = self.take("while"), self.expression(node.test)
        return [nodes.Loop(None, test, self.block(node), self.block(node.orelse), start, self.at)]

    def With(self, node: Any) -> Program:
        start, is_bracketed = self.take("with"), type(node.lpar).__name__ == "LeftParen"
        if is_bracketed:
            self.take("(")
        items = [(self.expression(each.item), self.optional(each.asname and each.asname.name)) for each in node.items]
        if is_bracketed:
            self.take(")")
        return [nodes.With(items, self.block(node), start, self.at)]

    def Try(self, node: Any) -> Program:
        start, body, handlers = self.take("try"), self.block(node), []
        for handler in node.handlers:
            self.take("except")
            self.optional(handler.type)
            self.optional(handler.name and handler.name.name)
            handlers.append(self.block(handler))
        return [nodes.Try([*body, *self.block(node.orelse)], handlers, self.block(node.finalbody), start, self.at)]

    TryStar = Try

    def _heading(self, node: Any, keyword: str) -> tuple[list[Expression], int, str]:
        heading = (
            [self.expression(each.decorator) for each in node.decorators],
            self.take(keyword),
            self.word(node.name),
        )
        if node.type_parameters:
            self.skip(node.type_parameters)
        return heading

    def FunctionDef(self, node: Any) -> Program:
        decorators, start, name = self._heading(node, "def")
        outer, self.mentions = self.mentions, set()
        self.take("(")
        parameters = self.parameters(node.params)
        self.take(")")
        self.optional(node.returns and node.returns.annotation)
        return [nodes.FunctionDef(name, parameters, self.block(node), decorators, self._back_to(outer), start, self.at)]

    def ClassDef(self, node: Any) -> Program:
        decorators, start, name = self._heading(node, "class")
        outer, self.mentions = self.mentions, set()
        bases = [self.expression(base.value) for base in node.bases]
        keywords = []
        for keyword in node.keywords:
            self.optional(keyword.keyword)
            keywords.append((keyword.keyword.value if keyword.keyword else "**", self.expression(keyword.value)))
        if type(node.rpar).__name__ == "RightParen":
            self.take(")")
        return [
            nodes.ClassDef(name, bases, keywords, self.block(node), decorators, self._back_to(outer), start, self.at)
        ]
