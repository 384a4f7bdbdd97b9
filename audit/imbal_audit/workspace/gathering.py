"""From the outcomes of a workspace's units to its stories, as its comments and its configuration have them."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from imbal_audit.configuration import Judgement
from imbal_audit.faults import Level
from imbal_audit.report.finding import Finding, Location, Story
from imbal_audit.report.stories import finished, reconciled
from imbal_audit.workspace.checking import Checker
from imbal_audit.workspace.dependencies import Unit
from imbal_audit.workspace.discovery import Listing
from imbal_audit.workspace.files import Files
from imbal_audit.workspace.results import Outcome
from imbal_audit.workspace.stores import LARGEST_UNIT


def gather(
    outcomes: Mapping[Unit, Outcome], checker: Checker, files: Files, listing: Listing, affected: bool
) -> tuple[list[Story], set[Location]]:
    """The stories, and the places of all unchecked code, even if a setting or a comment hides that."""
    unlinked = {files.holder(reader): files.holder(writer) for reader, writer in checker.unlinked.items()}
    stories = list(reconciled(_told(outcomes, files, listing, affected)))
    stories += [_unlinked(reader, writer) for reader, writer in unlinked.items() if reader in listing.passed]
    gaps = {story.finding.place for story in stories if story.finding.is_gap}
    if listing.closed:
        from imbal_audit.report.unread import unreadable

        stories += [unreadable(*each)._replace(is_wanted=each[0] in listing.passed) for each in listing.closed.items()]
    if suppressions := [each for survey in checker.surveys.values() for each in survey.suppressions]:
        from imbal_audit.report.suppressions import suppress

        unread = {story.finding.place.path for story in stories if story.finding.code == "IMB001"}
        stories = suppress(stories, suppressions, listing.passed.difference(unread, *checker.errors))

    @functools.cache
    def judgement(path: str, code: str, level: Level) -> Judgement | None:
        return listing.configuration(path).judgement(code, level, path, listing.root)

    return list(finished(stories, functools.cache(listing.lasting_name), judgement)), gaps


def _told(outcomes: Mapping[Unit, Outcome], files: Files, listing: Listing, affected: bool) -> Iterator[Story]:
    """All stories in each file that has one from a unit which read a passed file. The rest cannot be wanted."""
    passed = listing.passed | listing.passed_settings
    reconfigured = tuple(each for each in listing.projects if f"{each}pyproject.toml" in passed)
    telling = {unit: outcome for unit, outcome in outcomes.items() if outcome.story_paths}
    dependent = {
        unit
        for unit, outcome in telling.items()
        if unit[0].startswith(reconfigured) or not passed.isdisjoint(map(files.holder, outcome.inputs))
    }
    concerned = {path for unit in dependent for path in telling[unit].story_paths}
    sound = {call for outcome in outcomes.values() for call in outcome.sound}
    for unit, outcome in telling.items():
        is_passed = not passed.isdisjoint(map(files.holder, unit))
        for story in () if concerned.isdisjoint(outcome.story_paths) else outcome.stories():
            if (finding := story.finding).fix and (finding.code, story.span) in sound:  # another caller is right
                story = story._replace(finding=finding._replace(fix=None))
            touches = finding.place.path in passed or any(step.path in passed for step in finding.related)
            # A file is not wholly checked while what it imports is not.
            if touches or (is_passed and finding.is_gap) or (affected and unit in dependent):
                yield story
            elif finding.place.path in concerned:
                yield story._replace(is_wanted=False)


def _unlinked(reader: str, writer: str) -> Story:
    from imbal_audit.report.placing import story_of

    reason = f"no rows in it were resampled, split or learned from, and more than {LARGEST_UNIT} files would be linked"
    place = Location(reader, label="loads plain data")
    story = story_of("IMB003", f"What this loads from {writer} was not followed: {reason}", place, "")
    return story._replace(finding=story.finding._replace(level="note"))


def each_limit_once(findings: Sequence[Finding]) -> list[Finding]:
    """A large package meets one limit in many places, and its reader can do no more about the last than the first."""
    alike: dict[object, list[Finding]] = defaultdict(list)
    for number, finding in enumerate(findings):
        alike[(finding.is_gap and not finding.fails and finding.place.label) or number].append(finding)
    return [
        first._replace(message=f"{first.message}; this limit was met in {len(rest) + 1:,} places") if rest else first
        for first, *rest in alike.values()
    ]
