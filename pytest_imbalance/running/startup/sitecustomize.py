"""Python runs this at the start of each process under `python -m pytest_imbalance`, which puts it on PYTHONPATH."""

import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

if __name__ == "sitecustomize":
    sys.path[:] = [entry for entry in sys.path if Path(entry) != Path(__file__).parent]
    if folder := os.environ.get("PYTEST_IMBALANCE_LOGS"):
        try:
            from pytest_imbalance.running.processes import watch_this_process
        except (ImportError, SyntaxError):
            with suppress(OSError):
                reason = f"a subprocess of {sys.executable}, which lacks pytest-imbalance"
                Path(folder, f"{os.getpid()}.unwatched").write_text(reason, "utf-8")
        else:
            watch_this_process(Path(folder))
    # This file hides any that the user or the system has, which must still run.
    ours = sys.modules.pop(__name__)
    with suppress(ModuleNotFoundError):
        import_module(__name__)
    sys.modules.setdefault(__name__, ours)
