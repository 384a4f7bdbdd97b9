"""Finds the file that an import means, without knowing `sys.path`."""

import posixpath
import sys
from collections import defaultdict
from collections.abc import Iterable

# A project's own `models/xgboost.py` must not stand in for the library of that name.
_INSTALLED = {
    *sys.stdlib_module_names,
    *("catboost", "imblearn", "joblib", "keras", "lightgbm", "matplotlib", "mlflow", "numpy", "optuna", "pandas"),
    *("polars", "scipy", "seaborn", "shap", "sklearn", "tensorflow", "torch", "xgboost", "yaml"),
}


def _shared_depth(one: str, other: str) -> int:
    return len(posixpath.commonprefix([one.split("/"), other.split("/")]))


class ModuleIndex:
    def __init__(self, paths: Iterable[str]) -> None:
        self._files: dict[str, str] = {}  # by path without `.py` or `/__init__.py`
        self._by_last_name: dict[str, list[str]] = defaultdict(list)
        self.folder_names: set[str] = set()
        for path in sorted(paths):
            if path.endswith(".py"):
                stem = posixpath.dirname(path) if posixpath.basename(path) == "__init__.py" else path[:-3]
                self._files[stem] = path
                self._by_last_name[posixpath.basename(stem)].append(stem)
                self.folder_names.update(path.split("/")[:-1])

    def resolve(self, importer: str, dotted: str, level: int) -> str | None:
        """The file of `from <level dots><dotted> import ...` as written in `importer`, or None."""
        if not level and dotted.partition(".")[0] in _INSTALLED:
            return None
        tail = dotted.replace(".", "/")
        folder = posixpath.dirname(importer)
        if level:
            stem = posixpath.normpath(posixpath.join(folder, *[".."] * (level - 1), tail))
            return self._files.get("" if stem == "." else stem)
        if dotted.rpartition(".")[2] not in self._by_last_name:
            return None
        while True:
            for base in (folder, posixpath.join(folder, "src")):
                found = self._files.get(posixpath.join(base, tail))
                if found and found != importer:
                    return found
            if not folder:
                return self._nearest(importer, tail)
            folder = posixpath.dirname(folder)

    def _nearest(self, importer: str, tail: str) -> str | None:
        """What a `sys.path` edit most likely reaches: the one closest file whose path ends so."""
        stems = [stem for stem in self._by_last_name.get(posixpath.basename(tail), ()) if stem.endswith(f"/{tail}")]
        ranked = sorted((_shared_depth(importer, stem), self._files[stem]) for stem in stems)
        if not ranked or ranked[-1][1] == importer or (len(ranked) > 1 and ranked[-1][0] == ranked[-2][0]):
            return None
        return ranked[-1][1]
