"""libcst refuses some mixtures of tabs and spaces that Python accepts, so it is given spaces alone."""

from imbal_audit.syntax.sources.lexing import statement_end

_TAB_SIZE = 8


def indented_by_spaces(code: str) -> str:
    """The same blocks on the same lines, or `code` itself if Python refuses its tabs too.

    Python asks that the blocks be the same whether a tab counts as one column or as eight.
    """
    if "\t" not in code and "\f" not in code:
        return code
    lines, blocks, start = [], [(0, 0)], 0
    while start < len(code):
        line = code[start : (start := statement_end(code, start) + 1)]
        statement = line.lstrip(" \t\f")
        if statement[:1] not in "#\n":
            indent = line.removesuffix(statement).rpartition("\f")[2]
            wide, narrow = len(indent.expandtabs(_TAB_SIZE)), len(indent)
            if wide > blocks[-1][0] and narrow > blocks[-1][1]:
                blocks.append((wide, narrow))
            while wide < blocks[-1][0]:
                blocks.pop()
            if (wide, narrow) != blocks[-1]:
                return code
            line = " " * narrow + statement
        lines.append(line)
    return "".join(lines)
