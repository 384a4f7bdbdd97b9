"""Recognises rows that are resampled by hand: filtered by class, drawn from and stacked again."""

import re
from collections.abc import Iterator, Sequence

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import KnownCall, all_known, is_attribute, known
from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.names import Binding, Names
from imbal_audit.fixes.editing.nodes import (
    assigned,
    constant,
    elements,
    is_everything,
    key,
    keywords,
    last_name,
    target,
)
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.flow import Flow, is_a_look
from imbal_audit.fixes.moving.supplies import StandIn, Supply, sites
from imbal_audit.fixes.project import EditedProject, Site
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding
from imbal_audit.semantics.arrays import frames, sampling

_TWO_CLASSES = ({"0", "1"}, {"false", "true"}, {"no", "yes"}, {"n", "y"}, {"ham", "spam"}, {"-1", "1"})
_MIXED = cst.Ellipsis()  # stands for rows that more was done to


class Balancing:
    """In one function, or at the top level of one file."""

    def __init__(self, site: Site, helper: "tuple[Balancing, Expression] | None" = None) -> None:
        """`site` draws rows, or calls the `helper` that does, with those rows."""
        self.names, self.draw = names, draw = site
        self.helper, script = helper, names.script
        self.seeds = names.made_by(script.statement(draw))
        self._flow = flow = Flow(names, self.seeds)
        self.real: dict[Node, Expression] = {}  # each expression that gives all the resampled rows, and the real ones
        reads = [each for each in flow.reads if not is_a_look(names, each)]
        for statement in sorted({script.statement(each) for each in (draw, *reads)}, key=script.start):
            is_in_place = isinstance(statement, cst.Expr) and names.made_by(statement)
            for node in () if is_in_place else script.expressions(statement):
                is_drawn = script.holds(node, draw) or flow.reads_in(node)
                if is_drawn and not isinstance(node, cst.Name) and self.real.keys().isdisjoint(script.ancestors(node)):
                    self.real |= {node: whole} if (whole := self._whole(node)) else {}
        stacks = [each for each in self.real if all_known(names, calls.STACKS, each)]
        parts = [
            node for node in self.real if node not in stacks and any(self._is_a_part(node, each) for each in stacks)
        ]
        self.real = {
            node: whole
            for node, whole in self.real.items()
            if node not in parts or any(self._is_a_part(each, node) for each in stacks)
        }

    def supply(self, sampler: StandIn | None = None) -> Supply:
        """A sampler stands in for no more than the first stack, so that rows which are dropped later still are."""
        first = min(self.real, key=self.names.script.start)
        real = {node: whole for node, whole in self.real.items() if not (sampler and self._is_a_part(first, node))}
        return Supply(self.names, self.seeds, real, sampler, list(filter(self._is_drawn, self.statements(list(real)))))

    def statements(self, results: Sequence[Node]) -> list[Node]:
        """All that lie between the real rows and these, with those that count how many to draw."""
        names, roots = self.names, {each for node in results for each in self.names.of_all(self.real[node])}
        waiting, found = list(results), dict.fromkeys(map(names.script.statement, results))
        while waiting:
            for binding in names.of_all(waiting.pop()) - roots:
                is_local = names.function_around(binding.name) is names.function_around(self.draw)
                is_plain = not (names.origin(binding) or isinstance(binding.statement, cst.FunctionDef | cst.ClassDef))
                is_later = all(names.script.is_before(each.name, binding.name) for each in roots if not each.changes)
                if is_local and is_plain and is_later and binding.statement not in found:
                    found[binding.statement] = None
                    waiting.append(getattr(binding.statement, "iter", binding.statement))
        return list(found)

    def returned(self) -> str:
        """The parameter whose rows its function hands back, only resampled."""
        names, function = self.names, self.names.function_around(self.draw)
        results = [each.value for each in names.script.all(cst.Return, function)] if function else []
        roots = [self._whole(each) if each else None for each in results]
        words = {
            last_name(each) if (found := names.definition(each)) and found.statement is function else ""
            for each in roots
        }
        return words.pop() if len(words) == 1 else ""

    def tests(self) -> list[tuple[Names, cst.Comparison]]:
        """By which the classes are told apart."""
        found = [
            each
            for statement in self.statements(list(self.real))
            for each in self.names.script.all(cst.Comparison, statement)
        ]
        own = [(self.names, each) for each in found if self.is_a_test(each)]
        return [*(self.helper[0].tests() if self.helper else ()), *own]

    def is_a_test(self, test: cst.Comparison) -> bool:
        is_on_rows = any(
            isinstance(each, cst.Index | cst.Arg | cst.Assign) for each in self.names.script.ancestors(test)
        )
        return _is_equality(test) and is_on_rows and _column(self.names, test.left) != adapter.COLUMNS

    def label_column(self) -> str:
        """Empty if the labels are kept apart from the features, or cannot be seen."""
        groups = [
            each for node in self.statements(list(self.real)) for each in all_known(self.names, (frames.group,), node)
        ]
        columns = [_column(names, test.left) for names, test in self.tests()]
        columns += [str(constant(self.names.value(by)) or "") for each in groups if (by := each.argument("key"))]
        return next(filter(None, columns), self.helper[0].label_column() if self.helper else "")

    def only_classes(self) -> list[str]:
        """The code for each class that is kept, if others may be left out."""
        tests = [(names, test.comparisons[0]) for names, test in self.tests()]
        if not all(isinstance(each.operator, cst.Equal) and constant(each.comparator) is not None for _, each in tests):
            return []
        classes = list(dict.fromkeys(names.script.text(each.comparator) for names, each in tests))
        is_all = len(classes) < 2 or {each.strip("'\"").lower() for each in classes} in _TWO_CLASSES
        return [] if is_all else classes

    def draws(self) -> list[tuple[Names, KnownCall]]:
        own = (each for node in self.statements(list(self.real)) for each in all_known(self.names, calls.DRAWS, node))
        found = dict.fromkeys((self.names, each.node) for each in own if constant(each.argument("fraction")) != 1)
        return [
            *(self.helper[0].draws() if self.helper else ()),
            *((names, call) for names, node in found if (call := known(names, node))),
        ]

    def sampler(self, edits: Edits, at: Node) -> str:
        """One that gives the classes the ratio that the code does, if that can be seen."""
        draws, inner = self.draws(), self
        while inner.helper:
            inner = inner.helper[0]
        reason = "no sampler draws the same share of each class as the code does"
        ends = [(inner.names, each.upper) for each in inner.names.script.all(cst.Slice, inner.draw) if each.upper]
        sizes = [
            (names, names.value(require(size, reason)))
            for names, size in (*ends, *((home, each.argument("size")) for home, each in draws))
        ]
        require(len({names.script.text(size) for names, size in sizes}) == 1 and not self.only_classes(), reason)
        (names, size), options = sizes[0], []
        classes = {home.script.text(each.comparisons[0].comparator) for home, each in self.tests()}
        adds = any(_adds_rows(*each) for each in draws) or (len(draws) > 1 and any(replaces(each) for _, each in draws))
        if times := _multiple(names, size):
            require(len(classes) == 2 and len(sizes) == 1 and not adds and times >= 1, reason)
            options.append(f"{adapter.RATIO}=1 / {times}")
        else:
            is_each = len(classes) <= 2 or len(classes) == len(sizes)
            is_each &= constant(size) is None or not adds or (len(classes), len(sizes)) == (2, 1)  # or all would grow
            require(not names.script.all(cst.BinaryOperation, size) and last_name(size) != "None" and is_each, reason)
        for home, draw in draws[:1]:
            if (seed := keywords(draw.node).get(adapter.SEED)) and (value := constant(home.value(seed))) is not None:
                options.append(f"{adapter.SEED}={value}")
        return f"{edits.imported(adapter.OVER_SAMPLER if adds else adapter.UNDER_SAMPLER, at)}({', '.join(options)})"

    def _is_a_part(self, node: Node, later: Node) -> bool:
        made = self.names.made_by(self.names.script.statement(node))
        return self.names.script.is_before(node, later) and Flow(self.names, made).holds_rows(later)

    def _is_drawn(self, statement: Node) -> bool:
        made = self.names.made_by(statement)
        return isinstance(statement, cst.BaseSmallStatement) and bool(made) and self._flow.bindings.issuperset(made)

    def _whole(self, node: Expression) -> Expression | None:
        """The real rows, if `node` only picks among them."""
        steps: set[Node] = set()
        roots = list(self._roots(node, steps, None, False))
        is_stacked = any(known(self.names, each, (*calls.STACKS, frames.group)) for each in steps)
        if not is_stacked and any(map(self._is_one_class, steps)):
            return None
        if roots and _MIXED not in roots:  # an earlier filter, of some other column, is not one of the classes
            latest = max(
                roots,
                key=lambda root: (
                    max(self.names.script.start(each.name) for each in self.names.of_all(root))
                    if self.names.of_all(root)
                    else 0
                ),
            )
            roots = list(self._roots(node, set(), latest, False))
        return (
            roots[0]
            if roots and _MIXED not in roots and all(self.names.is_same(roots[0], each) for each in roots)
            else None
        )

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
            or known(names, names.value(node), (frames.group,))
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
        return [source] if source else [self._rows_given(each) for each in self.names.of(name)]

    def _picked_from(self, node: Node) -> Sequence[Node | None] | None:
        """The rows among which a node picks. None if it does more."""
        names = self.names
        if node is self.draw and self.helper:
            return [self.helper[1]]
        if isinstance(node, cst.List | cst.Tuple | cst.ListComp | cst.GeneratorExp):
            return [node.elt] if isinstance(node, cst.ListComp | cst.GeneratorExp) else elements(node)
        if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Add | cst.Multiply):
            lists = [each for each in (node.left, node.right) if self.names.script.all(cst.List, each)]
            return lists or None
        if isinstance(node, cst.Subscript):
            first, is_located = node.slice[0].slice, is_attribute(node.value, calls.LOCATES)
            picks = not isinstance(first, cst.Index) or is_located or self._is_row_key(first.value)
            rows = node.value.value if is_located and isinstance(node.value, cst.Attribute) else node.value
            return [rows] if picks and all(map(is_everything, node.slice[1:])) else None
        if not (call := known(names, node)) or call.is_across:
            return None
        if known(names, node, calls.STACKS):
            return [call.subject, call.argument("other") or (call.receiver and call.node.args[0].value)]
        is_applied = isinstance(call.effect, frames.Apply) and names.script.holds(node, self.draw)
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

    def _is_one_class(self, node: Node) -> bool:
        """Or each in turn."""
        if known(self.names, node, (frames.group, frames.query, frames.one_group)):
            return True
        call = known(self.names, node, calls.FILTERS)
        test = call.node.args[0].value if call and call.node.args else key(node)
        value = self.names.value(test) if test else None
        tests = self.names.script.all(cst.Comparison, value) if value else []
        return any(map(_is_equality, tests)) or last_name(value) == adapter.AMONG


