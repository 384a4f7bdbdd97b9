"""One watch over a process and all the Python processes that it starts. Each leaves its log in a shared folder.

Nothing heavy is imported until the program imports a library that can leak: it may first set that library's
environment variables, and most subprocesses never need one.
"""

import atexit
import linecache
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pytest_imbalance.leaks.watcher.hooks.imports import ImportAlarm
from pytest_imbalance.leaks.watcher.log import Log, ObservedLeak
from pytest_imbalance.leaks.watcher.packages import WATCHED

_FOLDER_VARIABLE = "PYTEST_IMBALANCE_LOGS"
_LIBRARIES = {*WATCHED, "pytest_imbalance.evidence.measure"}
_ENV_POSITION = 10  # among the options of `Popen`
_STARTUP = str(Path(__file__).with_name("startup"))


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

    def note_score(self) -> None:
        if not self.has_seen_a_score:
            super().note_score()
            self.save()

    def save(self) -> None:
        (copy := Log()).merge(self)
        places = [place for leak in copy.reported.values() for place in (leak.made_at, leak.used_at)]
        files = {place.file for place in (*places, *(run.place for run in copy.runs))}
        sources = {file: linecache.getlines(file) for file in files}  # a notebook's cells are in no file
        with suppress(FileNotFoundError):  # this process has outlived the run
            (draft := self.path.with_suffix(".draft")).write_bytes(pickle.dumps((copy, sources)))
            draft.replace(self.path)


def watch_this_process(folder: Path) -> None:
    """From its first import of a library until it ends."""
    log, watch = SavedLog(folder), ExitStack()

    def open_watch() -> None:
        alarm.stop()
        from pytest_imbalance.leaks.watcher.watch import watching

        watch.enter_context(watching(log=log))

    alarm = ImportAlarm(_LIBRARIES, open_watch)
    alarm.start()
    if _LIBRARIES & sys.modules.keys():
        open_watch()
    log.save()
    atexit.register(log.save)  # the first to be registered is the last to run
    atexit.register(watch.close)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: SavedLog.__init__(log, folder))
    _pass_on_to_children(folder)


def run_watched(command: list[str]) -> tuple[int, Log]:
    """The exit status, as a shell gives it, and all that the processes saw."""
    with TemporaryDirectory(prefix="pytest-imbalance-", ignore_cleanup_errors=True) as name:
        with subprocess.Popen(command, env=_with_watch(os.environ, folder := Path(name)), close_fds=False) as program:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda number, _: program.send_signal(number))
            if os.isatty(0) or os.isatty(2):  # a terminal interrupts the program itself
                signal.signal(signal.SIGINT, signal.SIG_IGN)
        log, paths = Log(), sorted(folder.glob("*.log"))
        for path in paths:
            seen, sources = pickle.loads(path.read_bytes())
            log.merge(seen)
            linecache.cache.update({file: (0, None, lines, file) for file, lines in sources.items()})
        log.unchecked.update(path.read_text("utf-8") for path in folder.glob("*.unwatched"))
    if not log.has_seen_a_score:
        log.unchecked.add("any score, since no split, prediction or metric of a known library was seen")
    if not paths:
        log.failures.add("Python did not load the watcher: install pytest-imbalance, and leave out -I, -E and -S")
    return program.returncode if program.returncode >= 0 else 128 - program.returncode, log


def _with_watch(environment: Mapping[Any, Any], folder: Path) -> dict[Any, Any]:
    others = (entry for entry in environment.get("PYTHONPATH", "").split(os.pathsep) if entry not in ("", _STARTUP))
    return {**environment, _FOLDER_VARIABLE: str(folder), "PYTHONPATH": os.pathsep.join([_STARTUP, *others])}


def _pass_on_to_children(folder: Path) -> None:
    """Also where the program sets a PYTHONPATH, or a whole environment, of its own."""
    start = subprocess.Popen.__init__

    @wraps(start)
    def start_watched(process: Any, args: Any, *options: Any, **named: Any) -> None:
        if "python" in str(args).lower() and len(options) < _ENV_POSITION:
            named["env"] = _with_watch(os.environ if named.get("env") is None else named["env"], folder)
        start(process, args, *options, **named)

    subprocess.Popen.__init__ = start_watched  # type: ignore[assignment, method-assign]
