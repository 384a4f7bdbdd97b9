"""Mends generated programs that leak on noise, and runs them: python -m benchmarks.audit_fixes [PROGRAMS]"""

import contextlib
import io
import json
import re
import statistics
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.leaky_scripts import program
from imbal_audit.audit import Auditor, Report
from imbal_audit.configuration import Options
from imbal_audit.fixes.mending import Draft, Mender

LEAKS = ("IMB101", "IMB102", "IMB107")
CHANCE = (0.35, 0.65)  # three standard errors of a ROC-AUC with 40 held-out positives


class Trial(NamedTuple):
    style: str
    is_found: bool
    is_mended: bool
    before: float
    after: float
    damage: str  # empty if there is none
    text: str


def trial(seed: int, folder: Path) -> Trial:
    style, name, text = program(seed)
    (folder / ".git").mkdir(exist_ok=True)
    (file := folder / name).write_text(text, encoding="utf-8")
    with Auditor(Options(cache=False, jobs=1)) as auditor:
        report = auditor.audit([file])
        draft = Mender(auditor, [file], unsafe=True).mend(Draft({}, report))
    file.unlink()
    mended = next((data.decode() for data in draft.buffers.values()), text)
    (code, outputs), (new_code, new_outputs) = _read(name, text), _read(name, mended)
    before, codes = _run(code, folder), LEAKS[2:] if style.startswith("selector") else LEAKS[:2]
    result = Trial(style, _leaks(report, codes), not _leaks(draft.report, codes), before["score"], 0, "", new_code)
    try:
        after = _run(new_code, folder)
    except Exception as error:
        return result._replace(damage=repr(error))
    checks = {
        "later code reads another value": before["kept"] == after["kept"],
        "a comment is lost": set(re.findall("#.*", code)) <= set(re.findall("#.*", new_code)),
        "an output changed": outputs == new_outputs,
    }
    return result._replace(after=after["score"], damage=", ".join(what for what, holds in checks.items() if not holds))


def _leaks(report: Report, codes: tuple[str, ...]) -> bool:
    return any(finding.code in codes for finding in report.findings)


def _read(name: str, text: str) -> tuple[str, list[Any]]:
    cells = json.loads(text)["cells"] if name.endswith(".ipynb") else [{"source": text, "outputs": []}]
    return "\n".join("".join(cell["source"]) for cell in cells), [cell["outputs"] for cell in cells]


def _run(code: str, folder: Path) -> dict[str, Any]:
    names: dict[str, Any] = {}
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()), contextlib.chdir(folder):
        exec(code, names)
    return names


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        trials = [trial(seed, Path(folder)) for seed in range(int(sys.argv[1]) if sys.argv[1:] else 200)]
    found = [each for each in trials if each.is_found]
    mended = [each for each in found if each.is_mended]
    wrong = [each for each in trials if each.damage or (each in mended and not CHANCE[0] < each.after < CHANCE[1])]
    print(f"{len(trials)} programs, {len(found)} found to leak, {len(mended)} mended, {len(wrong)} wrong")
    for moment in ("before", "after"):
        scores = [getattr(each, moment) for each in mended]
        print(f"ROC-AUC {moment}: mean {statistics.mean(scores):.3f}, from {min(scores):.2f} to {max(scores):.2f}")
    for each in wrong:
        print(f"{each.style}: {each.damage or each.after}")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
