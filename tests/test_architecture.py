"""Imports go one way, and a library's name stays in its table or adapter."""

import ast
import re
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from imbal_audit.libraries import LIBRARIES

ROOT = Path(__file__).parent.parent
PACKAGES = {"pytest_imbalance": ROOT, "imbal_audit": ROOT / "audit"}
# Each part may import only those before it.
LAYERS = {
    "pytest_imbalance": "stats metrics evidence leaks gates reporting running plugin __main__",
    "imbal_audit": """errors hashing atomic faults syntax domain rules interpret semantics libraries analysis
        configuration report workspace audit fixes lsp cli __main__""",
}
FILES = {
    ".".join(path.relative_to(home).with_suffix("").parts).removesuffix(".__init__"): path
    for package, home in PACKAGES.items()
    for path in (home / package).rglob("*.py")
}
TREES = {module: ast.parse(path.read_text(encoding="utf-8")) for module, path in FILES.items()}


def imports(tree):
    """Those for types only, and those inside functions, too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else node.module for name in inner)


GRAPH = {module: set(imports(tree)) - {module} for module, tree in TREES.items()}


def modules_in(*prefixes):
    found = [module for module in FILES if f"{module}.".startswith(tuple(f"{prefix}." for prefix in prefixes))]
    assert found, prefixes
    return found


def packages_imported_by(*prefixes):
    return {
        name.partition(".")[0] for module in modules_in(*prefixes) for name in GRAPH[module]
    } - sys.stdlib_module_names


def layer_of(module):
    return [*module.split("."), ""][1]


@pytest.mark.parametrize("package", LAYERS)
def test_no_layer_imports_a_later_one(package):
    rank = ["", *LAYERS[package].split()].index
    edges = [(module, name) for module in modules_in(package) for name in GRAPH[module] if name.startswith(package)]
    assert not [(module, name) for module, name in edges if rank(layer_of(name)) > rank(layer_of(module))]


def test_no_import_cycles():
    TopologicalSorter(GRAPH).prepare()


def test_statistics_need_only_numpy_and_scipy():
    assert packages_imported_by("pytest_imbalance.stats") <= {"numpy", "scipy", "pytest_imbalance"}


def test_only_the_plugin_needs_pytest():
    others = [module for module in FILES if layer_of(module) != "plugin"]
    assert not [
        module for module in others if {"pytest", "_pytest"} & {name.partition(".")[0] for name in GRAPH[module]}
    ]


def test_the_auditor_imports_no_numerical_library_nor_the_plugin():
    assert not packages_imported_by("imbal_audit") & {
        "numpy",
        "scipy",
        "sklearn",
        "imblearn",
        "pandas",
        "pytest_imbalance",
    }


def test_the_interpreter_names_no_library():
    names = {
        library.packages.split()[0] for library in LIBRARIES if not library.has_common_name
    } - sys.stdlib_module_names
    named = re.compile(rf"\b({'|'.join(names - {'yaml'})})\b", re.IGNORECASE)
    assert named.search("import sklearn")
    layers = [f"imbal_audit.{layer}" for layer in ("domain", "interpret", "semantics", "fixes")]
    for module in set(modules_in(*layers)) - {"imbal_audit.fixes.adapter"}:
        assert not named.findall(FILES[module].read_text(encoding="utf-8")), module


@pytest.mark.parametrize("package", PACKAGES)
def test_no_class_name_is_used_twice(package):
    classes = [
        (node.name, module)
        for module in modules_in(package)
        for node in TREES[module].body
        if isinstance(node, ast.ClassDef)
    ]
    names = [name for name, _ in classes if name[0] != "_"]
    assert not [each for each in classes if names.count(each[0]) > 1]
