"""What the analysis of one group of files gives."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from imbal_audit.findings.finding import Finding


class Outcome(NamedTuple):
    findings: list[Finding]
    written: list[str]
    read: list[str]
    inputs: dict[str, str]  # the digest of each file that was consulted

    @classmethod
    def from_data(cls, data: Sequence[Any]) -> "Outcome":
        return cls([Finding.from_data(finding) for finding in data[0]], *data[1:])
