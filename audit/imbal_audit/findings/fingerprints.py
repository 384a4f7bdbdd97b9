"""Gives findings an identity that lasts while lines move, and merges those that are one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from imbal_audit.cache import digest
from imbal_audit.findings.finding import Finding


def fingerprinted(findings: Iterable[Finding], project: str) -> Iterator[Finding]:
    """`project` is the root's path in its repository. Findings on equal code in one file are told apart by order."""
    prefix = "" if project == "." else f"{project}/"
    twins: dict[tuple[str, str], dict[object, int]] = defaultdict(dict)
    for finding in sorted(findings, key=Finding.order):
        path = finding.place.path
        seen = twins[path, finding.fingerprint]
        number = seen.setdefault(finding.order(), len(seen))
        yield finding._replace(
            fingerprint=digest(prefix + path, finding.fingerprint, str(number)),
            through=sorted({prefix + place.path for place in finding.related if place.path != path}),
        )


def merged(stories: Iterable[Finding]) -> list[Finding]:
    """A shared helper has a story for each file that it leaks into. It is one finding, with the first of them."""
    first: dict[object, Finding] = {}
    for finding in stories:
        first.setdefault((finding.order(), finding.fingerprint), finding)
    return sorted(first.values(), key=Finding.order)
