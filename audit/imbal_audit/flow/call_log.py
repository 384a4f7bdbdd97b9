"""Knows which functions were never called, and keeps a tree of calls from growing exponentially."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace

from imbal_audit.flow.call import Call
from imbal_audit.flow.values import (
    Const,
    Data,
    Dict,
    Estimator,
    External,
    Function,
    Instance,
    Seq,
    Store,
    Value,
    clock,
    leaves,
    mapped,
)

_FREE_CALLS = 8  # of one function in one run; later calls run only if their arguments are of a new kind
_MOST_KINDS = 200  # of arguments that hold rows with a history, or models
_MOST_PLAIN_KINDS = 24  # of any others
_CROWDED, _SHALLOW = 1000, 3  # after so many calls in one run, only the former repeat a call below this depth
Identity = tuple[str, int]


def identity(function: Function) -> Identity:
    return function.path, function.node[6]


def _given(function: Function, call: Call) -> Iterator[Value]:
    """The arguments, what objects among them hold, and what a closure captured."""
    captured = function.scope.names.values() if function.scope.parent else ()
    for value in leaves(*call.values, *(each for each in captured if isinstance(each, Function | Data))):
        yield value
        if isinstance(value, Instance):
            yield from (each for each in value.attributes.values() if isinstance(each, Data | Const | Estimator))


def _history(value: Value) -> Hashable:
    """What about an argument the rules look at, if anything."""
    if isinstance(value, Estimator):
        return value.place.span
    if not isinstance(value, Data) or not (value.rows.marks or value.rows.parts or value.prediction):
        return None
    rows = value.rows
    marks = frozenset([each.place.span for each in rows.resamplings] + [each.place.span for each in rows.trainings])
    parts = frozenset((part.split.place.span, part.side) for part in rows.parts if part.split.kind != "manual")
    return (value.role, marks, parts) if marks or parts or value.prediction else None


def _option(value: Value) -> Hashable:
    """What about an argument may name a file or choose a branch."""
    if isinstance(value, Const):
        return value.value if isinstance(value.value, str | bool) else None
    return identity(value) if isinstance(value, Function) else value.dotted if isinstance(value, External) else None


class CallLog:
    def __init__(self) -> None:
        self.uncalled: dict[Identity, Function] = {}
        self.called: set[Identity] = set()
        self.active: Counter[Function] = Counter()
        self.depth = 0
        self.events = 0  # recorded or saved so far
        self.began = 0
        self._runs = 0
        self._counts: Counter[Identity] = Counter()
        self._results: dict[tuple[Identity, bool], dict[Hashable, Value]] = {}
        # A function that never did anything for the rules to see shares its results between all runs.
        self._quiet_calls: dict[Identity, int] = {}  # -1 once it has
        self._quiet_results: dict[Identity, dict[Hashable, Value]] = {}

    def mark_called(self, function: Value | None) -> None:
        if isinstance(function, Function):
            self.called.add(identity(function))
            self.uncalled.pop(identity(function), None)

    def begin(self) -> None:
        self._counts.clear()
        self._results.clear()
        self.began = next(clock)
        self._runs = 0

    def result(self, function: Function, call: Call, run: Callable[[], Value]) -> Value:
        """Run the function, unless an earlier call stands for this one."""
        key = identity(function)
        self._counts[key] += 1
        is_quiet = self._quiet_calls.get(key, 0) >= _FREE_CALLS * 2
        is_crowded = self._runs > _CROWDED and self._counts[key] > 1 and self.depth > _SHALLOW
        if self._counts[key] <= _FREE_CALLS and not (is_quiet or is_crowded):
            return self._watched(function, run)
        given = list(_given(function, call))
        for each in call.values:  # the call may not be run, and might have filled it
            if isinstance(each, Seq | Dict) and not getattr(each, "is_tuple", False):
                each.is_exact = False
        history, chosen = tuple(filter(None, map(_history, given))), tuple(map(_option, given))
        if is_quiet and not history:
            known = self._quiet_results.setdefault(key, {})
            if chosen not in known and (len(known) < _MOST_PLAIN_KINDS or self.depth <= _SHALLOW):
                known[chosen] = Data()
                known[chosen] = self._watched(function, run)
                return known[chosen]
            return mapped(known.get(chosen) or Data(), _with_other_rows)
        known = self._results.setdefault((key, bool(history)), {})
        kind = call.place.span, history, chosen
        if kind not in known:
            # A script's own top-level calls are as many as its lines, so they are never too many.
            if call.place.callers and len(known) >= (
                _MOST_KINDS if history else 0 if is_crowded else _MOST_PLAIN_KINDS
            ):
                return Data()
            known[kind] = Data()  # for a closure that makes and calls its like without end
            known[kind] = self._watched(function, run)
        return known[kind]

    def _watched(self, function: Function, run: Callable[[], Value]) -> Value:
        key, before = identity(function), self.events
        self._runs += 1
        result = run()
        if self.events > before or function.node[1] == "__init__":
            self._quiet_calls[key] = -1
        elif self._quiet_calls.get(key, 0) >= 0:
            self._quiet_calls[key] = self._quiet_calls.get(key, 0) + 1
        return result


def _with_other_rows(value: Value) -> Value:
    if isinstance(value, Estimator):
        return replace(value, state=Store())
    return value.but(rows=value.rows._replace(sources=Data().rows.sources)) if isinstance(value, Data) else value
