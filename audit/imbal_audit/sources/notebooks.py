"""Reads Jupyter notebooks. The layout decides how, since editors write format numbers of their own."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from imbal_audit.sources.lexing import normalise_line_ends
from imbal_audit.sources.magics import Lines, rewrite_cell
from imbal_audit.sources.source import Cell, Unreadable


class StoredCell(NamedTuple):
    number: int
    keys: tuple[str | int, ...]  # the way from the top of the JSON to its source
    pieces: list[str]  # joined, they are the source


def notebook_cells(data: bytes) -> Iterator[Cell]:
    for stored in stored_cells(data):
        lines = Lines(normalise_line_ends("".join(stored.pieces)))
        rewrite_cell(lines)
        yield lines.cell(stored.number)


def stored_cells(data: bytes) -> list[StoredCell]:
    """The cells of Python code. An empty file and a notebook in another language have none."""
    if not data.strip():
        return []
    try:
        notebook = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error})") from None
    try:
        return list(_code_cells(notebook)) if _is_python(_language(notebook.get("metadata") or {})) else []
    except (AttributeError, KeyError, TypeError):
        raise Unreadable("it is JSON, but not laid out as a Jupyter notebook of format 3 or 4") from None


def _language(metadata: Any) -> str | None:
    kernel, about = metadata.get("kernelspec") or {}, metadata.get("language_info") or {}
    language: str | None = kernel.get("language") or about.get("name") or metadata.get("language")
    return language or {"ir": "R"}.get(kernel.get("name", ""))


def _is_python(language: str | None) -> bool:
    return not language or "python" in language.lower() or language.lower() == "pyspark"


def _code_cells(notebook: Any) -> Iterator[StoredCell]:
    old = "cells" not in notebook
    if old:
        sheets = [(("worksheets", at, "cells"), sheet["cells"]) for at, sheet in enumerate(notebook["worksheets"])]
    else:
        sheets = [(("cells",), notebook["cells"])]  # type: ignore[list-item]
    key = "input" if old else "source"
    cells = [((*keys, at, key), cell) for keys, sheet in sheets for at, cell in enumerate(sheet)]
    for number, (keys, cell) in enumerate(cells, 1):
        editor = (cell.get("metadata") or {}).get("vscode") or {}
        if cell["cell_type"] == "code" and _is_python(cell.get("language") or editor.get("languageId")):
            source = [] if cell[key] is None else cell[key]
            pieces = [source] if isinstance(source, str) else source
            if old:
                pieces = [piece if piece.endswith(("\n", "\r")) else f"{piece}\n" for piece in pieces]
            if not all(isinstance(piece, str) for piece in pieces):
                raise TypeError
            yield StoredCell(number, keys, pieces)
