"""Findings as the protocol's diagnostics and hovers."""

from collections.abc import Iterable, Iterator
from textwrap import dedent
from typing import NamedTuple

from lsprotocol import types

from imbal_audit.fixes.recipes import RECIPES
from imbal_audit.lsp.positions import Positions
from imbal_audit.report.finding import Finding, Location
from imbal_audit.rules import RULES

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


class Mark(NamedTuple):
    """A finding, at one of its places."""

    finding: Finding
    place: Location
    uri: str
    diagnostic: types.Diagnostic


def marks(findings: Iterable[Finding], locator: Positions, has_quick_fixes: bool = True) -> Iterator[Mark]:
    """At its own place, and at its last step in each other open file: the user may be typing there."""
    seen = set()
    for finding in findings if has_quick_fixes else map(_with_command, findings):
        elsewhere = {step.path: step for step in finding.related if locator.document(step)}
        for place in (elsewhere | {finding.place.path: finding.place}).values():
            if (finding.fingerprint, place) not in seen:
                seen.add((finding.fingerprint, place))
                yield _mark(finding, place, locator)


def _with_command(finding: Finding) -> Finding:
    command = f"To mend it, save, run `imbal-audit --fix --unsafe-fixes {finding.place.path}`, and reload."
    return (
        finding._replace(advice=f"{finding.advice}\n{command}") if finding.fix or finding.code in RECIPES else finding
    )


def _mark(finding: Finding, place: Location, locator: Positions) -> Mark:
    def text(step: Location, words: str) -> str:
        return f"Cell {step.cell}, line {step.line}: {words}" if step.cell and not locator.document(step) else words

    location = locator.location(place)
    diagnostic = types.Diagnostic(
        range=location.range,
        message=text(place, f"{finding.message}\n{finding.advice}".strip()),
        severity=_SEVERITIES[finding.level],
        code=finding.code,
        source="imbal-audit",
        related_information=[
            types.DiagnosticRelatedInformation(locator.location(step), text(step, step.label or finding.name))
            for step in finding.story
            if step != place
        ],
    )
    return Mark(finding, place, location.uri, diagnostic)


def explanation(codes: Iterable[str]) -> str:
    """As Markdown. It holds none of the user's text."""
    parts = []
    for rule in (RULES[code] for code in dict.fromkeys(codes)):
        parts += [f"**{rule.code} {rule.name}**: {rule.summary}", dedent(rule.explanation).strip()]
    return "\n\n".join(parts)
