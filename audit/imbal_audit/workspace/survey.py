"""What can be told about each file without parsing it."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from imbal_audit.hashing import digest
from imbal_audit.report.finding import Suppression
from imbal_audit.workspace.files import Files


class Survey(NamedTuple):
    stamp: tuple[int, ...] = ()
    digest: str = ""
    size: int = 0  # of its code
    suppressions: Sequence[Suppression] = ()
    scripts: Sequence[str] = ()  # that its cells write or run apart
    learns: bool = True  # it has a word of machine learning, or cannot be shown not to
    # The rest is of no use, and not worked out, while no file of the workspace learns.
    is_detailed: bool = True
    saves: bool = False  # this and the next only decide whether code that does not learn is analysed
    holds_rows: bool = False
    imports: Sequence[str] = ()  # dotted names, with their leading dots
    runs: Sequence[str] = ()  # the paths after `%run`


def survey_files(
    files: Files, paths: Collection[str], own_words: Sequence[str], known: Mapping[str, Survey]
) -> dict[str, Survey]:
    """Those of `paths`, and of the scripts that they hold."""
    surveys: dict[str, Survey] = {}
    learns = False
    waiting, taken = sorted(paths), set(paths)
    for path in waiting:
        stamp, survey = files.stamp(path), known.get(path)
        if not stamp or not survey or survey.stamp != stamp:
            survey = _survey(files, path, own_words, survey, learns)._replace(stamp=stamp)
        surveys[path] = survey
        learns |= survey.learns
        for script in survey.scripts:
            waiting.append(files.embed(path, script, taken))
            taken.add(waiting[-1])
    for path, survey in surveys.items():
        if learns and not survey.is_detailed:
            surveys[path] = _survey(files, path, own_words, None, in_detail=True)._replace(stamp=survey.stamp)
    return surveys


def _survey(files: Files, path: str, own_words: Sequence[str], known: Survey | None, in_detail: bool) -> Survey:
    try:
        data = files.read(path)
    except OSError:
        return Survey()
    content = digest(data)
    if known and known.digest == content:
        return known

    # These load the whole core, for which a run with no changed file has no use.
    from imbal_audit.libraries import installed_names, search_words
    from imbal_audit.report.suppressions import suppressions_in
    from imbal_audit.syntax.sources import lexing
    from imbal_audit.syntax.sources.source import Unreadable

    try:
        source = files.source(path, data)
    except Unreadable:
        text = lexing.legible(data)
        survey = Survey(digest=content, learns=path.lower().endswith(".ipynb"))
    else:
        text = source.text
        comments = suppressions_in(files.holder(path), source)
        skips = any(cell.language and lexing.evaluates(cell.written) for cell in source.cells)
        survey = Survey((), content, len(text), comments, source.scripts, learns=skips)
    words, code = search_words(), text.encode(errors="replace")
    learns = survey.learns or _mentions(code, words.learns) or any(word in text for word in own_words)
    if not (learns or in_detail):
        return survey._replace(is_detailed=False)
    holds_rows = not learns and _mentions(code, words.holds_rows)
    if holds_rows:  # a library that is only spoken of would draw in all that imports this file
        holds_rows = _mentions(lexing.STRING_OR_COMMENT.sub("", text).encode(errors="replace"), words.holds_rows)
    installed = installed_names()
    return survey._replace(
        learns=learns,
        saves=not learns and _mentions(code, words.saves),
        holds_rows=holds_rows,
        imports=sorted({name for name in lexing.imported_names(text) if name.partition(".")[0] not in installed}),
        runs=lexing.run_paths(text),
    )


def _mentions(code: bytes, words: Collection[bytes]) -> bool:
    return any(map(code.__contains__, words))
