"""Carries out a parsed command line."""

import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

from imbal_audit.audit import Report, audit
from imbal_audit.configuration import Options
from imbal_audit.errors import UsageError
from imbal_audit.findings.baseline import write_baseline
from imbal_audit.output import machine, terminal

_MANY_FINDINGS = 10
_MOST_FIX_ROUNDS = 10  # fixes that overlap wait for the next round


class Response(NamedTuple):
    output: str
    notes: list[str]  # for standard error
    status: int


def run(call: Namespace) -> Response:
    if call.explain is not None:
        from imbal_audit.output.explain import explain

        return Response(explain(call.explain), [], 0)
    if call.write_baseline and (call.fix or call.diff):
        raise UsageError("--write-baseline cannot be combined with --fix or --diff")
    report = _audit(call)
    if call.write_baseline and not report.errors:
        return _accept(call, report)
    if call.diff:
        return _preview(call, report)
    fixed, notes = 0, []
    if call.fix:
        from imbal_audit.fixes.planning import plan_fixes

        for _ in range(_MOST_FIX_ROUNDS):
            plan = plan_fixes(report, call.unsafe_fixes)
            plan.write()
            fixed, notes = fixed + plan.count, plan.problems
            if not plan.count:
                break
            report = _audit(call)
    summary = "" if call.quiet else terminal.summary(report.findings, len(report.files), len(report.baselined), fixed)
    if summary and not report.has_baseline and sum(finding.fails for finding in report.findings) >= _MANY_FINDINGS:
        summary += (
            "\nTo accept these for now and fail only on new ones: imbal-audit --write-baseline imbal-baseline.json"
        )
    return _respond(call, report, _formatted(report, call.output_format, summary), notes)


def _audit(call: Namespace) -> Report:
    options = Options(
        select=call.select,
        extend_select=call.extend_select or (),
        ignore=call.ignore or (),
        exclude=call.exclude or (),
        fail_on=call.fail_on,
        baseline=call.baseline,
        use_baseline=not (call.write_baseline or call.no_baseline),
        force_exclude=call.force_exclude,
        cache=not call.no_cache,
        jobs=call.jobs,
    )
    return audit(call.paths or [Path()], options, progress=sys.stderr.isatty() and not call.quiet)


def _accept(call: Namespace, report: Report) -> Response:
    write_baseline(call.write_baseline, report.stories, report.files)
    name = call.write_baseline.as_posix()
    notes = [f"Wrote {terminal.counted(len(report.findings), 'finding')} to {name}."]
    if not report.has_baseline:
        notes.append(
            f'To use it, pass --baseline, or add this to pyproject.toml:\n\n[tool.imbal-audit]\nbaseline = "{name}"'
        )
    return Response(_formatted(Report(), call.output_format, ""), [] if call.quiet else notes, 0)


def _preview(call: Namespace, report: Report) -> Response:
    from imbal_audit.fixes.planning import plan_fixes

    plan = plan_fixes(report, call.unsafe_fixes)
    summary = f"Would fix {plan.count:,} of {terminal.counted(len(report.findings), 'finding')}."
    diff = plan.diff().removesuffix("\n")
    shown = terminal.printable(diff.replace("\r\n", "\n")) if sys.stdout.isatty() else diff
    return _respond(call, report, shown, plan.problems + ([] if call.quiet else [summary]))


def _respond(call: Namespace, report: Report, output: str, notes: list[str]) -> Response:
    if not report.files and not call.force_exclude:
        notes = [*notes, "imbal-audit: found no Python files or notebooks to check"]
    notes = [terminal.printable(note) for note in (*notes, *(f"imbal-audit: {error}" for error in report.errors))]
    failing = any(finding.fails for finding in report.findings) and not call.exit_zero
    return Response(output, notes, 2 if report.errors else int(failing))


def _formatted(report: Report, name: str, summary: str) -> str:
    if name == "sarif":
        from imbal_audit.output.sarif import as_sarif

        return as_sarif(report.findings, report.errors)
    if name not in ("full", "concise"):
        return {"json": machine.as_json, "github": machine.as_github, "gitlab": machine.as_gitlab}[name](
            report.findings
        )
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    show, gap = (terminal.full, "\n\n") if name == "full" else (terminal.concise, "\n")
    closing = "The audit is incomplete." if report.errors else summary
    return gap.join(filter(None, [*(show(finding, colour) for finding in report.findings), closing]))
