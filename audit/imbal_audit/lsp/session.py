"""Audits the open documents. One that is half-typed counts as it was when it last parsed."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from imbal_audit.audit import Auditor, Report
from imbal_audit.configuration import Options
from imbal_audit.fixes.mending import Draft, Mender
from imbal_audit.lsp.documents import Document, closed
from imbal_audit.report.finding import Finding, Repair, absolute_path


class View(NamedTuple):
    """One audit, and the documents as it saw them."""

    documents: Mapping[Path, Document]
    report: Report
    half_typed: Mapping[Path, Document] = {}  # as they are now
    syntax_errors: Iterable[Finding] = ()  # in those of them that were saved so


class QuickFix(NamedTuple):
    repair: Repair
    files: Sequence[tuple[Document, bytes]]  # each that it changes, and its content then


class Session:
    def __init__(self, options: Options) -> None:
        self._auditor = Auditor(options._replace(force_exclude=True, affected=True))
        self._view = View({}, Report())
        self._fixed: tuple[View, dict[str, QuickFix | str]] = self._view, {}

    def check(self, documents: Mapping[Path, Document]) -> View:
        last = self._view.documents
        broken = {path: now for path, now in documents.items() if path in last and self._is_worse(now, last[path])}
        errors = []
        if saved := {path for path, document in broken.items() if document.is_saved}:
            unparsed = (finding for finding in self._audit(documents).findings if finding.code == "IMB001")
            errors = [finding for finding in unparsed if absolute_path(finding.place.path) in saved]
        documents = {**documents, **{path: last[path] for path in broken}}
        self._view = View(documents, self._audit(documents), broken, errors)
        return self._view

    def _is_worse(self, now: Document, before: Document) -> bool:
        if now.parts == before.parts or not (count := self._auditor.unparsed_cells(now.path, now.data)):
            return False
        return count > self._auditor.unparsed_cells(before.path, before.data)

    def fix(self, view: View, finding: Finding) -> QuickFix | str:
        """The repair that a new audit agrees with, or why there is none. An editor asks whenever its cursor moves."""
        if view is not self._fixed[0]:
            self._fixed = view, {}
        if finding.fingerprint not in self._fixed[1]:
            self._fixed[1][finding.fingerprint] = self._fix(view, finding)
        return self._fixed[1][finding.fingerprint]

    def _fix(self, view: View, finding: Finding) -> QuickFix | str:
        others = {absolute_path(place.path) for place in finding.places} - view.documents.keys()
        scripts = [closed(path) for path in others if path.suffix == ".py" and path.is_file()]
        documents = {**view.documents, **{each.path: each for each in scripts}}
        mender = Mender(self._auditor, list(documents), unsafe=True)
        draft = Draft(_buffers(documents), self._audit(documents) if scripts else view.report)
        if not (mended := mender.mend_one(draft, finding)):
            return mender.reason(finding)
        files = dict(mended[1].buffers.items() - draft.buffers.items())
        if not view.half_typed.keys().isdisjoint(files):
            return "the code does not parse yet"
        return QuickFix(mended[0], [(documents[path], data) for path, data in files.items()])

    def _audit(self, documents: Mapping[Path, Document]) -> Report:
        return self._auditor.audit(list(documents), buffers=_buffers(documents))


def _buffers(documents: Mapping[Path, Document]) -> dict[Path, bytes]:
    return {path: document.data for path, document in documents.items()}
