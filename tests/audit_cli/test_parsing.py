import ast
import inspect
import json
import sys
from contextlib import closing
from dataclasses import astuple
from itertools import product
from pathlib import Path

import libcst
import pytest

from imbal_audit.syntax.parsing import plain_nodes
from imbal_audit.syntax.parsing.limits import MAX_CHARACTERS, MAX_DEPTH, excess
from imbal_audit.syntax.parsing.parse import lower_with
from imbal_audit.workspace.workers import Crash, Pool

DEEP = {
    "brackets": lambda n: "a = " + "[" * n + "]" * n,
    "calls": lambda n: "a = " + "f(" * n + ")" * n,
    "methods": lambda n: "a = b" + ".f()" * (n // 2),
    "sums": lambda n: "a = (b" + "\n + b" * (n - 1) + ")",
    "and": lambda n: "a = b" + " and b" * n,
    "minus": lambda n: "a = " + "-" * n + "b",
    "choices": lambda n: "a = " + "b if c else " * n + "d",
    "f-string": lambda n: "a = f'{" + "[" * n + "]" * n + "}'",
    "elif": lambda n: "if a: b = 0\n" + "elif a: b = 1\n" * n,
}
KILLING_HOOK = """
import os
from imbal_audit.syntax.parsing import plain_nodes
parse = plain_nodes.parser()
plain_nodes.parser = lambda: lambda code: os._exit(11) if "fatal" in code else parse(code)
"""


def described(node):
    return type(node), astuple(node)


MODULES = [inspect, libcst._nodes.statement, pytest.MonkeyPatch, plain_nodes]
CODE = {module.__name__: Path(inspect.getfile(module)).read_text(encoding="utf-8") for module in MODULES}
CODE["rare syntax"] = """\
lazy import a
lazy from a import b
type X[T: (a if b else c) = a, *U, **P] = b[a]
class X[T: "#"](a): b = {**a for a in b}
match a:
    case (A.b(c, d=1) | [*e] as f) if g(): f()
    case {"a": None, **r}: a(r)
    case (-1 + 2j, (x)): x()
"""


@pytest.mark.parametrize("name", CODE)
def test_plain_nodes_lower_like_the_real_ones(name):
    lowered, real = (lower_with(parse, [CODE[name]]) for parse in (plain_nodes.parser(), libcst.parse_module))
    assert lowered.program
    assert [*map(described, lowered.program)] == [*map(described, real.program)]


@pytest.mark.parametrize("make", DEEP.values(), ids=DEEP)
def test_deep_code_is_analysed_up_to_the_limit_and_refused_past_it(project, make):
    project.write("deep.py", f"{project.leak}{make(MAX_DEPTH - 10)}\n")
    project.write("deeper.py", f"{project.leak}{make(50_000)}\n")
    project.write("common.py", f"{project.leak}{make(500)}\n")
    common, deep, refused = project.findings()
    assert (common["code"], common["path"]) == ("IMB101", "common.py")
    assert deep["code"] == "IMB101" or (sys.version_info[:2] == (3, 12) and "nested too deeply" in deep["message"])
    assert (refused["code"], refused["path"]) == ("IMB001", "deeper.py")
    assert "3,000" in refused["message"]
    assert project.findings() == [common, deep, refused]


def test_long_flat_code_is_within_the_limits():
    assert excess("a = [" + "-1.5, " * 20_000 + "]\n" + "b = c.d(e)\n" * 5_000 + "# " + "(" * 5_000) is None
    assert excess("if a: pass\nelif b: pass\n" * 5_000) is None
    assert "characters" in excess("#" * (MAX_CHARACTERS + 1))[0]


def test_a_file_that_kills_the_parser_leaves_the_rest_audited(project):
    # The limits keep real code from doing this, so a hook that every process loads stands in for it.
    project.write("hook/sitecustomize.py", KILLING_HOOK)
    project.write("deadly.py", "import sklearn  # fatal\n")
    project.write("train.py", f"import deadly\n{project.leak}")
    run = project.start("--output-format", "json", env={"PYTHONPATH": "hook"})
    died, leak = json.loads(run.communicate()[0])
    assert (died["code"], died["path"], leak["code"]) == ("IMB001", "deadly.py", "IMB101")
    assert "died with status 11" in died["message"]
    assert project.found() == [("IMB101", "train.py")]


def test_new_syntax(project):
    new = "type A[T = int] = list[T]\ndef f[T](a: T): return f'{a['k']}'\ntry: b = t'{a}'\nexcept A, B: pass\n"
    matching = "match a:\n    case [b, *c] | {'k': b}: del b, c[0]\n"
    project.write("train.py", new + matching + project.leak)
    assert [(each["code"], each["line"]) for each in project.findings()] == [("IMB101", 11)]


def test_indentation_is_read_as_python_reads_it():
    indents = [" ", "  ", "\t", " \t", "\t ", "\t\t", "  \t", " \t\t", " " * 8, "\f ", " \f\t"]
    for outer, inner, last in product(indents, repeat=3):
        code = f"if a:\n{outer}if b:\n{inner}f(\n \t'''\n \t''')\n  \t# c\n\t\n{last}g()"
        program, refusals = lower_with(plain_nodes.parser(), [code])
        try:
            expected = ast.parse(code)
        except SyntaxError:
            assert refusals, repr(code)
        else:
            assert not refusals, repr(code)
            assert len(program[0].arms[0][1]) == len(expected.body[0].body), repr(code)


@pytest.mark.parametrize("ending", ["", "print 'a'\n"])
def test_a_space_before_a_tab_changes_no_finding(project, ending):
    def findings(outer, inner):
        body = "".join(f"{inner}{line}\n" for line in (project.code.resample + project.code.split).splitlines())
        project.write("train.py", f"{project.code.head}if a:\n{outer}if b:\n{body}{outer}pass\n{ending}")
        return [(each["code"], each["line"], each["column"]) for each in project.findings()]

    assert findings("\t", " \t\t") == findings(" ", "   ") != []


def test_a_syntax_error_is_placed(project):
    project.write("train.py", "import sklearn\nprint 'a'\n")
    [finding] = project.findings()
    assert (finding["code"], finding["line"]) == ("IMB001", 2)


@pytest.mark.parametrize(
    ("line", "is_old"),
    [("print 'a'", True), ("if a: print b, c", True), ("exec code", True), ("print (a b)", False), ("a = 1 1", False)],
)
def test_python_2_is_named_as_the_cause(project, line, is_old):
    project.write("train.py", f"import sklearn\n{line}\n")
    [finding] = project.findings()
    assert ("Python 2" in finding["message"]) == is_old


def test_the_pool_blames_the_subject_of_a_crash_and_goes_on():
    program = """
import os, time
from imbal_audit.workspace.workers import risking
with risking(name, 0.1):
    {"dies": os._exit, "hangs": time.sleep, "works": abs}[name](60)
"""
    names = ["dies", "hangs", "raises", "works"]
    with closing(Pool()) as pool:
        results = {
            item["name"]: result for item, result in pool.map(exec, program, [{"name": name} for name in names], jobs=2)
        }
    assert results["dies"] == Crash("its process died with status 60", "dies")
    assert results["hangs"] == Crash("it took too long", "hangs")
    assert "KeyError" in results["raises"].reason
    assert results["works"] is None
