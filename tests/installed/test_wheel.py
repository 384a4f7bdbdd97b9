"""The built wheel works with no extras, outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_example_runs_from_a_wheel(tmp_path):
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, tmp_path / "env"], check=True)
    python = tmp_path / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", python, *tmp_path.glob("*.whl")], check=True)
    example = shutil.copytree(ROOT / "examples" / "digits", tmp_path / "digits")

    demo = subprocess.run([python, "demo.py"], cwd=example, capture_output=True, text=True, encoding="utf-8")
    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert "IMB101" in demo.stdout
    flags = ["--imbalance-report", "report.html", "--imbalance-guard"]
    subprocess.run([python, "-m", "pytest", *flags, "-k", "honest"], cwd=example, check=True)
    assert "assert_minority_recall" in (example / "report.html").read_text(encoding="utf-8")
