"""Writes the code that makes a sampler anew, for any place in any file."""

from itertools import takewhile
from pathlib import PurePath

import libcst as cst

from imbal_audit.fixes import adapter
from imbal_audit.fixes.adapter import Importable
from imbal_audit.fixes.calls import known, made
from imbal_audit.fixes.editing.edits import Edits
from imbal_audit.fixes.editing.names import Names
from imbal_audit.fixes.editing.nodes import keywords
from imbal_audit.fixes.editing.script import Expression, Node
from imbal_audit.fixes.moving.steps import is_foreign
from imbal_audit.fixes.moving.supplies import StandIn
from imbal_audit.fixes.project import Site
from imbal_audit.fixes.unfixable import Unfixable, require

_LITERALS = (cst.BaseNumber, cst.SimpleString, cst.Dict, cst.List, cst.Tuple)


def remade(names: Names, sampler: Expression, site: Site | None = None, any_seed: bool = False) -> StandIn:
    """`site` calls the function that it is made in. With `any_seed`, 0 stands in for one that is not at hand."""
    reason = f"the sampler on {names.script.where(sampler)} is made with values that other code does not have"

    def code(edits: Edits, at: Node, names: Names, node: Expression) -> str:
        replacing: dict[Node, str] = {}
        if any_seed and isinstance(node, cst.Call) and (seed := keywords(node).get(adapter.SEED)):
            try:
                replacing[seed] = code(edits, at, names, seed)
            except Unfixable:
                replacing[seed] = "0"
        for name in [each for each in names.reads_in(node) if not names.script.is_within(each, replacing)]:
            dotted = takewhile(lambda each: isinstance(each, cst.Attribute), names.script.ancestors(name))
            whole = [name, *dotted][-1]
            module, _, word = names.imported_as(whole).rpartition(".")
            if module and known(names, names.script.parent(whole)):
                replacing[whole] = edits.imported(Importable(module, word), at)
            elif (names.of(name) or "." in name.value) and (edits.names is not names or names.changed(name, at)):
                replacing[name] = _setting(edits, at, names, name) or code(
                    edits, at, *_constant(names, name, site, reason)
                )
        return names.script.text(node, replacing)

    def checked(edits: Edits, at: Node) -> str:
        home, value = names, sampler
        if isinstance(sampler, cst.Name) and names.is_a_parameter(sampler):
            home, value = _constant(names, sampler, site, reason)
        require(made(home, value)[1].kind == "sampler" and not is_foreign(home, value), reason)
        return code(edits, at, home, value)

    return StandIn(checked)


def _setting(edits: Edits, at: Node, names: Names, name: cst.Name) -> str:
    """What is imported from a module that the other file can import too."""
    found, dotted = names.definition(name), names.imported_as(name)
    if not (found and dotted) or getattr(found.statement, "relative", None) or names.function_around(found.name):
        return ""
    module, _, word = dotted.rpartition(".")
    imports = (edits.names.imported_as(each) for each in edits.script.all(cst.Name))
    is_beside = PurePath(names.script.path).parent == PurePath(edits.script.path).parent
    if not (is_beside or any(f"{each}.".startswith(f"{module or word}.") for each in imports)):
        return ""
    return edits.imported(Importable(module, word), at) if module else edits.imported_module(Importable(word, word), at)


def _constant(names: Names, name: cst.Name, site: Site | None, reason: str) -> Site:
    """The literal, or the making of an estimator, that a variable stands for."""
    found = require(names.definition(name), reason)
    if isinstance(parameter := names.script.parent(found.name), cst.Param):
        function = found.statement
        if not (site and isinstance(site.node, cst.Call) and isinstance(function, cst.FunctionDef)):
            return require(None, reason)
        given = names.arguments(site.node, function).get(name.value)
        names, value = (site.names, given) if given else (names, require(parameter.default, reason))
    else:
        value = require(names.assigned_to(found), reason)
    is_plain = isinstance(value, (cst.Name, *_LITERALS)) or made(names, value)[1].kind != "unknown"
    require(is_plain, reason)
    return Site(names, value)
