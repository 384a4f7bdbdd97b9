"""What can be told about each file without parsing it."""

import os
import re
import time
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from imbal_audit.cache import Cache, digest, encode

_SETTLED_NANOSECONDS = 2 * 10**9  # a file changed since then may change again within one tick of its clock
_IMPORT = re.compile(r"import\b[ \t]*(\((?:[^)#]|#.*)*+|(?:[^\n;#\\]|\\\n)*+)")
_FROM = re.compile(r"\bfrom[\s\\]*([. ]*)([\w.]*)[\s\\]*$")
_IMPORTED_NAME = re.compile(r"#.*|\bas\s+\w+|([\w.]+)")
_IMPORTED_BY_NAME = re.compile(r"""import_module\(\s*["']([\w.]+)["']""")
_RUN = re.compile(r'__imbal_run__\("(.*)"\)')
RUN_MARK = "%"


class Survey(NamedTuple):
    stamp: str  # the file's times and size; empty while they cannot be trusted
    digest: str
    size: int  # of its code
    triggered: bool  # it has a word that a rule needs, or cannot be shown not to
    suppresses: bool
    links: str  # one on each line: a module with its leading dots, or RUN_MARK and the path after `%run`

    def each_link(self) -> list[str]:
        return self.links.split("\n") if self.links else []


def file_digest(file: Path) -> str:
    try:
        return digest(file.read_bytes())
    except OSError:
        return ""


def survey_files(root: Path, paths: Collection[str], own_words: Sequence[str], cache: Cache) -> dict[str, Survey]:
    key = repr(own_words)
    known = cache.get_table("survey", key)
    surveys, stale = {}, {}
    settled = time.time_ns() - _SETTLED_NANOSECONDS
    for path in paths:
        stamp = _stamp(f"{root}/{path}", settled) if cache.enabled else ""
        if stamp and path in known and known[path][0] == stamp:
            surveys[path] = Survey(*known[path])
        else:
            stale[path] = stamp
    if stale:
        from imbal_audit.libraries.triggers import TRIGGERS

        words = [*(word.decode() for word in TRIGGERS), *own_words]
        for path, stamp in stale.items():
            surveys[path] = _survey(root, path, words, known.get(path), cache.enabled)._replace(stamp=stamp)
        if cache.enabled:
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


def _survey(root: Path, path: str, words: Sequence[str], known: Sequence[object] | None, digests: bool) -> Survey:
    from imbal_audit.sources.reading import read_source
    from imbal_audit.sources.source import Unreadable

    try:
        data = (root / path).read_bytes()
    except OSError:
        return Survey("", "", 0, True, False, "")
    content = digest(data) if digests else ""
    if known and known[1] == content:
        return Survey._make(known)
    try:
        text = read_source(path, data).text
    except Unreadable:
        if path.endswith(".ipynb"):
            return Survey("", content, 0, True, False, "")
        text = data.replace(b"\0", b"").decode("latin-1")
    links = "\n".join(dict.fromkeys(_links(text)))
    return Survey("", content, len(text), any(word in text for word in words), "imbal:" in text, links)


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
