"""What the editor has open, kept from its notifications."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote, urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from imbal_audit.audit import located
from imbal_audit.lsp import jupyter
from imbal_audit.lsp.documents import Document, OpenText
from imbal_audit.lsp.positions import edited

_INSTALLED = {"site-packages", "dist-packages", "typeshed", "typeshed-fallback"}


class Editor:
    def __init__(self) -> None:
        self.codec = PositionCodec()
        self.texts: dict[str, str] = {}  # of scripts and of cells
        self.touched: set[str] = set()  # texts that are owed diagnostics, even unchanged ones
        self._is_saved: dict[str, bool] = {}  # for each script and notebook

    def open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._open_text(params.text_document)
        self._is_saved[params.text_document.uri] = True

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        for change in params.content_changes:
            self._change_text(params.text_document.uri, change)
        self._is_saved[params.text_document.uri] = False

    def save(self, params: types.DidSaveTextDocumentParams) -> None:
        self._is_saved[params.text_document.uri] = True

    def close(self, params: types.DidCloseTextDocumentParams) -> None:
        self.texts.pop(params.text_document.uri, None)
        self._is_saved.pop(params.text_document.uri, None)

    def open_notebook(self, params: types.DidOpenNotebookDocumentParams) -> None:
        for cell in params.cell_text_documents:
            self._open_text(cell)
        self._is_saved[params.notebook_document.uri] = True

    def change_notebook(self, params: types.DidChangeNotebookDocumentParams) -> None:
        cells = params.change.cells or types.NotebookDocumentCellChanges()
        if cells.structure:
            for closed in cells.structure.did_close or ():
                self.texts.pop(closed.uri, None)
            for opened in cells.structure.did_open or ():
                self._open_text(opened)
        for content in cells.text_content or ():
            for change in content.changes:
                self._change_text(content.document.uri, change)
        self._is_saved[params.notebook_document.uri] = False

    def save_notebook(self, params: types.DidSaveNotebookDocumentParams) -> None:
        self._is_saved[params.notebook_document.uri] = True

    def close_notebook(self, params: types.DidCloseNotebookDocumentParams) -> None:
        for cell in params.cell_text_documents:
            self.texts.pop(cell.uri, None)
        self._is_saved.pop(params.notebook_document.uri, None)

    def _open_text(self, item: types.TextDocumentItem) -> None:
        self.texts[item.uri] = item.text
        self.touched.add(item.uri)

    def _change_text(self, uri: str, change: types.TextDocumentContentChangeEvent) -> None:
        self.texts[uri] = edited(self.texts.get(uri, ""), change, self.codec)
        self.touched.add(uri)

    def documents(self, notebooks: Mapping[str, types.NotebookDocument]) -> Iterator[Document]:
        """`notebooks` has the order of their cells, by unquoted URI."""
        for uri, is_saved in self._is_saved.items():
            notebook, text = notebooks.get(unquote(uri)), self.texts.get(uri, "")
            path = _path(uri, ".ipynb" if notebook else ".py")
            if not path:
                continue
            if notebook:
                cells = (cell.document for cell in notebook.cells if cell.kind == types.NotebookCellKind.Code)
                yield Document(path, tuple(OpenText(cell, self.texts.get(cell, "")) for cell in cells), True, is_saved)
            elif path.suffix == ".ipynb" and not text.lstrip().startswith("{"):
                yield Document(path, tuple(OpenText(uri, *cell) for cell in jupyter.cells_of(text)), True, is_saved)
            else:
                yield Document(path, (OpenText(uri, text),), False, is_saved)


def _path(uri: str, suffix: str) -> Path | None:
    """None for what is not the user's own work, such as a library's source or an old revision."""
    address = urlsplit(uri)
    if address.scheme == "untitled":
        return Path.cwd() / (Path(unquote(address.path)).stem + suffix)
    path = Path(to_fs_path(uri) or "")
    is_installed = not _INSTALLED.isdisjoint(path.parts) or any((up / "os.py").exists() for up in path.parents)
    return located(jupyter.real_path(path)) if address.scheme == "file" and not is_installed else None
