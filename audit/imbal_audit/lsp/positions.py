"""From the protocol's positions to offsets in a text, and from a finding's place to a range."""

from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from imbal_audit.lsp.documents import Document, lines_of
from imbal_audit.report.finding import Location, absolute_path


def edited(text: str, change: types.TextDocumentContentChangeEvent, codec: PositionCodec) -> str:
    if not isinstance(change, types.TextDocumentContentChangePartial):
        return change.text
    lines = lines_of(text)

    def offset(position: types.Position) -> int:
        line = lines[position.line].rstrip("\r\n") if position.line < len(lines) else ""
        column = units = 0
        while column < len(line) and units < position.character:
            column, units = column + 1, units + codec.client_num_units(line[column])
        return sum(map(len, lines[: position.line])) + column

    return text[: offset(change.range.start)] + change.text + text[offset(change.range.end) :]


class Positions:
    """Places are those of the `audited` documents, and ranges are in the `texts` that the editor shows by now."""

    def __init__(self, audited: Mapping[Path, Document], texts: Mapping[str, str], codec: PositionCodec) -> None:
        self._audited, self._texts, self.codec = audited, texts, codec
        self._shifts: dict[Path, dict[str, tuple[int, int]]] = {}

    def document(self, place: Location) -> Document | None:
        return self._audited.get(absolute_path(place.path))

    def location(self, place: Location) -> types.Location:
        document = self.document(place)
        if document and document.parts:
            part = document.parts[(place.cell or 1) - 1 if document.is_notebook else 0]
            uri, shift = part.uri, part.first_line + self._shift(document, part.uri, part.first_line + place.line - 1)
        else:
            uri, shift = absolute_path(place.path).as_uri(), 0
        if place.cell and not (document and document.is_notebook):  # a notebook's JSON has no such line
            place = Location(place.path)
        start = self._position(place, place.line, place.column, shift)
        end = self._position(place, place.end_line, place.end_column, shift)
        return types.Location(uri, types.Range(start, end))

    def _position(self, place: Location, line: int, column: int, shift: int) -> types.Position:
        before = "".join(place.excerpt[line - place.line : line - place.line + 1])[: column - 1]
        return types.Position(max(line - 1 + shift, 0), column - 1 + self.codec.client_num_units(before) - len(before))

    def _shift(self, document: Document, uri: str, line: int) -> int:
        """Lines below an edit have moved by as many as it added."""
        known = self._shifts.setdefault(document.path, {})
        if uri not in known:
            old = "".join(part.text for part in document.parts if part.uri == uri)
            old_lines, new_lines = lines_of(old), lines_of(self._texts.get(uri, old))
            unchanged = sum(takewhile(bool, map(str.__eq__, old_lines, new_lines)))
            known[uri] = unchanged, len(new_lines) - len(old_lines)
        unchanged, added = known[uri]
        return max(added, unchanged - line) if line >= unchanged else 0
