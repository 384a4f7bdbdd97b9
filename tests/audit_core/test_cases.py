from pathlib import Path

import pytest

from tests.audit_core.projects import findings_of, read_cases

CASES = [case for path in sorted(Path(__file__).with_name("cases").glob("*.txt")) for case in read_cases(path)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    findings = findings_of(case.text, tmp_path)
    found = {finding.code for finding in findings} | {f"{finding.code}:{finding.level}" for finding in findings}
    assert (case.wanted - found, case.forbidden & found) == (set(), set()), "(missed, false)"
