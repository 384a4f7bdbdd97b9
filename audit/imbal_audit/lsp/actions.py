"""Code actions: a finding's fixes, and its suppression."""

from collections.abc import Iterator, Mapping

from lsprotocol import types

from imbal_audit.lsp.diagnostics import Mark
from imbal_audit.lsp.documents import lines_of
from imbal_audit.lsp.fixing import LineEdit, QuickFix
from imbal_audit.lsp.positions import Positions
from imbal_audit.report.suppressions import SUPPRESSION
from imbal_audit.syntax.sources.lexing import comments


def fixing(mark: Mark, fix: QuickFix, locator: Positions) -> types.CodeAction:
    changes: dict[str, list[types.TextEdit]] = {}
    for edit in fix.edits:
        changes.setdefault(edit.part.uri, []).append(_text_edit(edit, locator))
    title = f"{mark.finding.code}: {fix.repair.title}{'' if fix.repair.safe else ' (unsafe)'}"
    return _action(title, mark, changes, is_preferred=fix.repair.safe)


def refusing(mark: Mark, reason: str) -> types.CodeAction:
    disabled = types.CodeActionDisabled(f"No fix is certain: {reason}.")
    return types.CodeAction(
        f"{mark.finding.code}: fix", types.CodeActionKind.QuickFix, [mark.diagnostic], disabled=disabled
    )


def suppressing(mark: Mark, text: str, locator: Positions) -> Iterator[types.CodeAction]:
    """On the first line of the mark that can take a comment, if there is one."""
    document = locator.document(mark.place)
    if not document or (mark.place.cell and not document.is_notebook):
        return
    code, lines, marked = mark.finding.code, lines_of(text), mark.diagnostic.range
    for number in range(marked.start.line, min(marked.end.line + 1, len(lines))):
        line = lines[number].rstrip("\r\n")
        known = SUPPRESSION.search(line)
        if known and known[1]:
            new = f"{line[: known.end(1)]}, {code}{line[known.end(1) :]}"
        else:
            new = f"{line}  # imbal: ignore[{code}]"
        until_here = "".join(lines[:number]) + new
        if not line.endswith("\\") and any(comment.end() == len(until_here) for comment in comments(until_here)):
            whole = types.Range(types.Position(number, 0), types.Position(number, locator.codec.client_num_units(line)))
            yield _action(f"{code}: suppress with a comment", mark, {mark.uri: [types.TextEdit(whole, new)]})
            return


def _action(
    title: str, mark: Mark, changes: Mapping[str, list[types.TextEdit]], is_preferred: bool = False
) -> types.CodeAction:
    edit = types.WorkspaceEdit(changes=changes)
    return types.CodeAction(title, types.CodeActionKind.QuickFix, [mark.diagnostic], is_preferred, edit=edit)


def _text_edit(edit: LineEdit, locator: Positions) -> types.TextEdit:
    old, first = lines_of(edit.part.text), edit.part.first_line

    def start_of(index: int) -> types.Position:
        if index and not old[index - 1].endswith(("\n", "\r")):  # the end of a text with no final line break
            return types.Position(first + index - 1, locator.codec.client_num_units(old[index - 1]))
        return types.Position(first + index, 0)

    return types.TextEdit(types.Range(start_of(edit.start), start_of(edit.end)), edit.text)
