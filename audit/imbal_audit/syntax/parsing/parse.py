"""Parses and lowers a source cell by cell, so that one broken cell leaves the others standing."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from imbal_audit.syntax.lower import lower
from imbal_audit.syntax.nodes import Program
from imbal_audit.syntax.parsing.indentation import indented_by_spaces
from imbal_audit.syntax.parsing.limits import excess
from imbal_audit.syntax.sources.lexing import statement_end

_WRAPPING = re.compile(r"^\w+ error: (error at \d+:\d+: )?| at byte range [\d.]+")
_PYTHON_2 = re.compile(r"""(?:^|[:;])\s*(print|exec)(?: +[\w\[]| *['"])""")
_LONGEST_REASON = 100


class Lowered(NamedTuple):
    program: Program
    refusals: list[tuple[str, int]]  # why a cell was left out, and at which offset


def parse_and_lower(cells: Sequence[str], parse_plainly: Callable[[str], Any]) -> Lowered:
    try:
        return lower_with(parse_plainly, cells)
    except AttributeError:  # a newer parser has left out a field that we do not know to be optional
        import libcst

        return lower_with(libcst.parse_module, cells)


def lower_with(parse: Callable[[str], Any], cells: Sequence[str]) -> Lowered:
    statements, texts, refusals = [], [], []
    start = 0
    for code in (f"{cell}\n" for cell in cells):
        refusal = excess(code)
        if not refusal:
            try:
                statements += parse(indented_by_spaces(code)).body
            except BaseException as error:  # a panic of the native parser is no Exception
                refusal = _syntax_error(error, code) if hasattr(error, "raw_line") else (str(error), 0)
        if refusal:
            refusals.append((refusal[0], start + min(refusal[1], len(code.rstrip()))))
        texts.append(" " * len(code) if refusal else code)
        start += len(code)
    return Lowered(lower("".join(texts), statements), refusals)


def _syntax_error(error: Any, code: str) -> tuple[str, int]:
    offset = sum(len(line) + 1 for line in code.split("\n")[: error.raw_line - 1]) + error.raw_column
    reason = _WRAPPING.sub("", error.message).strip()
    if statement := _PYTHON_2.search(code[code.rfind("\n", 0, offset) + 1 :].partition("\n")[0]):
        return f"it is Python 2, where `{statement[1]}` is a statement", offset
    start = 0
    while (end := statement_end(code, start)) < len(code) - 1:
        start = end + 1
    if end == len(code) and offset >= len(code.rstrip()):
        return "this statement leaves a bracket or a string open", start
    return "invalid syntax" if len(reason) > _LONGEST_REASON else reason[:1].lower() + reason[1:], offset
