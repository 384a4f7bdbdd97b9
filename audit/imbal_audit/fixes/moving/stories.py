"""Finds a finding's story in the code. A long one leaves out its innermost calls, which are filled in by name."""

from collections.abc import Iterator, Sequence

import libcst as cst

from imbal_audit.fixes.calls import known
from imbal_audit.fixes.editing.nodes import last_name
from imbal_audit.fixes.project import EditedProject, Site
from imbal_audit.report.finding import Finding


def sites(project: EditedProject, finding: Finding) -> list[Site]:
    """The cause, and then each call that led to it."""
    cause, *callers = (project.site(place) for place in reversed(finding.story[: finding.earlier_steps + 1]))
    found = [cause, *_callers_left_out(project, cause, callers), *callers]
    scopes = [(names, names.function_around(node)) for names, node in found]
    return [site for at, site in enumerate(found) if not at or scopes[at] != scopes[at - 1]]  # a lambda is no caller


def later_sites(project: EditedProject, finding: Finding) -> list[Site]:
    """Where the rows go after their cause. The last is where they are split."""
    earlier, later = finding.story[: finding.earlier_steps], finding.story[finding.earlier_steps + 1 :]
    found = [project.site(place) for place in later]
    told = [*map(project.site, earlier), *found[:-1]]
    return [*found[:-1], *(each for last in found[-1:] for each in _callers_left_out(project, last, told)), *found[-1:]]


def _callers_left_out(project: EditedProject, site: Site, told: Sequence[Site]) -> Iterator[Site]:
    """From the inside, as long as each function is called in just one place."""
    seen = set[cst.FunctionDef]()
    while told and (function := site.names.function_around(site.node)) and function not in seen:
        seen.add(function)
        word = function.name.value
        if any(last_name(name) == word for names, node in told for name in names.script.all(cst.Name, node)):
            return
        callers = [
            Site(names, call)
            for names in project.all_with(f"{word}(")
            for call in names.script.all(cst.Call)
            if last_name(call) == word and not known(names, call)
        ]
        if len(callers) != 1 or word.startswith("__"):
            return
        yield (site := callers[0])
