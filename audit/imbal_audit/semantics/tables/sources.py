"""Where a session's tables come from, and where they are written."""

from typing import NamedTuple

from imbal_audit.domain.data import Data, as_data
from imbal_audit.domain.objects import External, Handle
from imbal_audit.domain.values import NONE, Store, Value
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.catalog import Effect
from imbal_audit.interpret.machine import Machine
from imbal_audit.interpret.paths import text_of
from imbal_audit.semantics.arrays import frames
from imbal_audit.semantics.stores.files import Read
from imbal_audit.semantics.stores.tables import load_table, read_query
from imbal_audit.semantics.tables import sql
from imbal_audit.semantics.tables.relations import rename_all


class OpenSession(NamedTuple):
    """All sessions are alike, so their class stands for each."""

    dotted: str

    def __call__(self, machine: Machine, call: Call) -> Value:
        return External(self.dotted)


def new_table(machine: Machine, call: Call) -> Value:
    made = frames.table(machine, call)
    return rename_all(machine, call) if isinstance(call.subject, Data) and call.subject.is_known else made


def run_query(machine: Machine, call: Call) -> Value:
    return sql.query(machine, text_of(call.first), lambda name: load_table(machine, name, call.place), call.place)


def fetch(machine: Machine, call: Call) -> Value:
    """The rows that a database sends. It may have thinned one class on the way."""
    table = as_data(read_query(machine, call))
    kept = sql.query(machine, text_of(call.get("query") or Data()), lambda _: table, call.place)
    return table.marked(kept.rows.resamplings)


def writer(machine: Machine, call: Call) -> Value:
    return Handle(call.type, Store({"table": call.subject}))


class OnHeldTable(NamedTuple):
    """A writer's method, which works on the table that the writer was made for."""

    effect: Effect

    def __call__(self, machine: Machine, call: Call) -> Value:
        if isinstance(call.receiver, Handle) and call.values:
            self.effect(machine, _for(call, call.receiver.fields["table"]))
        return NONE


def _for(call: Call, table: Value) -> Call:
    made = Call(call.place, call.arguments, call.keywords)
    made.signature, made.receiver = call.signature, table
    return made


def table_or_file(machine: Machine, call: Call) -> Value:
    """Wraps the rows that it is given, or reads them from a path."""
    is_rows = isinstance(call.first, Data) and call.first.is_known
    return as_data(call.first).having("table") if is_rows else Read("table")(machine, call)
