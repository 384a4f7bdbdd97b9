"""Where the interpreter is, and how branches fork and merge its state."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, TypeVar

from imbal_audit.faults import Span
from imbal_audit.flow.call_log import CallLog
from imbal_audit.flow.join import bounded, join, join_items
from imbal_audit.flow.rows import Callers, Conditions, Place
from imbal_audit.flow.trace import Run, Trace
from imbal_audit.flow.values import Const, Data, Dict, Function, Scope, Seq, Store, Value, clock

Exit: TypeAlias = Literal["break", "continue", "return", "raise"] | None
Changes: TypeAlias = dict[tuple[int, Hashable], tuple[Store, Hashable, Any]]
Event = TypeVar("Event")
_ABSENT = object()
_MILDEST_FIRST: tuple[Exit, ...] = (None, "continue", "break", "return", "raise")


@dataclass(slots=True)
class Frame:
    path: str
    scope: Scope
    function: Function | None = None
    receiver: Value | None = None
    callers: Callers = None
    results: list[Value] = field(default_factory=list)
    yielded: list[Value] = field(default_factory=list)
    defined: list[Function] = field(default_factory=list)
    early_changes: list[Changes] = field(default_factory=list)  # made by branches that have returned


def _merge(values: list[Any]) -> Any:
    if isinstance(values[0], Value):
        return join(values)
    return join_items(values) if isinstance(values[0], tuple) else frozenset().union(*values)


class State:
    def __init__(self) -> None:
        self.trace = Trace()
        self.log = CallLog()
        self.run = Run("")
        self.frame = Frame("", Scope())
        self.conditions: Conditions = None
        self.control: tuple[Data, Place] | None = None  # a test on predictions or scores that the code is under
        self.has_swept = False  # until a threshold is swept, no value can have been picked
        self.loops = 0  # that the code is inside
        self.inside_estimator = False  # in a function that a library estimator calls while it is fitted
        self._journal: Changes = {}  # old values
        self._branch_began = -1

    def place(self, start: int, end: int) -> Place:
        return Place(Span(self.frame.path, start, end), self.run, self.frame.callers, self.conditions)

    def record(self, event: Event) -> Event:
        self.log.events += 1
        self.run.events[type(event)].append(event)
        return event

    def put(self, store: Store, key: Hashable, value: Any) -> None:
        # What was made inside the branch is seen by no other branch, and needs no undoing.
        if store.born < self._branch_began:
            self._journal.setdefault((id(store), key), (store, key, store.get(key, _ABSENT)))
        store[key] = value

    def set_items(self, sequence: Seq, items: Iterable[Value]) -> None:
        sequence.is_exact = False
        self.put(sequence.store, "items", bounded(tuple(items)))

    def doubt(self, store: Store, names: Iterable[Hashable] | None = None) -> None:
        """These constants may have been replaced, so they no longer rule out a branch."""
        for name in list(store if names is None else names):
            if isinstance(value := store.get(name), Const) and not value.soft:
                self.put(store, name, value.softened())

    def is_exact(self, value: Value) -> bool:
        """All that the container holds is known. One from an earlier run may since have been filled by any function."""
        if isinstance(value, Seq):
            return value.is_exact and (value.is_tuple or value.store.born > self.log.began)
        return isinstance(value, Dict) and value.is_exact and value.entries.born > self.log.began

    def attempt(self, arm: Callable[[], Exit]) -> tuple[Exit, Changes, Conditions]:
        """Run `arm`, undo it, and return how it ended and what it changed."""
        outer = self._journal, self._branch_began, self.conditions, self.control
        self._journal, self._branch_began = {}, next(clock)
        ending = arm()
        changes: Changes = {}
        for slot, (store, key, old) in self._journal.items():
            changes[slot] = store, key, store[key]
            if old is _ABSENT:
                del store[key]
            else:
                store[key] = old
        conditions = self.conditions
        self._journal, self._branch_began, self.conditions, self.control = outer
        return ending, changes, conditions

    def fork(self, arms: Iterable[Callable[[], Exit]]) -> Exit:
        """Run each arm from the same state, then go on with what any of them may have left."""
        outcomes = [self.attempt(arm) for arm in arms]
        ending = min((each[0] for each in outcomes), key=_MILDEST_FIRST.index)
        returned = [changes for how, changes, _ in outcomes if how == "return"]
        going_on = [changes for how, changes, _ in outcomes if how not in ("return", "raise")]
        if going_on:
            self.frame.early_changes += returned
        self.merge(going_on or returned)
        if len(through := [conditions for how, _, conditions in outcomes if how is None]) == 1:
            self.conditions = through[0]
        return ending

    def merge(self, alternatives: list[Changes]) -> None:
        gathered: dict[tuple[int, Hashable], tuple[Store, Hashable, list[Any]]] = {}
        for changes in alternatives:
            for slot, (store, key, value) in changes.items():
                gathered.setdefault(slot, (store, key, []))[2].append(value)
        for store, key, values in gathered.values():
            if len(values) < len(alternatives) and key in store:
                values.append(store[key])
            self.put(store, key, values[0] if len(values) == 1 else _merge(values))

    def any_of(self, ways: Iterable[Callable[[], Value]]) -> Value:
        """The same for expressions."""
        results: list[Value] = []
        self.fork(lambda way=way: results.append(way()) for way in ways)
        return join(results)
