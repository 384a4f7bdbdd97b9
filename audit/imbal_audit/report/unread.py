"""IMB001 and IMB003: code that was not checked. A subject covers all of it, so a baseline hides no leak added there."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from imbal_audit.domain.telling_names import is_a_lesson, is_set_aside
from imbal_audit.hashing import digest
from imbal_audit.report.finding import Location, Story
from imbal_audit.report.placing import essence, story_of
from imbal_audit.syntax.sources.lexing import evaluates, resamples
from imbal_audit.syntax.sources.source import Source

_BINDING = re.compile(r"^(?:def |class )(\w+)|^(\w[\w, ]*)(?:\[.*?\] *)?=", re.MULTILINE)
_BLANK = re.compile(r"your (own )?(code|answer|solution)|<fill.?in", re.IGNORECASE)  # that a student is to fill
_PLACEHOLDER = re.compile(r"[=:,(] *<\w[\w .'/-]*>")  # for a value that only the reader has
_CALL = re.compile(r"\w\(")
_WORD = re.compile(r"\w+")
_REPAIR = "Nothing in it was checked. Repair it, or list the file under `exclude` in [tool.imbal-audit]."
_CHECK = "Check it yourself, and then list the file under `per-file-ignores` in [tool.imbal-audit]."


def unreadable(path: str, reason: str, line: int = 1, content: str = "") -> Story:
    story = story_of("IMB001", f"This cannot be read: {reason}", Location(path, None, line, 1, line), content, _REPAIR)
    return _as_note(story) if is_a_lesson(path) and not content else story  # a lesson that is not here


def _as_note(story: Story) -> Story:
    return story._replace(finding=story.finding._replace(level="note"))


def harmless(story: Story) -> Story:
    """Where nothing resamples or evaluates. A file whose content we never saw might; it has no subject."""
    return _as_note(story) if story.subject else story


def gaps(path: str, source: Source, refusals: Iterable[tuple[str, int]]) -> list[Story]:
    """`refusals` say why the parser left a cell out, and at which offset."""
    stories = []
    refused = {bisect_right(source.starts, offset) - 1: (reason, offset) for reason, offset in refusals}
    skipped = defaultdict(list)
    for index, cell in enumerate(source.cells):
        if cell.language and (index in refused or not cell.code.strip()) and cell.written.strip():
            skipped[cell.language].append(index)
        elif index in refused:
            reason, offset = refused[index]
            message = f"This {'cell' if len(source.cells) > 1 else 'file'} cannot be parsed: {reason}"
            story = story_of("IMB001", message, Location.of(path, source, offset, offset), essence(cell.code), _REPAIR)
            stories.append(story if _may_hide_a_fault(path, source, index) else harmless(story))
    return stories + [_skipped(path, source, language, indices) for language, indices in skipped.items()]


def _may_hide_a_fault(path: str, source: Source, index: int) -> bool:
    """The cell resamples, fits or evaluates, or makes something that a later one uses. In a lesson, only the first."""
    code = source.cells[index].code
    if is_a_lesson(path) or is_set_aside(path) or _BLANK.search(code):
        return resamples(code)
    if len(source.cells) == 1:
        return True
    bound = {name for match in _BINDING.findall(code) for name in _WORD.findall(" ".join(match))}
    later = (word for cell in source.cells[index + 1 :] for word in _WORD.findall(cell.code))
    is_needed = not (bound.isdisjoint(later) or (_PLACEHOLDER.search(code) and not _CALL.search(code)))
    return evaluates(code) or bool(re.search(r"\.(fit|sample)", code)) or is_needed


def _skipped(path: str, source: Source, language: str, indices: list[int]) -> Story:
    evaluating = [index for index in indices if evaluates(source.cells[index].written)]
    start = source.starts[(evaluating or indices)[0]]
    others = f", and {len(indices) - 1} more like it," if len(indices) > 1 else ""
    harm = ", though it seems to resample or evaluate" if evaluating else ""
    message = f"This `{language}` code{others} was not checked{harm}"
    subject = digest(*(source.cells[index].written for index in evaluating))
    story = story_of("IMB003", message, Location.of(path, source, start, start), subject, _CHECK)
    matters = any(resamples(source.cells[index].written) for index in indices) if is_a_lesson(path) else evaluating
    return story if matters else harmless(story)
