"""Samplers, however they are called."""

from typing import Any

from pytest_imbalance.leaks.watcher.causes import Charge
from pytest_imbalance.leaks.watcher.hooks.calls import HookedCall, Steps
from pytest_imbalance.leaks.watcher.hooks.patching import patches
from pytest_imbalance.leaks.watcher.kinds import SCORED
from pytest_imbalance.leaks.watcher.log import SamplerRun
from pytest_imbalance.leaks.watcher.rows import ObservedRows
from pytest_imbalance.leaks.watcher.sampler_call import SamplerCall
from pytest_imbalance.leaks.watcher.scope import MUTED, here


def on_resample(call: HookedCall) -> Steps:
    result = yield MUTED  # samplers call samplers, and some fit and split
    _note_resampling(call, call.at(0), ObservedRows(call.at(1), call.at(2)), result)


def hook_sampler_steps(model: Any) -> None:
    """A pipeline takes any object with `fit_resample` as a sampler."""
    for _, step in model.steps if hasattr(type(model), "named_steps") else ():
        if hasattr(step, "fit_resample") and not hasattr(step, "named_steps"):
            owner = next(base for base in type(step).__mro__ if "fit_resample" in vars(base))
            patches.hook_method(owner, "fit_resample", on_resample)


def on_cached_call(call: HookedCall) -> Steps:
    """A pipeline with `memory=` takes a sampler's output from joblib's cache, without calling the sampler."""
    is_step = len(call.args) >= 4 and hasattr(call.args[1], "fit_resample")
    is_step = is_step and getattr(call.args[0].func, "__module__", "").startswith("imblearn.")
    result = yield MUTED if is_step else call.scope
    if is_step:
        _note_resampling(call, call.args[1], ObservedRows(*call.args[2:4]), result)


def on_make_imbalance(call: HookedCall) -> Steps:
    """Making a class rarer builds a data set, and flatters no score."""
    result = yield MUTED
    before, after = (rows.classes for rows in (ObservedRows(None, call.at(1)), ObservedRows(None, result[1])))
    if before and after and after.counts.min() / len(after) > before.counts.min() / len(before):
        _note_resampling(call, "make_imbalance", ObservedRows(call.at(0), call.at(1)), result)


def _note_resampling(call: HookedCall, sampler: Any, given: ObservedRows, result: Any) -> None:
    if not isinstance(result, tuple) or len(result) < 2:
        return
    scope, name = call.scope, sampler if isinstance(sampler, str) else type(sampler).__name__
    resampling = SamplerCall(name, here(), given, ObservedRows(*result[:2]))
    first = scope.own[0] if scope.own else resampling
    call.judge.log.runs[SamplerRun(name, resampling.place, first.given.rows)] += 1
    if scope.observer:
        scope.observer.resampled(resampling)
    if scope.predicting == given.rows:
        call.judge.report(Charge(resampling, SCORED))
    if scope.own is None:
        call.judge.memory.add(resampling.keep())
    else:
        scope.own.append(resampling)
