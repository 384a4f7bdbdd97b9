"""Carries each verdict from the gate that reached it to the process that reports."""

import json
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from pytest_imbalance.gates.verdict import Verdict

if TYPE_CHECKING:
    from _pytest.fixtures import SubRequest

Record = dict[str, Any]

# xdist refuses most types, and may then hide the failure of the test. So records travel as one ASCII JSON string.
PARCEL = "imbalance_gates"


def stable_id(node: pytest.Item | pytest.Collector) -> str:
    """The node's id without the suffix that `--dist loadgroup` adds to it."""
    head, at, tail = node.nodeid.rpartition("@")
    return head if at and head.endswith(node.name) and not node.nodeid.endswith(node.name) else head + at + tail


class Owner:
    """The test, shared fixture or module whose code is running."""

    def __init__(self, node: pytest.Item | pytest.Collector, fixture: str = "") -> None:
        self.node = node
        self.fixture = fixture
        self.records: list[Record] = []


class Recorder:
    """A pytest plugin. Workers fill reports with records, and the controller gathers them in `gates`."""

    def __init__(self, config: pytest.Config) -> None:
        self._in_depth = bool(config.getoption("imbalance_report"))
        self._junit = bool(config.getoption("xmlpath", None))
        self._worker_output: dict[str, object] | None = getattr(config, "workeroutput", None)
        self._owners: list[Owner] = []
        self._live_fixtures: dict[object, Owner] = {}
        self._unsent: list[Record] = []
        self._inherited: list[Record] = []
        self._outside_tests: list[Record] = []
        self._gathered: dict[str, Record] = {}
        self.lost_workers: list[str] = []

    @property
    def gates(self) -> list[Record]:
        """In source order, whichever worker ran them and when."""
        return [record for _, record in sorted(self._gathered.items(), key=lambda pair: (pair[1]["order"], pair[0]))]

    def hear(self, verdict: Verdict) -> None:
        from pytest_imbalance.plugin.records import describe

        record = describe(verdict, in_depth=self._in_depth)
        if not self._owners:
            self._outside_tests.append(record | {"test": "(session)", "order": ["", 0, "", len(self._outside_tests)]})
            return
        owner = self._owners[-1]
        name = stable_id(owner.node)
        line = owner.node.location[1] if isinstance(owner.node, pytest.Item) else -1
        record["test"] = f"{name} (fixture {owner.fixture})".lstrip() if owner.fixture else name
        record["order"] = [name.partition("::")[0], line or 0, record["test"], len(owner.records)]
        owner.records.append(record)
        (self._unsent if isinstance(self._owners[0].node, pytest.Item) else self._outside_tests).append(record)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        self._owners.append(owner := Owner(collector))
        try:
            report = yield
        finally:
            self._owners.remove(owner)
        _mark_expected(owner.records, report.failed)
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        self._owners = [Owner(item)]
        try:
            return (yield)
        finally:
            self._owners = []

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: "pytest.FixtureDef[object]", request: "SubRequest"
    ) -> Generator[None, Any, Any]:
        """A shared fixture owns its gates: it runs once per worker, on behalf of whichever test comes first."""
        __tracebackhide__ = True
        if request.scope == "function":
            return (yield)
        case = f"[{request.param_index}]" if hasattr(request, "param") else ""
        owner = self._live_fixtures[fixturedef] = Owner(request.node, fixturedef.argname + case)

        def end_teardown() -> None:
            self._owners = [other for other in self._owners if other is not owner]
            self._live_fixtures.pop(fixturedef, None)

        fixturedef.addfinalizer(end_teardown)  # finalizers run last to first, so ours enclose the fixture's own
        self._owners.append(owner)
        try:
            return (yield)
        finally:
            self._owners.remove(owner)
            fixturedef.addfinalizer(lambda: self._owners.append(owner))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        if self._unsent:
            _mark_expected(self._unsent, report.failed)
            setattr(report, PARCEL, json.dumps(self._unsent))
            self._unsent = []
        if self._junit and self._owners:
            self._add_junit_properties(item, report)
        return report

    def _add_junit_properties(self, item: pytest.Item, report: pytest.TestReport) -> None:
        if report.when == "setup":
            used = getattr(item, "fixturenames", ())
            shared = [owner for owner in self._live_fixtures.values() if owner.fixture.partition("[")[0] in used]
            shared.sort(key=lambda owner: owner.fixture)
            self._inherited = [record for owner in shared for record in owner.records]
        elif report.when == "teardown" and (records := self._inherited + self._owners[0].records):
            from pytest_imbalance.plugin.records import junit_properties

            report.user_properties.extend(junit_properties(records))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self._worker_output is None and hasattr(report, PARCEL):
            self._gather(getattr(report, PARCEL))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self) -> Generator[None, Any, Any]:
        result = yield  # an interrupted run tears its fixtures down here
        parcel = json.dumps(self._outside_tests + self._unsent)
        if self._worker_output is None:
            self._gather(parcel)
        else:
            self._worker_output[PARCEL] = parcel
        return result

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        if error:
            self.lost_workers.append(node.gateway.id)
        self._gather(getattr(node, "workeroutput", {}).get(PARCEL, "[]"))

    def _gather(self, parcel: str) -> None:
        for record in json.loads(parcel):
            # Workers repeat shared work. Repeats that agree count once, and one that differs is never dropped.
            self._gathered[json.dumps([record["order"], record["status"], record["summary"]])] = record


def _mark_expected(records: list[Record], pytest_failed: bool) -> None:
    """A miss under `pytest.raises` or `xfail` is still a miss, but not a failure of the run."""
    for record in records:
        if record["status"] == "failed" and not pytest_failed:
            record["status"] = "expected"
