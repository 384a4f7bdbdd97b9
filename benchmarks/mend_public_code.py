"""Counts the resampling leaks that can be mended in public code: python -m benchmarks.mend_public_code FOLDER...

The fixes are made in memory. Nothing is written, and none of the code is run.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from imbal_audit.audit import Auditor
from imbal_audit.configuration import Options
from imbal_audit.fixes.mending import Draft, Mender
from imbal_audit.report.finding import Finding

LEAKS = ("IMB101", "IMB102")


def attempts(folder: Path) -> Iterator[tuple[Finding, Draft | None, Mender]]:
    """Each leak is tried on its own, with all rules on."""
    with Auditor(Options(cache=False, jobs=1)) as auditor:
        draft = Draft({}, auditor.audit([folder]))
        for finding in (each for each in draft.report.findings if each.code in LEAKS):
            mender = Mender(auditor, [folder], unsafe=True)
            mended = mender.mend_one(draft, finding)
            yield finding, mended and mended[1], mender


if __name__ == "__main__":
    counts = Counter((finding.code, bool(after)) for name in sys.argv[1:] for finding, after, _ in attempts(Path(name)))
    for code in LEAKS:
        print(f"{code}: {counts[code, True]} of {counts[code, True] + counts[code, False]} mended")
