"""The manual's examples run, its links lead somewhere, and its generated page is current."""

import re
from pathlib import Path

import pytest

from docs import make_rules

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=name_of)
def test_examples_run(page, pytester):
    """A page's blocks make one test module. Its first run may store the baselines that the second checks."""
    source = "\n\n".join([*blocks(page, "python"), "def test_page_was_run():\n    pass\n"])
    pytester.makepyfile(test_page=source)
    for flags in [["--imbalance-update"]] * ("metric_baseline" in source) + [[]]:
        assert pytester.runpytest_subprocess("-p", "no:cacheprovider", *flags).ret == 0


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert not [name_of(page) for page in PAGES[1:] if f"({name_of(page)})" not in readme]


def test_rule_reference_is_current():
    assert make_rules.PAGE.read_text(encoding="utf-8") == make_rules.page(), "run: python docs/make_rules.py"
