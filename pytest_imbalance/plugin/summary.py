"""The end of the run: a few lines in the terminal, and the report files."""

from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_imbalance.plugin.records import count_statuses, headline, worst_first

if TYPE_CHECKING:
    from pytest_imbalance.plugin.recorder import Recorder

GATES_SHOWN = 10
COLOURS = {"failed": "red", "expected": "yellow", "passed": "green"}


def fail_run(session: pytest.Session) -> None:
    if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


class Summary:
    """A pytest plugin for the controller."""

    def __init__(self, recorder: "Recorder", reports: list[Path]) -> None:
        self._recorder = recorder
        self._reports = reports
        self._outcomes: list[tuple[str, bool]] = []

    # Inside the terminal's own wrapper, which prints the summary, and outside the recorder's.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, Any, Any]:
        result = yield
        for path in self._reports:
            from pytest_imbalance.plugin.reports import build_report, write_report

            try:
                write_report(path, build_report(self._recorder.gates, session.exitstatus, self._recorder.lost_workers))
            except OSError as error:
                self._outcomes.append((f"ERROR: the report {path} was not written: {error.strerror}", True))
                fail_run(session)
            else:
                self._outcomes.append((f"imbalance report: {path}", False))
        return result

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if gates := worst_first(self._recorder.gates):
            from pytest_imbalance.evidence.display import printable

            terminalreporter.section("imbalance")
            verbosity = terminalreporter.verbosity
            shown = gates if verbosity > 0 else gates[:GATES_SHOWN]
            for gate in shown:
                terminalreporter.write(f"{gate['status'].upper():<9}", **{COLOURS[gate["status"]]: True})
                partial = f" ({len(gate['unchecked'])} not checked)" if gate["unchecked"] else ""
                terminalreporter.line(printable(f"{gate['test']}: {gate['summary']}{partial}"))
                for reason in gate["unchecked"] if verbosity > 0 else ():
                    terminalreporter.line(f"{'':<9}not checked: {printable(reason)}")
            more = "" if len(shown) == len(gates) else f" ({len(shown)} shown; -v shows all)"
            terminalreporter.line(headline(count_statuses(gates)) + more)
            if lost := self._recorder.lost_workers:
                terminalreporter.line(f"gates may be missing: {', '.join(sorted(lost))} crashed", red=True)
        for line, failed in self._outcomes:
            terminalreporter.write_line(line, red=failed)
