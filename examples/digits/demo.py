"""Runs a leaky script and its honest twin, then the auditor and the gates on each: python examples/digits/demo.py"""

import subprocess
import sys
from pathlib import Path

GATES = ["-m", "pytest", "-q", "--runxfail", "--tb=short", "-rN", "-p", "no:cacheprovider", "test_digits.py"]

# What each step shows, its arguments to Python, and the exit status that it should have.
STEPS = [
    ("What the leaky script claims", ["leaky.py"], 0),
    ("What its honest twin finds", ["honest.py"], 0),
    ("The auditor catches the leak without running the code", ["-m", "imbal_audit", "--no-cache", "leaky.py"], 1),
    ("The auditor passes the honest script", ["-m", "imbal_audit", "--no-cache", "honest.py"], 0),
    ("The gates catch the leak from the rows alone", [*GATES, "-k", "leaky"], 1),
    ("The gates pass the honest model", [*GATES, "-k", "honest"], 0),
]


def main() -> int:
    for number, (title, arguments, expected) in enumerate(STEPS, 1):
        print(f"\n{number}. {title}\n$ python {' '.join(arguments)}", flush=True)
        status = subprocess.run([sys.executable, *arguments], cwd=Path(__file__).parent, check=False).returncode
        if status != expected:
            print(f"\nThat step ended with status {status}, and should have ended with {expected}.")
            return 1
    print("\nThe leaky script was caught twice, and the honest one passed twice.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
