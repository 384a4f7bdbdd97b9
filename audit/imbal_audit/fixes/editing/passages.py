"""From splices in a file's plain Python to changes of the lines as they are written, in scripts and in cells."""

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from imbal_audit.fixes.editing.script import Script
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Change, Location

Splice = tuple[int, int, str]  # from, to, and the text to put there


class _Passage(NamedTuple):
    cell: int | None
    line: int
    old: str
    new: str


def as_changes(script: Script, splices: Iterable[Splice]) -> list[Change]:
    by_cell = defaultdict(list)
    for splice in sorted(splices, key=lambda each: each[:2]):
        by_cell[script.cell_at(splice[0])].append(splice)
    passages = [each for index, own in by_cell.items() for each in _passages(script, index, own)]
    lost = _from_hashes(each.old for each in passages) - _from_hashes(each.new for each in passages)
    require(script.comments.isdisjoint(lost), "a comment would be lost")
    return [change for passage in passages for change in _changes(script.path, passage)]


def _passages(script: Script, index: int, splices: Sequence[Splice]) -> Iterator[_Passage]:
    """The whole lines around the splices of one cell. Those that meet make one passage."""
    source = script.source
    cell, lines = source.cells[index], script.written_lines[index]

    def place(at: int) -> tuple[int, int]:
        if at > source.starts[index] + len(cell.code):
            return len(lines) - 1, len(lines[-1])
        position = source.position(at)
        return position.line - cell.first_line, position.column - 1

    groups: list[list[tuple[tuple[int, int], tuple[int, int], str]]] = []
    for start, end, replacement in ((place(start), place(end), text) for start, end, text in splices):
        require(not groups or start >= groups[-1][-1][1], "two of its edits would overlap")
        if not groups or start[0] > groups[-1][-1][1][0] + 1:
            groups.append([])
        groups[-1].append((start, end, replacement))
    for group in groups:
        # A cell's last line goes with the break before it.
        first, last = max(group[0][0][0] - 1, 0), group[-1][1][0]
        offsets = [0, *accumulate(map(len, lines[first : last + 1]))]
        old = new = "".join(lines[first : last + 1])
        for start, end, replacement in reversed(group):
            kept, resumed = (offsets[line - first] + column for line, column in (start, end))
            new = new[:kept] + replacement + new[resumed:]
        added = "\n" * (last == len(lines) - 1)
        yield _Passage(cell.number, cell.first_line + first, old.removesuffix(added), new.removesuffix(added))


def _from_hashes(texts: Iterable[str]) -> Counter[str]:
    """The rest of the line from each `#`, since a passage may begin inside a string."""
    return Counter(rest.strip() for text in texts for rest in re.findall("(?=(#.*))", text))


def _changes(path: str, passage: _Passage) -> Iterator[Change]:
    """Only the lines that differ, so that the others keep their very bytes."""
    old, new = (re.findall(r".*\n|.+", text) for text in (passage.old, passage.new))

    def position(index: int) -> tuple[int, int]:
        is_past_the_end = index == len(old) > 0 and not old[-1].endswith("\n")
        return (passage.line + index - 1, len(old[-1]) + 1) if is_past_the_end else (passage.line + index, 1)

    for tag, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            place = Location(path, passage.cell, *position(start), *position(end))
            yield Change(place, "".join(new[new_start:new_end]))
