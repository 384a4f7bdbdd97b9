"""Which files can matter, which must be analysed together, and in which order."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from graphlib import TopologicalSorter

from imbal_audit.workspace.modules import ModuleIndex, module_name
from imbal_audit.workspace.survey import Survey

Unit = tuple[str, ...]  # files that are analysed together
Graph = Mapping[str, Collection[str]]  # for each file, those that are analysed before it or with it


class ImportGraph:
    """Resolving every import of a large project is slow, so only those that name a file in question are."""

    def __init__(self, surveys: Mapping[str, Survey], index: ModuleIndex) -> None:
        self._surveys, self._index = surveys, index
        self._importers: dict[str | None, set[str]] = defaultdict(set)
        self._runners = defaultdict(set)
        self._unresolved = defaultdict(list)
        for path, survey in surveys.items():
            for name in survey.imports:
                self._unresolved[name.rpartition(".")[2]].append((path, name))
            for target in survey.runs:
                self._runners[module_name(target)].add(path)

    def _importers_of(self, path: str) -> set[str]:
        name = module_name(path)
        for last in (name, ""):  # `from . import` names nothing
            for importer, written in self._unresolved.pop(last, ()):
                dotted = written.lstrip(".")
                self._importers[self._index.resolve(importer, dotted, len(written) - len(dotted))].add(importer)
        return self._importers[path].union(self._runners.get(name, ()))

    def _leading_to(self, wanted: Callable[[Survey], bool]) -> set[str]:
        found = {path for path, survey in self._surveys.items() if wanted(survey)}
        waiting = list(found)
        while waiting:
            new = self._importers_of(waiting.pop()) - found
            found |= new
            waiting += new
        return found

    def entries(self, among: Collection[str]) -> dict[str, set[str]]:
        """The files that learn or may save rows, or import one that does, each with its importers."""
        chosen = self._leading_to(lambda survey: survey.learns)
        if chosen and (saving := self._leading_to(lambda survey: survey.saves) - chosen):
            chosen |= saving & self._leading_to(lambda survey: survey.holds_rows)
        chosen.intersection_update(among)
        return {path: self._importers_of(path) & chosen for path in sorted(chosen)}


def waves(graph: Graph) -> Iterator[list[Unit]]:
    """Each cycle of the graph is one unit. The units of a wave depend only on those of earlier waves."""
    units = {unit[0]: unit for unit in _cycles(graph)}
    first = {path: name for name, unit in units.items() for path in unit}
    order = TopologicalSorter(
        {name: {first[earlier] for path in unit for earlier in graph[path]} - {name} for name, unit in units.items()}
    )
    order.prepare()
    while ready := order.get_ready():
        yield [units[name] for name in sorted(ready)]
        order.done(*ready)


def _cycles(graph: Graph) -> Iterator[Unit]:
    """The strongly connected components, by Kosaraju's two searches."""
    reverse: dict[str, list[str]] = {path: [] for path in graph}
    for path, others in graph.items():
        for other in others:
            reverse[other].append(path)
    seen: set[str] = set()
    finished = [path for start in graph for path in depth_first(graph, start, seen)]
    seen = set()
    return filter(None, (tuple(sorted(depth_first(reverse, start, seen))) for start in reversed(finished)))


def depth_first(graph: Graph, start: str, seen: set[str]) -> Iterator[str]:
    """Each file that `start` newly reaches, after all that it reaches itself."""
    trail = [] if start in seen else [(start, iter(graph[start]))]
    seen.add(start)
    while trail:
        for path in trail[-1][1]:
            if path not in seen:
                seen.add(path)
                trail.append((path, iter(graph[path])))
                break
        else:
            yield trail.pop()[0]
