"""Finds the root of a project and lists its files."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from imbal_audit.cache import FOLDER_NAME
from imbal_audit.configuration import Configuration, patterns

_CODE = (".py", ".ipynb")
_SETTINGS = (".yaml", ".yml", ".json", ".toml")
_ROOT_MARKS = ("pyproject.toml", ".git")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_NEVER_ENTERED = {
    *(".git", ".hg", ".svn", ".venv", "venv", "site-packages", "__pypackages__", "node_modules", ".eggs", ".direnv"),
    *(".tox", ".nox", ".pixi", ".ipynb_checkpoints", ".virtual_documents", "__pycache__", "__MACOSX"),
    *(".mypy_cache", ".pytest_cache", ".ruff_cache", FOLDER_NAME),
}


def _is_root(folder: Path) -> bool:
    return any((folder / mark).exists() for mark in _ROOT_MARKS)


def find_root(path: Path) -> Path:
    start = path if path.is_dir() else path.parent
    marked = next(filter(_is_root, (start, *start.parents)), None)
    return marked or (Path.cwd() if path.is_relative_to(Path.cwd()) else start)


def find_repository(root: Path) -> Path:
    """The top of the checkout that holds `root`, or `root` itself."""
    return next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)


class _Filter(NamedTuple):
    folder: str  # absolute, with a final separator
    spec: Any
    final: bool = False  # a deeper `.gitignore` cannot overrule it


def _gitignore(folder: Path, name: str = ".gitignore") -> list[_Filter]:
    try:
        lines = (folder / name).read_text("utf-8-sig", "surrogateescape").splitlines()
    except OSError:
        return []
    valid = []
    for line in lines:
        if line.strip() and not line.startswith("#"):
            with suppress(ValueError):  # git passes over a malformed pattern too
                patterns((line,))
                valid.append(line)
    return [_Filter(os.path.join(folder, ""), patterns(tuple(valid)))] if valid else []  # noqa: PTH118


def _is_filtered(filters: Sequence[_Filter], path: str, is_folder: bool) -> bool:
    ignored = False
    for each in filters:
        matched = each.spec.check_file(path[len(each.folder) :] + "/" * is_folder).include
        if matched and each.final:
            return True
        if matched is not None and not each.final:
            ignored = matched
    return ignored


class Listing:
    """Paths are POSIX and relative to the root."""

    def __init__(self, root: Path, configuration: Configuration, targets: Iterable[Path], force_exclude: bool) -> None:
        self.root = root
        self.code: set[str] = set()
        self.settings: set[str] = set()
        self.closed: dict[str, str] = {}  # folders that could not be listed, and why
        self.inner_roots: set[str] = set()  # projects of their own, which this one may still import
        self._entered: set[str] = set()
        self._configuration = configuration
        self._walk(root, self._filters_above(root))
        wanted = [self._admit(target, force_exclude) for target in targets]
        files = {path for path in wanted if path in self.code}
        folders = tuple(f"{path}/" if path else "" for path in wanted if path in self._entered)
        self.own = {path for path in self.code if not path.startswith(tuple(self.inner_roots))}
        self.passed = {path for path in (*self.own, *self.closed) if path in files or path.startswith(folders)}
        self.passed_roots = [root / inner for inner in sorted(self.inner_roots) if inner.startswith(folders)]

    def _relative(self, path: Path) -> str:
        return "" if path == self.root else path.relative_to(self.root).as_posix()

    def _filters_above(self, folder: Path) -> list[_Filter]:
        """Those that hold inside `folder`, less any that rule out the folder itself: it was asked for."""
        repository = find_repository(self.root)
        above = [parent for parent in reversed(folder.parents) if parent.is_relative_to(repository)]
        filters = [*self._exclusions(), *_gitignore(repository, ".git/info/exclude")]
        filters += [each for parent in above for each in _gitignore(parent)]
        return [
            each
            for each in filters
            if len(each.folder) > len(str(folder)) or not _is_filtered([each], str(folder), True)
        ]

    def _exclusions(self) -> list[_Filter]:
        folder, exclude = self._configuration.folder, self._configuration.exclude
        return [_Filter(os.path.join(folder, ""), patterns(exclude), final=True)] if exclude else []  # noqa: PTH118

    def _admit(self, target: Path, force_exclude: bool) -> str | None:
        """A path that is named is audited even if the walk left it out, unless exclusions are forced."""
        path = self._relative(target)
        is_folder = target.is_dir()
        if force_exclude and target != self._configuration.folder:
            hidden = not _NEVER_ENTERED.isdisjoint(path.split("/"))
            if hidden or _is_filtered(self._exclusions(), str(target), is_folder):
                return None
        if is_folder:
            if path not in self._entered:
                self._walk(target, self._filters_above(target))
        elif target.suffix.lower() in ("", ".pyw", ".pyi", *_CODE):
            self.code.add(path)
        return path

    def _walk(self, top: Path, top_filters: list[_Filter]) -> None:
        waiting = [(str(top), self._relative(top), top_filters, False)]
        while waiting:
            folder, relative, filters, in_inner_root = waiting.pop()
            prefix = f"{relative}/" if relative else ""
            try:
                with os.scandir(folder) as scan:
                    entries = {entry.name: entry for entry in scan}
            except OSError as error:
                self._entered.add(relative)
                self.closed[prefix] = error.strerror or "it cannot be listed"
                continue
            if folder != str(top):
                if any(mark in entries for mark in _ENVIRONMENT_MARKS):
                    continue
                if not in_inner_root and any(mark in entries for mark in _ROOT_MARKS):
                    self.inner_roots.add(prefix)
                    in_inner_root = True
            self._entered.add(relative)
            if ".gitignore" in entries:
                filters = filters + _gitignore(Path(folder))
            for name, entry in entries.items():
                if entry.is_dir(follow_symlinks=False):
                    if name not in _NEVER_ENTERED and not _is_filtered(filters, entry.path, True):
                        waiting.append((entry.path, prefix + name, filters, in_inner_root))
                elif (
                    name.endswith(_CODE + _SETTINGS)
                    and _is_file(entry)
                    and not _is_filtered(filters, entry.path, False)
                ):
                    (self.code if name.endswith(_CODE) else self.settings).add(prefix + name)


def _is_file(entry: "os.DirEntry[str]") -> bool:
    try:
        return entry.is_file() and not entry.name.startswith("._")  # macOS leaves `._name` on foreign disks
    except OSError:  # a link to itself
        return False
