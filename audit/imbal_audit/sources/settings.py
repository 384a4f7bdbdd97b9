"""Reads the YAML, JSON and TOML files from which audited code takes its paths and options."""

import json
from pathlib import Path

MAX_BYTES = 1_000_000  # a larger file is data


def settings_bytes(file: Path) -> bytes:
    """Empty for a file that is too large or cannot be read."""
    try:
        return file.read_bytes() if file.stat().st_size <= MAX_BYTES else b""
    except OSError:
        return b""


def parse_settings(path: str, data: bytes) -> object:
    """Broken YAML gives a ValueError. Broken JSON gives None, since it is as often lines of data as settings."""
    try:
        if path.endswith(".json"):
            return json.loads(data)
        if path.endswith(".toml"):
            import tomllib

            return tomllib.loads(data.decode("utf-8-sig"))
        return _parse_yaml(data)
    except Exception as error:
        mark, problem = (
            getattr(error, "problem_mark", None),
            getattr(error, "problem", None) or getattr(error, "reason", error),
        )
        line = f" on line {mark.line + 1}" if mark else ""
        return None if path.endswith((".json", ".toml")) else ValueError(f"it is not valid YAML{line} ({problem})")


def _parse_yaml(data: bytes) -> object:
    import yaml

    class Loader(yaml.SafeLoader):
        """A value with a tag of its own is lost, and the rest of the file is not."""

    Loader.add_multi_constructor("", lambda *_: "?")
    return yaml.load(data, Loader)
