"""The shape of a library's table."""

from typing import NamedTuple


class Entry(NamedTuple):
    effect: str  # a function of `flow.effects`, or else the kind of estimator that the call makes
    traits: frozenset[str] = frozenset()


UNKNOWN = Entry("unknown")


def table(rows: dict[str, str]) -> dict[str, Entry]:
    """From `{"effect trait trait": "name name"}`. A name may hold the last two parts of a path; `*` is the default."""
    entries = {}
    for meaning, names in rows.items():
        effect, *traits = meaning.split()
        entries.update(dict.fromkeys(names.split(), Entry(effect, frozenset(traits))))
    return entries


class Library(NamedTuple):
    packages: str  # the top-level names that it is imported by
    callables: dict[str, Entry]
    methods: dict[str, Entry] = {}  # of its arrays and frames  # noqa: RUF012
