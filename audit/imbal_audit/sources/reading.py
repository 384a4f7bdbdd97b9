"""From a file's bytes to the text that is parsed."""

from imbal_audit.sources.notebooks import notebook_cells
from imbal_audit.sources.scripts import script_cells
from imbal_audit.sources.source import Source


def read_source(path: str, data: bytes) -> Source:
    """Raises `Unreadable`."""
    return Source(notebook_cells(data) if path.endswith(".ipynb") else script_cells(data))
