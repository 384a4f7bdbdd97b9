"""Carries a watch into joblib's threads and processes, and what they saw back out."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from pytest_imbalance.leaks.watcher.causes import ModelFit
from pytest_imbalance.leaks.watcher.hooks.calls import Function, HookedCall, Steps
from pytest_imbalance.leaks.watcher.judge import Judge
from pytest_imbalance.leaks.watcher.log import Log
from pytest_imbalance.leaks.watcher.memory import Memory
from pytest_imbalance.leaks.watcher.scope import CallScope, entering, here


class TaskOutcome(NamedTuple):
    result: Any
    log: Log | None = None
    memory: Memory | None = None
    fits: tuple[tuple[Any, ModelFit], ...] = ()  # of models in the result, which stay the same objects when unpickled


class WatchedTask:
    """A task that runs in the scope that it was started from. A library's own tasks need no `memory`."""

    def __init__(self, function: Function, scope: CallScope, memory: Memory | None, watch: "Opener") -> None:
        self.function, self.scope, self.memory, self.watch = function, scope, memory, watch
        self.process = os.getpid()
        self.__name__ = getattr(function, "__name__", "task")  # Dask names its tasks by this

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "scope": self.scope._replace(own=self.scope.own and [], observer=None)}

    def __call__(self, /, *args: Any, **kwargs: Any) -> TaskOutcome:
        __tracebackhide__ = True
        own = None if self.scope.own is None else list(self.scope.own)  # threads must not share it
        with entering(self.scope._replace(own=own)):
            if self.process == os.getpid() or self.scope.muted:
                return TaskOutcome(self.function(*args, **kwargs))
            with self.watch(self.memory or Memory()) as judge:
                result = self.function(*args, **kwargs)
                return TaskOutcome(result, judge.log, self.memory, _find_fits(result, judge.memory))


def _find_fits(result: Any, memory: Memory) -> tuple[tuple[Any, ModelFit], ...]:
    members = result.values() if isinstance(result, dict) else result if isinstance(result, tuple | list) else [result]
    return tuple((each, fit) for each in members if (fit := memory.models.get(each)))


Opener = Callable[[Memory], AbstractContextManager[Judge]]


def carry_into_workers(watch: Opener, call: HookedCall) -> Steps:
    """The handler of `Parallel.__call__`."""
    if call.args[0].n_jobs == 1:
        yield call.scope
        return None
    scope, (log, memory) = call.scope._replace(caller=here()), call.judge
    needed = memory if scope.is_users and not scope.muted else None

    def unwrap(outcomes: Any) -> Iterator[Any]:
        for outcome in outcomes:
            if outcome.log:
                log.merge(outcome.log)
            if outcome.memory:
                memory.absorb(outcome.memory)
            for model, fit in outcome.fits:
                memory.models[model] = fit
            yield outcome.result

    tasks = ((WatchedTask(function, scope, needed, watch), *arguments) for function, *arguments in call.at(1))
    call.args, call.kwargs = (call.args[0], tasks), {}
    outcomes = yield call.scope
    return list(unwrap(outcomes)) if isinstance(outcomes, list) else unwrap(outcomes)