def balancings(project: EditedProject, finding: Finding) -> Iterator[Balancing]:
    """Where the rows are drawn, and where each helper that does only that is called."""
    site, *callers = sites(project, finding)
    if known(*site, calls.RESAMPLES):
        return
    yield (inner := Balancing(site))
    for caller in callers:
        function, applied = inner.names.function_around(inner.draw), known(*caller, (frames.Apply,))
        if not (function and (word := inner.returned()) and isinstance(caller.node, cst.Call)):
            return
        if not (rows := applied.receiver if applied else inner.names.arguments(caller.node, function).get(word)):
            return
        yield (inner := Balancing(caller, (inner, rows)))


def _is_equality(test: cst.Comparison) -> bool:
    return isinstance(test.comparisons[0].operator, cst.Equal | cst.NotEqual)


def _column(names: Names, node: Expression) -> str:
    if isinstance(node, cst.Attribute):
        return node.attr.value
    name = constant(names.value(given)) if (given := key(node)) else None
    return name if isinstance(name, str) else ""


def replaces(draw: KnownCall) -> bool:
    """It may draw a row twice."""
    given = draw.argument("replace") or next(filter(None, map(keywords(draw.node).get, adapter.REPLACES)), None)
    if given:
        return constant(given) is not False
    return draw.effect is sampling.bootstrap or bool(getattr(draw.effect, "of_any_list", False))


def _multiple(names: Names, size: Expression) -> float | None:
    """3 for `3 * len(rare)`."""
    size = size.args[0].value if isinstance(size, cst.Call) and last_name(size) == "int" and size.args else size
    if not (isinstance(size, cst.BinaryOperation) and isinstance(size.operator, cst.Multiply)):
        return None
    numbers = [constant(names.value(each)) for each in (size.left, size.right)]
    return next((each for each in numbers if isinstance(each, int | float) and None in numbers), None)


def _adds_rows(names: Names, draw: KnownCall) -> bool:
    if not (replaces(draw) and draw.subject):
        return False
    script, size = names.script, names.value(draw.argument("size") or draw.node)
    words = f"{script.text(target(script.statement(draw.node)) or draw.subject)} {script.text(draw.subject)}".lower()
    if hint := re.search("(upsampl|over|minor)|down|under|major", words):
        return bool(hint[1])
    is_rare = re.search(r"""==\s*['"]?(1|true|yes)""", script.text(names.value(draw.subject)).lower())
    return bool(is_rare) or last_name(size) == "max"
