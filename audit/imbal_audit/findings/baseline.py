"""A committed list of the findings that a team has accepted for now."""

import json
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from imbal_audit.errors import UsageError
from imbal_audit.findings.finding import Finding

_VERSION = 1
_FIELDS = ("path", "code", "fingerprint")


def read_baseline(file: Path) -> list[dict[str, str]]:
    try:
        stored = json.loads(file.read_bytes())
        version = stored["version"]
        if version == _VERSION:
            return [{field: str(entry[field]) for field in _FIELDS} for entry in stored["findings"]]
    except FileNotFoundError:
        raise UsageError(f"no baseline at {file}; create it with `--write-baseline {file}`") from None
    except OSError as error:
        raise UsageError(f"cannot read the baseline {file}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the baseline {file} is not valid JSON: {error}") from None
    except (KeyError, TypeError):
        raise UsageError(f"{file} is not a baseline of imbal-audit") from None
    raise UsageError(f"the baseline {file} has format {version!r}, and this release reads {_VERSION}; upgrade it")


def write_baseline(file: Path, findings: Iterable[Finding], audited: Collection[str]) -> None:
    """Entries for files that still exist and were not audited stay. A file that is no baseline is not overwritten."""
    from imbal_audit.atomic import write_atomically

    folder = file.resolve().parent

    def stored_path(path: Path | str) -> str:
        return Path(os.path.relpath(path, folder)).as_posix()

    renewed = set(map(stored_path, audited))
    earlier = read_baseline(file) if file.exists() and file.stat().st_size else []
    rows = {
        tuple(entry.values()) for entry in earlier if entry["path"] not in renewed and (folder / entry["path"]).exists()
    }
    rows |= {(stored_path(finding.place.path), finding.code, finding.fingerprint) for finding in findings}
    # One finding on each line, in a fixed order, keeps diffs small.
    lines = ",".join(f"\n    {json.dumps(dict(zip(_FIELDS, row, strict=True)))}" for row in sorted(rows))
    try:
        write_atomically(file, f'{{\n  "version": {_VERSION},\n  "findings": [{lines}\n  ]\n}}\n'.encode())
    except OSError as error:
        raise UsageError(f"cannot write the baseline {file}: {error.strerror}") from None
