"""The one place where a project's files are read: an editor's buffer if there is one, and otherwise the disk."""

import os
import posixpath
import time
from collections.abc import Container, Mapping
from pathlib import Path

from imbal_audit.syntax.sources.source import Source

_LARGEST_SETTINGS = 1_000_000  # bytes; a larger file is data
_SETTLED_NANOSECONDS = 2 * 10**9  # a file changed since then may change again within one tick of its clock


class Files:
    """Paths are POSIX and relative to the root."""

    def __init__(self, root: Path, buffers: Mapping[Path, bytes]) -> None:
        self.root = root
        self.buffers = {
            file.relative_to(root).as_posix(): data for file, data in buffers.items() if file.is_relative_to(root)
        }
        self._embedded: dict[str, tuple[str, str]] = {}

    def embed(self, notebook: str, script: str, taken: Container[str]) -> str:
        """The path for a script that a notebook holds: where `%%writefile` would put it, if that is free."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(notebook), script))
        if path in taken or path.startswith(("/", "../")):
            path = f"{notebook} {script.replace('/', ' ')}"
        self._embedded[path] = notebook, script
        return path

    def holder(self, path: str) -> str:
        """The file that holds this path's code."""
        return self._embedded[path][0] if path in self._embedded else path

    def read(self, path: str) -> bytes:
        """Raises `OSError`."""
        path = self.holder(path)
        if path in self.buffers:
            return self.buffers[path]
        with open(f"{self.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
            return file.read()

    def source(self, path: str, data: bytes) -> Source:
        """Raises `Unreadable`."""
        from imbal_audit.syntax.sources.reading import read_source

        holder, script = self._embedded.get(path, (path, ""))
        return read_source(holder, data, script)

    def read_settings(self, path: str) -> bytes:
        """Empty for a file that is too large or cannot be read."""
        try:
            is_data = path not in self.buffers and (self.root / path).stat().st_size > _LARGEST_SETTINGS
            return b"" if is_data else self.read(path)
        except OSError:
            return b""

    def stamp(self, path: str) -> tuple[int, ...]:
        """Equal for as long as the file is unchanged, and empty when that cannot be told without reading it."""
        path = self.holder(path)
        try:
            stat = os.stat(f"{self.root}/{path}")  # noqa: PTH116
        except OSError:
            return ()
        if path in self.buffers or max(stat.st_mtime_ns, stat.st_ctime_ns) > time.time_ns() - _SETTLED_NANOSECONDS:
            return ()
        return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino
