"""What can be told about each file without parsing it."""

import os
import re
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from imbal_audit.cache import Cache, digest, encode

_SETTLED_NANOSECONDS = 2 * 10**9  # a file changed since then may change again within one tick of its clock
_IMPORT = re.compile(r"import\b[ \t]*(\((?:[\w\s,\\]|#.*)*+|(?:[^\n;#\\]|\\\n)*+)")
_FROM = re.compile(r"\bfrom[\s\\]*([. ]*)([\w.]*)[\s\\]*$")
_IMPORTED_NAME = re.compile(r"#.*|\bas\s+\w+|([\w.]+)")
_IMPORTED_BY_NAME = re.compile(r"""import_module\(\s*["']([\w.]+)["']""")
_RUN = re.compile(r'__imbal_run__\("(.*)"\)')
RUN_MARK = "%"


class Survey(NamedTuple):
    stamp: str = ""  # the file's times and size; empty while they cannot be trusted
    digest: str = ""
    size: int = 0  # of its code
    suppresses: bool = False
    learns: bool = True  # it has a word of machine learning, or cannot be shown not to
    # The rest is of no use, and not worked out, while no file of the project learns.
    detailed: bool = True
    saves: bool = False
    holds_rows: bool = False
    links: str = ""  # one on each line: a module with its leading dots, or RUN_MARK and the path after `%run`

    def each_link(self) -> list[str]:
        return self.links.split("\n") if self.links else []


def survey_files(root: Path, paths: Collection[str], own_words: Sequence[str], cache: Cache) -> dict[str, Survey]:
    key = repr(own_words)
    known = {path: Survey(*row) for path, row in cache.get_table("survey", key).items() if path in paths}
    settled = time.time_ns() - _SETTLED_NANOSECONDS
    surveys = {}
    learns = False
    for path in paths:
        stamp = _stamp(f"{root}/{path}", settled) if cache.enabled else ""
        survey = known.get(path)
        if not stamp or not survey or survey.stamp != stamp:
            survey = _survey(root, path, own_words, survey, learns)._replace(stamp=stamp)
        surveys[path] = survey
        learns |= survey.learns
    for path, survey in surveys.items():
        if learns and not survey.detailed:
            surveys[path] = _survey(root, path, own_words, None, detailed=True)._replace(stamp=survey.stamp)
    if cache.enabled and surveys != known:
        cache.put("survey", encode(surveys), key)
    return surveys


def _stamp(file: str, settled: int) -> str:
    try:
        stat = os.stat(file)  # noqa: PTH116
    except OSError:
        return ""
    if max(stat.st_mtime_ns, stat.st_ctime_ns) > settled:
        return ""
    return f"{stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_size} {stat.st_ino}"


def _survey(root: Path, path: str, own_words: Sequence[str], known: Survey | None, detailed: bool) -> Survey:
    try:
        data = (root / path).read_bytes()
    except OSError:
        return Survey()
    content = digest(data)
    if known and known.digest == content:
        return known

    from imbal_audit.libraries import triggers
    from imbal_audit.sources.lexing import STRING_OR_COMMENT
    from imbal_audit.sources.reading import read_source
    from imbal_audit.sources.source import Unreadable

    try:
        text = read_source(path, data).text
    except Unreadable:
        if path.endswith(".ipynb"):
            return Survey(digest=content)
        text = data.replace(b"\0", b"").decode("latin-1")
    code = text.encode(errors="replace")

    def mentions(words: Iterable[bytes]) -> bool:
        return any(word in code for word in words)

    learns = mentions(triggers.TRIGGERS) or mentions(map(str.encode, own_words))
    survey = Survey("", content, len(text), b"imbal:" in code, learns, detailed or learns)
    if not survey.detailed:
        return survey
    links = "\n".join(dict.fromkeys(filter(None, _links(text))))
    holds_rows = mentions(triggers.ROW_WORDS)
    if holds_rows and not learns:  # a library that is only spoken of would draw in all that imports this file
        code = STRING_OR_COMMENT.sub("", text).encode(errors="replace")
        holds_rows = mentions(triggers.ROW_WORDS)
    return survey._replace(saves=mentions(triggers.SAVERS), holds_rows=holds_rows, links=links)


def _links(text: str) -> Iterator[str]:
    """Every module that the text may import. One too many, from a comment or a string, only costs a parse."""
    for match in _IMPORT.finditer(text):
        names = [name for name in _IMPORTED_NAME.findall(match[1]) if name]
        start = match.start()
        before = text[max(start - 300, 0) : start]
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
    yield from (RUN_MARK + target for target in _RUN.findall(text))
