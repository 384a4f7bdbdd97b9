"""Hold-outs and hand-written loops over folds: the real rows are split, and the steps come after."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import libcst as cst

from imbal_audit.fixes import adapter, calls
from imbal_audit.fixes.calls import KnownCall, all_known, is_attribute, known
from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.names import Binding, Names
from imbal_audit.fixes.editing.nodes import (
    assigned,
    base,
    constant,
    elements,
    is_unpacked,
    key,
    keywords,
    last_name,
    positional,
    receiver,
    target,
)
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.clearing import Clearing
from imbal_audit.fixes.moving.flow import beside_predictions, is_a_look
from imbal_audit.fixes.moving.replaying import is_reindexed, replay, require_any_rows_suit
from imbal_audit.fixes.moving.routes import Route
from imbal_audit.fixes.moving.steps import Pair, Sampling, rows_read
from imbal_audit.fixes.unfixable import require


class Holdout(NamedTuple):
    """`X_train, X_test, y_train, y_test = split(X, y)`, or the like for any number of arrays."""

    known: KnownCall
    arrays: Sequence[Expression]
    parts: Sequence[Expression]

    @classmethod
    def find(cls, names: Names, call: cst.Call) -> "Holdout | None":
        if not (found := known(names, call, calls.HOLDS_OUT)) or is_unpacked(call):
            return None
        statement, arrays = names.script.statement(call), [found.receiver] if found.receiver else positional(call)
        parts = elements(target(statement))
        return cls(found, arrays, parts) if assigned(statement) is call and len(parts) == 2 * len(arrays) > 0 else None

    @classmethod
    def all(cls, names: Names) -> list["Holdout"]:
        return [found for each in all_known(names, calls.HOLDS_OUT) if (found := cls.find(names, each.node))]

    @property
    def call(self) -> cst.Call:
        return self.known.node

    @property
    def rows(self) -> tuple[Expression, Expression]:
        return self.arrays[0], self.arrays[-1]

    @property
    def can_stratify(self) -> bool:
        return "stratify" in self.known.signature.keywords and constant(self.known.argument("shuffle")) is not False

    def replaced(self, names: Names) -> list[Node]:
        arrays = self.arrays[:-1] if self._counts(names) else self.arrays  # the last is then still measured
        return [*arrays, *filter(None, [self.known.argument("stratify")])]

    def bindings(self, names: Names) -> list[Binding]:
        return [each for name in self.parts if (each := names.binding(name))]

    def require_named_parts(self, names: Names) -> None:
        words = [names.script.text(each) for each in self.parts]
        require(all(words.count(each) == 1 for each in words[::2]), "the training part has no names of its own")

    def require_a_share(self, names: Names) -> None:
        require(not self._counts(names), "the split counts its rows, and there would be another number")

    def _counts(self, names: Names) -> list[Expression]:
        sizes = (value for name, value in keywords(self.call).items() if name in adapter.PART_SIZES)
        return [each for each in sizes if type(constant(names.value(each))) is int]

    def _keep_the_share(self, edits: Edits) -> None:
        """A number of resampled rows may be more than there are real ones."""
        if counts := self._counts(edits.names):
            found = edits.names.definition(counts[0])
            is_relied_on = found and len(edits.names.readers_of(found)) > 1
            if len(counts) > 1 or is_relied_on or not isinstance(self.arrays[-1], cst.Name):
                self.require_a_share(edits.names)
            edits.wrap(counts[0], "", f" / len({edits.script.text(self.arrays[-1])})")

    def _strata(self, clearing: Clearing, labels: str) -> str:
        """The real classes are uneven. Callers that pass no sampler keep the strata that they ask for."""
        edits, sampler, given = clearing.edits, clearing.sampler, keywords(self.call).get(adapter.STRATIFY)
        found = edits.names.definition(given)
        if not (found and edits.names.is_a_parameter(given) and isinstance(sampler, Sampling) and sampler.guard):
            return labels
        if any(found in edits.names.of(each) for each in edits.names.reads_in(self.arrays[-1])):
            return labels
        return f"{labels} if {edits.condition(sampler.guard)} else {found.name.value}"

    def mend(self, clearing: Clearing, route: Route) -> None:
        edits = clearing.edits
        names, script, options = edits.names, edits.script, keywords(self.call)
        require(len(self.arrays) == 2, f"{script.where(self.call)} splits other arrays than features and labels")
        self.require_named_parts(names)
        X_train, X_test, y_train, y_test = map(script.text, self.parts)
        real = clearing.give_real_rows(route, self.call, self.rows)
        if clearing.sampler:
            self._keep_the_share(edits)
            if self.can_stratify:
                edits.set_keyword(self.call, adapter.STRATIFY, self._strata(clearing, real[1]))
        for name in options.keys() - ({adapter.STRATIFY} if clearing.sampler else set()):
            clearing.require_no_rows(options[name])
        require_any_rows_suit(names, self.bindings(names), is_reindexed(names, route))
        for step in route.conversions:
            others = {*names.reads_in(step.value)} - {
                name for each in rows_read(names, step) for name in names.reads_in(each)
            }
            clash = {name.value for name in others} & {X_train, X_test, y_train, y_test}
            require(not clash, f"the split overwrites `{min(clash, default='')}`")
        lines = replay(clearing, route, self.call, (X_train, y_train), (X_test, y_test))
        edits.insert_after(script.statement(self.call), lines)


class ValidationShare(NamedTuple):
    """`model.fit(X, y, validation_split=0.2)`"""

    call: cst.Call
    rows: tuple[Expression, Expression]
    share: cst.Arg

    @classmethod
    def find(cls, names: Names, call: cst.Call) -> "ValidationShare | None":
        fit = known(names, call, calls.FITS)
        share = next((each for each in call.args if fit and each.value is fit.argument("validation_share")), None)
        is_plain = adapter.FOR_EACH_ROW.isdisjoint(keywords(call)) and not is_unpacked(call)
        return cls(call, fit.rows, share) if fit and fit.rows and share and share.keyword and is_plain else None

    def replaced(self, names: Names) -> list[Node]:
        return list(self.rows)

    def mend(self, clearing: Clearing, route: Route) -> None:
        require(not any(step.fit for step in route.conversions), "a transformer lies between the sampler and the fit")
        features, labels = clearing.real(route, self.call)
        line, training, held_out = self.spell_out(clearing.edits, features, labels)
        lines = [line, *replay(clearing, route, self.call, training, held_out)]
        clearing.edits.insert_before(clearing.edits.script.statement(self.call), lines)

    def spell_out(self, edits: Edits, features: str, labels: str) -> tuple[str, Pair, Pair]:
        """Gives the fit the parts of a hold-out. Returns the line that makes them, and their names."""
        X_fit, X_val, y_fit, y_val = map(edits.fresh, ("X_fit", "X_val", "y_fit", "y_val"))
        split = edits.imported(adapter.HOLD_OUT, self.call)
        options = adapter.HOLD_OUT_OPTIONS.format(share=edits.script.text(self.share.value), labels=labels)
        edits.replace(self.rows[0], X_fit)
        edits.replace(self.rows[1], y_fit)
        edits.replace(self.share.keyword or self.share, adapter.VALIDATION_ROWS)
        edits.replace(self.share.value, f"({X_val}, {y_val})")
        return (
            f"{X_fit}, {X_val}, {y_fit}, {y_val} = {split}({features}, {labels}, {options})",
            (X_fit, y_fit),
            (X_val, y_val),
        )


class FoldLoop(NamedTuple):
    """`for train, test in folds.split(X, y):`, whose body takes `X[train]` and the like."""

    call: cst.Call
    rows: tuple[Expression, Expression]
    takes: dict[tuple[int, int], list[cst.Subscript]]  # by part, training first, and by side
    outputs: list[Node]  # the statements that make or fill arrays of out-of-fold predictions

    @classmethod
    def find(cls, names: Names, call: cst.Call) -> "FoldLoop | None":
        script, folds = names.script, known(names, call, calls.CUTS_FOLDS)
        loop, features = script.statement(call), folds and folds.argument("features")
        if not (folds and isinstance(loop, cst.For) and isinstance(features, cst.Name)):
            return None
        indices = elements(loop.target if loop.iter is call else [None, *elements(loop.target)][-1])
        takes: dict[tuple[int, int], list[cst.Subscript]] = {}
        outputs: list[Node] = []
        for part, index in enumerate(filter(None, map(names.binding, indices))):
            for read in names.readers_of(index):
                take = next((each for each in script.ancestors(read) if key(each) is read), None)
                filled = [
                    each for each in names.of_all(base(take or read)) if each.changes and script.holds(loop, each.name)
                ]
                if part and take and filled:
                    outputs += [each.statement for each in names.of_all(base(take))]
                elif isinstance(take, cst.Subscript):
                    takes.setdefault((part, int(not names.is_same(base(take), features))), []).append(take)
                elif not (is_a_look(names, read) or (part and last_name(script.call_with(read)) == "len")):
                    return None
        labels = [base(take) for (_, side), each in takes.items() for take in each if side]
        if (
            not takes.keys() >= {(0, 0), (0, 1), (1, 0)}
            or len(indices) != 2
            or not all(names.is_same(labels[0], each) for each in labels)
        ):
            return None
        given = folds.argument("labels")
        is_plain = len(call.args) == 1 or (len(call.args) == 2 and given and names.is_same(given, labels[0]))
        return (
            cls(call, (features, labels[0]), takes, outputs) if is_plain and isinstance(labels[0], cst.Name) else None
        )

    def replaced(self, names: Names) -> list[Node]:
        return [
            *(each.value for each in self.call.args),
            *(base(take) for each in self.takes.values() for take in each),
            *beside_predictions(names, self.outputs, self.rows),
        ]

    def mend(self, clearing: Clearing, route: Route) -> None:
        edits = clearing.edits
        script, names = edits.script, edits.names
        is_retyped = any(step.uses(adapter.MAKES_INDEX) for step in route.conversions)
        require(not is_retyped, "the rows change their type before the loop")
        real = clearing.real(route, max((take for each in self.takes.values() for take in each), key=script.start))
        for given, text in zip(self.call.args, real, strict=False):
            edits.replace(given.value, text)
        if clearing.stratify(receiver(self.call)) and len(self.call.args) == 1:
            edits.wrap(self.call.args[0].value, "", f", {real[1]}")
        taken = {
            (part, side): _taken(clearing, route, real[side], side, self.takes[0, side][0], self.takes[part, 0][0])
            for part, side in product(range(2), repeat=2)
        }
        variables = {each: found for each, takes in self.takes.items() if (found := _variable(names, takes))}
        require_any_rows_suit(names, list(variables.values()))
        words = {each: found.name.value for each, found in variables.items()}
        if len(words) == 4:
            last = max((each.statement for each in variables.values()), key=script.start)
            reads = [read for part in variables.values() for read in names.readers_of(part)]
            require(all(script.is_before(last, each) for each in reads), "a fold's rows are used before all are taken")
            lines = replay(clearing, route, last, (words[0, 0], words[0, 1]), (words[1, 0], words[1, 1]))
            edits.insert_after(last, lines)
        else:
            start = script.outermost(min((each[0] for each in self.takes.values()), key=script.start), self.call)
            stems = ["fold", "held_out"] if route.conversions else ["fold"]
            parts = [(edits.fresh(f"X_{stem}"), edits.fresh(f"y_{stem}")) for stem in stems]
            lines = [f"{', '.join(pair)} = {taken[part, 0]}, {taken[part, 1]}" for part, pair in enumerate(parts)]
            edits.insert_before(start, lines + replay(clearing, route, start, parts[0], parts[-1]))
            taken |= {(part, side): word for part, pair in enumerate(parts) for side, word in enumerate(pair)}
        for each, takes in self.takes.items():
            for take in takes:
                edits.replace(take, taken[each])
        if clearing.sampler:
            clearing.align(route, self.outputs, self.rows)


def _variable(names: Names, takes: list[cst.Subscript]) -> Binding | None:
    """That the only take is assigned to."""
    made = names.made_by(names.script.statement(takes[0]))
    return next((each for each in made if [names.assigned_to(each)] == takes), None)


def _taken(clearing: Clearing, route: Route, rows: str, side: int, take: cst.Subscript, part: cst.Subscript) -> str:
    """A sampler numbers its rows anew. The real ones may have any index, so they are taken by position."""
    names, sampler, given = clearing.edits.names, clearing.sampler, route.start[side]
    script, positions = names.script, names.script.text(key(part) or part)
    if is_attribute(take.value, calls.LOCATES):
        return adapter.BY_POSITION.format(rows=rows, positions=positions)
    given = (
        sampler.inputs[side]
        if isinstance(sampler, Sampling) and sampler.outputs[side] in names.of_all(given)
        else given
    )
    is_transformed = any(step.side == side for step in route.conversions if step.wrappers)
    if not (side or is_transformed) or adapter.MAKES_ARRAY.search(script.text(names.value(given))):
        return script.text(take, {base(take): rows, key(take): positions})
    require(side or not script.words & adapter.TEXT_READERS, "the real rows may be a list of texts")
    return adapter.TAKEN.format(rows=rows, positions=positions)
