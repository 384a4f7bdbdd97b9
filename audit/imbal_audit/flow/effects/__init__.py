"""What library calls do. The tables in `libraries` name these effects; a method gets its object as first argument."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from imbal_audit.flow.call import Call
from imbal_audit.flow.values import Value

if TYPE_CHECKING:
    from imbal_audit.flow.machine import Machine

Effect = Callable[["Machine", Call], Value]
Offered = TypeVar("Offered", bound=Effect)
EFFECTS: dict[str, Effect] = {}


def effect(function: Offered) -> Offered:
    """Offer the function to the tables, under its name with hyphens."""
    EFFECTS[function.__name__.strip("_").replace("_", "-")] = function
    return function
