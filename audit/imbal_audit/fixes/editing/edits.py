"""Edits to the statements and names of one file. All that they do not touch stays as it is written."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count
from textwrap import indent

import libcst as cst

from imbal_audit.fixes.adapter import Importable
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import is_unpacked, keywords
from imbal_audit.fixes.editing.passages import Splice, as_changes
from imbal_audit.fixes.editing.script import Node
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Change
from imbal_audit.syntax.sources.lexing import comments

_CELL_MARK = re.compile(r"#!|#.*coding[:=]|# ?%%|# In\[|# COMMAND|# DBTITLE|# Databricks")


class Edits:
    def __init__(self, names: Names, reserved: Collection[str] = ()) -> None:
        self.names, self.script = names, names.script
        self._text = self.script.source.text
        self._splices: list[Splice] = []
        self._reserved = reserved
        self._given: set[tuple[Node | None, str]] = set()  # new names, each with its function
        self._imported: dict[tuple[str, str], str] = {}
        self._imports: dict[str, tuple[Node, list[str]]] = {}  # by module: where it is first needed, and for what

    def replace(self, node: Node, text: str) -> None:
        if text != self.script.text(node):
            self._splice(self.script.start(node), self.script.end(node), text)

    def is_replaced(self, node: Node) -> bool:
        return any(start <= self.script.start(node) and self.script.end(node) <= end for start, end, _ in self._splices)

    def wrap(self, node: Node, before: str, after: str) -> None:
        self._splice(self.script.start(node), self.script.start(node), before)
        self._splice(self.script.end(node), self.script.end(node), after)

    def set_keyword(self, call: cst.Call, keyword: str, text: str) -> None:
        if given := keywords(call).get(keyword):
            self.replace(given, text)
            return
        require(not is_unpacked(call), f"the arguments on {self.script.where(call)} cannot be seen")
        if not call.args:
            self._splice(self.script.end(call) - 1, self.script.end(call) - 1, f"{keyword}={text}")
            return
        last = call.args[-1]
        end = self.script.end(last.value.rpar[-1] if last.value.rpar else last.value)
        margin = self._text[self._line_start(last) : self.script.start(last)]
        is_stacked = not margin.strip() and len(call.args) > 1 and "#" not in self._text[end : self._line_end(last)]
        self._splice(end, end, f",\n{margin}{keyword}={text}" if is_stacked else f", {keyword}={text}")

    def add_parameter(self, function: cst.FunctionDef, text: str) -> None:
        parameters = function.params
        is_open = isinstance(parameters.star_arg, cst.Param) or (parameters.star_kwarg and not parameters.params)
        require(not is_open, f"`{function.name.value}` takes any arguments")
        if last := next(reversed(parameters.params), None):
            self.wrap(last.default or last.annotation or last.name, "", f", {text}")
        else:
            self.wrap(parameters, text, "")

    def remove_option(self, option: cst.Arg | cst.Param, value: Node) -> None:
        """A keyword argument, or a parameter with its default, that follows others."""
        self._splice(self._text.rindex(",", 0, self.script.start(option)), self.script.end(value), "")

    def insert_before(self, statement: Node, lines: Iterable[str]) -> None:
        """Lines with a heading of their own go above the statement's."""
        start, text = self._line_start(statement), self._indented(lines, statement)
        for _ in self.heading(statement) if text.lstrip().startswith("#") else ():
            start = self._text.rfind("\n", 0, start - 1) + 1
        self._splice(start, start, text)

    def insert_after(self, statement: Node, lines: Iterable[str]) -> None:
        end = self._line_end(statement)
        self._splice(end, end, f"\n{self._indented(lines, statement)}".removesuffix("\n"))

    def remove(self, statement: Node, carried: Collection[str] = (), leaving: Sequence[str] = ()) -> None:
        """Its comments stay behind, except those that are `carried` to another place."""
        self._require_own_lines(statement)
        start = self._line_start(statement)
        for line in reversed(self.heading(statement)):
            if line not in carried:
                break
            start = self._text.rfind("\n", 0, start - 1) + 1
        own = comments(self._text[self.script.start(statement) : self._line_end(statement)])
        left = [each[0] for each in own if not any(each[0] in line for line in carried)] + [*leaving]
        end = self._line_end(statement) + 1
        cell_start = self.script.source.starts[self.script.cell_at(start)]
        if not left and self._text[end : end + 1] == "\n" and self._text[cell_start:start][-2:] in ("", "\n\n"):
            end += self.script.cell_at(end) == self.script.cell_at(start)  # or two gaps would meet
        self._splice(start, end, self._indented(left, statement))

    def remove_all(self, statements: Collection[Node], carried: Collection[str] = ()) -> None:
        """A branch or a loop that this empties goes too."""
        script, gone = self.script, set(statements)
        blocks = {each for node in gone for each in script.ancestors(node) if isinstance(each, cst.IndentedBlock)}
        for block in sorted(blocks, key=script.start, reverse=True):
            inner = [each for line in block.body for each in _statements(line)]
            owner = script.parent(block)
            first, last = self._line_start(inner[0]), self._line_end(inner[-1])
            gains_code = any(first <= start == end <= last and text.strip() for start, end, text in self._splices)
            if owner and gone.issuperset(inner) and not gains_code:
                is_alone = isinstance(owner, cst.If | cst.For) and not owner.orelse
                if isinstance(owner, cst.Else) or (is_alone and not isinstance(script.parent(owner), cst.If)):
                    gone = gone - set(inner) | {owner}
                else:
                    gone.remove(inner[0])
                    self.replace(inner[0], "pass")
        for statement in sorted(gone, key=script.start):
            self.remove(statement, carried)

    def heading(self, statement: Node) -> list[str]:
        """The lines of comment right above a statement."""
        start = self._line_start(statement)
        top, lines = self.script.source.starts[self.script.cell_at(start)], list[str]()
        while start > top:
            end, start = start, self._text.rfind("\n", 0, start - 1) + 1
            if not (line := self._text[start:end].strip()).startswith("#") or _CELL_MARK.match(line):
                break
            lines.insert(0, line)
        return lines

    def remark(self, statement: Node) -> str:
        """The comment at the end of a statement, with the space before it."""
        return self._text[self.script.end(statement) : self._line_end(statement)].lstrip(";").rstrip()

    def lifted(self, text: str, statement: Node) -> str:
        """Text from a statement, without the statement's indent on its later lines."""
        return text.replace(f"\n{self._indent(statement)}", "\n")

    def condition(self, branch: cst.If) -> str:
        text = self.script.text(branch.test)
        return f"({text})" if "\n" in text else text

    def guarded(self, test: str, line: str) -> str:
        """Indented as the file's first block is."""
        blocks = self.script.all(cst.IndentedBlock)
        return f"if {test}:\n{indent(line, self._indent(blocks[0].body[0]) if blocks else '    ')}"

    def fresh(self, *words: str, at: Node | None = None) -> str:
        """A name that the file does not use yet. One that is needed only `at` a place may be another function's too."""
        function = at and self.names.function_around(at)
        candidates = chain(words, (f"{words[0]}_{number}" for number in count(2)))
        name = next(each for each in candidates if self._is_unused(each, function))
        self._given.add((function, name.removeprefix("self.")))
        return name

    def _is_unused(self, name: str, function: Node | None = None) -> bool:
        names, script, word = self.names, self.script, name.removeprefix("self.")
        homes = {home for home, given in self._given if given == word}
        if word in script.unread_words or (homes & {None, function} if function else homes or word in self._reserved):
            return False
        if word != name:
            return word not in script.words
        uses = [*names.reads(word), *(each.name for each in names.bindings(word))]
        return not any(not function or script.holds(function, each) for each in uses)

    def imported(self, wanted: Importable, at: Node) -> str:
        """The name by which `at` can use something of a module. It is imported if need be."""
        module, word, alias = wanted
        if (module, word) in self._imported:
            return self._imported[module, word]
        names, dotted = self.names, f"{module}.{word}"
        for name in filter(None, (word, alias)):
            reaching = names.reaching(name, at)
            is_sure = any(names.always_precedes(each.statement, at) for each in reaching)
            if is_sure and all(names.origin(each) == dotted for each in reaching):
                return name
        is_free = self._is_unused(word) or {names.origin(each) for each in names.bindings(word)} == {dotted}
        name = self._imported[module, word] = word if is_free else self.fresh(alias or word)
        self._imports.setdefault(module, (at, []))[1].append(word if name == word else f"{word} as {name}")
        return name

    def imported_module(self, wanted: Importable, at: Node) -> str:
        module, usual_name, _ = wanted
        if (module, "") in self._imported:
            return self._imported[module, ""]
        for name in (usual_name, module):
            if {self.names.origin(each) for each in self.names.reaching(name, at)} == {module}:
                return name
        is_free = {self.names.origin(each) for each in self.names.bindings(usual_name)} <= {module}
        name = self._imported[module, ""] = usual_name if is_free else self.fresh(usual_name)
        self._add_import(f"import {module}{f' as {name}' * (name != module)}", module, at)
        return name

    def changes(self) -> list[Change]:
        for module, (at, words) in self._imports.items():
            self._add_import(f"from {module} import {', '.join(sorted(words))}", module, at)
        return as_changes(self.script, self._splices)

    def _add_import(self, line: str, module: str, at: Node) -> None:
        script = self.script
        imports = [*script.all(cst.Import), *script.all(cst.ImportFrom)]
        earlier = [each for each in imports if self.names.always_precedes(each, at) and self._has_own_lines(each)]
        earlier = [each for each in earlier if not self._indent(each)]
        relatives = [each for each in earlier if module.partition(".")[0] in script.text(each)]
        if earlier:
            self.insert_after(max(relatives or earlier, key=script.start), [line])
        else:
            start = self._line_start([at, *script.ancestors(at)][-1])
            self._splices.insert(0, (start, start, f"{line}\n"))

    def _splice(self, start: int, end: int, text: str) -> None:
        source, lines = self.script.source, self._text[start:end]
        starts = [start, *(start + each.end() for each in re.finditer("\n(?=.)", lines))]
        for position in map(source.position, starts):
            is_rigid = position.quoted or (position.shifted and "\n" in text + lines)
            require(not is_rigid, f"line {position.line} is not plain Python")
        if start == end or (start, end, text) not in self._splices:
            self._splices.append((start, end, text))

    def _line_start(self, node: Node) -> int:
        return self._text.rfind("\n", 0, self.script.start(node)) + 1

    def _line_end(self, node: Node) -> int:
        return self._text.index("\n", self.script.end(node))

    def _indent(self, statement: Node) -> str:
        return self._text[self._line_start(statement) : self.script.start(statement)]

    def _has_own_lines(self, statement: Node) -> bool:
        is_shifted = self.script.source.position(self.script.start(statement)).shifted
        return not (self._indent(statement).strip() or is_shifted) and self.remark(statement).strip()[:1] in ("", "#")

    def _require_own_lines(self, statement: Node) -> None:
        require(self._has_own_lines(statement), f"{self.script.where(statement)} holds more than its statement")

    def _indented(self, lines: Iterable[str], like: Node) -> str:
        self._require_own_lines(like)
        return "".join(f"{self._indent(like)}{line}\n" for text in lines for line in text.split("\n"))


def _statements(line: Node) -> Sequence[Node]:
    return line.body if isinstance(line, cst.SimpleStatementLine) else [line]
