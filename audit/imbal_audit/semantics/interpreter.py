"""The whole interpreter: Python's operations, extended to arrays, estimators and libraries' objects."""

from imbal_audit.domain.data import Data, as_data
from imbal_audit.domain.events import Seeded
from imbal_audit.domain.objects import BOUND, Estimator, External, Handle, Method
from imbal_audit.domain.values import Const, Dict, Seq, Value
from imbal_audit.interpret import access, containers, expressions, statements
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.catalog import Meaning
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics import calls, unknown
from imbal_audit.semantics.arrays import arithmetic, comparisons, indexing, siblings
from imbal_audit.semantics.arrays.columns import column, noting_mixture, set_column
from imbal_audit.semantics.arrays.formulas import Formula
from imbal_audit.semantics.arrays.indexing import Locator
from imbal_audit.semantics.models import making
from imbal_audit.semantics.models.attributes import bound_method
from imbal_audit.semantics.models.fitting import learned_by
from imbal_audit.semantics.scoring import choices
from imbal_audit.syntax.nodes import Spanned, Subscript


class Interpreter(Machine):
    evaluate = expressions.evaluate
    execute = statements.execute
    call = calls.call_value
    call_method = calls.call_method
    unary = arithmetic.unary
    binary = arithmetic.binary
    compare = comparisons.compare
    inherited = making.inherited
    guarded = choices.guarded
    collected = siblings.collected
    added = choices.added
    filtered = choices.filtered
    take_first = choices.take_first
    show = choices.show
    escape = unknown.escape

    def apply(self, meaning: Meaning, call: Call, name: str, receiver: Value | None = None) -> Value:
        if "seed" in name or "determinis" in name:
            self.run.events[Seeded].append(Seeded(call.place))
        result = super().apply(meaning, call, name, receiver)
        return noting_mixture(result, call) if type(result) is Data and result.layout.column else result

    def items(self, value: Value) -> list[Value]:
        return indexing.items_of(value) if isinstance(value, Data) else containers.items(self, value)

    def get_attribute(self, owner: Value, name: str, node: Spanned) -> Value:
        if isinstance(owner, Data | Seq):
            if self.is_empty(owner):  # its method may be called out of our sight
                self.loosen(owner)
            return self._of_data(as_data(owner), name, node)
        if isinstance(owner, Estimator):
            if meaning := self.catalog.member(owner.type, "model", name, "attributes"):
                return self.apply(meaning, Call(self.place(node)), name, owner)
            if name in self.catalog.telling_methods:
                return Method(owner, name)
            return owner.settings.get(name) or (learned_by(owner) if name.endswith(("_", "support")) else Data())
        if isinstance(owner, Handle):
            meaning = self.catalog.member(owner.type, "handle", name, "attributes")
            return (
                self.apply(meaning, Call(self.place(node), [Const(name)]), name, owner)
                if meaning
                else Method(owner, name)
            )
        return access.get_attribute(self, owner, name, node)

    def _of_data(self, data: Data, name: str, node: Spanned) -> Value:
        if found := data.member(name):
            return found
        meaning = self.catalog.member(data.layout.type, "array", name, "attributes")
        if not meaning and name in self.catalog.telling_methods:
            meaning = self.catalog.member("", "model", name, "attributes")
            meaning = meaning if meaning and meaning.effect is bound_method else None
        if meaning:
            return self.apply(meaning, Call(self.place(node)), name, data)
        part = column(data, name) if data.is_known else containers.member_of(data, name)
        if isinstance(part, Data) and self.catalog.member(data.layout.type, "array", name, "methods"):
            part.members[BOUND] = Method(data, name)
        return part

    def set_attribute(self, owner: Value, name: str, value: Value, node: Spanned) -> None:
        if isinstance(owner, Estimator):
            making.change_settings(self, owner, {name: value})
        elif isinstance(owner, Handle):
            self.call_method(owner, "__setattr__", Call(self.place(node), [Const(name), value]))
        elif not isinstance(owner, Data):
            access.set_attribute(self, owner, name, value, node)
        elif not (owner.is_known and self.catalog.member(owner.layout.type, "array", name, "attributes")):
            set_column(self, owner, Const(name), value)
        elif owner.layout.recoded:  # its columns may have other names now
            self.update(owner, owner.but(layout=owner.layout._replace(recoded=frozenset())))

    def get_item(self, owner: Value, key: Value, node: Spanned) -> Value:
        if isinstance(owner, Data):
            return indexing.of_data(self, owner, key.compute(owner) if type(key) is Formula else key, self.place(node))
        if isinstance(owner, Locator):
            return indexing.of_data(self, owner.table, key, self.place(node), is_located=True)
        if isinstance(owner, Seq):
            return indexing.of_list(self, owner, key, self.place(node))
        if isinstance(owner, Estimator | Handle):
            return self.call_method(owner, "__getitem__", Call(self.place(node), [key]))
        if isinstance(owner, External) and owner.dotted.endswith("_"):  # a function that takes square brackets
            return self.call(owner, Call(self.place(node), [key]))
        item = access.get_item(self, owner, key, node)
        if isinstance(owner, Dict) and isinstance(key, Data):
            is_written_out = owner.is_exact and not any(isinstance(each, Data) for each in owner.entries)
            return indexing.looked_up_by(self, item, key, is_written_out)
        return item

    def set_item(self, owner: Value, key: Value, value: Value, target: Subscript) -> None:
        if isinstance(owner, Data | Locator):
            indexing.set_in_data(self, owner, key, value, self.place(target))
        elif isinstance(owner, Handle):
            self.call_method(owner, "__setitem__", Call(self.place(target), [key, value]))
        else:
            access.set_item(self, owner, key, value, target)
