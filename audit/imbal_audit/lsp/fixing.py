"""Works out quick fixes in a process of their own, so that no diagnostic waits for one."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from imbal_audit.audit import Auditor
from imbal_audit.configuration import Options
from imbal_audit.fixes.mending import Draft, Mender
from imbal_audit.fixes.recipes import RECIPES
from imbal_audit.lsp.documents import OpenText, buffers_of, closed, lines_of
from imbal_audit.lsp.session import View
from imbal_audit.report.finding import Finding, Repair, absolute_path
from imbal_audit.workspace.workers import Crash, Pool


class LineEdit(NamedTuple):
    part: OpenText
    start: int
    end: int
    text: str


class QuickFix(NamedTuple):
    repair: Repair
    edits: Sequence[LineEdit]


class Fixer:
    def __init__(self, options: Options) -> None:
        self._options, self._pool = options, Pool()
        self._view: View | None = None
        self._fixes: dict[str, QuickFix | str] = {}

    def fix(self, view: View, finding: Finding) -> QuickFix | str:
        """The repair that a new audit agrees with, or why there is none. An editor asks whenever its cursor moves."""
        if view is not self._view:
            self._view, self._fixes = view, {}
        if finding.fingerprint not in self._fixes and (finding.fix or finding.code in RECIPES):
            [(_, fix)] = self._pool.map(_work_out, self._options, [(view, finding)], jobs=1)
            self._fixes[finding.fingerprint] = "it could not be worked out" if isinstance(fix, Crash) else fix
        return self._fixes.get(finding.fingerprint, "")


_auditors: list[Auditor] = []  # the fixing process keeps one, and with it all that it has read


def _work_out(options: Options, task: tuple[View, Finding]) -> QuickFix | str:
    _auditors[:] = _auditors or [Auditor(options)]
    (view, finding), [auditor] = task, _auditors
    others = {absolute_path(place.path) for place in finding.places} - view.documents.keys()
    scripts = [closed(path) for path in others if path.suffix == ".py" and path.is_file()]
    documents = {**view.documents, **{each.path: each for each in scripts}}
    mender, buffers = Mender(auditor, list(documents), unsafe=True), buffers_of(documents)
    draft = Draft(buffers, auditor.audit(list(documents), buffers=buffers) if scripts else view.report)
    if not (mended := mender.mend_one(draft, finding)):
        return mender.reason(finding)
    files = dict(mended[1].buffers.items() - buffers.items())
    if not view.half_typed.keys().isdisjoint(files):
        return "the code does not parse yet"
    texts = (zip(documents[path].parts, documents[path].texts_in(data), strict=True) for path, data in files.items())
    return QuickFix(mended[0], [edit for pairs in texts for part, text in pairs for edit in _edits(part, text)])


def _edits(part: OpenText, text: str) -> Iterator[LineEdit]:
    """Line by line, so that the editor keeps its cursor and folds in the rest."""
    old, new = lines_of(part.text), lines_of(text)
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            yield LineEdit(part, start, end, "".join(new[new_start:new_end]))
