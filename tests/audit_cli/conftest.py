import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from imbal_audit.cli import main

IMPORTS = """\
from imblearn.over_sampling import SMOTE
from sklearn.metrics import recall_score
from sklearn.model_selection import train_test_split
"""
RESAMPLE = "X, y = SMOTE().fit_resample(X, y)\n"
SPLIT = """\
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y)
print(recall_score(y_test, model.fit(X_train, y_train).predict(X_test)))
"""
LOAD = 'import pandas as pd; X = pd.read_csv("claims.csv"); y = X.pop("fraud")\n'


class Project:
    """A folder to write files into and to audit. The leak in `leak` is on line 5, and its split on line 6."""

    code = SimpleNamespace(head=IMPORTS + LOAD, resample=RESAMPLE, split=SPLIT)
    leak = IMPORTS + LOAD + RESAMPLE + SPLIT
    honest = IMPORTS + LOAD + SPLIT

    def __init__(self, root, capsys):
        self.root, self._capsys = root, capsys

    def write(self, name, content):
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def configure(self, text):
        self.write("pyproject.toml", f"[tool.imbal-audit]\n{text}\n")

    @staticmethod
    def notebook(*sources, **top):
        cells = [
            {"cell_type": "code", "metadata": {}, "outputs": [], "source": source.splitlines(keepends=True)}
            if isinstance(source, str)
            else source
            for source in sources
        ]
        return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4} | top, indent=1)

    def run(self, *arguments):
        try:
            status = main(list(arguments))
        except SystemExit as stop:
            status = stop.code
        out, err = self._capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    def findings(self, *arguments):
        result = self.run("--output-format", "json", *arguments)
        assert result.status in (0, 1), result.err
        return json.loads(result.out)

    def found(self, *arguments):
        return [(finding["code"], finding["path"]) for finding in self.findings(*arguments)]

    def start(self, *arguments, flags=(), env=None, **streams):
        """The command as a process of its own."""
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        command = [sys.executable, *flags, "-m", "imbal_audit", *arguments]
        return subprocess.Popen(command, env=os.environ | (env or {}), **streams)


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    root = Path(tmp_path, "project").resolve()
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    return Project(root, capsys)
