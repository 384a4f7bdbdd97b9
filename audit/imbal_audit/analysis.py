"""From lowered files to faults: interpret the project, then ask each rule."""

import sys
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from imbal_audit.faults import Fault, Span
from imbal_audit.flow.functions import DEEPEST_CALL
from imbal_audit.flow.project import Project as Project
from imbal_audit.flow.project import Vocabulary as Vocabulary
from imbal_audit.flow.runs import interpret
from imbal_audit.flow.trace import TooDeep
from imbal_audit.rules import RULES

_FRAMES_PER_CALL = 100
_SEVERITY = {"note": 0, "warning": 1, "error": 2}


class Analysis(NamedTuple):
    faults: list[Fault]
    written: set[str]  # where data files may be saved; groups whose locations meet must be analysed together
    read: set[str]


def analyse(project: Project, entries: Sequence[str]) -> Analysis:
    """Run each entry as a script, and then its uncalled functions with unknown arguments."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, DEEPEST_CALL * _FRAMES_PER_CALL))
    try:
        trace, files = interpret(project._replace(paths=frozenset(project.paths)), entries)
    finally:
        sys.setrecursionlimit(limit)
    faults: dict[tuple[Span, str], Fault] = {}
    for (place,) in islice(trace.all(TooDeep), 1):
        faults[place.span, "IMB001"] = Fault("IMB001", place.span, f"Calls nest more than {DEEPEST_CALL:,} deep here")
    for rule in RULES.values():
        for fault in rule.check(trace) if rule.check else ():
            # A line that is reached many times gets one finding, and a fix only if every visit asks for the same.
            first = faults.setdefault((fault.span, fault.code), fault)
            worst = max(first, fault, key=lambda each: _SEVERITY[each.level or rule.level])
            faults[fault.span, fault.code] = worst._replace(fix=fault.fix if fault.fix == first.fix else None)
    return Analysis([faults[key] for key in sorted(faults) if key[0].start >= 0], files.written, files.read)
