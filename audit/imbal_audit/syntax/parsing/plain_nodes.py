"""Runs libcst's parser onto plain objects, in place of its node classes.

The native parser builds each node by calling `libcst.<Class>(**fields)`. Importing those classes takes longer than
a whole small audit, and they validate and keep whitespace that the auditor never reads. So for the length of a
parse, a stand-in answers to the name `libcst`. That would disturb anything else in the process, so only the auditor's
own workers use this. No other module relies on how libcst works inside.
"""

import importlib
import importlib.util
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

_UNSUPPORTED = "imbal-audit cannot use this release of libcst; upgrade pytest-imbalance, or install libcst 1.10"
_IGNORE = "".format  # the quickest call that takes any arguments and keeps none
_LAYOUT = {
    *("SimpleWhitespace", "ParenthesizedWhitespace", "TrailingWhitespace", "EmptyLine", "Newline", "Comment"),
    *("Comma", "Dot", "Colon", "Semicolon", "AssignEqual", "LeftSquareBracket", "RightSquareBracket"),
}
_PLACES = {"lpar": -1, "value": 1, "rpar": 2}
# The parser leaves out the fields that are absent.
_OPTIONAL_FIELDS = {
    "AnnAssign": "value",
    "Arg": "keyword",
    "Assert": "msg",
    "ClassDef": "lpar rpar type_parameters",
    "CompFor": "inner_for_in",
    "ExceptHandler": "type name",
    "For": "orelse",
    "FormattedStringExpression": "format_spec",
    "FunctionDef": "returns type_parameters",
    "If": "orelse",
    "ImportAlias": "asname",
    "ImportFrom": "module lpar rpar",
    "LazyImportFrom": "module lpar rpar",
    "MatchAs": "pattern",
    "MatchCase": "guard",
    "Param": "annotation default",
    "Parameters": "star_arg star_kwarg",
    "Raise": "exc cause",
    "Return": "value",
    "Slice": "lower upper step",
    "Try": "orelse finalbody",
    "While": "orelse",
    "With": "lpar rpar",
    "WithItem": "asname",
    "Yield": "value",
}


class _Node(SimpleNamespace):
    @property
    def children(self) -> list["_Node"]:
        """In the order of the source, for patterns and declarations of types."""
        fields = [getattr(self, name) for name in sorted(vars(self), key=lambda name: _PLACES.get(name, 0))]
        held = (each for field in fields for each in (field if isinstance(field, tuple) else [field]))
        return [each for each in held if isinstance(each, _Node)]


class _String(_Node):
    @property
    def raw_value(self) -> str:
        quoted: str = self.value.lstrip("rRbBuU")
        width = 3 if quoted.startswith(quoted[0] * 3) else 1
        return quoted[width:-width]


class ParserSyntaxError(Exception):
    def __init__(self, message: str, *, lines: Sequence[str], raw_line: int, raw_column: int) -> None:
        self.message, self.raw_line, self.raw_column = message, raw_line, raw_column


def _node_class(name: str) -> Any:
    if not name[0].isupper():
        raise AttributeError(name)
    absent = dict.fromkeys(_OPTIONAL_FIELDS.get(name, "").split())
    base = _String if name == "SimpleString" else _Node
    built = _IGNORE if name in _LAYOUT else type(name, (base,), absent)
    setattr(_stand_in(), name, built)
    return built


@cache
def _stand_in() -> ModuleType:
    spec = importlib.util.find_spec("libcst")
    if spec is None:
        raise ModuleNotFoundError("libcst is not installed")
    module = ModuleType("libcst")
    vars(module).update(
        __spec__=spec,
        __path__=spec.submodule_search_locations,
        __getattr__=_node_class,
        ParserSyntaxError=ParserSyntaxError,
    )
    return module


@contextmanager
def _standing_in() -> Iterator[None]:
    real = sys.modules.get("libcst")
    sys.modules["libcst"] = _stand_in()
    try:
        yield
    finally:
        del sys.modules["libcst"]
        if real:
            sys.modules["libcst"] = real


def _without_imports(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """For each node, the parser calls its caller's `__import__` and then looks in `sys.modules`, which is enough."""

    def caller(code: str) -> Any:
        return parse(code)

    return FunctionType(caller.__code__, {"__builtins__": {"__import__": _IGNORE}}, closure=caller.__closure__)


@cache
def _native_parser() -> Callable[[str], Any]:
    """Raises `ImportError` if this release of libcst no longer builds its nodes as we expect."""
    try:
        with _standing_in():
            parse = _without_imports(importlib.import_module("libcst.native").parse_module)
            [line] = parse("f(a)  # b\n").body
        if isinstance(line, _Node) and line.body[0].value.args[0].keyword is None:
            return parse
    except Exception as error:
        raise ImportError(_UNSUPPORTED) from error
    raise ImportError(_UNSUPPORTED)


def parser() -> Callable[[str], Any]:
    """A function like `libcst.parse_module`."""
    return _standing_in()(_native_parser())
