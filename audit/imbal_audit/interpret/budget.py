"""Keeps the work in line with the size of the code, by letting one call stand for its likes and by counting steps."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Set
from contextlib import contextmanager

from imbal_audit.domain.data import Data, data_in
from imbal_audit.domain.objects import Estimator, External, Fit, Function, FunctionId, Instance
from imbal_audit.domain.rows import new_sources
from imbal_audit.domain.storage import Storage
from imbal_audit.domain.values import Const, Value, leaves, mapped, tick
from imbal_audit.interpret.call import Call
from imbal_audit.syntax.nodes import ClassDef, FunctionDef

DEEPEST_CALL = 2000
_FREE_CALLS = 8  # of one function in one run; later calls run only if their arguments are of a new kind
_MOST_KINDS = 200  # of arguments that hold rows with a history, or models
_MOST_PLAIN_KINDS = 24  # of any others
_STEPS_FOR_A_FILE, _CHARACTERS_FOR_A_STEP = 1500, 12  # then only the calls that are likely to matter are followed
_RESERVE = 4  # times the allowance, for those


class OverBudget(Exception):
    """A call was not followed. It `matters` if it might well have shown a fault."""

    def __init__(self, reason: str, matters: bool) -> None:
        self.reason, self.matters = reason, matters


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
    if not isinstance(value, Data) or not (value.rows.marks or value.rows.parts or value.origin.prediction):
        return None
    rows = value.rows
    marks = frozenset([each.place.span for each in rows.resamplings] + [each.place.span for each in rows.trainings])
    parts = frozenset((part.split.place.span, part.side) for part in rows.parts if not part.is_manual)
    return (value.role, marks, parts) if marks or parts or value.origin.prediction else None


def _option(value: Value) -> Hashable:
    """What about an argument may name a file or choose a branch."""
    if isinstance(value, Const):
        return value.value if isinstance(value.value, str | bool) else None
    return value.id if isinstance(value, Function) else value.dotted if isinstance(value, External) else None


def _with_other_rows(value: Value) -> Value:
    if isinstance(value, Estimator):
        return value.but(fit=Fit())
    return value.but(value.rows._replace(sources=new_sources())) if isinstance(value, Data) else value


class _Account:
    """The statements that one file may run, its own and those that it calls."""

    def __init__(self) -> None:
        self.allowance = self.steps = 0
        self.given_back = 0  # steps that its imports took
        self.spent_in: Counter[Function] = Counter()

    @property
    def is_spent(self) -> bool:
        return self.steps > self.allowance

    @property
    def is_spent_with_imports(self) -> bool:
        return self.steps + self.given_back > self.allowance

    @property
    def is_overdrawn(self) -> bool:
        return self.steps > self.allowance * _RESERVE

    def story(self) -> str:
        costliest = [f", mostly in `{each.node.name}` of {each.path}" for each, _ in self.spent_in.most_common(1)]
        return f"the budget of {self.allowance:,} steps was used up{''.join(costliest)}"


class Budget:
    def __init__(self, key_names: Set[str], storage: Storage) -> None:
        """A function that mentions none of `key_names` can matter only through the functions that it calls."""
        self.uncalled: dict[FunctionId, Function] = {}
        self.called: set[FunctionId] = set()
        self.events = 0  # recorded or saved so far
        self._key_names, self._storage = key_names, storage
        self._accounts: defaultdict[str, _Account] = defaultdict(_Account)
        self._active: dict[Function, int] = {}
        self._depth = 0
        self._plain: dict[FunctionId, dict[Hashable, Value]] = {}  # results, for arguments with no history
        # A function that never did anything for the rules to see shares its results between all runs.
        self._quiet_calls: dict[FunctionId, int] = {}  # -1 once it has
        self.begin()

    def allow(self, characters: int, is_test_suite: bool) -> None:
        """The file that is being run brings steps in line with its size."""
        self.account.allowance += characters // _CHARACTERS_FOR_A_STEP + (0 if is_test_suite else _STEPS_FOR_A_FILE)

    def begin(self) -> None:
        self.began, self._path = tick(), self._storage.entry.path
        self.account = self._accounts[self._path]
        self._counts: dict[FunctionId, int] = {}
        self._results: dict[tuple[FunctionId, bool], dict[Hashable, Value]] = {}

    @contextmanager
    def importing(self) -> Iterator[None]:
        """A large package must leave the script its own steps."""
        account, steps = self.account, self.account.steps
        yield
        account.given_back, account.steps = account.given_back + account.steps - steps, steps

    def looks_relevant(self, node: FunctionDef | ClassDef) -> bool:
        return not self._key_names.isdisjoint(node.mentions)

    def is_recursing(self, function: Function) -> bool:
        return self._active.get(function, 0) > 1

    def mark_called(self, function: Value | None) -> None:
        if isinstance(function, Function):
            self.called.add(function.id)
            self.uncalled.pop(function.id, None)

    def result(self, function: Function, call: Call, run: Callable[[], Value]) -> Value:
        """Run the function, unless an earlier call stands for this one."""
        if self._depth >= DEEPEST_CALL:
            raise OverBudget(f"calls nest more than {DEEPEST_CALL:,} deep", matters=True)
        if self._active.get(function, 0) >= 2:
            return Data()
        key, is_spent = function.id, self.account.is_spent
        count = self._counts[key] = self._counts.get(key, 0) + 1
        is_quiet = self._quiet_calls.get(key, 0) >= _FREE_CALLS * 2
        if count <= _FREE_CALLS and not (is_quiet or is_spent):
            return self._watched(function, run)
        given = list(_given(function, call))
        history, chosen = tuple(filter(None, map(_history, given))), tuple(map(_option, given))
        if not history and (is_quiet or is_spent) and call.place.is_written:
            return self._plain_result(function, call, chosen, run)
        known, kind = self._results.setdefault((key, bool(history)), {}), (call.place.span, history, chosen)
        if kind in known:
            return known[kind]
        if history and self.account.is_overdrawn and not self._is_first_own_call(function, call):
            drawn = (mark for each in data_in(*given) for mark in each.rows.resamplings)
            # Rows that were drawn by an unnamed column, and that no classifier has met, may be any groups.
            matters = any(each.column != "" or "classification" in each.uses for each in drawn)
            raise OverBudget(self.account.story(), matters)
        # A script's own top-level calls are as many as its lines, so they are never too many.
        if not call.place.callers or len(known) < (_MOST_KINDS if history else _MOST_PLAIN_KINDS):
            return self._remembered(known, kind, function, run)
        if history:
            raise OverBudget(
                f"`{function.node.name}` gets more than {_MOST_KINDS} kinds of rows and models", matters=True
            )
        return Data()

    def _is_first_own_call(self, function: Function, call: Call) -> bool:
        return function.path == self._path and (not call.place.callers or function.id not in self.called)

    def _plain_result(self, function: Function, call: Call, chosen: Hashable, run: Callable[[], Value]) -> Value:
        """What is not run here is run in its own file's turn, as a function that nothing called."""
        known, is_spent = self._plain.setdefault(function.id, {}), self.account.is_spent
        if chosen in known:
            return mapped(known[chosen], _with_other_rows)
        is_own, is_key = call.place.span.path == self._path, self.looks_relevant(function.node)
        if is_spent and not self._is_first_own_call(function, call):
            if not (is_own or is_key) or self.account.is_overdrawn:
                raise OverBudget(self.account.story(), matters=False)
            if len(known) >= _FREE_CALLS:
                return Data()
        is_too_many = len(known) >= _MOST_PLAIN_KINDS and call.place.callers
        return Data() if is_too_many else self._remembered(known, chosen, function, run)

    def _remembered(
        self, known: dict[Hashable, Value], kind: Hashable, function: Function, run: Callable[[], Value]
    ) -> Value:
        known[kind] = Data()  # for a closure that makes and calls its like without end
        known[kind] = self._watched(function, run)
        return known[kind]

    def _watched(self, function: Function, run: Callable[[], Value]) -> Value:
        key, events, steps = function.id, self.events, self.account.steps
        self.mark_called(function)
        self._depth += 1
        self._active[function] = self._active.get(function, 0) + 1
        result = run()
        self._active[function] -= 1
        self._depth -= 1
        if function.path != self._path or not self._depth:
            self.account.spent_in[function] += self.account.steps - steps
        if self.events > events or function.node.name == "__init__":
            self._quiet_calls[key] = -1
        elif self._quiet_calls.get(key, 0) >= 0:
            self._quiet_calls[key] = self._quiet_calls.get(key, 0) + 1
        return result
