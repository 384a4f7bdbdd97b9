"""Reads and writes the file of stored metrics."""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from imbal_audit.atomic import write_atomically

if TYPE_CHECKING:
    from pytest_imbalance.gates.snapshot import Entry

FILE_NAME = "imbalance-baseline.json"
FORMAT = "pytest-imbalance-baseline"
VERSION = 2
MAX_BYTES = 50_000_000
LOCK_SECONDS = 60


def read_baselines(path: Path) -> "dict[str, Entry]":
    """The entries by test. Only a missing file counts as empty."""
    __tracebackhide__ = True
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 1_000_000} MB")
        document = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise ValueError(f'it has no "format": "{FORMAT}"')
        version = document.get("version")
        if type(version) is not int or version < 1:
            raise ValueError("it has no valid version")
        if version <= VERSION:
            return _checked(document.get("baselines"), version)
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise ValueError(f"the baseline file {path} cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"the baseline file {path} is damaged: {error}. It was left as it is. Resolve its merge conflict, "
            "restore it from version control, or delete it and run pytest --imbalance-update."
        ) from None
    raise ValueError(
        f"the baseline file {path} has format version {version}, newer than the version {VERSION} that this "
        "release reads. It was left as it is. Upgrade pytest-imbalance."
    )


def update_baselines(path: Path, entries: "dict[str, Entry]") -> int:
    """Merge `entries` into the file, and return how many of them are new or changed."""
    from filelock import SoftFileLock  # the other kinds leave their file behind, and it is not safe to remove

    path.parent.mkdir(parents=True, exist_ok=True)
    target = path.resolve()
    with SoftFileLock(target.with_name(f".{target.name}.lock"), timeout=LOCK_SECONDS):
        stored = read_baselines(path)
        changed = sum(stored.get(key) != entry for key, entry in entries.items())
        if changed:
            document = {"format": FORMAT, "version": VERSION, "baselines": dict(sorted((stored | entries).items()))}
            text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
            write_atomically(path, text.encode(errors="backslashreplace"))
    return changed


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError(f"{Counter(key for key, _ in pairs).most_common(1)[0][0]!r} appears twice")
    return mapping


def _checked(entries: object, version: int) -> "dict[str, Entry]":
    if not isinstance(entries, dict):
        raise ValueError('it has no "baselines"')
    if version == 1:
        entries = {key: _from_version_1(entry) for key, entry in entries.items()}
    for key, entry in entries.items():
        if not _is_entry(entry):
            raise ValueError(f"the entry {key!r} lacks a field, or has a metric that is not a number")
    return dict(entries)


def _from_version_1(entry: Any) -> Any:
    """It filed metrics under texts, such as "all rows" and "class 3, segment web"."""
    if not isinstance(entry, dict) or not isinstance(entry.get("metrics"), dict):
        return entry
    parts = []
    for text, metrics in entry.pop("metrics").items():
        found = re.fullmatch(r"all rows|(?:class (?P<class>.*?))?(?:(?:^|, )segment (?P<segment>.*))?", text, re.DOTALL)
        scope = found and {kind: name for kind, name in found.groupdict().items() if name is not None}
        parts.append({"scope": scope, "metrics": metrics})
    return entry | {"members": None, "positives": None, "marks": None, "parts": parts}


def _is_entry(entry: object) -> bool:
    match entry:
        case {
            "identity": {"rows": int(), "labels": str(), "ids": str() | None, **unknown},
            "members": str() | None as members,
            "positive": int() | float() | str(),
            "positives": int() | None as positives,
            "prevalence": float(),
            "costs": dict() | None,
            "marks": dict() | None as marks,
            "parts": [_, *_] as parts,
        } if not unknown and (members is None or positives is not None):
            scopes = {str(part["scope"]) for part in parts if _is_part(part)}
            return len(scopes) == len(parts) and all(map(_is_mark, (marks or {}).values()))
    return False


def _is_part(part: object) -> bool:
    match part:
        case {"scope": dict(scope), "metrics": dict(metrics)} if all(type(name) is str for name in scope.values()):
            return all(type(value) in (int, float) and abs(value) <= sys.float_info.max for value in metrics.values())
    return False


def _is_mark(mark: object) -> bool:
    match mark:
        case {"by_position": float() | int(), "by_id": float() | int() | None, "scale": float() | int(), **unknown}:
            return not unknown
    return False
