"""How many small faults the tests notice: python -m benchmarks.mutants FOLDER COUNT SEED TEST...

Each mutant is made in memory, in a forked process, so tests that start another Python never see it.
"""

import ast
import os
import random
import signal
import sys
from collections.abc import Iterator
from copy import deepcopy
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any, NamedTuple

import pytest

_PAIRS = (
    *((ast.Lt, ast.GtE), (ast.Gt, ast.LtE), (ast.Eq, ast.NotEq), (ast.Is, ast.IsNot), (ast.In, ast.NotIn)),
    *((ast.And, ast.Or), (ast.Add, ast.Sub), (ast.Mult, ast.Div)),
)
_OPPOSITE: dict[type, type] = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}
_HEAVY = ("imblearn", "lightgbm", "pandas", "polars", "sklearn.ensemble", "statsmodels.api", "xgboost")
_MOST_SECONDS = 300


class Mutant(NamedTuple):
    file: Path
    old: ast.expr
    new: ast.expr

    def __str__(self) -> str:
        return f"{self.file}:{self.old.lineno}: {ast.unparse(self.old)} -> {ast.unparse(self.new)}"


def mutants(file: Path) -> Iterator[Mutant]:
    """An operator turned into its opposite, a `not` dropped, or a number or truth value changed."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            value = not node.value if isinstance(node.value, bool) else 2 * node.value + (not node.value)
            yield Mutant(file, node, ast.Constant(value))
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            yield Mutant(file, node, node.operand)
        elif isinstance(node, ast.Compare) and type(node.ops[0]) in _OPPOSITE:
            (comparison := deepcopy(node)).ops[0] = _OPPOSITE[type(node.ops[0])]()
            yield Mutant(file, node, comparison)
        elif isinstance(node, ast.BoolOp | ast.BinOp) and type(node.op) in _OPPOSITE:
            (operation := deepcopy(node)).op = _OPPOSITE[type(node.op)]()
            yield Mutant(file, node, operation)


def is_killed(mutant: Mutant, tests: list[str]) -> bool:
    if child := os.fork():
        return os.waitpid(child, 0)[1] != 0
    signal.alarm(_MOST_SECONDS)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    _load_instead(mutant)
    os._exit(pytest.main(["-x", "--assert=plain", "-p", "no:cacheprovider", *tests]))


def _load_instead(mutant: Mutant) -> None:
    class Mutate(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> Any:
            is_it = ast.dump(node, include_attributes=True) == wanted
            return ast.copy_location(mutant.new, node) if is_it else self.generic_visit(node)

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        if not mutant.file.samefile(loader.path):
            return usual(loader, name)
        return compile(Mutate().visit(ast.parse(mutant.file.read_bytes())), loader.path, "exec")

    usual, wanted = SourceFileLoader.get_code, ast.dump(mutant.old, include_attributes=True)
    SourceFileLoader.get_code = get_code  # type: ignore[assignment, method-assign]


if __name__ == "__main__":
    folder, count, seed, *tests = sys.argv[1:]
    for library in _HEAVY:  # once, not in each child
        import_module(library)
    every = [each for file in sorted(Path(folder).rglob("*.py")) for each in mutants(file)]
    assert not is_killed(every[0]._replace(new=every[0].old), tests), "the tests fail without a mutant"
    killed = 0
    for mutant in random.Random(seed).sample(every, int(count)):
        killed += (is_dead := is_killed(mutant, tests))
        print("killed" if is_dead else "SURVIVED", mutant, flush=True)
    print(f"{killed} of {count} killed, drawn from {len(every)}")
