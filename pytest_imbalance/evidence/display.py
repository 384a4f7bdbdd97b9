"""An Evaluation as text and as HTML."""

from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from pytest_imbalance.evidence.rows import Rows

if TYPE_CHECKING:
    from pytest_imbalance.evidence.evaluation import Evaluation

_MOST_PARTS_SHOWN = 12
_Table = tuple[list[str], list[list[str]]]


def number(value: float) -> str:
    """Three decimals, and more where those would round a value to 0 or to 1."""
    if 1e-9 < abs(value) < 0.01:
        return np.format_float_positional(value, precision=3, fractional=False, trim="-")
    if abs(value) <= 1e-9:
        return "0.000"
    return f"{value:.6g}" if 0.999 < value < 1 else f"{value:.3f}"


def printable(text: str) -> str:
    """Users' labels with line breaks and terminal escapes spelled out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def has_cheap_intervals(result: "Evaluation") -> bool:
    """Printing must never collect the rows of a cluster."""
    return isinstance(result._rows, Rows) or result._rows.is_plain


def as_text(result: "Evaluation") -> str:
    from tabulate import tabulate

    tables = (tabulate(rows, headers, disable_numparse=True) for headers, rows in _tables(result))
    return "\n\n".join(["\n".join(_heading(result)), *tables])


def as_html(result: "Evaluation") -> str:
    from tabulate import tabulate

    tables = (tabulate(rows, headers, "html", disable_numparse=True) for headers, rows in _tables(result))
    return f"<div><p>{'<br>'.join(map(escape, _heading(result)))}</p>{''.join(tables)}</div>"


def _heading(result: "Evaluation") -> list[str]:
    facts = [f"{result.n_rows:,} rows", f"{result.n_positives:,} of the class {result.positive!r}"]
    if result.folds:
        facts.append(f"{len(result.folds)} folds")
    if result.threshold is not None:
        facts.append(f"threshold {result.threshold:.4g}")
    counts = [str(result.confusion)] if result.has_predictions and result._rows.sizes.any() else []
    return [printable(f"Evaluation of {', '.join(facts)}"), *counts]


def _tables(result: "Evaluation") -> list[_Table]:
    rows = []
    for name, value in result.metrics().items():
        interval = " to ".join(map(number, result.interval(name))) if has_cheap_intervals(result) else ""
        note = ""
        if name == "accuracy":
            note = f"always guessing the majority: {number(result.majority_accuracy)}"
        if name == "pr_auc":
            note = f"no skill: {number(result.prevalence)}"
        over_folds = [_if_defined(ask, name) for ask in (result.spread, result.train_gap)] if result.folds else []
        rows.append([name, number(value), interval, *over_folds, note])
    headers = ["metric", "value", "95% interval", *(["fold sd", "train gap"] if result.folds else []), ""]
    parts = {"class": result.per_class, "segment": result.segments}
    breakdowns = [_breakdown(kind, dict(named)) for kind, named in parts.items() if named]
    return [(headers, rows), *breakdowns]


def _if_defined(ask: Callable[[str], float], name: str) -> str:
    try:
        return "" if name == "prevalence" else f"{ask(name):z.3f}"
    except ValueError:
        return ""


def _breakdown(kind: str, parts: "dict[Any, Evaluation]") -> _Table:
    shown = ["recall", "precision", "f1", "pr_auc"]
    rows = []
    for name, part in list(parts.items())[:_MOST_PARTS_SHOWN]:
        metrics = part.metrics()
        values = [number(metrics[metric]) if metric in metrics else "-" for metric in shown]
        rows.append([printable(str(name)), f"{part.n_rows:,}", f"{part.n_positives:,}", *values])
    if len(parts) > len(rows):
        rows.append([f"and {len(parts) - len(rows):,} more"])
    return [kind, "rows", "positives", *shown], rows
