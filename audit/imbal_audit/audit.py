"""One audit, from paths to findings: discover, survey, analyse, then suppress and compare with the baseline."""

import functools
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from imbal_audit.cache import Cache
from imbal_audit.configuration import LEVELS, Configuration, Options, configure
from imbal_audit.errors import UsageError
from imbal_audit.findings.baseline import Baseline
from imbal_audit.findings.finding import Finding, relative_path
from imbal_audit.findings.fingerprints import fingerprinted, merged
from imbal_audit.project.checking import Checker
from imbal_audit.project.discovery import Listing, find_repository, find_root
from imbal_audit.project.grouping import ImportGraph
from imbal_audit.project.survey import survey_files


class Report:
    def __init__(self) -> None:
        self.findings: list[Finding] = []  # with paths relative to the working directory
        self.stories: list[Finding] = []  # the same, before those that are one are merged
        self.baselined: set[str] = set()  # fingerprints
        self.has_baseline = False
        self.files: list[str] = []  # absolute
        self.errors: list[str] = []  # faults of the auditor itself; the files that they name were not checked


def audit(paths: Sequence[Path], options: Options | None = None, progress: bool = False) -> Report:
    """Report each finding that touches one of `paths`. The rest of their projects is read for context."""
    options = options or Options()
    projects: dict[Path, list[Path]] = defaultdict(list)
    for path in paths:
        if not path.is_dir() and not path.is_file():
            raise UsageError(f"no such file or folder: {path}")
        target = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        projects[find_root(target)].append(target)
    report = Report()
    while projects:
        root = min(projects)  # before the projects inside it
        configuration = configure(root, options)
        listing = Listing(root, configuration, projects.pop(root), options.force_exclude)
        for inner in listing.passed_roots:
            projects[inner].append(inner)
        if listing.passed:
            _audit_project(listing, configuration, options, progress, report)
    report.findings = merged(report.stories)
    return report


def _audit_project(
    listing: Listing, configuration: Configuration, options: Options, progress: bool, report: Report
) -> None:
    root, baseline = listing.root, configuration.baseline if options.use_baseline else None
    accepted = Baseline.read(baseline) if baseline else Baseline()
    cache = Cache(root, options.cache)
    own_words = [name.rpartition(".")[2] for names in configuration.vocabulary for name in names]
    surveys = survey_files(root, listing.code, own_words, cache)
    imports = ImportGraph(surveys)
    checker = Checker(listing, surveys, configuration.vocabulary, cache, options.jobs, progress)
    findings = checker.findings(imports.groups(listing.own))
    if listing.closed:
        from imbal_audit.findings.placing import unread_file

        findings += [unread_file(folder, reason) for folder, reason in listing.closed.items()]
    if suppressing := [path for path, survey in surveys.items() if survey.suppresses]:
        from imbal_audit.findings.suppressions import suppress

        findings = suppress(findings, root, suppressing)
        unchecked = {path for group in checker.errors for path in group} | (listing.code - listing.own)
        findings = [each for each in findings if each.code != "IMB002" or each.place.path not in unchecked]

    shown_path = functools.cache(lambda path: relative_path(root / path, Path.cwd()))
    for finding in fingerprinted(findings, root.relative_to(find_repository(root)).as_posix()):
        touches = any(place.path in listing.passed for place in finding.places)
        # A file is not wholly checked while one that it imports cannot be read.
        touches = touches or (finding.code == "IMB001" and bool(imports.importers(finding.place.path) & listing.passed))
        if touches and configuration.is_enabled(finding.code, root / finding.place.path):
            level = configuration.levels.get(finding.code, finding.level)
            finding = finding._replace(level=level, fails=LEVELS.index(level) <= LEVELS.index(configuration.fail_on))
            if accepted.covers(finding):
                report.baselined.add(finding.fingerprint)
            else:
                report.stories.append(finding.with_paths(shown_path))
    report.has_baseline |= configuration.baseline is not None
    report.files += [f"{root}{os.sep}{path}" for path in sorted(listing.passed)]
    for group, reason in checker.errors.items():
        others = f" and {len(group) - 1} more" if len(group) > 1 else ""
        report.errors.append(f"internal error; {shown_path(group[0])}{others} could not be checked:\n{reason.rstrip()}")
