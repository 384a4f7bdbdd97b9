"""`imbal-audit --lsp`, through a client."""

import asyncio
import sys

import pytest
import pytest_lsp
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types
from pygls.workspace import PositionCodec

from imbal_audit.lsp.documents import lines_of
from imbal_audit.lsp.positions import edited

SWAPPED = "print('😀', recall_score(model.fit(X_train, y_train).predict(X_test), y_test))"


class Editor:
    def __init__(self, client, root):
        self.client, self.root, self.texts = client, root, {}

    def uri(self, name):
        return name if ":" in name else (self.root / name).as_uri()

    async def shown(self, name):
        """The next diagnostics that are published for this file."""
        self.client.diagnostics.pop(self.uri(name), None)
        async with asyncio.timeout(60):
            while self.uri(name) not in self.client.diagnostics:
                await asyncio.sleep(0.005)
        return self.now(name)

    def now(self, name):
        return [(each.code, each.range.start.line + 1) for each in self.client.diagnostics.get(self.uri(name), ())]

    async def type(self, name, text):
        uri = self.uri(name)
        if uri in self.texts:
            change = types.TextDocumentContentChangeWholeDocument(text)
            document = types.VersionedTextDocumentIdentifier(uri=uri, version=2)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        else:
            item = types.TextDocumentItem(uri, "python", 1, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[uri] = text
        return await self.shown(name)

    async def open_notebook(self, name, *sources):
        cells = [f"vscode-notebook-cell:/{name}#{number}" for number in range(len(sources))]
        self.texts |= dict(zip(cells, sources, strict=True))
        code = [types.NotebookCell(types.NotebookCellKind.Code, cell) for cell in cells]
        notebook = types.NotebookDocument(self.uri(name), "jupyter-notebook", 1, code)
        items = [types.TextDocumentItem(cell, "python", 1, self.texts[cell]) for cell in cells]
        self.client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, items))
        await self.shown(cells[-1])
        return cells

    async def actions(self, name, line):
        """For each title, the file's text after the action."""
        uri, at = self.uri(name), types.Position(line - 1, 0)
        request = types.CodeActionParams(
            types.TextDocumentIdentifier(uri), types.Range(at, at), types.CodeActionContext([])
        )
        results = {}
        for action in await self.client.text_document_code_action_async(request):
            text = self.texts[uri]
            for edit in reversed(action.edit.changes[uri]):
                text = edited(text, types.TextDocumentContentChangePartial(edit.range, edit.new_text), PositionCodec())
            results[action.title] = text
        return results


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig([sys.executable, "-m", "imbal_audit", "--lsp"]))
async def client(lsp_client: pytest_lsp.LanguageClient, project):
    capabilities = pytest_lsp.client_capabilities("neovim@v0.9.1")
    capabilities.workspace.did_change_watched_files = None
    await lsp_client.initialize_session(types.InitializeParams(capabilities, root_uri=project.root.as_uri()))
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client, project):
    return Editor(client, project.root)


@pytest.mark.asyncio
async def test_unsaved_text_is_audited_and_told_as_a_story(project, editor):
    project.write("a.py", project.honest)
    assert await editor.type("a.py", project.honest) == []
    assert await editor.type("a.py", project.leak) == [("IMB101", 5)]
    [diagnostic] = editor.client.diagnostics[editor.uri("a.py")]
    assert diagnostic.severity == types.DiagnosticSeverity.Error
    assert [step.location.range.start.line + 1 for step in diagnostic.related_information] == [6]
    document = types.TextDocumentIdentifier(editor.uri("a.py"))
    hover = await editor.client.text_document_hover_async(types.HoverParams(document, types.Position(4, 10)))
    assert "**IMB101 resample-before-split**" in hover.contents.value
    assert await editor.client.text_document_hover_async(types.HoverParams(document, types.Position(0, 0))) is None
    assert await editor.type("untitled:Untitled-1", project.leak) == [("IMB101", 5)]
    editor.client.text_document_did_close(types.DidCloseTextDocumentParams(document))
    assert await editor.shown("a.py") == []


@pytest.mark.asyncio
async def test_an_edit_shows_in_the_other_files_that_it_affects(project, editor):
    project.write("helper.py", "def balance(X, y):\n    return SMOTE().fit_resample(X, y)\n")
    project.write("constants.py", "EARLY = False\n")
    use = "from constants import EARLY\nfrom helper import balance\nif EARLY:\n    X, y = balance(X, y)\n"
    script = project.code.head + use + project.code.split
    project.write("train.py", script)
    await editor.type("constants.py", "EARLY = True\n")
    assert await editor.type("train.py", script) == [("IMB101", 9)]
    assert editor.now("helper.py") == [("IMB101", 2)]
    await editor.type("constants.py", "EARLY = False\n")
    assert await editor.type("train.py", script) == []
    assert ("IMB101", 2) not in editor.now("helper.py")


@pytest.mark.asyncio
async def test_half_typed_code_keeps_the_last_findings_until_it_is_saved(project, editor):
    await editor.type("a.py", project.leak)
    assert await editor.type("a.py", f"if a(\n\n{project.leak}") == [("IMB101", 7)]
    assert await editor.type("a.py", f"{project.leak}def f(") == [("IMB101", 5)]
    editor.client.text_document_did_save(
        types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(editor.uri("a.py")))
    )
    assert await editor.shown("a.py") == [("IMB101", 5), ("IMB001", 8)]
    assert await editor.type("a.py", project.honest) == []


