"""The auditor's precision and recall on labelled public code: python -m benchmarks.audit_accuracy CLONES [--list]

CLONES holds a git directory for each repository of `labels/`, at `owner+name` or `owner+name/repo`. The sources are
exported at the labelled commit and read, never run. `--list` prints every miss and false alarm.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from benchmarks.timing import print_table

GROUPS = {
    "resampling leak": ({"split_leak", "cv_leak", "eval_resampled"}, {"IMB101", "IMB102", "IMB103"}),
    "accuracy only": ({"accuracy_only"}, {"IMB201"}),
    "fit before split": ({"preprocess_leak"}, {"IMB107"}),
    "AUC on labels": ({"auc_on_labels"}, {"IMB203"}),
    "threshold on test": ({"threshold_on_test"}, {"IMB106"}),
    "sklearn pipeline": ({"sklearn_pipeline"}, {"IMB104"}),
}
LABELS = Path(__file__).with_name("labels")
Label = dict[str, Any]


def export(clones: Path, repo: str, commit: str) -> Path:
    target = Path(tempfile.gettempdir(), "imbal-corpus", commit)
    if target.exists():
        return target
    clone = clones / repo.replace("/", "+")
    if not clone.exists():
        sys.exit(f"no clone of {repo} in {clones}")
    git = ["git", "-C", str(clone / "repo" if (clone / "repo").is_dir() else clone)]
    listing = subprocess.check_output(
        [*git, "ls-tree", "-rz", "--full-tree", "--name-only", commit], text=True, errors="replace"
    )
    partial = target.with_suffix(".partial")
    for name in listing.split("\0"):
        if name.endswith((".py", ".ipynb", ".yaml", ".yml")):
            blob = subprocess.run([*git, "show", f"{commit}:{name}"], capture_output=True, check=False)
            if blob.returncode == 0:
                (partial / name).parent.mkdir(parents=True, exist_ok=True)
                (partial / name).write_bytes(blob.stdout)
    return partial.rename(target)


def projects(labels: Path, clones: Path) -> dict[Path, list[Label]]:
    by_folder = defaultdict(list)
    for label in map(json.loads, labels.read_text(encoding="utf-8").splitlines()):
        by_folder[export(clones, label["repo"], label["commit"])].append(label)
    return by_folder


def flags_in(project: Path) -> set[tuple[str, str]]:
    command = [sys.executable, "-P", "-m", "imbal_audit", "--no-cache", "--output-format", "json", "."]
    run = subprocess.run(command, cwd=project, capture_output=True, check=False)
    if run.returncode not in (0, 1):
        sys.exit(f"imbal-audit failed in {project}: {run.stderr.decode(errors='replace')}")
    return {(f["path"], group) for f in json.loads(run.stdout) for group in GROUPS if f["code"] in GROUPS[group][1]}


def outcome(label: Label, siblings: list[Label], flags: set[tuple[str, str]], group: str) -> str | None:
    """A fault that spans files may be reported in any of them."""
    kinds = GROUPS[group][0]
    if kinds & set(label["yes"]):
        return "found" if any((path, group) in flags for path in [label["path"], *label["needs"]]) else "missed"
    if kinds & set(label["unsure"]) or any(label["path"] in s["needs"] and kinds & set(s["yes"]) for s in siblings):
        return None
    return "false" if (label["path"], group) in flags else None


def rates(count: Counter[str]) -> list[str]:
    found = count["found"]
    return [f"{found / total:.2f} ({found}/{total})" for total in (found + count["false"], found + count["missed"])]


def main() -> None:
    rows = []
    for labels in sorted(LABELS.glob("*.jsonl")):
        counts: dict[str, Counter[str]] = {group: Counter() for group in GROUPS}
        for folder, files in projects(labels, Path(sys.argv[1])).items():
            flags = flags_in(folder)
            for label in files:
                for group in GROUPS:
                    result = outcome(label, files, flags, group)
                    counts[group][result or "clean"] += 1
                    if result in ("missed", "false") and "--list" in sys.argv:
                        print(f"{result}: {group}: {label['repo']} {label['path']}")
        rows.append([labels.stem, *rates(sum(counts.values(), Counter())), *rates(counts["resampling leak"])])
    headers = ["Labels", "Precision", "Recall", "Precision, resampling leaks", "Recall, resampling leaks"]
    print_table("The auditor on labelled public code", headers, rows)


if __name__ == "__main__":
    main()
