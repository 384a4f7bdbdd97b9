"""Expressions over columns, which are written first and given their table later."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from imbal_audit.domain.data import Data
from imbal_audit.domain.join import join
from imbal_audit.domain.objects import Handle
from imbal_audit.domain.values import Either, Seq, Value, leaves
from imbal_audit.interpret.call import Call

_LARGEST = 150  # steps in one formula; a loop can double them in each turn


@dataclass(eq=False, slots=True, kw_only=True)
class Formula(Handle):
    table_type: str
    compute: Callable[[Data], Value]
    size: int = 1


def resolve(value: Value, table: Data) -> Value:
    """What the value is, with each formula in it computed on this table."""
    if isinstance(value, Seq):
        return Seq((_resolve_one(item, table) for item in value.items), value.is_tuple)
    return _resolve_one(value, table)


def _resolve_one(value: Value, table: Data) -> Value:
    if isinstance(value, Either):
        return join(_resolve_one(option, table) for option in value.options)
    return value.compute(table) if isinstance(value, Formula) else value


def formula(model: Formula, compute: Callable[[Data], Value], *operands: Value) -> Formula:
    """Another of the same library, made from these operands."""
    size = 1 + sum(each.size for each in leaves(*operands) if isinstance(each, Formula))
    if size > _LARGEST:
        compute, size = partial(Data.named, column=""), 1
    return Formula(model.type, table_type=model.table_type, compute=compute, size=size)


def deferred(operation: Callable[..., Value], *operands: Value) -> Formula:
    """An operator of which at least one operand is a formula."""
    model = next(each for each in operands if isinstance(each, Formula))
    return formula(model, lambda table: operation(*(resolve(each, table) for each in operands)), *operands)


def type_shown_by(call: Call) -> str:
    """A table of no known type is of the library that made its method's argument."""
    for argument in leaves(*call.values):
        if isinstance(argument, Formula):
            return argument.table_type
    return first.layout.type if call.arguments and type(first := call.arguments[0]) is Data else ""
