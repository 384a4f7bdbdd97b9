"""A pool of processes that outlives a task's crash, and says what the task was doing.

`multiprocessing` would import the caller's main script again, and refuses to start from one of its own workers.
"""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, NamedTuple, NoReturn, TypeVar

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_STACK_BYTES = 255 * 2**20  # Windows allows no more; only the pages that are used cost memory
_RECURSION_LIMIT = 50_000
# Python asks the system for a block of frames, and gives it back, each time that calls cross a block's edge. One
# oversized frame gets a block twice its size, and the rest of that holds all the frames above it.
_FRAME_SLOTS = 2**19
_COLLECTION_THRESHOLDS = 50_000, 40, 5_000  # an analysis leaves many cycles, but all that was parsed stays
_GREETING = b"imbal-audit worker\n"  # whatever comes before it was printed while Python started
_START = f"""
import os, sys
sys.path.insert(0, sys.argv[1]); import imbal_audit; sys.path.append(sys.path.pop(0))
from {__name__} import serve
serve(sys.stdin.buffer, open(os.dup(1), "wb"))
"""
_to_parent: IO[bytes] | None = None


class Crash(NamedTuple):
    reason: str
    subject: str | None = None  # of the `risking` block in which the worker died


class _Risk(NamedTuple):
    subject: str | None
    seconds: float = float("inf")


def _send(stream: IO[bytes] | None, message: object) -> None:
    if stream:
        stream.write(pickle.dumps(message))
        stream.flush()


@contextmanager
def risking(subject: str, seconds: float) -> Iterator[None]:
    """In a task: if this block kills the process or outlasts `seconds`, blame `subject`."""
    _send(_to_parent, _Risk(subject, seconds))
    try:
        yield
    finally:
        _send(_to_parent, _Risk(None))


def serve(requests: IO[bytes], replies: IO[bytes]) -> NoReturn:
    """The life of a worker. This thread only listens, so that a busy worker goes with its parent."""
    global _to_parent
    try:
        _to_parent = replies
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        if "faulthandler" in sys.modules:
            sys.modules["faulthandler"].disable()
        gc.freeze()
        gc.set_threshold(*_COLLECTION_THRESHOLDS)
        gc.enable()
        sys.setrecursionlimit(_RECURSION_LIMIT)
        threading.stack_size(_STACK_BYTES)
        waiting: SimpleQueue[bytes] = SimpleQueue()
        replies.write(_GREETING)
        _work.__code__ = _work.__code__.replace(co_stacksize=_FRAME_SLOTS)
        threading.Thread(target=_work, args=(waiting,), daemon=True).start()
        while True:
            waiting.put(pickle.load(requests))
    finally:
        os._exit(1)


def _work(waiting: SimpleQueue[bytes]) -> None:
    shared = None
    try:
        while True:
            try:
                task, item, *news = pickle.loads(waiting.get())
                shared = news[0] if news else shared
                _send(_to_parent, task(shared, item))
                gc.collect(1)  # now its cycles are all dead, and still in the processor's cache
            except Exception:
                import traceback

                _send(_to_parent, Crash(traceback.format_exc(limit=-8).rstrip()))
    finally:
        os._exit(1)


class _Fork:
    """Starts several times sooner than a new Python, and is used like `subprocess.Popen`."""

    def __init__(self) -> None:
        (child_in, parent_out), (parent_in, child_out) = os.pipe(), os.pipe()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # Ctrl-C is for the parent alone
        self.pid = os.fork()
        if not self.pid:
            low, high = sorted((child_in, child_out))
            for start, end in ((3, low), (low + 1, high), (high + 1, max(map(int, os.listdir("/proc/self/fd"))) + 1)):  # noqa: PTH208
                os.closerange(start, end)  # a pipe that stays open here would never end for its reader
            serve(os.fdopen(child_in, "rb"), os.fdopen(child_out, "wb"))
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        os.close(child_in)
        os.close(child_out)
        self.stdin, self.stdout = os.fdopen(parent_out, "wb"), os.fdopen(parent_in, "rb")

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)

    def wait(self) -> int:
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


def _start_process() -> Any:
    if len(list(Path("/proc/self/task").glob("*"))) == 1:  # any other thread, native ones too, may hold a lock
        return _Fork()
    from subprocess import PIPE, Popen

    command = [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2])]
    return Popen(command, stdin=PIPE, stdout=PIPE, start_new_session=True)


class _Worker:
    def __init__(self, process: Any, inbox: SimpleQueue[tuple["_Worker", Any]]) -> None:
        self._process = process
        self._shared: object = None
        self.item: Any = None
        self.subject: str | None = None
        self.deadline = float("inf")
        self._listener = threading.Thread(target=self._listen, args=(inbox,), daemon=True)
        self._listener.start()

    def _listen(self, inbox: SimpleQueue[tuple["_Worker", Any]]) -> None:
        with self._process.stdout as replies, suppress(Exception):
            next(line for line in replies if line.endswith(_GREETING))
            while True:
                if isinstance(message := pickle.load(replies), _Risk):
                    self.subject, self.deadline = message.subject, time.monotonic() + message.seconds
                else:
                    inbox.put((self, message))
        inbox.put((self, EOFError))

    def give(self, task: object, shared: object, item: object) -> None:
        news = () if shared is self._shared else (shared,)
        self._shared, self.item = shared, item
        with suppress(OSError):  # its listener reports the death
            _send(self._process.stdin, pickle.dumps((task, item, *news)))

    def stop(self) -> int:
        self._process.kill()
        with suppress(OSError):
            self._process.stdin.close()
        self._listener.join()
        return int(self._process.wait())


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Workers start when they are first needed, and stay until `close`."""

    def __init__(self) -> None:
        self._inbox: SimpleQueue[tuple[_Worker, Any]] = SimpleQueue()
        self._idle: list[_Worker] = []
        self._busy: list[_Worker] = []

    def map(
        self, task: Callable[[Shared, Item], Result], shared: Shared, items: Iterable[Item], jobs: int
    ) -> Iterator[tuple[Item, Result | Crash]]:
        """Each item with `task(shared, item)`, as they finish. A worker keeps its copy of `shared` between tasks."""
        waiting = deque(items)
        try:
            while waiting or self._busy:
                missing = jobs - len(self._idle) - len(self._busy) if waiting else 0
                processes = [_start_process() for _ in range(missing)]  # all before the first listener's thread
                self._idle += [_Worker(process, self._inbox) for process in processes]
                while waiting and len(self._busy) < jobs:
                    self._busy.append(self._idle.pop())
                    self._busy[-1].give(task, shared, waiting.popleft())
                yield from self._finished()
        finally:
            while self._busy:  # their answers would be taken for those of the next call
                self._busy.pop().stop()

    def _finished(self) -> Iterator[tuple[Any, Any]]:
        for late in [worker for worker in self._busy if time.monotonic() > worker.deadline]:
            self._busy.remove(late)
            late.stop()
            yield late.item, Crash("it took too long", late.subject)
        try:
            worker, result = self._inbox.get(timeout=1)
        except Empty:
            return
        if worker in self._busy:
            self._busy.remove(worker)
            if result is EOFError:
                result = Crash(f"its process died with status {worker.stop()}", worker.subject)
            else:
                self._idle.append(worker)
            yield worker.item, result
        elif worker in self._idle:
            self._idle.remove(worker)
            worker.stop()

    def close(self) -> None:
        while self._idle or self._busy:
            (self._idle or self._busy).pop().stop()
