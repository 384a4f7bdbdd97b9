"""Switches the plugin on, at the first sign that this run uses it."""

from typing import NamedTuple

import pytest

from pytest_imbalance.plugin.guard import Guard
from pytest_imbalance.plugin.recorder import Recorder
from pytest_imbalance.plugin.summary import Summary


class Parts(NamedTuple):
    recorder: Recorder
    guard: Guard


PARTS = pytest.StashKey[Parts]()


def start(config: pytest.Config) -> Parts:
    """Safe to call again, and in the middle of a test."""
    if PARTS in config.stash:
        return config.stash[PARTS]
    recorder, guard = config.stash[PARTS] = Parts(Recorder(config), Guard(config))
    register, option = config.pluginmanager.register, config.option

    register(guard, "imbalance-guard")
    if not hasattr(config, "workerinput"):
        reports = []
        if option.imbalance_report and not (option.collectonly or option.help):
            from pytest_imbalance.plugin.reports import writable_report_path

            reports = [writable_report_path(name, config) for name in option.imbalance_report]
        register(Summary(recorder, reports), "imbalance-summary")
    register(recorder, "imbalance-recorder")
    if option.imbalance_update:
        from pytest_imbalance.plugin.baselines import BaselineWriter

        register(BaselineWriter(config), "imbalance-baselines")
    if option.imbal_audit:
        from pytest_imbalance.plugin.audit import AuditPlugin

        register(AuditPlugin(config), "imbalance-audit")
    return config.stash[PARTS]
