"""A pool of processes that outlives a task's crash, and says what the task was doing."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import wait
from typing import Any, NamedTuple, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_STACK_BYTES = 255 * 2**20  # Windows allows no more; only the pages that are used cost memory
_RECURSION_LIMIT = 50_000
_ALLOCATIONS_BETWEEN_COLLECTIONS = 2_000_000
_to_parent: Any = None  # set in each worker


class Crash(NamedTuple):
    reason: str
    subject: str | None = None  # of the `risking` block in which the worker died


@contextmanager
def risking(subject: str, seconds: float) -> Iterator[None]:
    """In a task: if this block kills the process or outlasts `seconds`, blame `subject`."""
    _to_parent.send(("risk", (subject, seconds)))
    try:
        yield
    finally:
        _to_parent.send(("risk", ("", 0)))


def _serve(connection: Any, shared: object) -> None:
    global _to_parent
    _to_parent = connection
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if "faulthandler" in sys.modules:
        sys.modules["faulthandler"].disable()
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    gc.enable()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    threading.stack_size(_STACK_BYTES)

    def loop() -> None:
        try:
            while True:
                task, item = connection.recv()
                try:
                    result = task(shared, item)
                except Exception:
                    result = Crash(traceback.format_exc(limit=-8))
                connection.send(("done", result))
        finally:
            os._exit(1)

    # This thread only waits, so that a busy worker goes with its parent, however that ends.
    threading.Thread(target=loop, daemon=True).start()
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


class _Worker:
    def __init__(self, shared: object) -> None:
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
        self.connection, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end, shared), daemon=True)
        self.process.start()
        far_end.close()
        self.item: Any = None
        self.subject = ""
        self.deadline = float("inf")

    def poll(self) -> list[Any]:
        """The task's result, or nothing while it still runs."""
        try:
            while self.connection.poll():
                kind, value = self.connection.recv()
                if kind == "done":
                    return [value]
                self.subject, seconds = value
                self.deadline = time.monotonic() + seconds if self.subject else float("inf")
        except (EOFError, OSError):
            self.stop()
            return [Crash(f"its process died with status {self.process.exitcode}", self.subject or None)]
        if time.monotonic() > self.deadline:
            self.stop()
            return [Crash("it took too long", self.subject)]
        return []

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else min(os.cpu_count() or 1, 60)


class Pool:
    """Workers start when they are first needed. Each task is called as `task(shared, item)`."""

    def __init__(self, shared: object) -> None:
        self._shared = shared
        self._idle: list[_Worker] = []
        self._busy: list[_Worker] = []

    def map(
        self, task: Callable[[Any, Item], Result], items: Iterable[Item], jobs: int
    ) -> Iterator[tuple[Item, Result | Crash]]:
        """Each item with its result, as they finish."""
        waiting = deque(items)
        finished: list[tuple[Item, Result | Crash]] = []
        while waiting or self._busy or finished:
            while waiting and len(self._busy) < jobs:
                worker = self._idle.pop() if self._idle else _Worker(self._shared)
                self._busy.append(worker)
                worker.item = waiting.popleft()
                worker.connection.send((task, worker.item))
            yield from finished
            finished = []
            if self._busy:
                wait([worker.connection for worker in self._busy], timeout=1)
            for worker in list(self._busy):
                for result in worker.poll():
                    self._busy.remove(worker)
                    if not worker.connection.closed:
                        self._idle.append(worker)
                    finished.append((worker.item, result))

    def close(self) -> None:
        for worker in self._idle + self._busy:
            worker.stop()
