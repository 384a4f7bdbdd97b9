"""Reruns every benchmark, each in its own process: python -m benchmarks [CLONES]

CLONES holds the repositories that `labels/` names. Without it, the two benchmarks on public code are left out.
"""

import subprocess
import sys
from pathlib import Path

ON_PUBLIC_CODE = {"audit_accuracy", "audit_speed"}


def main() -> int:
    clones, failed = sys.argv[1:2], []
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
        if "\ndef main(" in path.read_text(encoding="utf-8") and (clones or path.stem not in ON_PUBLIC_CODE):
            print(f"\n## {path.stem}", flush=True)
            arguments = clones if path.stem == "audit_accuracy" else []
            if subprocess.run([sys.executable, "-m", f"benchmarks.{path.stem}", *arguments]).returncode:
                failed.append(path.stem)
    if failed:
        print(f"failed: {', '.join(failed)}", file=sys.stderr)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
