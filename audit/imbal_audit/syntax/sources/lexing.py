"""What can be told about code without parsing it, and so also about code that does not parse."""

import re
from collections.abc import Iterator

_STRING = "|".join(
    [rf"{q * 3}(?:[^{q}\\]++|\\[\s\S]|{q}(?!{q}{q}))*+(?:{q * 3})?" for q in "'\""]
    + [rf"{q}(?:[^{q}\\\n]++|\\[\s\S])*+{q}?" for q in "'\""]
)
STRING_OR_COMMENT = re.compile(rf"#.*|{_STRING}")
_STRUCTURE = re.compile(rf"#.*|{_STRING}|\\\n|[\n()\[\]{{}}]")
_IMPORT = re.compile(r"import\b[ \t]*(\((?:[\w\s,\\]|#.*)*+|(?:[^\n;#\\]|\\\n)*+)")
_FROM = re.compile(r"\bfrom[\s\\]*([. ]*)([\w.]*)[\s\\]*$")
_IMPORTED_NAME = re.compile(r"#.*|\bas\s+\w+|([\w.]+)")
_IMPORTED_BY_NAME = re.compile(r"""import_module\(\s*["']([\w.]+)["']""")
_RUN = re.compile(r'__imbal_run__\("(.*)"\)')
_RESAMPLING = "smote|adasyn|(?:re|over|under|up|down)_?sampl"
_EVALUATION = (
    rf"(?i)(?:{_RESAMPLING}|test_split|cross_?val|searchcv|confusion|accuracy|recall"
    r"|precision|auc|f1_|_curve|classification_?report|evaluat|\.cv\b|\.score|\.predict)\w{0,40} ?\("
)


def evaluates(text: str) -> bool:
    """Whether code that cannot be analysed, in any language, seems to resample or to evaluate."""
    return bool(re.search(_EVALUATION, text))


def resamples(text: str) -> bool:
    return bool(re.search(rf"(?i)(?:{_RESAMPLING})\w{{0,40}} ?\(", text))


def legible(data: bytes) -> str:
    """Enough of a file in an unknown encoding to search it for words."""
    return normalise_line_ends(data.replace(b"\0", b"").decode(errors="replace"))


def imported_names(text: str) -> Iterator[str]:
    """Every module that the text may import. One too many, from a comment or a string, only costs a parse."""
    for match in _IMPORT.finditer(text):
        names = [name for name in _IMPORTED_NAME.findall(match[1]) if name]
        before = text[max(match.start() - 300, 0) : match.start()]
        line_start = before.replace("\\\n", "  ").rfind("\n") + 1
        if source := _FROM.search(before, line_start):
            module = source[1].replace(" ", "") + source[2]
            yield module
            yield from (f"{module}.{name}" if source[2] else module + name for name in names)
        else:
            for name in names:
                while name:
                    yield name
                    name = name.rpartition(".")[0]
    yield from _IMPORTED_BY_NAME.findall(text)


def run_paths(text: str) -> list[str]:
    return [path.replace("\\\\", "/") for path in _RUN.findall(text)]


def comments(code: str) -> Iterator[re.Match[str]]:
    return (match for match in STRING_OR_COMMENT.finditer(code) if match[0][0] == "#")


def statement_end(code: str, start: int) -> int:
    """The offset of the line break that ends the logical line which begins at `start`."""
    depth = 0
    for match in _STRUCTURE.finditer(code, start):
        token = match[0]
        if token == "\n" and depth <= 0:
            return match.start()
        depth += (token in "([{") - (token in ")]}")
    return len(code)


def normalise_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
