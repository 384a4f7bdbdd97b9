"""One watch over a process and all the Python processes that it starts. Each leaves its log in a shared folder.

Nothing heavy is imported until the program imports a library that can leak: it may first set that library's
environment variables, and most subprocesses never need one.
"""

import atexit
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_imbalance.leaks.watcher.hooks.imports import ImportAlarm
from pytest_imbalance.leaks.watcher.log import Log, ObservedLeak
from pytest_imbalance.leaks.watcher.packages import WATCHED

FOLDER_VARIABLE = "PYTEST_IMBALANCE_LOGS"
_LIBRARIES = {*WATCHED, "pytest_imbalance.evidence.measure"}
_STARTUP = Path(__file__).with_name("startup")


class SavedLog(Log):
    """It is saved at each change of the verdict, since a forked or killed process runs no exit handler."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.path = folder / f"{os.getpid()}-{os.urandom(4).hex()}.log"

    def report(self, token: int, leak: ObservedLeak, proven: bool) -> None:
        is_news = token not in self.reported or (proven and token not in self.proven)
        super().report(token, leak, proven)
        if is_news:
            self.save()

    def clear(self, token: int) -> None:
        is_news = token in self.reported and token not in self.cleared
        super().clear(token)
        if is_news:
            self.save()

    def save(self) -> None:
        (copy := Log()).merge(self)
        with suppress(FileNotFoundError):  # this process has outlived the run
            (draft := self.path.with_suffix(".draft")).write_bytes(pickle.dumps(copy))
            draft.replace(self.path)


def watch_this_process(folder: Path) -> SavedLog:
    """From its first import of a library until it ends."""
    log, watch = SavedLog(folder), ExitStack()

    def open_watch() -> None:
        alarm.stop()
        from pytest_imbalance.leaks.watcher.watch import watching

        watch.enter_context(watching(log=log))
        atexit.register(watch.close)
        atexit.register(log.save)

    alarm = ImportAlarm(_LIBRARIES, open_watch)
    alarm.start()
    if _LIBRARIES & sys.modules.keys():
        open_watch()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: SavedLog.__init__(log, folder))
    return log


@contextmanager
def watching_processes() -> Iterator[Callable[[], Log]]:
    """Gives a function that gathers what all of them have seen so far."""
    with TemporaryDirectory(prefix="pytest-imbalance-", ignore_cleanup_errors=True) as name:
        own = watch_this_process(folder := Path(name))
        os.environ[FOLDER_VARIABLE] = name
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_STARTUP), os.environ.get("PYTHONPATH")]))

        def collect() -> Log:
            own.save()
            log = Log()
            for path in sorted(folder.glob("*.log")):
                log.merge(pickle.loads(path.read_bytes()))
            log.unchecked.update(path.read_text("utf-8") for path in folder.glob("*.unwatched"))
            return log

        yield collect
