"""Scores as one column or as a matrix, each put under the right class."""

import re
from collections.abc import Sequence, Set
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, softmax

from pytest_imbalance.evidence.inputs.columns import as_array, copy_numbers, require_length
from pytest_imbalance.evidence.inputs.labels import name_some
from pytest_imbalance.evidence.inputs.task import Task
from pytest_imbalance.evidence.threshold import Threshold
from pytest_imbalance.stats.arrays import CHUNK, Array, chunks

NO_AND_YES = ((0, 1), (-1, 1))  # labels whose one column of scores is, by custom, that of the second

_ROUNDING_OF_A_SUM = 0.02  # of probabilities in bfloat16, or saved to two decimals


class ScoreSpan(NamedTuple):
    """What shows whether a matrix of scores holds probabilities. Those of partitions merge."""

    lowest: float
    highest: float
    lowest_sum: float
    highest_sum: float

    @classmethod
    def of(cls, y_score: Any) -> "ScoreSpan":
        scores = copy_numbers(as_array(y_score, "y_score"), "y_score")
        ends = ((one.min(initial=np.inf), one.max(initial=-np.inf)) for one in (scores, np.einsum("ij->i", scores)))
        return cls(*(float(end) for pair in ends for end in pair))

    def merged(self, other: "ScoreSpan") -> "ScoreSpan":
        return ScoreSpan(*(pick(*pair) for pick, *pair in zip((min, max, min, max), self, other, strict=True)))

    def holds_logits(self, columns: int, threshold: Any) -> bool:
        """Where the caller has not said. A row's logits can all move together, which scrambles each column's order."""
        in_range = self.lowest >= 0 and self.highest <= 1
        if in_range and self.lowest_sum >= 1 - _ROUNDING_OF_A_SUM and self.highest_sum <= 1 + _ROUNDING_OF_A_SUM:
            return False
        if columns == 2 and (in_range or self.highest_sum - self.lowest_sum <= _ROUNDING_OF_A_SUM):
            return False
        if columns == 2 and (threshold is None or isinstance(threshold, Threshold)):
            return True
        raise ValueError(
            "the rows of the scores do not sum to 1. Pass logits=True if they need a softmax, as a network's outputs "
            "do, or logits=False if each column ranks its own class, as one-against-the-rest scores do"
        )


def with_scored_classes(task: Task, y_score: Any, width: int) -> Task:
    """Scores may have a column for a class that no row has: a named one, or a numbered one from 0 up."""
    if width <= max(len(task.classes), 2):
        return task
    names = list(getattr(y_score, "columns", ()))
    by_name = [_class_named(name, task.classes) for name in names]
    if set(task.classes) <= set(by_name) and all(isinstance(label, str) for label in task.classes):
        return task.knowing(str(name) if label is None else label for name, label in zip(names, by_name, strict=True))
    if set(task.classes) <= set(names):
        return task.knowing(names)
    return task.knowing(range(width)) if set(task.classes) <= set(range(width)) else task


def read_scores(
    task: Task, y_score: Any, name: str, rows: int, logits: bool | None, threshold: Any
) -> dict[Any, Array]:
    """By label."""
    if not isinstance(logits, bool | np.bool_ | None):
        raise TypeError(f"logits must be True or False, not a {type(logits).__name__}: pass the scores as y_score=")
    scores = as_array(y_score, name)
    require_length(len(scores), name, rows)
    scores = copy_numbers(in_class_order(scores, y_score, task.classes), name)
    if scores.shape[1:] == (len(task.classes),):
        if task.is_multilabel:
            scores = expit(scores.astype(float)) if logits else scores
        elif logits or (logits is None and ScoreSpan.of(scores).holds_logits(len(task.classes), threshold)):
            scores = _softmax(scores)
        return dict(zip(task.classes, scores.T, strict=True))
    if scores.shape[1:] not in ((), (1,)) or task.gated:
        raise ValueError(
            f"{name} has the shape {scores.shape}. Give one column for each of the classes {name_some(task.classes)}, "
            "in that order, or a frame with each column named after its class, "
            "or one column for the class that positive= names"
        )
    _require_of_positive(task, next(iter(getattr(y_score, "columns", [getattr(y_score, "name", None)]))))
    return {task.positive: expit(scores.astype(float).reshape(-1)) if logits else scores.reshape(-1)}


