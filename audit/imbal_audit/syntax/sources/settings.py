"""Reads the YAML, JSON and TOML files from which audited code takes its paths and options."""

import json
from functools import lru_cache


@lru_cache(64)  # each script that uses the file asks again
def parse_settings(path: str, data: bytes) -> object:
    """A broken file gives a ValueError, except that JSON gives None: it is as often lines of data as settings."""
    kind = path.rpartition(".")[2].upper().replace("YML", "YAML")
    try:
        if kind == "JSON":
            return json.loads(data)
        if kind == "TOML":
            import tomllib

            return tomllib.loads(data.decode("utf-8-sig"))
        return _parse_yaml(data)
    except Exception as error:
        mark, problem = (
            getattr(error, "problem_mark", None),
            getattr(error, "problem", None) or getattr(error, "reason", error),
        )
        line = f" on line {mark.line + 1}" if mark else ""
        return None if kind == "JSON" else ValueError(f"it is not valid {kind}{line} ({problem})")


def _parse_yaml(data: bytes) -> object:
    import yaml

    class Loader(yaml.SafeLoader):
        """A value with a tag of its own is lost, and the rest of the file is not."""

    Loader.add_multi_constructor("", lambda *_: "?")
    return yaml.load(data, Loader)
