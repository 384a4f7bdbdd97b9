"""The shape of a library's table, and how a name is looked up in the tables."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from imbal_audit.domain.models import Family
from imbal_audit.domain.objects import Class
from imbal_audit.domain.signatures import Signature, signature
from imbal_audit.domain.values import Value
from imbal_audit.interpret.call import Call

Shape: TypeAlias = Literal["array", "model", "handle"]
UNBOUND = "?"  # stands for the module of a name that the file never binds


class Effect(Protocol):
    def __call__(self, machine: Any, call: Call, /) -> Value: ...


class Entry(NamedTuple):
    names: str  # each may hold the last two parts of a path; `*` is the default, and `*End` stands for an ending
    effect: Effect
    parameters: str = ""  # as `signature` reads them
    returns: str = ""  # the name of a Type
    is_decorator: bool = False  # the effect gets the function as the call's receiver


class Type(NamedTuple):
    """An array or a model of no known type has the methods of all types of its shape."""

    name: str
    shape: Shape
    methods: Sequence[Entry]
    attributes: Sequence[Entry] = ()
    telling: str = ""  # the methods that show an unknown object to be a model
    is_sealed: bool = False  # its methods have names that mean something else elsewhere, so it lends them to no other


class Library(NamedTuple):
    packages: str  # the top-level names that it is imported by
    callables: Sequence[Entry]
    types: Sequence[Type] = ()
    constants: Sequence[Entry] = ()  # module attributes that are values
    aliases: Mapping[str, str] = {}  # what a name that the file never binds most likely is
    exports: Mapping[str, str] = {}  # by module, the names of `import *` that another library has too
    # What the library is about. Models and estimators are known by name alone too, from any module; the methods of a
    # subclass of an estimator are never a whole evaluation. Any of the first three makes a file worth reading.
    offers: Literal["estimators", "models", "training", "rows", "steps"] | None = None
    signs: str = ""  # text that shows its use in a file that never imports it
    has_common_name: bool = False  # which a project may well give to a module of its own


class Meaning(NamedTuple):
    """An entry, for one of its names."""

    effect: Effect
    signature: Signature
    returns: str
    is_decorator: bool


def _by_name(entries: Iterable[Entry]) -> dict[str, Meaning]:
    """The first entry for a name gives its effect. Later ones with that effect add their parameters."""
    table: dict[str, Meaning] = {}
    for names, effect, parameters, returns, is_decorator in entries:
        meaning = Meaning(effect, signature(parameters), returns, is_decorator)
        for name in names.split():
            if (first := table.setdefault(name, meaning)) is not meaning and (type(first.effect), first.effect) == (
                type(effect),
                effect,
            ):
                table[name] = first._replace(signature=first.signature.widened(meaning.signature))
    return table


class Catalog:
    """`libraries` come in order of precedence."""

    def __init__(
        self,
        libraries: Sequence[Library],
        score_names: Mapping[Family, str],
        rare_class_names: str,
        data_set_packages: str,
    ) -> None:
        self.data_set_packages = frozenset(data_set_packages.split())
        self._libraries = {package: library for library in libraries for package in library.packages.split()}
        self._aliases = {alias: dotted for library in libraries for alias, dotted in library.aliases.items()}
        self._score_names, self._rare_class_names = score_names, rare_class_names
        self._tables: dict[object, dict[str, Meaning]] = {}
        self._types = {each.name: each for library in libraries for each in library.types}
        self.telling_methods = {name for each in self._types.values() for name in each.telling.split()}
        with_models = (
            entry for library in libraries if library.offers in ("estimators", "models") for entry in library.callables
        )
        self._well_known = {
            name: each for name, each in _by_name(with_models).items() if "_" in name or name != name.lower()
        }
        self.key_names = {
            *self._well_known,
            *(name for name in self.telling_methods if name.startswith(("fit", "predict"))),
        }
        self._endings = {name[1:]: each for name, each in self._well_known.items() if name[0] == "*"}
        self.callable, self.constant, self.member = cache(self._callable), cache(self._constant), cache(self._member)
        self.unbound, self.family = cache(self._unbound), cache(self._family)

    def _table(self, key: object, entries: Callable[[], Iterable[Entry]]) -> dict[str, Meaning]:
        if key not in self._tables:
            self._tables[key] = _by_name(entries())
        return self._tables[key]

    def library(self, dotted: str) -> Library | None:
        return self._libraries.get(dotted.partition(".")[0])

    def is_an_estimator(self, cls: Class) -> bool:
        """By what it derives from, since a study may well wrap its own steps in a class with `fit` and `predict`."""
        libraries = (self.library(base.dotted) for base in cls.library_bases)
        is_a_kind = any(each and each.offers == "estimators" for each in libraries)
        fills_a_template = cls.ancestors and cls.find("_fit") and (cls.find("_predict") or cls.find("_transform"))
        return is_a_kind or bool(fills_a_template or cls.find("fit_resample"))

    def _callables(self, dotted: str) -> dict[str, Meaning]:
        library = self.library(dotted)
        return self._table(library.packages, lambda: library.callables) if library else self._well_known

    def _callable(self, dotted: str) -> Meaning | None:
        known, parts = self._callables(dotted), dotted.split(".")
        endings = (each for ending, each in self._endings.items() if dotted.endswith(ending))
        return known.get(".".join(parts[-2:])) or known.get(parts[-1]) or known.get("*") or next(endings, None)

    def _constant(self, dotted: str) -> Meaning | None:
        library = self.library(dotted)
        if not (library and library.constants):
            return None
        return self._table((library.packages,), lambda: library.constants).get(dotted.rpartition(".")[2])

    def _member(self, type_name: str, shape: Shape, name: str, of: Literal["methods", "attributes"]) -> Meaning | None:
        if own := self._types.get(type_name):
            table = self._table((type_name, of), lambda: getattr(own, of))
            if (found := table.get(name) or table.get("*")) or shape == "handle":
                return found
        kin = (each for each in self._types.values() if each.shape == shape and not each.is_sealed)
        return self._table((shape, of), lambda: (entry for each in kin for entry in getattr(each, of))).get(name)

    def exports(self, module: str) -> list[str]:
        library = self.library(module)
        return library.exports.get(module, "").split() if library else []

    def _unbound(self, name: str, star_imports: tuple[str, ...]) -> str:
        """The dotted name that a file most likely means by one that it never binds."""
        for module in ("builtins", *reversed(star_imports)):
            if self.library(module) and name in self._callables(module):
                return f"{module}.{name}"
        return self._aliases.get(name) or f"{UNBOUND}.{name}"

    def shows_rare_class(self, score_name: str) -> bool:
        return bool(re.match(self._rare_class_names, score_name, re.I))

    def _family(self, score_name: str) -> Family:
        """Of a name that is given as a model's scoring, metric or loss."""
        return next(
            (family for family, names in self._score_names.items() if re.search(names, score_name, re.I)), "other"
        )
