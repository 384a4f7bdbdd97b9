"""`# imbal: ignore[CODE]` comments: what they hide, and those that hide nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from imbal_audit.errors import suggestion
from imbal_audit.faults import Span
from imbal_audit.findings.finding import Finding, Place
from imbal_audit.findings.placing import finding_of, place
from imbal_audit.rules import RULES
from imbal_audit.sources.lexing import comments
from imbal_audit.sources.reading import read_source
from imbal_audit.sources.source import Unreadable

_SUPPRESSION = re.compile(r"#\s*imbal:\s*ignore\b(?:\s*\[([^\]]*)\])?")


class _Suppression(NamedTuple):
    code: str  # empty when the comment names none
    place: Place


def _suppressions(root: Path, path: str) -> Iterator[_Suppression]:
    try:
        source = read_source(path, (root / path).read_bytes())
    except (OSError, Unreadable):
        return
    for cell, start in zip(source.cells, source.starts, strict=True):
        for comment in comments(cell.code):
            for match in _SUPPRESSION.finditer(cell.code, *comment.span()):
                where = place(source, Span(path, start + match.start(), start + match.end()))
                for code in dict.fromkeys((match[1] or "").replace(",", " ").split() or [""]):
                    yield _Suppression(code, where)


def suppress(findings: Iterable[Finding], root: Path, paths: Iterable[str]) -> list[Finding]:
    """The findings that no comment in `paths` hides, and an IMB002 for each comment that hides none."""
    suppressions = [each for path in sorted(paths) for each in _suppressions(root, path)]
    by_line = defaultdict(list)
    for number, (code, where) in enumerate(suppressions):
        by_line[code, where.path, where.cell, where.line].append(number)
    used: set[int] = set()

    def is_shown(finding: Finding) -> bool:
        lines = [
            (each.path, each.cell, line) for each in finding.places for line in range(each.line, each.end_line + 1)
        ]
        hiding = [number for line in lines for number in by_line.get((finding.code, *line), ())]
        used.update(hiding)
        return not hiding

    findings = list(findings)
    unchecked = {finding.place.path for finding in findings if finding.code == "IMB001"}
    shown = list(filter(is_shown, findings))
    unused = [
        _unused(each)
        for number, each in enumerate(suppressions)
        if number not in used and each.code != "IMB002" and each.place.path not in unchecked
    ]
    return shown + list(filter(is_shown, unused))


def _unused(suppression: _Suppression) -> Finding:
    code, where = suppression
    if not code:
        message, advice = "This suppression names no rule", "Name the rule: `# imbal: ignore[IMB101]`."
    elif code not in RULES:
        by_name = {rule.name: rule.code for rule in RULES.values()}
        message, advice = f"`{code}` is not a rule code; {suggestion(by_name.get(code, code), RULES)}", ""
    else:
        message = f"No {code} finding points at this line"
        advice = "Remove the suppression, or move it to a line of the finding."
    return finding_of("IMB002", message, where, code, advice)
