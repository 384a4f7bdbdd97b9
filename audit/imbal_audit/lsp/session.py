"""Audits the open documents. One that is half-typed counts as it was when it last parsed."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from imbal_audit.audit import Auditor, Report
from imbal_audit.configuration import Options
from imbal_audit.lsp.documents import Document, buffers_of
from imbal_audit.report.finding import Finding, absolute_path


class View(NamedTuple):
    """One audit, and the documents as it saw them."""

    documents: Mapping[Path, Document]
    report: Report
    half_typed: Mapping[Path, Document] = {}  # as they are now
    syntax_errors: Iterable[Finding] = ()  # in those of them that were saved so


class Session:
    def __init__(self, options: Options) -> None:
        self._auditor = Auditor(options)
        self._view = View({}, Report())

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

    def _audit(self, documents: Mapping[Path, Document]) -> Report:
        return self._auditor.audit(list(documents), buffers=buffers_of(documents))
