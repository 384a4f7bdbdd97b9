"""The functions and methods that make formulas."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from imbal_audit.domain.data import Data, Quantity, as_data, data_in, join_data, leader_of, number
from imbal_audit.domain.objects import External, Function, Partial
from imbal_audit.domain.values import Const, Seq, Value, constant, is_text
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.catalog import Effect
from imbal_audit.interpret.containers import key_of
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.paths import has_hole
from imbal_audit.semantics.arrays import sampling
from imbal_audit.semantics.arrays.columns import column
from imbal_audit.semantics.arrays.formulas import Formula, formula, resolve
from imbal_audit.semantics.arrays.statistics import as_statistic
from imbal_audit.semantics.scoring.measures import by_hand
from imbal_audit.semantics.tables.sql import expression
from imbal_audit.semantics.unknown import unknown_call

# Gets the call with its formulas computed, and the table.
Operation: TypeAlias = Callable[[Machine, Call, Data], Value]


def column_of(table: Data, value: Value) -> Data:
    """The column that a name, or a formula, stands for."""
    value = resolve(value, table)
    if is_text(value):
        return column(table, "" if has_hole(constant(value)) else constant(value))
    return as_data(value) if as_data(value).is_known or "random" in as_data(value).traits else column(table, "")


def _on(call: Call, table: Data) -> Call:
    keywords = {name: resolve(value, table) for name, value in call.keywords.items()}
    made = Call(call.place, [resolve(each, table) for each in call.arguments], keywords)
    made.name, made.signature = call.name, call.signature
    made.receiver = resolve(call.receiver, table) if call.receiver else None
    return made


class Express(NamedTuple):
    """Puts an operation off until there is a table."""

    operation: Operation
    table_type: str
    module: str = ""  # if only the functions of this one make formulas

    def __call__(self, machine: Machine, call: Call) -> Value:
        if self.module and not (call.callee and f".{self.module}." in call.callee.dotted):
            return unknown_call(machine, call)
        kept = Call(call.place, call.arguments, call.keywords)  # the call itself may be applied to another callee
        kept.name, kept.signature, kept.receiver = call.name, call.signature, call.receiver
        model = Formula(call.type, table_type=self.table_type, compute=Data.but)
        operands = filter(None, [call.receiver, *call.values])
        return formula(model, lambda table: self.operation(machine, _on(kept, table), table), *operands)


class OnItsTable(NamedTuple):
    """A table's method that takes formulas where others take columns."""

    effect: Effect

    def __call__(self, machine: Machine, call: Call) -> Value:
        return self.effect(machine, _on(call, call.data().having("table")))


def named_column(machine: Machine, call: Call, table: Data) -> Value:
    return column_of(table, call.first)


def literal(machine: Machine, call: Call, table: Data) -> Value:
    return call.first if isinstance(call.first, Const) else same_for_all(call.first)


def same_for_all(value: Value) -> Data:
    """A column that holds one value."""
    return number(value).but(quantity=Quantity(share=key_of(value)))


def random(machine: Machine, call: Call, table: Data) -> Value:
    return sampling.random(machine, call)


def text(machine: Machine, call: Call, table: Data) -> Value:
    return expression(machine, table, str(constant(call.first, "")), call.place)


def row_by_row(machine: Machine, call: Call, table: Data) -> Value:
    """Any function of columns. The first may be given by its name."""
    given = data_in(*call.values) or [column_of(table, call.first)]
    return leader_of(given).but()


def method(machine: Machine, call: Call, table: Data) -> Value:
    owner = call.subject
    return machine.call_method(owner, call.name, call) if isinstance(owner, Data) else owner


def unchanged(machine: Machine, call: Call, table: Data) -> Value:
    return call.subject


def total(machine: Machine, call: Call, table: Data) -> Value:
    data = column_of(table, call.subject)
    return by_hand(machine, call.place, "accuracy", data) if data.role == "hits" else data


def mean(machine: Machine, call: Call, table: Data) -> Value:
    data = column_of(table, call.subject)
    return as_statistic(as_data(total(machine, call, table)), call.with_roles(data=data))


def case(machine: Machine, call: Call, table: Data) -> Value:
    """A value where a test holds. Between constants, it tells what the test does."""
    test, value = as_data(call.first), call.at(1, "value")
    return value if isinstance(value, Data) and value.role != "number" and value.is_known else test


def otherwise(machine: Machine, call: Call) -> Value:
    """A further case, or the last one."""
    others = [each for each in data_in(*call.arguments[-1:]) if each.is_known and each.role != "number"]
    return join_data([call.data(), *others]).but()


def renamed(machine: Machine, call: Call) -> Value:
    data, name = call.data(), str(constant(call.first, ""))
    made_from = {**data.layout.made_from, name: data.layout.column} if data.layout.column else data.layout.made_from
    is_table = "table" in data.traits and not data.layout.column and data.role == "rows"
    return data if is_table else data.but(layout=data.layout._replace(column=name, made_from=made_from))


def repeated(machine: Machine, call: Call, table: Data) -> Value:
    """A list that has more items for one class than for another, if its count says so."""
    return next((each for each in data_in(*call.values) if each.role == "mask"), None) or number()


def one_row_each(machine: Machine, call: Call, table: Data) -> Value:
    """A row for each item of a list. A list that was made up for this copies rows."""
    items = call.first
    if is_text(items):
        items = column(table, constant(items))
    if not (isinstance(items, Data) and items.role in ("number", "mask")):
        return column(table, "")
    return sampling.repeat(machine, call.with_roles(data=table.named(""), size=items))


def listed(machine: Machine, call: Call, table: Data) -> Value:
    columns = [each for each in data_in(*call.values) if each.role != "number" and each.is_known]
    return leader_of(columns) if columns else column_of(table, call.first) if is_text(call.first) else number()


class AsFormula(NamedTuple):
    """Makes of the project's function one that gives formulas."""

    caller: str  # the library's function that is given it, and then its arguments

    def __call__(self, machine: Machine, call: Call) -> Value:
        function = call.get("function")
        is_own = isinstance(function, Function | Partial)
        return Partial(External(self.caller), (function,)) if function and is_own else unknown_call(machine, call)


def apply_own(machine: Machine, call: Call, table: Data) -> Value:
    given = [column_of(table, each) for each in call.arguments[1:]] or [column(table, "")]
    result = machine.call(call.first, call.with_arguments(*given)) if not isinstance(call.first, Const | Seq) else None
    if isinstance(result, Data) and result.is_predicted:
        return result
    leader = leader_of(given)
    return leader.but(role="output" if leader.is_predicted else None)
