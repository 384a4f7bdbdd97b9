"""Recognises rows that are resampled by hand: filtered by class, drawn from and stacked again."""

from collections.abc import Collection, Iterator, Sequence

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import KnownCall, all_known, known
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import assigned, constant, key, last_name, target
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.flow import Flow, is_a_look
from imbal_audit.fixes.moving.picking import Picking, is_equality
from imbal_audit.fixes.moving.stories import sites
from imbal_audit.fixes.moving.supplies import StandIn, Supply
from imbal_audit.fixes.project import EditedProject, Site
from imbal_audit.report.finding import Finding
from imbal_audit.semantics.arrays import grouping

TWO_CLASSES = ({"0", "1"}, {"false", "true"}, {"no", "yes"}, {"n", "y"}, {"ham", "spam"}, {"-1", "1"})


class Balancing:
    """In one function, or at the top level of one file."""

    def __init__(self, site: Site, helper: "tuple[Balancing, Expression] | None" = None) -> None:
        """`site` draws rows, or calls the `helper` that does, with those rows."""
        self.names, self.draw = names, draw = site
        self.helper, script = helper, names.script
        self.seeds = names.made_by(script.statement(draw))
        self._flow = flow = Flow(names, self.seeds)
        self._picking = Picking(flow, draw, helper[1] if helper else None)
        self.real: dict[Node, Expression] = {}  # each expression that gives all the resampled rows, and the real ones
        reads = [each for each in flow.reads if not is_a_look(names, each)]
        for statement in sorted({script.statement(each) for each in (draw, *reads)}, key=script.start):
            is_in_place = isinstance(statement, cst.Expr) and names.made_by(statement)
            for node in () if is_in_place else script.expressions(statement):
                is_drawn = script.holds(node, draw) or flow.reads_in(node)
                if is_drawn and not isinstance(node, cst.Name) and not script.is_within(node, self.real):
                    self.real |= {node: whole} if (whole := self._picking.whole(node)) else {}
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
        statements = [each for each in self.statements(list(real)) if self._is_drawn(each) or self._takes_a_class(each)]
        return Supply(self.names, self.seeds, real, sampler, statements)

    def statements(self, results: Sequence[Node], but: Collection[Node] = ()) -> list[Node]:
        """All that lie between the real rows and these, `but` for what only those nodes need."""
        names, roots = self.names, {each for node in results for each in self.names.of_all(self.real[node])}
        waiting, found = list(results), dict.fromkeys(map(names.script.statement, results))
        while waiting:
            reads = [
                each
                for each in names.reads_in(waiting.pop())
                if not any(names.script.holds(node, each) for node in but)
            ]
            for binding in {each for read in reads for each in names.of(read)} - roots:
                is_local = names.share_a_function(binding.name, self.draw)
                is_plain = not (names.origin(binding) or isinstance(binding.statement, cst.FunctionDef | cst.ClassDef))
                is_later = all(names.script.is_before(each.name, binding.name) for each in roots if not each.changes)
                if is_local and is_plain and is_later and binding.statement not in found:
                    found[binding.statement] = None
                    waiting.append(getattr(binding.statement, "iter", binding.statement))
        return list(found)

    def returned(self, of_each_class: bool) -> str:
        """The parameter whose rows its function hands back, only resampled."""
        names, function = self.names, self.names.function_around(self.draw)
        results = [each.value for each in names.script.all(cst.Return, function)] if function else []
        roots = [self._picking.whole(each, of_each_class) if each else None for each in results]
        words = {
            last_name(each) if (found := names.definition(each)) and found.statement is function else ""
            for each in roots
        }
        return words.pop() if len(words) == 1 else ""

    def tests(self) -> list[tuple[Names, cst.Comparison]]:
        """By which the classes are told apart."""
        found = [
            each
            for statement in sorted(self.statements(list(self.real)), key=self.names.script.start)
            for each in self.names.script.all(cst.Comparison, statement)
        ]
        own = [(self.names, each) for each in found if self.is_a_test(each)]
        return [*(self.helper[0].tests() if self.helper else ()), *own]

    def is_a_test(self, test: cst.Comparison) -> bool:
        is_on_rows = any(
            isinstance(each, cst.Index | cst.Arg | cst.Assign) for each in self.names.script.ancestors(test)
        )
        return is_equality(test) and is_on_rows and _column(self.names, test.left) != adapter.COLUMNS

    def label_column(self) -> str:
        """Empty if the labels are kept apart from the features, or cannot be seen."""
        groups = [
            each for node in self.statements(list(self.real)) for each in all_known(self.names, (grouping.group,), node)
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
        is_all = len(classes) < 2 or {each.strip("'\"").lower() for each in classes} in TWO_CLASSES
        return [] if is_all else classes

    def draws(self) -> list[tuple[Names, KnownCall]]:
        own = (each for node in self.statements(list(self.real)) for each in all_known(self.names, calls.DRAWS, node))
        found = dict.fromkeys((self.names, each.node) for each in own if constant(each.argument("fraction")) != 1)
        return [
            *(self.helper[0].draws() if self.helper else ()),
            *((names, call) for names, node in found if (call := known(names, node))),
        ]

    def _is_a_part(self, node: Node, later: Node) -> bool:
        made = self.names.made_by(self.names.script.statement(node))
        return self.names.script.is_before(node, later) and Flow(self.names, made).holds_rows(later)

    def _takes_a_class(self, statement: Node) -> bool:
        test = key(assigned(statement))
        return isinstance(test, cst.Comparison) and self.is_a_test(test) and isinstance(target(statement), cst.Name)

    def _is_drawn(self, statement: Node) -> bool:
        made = self.names.made_by(statement)
        return isinstance(statement, cst.BaseSmallStatement) and bool(made) and self._flow.bindings.issuperset(made)


def balancings(project: EditedProject, finding: Finding) -> Iterator[Balancing]:
    """Where the rows are drawn, and where each helper that does only that is called."""
    site, *callers = sites(project, finding)
    if known(*site, calls.RESAMPLES):
        return
    yield (inner := Balancing(site))
    for caller in callers:
        function, applied = inner.names.function_around(inner.draw), known(*caller, (grouping.Apply,))
        if not (
            function and (word := inner.returned(of_each_class=bool(applied))) and isinstance(caller.node, cst.Call)
        ):
            return
        if not (rows := applied.receiver if applied else inner.names.arguments(caller.node, function).get(word)):
            return
        yield (inner := Balancing(caller, (inner, rows)))


def _column(names: Names, node: Expression) -> str:
    if isinstance(node, cst.Attribute):
        return node.attr.value
    name = constant(names.value(given)) if (given := key(node)) else None
    return name if isinstance(name, str) else ""
