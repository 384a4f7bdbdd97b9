"""Tells code from strings and comments, also in text that does not parse."""

import re
from collections.abc import Iterator

_STRING = "|".join(
    [rf"{q * 3}(?:[^{q}\\]++|\\[\s\S]|{q}(?!{q}{q}))*+(?:{q * 3})?" for q in "'\""]
    + [rf"{q}(?:[^{q}\\\n]++|\\[\s\S])*+{q}?" for q in "'\""]
)
STRING_OR_COMMENT = re.compile(rf"#.*|{_STRING}")
_STRUCTURE = re.compile(rf"#.*|{_STRING}|\\\n|[\n()\[\]{{}}]")


def comments(code: str) -> Iterator[re.Match[str]]:
    return (match for match in STRING_OR_COMMENT.finditer(code) if match[0][0] == "#")


def statement_end(code: str, start: int) -> int:
    """The offset of the line break that ends the logical line which begins at `start`."""
    depth = 0
    for match in _STRUCTURE.finditer(code, start):
        token = match[0]
        if token == "\n" and depth <= 0:
            return match.start()
        depth += (token in "([{") - (token in ")]}")
    return len(code)


def normalise_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
