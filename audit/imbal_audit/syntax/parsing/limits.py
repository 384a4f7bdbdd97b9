"""Refuses code on which libcst would overflow its stack or fill the memory."""

import re

from imbal_audit.syntax.sources.lexing import STRING_OR_COMMENT

MAX_CHARACTERS = 5_000_000
MAX_DEPTH = 3_000  # brackets, operators, calls or `elif`s inside one another; about where CPython gives up
PARSE_SECONDS = 60

_OPERATORS = "-+*/%@&|^~.<>"
_KEYWORDS = ("and", "or", "not", "if", "lambda", "await")
_ELIF = re.compile(r"^([ \t]*)(el)?if\b", re.MULTILINE)
_FORMATTED = re.compile(r"[ft]r?$", re.IGNORECASE)
_TOKEN = re.compile(rf"\\\n|[{_OPERATORS}()\[\]{{}},;\n]|\b(?:for|{'|'.join(_KEYWORDS)})\b")


def excess(code: str) -> tuple[str, int] | None:
    """The limit that `code` passes, and the offset where it does."""
    if len(code) > MAX_CHARACTERS:
        return f"it has more than {MAX_CHARACTERS:,} characters of code", 0
    if len(code) <= MAX_DEPTH:
        return None
    signs = len(data := code.encode(errors="replace")) - len(data.translate(None, f"{_OPERATORS}([{{".encode()))
    if signs + sum(map(code.count, _KEYWORDS)) <= MAX_DEPTH:
        return None
    return _long_elif_chain(code) or _deep_expression(code)


def _long_elif_chain(code: str) -> tuple[str, int] | None:
    lengths: dict[str, int] = {}
    for match in _ELIF.finditer(code):
        lengths[match[1]] = lengths.get(match[1], 0) + 1 if match[2] else 0
        if lengths[match[1]] > MAX_DEPTH:
            return f"it has more than {MAX_DEPTH:,} `elif`s in a row", match.end(1)
    return None


def _deep_expression(code: str) -> tuple[str, int] | None:
    def blank(match: re.Match[str]) -> str:
        may_hide_depth = len(match[0]) > MAX_DEPTH and _FORMATTED.search(code, max(match.start() - 2, 0), match.start())
        return match[0] if may_hide_depth else " " * len(match[0])

    bare = STRING_OR_COMMENT.sub(blank, code)
    outer: list[int] = []  # the depth at each open bracket
    depth = 0
    for match in _TOKEN.finditer(bare):
        token = match[0]
        if token in ")]}":
            depth = outer.pop() if outer else 0
        elif token in ",;" or (token == "\n" and not outer):
            depth = outer[-1] if outer else 0
        elif token[-1] != "\n":
            depth += 1
            if depth > MAX_DEPTH:
                return f"an expression is nested more than {MAX_DEPTH:,} deep", match.start()
            if token in "([{":
                outer.append(depth)
    return None
