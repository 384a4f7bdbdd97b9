"""Tells from which rows an expression only picks: by filters, draws and stacks."""

from collections.abc import Iterator, Sequence
from functools import cache

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import is_attribute, known
from imbal_audit.fixes.editing.names import Binding
from imbal_audit.fixes.editing.nodes import assigned, constant, elements, is_everything, key, last_name, target
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.flow import Flow
from imbal_audit.semantics.arrays import frames, grouping, subsets

_MIXED = cst.Ellipsis()  # stands for rows that more was done to


class Picking:
    def __init__(self, flow: Flow, draw: Node, given: Expression | None) -> None:
        """The `flow` starts at the `draw`. If that calls a helper, it picks from the rows that it is `given`."""
        self.names, self._flow, self.draw, self._given = flow.names, flow, draw, given
        self._rows_of = cache(self._rows_given)  # a variable that is changed often is read often

    def whole(self, node: Expression, of_each_class: bool = False) -> Expression | None:
        """The real rows, if `node` only picks among them, and not just from one class, unless it is done to each."""
        names, steps = self.names, set[Node]()
        roots = []
        for root in self._roots(node, steps, None, False):
            if root is _MIXED:
                return None
            roots.append(root)
        is_stacked = of_each_class or any(known(names, each, (*calls.STACKS, grouping.group)) for each in steps)
        if not roots or (not is_stacked and any(map(self._is_one_class_or_of_one, steps))):
            return None
        # An earlier filter, of some other column, is not one of the classes.
        made_at = {
            root: max((names.script.start(each.name) for each in names.of_all(root)), default=0) for root in roots
        }
        first, *others = self._roots(node, set(), max(roots, key=made_at.__getitem__), False)
        return first if all(names.is_same(first, each) for each in others) else None

    def _roots(self, node: Node | None, seen: set[Node], whole: Node | None, is_a_class: bool) -> Iterator[Expression]:
        """What is stacked `is_a_class`, back to the filter that took it from the `whole`."""
        names = self.names
        if not node or node in seen:
            return
        seen.add(node)
        inner: Sequence[Node | None] | None
        if not isinstance(node, cst.Name):
            inner = self._picked_from(node)
            is_a_class = bool(known(names, node, calls.STACKS)) or (is_a_class and not self._is_one_class(node))
        elif (
            node in self._flow.reads
            or names.iterated(node)
            or known(names, names.value(node), (grouping.group,))
            or (is_a_class and not (whole and names.is_same(whole, node)) and self._holds_classes(node, set()))
        ):
            inner = self._given_to(node)
        else:
            yield node if names.reads_in(node) else _MIXED
            return
        for each in [_MIXED] if inner is None else inner:
            yield from [_MIXED] if each is _MIXED else self._roots(each, seen, whole, is_a_class)

    def _given_to(self, name: cst.Name) -> list[Node | None]:
        source = self.names.iterated(name)
        return [source] if source else [self._rows_of(each) for each in self.names.of(name)]

    def _picked_from(self, node: Node) -> Sequence[Node | None] | None:
        """The rows among which a node picks. None if it does more."""
        names = self.names
        if node is self.draw and self._given:
            return [self._given]
        if isinstance(node, cst.List | cst.Tuple | cst.ListComp | cst.GeneratorExp):
            return [node.elt] if isinstance(node, cst.ListComp | cst.GeneratorExp) else elements(node)
        if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Add | cst.Multiply):
            lists = [each for each in (node.left, node.right) if self.names.script.all(cst.List, each)]
            return lists or None
        if isinstance(node, cst.Attribute) and last_name(node) in adapter.KEEPS_EVERY_VALUE:
            return [node.value]
        if isinstance(node, cst.Subscript):
            first, is_located = node.slice[0].slice, is_attribute(node.value, calls.LOCATES)
            picks = not isinstance(first, cst.Index) or is_located or self._is_row_key(first.value)
            rows = node.value.value if is_located and isinstance(node.value, cst.Attribute) else node.value
            return [rows] if picks and all(map(is_everything, node.slice[1:])) else None
        if not (call := known(names, node)) or call.is_across:
            return None
        if known(names, node, calls.STACKS):
            return [call.subject, call.argument("other") or (call.receiver and call.node.args[0].value)]
        is_applied = isinstance(call.effect, grouping.Apply) and names.script.holds(node, self.draw)
        if (
            known(names, node, calls.DRAWS + calls.FILTERS + calls.PICKS)
            or last_name(node) in adapter.KEEPS_EVERY_VALUE
            or is_applied
        ):
            return [call.subject]
        return [] if known(names, node, (frames.table,)) and not call.node.args else None

    def _is_row_key(self, key: Expression) -> bool:
        value = self.names.value(key)
        is_mask = (
            isinstance(value, cst.Comparison | cst.UnaryOperation | cst.BinaryOperation)
            or last_name(value) == adapter.AMONG
        )
        is_counter = isinstance(constant(value), int) or any(
            isinstance(each.statement, cst.For) for each in self.names.of_all(key)
        )
        return is_mask or is_counter or self._flow.holds_rows(key) or self.names.script.holds(key, self.draw)

    def _rows_given(self, binding: Binding) -> Node | None:
        """To a variable, or to the list that it holds."""
        names, statement = self.names, binding.statement
        if isinstance(statement, cst.For):
            return statement.iter
        if not binding.changes:
            call, outputs = known(names, assigned(statement), calls.DRAWS + calls.PICKS), elements(target(statement))
            if call and binding.name in outputs:
                return call.node.args[outputs.index(binding.name)].value
            return names.assigned_to(binding) or _MIXED
        match statement:
            case cst.Expr(cst.Call(cst.Attribute(attr=cst.Name("append" | "extend")), [only])):
                return only.value
            case cst.Expr(change):
                return change
            case cst.Assign(value=value) if (place := key(target(statement))) and self._is_row_key(place):
                return value
        return _MIXED

    def _holds_classes(self, node: Node | None, seen: set[Node]) -> bool:
        """One of them, or a list of them; so it is not yet the whole that they were taken from."""
        if not node or node is _MIXED or node in seen or known(self.names, node, calls.STACKS):
            return False
        seen.add(node)
        inner = self._given_to(node) if isinstance(node, cst.Name) else self._picked_from(node) or ()
        return self._is_one_class(node) or any(self._holds_classes(each, seen) for each in inner)

    def _is_one_class_or_of_one(self, node: Node) -> bool:
        """A draw that weighs no row changes the ratio of the classes only if it is from one of them."""
        draw = known(self.names, node, calls.DRAWS_EXACTLY) if node is self.draw else None
        return self._is_one_class(node) or bool(draw and not draw.argument("weights"))

    def _is_one_class(self, node: Node) -> bool:
        """Or each in turn."""
        if known(self.names, node, (grouping.group, subsets.query, grouping.one_group)):
            return True
        call = known(self.names, node, calls.FILTERS)
        test = call.node.args[0].value if call and call.node.args else key(node)
        value = self.names.value(test) if test and not self._flow.holds_rows(test) else None
        tests = self.names.script.all(cst.Comparison, value) if value else []
        return any(map(is_equality, tests)) or last_name(value) == adapter.AMONG


def is_equality(test: cst.Comparison) -> bool:
    return isinstance(test.comparisons[0].operator, cst.Equal | cst.NotEqual)
