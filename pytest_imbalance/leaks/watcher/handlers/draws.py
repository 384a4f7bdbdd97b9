"""The handlers of random draws and of loaded tables: what later tells that a class was thinned by hand."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from pytest_imbalance.leaks.watcher.causes import Draw
from pytest_imbalance.leaks.watcher.hooks.calls import HookedCall, Steps, judges, wrap
from pytest_imbalance.leaks.watcher.profiles import Profile
from pytest_imbalance.leaks.watcher.rows import ObservedRows
from pytest_imbalance.leaks.watcher.scope import current_scope, here

_LEAST_DROPPED = 0.2  # a smaller draw, if it is the rows to drop, changes no ratio much
_FEWEST_IN_A_LIST = 30
_RandomState = np.random.RandomState


def on_resample_arrays(call: HookedCall) -> Steps:
    """`sklearn.utils.resample`."""
    result = yield call.scope
    if call.scope.is_users and call.args:
        _note_draw(call, call.args[0], result[0] if len(call.args) > 1 else result, call.kwargs.get("replace", True))
        call.judge.memory.add_source(ObservedRows(*call.args[:2]))


def on_sample(call: HookedCall) -> Steps:
    """`sample` of a frame, or of its groups."""
    result = yield call.scope
    if call.scope.is_users:
        frame, named = call.args[0], call.named
        frame = frame if isinstance(frame, type(result)) else frame.obj
        _note_draw(call, frame, result, named.get("replace", named.get("with_replacement", False)))
        call.judge.memory.add_source(ObservedRows(frame))


def on_choice(call: HookedCall) -> Steps:
    """NumPy's `choice`, `permutation` or `shuffle`, or Python's `sample` or `shuffle`."""
    result = yield call.scope
    given = (*call.args[:2], call.kwargs.get("a")) if call.scope.is_users else ()
    offered = next((each for each in given if hasattr(each, "shape") or _is_row_numbers(each)), None)
    if offered is not None and np.ndim(taken := offered if result is None else result):
        taken = np.asarray(taken)
        repeats = call.function.__name__ == "choice" and len(np.unique(taken, axis=0)) < len(taken)
        _note_draw(call, np.asarray(offered), taken, repeats)


def _is_row_numbers(given: Any) -> bool:
    return isinstance(given, list) and len(given) >= _FEWEST_IN_A_LIST and isinstance(given[0], Integral)


class Generator(np.random.Generator):
    """The same numbers as NumPy's own, whose methods are compiled and cannot be hooked."""

    choice = wrap(np.random.Generator.choice, on_choice)
    permutation = wrap(np.random.Generator.permutation, on_choice)
    shuffle = wrap(np.random.Generator.shuffle, on_choice)


class _StandIn(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return issubclass(type(instance), cls)

    def __subclasscheck__(cls, kind: type) -> bool:
        return issubclass(kind, _RandomState) if cls is RandomState else super().__subclasscheck__(kind)

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        is_needless = cls is RandomState and not (judges and current_scope.get().is_users)
        return _RandomState(*args, **kwargs) if is_needless else super().__call__(*args, **kwargs)


class RandomState(_RandomState, metaclass=_StandIn):
    """As `Generator`, but it also takes the place of the class, so NumPy's own instances must pass for its."""

    choice = wrap(_RandomState.choice, on_choice)
    permutation = wrap(_RandomState.permutation, on_choice)
    shuffle = wrap(_RandomState.shuffle, on_choice)


def on_new_generator(call: HookedCall) -> Steps:
    made = yield call.scope
    is_new = call.scope.is_users and not any(made is given for given in (*call.args, *call.kwargs.values()))
    return Generator(made.bit_generator) if is_new else None


def on_load(call: HookedCall) -> Steps:
    """A data set as it was read or made."""
    loaded = yield call.scope
    if isinstance(loaded, Mapping):
        loaded = loaded.get("data"), loaded.get("target")
    call.judge.memory.add_source(ObservedRows(*loaded[:2]) if isinstance(loaded, tuple) else ObservedRows(loaded))


def _note_draw(call: HookedCall, source: Any, result: Any, repeats: bool) -> None:
    offered, taken, draws = ObservedRows(source), ObservedRows(result), call.judge.memory.draws
    is_indexed = hasattr(source, "iloc") and taken.rows < offered.rows
    skipped = _count_skipped(np.asarray(source.index) if is_indexed else source)
    draw = Draw(call.function.__name__, here(), offered.rows, taken.rows, bool(repeats), taken.profile, skipped)
    if not repeats and _LEAST_DROPPED * offered.rows <= taken.rows < offered.rows and len(taken.profile.columns):
        rest = Profile.of(offered.values[~taken.holds(offered.prints)])  # the draw may be of the rows to drop
        draws.append(draw._replace(taken=offered.rows - taken.rows, profile=rest))
    draws.append(draw)


def _count_skipped(source: Any) -> int | None:
    """Where the numbers of one class's rows are offered, those that they skip are the other classes' rows."""
    if isinstance(source, np.ndarray) and source.ndim == 1 and source.dtype.kind in "iu" and len(source):
        return int(source.max()) + 1 - len(source)
    return None
