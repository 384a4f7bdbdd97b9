"""What the interpreter is given."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from imbal_audit.syntax.ir import Program


class Vocabulary(NamedTuple):
    """Dotted names of a team's own callables."""

    samplers: tuple[str, ...] = ()
    splitters: tuple[str, ...] = ()
    metrics: tuple[str, ...] = ()


class Project(NamedTuple):
    paths: frozenset[str]  # every script and notebook, POSIX, relative to the root
    program: Callable[[str], Program | None]  # None for a file that is skipped or unreadable
    settings_paths: Collection[str]  # every YAML, JSON and TOML file
    settings: Callable[[str], object]  # the parsed data, or a ValueError that says why there is none
    vocabulary: Vocabulary = Vocabulary()
