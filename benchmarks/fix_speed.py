"""How long mending takes, through the command and as a quick fix: python -m benchmarks.fix_speed"""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks.leaky_scripts import HEAD
from benchmarks.timing import print_table

COMMAND = (sys.executable, "-P", "-m", "imbal_audit")
LEAK = """\
df = pd.read_csv("claims{0}.csv")
X, y = df.drop(columns="fraud"), df["fraud"]
X_res, y_res = SMOTE(random_state={0}).fit_resample(X, y)
X_train, X_test, y_train, y_test = train_test_split(X_res, y_res)
model = LogisticRegression().fit(X_train, y_train)
print(f1_score(y_test, model.predict(X_test)))
"""
OTHER = 'mean{0} = df["v{0}"].mean()\nprint("mean", mean{0}, df["v{0}"].describe())\n'
LEAK_LINE = HEAD.count("\n") + 2


def projects(scale: int) -> dict[str, dict[str, str]]:
    others = [OTHER.format(number) for number in range(150 * scale)]
    cells = [{"cell_type": "code", "source": each} for each in (HEAD + LEAK.format(0), *others[: 50 * scale])]
    return {
        f"one leak in {300 * scale:,} lines": {"a.py": HEAD + LEAK.format(0) + "".join(others)},
        f"one leak in {50 * scale} cells": {"a.ipynb": json.dumps({"cells": cells})},
        f"{5 * scale} leaks in one script": {"a.py": HEAD + "".join(map(LEAK.format, range(5 * scale)))},
        f"{10 * scale} scripts with a leak": {f"{n or 'a'}.py": HEAD + LEAK.format(n) for n in range(10 * scale)},
    }


def command_seconds(folder: Path, *options: str) -> float:
    began = time.perf_counter()
    subprocess.run([*COMMAND, "--no-cache", *options], cwd=folder, capture_output=True, check=False)
    return time.perf_counter() - began


async def editor_seconds(script: Path) -> tuple[float, float, float]:
    """Until an edit shows, until one shows while a quick fix is worked out, and until the first quick fix comes."""
    client, shown, uri = LanguageClient("benchmark", "1"), asyncio.Event(), script.as_uri()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda _: shown.set())
    await client.start_io(*COMMAND, "--lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities(), root_uri=script.parent.as_uri()))
    client.initialized(types.InitializedParams())
    item = types.TextDocumentItem(uri, "python", 0, script.read_text(encoding="utf-8"))
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    await shown.wait()

    async def edit(version: int) -> float:
        change = types.TextDocumentContentChangeWholeDocument(f"{item.text}edits = {version}\n")
        document, began = types.VersionedTextDocumentIdentifier(version, uri), time.perf_counter()
        shown.clear()
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        await shown.wait()
        return time.perf_counter() - began

    alone, line = await edit(1), types.Range(*[types.Position(LEAK_LINE, 0)] * 2)
    request = types.CodeActionParams(types.TextDocumentIdentifier(uri), line, types.CodeActionContext([]))
    began = time.perf_counter()
    actions = await client.text_document_code_action_async(request)
    seconds = time.perf_counter() - began
    assert "unsafe" in (actions or [])[0].title
    await edit(2)
    asked = asyncio.create_task(client.text_document_code_action_async(request))
    await asyncio.sleep(0.02)
    meanwhile = await edit(3)
    await asked
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return alone, meanwhile, seconds


def main() -> None:
    rows = []
    for name, files in sorted(
        {**projects(1), **projects(10), **projects(30)}.items(), key=lambda each: each[0].split()[-1]
    ):
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Path(scratch).resolve()).joinpath(".git").mkdir()
            for file, text in files.items():
                (folder / file).write_text(text, encoding="utf-8")
            editor = asyncio.run(editor_seconds(folder / "a.py")) if "a.py" in files else ()
            audit, fix = command_seconds(folder), command_seconds(folder, "--fix", "--unsafe-fixes")
            assert not any(b"(X_res, y_res)" in (folder / file).read_bytes() for file in files)
            rows.append((name, audit, fix, fix / audit, *editor))
    headers = ["Project", "Audit", "--fix --unsafe-fixes", "Ratio", "An edit", "During a quick fix", "First quick fix"]
    print_table("Seconds to mend", headers, rows)


if __name__ == "__main__":
    main()
