"""The protocol's messages. Audits and fixes each have a thread, so the server answers whatever a file holds."""

import asyncio
import gc
import os
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from imbal_audit import __version__
from imbal_audit.audit import Report
from imbal_audit.configuration import Options
from imbal_audit.lsp import actions
from imbal_audit.lsp.diagnostics import Mark, explanation, marks
from imbal_audit.lsp.editor import Editor
from imbal_audit.lsp.fixing import Fixer, QuickFix
from imbal_audit.lsp.positions import Positions
from imbal_audit.lsp.session import Session, View
from imbal_audit.report.finding import Finding
from imbal_audit.workspace.discovery import CODE, SETTINGS

_SECONDS_BETWEEN_LOOKS = 1  # at the configuration and the baselines, since not every client watches files
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # an audit's results are many, with few cycles
_WATCHED = f"**/*.{{{','.join(suffix[1:] for suffix in (*CODE, *SETTINGS))}}}"
_NOTEBOOKS = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithCells([types.NotebookCellLanguage("python")])], save=True
)


class Server(LanguageServer):
    def __init__(self, options: Options) -> None:
        super().__init__("imbal-audit", __version__, notebook_document_sync=_NOTEBOOKS)
        options = options._replace(force_exclude=True, affected=True)
        self._session, self._thread = Session(options), ThreadPoolExecutor(1)
        self._fixer, self._fixing_thread = Fixer(options), ThreadPoolExecutor(1)
        self._editor = editor = Editor()
        self._view = View({}, Report())
        self._marks: dict[str, list[Mark]] = {}
        self._complaint, self._has_failed = "", False
        self._is_stale, self._is_current = asyncio.Event(), asyncio.Event()
        self._auditing: asyncio.Task[None] | None = None
        self._status = 1
        notifications: dict[str, Callable[[Any], object]] = {
            types.TEXT_DOCUMENT_DID_OPEN: editor.open,
            types.TEXT_DOCUMENT_DID_CHANGE: editor.change,
            types.TEXT_DOCUMENT_DID_SAVE: editor.save,
            types.TEXT_DOCUMENT_DID_CLOSE: editor.close,
            types.NOTEBOOK_DOCUMENT_DID_OPEN: editor.open_notebook,
            types.NOTEBOOK_DOCUMENT_DID_CHANGE: editor.change_notebook,
            types.NOTEBOOK_DOCUMENT_DID_SAVE: editor.save_notebook,
            types.NOTEBOOK_DOCUMENT_DID_CLOSE: editor.close_notebook,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: lambda _: None,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: lambda _: None,
            types.INITIALIZED: self._begin,
        }
        for method, handler in notifications.items():
            self.feature(method)(partial(self._notified, handler))
        quick_fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix])
        self.feature(types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes)(partial(self._code_actions))
        self.feature(types.TEXT_DOCUMENT_HOVER)(partial(self._hover))
        self.feature(types.SHUTDOWN)(lambda _: setattr(self, "_status", 0))
        self.feature(types.EXIT)(lambda _: self._exit())

    def serve(self) -> NoReturn:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()
        self.start_io()
        self._exit()

    def _exit(self) -> NoReturn:
        os._exit(self._status)  # an orderly exit would wait for the audit in hand; its workers go with this process

    def _begin(self, _: types.InitializedParams) -> None:
        self._editor.codec = self.workspace.position_codec
        with suppress(OSError):
            os.chdir(self.workspace.root_path or ".")  # the root, where no repository or project marks one
        workspace = self.client_capabilities.workspace
        if workspace and workspace.did_change_watched_files and workspace.did_change_watched_files.dynamic_registration:
            watchers = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(_WATCHED)])
            registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watchers)
            self.client_register_capability(types.RegistrationParams([registration]))

    def _notified(self, handler: Callable[[Any], object], params: object) -> None:
        handler(params)
        self._is_current.clear()
        self._is_stale.set()
        self._auditing = self._auditing or asyncio.create_task(self._keep_auditing())

    async def _keep_auditing(self) -> None:
        """Edits that arrive during an audit are taken together by the next.

        A file that an audit first reads is audited once more, since it may have changed before its time was taken.
        """
        settings = self._settings_times()
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_stale.wait(), _SECONDS_BETWEEN_LOOKS)
            earlier, settings = settings, self._settings_times()
            if self._is_stale.is_set() or self._has_failed or settings != earlier:
                self._is_stale.clear()
                await self._audit()
                if not self._is_stale.is_set():
                    self._is_current.set()

    def _settings_times(self) -> dict[Path, int | None]:
        tables = {folder / "pyproject.toml" for path in self._view.documents for folder in path.parents}
        times = dict.fromkeys(tables | self._view.report.baselines)
        for file in times:
            with suppress(OSError):
                times[file] = file.stat().st_ctime_ns
        return times

    async def _audit(self) -> None:
        touched, self._editor.touched = self._editor.touched, set()
        try:
            documents = {each.path: each for each in self._editor.documents(self.workspace.notebook_documents)}
            self._view = await asyncio.wrap_future(self._thread.submit(self._session.check, documents))
            complaint, self._has_failed = "\n".join(self._view.report.errors), False
        except Exception as error:  # most often a mistake in the configuration; the last findings stay
            complaint, self._has_failed = str(error) or repr(error), True
        if complaint and complaint != self._complaint:
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"imbal-audit: {complaint}"))
        self._complaint = complaint
        self._publish(touched)

    @property
    def _quick_fixes(self) -> types.CodeActionClientCapabilities | None:
        """What the client can do with them."""
        texts = self.client_capabilities.text_document
        return texts.code_action if texts else None

    def _locator(self) -> Positions:
        return Positions(self._view.documents, self._editor.texts, self._editor.codec)

    def _publish(self, touched: set[str]) -> None:
        earlier, self._marks = self._marks, defaultdict(list)
        findings = [story.finding for story in self._view.report.stories]
        current = Positions(self._view.half_typed, self._editor.texts, self._editor.codec)
        for mark in (
            *marks(findings, self._locator(), bool(self._quick_fixes)),
            *marks(self._view.syntax_errors, current),
        ):
            self._marks[mark.uri].append(mark)
        for uri in sorted({*earlier, *self._marks, *touched}):
            old, new = ([mark.diagnostic for mark in each.get(uri, ())] for each in (earlier, self._marks))
            if uri in touched or new != old:
                self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, new))

    def _marks_at(self, uri: str, start: types.Position, end: types.Position) -> list[Mark]:
        found = self._marks.get(uri, ())
        return [mark for mark in found if mark.diagnostic.range.start <= end and start <= mark.diagnostic.range.end]

    def _hover(self, params: types.HoverParams) -> types.Hover | None:
        found = self._marks_at(params.text_document.uri, params.position, params.position)
        text = explanation(mark.finding.code for mark in found)
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text)) if found else None

    def _fix(self, view: View, finding: Finding) -> QuickFix | str:
        """Nothing for a request that has waited so long that its text is gone."""
        return self._fixer.fix(view, finding) if view.documents == self._view.documents else ""

    async def _code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        await self._is_current.wait()
        uri, view, locator = params.text_document.uri, self._view, self._locator()
        lines = types.Position(params.range.start.line, 0), types.Position(params.range.end.line, 2**31 - 1)
        offered: list[types.CodeAction] = []
        for mark in () if self._has_failed else self._marks_at(uri, *lines):
            fix = await asyncio.wrap_future(self._fixing_thread.submit(self._fix, view, mark.finding))
            if not isinstance(fix, str):
                offered.append(actions.fixing(mark, fix, locator))
            elif fix and self._quick_fixes and self._quick_fixes.disabled_support:
                offered.append(actions.refusing(mark, fix))
            offered += actions.suppressing(mark, self._editor.texts.get(uri, ""), locator)
        return offered if self._is_current.is_set() and view.documents == self._view.documents else []
