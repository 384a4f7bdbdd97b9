"""Reads Jupyter notebooks. The layout decides how, since editors write format numbers of their own."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from imbal_audit.syntax.sources.lexing import normalise_line_ends
from imbal_audit.syntax.sources.magics import Lines, rewrite_cell
from imbal_audit.syntax.sources.source import Absent, Cell, Unreadable

_NOT_PROGRAMS = {"sql", "markdown", "html", "raw", "plaintext", "json", "yaml", "bash", "shellscript", "powershell"}


class StoredCell(NamedTuple):
    number: int
    keys: tuple[str | int, ...]  # the way from the top of the JSON to its source
    pieces: list[str]  # joined, they are the source
    language: str  # empty for Python
    is_language_guessed: bool  # by an editor, where the kernel is Python's


def notebook_cells(data: bytes) -> Iterator[Cell]:
    for stored in stored_cells(data):
        lines = Lines(normalise_line_ends("".join(stored.pieces)))
        if stored.language.lower() in _NOT_PROGRAMS:
            lines.skip()
        elif stored.language and not stored.is_language_guessed:
            lines.skip(stored.language)
        else:
            lines.language = stored.language  # so it is Python if it parses
            rewrite_cell(lines)
        yield lines.cell(stored.number)


def stored_cells(data: bytes) -> list[StoredCell]:
    """The cells of code. An empty file has none."""
    if not data.strip():
        return []
    if data.startswith(b"version https://git-lfs"):
        raise Absent("it is a Git LFS pointer; fetch the notebook with `git lfs pull`")
    try:
        notebook = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error})") from None
    try:
        return list(_code_cells(notebook, _other_language(_language(notebook.get("metadata") or {}))))
    except (AttributeError, KeyError, TypeError):
        raise Unreadable("it is JSON, but not laid out as a Jupyter notebook of format 3 or 4") from None


def _language(metadata: Any) -> str | None:
    kernel, about = metadata.get("kernelspec") or {}, metadata.get("language_info") or {}
    language: str | None = kernel.get("language") or about.get("name") or metadata.get("language")
    return language or {"ir": "R"}.get(kernel.get("name", ""))


def _other_language(language: str | None) -> str:
    return "" if not language or re.search("python|pyspark|sage", language.lower()) else language


def _code_cells(notebook: Any, kernel_language: str) -> Iterator[StoredCell]:
    old = "cells" not in notebook
    if old:
        sheets = [(("worksheets", at, "cells"), sheet["cells"]) for at, sheet in enumerate(notebook["worksheets"])]
    else:
        sheets = [(("cells",), notebook["cells"])]  # type: ignore[list-item]
    key = "input" if old else "source"
    cells = [((*keys, at, key), cell) for keys, sheet in sheets for at, cell in enumerate(sheet)]
    for number, (keys, cell) in enumerate(cells, 1):
        editor = (cell.get("metadata") or {}).get("vscode") or {}
        if cell["cell_type"] == "code":
            source = [] if cell[key] is None else cell[key]
            pieces = [source] if isinstance(source, str) else source
            if old:
                pieces = [piece if piece.endswith(("\n", "\r")) else f"{piece}\n" for piece in pieces]
            if not all(isinstance(piece, str) for piece in pieces):
                raise TypeError
            language = kernel_language or _other_language(cell.get("language") or editor.get("languageId"))
            yield StoredCell(number, keys, pieces, language, not (kernel_language or cell.get("language")))
