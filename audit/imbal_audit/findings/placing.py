"""Turns offsets into cells, lines and columns."""

import re
from collections.abc import Callable, Sequence

from imbal_audit.cache import digest
from imbal_audit.faults import Fault, Fix, Span
from imbal_audit.findings.finding import Change, Finding, Place, Repair
from imbal_audit.rules import RULES
from imbal_audit.sources.lexing import STRING_OR_COMMENT
from imbal_audit.sources.source import Source

Sources = Callable[[str], Source]

_EXCERPT_LINES = 4
_EXCERPT_WIDTH = 400
_LAYOUT = re.compile(r"[\s\\]+|,(?=\s*[)\]}])")
_DEFINITION = re.compile(r"(?:async\s+)?(?:def|class)\s+(\w+)")
_UNREAD_ADVICE = "Nothing in it was checked. Repair it, or list the file under `exclude` in [tool.imbal-audit]."


def place(source: Source, span: Span, label: str = "") -> Place:
    start, end = source.position(span.start), source.position(max(span.start, span.end))
    excerpt = [line[:_EXCERPT_WIDTH] for line in source.written_lines(span.start, span.end)[:_EXCERPT_LINES]]
    return Place(span.path, start.cell, start.line, start.column, end.line, end.column, label, excerpt)


def finding_of(code: str, message: str, where: Place, identity: str, advice: str = "") -> Finding:
    rule = RULES[code]
    return Finding(code, rule.name, rule.level, message, where, advice=advice, fingerprint=digest(code, identity))


def place_fault(fault: Fault, sources: Sources) -> Finding:
    span = fault.span
    source = sources(span.path)
    # The level counts, so that a harmless note in a baseline does not hide the warning that it may become.
    identity = f"{fault.level} {_scope(source.text, span.start)} {_essence(source.text[span.start : span.end])}"
    advice = _quoting(fault.advice, fault.quotes, sources)
    finding = finding_of(fault.code, fault.message, place(source, span, fault.label), identity, advice)
    return finding._replace(
        level=fault.level or finding.level,
        related=[place(sources(step.span.path), step.span, step.label) for step in fault.steps],
        fix=fault.fix and _repair(fault.fix, sources),
    )


def unread_file(path: str, reason: str, line: int = 1, content: str = "") -> Finding:
    where = Place(path, line=line, end_line=line)
    return finding_of("IMB001", f"This cannot be read: {reason}", where, content, _UNREAD_ADVICE)


def unparsed_code(path: str, source: Source, reason: str, offset: int) -> Finding:
    """Its fingerprint covers all the unchecked code, so a baseline cannot hide a leak that is added there."""
    cell = next(cell for cell, start in zip(source.cells[::-1], source.starts[::-1], strict=True) if start <= offset)
    message = f"This {'cell' if len(source.cells) > 1 else 'file'} cannot be parsed: {reason}"
    return finding_of("IMB001", message, place(source, Span(path, offset, offset)), _essence(cell.code), _UNREAD_ADVICE)


def _quoting(template: str, quotes: Sequence[Span], sources: Sources) -> str:
    return template.format(*(sources(path).text[start:end] for path, start, end in quotes)) if quotes else template


def _repair(fix: Fix, sources: Sources) -> Repair | None:
    changes = []
    for span, template, quotes in fix.edits:
        source, text = sources(span.path), _quoting(template, quotes, sources)
        position = source.position(span.start)
        if position.quoted or ("\n" in text and position.shifted):  # a new line would lack this one's prompt or magic
            return None
        changes.append(Change(place(source, span)._replace(excerpt=()), text))
    return Repair(fix.title, fix.safe, changes)


def _essence(code: str) -> str:
    """The code without what a formatter changes."""
    uncommented = STRING_OR_COMMENT.sub(lambda match: "" if match[0][0] == "#" else match[0], code)
    return _LAYOUT.sub("", uncommented).replace("'", '"')


def _scope(text: str, offset: int) -> str:
    """The name of the nearest function or class around an offset."""
    end = text.find("\n", offset)
    indent = len(text)
    while end > 0 and indent:
        start = text.rfind("\n", 0, end) + 1
        line = text[start:end].lstrip()
        if line[:1] not in ("", "#", ")") and end - start - len(line) < indent:
            indent = end - start - len(line)
            if definition := _DEFINITION.match(line):
                return definition[1]
        end = start - 1
    return ""
