"""As much SQL as tells which rows a query keeps, and whether it counts outcomes."""

import re
from collections.abc import Callable
from itertools import accumulate

from imbal_audit.domain.data import Data, as_data, number
from imbal_audit.domain.trace import Place
from imbal_audit.domain.values import Const, Slice, Value
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.operators import ORDER_SIGNS
from imbal_audit.interpret.paths import has_hole
from imbal_audit.semantics.arrays.columns import column
from imbal_audit.semantics.arrays.selection import select
from imbal_audit.semantics.arrays.stacking import stack
from imbal_audit.semantics.scoring.measures import by_hand

KEPT_BY = "<kept by>"  # the column in which a table holds the test of predictions that its rows passed
_OPERATORS = {
    **dict.fromkeys(["=", "==", "<=>"], "Equal"),
    **dict.fromkeys(["!=", "<>"], "NotEqual"),
    **ORDER_SIGNS,
}
_TERM = r"""('[^']*'|"[^"]*"|`[^`]*`|rand(?:om)?\(\d*\)|[^\s()=!<>,]+)"""
_COMPARISON = re.compile(rf"(?<![^\s(,]){_TERM}\s*(<=>|[=!<>]=|<>|[=<>])\s*{_TERM}(?:[\s)]*(and|or)\b)?", re.IGNORECASE)
_CLAUSES = re.compile(r"\b(select|from|where|group\s+by|having|order\s+by|limit)\b", re.IGNORECASE)
_UNION = re.compile(r"\bunion(?:\s+all)?\b", re.IGNORECASE)
_AGGREGATE = re.compile(r"\b(avg|count|max|mean|min|sum)\s*\(", re.IGNORECASE)
_REMAINDER = re.compile(r"\bmod\s*\([^,]{1,99},\s*\d+\s*\)|(?<![^\s(])[\w.]+(?:\([\w.()]+\))?\s*%\s*\d+", re.IGNORECASE)
_WORD = re.compile(r"\w+")


def _term(table: Data, written: str, is_left: bool = False) -> Value:
    if has_hole(written):
        return column(table, "") if is_left else Data()
    if re.fullmatch(r"-?[0-9]*\.?[0-9]+", written):
        return Const(float(written))
    if written[0] in "'\"" or written.lower() in ("true", "false"):
        return Const(written.strip("'\""))
    return Data(traits=["random"]) if written[-1] == ")" else column(table, written.rpartition(".")[2].strip("`"))


def without_alias(written: str) -> tuple[str, str]:
    """An expression, and the name that it is given, if any."""
    *body, keyword, name = ["", "", *written.split()]
    return (" ".join(body), name.strip("`")) if keyword.lower() == "as" and ")" not in name else (written, "")


def expression(machine: Machine, table: Data, written: str, place: Place) -> Data:
    """Its comparisons, joined by their links. With none, the first column that it names."""
    written = _REMAINDER.sub("rand()", written)  # every tenth id is as good as a random tenth
    if not (tests := [*_COMPARISON.finditer(written)]):
        names = _WORD.findall(written.rpartition("(")[2])
        return column(table, next((name for name in names if name in table.layout.special), "".join(names[:1])))
    depths = [*accumulate((each == "(") - (each == ")") for each in written)]
    waiting: list[tuple[Value, int, bool]] = []  # each with the depth of its link, and whether that is AND
    for test in tests:
        left, sign, right, link = test.groups("")
        value = machine.compare(_OPERATORS[sign], _term(table, left, True), _term(table, right), place.span)
        strength = depths[test.end() - 1], link.lower() != "or"
        while waiting and (test is tests[-1] or waiting[-1][1:] >= strength):
            earlier, _, is_and = waiting.pop()
            value = machine.binary("BitAnd" if is_and else "BitOr", earlier, value, place.span)
        waiting.append((value, *strength))
    return as_data(value)


def kept_rows(machine: Machine, table: Data, test: Data, place: Place) -> Data:
    """The rows for which a test holds. Those that were predicted rightly stay so, to be counted."""
    kept = select(machine, table, test.but(role="mask") if test.role == "rows" else test, place)
    if table.is_stratum and test.role in ("labels", "hits"):
        by_hand(machine, place, "rare", test)
    if test.role in ("labels", "hits"):
        return kept.but(layout=kept.layout._replace(special={**kept.layout.special, KEPT_BY: test}))
    if test.is_stratum and (earlier := table.layout.special.get(KEPT_BY)):
        by_hand(machine, place, "rare", earlier)
    return kept


def query(machine: Machine, written: str, table_named: Callable[[str], Data], place: Place) -> Data:
    parts = [_one_query(machine, each, table_named, place) for each in _UNION.split(written)]
    return stack(machine, parts, place) if parts[1:] else parts[0]


def _one_query(machine: Machine, written: str, table_named: Callable[[str], Data], place: Place) -> Data:
    pieces = _CLAUSES.split(written)
    clauses = {word.lower().split()[0]: body.strip() for word, body in zip(pieces[1::2], pieces[2::2], strict=True)}
    table = table_named("".join(clauses.get("from", "").split()[:1]).strip("();`"))
    is_plain = len(clauses) == len(pieces) // 2 and not re.search(r"[,(]|\bjoin\b", clauses.get("from", ","), re.I)
    if is_plain and "where" in clauses:
        table = kept_rows(machine, table, expression(machine, table, clauses["where"], place), place)
    if is_plain and not ("group" in clauses or _AGGREGATE.search(clauses.get("select", ""))):
        return select(machine, table, Slice(None, number()), place) if "limit" in clauses else table
    named = set(_WORD.findall(written))
    for name in [name for name, each in table.layout.special.items() if each.is_predicted and name in named][:1]:
        by_hand(machine, place, "other", column(table, str(name)))
    return Data(traits=["table"])
