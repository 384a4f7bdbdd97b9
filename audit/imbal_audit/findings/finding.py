"""A fault with all that is needed to print or fix it, as plain data."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from imbal_audit.faults import Level


def relative_path(file: Path | str, folder: Path) -> str:
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:  # on another drive
        return Path(file).absolute().as_posix()


class Place(NamedTuple):
    path: str
    cell: int | None = None
    line: int = 1
    column: int = 1  # 1-based, in characters
    end_line: int = 1
    end_column: int = 1  # just past the end
    label: str = ""
    excerpt: Sequence[str] = ()  # the first lines, as written

    def __str__(self) -> str:
        return f"{self.path}:{f'cell {self.cell}:' if self.cell else ''}{self.line}:{self.column}"


class Change(NamedTuple):
    place: Place
    text: str


class Repair(NamedTuple):
    title: str
    safe: bool
    changes: Sequence[Change]


class Finding(NamedTuple):
    code: str
    name: str
    level: Level
    message: str
    place: Place
    related: Sequence[Place] = ()
    advice: str = ""
    fix: Repair | None = None
    fingerprint: str = ""  # at first only of the code; the path and the count of twins are added for the report
    through: Sequence[str] = ()  # the other files of its story, from the top of the repository
    fails: bool = False  # its level is at or above `fail-on`

    @property
    def places(self) -> tuple[Place, ...]:
        return (self.place, *self.related)

    def order(self) -> tuple[str, int, int, int, str]:
        return self.place.path, self.place.cell or 0, self.place.line, self.place.column, self.code

    def with_paths(self, rename: Callable[[str], str]) -> "Finding":
        def move(place: Place) -> Place:
            return Place(rename(place.path), *place[1:])

        fix = self.fix and self.fix._replace(changes=[Change(move(place), text) for place, text in self.fix.changes])
        return self._replace(place=move(self.place), related=[move(place) for place in self.related], fix=fix)

    @classmethod
    def from_data(cls, data: Sequence[Any]) -> "Finding":
        code, name, level, message, place, related, advice, fix, fingerprint, *_ = data
        repair = fix and Repair(fix[0], fix[1], [Change(Place(*where), text) for where, text in fix[2]])
        return cls(
            code, name, level, message, Place(*place), [Place(*each) for each in related], advice, repair, fingerprint
        )
