"""A committed list of the findings that a team has accepted for now."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from imbal_audit.errors import UsageError
from imbal_audit.findings.finding import Finding, relative_path

_VERSION = 1


class _Entry(NamedTuple):
    path: str  # from the baseline's folder
    code: str
    fingerprint: str
    through: tuple[str, ...]


class Baseline:
    def __init__(self, entries: Iterable[_Entry] = ()) -> None:
        self._entries: dict[str, _Entry] = {}
        for entry in entries:
            earlier = self._entries.get(entry.fingerprint, entry)
            self._entries[entry.fingerprint] = entry._replace(through=tuple(sorted({*earlier.through, *entry.through})))

    @classmethod
    def read(cls, file: Path) -> "Baseline":
        try:
            stored = json.loads(file.read_bytes())
            version = int(stored["version"])
            if version == _VERSION:
                return cls(
                    _Entry(str(row["path"]), str(row["code"]), row["fingerprint"], tuple(row.get("through", ())))
                    for row in stored["findings"]
                )
        except FileNotFoundError:
            raise UsageError(f"no baseline at {file}; create it with `--write-baseline {file}`") from None
        except OSError as error:
            raise UsageError(f"cannot read the baseline {file}: {error.strerror}") from None
        except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
            raise UsageError(f"the baseline {file} is not valid JSON: {error}") from None
        except (KeyError, TypeError, ValueError):
            raise UsageError(f"{file} is not a baseline of imbal-audit") from None
        raise UsageError(f"the baseline {file} has format {version}, and this release reads {_VERSION}; upgrade it")

    def __iter__(self) -> Iterator[_Entry]:
        return iter(sorted(self._entries.values()))

    def covers(self, finding: Finding) -> bool:
        """An old fault that now reaches another file is a new leak."""
        entry = self._entries.get(finding.fingerprint)
        return entry is not None and set(finding.through) <= set(entry.through)


def write_baseline(file: Path, findings: Iterable[Finding], audited: Iterable[str]) -> None:
    """Entries for files that still exist and were not audited stay. A file that is no baseline is not overwritten."""
    from imbal_audit.atomic import write_atomically

    folder = file.resolve().parent
    renewed = {relative_path(path, folder) for path in audited}
    earlier = Baseline.read(file) if file.exists() and file.stat().st_size else Baseline()
    entries = [entry for entry in earlier if entry.path not in renewed and (folder / entry.path).exists()]
    entries += [
        _Entry(relative_path(each.place.path, folder), each.code, each.fingerprint, tuple(each.through))
        for each in findings
    ]
    # One finding on each line, in a fixed order, keeps diffs small.
    rows = ({key: value for key, value in entry._asdict().items() if value} for entry in Baseline(entries))
    lines = ",".join(f"\n    {json.dumps(row)}" for row in rows)
    try:
        write_atomically(file, f'{{\n  "version": {_VERSION},\n  "findings": [{lines}\n  ]\n}}\n'.encode())
    except OSError as error:
        raise UsageError(f"cannot write the baseline {file}: {error.strerror}") from None
