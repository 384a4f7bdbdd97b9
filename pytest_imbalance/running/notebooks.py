"""Runs a notebook's cells from top to bottom in IPython, so that its magics work. The file is never written."""

import os
import sys
from pathlib import Path
from typing import Any

import nbformat


def read_cells(path: Path) -> dict[int, Any]:
    """The code cells by their number among all cells, as the auditor counts them."""
    try:
        notebook = nbformat.convert(nbformat.reader.reads(path.read_text("utf-8-sig")), 4)
        cells = {number: cell for number, cell in enumerate(notebook.cells, 1) if cell.cell_type == "code"}
    except (OSError, ValueError, AttributeError, KeyError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} is not a notebook that can be read: {error}") from None
    metadata = notebook.get("metadata", {})
    language = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name", "python")
    if not language.lower().startswith("python"):
        raise ValueError(f"{path} is a notebook in {language}, not in Python")
    return cells


def run_cells(path: Path) -> None:
    """As in Jupyter, the notebook's folder is the working one. The first error that no tag expects ends the run."""
    from IPython.core.compilerop import CachingCompiler
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    class Compiler(CachingCompiler):  # type: ignore[misc]
        def get_code_name(self, *code: Any) -> str:
            return f"{path}:cell {number}"

    class Shell(InteractiveShell):  # type: ignore[misc]
        def enable_gui(self, gui: str | None = None) -> None:
            """`%matplotlib` asks for an event loop, and there is no window."""

        def showtraceback(self, *arguments: Any, **options: Any) -> None:
            if not isinstance(sys.exception(), SystemExit):
                super().showtraceback(*arguments, **options)

    number, cells = 0, read_cells(path)
    os.environ.setdefault("MPLBACKEND", "agg")
    os.chdir(path.parent)
    sys.path[0] = str(path.parent)
    colors = "neutral" if sys.stdout.isatty() else "nocolor"
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}), compiler_class=Compiler, colors=colors)
    for number in cells:
        result = shell.run_cell("".join(cells[number].get("source", "")), store_history=True)
        if isinstance(result.error_in_exec, SystemExit):
            raise result.error_in_exec
        if not result.success and "raises-exception" not in cells[number].get("metadata", {}).get("tags", ()):
            sys.exit(1)


if __name__ == "__main__":
    del sys.argv[0]
    run_cells(Path(sys.argv[0]).absolute())
