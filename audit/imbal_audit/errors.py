"""The error of a wrong call or bad configuration."""

from collections.abc import Iterable


class UsageError(ValueError):
    """Its message is all that the user needs; the command exits with 2."""


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    from difflib import SequenceMatcher

    nearest = max(choices, key=lambda choice: SequenceMatcher(None, wrong.lower(), choice.lower()).ratio())
    return f"did you mean `{nearest}`?"
