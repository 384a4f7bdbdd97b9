"""An editor's scripts and notebooks as buffers. The protocol's types are slow to load, and stay out."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from imbal_audit.syntax.sources.scripts import decode
from imbal_audit.syntax.sources.source import Unreadable

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")  # `str.splitlines` knows more line ends than the protocol does


def lines_of(text: str) -> list[str]:
    return _LINE.findall(text)


class OpenText(NamedTuple):
    """A script's text, or a cell's."""

    uri: str
    text: str
    first_line: int = 0  # where the client puts several cells in one text


class Document(NamedTuple):
    path: Path
    parts: tuple[OpenText, ...]
    is_notebook: bool = False
    is_saved: bool = False

    @property
    def data(self) -> bytes:
        if self.is_notebook:
            return json.dumps({"cells": [{"cell_type": "code", "source": part.text} for part in self.parts]}).encode()
        text, encoding = self.parts[0].text, "utf-8"
        with suppress(Unreadable):
            encoding = decode("".join(lines_of(text[:500])[:2]).encode("ascii", "ignore"))[1]
        return text.encode(encoding, "replace")

    def texts_in(self, data: bytes) -> list[str]:
        """The text of each part, from `data` after a fix."""
        return [cell["source"] for cell in json.loads(data)["cells"]] if self.is_notebook else [decode(data)[0]]


def buffers_of(documents: Mapping[Path, Document]) -> dict[Path, bytes]:
    return {path: document.data for path, document in documents.items()}


def closed(script: Path) -> Document:
    return Document(script, (OpenText(script.as_uri(), decode(script.read_bytes())[0]),), is_saved=True)
