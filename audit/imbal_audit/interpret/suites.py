"""Tells a test suite from a script that only has such a name."""

import re
from collections.abc import Iterator

from imbal_audit.syntax.nodes import CallSite, ClassDef, FunctionDef, If, Import, Name, Program

_NAMED_AS_TESTS = re.compile(r"(^|/)((unit)?test[^/]*|[^/]*[_-]tests?)(\.py$|/)", re.IGNORECASE)
_FRAMEWORKS = {"pytest", "unittest"}


def is_test_suite(path: str, program: Program) -> bool:
    if path.rpartition("/")[2] == "conftest.py":
        return True
    if not _NAMED_AS_TESTS.search(path):
        return False
    functions = [each for each in program if isinstance(each, FunctionDef)]
    methods = [
        each for cls in program if isinstance(cls, ClassDef) for each in cls.body if isinstance(each, FunctionDef)
    ]
    called = {name for each in (*functions, *methods) for name in each.mentions} | {*_called_at_the_top(program)}
    has_tests = any(each.name.startswith("test") and each.name not in called for each in (*functions, *methods))
    imports = [each for each in program if isinstance(each, Import)]
    modules = (name for each in imports for name in ([each.module.name] if each.module else dict(each.names)))
    is_among_tests = re.search(r"(^|/)tests?/", path) and any(each.name.startswith("test_") for each in functions)
    return has_tests or bool(is_among_tests) or not _FRAMEWORKS.isdisjoint(modules)


def _called_at_the_top(body: Program) -> Iterator[str]:
    for statement in body:
        if isinstance(statement, If):
            yield from (name for _, block in statement.arms for name in _called_at_the_top(block))
        elif isinstance(call := getattr(statement, "value", None), CallSite) and isinstance(call.function, Name):
            yield call.function.name
