"""Which of a library callable's parameters is which."""

from collections.abc import Mapping
from functools import cache
from typing import Literal, NamedTuple, TypeAlias, cast

from imbal_audit.faults import Span
from imbal_audit.syntax.nodes import Argument, CallSite, Spanned

# What a parameter is for. The semantics ask by these words, and each library's table says what it calls them.
Parameter: TypeAlias = Literal[
    "data",  # what the call works on, if that is not its receiver or its first argument
    "features", "labels", "groups", "weights", "validation", "validation_share",
    "truth", "predicted", "average", "classes", "threshold", "response", "contributions",
    "model", "steps", "grid", "cv", "scoring", "refit", "metrics", "loss", "options", "callbacks", "prefit",
    "stratify", "shuffle", "size", "fraction", "replace", "sampler", "pair", "partial",
    "other", "key", "value", "columns", "closed", "axis", "inplace", "how", "start", "step", "exact",
    "monitor", "label_column", "feature_columns", "output_column", "prediction_column", "task", "test", "transform",
    "seed", "subset", "mode", "condition", "table", "bucket", "inputs", "outputs", "query",
    "path", "sheet", "function", "default", "name",
]  # fmt: skip


class Signature(NamedTuple):
    positions: Mapping[Parameter, int]
    keywords: Mapping[Parameter, tuple[str, ...]]

    def widened(self, other: "Signature") -> "Signature":
        """For a receiver that may be of either type. Where the two disagree, this one holds."""
        taken = set(self.positions.values())
        positions = {role: position for role, position in other.positions.items() if position not in taken}
        keywords = {role: (*self.keywords.get(role, ()), *names) for role, names in other.keywords.items()}
        return Signature({**positions, **self.positions}, {**self.keywords, **keywords})


@cache
def signature(text: str) -> Signature:
    """From `"y_true:truth _ y_score|y_pred:predicted * average"`: the parameters in order, as the library names them.

    After `:` comes our word for one, if that differs. `|` parts the names of several releases, `_` is a parameter that
    does not matter, and those after `*` are known only by keyword.
    """
    positions: dict[Parameter, int] = {}
    keywords: dict[Parameter, tuple[str, ...]] = {}
    positional, _, named = text.partition("*")
    for position, word in [*enumerate(positional.split()), *((-1, word) for word in named.split())]:
        names, _, meaning = word.partition(":")
        if names != "_":
            role = cast("Parameter", meaning or names)
            keywords[role] = (*keywords.get(role, ()), *names.split("|"))
            if position >= 0:
                positions[role] = position
    return Signature(positions, keywords)


class WrittenCall(NamedTuple):
    """A library call as it stands in the code, for advice and fixes that quote or change it."""

    path: str
    node: CallSite
    signature: Signature

    def span(self, node: Spanned) -> Span:
        return Span(self.path, node.start, node.end)

    def argument(self, role: Parameter) -> Argument | None:
        arguments, position = self.node.arguments, self.signature.positions.get(role)
        named = next((each for each in arguments if each.keyword in self.signature.keywords.get(role, ())), None)
        if named or position is None or position >= len(arguments):
            return named
        return None if any(each.keyword for each in arguments[: position + 1]) else arguments[position]
