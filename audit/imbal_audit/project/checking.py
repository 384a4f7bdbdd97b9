"""Gets the findings of a whole project, from the cache where nothing that they depend on has changed."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from imbal_audit.cache import Cache, digest, encode
from imbal_audit.findings.finding import Finding
from imbal_audit.project.discovery import Listing
from imbal_audit.project.grouping import Group, file_groups
from imbal_audit.project.outcome import Outcome
from imbal_audit.project.survey import Survey
from imbal_audit.sources.settings import settings_bytes

if TYPE_CHECKING:
    from imbal_audit.project.dispatch import Dispatcher


class Checker:
    def __init__(
        self,
        listing: Listing,
        surveys: Mapping[str, Survey],
        vocabulary: tuple[tuple[str, ...], ...],
        cache: Cache,
        jobs: int | None,
        progress: bool,
    ) -> None:
        self._listing, self._surveys, self._vocabulary, self._cache = listing, surveys, vocabulary, cache
        self._jobs, self._progress = jobs, progress
        self._dispatcher: Dispatcher | None = None
        # Any new file can change what an import or a path means.
        self._key = digest(repr(vocabulary), *sorted(listing.code), *sorted(listing.settings))
        self._stored = cache.get_table("outcomes", self._key)
        self._stored_inputs = {item for outcome in self._stored.values() for item in outcome[3].items()}
        self._current: dict[str, Outcome] = {}
        self.errors: dict[Group, str] = {}

    def findings(self, groups: Sequence[Group]) -> list[Finding]:
        try:
            outcomes = self._outcomes(groups)
            while linked := self._linked(outcomes):
                for group in (group for part in linked for group in part):
                    del outcomes[group]
                outcomes |= self._outcomes([tuple(sorted(path for group in part for path in group)) for part in linked])
        finally:
            if self._dispatcher:
                self._dispatcher.close()
        if self._dispatcher and self._cache.enabled:
            self._cache.put("outcomes", encode(self._current), self._key)
        return [finding for group in sorted(outcomes) for finding in outcomes[group].findings]

    @staticmethod
    def _linked(outcomes: Mapping[Group, Outcome]) -> list[list[Group]]:
        written = {group: outcome.written for group, outcome in outcomes.items()}
        read = {group: outcome.read for group, outcome in outcomes.items()}
        return [part for part in file_groups(written, read) if len(part) > 1]

    def _digest(self, path: str) -> str:
        return (
            self._surveys[path].digest if path in self._surveys else digest(settings_bytes(self._listing.root / path))
        )

    def _outcomes(self, groups: Sequence[Group]) -> dict[Group, Outcome]:
        outcomes = {}
        for group in groups:
            stored = self._stored.get(digest(*group))
            if stored and all(self._digest(path) == content for path, content in stored[3].items()):
                outcomes[group] = self._current[digest(*group)] = Outcome.from_data(stored)
        if stale := [group for group in groups if group not in outcomes]:
            dispatcher = self._start()
            for group, result in dispatcher.analyse(
                stale, lambda path: (path, self._digest(path)) not in self._stored_inputs
            ):
                if isinstance(result, Outcome):
                    outcomes[group] = result
                    if dispatcher.refused.keys().isdisjoint(result.inputs):  # a killed worker may be bad luck
                        self._current[digest(*group)] = result
                else:
                    self.errors[group] = result.reason
        return outcomes

    def _start(self) -> "Dispatcher":
        if not self._dispatcher:
            from imbal_audit.project.dispatch import Dispatcher
            from imbal_audit.project.tasks import Workspace

            listing = self._listing
            code, settings = frozenset(listing.code), dict.fromkeys(sorted(listing.settings))
            workspace = Workspace(listing.root, code, settings, self._vocabulary, self._cache)
            sizes = {path: survey.size for path, survey in self._surveys.items()}
            self._dispatcher = Dispatcher(workspace, sizes, self._jobs, self._progress)
        return self._dispatcher
