"""Carries changes from lines and columns to the bytes of a script or of a notebook's JSON."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from imbal_audit.report.finding import Change
from imbal_audit.syntax.sources.notebooks import StoredCell, stored_cells
from imbal_audit.syntax.sources.scripts import decode

Splice = tuple[int, int, str]

_LINE_END = re.compile(r"\r\n|\r|\n")
_JSON_GAP = re.compile(r"[\s,:]*")
_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)
_decode_value = json.JSONDecoder().raw_decode


def rewrite(path: str, data: bytes, changes: Iterable[Change]) -> bytes:
    """Raises UnicodeError if the file's encoding cannot give the other bytes back as they were."""
    encoding: str
    if path.lower().endswith(".ipynb"):
        encoding = json.detect_encoding(data)
        text = data.decode(encoding)
        splices = list(_notebook_splices(text, stored_cells(data), changes))
    else:
        text, encoding = decode(data)
        splices = list(_splices(text, changes))
    if text.encode(encoding) != data:
        raise UnicodeError(f"{encoding} would change other bytes")
    parts: list[str] = []
    kept_from = 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[:2]):
        parts += text[kept_from:start], replacement
        kept_from = end
    return "".join([*parts, text[kept_from:]]).encode(encoding)


def _splices(text: str, changes: Iterable[Change]) -> Iterator[Splice]:
    line_ends = list(_LINE_END.finditer(text))
    starts = [0, *(end.end() for end in line_ends)]
    for place, replacement in changes:
        line_end = line_ends[min(place.line, len(line_ends)) - 1][0] if line_ends else "\n"
        start, end = starts[place.line - 1] + place.column - 1, starts[place.end_line - 1] + place.end_column - 1
        yield start, end, replacement.replace("\n", line_end)


def _members(text: str, start: int) -> dict[str | int, tuple[int, int]]:
    """Where each value of the JSON object or array at `start` lies."""
    members: dict[str | int, tuple[int, int]] = {}
    at = _after_gap(text, start + 1)
    while text[at] not in "]}":
        key: str | int = len(members)
        if text[start] == "{":
            key, at = _decode_value(text, at)
            at = _after_gap(text, at)
        end = _decode_value(text, at)[1]
        members[key] = at, end
        at = _after_gap(text, end)
    return members


def _after_gap(text: str, at: int) -> int:
    gap = _JSON_GAP.match(text, at)
    return gap.end() if gap else at


def _notebook_splices(text: str, cells: Sequence[StoredCell], changes: Iterable[Change]) -> Iterator[Splice]:
    by_cell = defaultdict(list)
    for change in changes:
        by_cell[change.place.cell].append(change)
    opened: dict[int, dict[str | int, tuple[int, int]]] = {}
    for cell in (cell for cell in cells if cell.number in by_cell):
        span = _after_gap(text, 0), len(text)
        for key in cell.keys:
            if span[0] not in opened:
                opened[span[0]] = _members(text, span[0])
            span = opened[span[0]][key]
        is_list = text[span[0]] == "["
        strings = list(_members(text, span[0]).values()) if is_list else [span]
        offsets = []  # into the JSON, for each character of the cell and for its end
        for (start, end), piece in zip(strings, cell.pieces, strict=True):
            stored = [character.start() for character in _JSON_CHARACTER.finditer(text, start + 1, end - 1)]
            offsets += stored + [end - 1] * (len(piece) - len(stored))  # format 3 may leave out the line end
        offsets.append(strings[-1][1] - 1)
        # Jupyter stores each line as an item of its own.
        line_break = f'\\n",{text[span[0] + 1 : strings[0][0]]}"' if is_list else "\\n"
        for start, end, replacement in _splices("".join(cell.pieces), by_cell[cell.number]):
            lines = (json.dumps(line, ensure_ascii=text.isascii())[1:-1] for line in replacement.split("\n"))
            yield offsets[start], offsets[end], line_break.join(lines)
