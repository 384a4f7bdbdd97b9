"""The pytest entry point: options and fixtures. Every run loads it, so all else is imported when it is needed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import pytest

from pytest_imbalance.gates.verdict import listeners
from pytest_imbalance.plugin.recorder import Recorder
from pytest_imbalance.plugin.summary import Summary

if TYPE_CHECKING:
    from sklearn.model_selection import StratifiedKFold

    from pytest_imbalance.plugin.baselines import MetricBaseline
    from pytest_imbalance.plugin.sample_data import ImbalancedData

pytest_plugins = ["pytest_imbalance.plugin.guard"]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("imbalance", "gates for models of a rare class")
    group.addoption(
        "--imbalance-report",
        action="append",
        default=[],
        metavar="PATH",
        help="write every gate of the run to a .html, .md or .json file; may be repeated",
    )
    group.addoption(
        "--imbalance-update", action="store_true", help="store the metrics that metric_baseline sees as the baselines"
    )
    group.addoption(
        "--imbal-audit",
        action="append",
        default=[],
        metavar="PATH",
        help="audit the source code under PATH, and fail a test for each finding; may be repeated",
    )
    parser.addini(
        "imbalance_baseline",
        "one file for all baselines, from the root directory (default: imbalance-baseline.json beside each test)",
    )


def pytest_configure(config: pytest.Config) -> None:
    recorder = Recorder(config)
    if not hasattr(config, "workerinput"):
        reports = []
        if config.option.imbalance_report and not (config.option.collectonly or config.option.help):
            from pytest_imbalance.plugin.reports import writable_report_path

            reports = [writable_report_path(name, config) for name in config.option.imbalance_report]
        config.pluginmanager.register(Summary(recorder, reports), "imbalance-summary")
    config.pluginmanager.register(recorder, "imbalance-recorder")
    listeners.append(recorder.hear)
    config.add_cleanup(lambda: listeners.remove(recorder.hear))

    if config.option.imbalance_update:
        from pytest_imbalance.plugin.baselines import BaselineWriter

        config.pluginmanager.register(BaselineWriter(config), "imbalance-baselines")
    if config.option.imbal_audit:
        from pytest_imbalance.plugin.audit import AuditPlugin

        config.pluginmanager.register(AuditPlugin(config), "imbalance-audit")


@pytest.fixture(scope="session")
def imbalanced_data() -> "Callable[..., ImbalancedData]":
    """A factory of seeded, stratified train, validation and test parts: imbalanced_data(2000, minority_share=0.05)."""
    from pytest_imbalance.plugin.sample_data import make_imbalanced_data

    return make_imbalanced_data


@pytest.fixture(scope="session")
def stratified_cv() -> "StratifiedKFold":
    """Five shuffled, stratified and seeded folds, the same in every test."""
    from sklearn.model_selection import StratifiedKFold

    return StratifiedKFold(n_splits=5, shuffle=True, random_state=0)


@pytest.fixture
def metric_baseline(request: pytest.FixtureRequest) -> "MetricBaseline":
    """metric_baseline.assert_no_regression(result) compares with a committed file, which --imbalance-update writes."""
    from pytest_imbalance.plugin.baselines import MetricBaseline

    return MetricBaseline(request.node)