def _softmax(logits: Array) -> Array:
    """With each class's column in one piece, and no copy of more than a part."""
    shares = np.empty(logits.shape, order="F")
    for part in chunks(len(logits), CHUNK // logits.shape[1] + 1):
        shares[part] = softmax(np.asfortranarray(logits[part], float), axis=1)
    return shares


def in_class_order(scores: Any, table: Any, classes: Sequence[Any]) -> Any:
    """The scores of a table, reordered if its columns are named after the classes, as "fraud" or "p_fraud" is."""
    names = list(getattr(table, "columns", ()))
    if len(names) != len(classes):
        return scores
    named = names if set(names) == set(classes) else [_class_named(name, classes) for name in names]
    if set(named) == set(classes):
        place = {label: column for column, label in enumerate(named)}
        return scores[:, [place[label] for label in classes]]
    if any(isinstance(found, str) and found != label for found, label in zip(named, classes, strict=True)):
        raise ValueError(
            f"the scores' columns {name_some(names)} neither name each of the classes {name_some(classes)} "
            "nor stand in that order; name each column after its class"
        )
    return scores


def _class_named(name: Any, classes: Sequence[Any]) -> Any:
    if name in classes:
        return name
    spellings = {str(label).lower(): label for label in classes}
    spellings |= {str(int(label)): label for label in classes if isinstance(label, int | float)}
    # The longest ending wins, so that "p_not_fraud" is not taken for "fraud".
    text = str(name).lower()
    endings = [text, *(text[gap.end() :] for gap in re.finditer(r"[_ :=]", text))]
    return next((spellings[ending] for ending in endings if ending in spellings), None)


def _require_of_positive(task: Task, column: Any) -> None:
    if isinstance(column, str) and column in task.classes and column != task.positive:
        raise ValueError(
            f"y_score is the column {column!r}, but a higher score must mean the positive class {task.positive!r}. "
            "Pass that class's column, or all of them"
        )
    if not task.is_named and task.target == 0 and task.classes in NO_AND_YES:
        lower, upper = task.classes
        raise ValueError(
            f"{lower!r} is the rarer label, but one column of scores is usually that of {upper!r}. Say which class a "
            f"higher score means, with positive={upper!r} or positive={lower!r}. To judge {lower!r} by the scores of "
            f"{upper!r}, pass a column for each class"
        )


def few_values(y_score: Any, classes: int) -> set[float]:
    """The distinct scores of a single column, or enough of them to show that they are no labels."""
    found: set[float] = set()
    if y_score is not None and (scores := as_array(y_score, "y_score")).shape[1:] in ((), (1,)):
        for part in (scores[:64], *(scores[part] for part in chunks(len(scores)))):
            found.update(np.unique(copy_numbers(part, "y_score"))[: classes + 1].tolist())
            if len(found) > classes:
                break
    return found


def refuse_labels_as_scores(values: Set[float], classes: tuple[Any, ...], name: str = "y_score") -> None:
    # One value alone is a constant scorer, which is judged and found to have no skill.
    if 1 < len(values) <= len(classes) and any(
        values <= set(labels) for labels in (classes, range(len(classes)), (-1, 1))
    ):
        raise ValueError(
            f"{name} holds only {name_some(sorted(values))}: these look like labels, not scores, and would understate "
            "the ranking metrics. Scores come from predict_proba or decision_function, and labels go in y_pred=. "
            "If they really are probabilities, pass all the columns of predict_proba"
        )
