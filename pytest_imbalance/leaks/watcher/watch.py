"""Opening and closing a watch. The hooks are in place while any watch is open."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from pytest_imbalance.leaks.watcher.handlers.workers import carry_into_workers
from pytest_imbalance.leaks.watcher.hooks.calls import judges
from pytest_imbalance.leaks.watcher.hooks.imports import ImportAlarm
from pytest_imbalance.leaks.watcher.hooks.patching import patches
from pytest_imbalance.leaks.watcher.judge import Judge
from pytest_imbalance.leaks.watcher.libraries import MODULES, hook_libraries
from pytest_imbalance.leaks.watcher.log import Log
from pytest_imbalance.leaks.watcher.memory import Memory


class _Hooks:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.alarm = ImportAlarm(MODULES, self._refresh)
        self.failures: set[str] = set()
        self.are_set = self.stay = False

    def install(self) -> None:
        if not self.are_set:
            self.are_set = True
            self.alarm.start()
            self._refresh()

    def remove(self) -> None:
        if not self.stay:
            self.alarm.stop()
            patches.undo()
            self.failures, self.are_set = set(), False

    def _refresh(self) -> None:
        with self.lock:
            self.failures.update(hook_libraries(_ON_PARALLEL))
            for judge in judges:
                judge.log.failures |= self.failures


@contextmanager
def watching(memory: Memory | None = None, log: Log | None = None) -> Iterator[Judge]:
    """Watches nest, and share their memory unless they are given one. A leak goes to the innermost one's log."""
    with _hooks.lock:
        judge = Judge(log or Log(), memory or (judges[-1].memory if judges else Memory()))
        _hooks.install()
        judge.log.failures |= _hooks.failures
        judges.append(judge)
    try:
        yield judge
    finally:
        with _hooks.lock:
            judges.remove(judge)
            if not judges:
                _hooks.remove()


def _watch_in_worker(memory: Memory) -> AbstractContextManager[Judge]:
    _hooks.stay = True  # setting them anew would cost more than a small task; between tasks they pass calls on
    return watching(memory)


_hooks = _Hooks()
_ON_PARALLEL = partial(carry_into_workers, _watch_in_worker)
