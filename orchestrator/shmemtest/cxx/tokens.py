"""Code as a list of tokens, with its brackets paired."""

import re
from collections.abc import Iterable
from typing import NamedTuple

MAX_TEMPLATE_TOKENS = 512

# `>>` stays two tokens, because it may close two templates.
TOKEN = re.compile(r"""\.?\d[\w.']*|[\w$]+|" *"|<<|<=|>=(?!=)|==|!=|::|->|\.\.\.|\#\#|\S""")
_DIRECTIVE = re.compile(r"#[ \t]*(\w*).*")
_OPENERS = {")": "(", "]": "[", "}": "{"}
_BRACKETS = frozenset([*_OPENERS, *_OPENERS.values()])


class _Open(NamedTuple):
    """The innermost open bracket. Linked, so that each branch of an #if can start from one."""

    at: int
    outer: "_Open | None"


class Tokens:
    """Takes pieces of lexed code, each with its offset in the text.

    Directives are left out, but a macro's name, parameters and body stand between the tokens
    `#define` and `#end`, which are paired like brackets.
    """

    def __init__(self, pieces: Iterable[tuple[int, str]]) -> None:
        self.words: list[str] = []
        self.offsets: list[int] = []
        # Each opening bracket with its closer, and the reverse.
        self.partner: dict[int, int] = {}
        self._open: _Open | None = None
        # For each #if that is open: the brackets before it, and its branch's first token.
        self._branches: list[tuple[_Open | None, int]] = []
        for offset, code in pieces:
            copied = 0
            for directive in _DIRECTIVE.finditer(code):
                self._add(offset, code, copied, directive.start())
                self._directive(offset, directive)
                copied = directive.end()
            self._add(offset, code, copied, len(code))

    def _add(self, offset: int, code: str, start: int, end: int) -> None:
        found = list(TOKEN.finditer(code, start, end))
        words = [match[0] for match in found]
        first = len(self.words)
        self.words += words
        self.offsets += [offset + match.start() for match in found]
        for index, word in enumerate(words, first):
            if word not in _BRACKETS:
                continue
            if word not in _OPENERS:
                self._open = _Open(index, self._open)
                continue
            # A macro may hide the end of a parenthesis, but the block around it still ends.
            while word == "}" and self._open and self.words[self._open.at] != "{":
                self._open = self._open.outer
            if self._open and self.words[self._open.at] == _OPENERS[word]:
                self.partner[index], self.partner[self._open.at] = self._open.at, index
                self._open = self._open.outer

    def _directive(self, offset: int, directive: re.Match[str]) -> None:
        name = directive[1]
        if name == "define":
            outside, self._open, first = self._open, None, len(self.words)
            self.words.append("#define")
            self.offsets.append(offset + directive.start())
            self._add(offset, directive.string, directive.end(1), directive.end())
            self._abandon(first)
            self.partner[first] = len(self.words)
            self.words.append("#end")
            self.offsets.append(offset + directive.end())
            self._open = outside
        elif name.startswith("if"):
            self._branches.append((self._open, len(self.words)))
        elif name.startswith("el") and self._branches:
            outside, first = self._branches.pop()
            self._abandon(first)
            self._branches.append((outside, len(self.words)))
            self._open = outside
        elif name == "endif":
            del self._branches[-1:]

    def _abandon(self, first: int) -> None:
        """What a branch or a macro opened and did not close ends with its last token."""
        while self._open and self._open.at >= first:
            self.partner[self._open.at] = len(self.words) - 1
            self._open = self._open.outer

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def closer(self, index: int) -> int:
        """The end of the bracket that opens here. Any other token stands for itself."""
        return max(index, self.partner.get(index, index))

    def find(self, start: int, *wanted: str) -> int:
        """The first of the wanted tokens from `start`, not looking inside brackets."""
        index = start
        while index < len(self.words) and self.words[index] not in wanted:
            index = self.closer(index) + 1
        return index

    def across_template(self, index: int) -> int:
        """From a `<` or `>`, the index just beyond its partner. Otherwise `index` itself."""
        opener = self.word(index)
        if opener not in ("<", ">"):
            return index
        step, depth, at = (1 if opener == "<" else -1), 0, index
        for _ in range(MAX_TEMPLATE_TOKENS):
            word, other = self.word(at), self.partner.get(at, at)
            if word in ("<", ">"):
                depth += 1 if word == opener else -1
                if depth == 0:
                    return at + step
            elif word in ("{", "}") and self.word(max(at, other) + 1) not in (",", ">"):
                break
            elif (other - at) * step > 0:
                at = other
            elif word in ("", ";", "{", "}", "(", ")", "#define", "#end"):
                break
            at += step
        return index

    def arguments(self, opener: int) -> list[range]:
        """The tokens of each argument or parameter in a pair of parentheses."""
        end, parts = self.closer(opener), []
        start = at = opener + 1
        while at < end:
            if self.words[at] == ",":
                parts.append(range(start, at))
                start = at + 1
            beyond = self.across_template(at) if self.words[at] == "<" else at
            at = max(self.closer(at) + 1, beyond)
        return [*parts, range(start, end)] if parts or start < end else []
