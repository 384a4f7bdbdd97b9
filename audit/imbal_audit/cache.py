"""Keeps results between runs. Whatever is missing, damaged or unwritable is simply worked out again."""

import functools
import hashlib
import importlib.util
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

FOLDER_NAME = ".imbal_audit_cache"


def digest(*parts: bytes | str) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(part if isinstance(part, bytes) else part.encode(errors="surrogatepass"))
        hasher.update(b"\0")
    return hasher.hexdigest()[:32]


def encode(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":"), check_circular=False).encode()


@functools.cache
def _installation() -> str:
    """Changes with any file of the auditor, with libcst and with Python."""
    files = [os.path.join(top, name) for top, _, names in os.walk(Path(__file__).parent) for name in names]  # noqa: PTH118
    libcst = importlib.util.find_spec("libcst")
    files.append(str(libcst and libcst.origin))
    stats = [os.stat(file) for file in sorted(files) if file.endswith(".py")]  # noqa: PTH116
    return digest(sys.version, repr([(stat.st_mtime_ns, stat.st_size) for stat in stats]))


class Cache:
    """One file for each name, so the folder grows with the project and not with its history."""

    def __init__(self, root: Path, enabled: bool) -> None:
        self._folder = root / FOLDER_NAME
        self._installation = _installation() if enabled else ""
        self.enabled = enabled

    def _seal(self, key: str, payload: bytes) -> bytes:
        return digest(self._installation, key, payload).encode()

    def get(self, name: str, key: str = "") -> bytes | None:
        if self.enabled:
            with suppress(OSError):
                seal, _, payload = (self._folder / digest(name)).read_bytes().partition(b"\n")
                if seal == self._seal(key, payload):
                    return payload
        return None

    def get_table(self, name: str, key: str = "") -> dict[str, Any]:
        table: dict[str, Any] = json.loads(self.get(name, key) or b"{}")
        return table

    def put(self, name: str, payload: bytes, key: str = "") -> None:
        if not self.enabled:
            return
        from imbal_audit.atomic import write_atomically

        file = self._folder / digest(name)
        with suppress(OSError):
            # A link that came with a checkout must not steer a write to some other file.
            if self._folder.is_symlink() or file.is_symlink():
                return
            self._folder.mkdir(exist_ok=True)
            with suppress(FileExistsError), (self._folder / ".gitignore").open("xb") as stream:
                stream.write(b"*\n")
            write_atomically(file, self._seal(key, payload) + b"\n" + payload)
