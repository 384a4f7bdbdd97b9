"""One table for each library: what its callables do, and which of their parameters is which."""

import os
from functools import cache
from importlib import import_module
from typing import NamedTuple

from imbal_audit.interpret.catalog import Catalog, Library
from imbal_audit.libraries.data_set_packages import DATA_SET_PACKAGES
from imbal_audit.libraries.score_names import RARE_CLASS_NAMES, SCORE_NAMES
from imbal_audit.semantics.stores.files import Keyed, Write, open_store

# Where an object of unknown type could be any library's, these win, in this order.
_FIRST = "python imblearn sklearn xgboost lightgbm catboost pandas numpy polars torch keras"
_FILES = sorted(name[:-3] for name in os.listdir(__path__[0]) if name.endswith(".py") and name[0] != "_")  # noqa: PTH208
_TABLES = [import_module(f"{__name__}.{name}") for name in dict.fromkeys([*_FIRST.split(), *_FILES])]
LIBRARIES: list[Library] = [library for table in _TABLES for library in getattr(table, "LIBRARIES", ())]


@cache
def catalog() -> Catalog:
    return Catalog(LIBRARIES, SCORE_NAMES, RARE_CLASS_NAMES, DATA_SET_PACKAGES)


@cache
def installed_names() -> set[str]:
    """A project's own `models/xgboost.py` must not stand in for the library of that name."""
    return {name for library in LIBRARIES if not library.has_common_name for name in library.packages.split()}


class Words(NamedTuple):
    """By which a byte search tells the files that can matter."""

    learns: tuple[bytes, ...]  # without one of these, no rule has anything to look at
    saves: tuple[bytes, ...]  # with one of these and one of the next, a file may save rows for another
    holds_rows: tuple[bytes, ...]


@cache
def search_words() -> Words:
    learning = [each for each in LIBRARIES if each.offers in ("estimators", "models", "training")]
    holding = [each for each in LIBRARIES if each.offers in ("rows", "steps")]
    learns = [word for each in learning for word in (*each.packages.split(), *each.signs.split())]
    rows = [word for each in holding for word in (*each.packages.split(), *(f"{alias}." for alias in each.aliases))]
    saves = [word for each in LIBRARIES for word in _saving_words(each)]
    return Words(*(tuple(dict.fromkeys(map(str.encode, words))) for words in (learns, saves, [*rows, "__imbal_"])))


def _saving_words(library: Library) -> list[str]:
    entries = [*library.callables, *library.constants, *(entry for each in library.types for entry in each.methods)]
    saving = [entry for entry in entries if isinstance(entry.effect, Write | Keyed) or entry.effect is open_store]
    names = [name for entry in saving for name in entry.names.split() if name != "get"]
    plain = [name for name in names if not name.endswith("__") or name.startswith("__imbal")]
    words = [word for name in plain for word in ([name] if "_" in name else [f"{name}(", f"{name} as "])]
    return [*words, *library.packages.split()] if library.offers == "steps" else words