@pytest.mark.asyncio
async def test_settings_and_the_baseline_are_noticed(project, editor):
    project.write("a.py", project.leak)
    project.configure('ignore = ["IMB101"]')
    assert await editor.type("a.py", project.leak) == []
    project.run("--write-baseline", "known.json", "--select", "IMB2")
    project.configure('baseline = "known.json"')
    assert await editor.shown("a.py") == [("IMB101", 5)]
    project.run("--write-baseline", "known.json")
    assert await editor.shown("a.py") == []
    project.configure("selekt = []")
    for _ in range(2):
        await editor.type("a.py", project.leak)
    assert ["selekt" in each.message for each in editor.client.messages] == [True]
    project.configure("")
    assert await editor.shown("a.py") == [("IMB101", 5)]


@pytest.mark.asyncio
async def test_code_actions_fix_and_suppress(project, editor):
    text = f"{project.honest}{SWAPPED}".replace("\n", "\r\n")
    assert await editor.type("a.py", text) == [("IMB207", 7)]
    assert editor.client.diagnostics[editor.uri("a.py")][0].range.start.character == len("print('..', ")
    (fix, fixed), (_, suppressed) = (await editor.actions("a.py", 7)).items()
    assert "unsafe" in fix
    assert fixed.endswith("\r\nprint('😀', recall_score(y_test, model.fit(X_train, y_train).predict(X_test)))")
    assert suppressed == f"{text}  # imbal: ignore[IMB207]"
    assert await editor.type("a.py", suppressed) == []
    assert await editor.actions("a.py", 1) == {}


@pytest.mark.asyncio
async def test_a_quick_fix_also_edits_a_closed_file(project, editor):
    helper = project.write("data.py", f"{project.code.head}def load():\n    return SMOTE().fit_resample(X * 2, y)\n")
    await editor.type("a.py", f"{project.code.head}from data import load\nX, y = load()\n{project.code.split}")
    at = editor.client.diagnostics[editor.uri("a.py")][0].range
    request = types.CodeActionParams(types.TextDocumentIdentifier(editor.uri("a.py")), at, types.CodeActionContext([]))
    fix = (await editor.client.text_document_code_action_async(request))[0]
    assert set(fix.edit.changes) == {helper.as_uri(), editor.uri("a.py")}


ENDLESS_FIX = """
import pathlib, runpy, threading
from imbal_audit.lsp.fixing import Fixer
Fixer.fix = lambda *_: (pathlib.Path("began").touch(), threading.Event().wait())
runpy.run_module("imbal_audit", run_name="__main__")
"""


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig([sys.executable, "-c", ENDLESS_FIX, "--lsp"]))
async def slow_client(lsp_client: pytest_lsp.LanguageClient, project):
    await lsp_client.initialize_session(
        types.InitializeParams(types.ClientCapabilities(), root_uri=project.root.as_uri())
    )
    yield
    await lsp_client.shutdown_session()


@pytest.mark.asyncio
async def test_diagnostics_do_not_wait_for_a_quick_fix(project, slow_client):
    editor = Editor(slow_client, project.root)
    await editor.type("a.py", project.leak)
    asked = asyncio.create_task(editor.actions("a.py", 5))
    while not (asked.done() or (project.root / "began").exists()):
        await asyncio.sleep(0.005)
    assert await editor.type("a.py", project.honest) == []
    assert asked.cancel()


@pytest.mark.asyncio
async def test_a_notebook_is_followed_from_cell_to_cell(project, editor):
    cells = await editor.open_notebook(
        "a.ipynb", project.code.head, f"%%time\n{project.code.resample}", project.code.split
    )
    assert [editor.now(cell) for cell in cells] == [[], [("IMB101", 2)], []]
    assert editor.client.diagnostics[cells[1]][0].related_information[0].location.uri == cells[2]
    typed = types.TextDocumentContentChangePartial(types.Range(types.Position(1, 0), types.Position(1, 0)), "# ")
    content = types.NotebookDocumentCellContentChanges(types.VersionedTextDocumentIdentifier(2, cells[1]), [typed])
    change = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(text_content=[content]))
    notebook = types.VersionedNotebookDocumentIdentifier(2, editor.uri("a.ipynb"))
    editor.client.notebook_document_did_change(types.DidChangeNotebookDocumentParams(notebook, change))
    assert await editor.shown(cells[1]) == []
    cells = await editor.open_notebook("b.ipynb", project.honest, SWAPPED)
    assert "recall_score(y_test, " in next(iter((await editor.actions(cells[1], 1)).values()))


@pytest.mark.asyncio
async def test_jupyterlabs_one_text_is_read_as_the_notebook(project, editor):
    timed = f'get_ipython().run_line_magic("time", " {project.code.resample.strip()}")\n'
    text = "\n\n".join([project.code.head, "broken(\n", timed, project.code.split])
    assert await editor.type(".virtual_documents/a.ipynb", text) == [("IMB001", 7), ("IMB101", 10)]


@pytest.mark.asyncio
async def test_no_text_stops_the_server(editor, project):
    for number, text in enumerate(
        ["[" * 100_000, "a" + " and a" * 50_000, "\0", "'\ud800'", "# coding: x\n", "\f\u2028"]
    ):
        await editor.type(f"a{number}.py", f"import sklearn\n{text}")
    assert await editor.type("last.py", project.leak) == [("IMB101", 5)]
    assert not editor.client.messages


@settings(derandomize=True, deadline=None)
@given(st.text("a😀\n\f\u2028", max_size=8), st.data())
def test_an_edit_lands_where_the_client_counts(text, data):
    def position(offset):
        before = text[:offset].split("\n")
        return types.Position(len(before) - 1, len(before[-1].encode("utf-16-le")) // 2)

    start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    change = types.TextDocumentContentChangePartial(types.Range(position(start), position(end)), "new")
    assert edited(text, change, PositionCodec()) == f"{text[:start]}new{text[end:]}"
    assert "".join(lines_of(text)) == text
