"""Finds each token's offset while the tree is lowered in source order.

libcst's own position provider costs several times the parse; this costs one `str.find` for each token.
"""


class Cursor:
    def __init__(self, text: str) -> None:
        self._text = text + "\n"
        self.at = 0

    def take(self, token: str) -> int:
        """Move past the next `token` outside a comment, and return where it starts."""
        text, at = self._text, self.at
        start = text.index(token, at)
        # Every string is taken as a token, so a `#` between tokens opens a comment.
        while start > at and "#" in text[at:start]:
            at = text.index("\n", text.index("#", at))
            if at > start:
                start = text.index(token, at)
        self.at = start + len(token)
        return start

    def take_word(self, word: str) -> int:
        """Like `take`, but not inside a keyword: the `i` of `if` is no name."""
        text, before = self._text, self.at
        start = self.take(word)
        while text[self.at].isalpha() or (start > before and text[start - 1].isalpha()):
            start = self.take(word)
        return start

    def separator_before(self, start: int) -> str:
        """What would part a new statement at `start` from the one that is there now."""
        before = self._text[self._text.rfind("\n", 0, start) + 1 : start]
        return "; " if before.strip() else f"\n{before}"

    def take_literally(self, piece: str) -> int:
        """Move past text inside an f-string, where `#` means nothing."""
        self.at = self._text.index(piece, self.at) + len(piece)
        return self.at - len(piece)
