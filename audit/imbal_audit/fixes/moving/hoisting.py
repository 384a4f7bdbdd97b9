"""Moves a hold-out above the code that it came after, which then works on the training part, whatever it does.

The held-out part takes the same way as a twin, but is neither resampled nor learned from.
"""

from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.adapter import Importable
from imbal_audit.fixes.calls import all_known, known, made
from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import constant, is_name, key, last_name, target
from imbal_audit.fixes.editing.script import Expression, Node, Script
from imbal_audit.fixes.moving.flow import Flow, is_summarised
from imbal_audit.fixes.moving.lineage import Lineage
from imbal_audit.fixes.moving.replaying import require_any_number_of_rows, require_any_rows_suit
from imbal_audit.fixes.moving.splits import Holdout
from imbal_audit.fixes.moving.steps import Pair
from imbal_audit.fixes.moving.supplies import Supply
from imbal_audit.fixes.moving.twins import Twins
from imbal_audit.fixes.project import EditedProject
from imbal_audit.fixes.unfixable import require
from imbal_audit.syntax.sources.lexing import comments


class Hoist(NamedTuple):
    """The hold-outs that a supply's rows reach, all made alike."""

    project: EditedProject
    splits: Sequence[Holdout]
    lineage: Lineage
    real: dict[Node, Expression | str]

    @classmethod
    def of(cls, project: EditedProject, supply: Supply) -> "Hoist | None":
        names, flow = supply.names, Flow(supply.names, supply.seeds)
        splits = [
            each
            for each in Holdout.all(names)
            if flow.holds_rows(each.arrays[0]) and names.share_a_function(each.call, supply.place)
        ]
        real = dict(supply.real)
        lineage = Lineage(flow, real, [array for each in splits for array in each.arrays])
        return cls(project, splits, lineage, real) if splits else None

    def mend(
        self,
        roots: Sequence[Expression],
        statements: Collection[Node],
        labels: str,
        classes: Sequence[str] = (),
        renumbered: Collection[Expression] = (),
    ) -> Mapping[Node, str]:
        """The `statements` read the `roots`. Returns the edits that give them the training part, not yet made.

        `labels` stratify the split, and only their `classes` are split if any are given.
        """
        lineage, names, split = self.lineage, self.lineage.names, self.splits[0]
        script, edits = names.script, self.project.edits(names)
        statements = [*statements, *(each.statement for each in lineage.aliases if each not in lineage.flow.bindings)]
        reads = {
            root: [each for node in statements for each in script.all(type(root), node) if _is_the(names, each, root)]
            for root in roots
        }
        first = min((each for found in reads.values() for each in found), key=script.start)
        anchor = script.outermost(first, split.call)
        self._require_sound(anchor, roots)
        self._require_the_same_codes(labels)
        lines: list[str] = []
        if held_out := self._held_out_before(roots) if not (classes or renumbered) else "":
            parts, named = {roots[0]: (script.text(roots[0]), held_out)}, dict[str, str]()
        else:
            parts, named = self._names(edits, roots, anchor)
            lines = self._lines(edits, anchor, parts, labels, classes)
            lines += [f"{parts[each][0]} = {adapter.RENUMBERED.format(rows=parts[each][0])}" for each in renumbered]
            edits.insert_before(anchor, lines)
        for root in roots:
            reads[root] += [each for each in lineage.wanted if _is_the(names, each, root)]
        own = [(each, root) for root in roots for each in reads[root] if each not in lineage.reads]
        self.real.update({each: parts[root][1] for each, root in own})
        training: dict[Node, str] = {each: parts[root][0] for each, root in own}
        twins = Twins(edits, lineage, {each.statement for each in lineage.bindings}, named=named, suffix="test")
        twins.plan({})
        twins.write()
        for each in self.splits:
            old = script.statement(each.call)
            new = [
                *_assignment(script, each.parts[1::2], [twins.text(array, beside=True) for array in each.arrays]),
                *_assignment(script, each.parts[::2], [script.text(array, training) for array in each.arrays]),
            ]
            edits.remove(old, lines if each is split else (), [edits.lifted(text, old) for text in new])
        return {
            node: text
            for node, text in training.items()
            if not any(script.holds(each.call, node) for each in self.splits)
        }

    def _held_out_before(self, roots: Sequence[Expression]) -> str:
        """The test part of a like split that made the only root, as the fix for another leak does."""
        names, split = self.lineage.names, self.splits[0]
        for each in Holdout.all(names) if len(roots) == 1 and "test" in names.script.text(split.parts[1]) else ():
            parts = each.bindings(names)
            if (
                len(parts) == 2
                and names.definition(roots[0]) == parts[0]
                and _options(names, each) == _options(names, split)
            ):
                return parts[1].name.value * (names.reaching(parts[1].name.value, split.call) == {parts[1]})
        return ""

    def _lines(
        self, edits: Edits, anchor: Node, parts: Mapping[Expression, Pair], labels: str, classes: Sequence[str]
    ) -> list[str]:
        """The split at its new place, with its comments."""
        script, arrays, lines = edits.script, list(map(edits.script.text, parts)), []
        statement = script.statement(self.splits[0].call)
        if classes:
            whole, arrays[0] = arrays[0], edits.fresh(f"{arrays[0]}_kept")
            kept = adapter.SOME_CLASSES.format(rows=whole, labels=labels, classes=", ".join(classes))
            lines, labels = [f"{arrays[0]} = {kept}"], labels.replace(whole, arrays[0], 1)
        heading = edits.heading(statement)
        lines += heading if "split" in "".join(heading).lower() else []
        lines += [each[0] for each in comments(script.text(statement))]
        goals = ", ".join(name for pair in parts.values() for name in pair)
        return [*lines, f"{goals} = {self._split(edits, anchor, arrays, labels)}{edits.remark(statement)}"]

    def _require_sound(self, anchor: Node, roots: Sequence[Expression]) -> None:
        lineage, names = self.lineage, self.lineage.names
        script, outside = names.script, set(self.project.borrowed_words(names.script.path))
        for split in self.splits:
            split.require_a_share(names)
            require(_options(names, split) == _options(names, self.splits[0]), "the rows are split in several ways")
            require_any_rows_suit(names, split.bindings(names))
            loops = [each for each in script.ancestors(split.call) if isinstance(each, cst.For | cst.While)]
            is_once = all(script.holds(each, anchor) for each in loops) and names.always_precedes(anchor, split.call)
            require(is_once, "the split cannot come first")
            is_whole = all(
                lineage.flow.holds_rows(each) or any(_is_the(names, each, root) for root in roots)
                for each in split.arrays
            )
            require(is_whole, f"{script.where(split.call)} also splits other rows")
        require(not any(names.changed(each, anchor) for each in roots), "the split cannot come first")
        require_any_number_of_rows(names, lineage.flow.reads)
        lineage.require_no_stacking()
        for read in lineage.flow.reads:
            above = list(script.ancestors(read))
            is_split = any(known(names, each, calls.HOLDS_OUT) for each in above)
            is_kept = any(self._is_loaded_again(each) or isinstance(each, cst.Return) for each in above)
            is_borrowed = any(names.is_read_outside(each, outside) for each in names.of(read) & lineage.flow.bindings)
            is_lost = (is_kept and not is_split and not is_summarised(names, read)) or is_borrowed
            require(not is_lost, f"{script.where(read)} hands on all of `{read.value}`")

    def _require_the_same_codes(self, labels: str) -> None:
        """Each part will take the steps on its own, and a value must become the same in both."""
        lineage, names = self.lineage, self.lineage.names
        script, features = (
            names.script,
            Lineage(lineage.flow, self.real, [each.arrays[0] for each in self.splits]).steps,
        )
        for statement in lineage.steps:
            for node in filter(lineage.reads_in, script.expressions(statement)):
                is_labels = statement not in features or f'"{constant(key(target(statement)))}"' in labels
                found = names.definition(node.func) if isinstance(node, cst.Call) else None
                if found and isinstance(found.statement, cst.FunctionDef):
                    inner = script.expressions(found.statement)
                    is_alike = not any(
                        _codes(names, each) or known(names, each, calls.LEARNS) or last_name(each) == adapter.DUMMIES
                        for each in inner
                    )
                else:
                    is_unknown = (
                        isinstance(node, cst.Call) and isinstance(node.func, cst.Name) and not known(names, node)
                    )
                    is_alike = not (
                        is_unknown or (_codes(names, node) and not (is_labels and known(names, node, calls.LEARNS)))
                    )
                require(is_alike, f"{script.where(node)} could treat the held-out rows differently")

    def _is_loaded_again(self, node: Node) -> bool:
        """It saves a file that some code may read."""
        names = self.lineage.names
        if not (save := known(names, node, calls.SAVES)):
            return False
        path = names.value(save.argument("path") or save.node)
        texts = [text for each in names.script.expressions(path) if isinstance(text := constant(each), str)]
        file = PurePath(texts[-1]).name if texts else ""
        is_read = any(file in names.script.text(each.node) for each in all_known(names, calls.LOADS))
        return not file or is_read or bool(self.project.others_with(file, names.script.path))

    def _names(
        self, edits: Edits, roots: Sequence[Expression], anchor: Node
    ) -> tuple[dict[Expression, Pair], dict[str, str]]:
        """For the parts of each root, and for twins. Where they can, they have the names that the split gave."""
        lineage, names, split = self.lineage, self.lineage.names, self.splits[0]
        script = names.script
        between = {
            each.value
            for each in script.all(cst.Name)
            if script.start(anchor) <= script.start(each) < script.start(script.statement(split.call))
        }
        own = {
            script.text(array): (training.value, held_out.value)
            for array, training, held_out in zip(split.arrays, split.parts[::2], split.parts[1::2], strict=True)
            if isinstance(training, cst.Name) and isinstance(held_out, cst.Name) and len(self.splits) == 1
            if between.isdisjoint([training.value, held_out.value])
        }
        parts, named = {}, {word: pair[1] for word, pair in own.items()}
        for root in roots:
            text = script.text(root)
            uses = [
                node for node, other in self.real.items() if not isinstance(other, str) and names.is_same(other, root)
            ]
            words = {
                each.name.value
                for each, other in lineage.aliases.items()
                if not isinstance(other, str) and names.is_same(other, root)
            }
            is_direct = len(words) == 1 and not any(
                script.holds(step, each) for step in (*lineage.steps, *lineage.wanted) for each in uses
            )
            word = min(words) if is_direct else text
            stem = text if is_name(text) else ("X", "y")[root is not roots[0]]
            is_rebound = any(each.name.value == text for each in lineage.bindings & lineage.flow.bindings)
            training, held_out = own.get(word) or ("", edits.fresh(f"{stem}_test", f"{stem}_held_out"))
            parts[root] = text if is_rebound else training or edits.fresh(f"{stem}_train", f"{stem}_fit"), held_out
            named |= dict.fromkeys([word, text] if is_rebound else [word], held_out)
        return parts, named

    def _split(self, edits: Edits, anchor: Node, arrays: Sequence[str], labels: str) -> str:
        names, split = edits.names, self.splits[0]
        script, call = edits.script, split.call
        options = []
        for each in call.args:
            if each.value not in split.replaced(names):
                literals = {name: names.value(name) for name in names.reads_in(each) if names.changed(name, anchor)}
                require(all(constant(value) is not None for value in literals.values()), "the split cannot come first")
                text = script.text(each.value, {name: script.text(value) for name, value in literals.items()})
                options.append(f"{each.keyword.value}={text}" if each.keyword else text)
        options += [f"{adapter.STRATIFY}={labels}"] * bool(labels and split.can_stratify)
        if split.known.receiver:
            require(len(arrays) == 1, "the split takes one table")
            return f"{script.text(call.func, {split.known.receiver: arrays[0]})}({', '.join(options)})"
        module, _, word = names.imported_as(call.func).rpartition(".")
        is_known = not (module and names.changed(call.func, anchor))
        function = script.text(call.func) if is_known else edits.imported(Importable(module, word), anchor)
        return f"{function}({', '.join([*arrays, *options])})"


def _codes(names: Names, node: Node) -> bool:
    """By the values that it happens to be given."""
    call = known(names, node)
    if not call:
        return last_name(node) == adapter.CODES
    is_encoder = known(names, node, calls.LEARNS) and call.receiver and "codes" in made(names, call.receiver)[1].traits
    return (
        bool(is_encoder or known(names, node, calls.DEPENDS_ON_ALL)) or getattr(call.effect, "row_trait", "") == "coded"
    )


def _assignment(script: Script, goals: Sequence[Node], values: Sequence[str]) -> list[str]:
    pairs = [(goal, value) for goal, value in zip(map(script.text, goals), values, strict=True) if goal != value]
    return [" = ".join(map(", ".join, zip(*pairs, strict=True)))] * bool(pairs)


def _options(names: Names, split: Holdout) -> list[str]:
    return [names.script.text(each.value) for each in split.call.args if each.value not in split.replaced(names)]


def _is_the(names: Names, node: Node, root: Expression) -> bool:
    return bool(names.reads_in(node)) and names.is_same(root, node)
