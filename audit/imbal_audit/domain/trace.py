"""Where and in which run something happened, and the record of all that did."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

from imbal_audit.faults import Span

Event = TypeVar("Event")
Record = TypeVar("Record", "Run", "Trace")
Answer = TypeVar("Answer")
NOWHERE = Span("", -1, -1)  # of a call that we make up, to try a function that nothing called


class Run:
    """A script, a notebook, a file's uncalled functions, or the top level of an imported module."""

    def __init__(self, path: str, is_whole: bool = True) -> None:
        self.path = path
        self.is_whole = is_whole  # False for code that is only ever a part of other runs
        self.is_script = True  # or functions that nothing called
        self.mains: list[Span] = []  # those among such functions that take no arguments, and so find their own data
        self.context: dict[Run, None] = {}  # the runs that come before it, in order
        self.events: defaultdict[type, list[Any]] = defaultdict(list)
        self.answers: dict[object, Any] = {}

    def own(self, kind: type[Event]) -> list[Event]:
        return self.events.get(kind, [])

    def all(self, kind: type[Event]) -> list[Event]:
        return [event for run in (*self.context, self) for event in run.own(kind)]

    def follow(self, earlier: "Run") -> None:
        self.context.update(earlier.context)
        if earlier.events and earlier is not self:
            self.context[earlier] = None


class Trace:
    """All that the rules read."""

    def __init__(self, has_rare_class: bool) -> None:
        self.runs: list[Run] = []
        self.has_rare_class = has_rare_class  # the user says so
        self.test_suites: set[str] = set()
        self.answers: dict[object, Any] = {}

    def all(self, kind: type[Event]) -> Iterator[Event]:
        return (event for run in self.runs for event in run.events.get(kind, ()))

    @property
    def whole_runs(self) -> Iterator[Run]:
        return (run for run in self.runs if run.is_whole and run.events)


def remembered(question: Callable[[Record], Answer]) -> Callable[[Record], Answer]:
    """Asks a finished trace or run once. A cache of the function's own would keep it from being collected."""

    def ask(record: Record) -> Answer:
        if question not in record.answers:
            record.answers[question] = question(record)
        answer: Answer = record.answers[question]
        return answer

    return ask


@dataclass(eq=False, slots=True)
class Turn:
    """One pass through a loop's body, which may stand for many."""

    item: object
    began: int
    conditions: "Conditions"
    hands_on: bool = True  # another turn follows, and gets the models as this one leaves them


class Probe:
    """The subject of a test of what an object can do, or of whether a call has failed."""


class FileProbe:
    """The subject of a test of whether a file is there."""


class Debugging:
    """The subject of a test of a switch for quick trial runs."""


class Condition(NamedTuple):
    """A test that held or failed on the way to a place: `subject == constant`, or plain truth if that is `bool`."""

    subject: object
    constant: Hashable
    holds: bool


# Linked lists, innermost first, so that entering a call or a branch costs the same at any depth.
Callers: TypeAlias = "tuple[Span, Callers] | None"
Conditions: TypeAlias = "tuple[Condition, Conditions] | None"


def _unlinked(link: Any) -> Iterator[Any]:
    while link:
        item, link = link
        yield item


class Place(NamedTuple):
    span: Span
    run: Run
    callers: Callers
    conditions: Conditions

    @property
    def is_written(self) -> bool:
        return self.span.start >= 0

    @property
    def is_a_fallback(self) -> bool:
        kinds = ((type(test.subject), test.holds) for test in self.tests())
        return any(kind is Probe or (kind is FileProbe and not holds) for kind, holds in kinds)

    @property
    def is_a_last_resort(self) -> bool:
        """Two other ways were tried first, as `predict_proba` and `decision_function` are."""
        return sum(type(test.subject) is Probe and not test.holds for test in self.tests()) > 1

    @property
    def is_for_debugging(self) -> bool:
        return any(test.subject is Debugging for test in self.tests())

    @property
    def is_in_a_script(self) -> bool:
        spans = self.span, *_unlinked(self.callers)
        return self.run.is_script or any(
            main.path == span.path and main.start <= span.start < main.end for main in self.run.mains for span in spans
        )

    def tests(self) -> Iterator[Condition]:
        """Innermost first."""
        return _unlinked(self.conditions)

    def call_sites(self) -> list[Span]:
        """Outermost first."""
        return [*_unlinked(self.callers)][::-1]

    def is_reached_with(self, other: "Place") -> bool:
        """Every test on the way here was also passed on the way to `other`."""
        return set(self.tests()) <= set(other.tests())

    def excludes(self, other: "Place") -> bool:
        """No run passes through both places, as with `if final:` and a later `if not final:`."""
        if not (self.conditions and other.conditions):
            return False
        mine: set[Condition] = set(self.tests())
        equal_to = {test.subject: test.constant for test in mine if test.holds and test.constant is not bool}
        mine |= {Condition(subject, bool, bool(value)) for subject, value in equal_to.items()}
        return any(
            test._replace(holds=not test.holds) in mine
            or (test.holds and test.constant is not bool and equal_to.get(test.subject, test.constant) != test.constant)
            for test in other.tests()
        )
