"""What the running code is in the middle of, and which line of the user's led there."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from inspect import CO_OPTIMIZED
from itertools import islice
from traceback import walk_stack
from types import FrameType
from typing import Any, NamedTuple, Protocol

from pytest_imbalance.leaks.watcher.log import CodeLine
from pytest_imbalance.leaks.watcher.packages import is_library
from pytest_imbalance.leaks.watcher.sampler_call import SamplerCall

_NEAREST_CALLERS = 3


class Observer(Protocol):
    """Told of every sampler and transformer, however deep inside a model it runs."""

    def resampled(self, resampling: SamplerCall) -> None: ...

    def transformed(self, given: Any, made: Any) -> None: ...


class CallScope(NamedTuple):
    """Inside a library's call, rows are read only if a sampler's output is misused: they were checked on the way in."""

    muted: bool = False  # inside a sampler or a metric, or leaking on purpose
    own: list[SamplerCall] | None = None  # inside a library's call: its resamplings, which end with it
    in_folds: bool = False  # at any depth inside a cross-validation or a search
    between_fits: bool = False  # directly inside one, where its scorer runs
    predicting: int | None = None  # inside a prediction: the number of its rows
    caller: CodeLine | None = None  # in a joblib worker: the line that started it
    observer: Observer | None = None

    @property
    def is_users(self) -> bool:
        return self.own is None

    def in_model(self, predicting: int | None = None) -> "CallScope":
        """The members of an ensemble resample for themselves, and do not see one another's output."""
        own = [] if self.own is None or self.between_fits else list(self.own)
        return CallScope(False, own, self.in_folds, False, predicting or self.predicting, self.caller, self.observer)

    def in_loop(self) -> "CallScope":
        return CallScope(False, [], True, True, None, self.caller, self.observer)


MUTED = CallScope(muted=True)
current_scope = ContextVar("current_scope", default=CallScope())  # noqa: B039


@contextmanager
def entering(scope: CallScope) -> Iterator[None]:
    token = current_scope.set(scope)
    try:
        yield
    finally:
        current_scope.reset(token)


def here() -> CodeLine:
    frame = next(_users_frames(), None)
    return (
        CodeLine(frame.f_code.co_filename, frame.f_lineno)
        if frame
        else current_scope.get().caller or CodeLine("unknown", 0)
    )


def find_calls() -> tuple[tuple[str, int, int], ...]:
    """All of the user's calls that are under way. They are the same in each round of a loop."""
    return tuple((frame.f_code.co_filename, frame.f_lineno, frame.f_lasti) for frame in _users_frames())


def find_variables() -> list[Any]:
    """What the calling module holds, and the nearest of the calling functions."""
    frames = list(islice(_users_frames(), _NEAREST_CALLERS))
    variables = [*frames[0].f_globals.values()] if frames else []
    for frame in (frame for frame in frames if frame.f_code.co_flags & CO_OPTIMIZED):
        variables += (own := frame.f_locals).values()
        # Before Python 3.13 that is a copy which stays with the frame, and would keep alive what the function frees.
        for name in (*frame.f_code.co_varnames, *frame.f_code.co_cellvars) if isinstance(own, dict) else ():
            if hasattr(type(own.get(name)), "shape"):
                del own[name]
    return variables


def is_users_own_call() -> bool:
    """Whether no library stands between the user's code and the hook."""
    packages = (str(frame.f_globals.get("__name__")).partition(".")[0] for frame, _ in walk_stack(sys._getframe()))
    return not is_library(next(package for package in packages if package != "pytest_imbalance"))


def find_importing() -> frozenset[str]:
    """The modules that are in the middle of being imported."""
    names = (str(frame.f_globals.get("__name__")) for frame in _users_frames() if frame.f_code.co_name == "<module>")
    return frozenset(name for name in names if not name.startswith("__"))  # the program itself is not imported


def _users_frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_qualname != "WatchedTask.__call__":  # above it are only a worker's own frames
        if not is_library(frame.f_globals.get("__name__")):
            yield frame
        frame = frame.f_back
