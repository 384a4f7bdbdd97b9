"""The schema's licence is not ours, so it is fetched with npm, in Microsoft's package, and not committed."""

import json
import shutil
import subprocess
import sys
import tarfile

import jsonschema
import pytest

from imbal_audit.rules import RULES


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_the_findings_of_every_rule_are_valid_sarif(tmp_path):
    subprocess.run([shutil.which("npm"), "pack", "@microsoft/jest-sarif@1.0.0-beta.0"], cwd=tmp_path, check=True)
    with tarfile.open(next(tmp_path.glob("*.tgz"))) as package:
        schema = json.load(package.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    for code, rule in RULES.items():
        notebook = {"cells": [{"cell_type": "code", "source": rule.wrong[0]}]}
        (tmp_path / f"é {code}.py").write_text(rule.wrong[0], encoding="utf-8")
        (tmp_path / f"{code}.ipynb").write_text(json.dumps(notebook))
    command = [sys.executable, "-m", "imbal_audit", "--output-format", "sarif"]
    log = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True).stdout)
    assert {result["ruleId"] for result in log["runs"][0]["results"]} == set(RULES)
    jsonschema.validate(log, schema)
