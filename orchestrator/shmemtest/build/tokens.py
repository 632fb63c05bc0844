"""The tokens of the user's part of a preprocessed source."""

import os
import re
from dataclasses import dataclass

_MARKER = re.compile(r'^# (\d+) "((?:[^"\\\n]|\\.)*)"([ \d]*)\n', re.MULTILINE)
_TOKEN = re.compile(
    r"""\n | ^\#.* | (?:u8|[uUL])?R"(?P<tag>[^(\s]{0,16})\((?s:.*?)\)(?P=tag)"
    | "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*' | \.?\d[\w.']* | [\w$]+
    | <<< | << | <= | >= | :: | -> | \+\+ | -- | \+= | -= | == | != | \.\.\. | \S""",
    re.VERBOSE | re.MULTILINE | re.ASCII,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


@dataclass(frozen=True)
class Token:
    text: str
    start: int
    file: str
    line: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_word(self) -> bool:
        return self.text.isidentifier()


class Tokens:
    def __init__(self, source: str) -> None:
        self.all: list[Token] = []
        markers = list(_MARKER.finditer(source))
        for marker, following in zip(markers, [*markers[1:], None], strict=True):
            if "3" in marker[3]:  # A system header, as the model's are.
                continue
            file = os.fsdecode(re.sub(r"\\(.)", r"\1", marker[2]).encode("latin-1"))
            line = int(marker[1])
            end = following.start() if following else len(source)
            for match in _TOKEN.finditer(source, marker.end(), end):
                if match[0][0] not in "\n#":
                    self.all.append(Token(match[0], match.start(), file, line))
                line += match[0].count("\n")
        self._partners = self._pair_brackets()

    def _pair_brackets(self) -> dict[int, int]:
        partners, still_open = {}, []
        for index, token in enumerate(self.all):
            if token.text in _CLOSERS:
                still_open.append(index)
            elif still_open and token.text == _CLOSERS[self.all[still_open[-1]].text]:
                opener = still_open.pop()
                partners[opener], partners[index] = index, opener
        return partners

    def __len__(self) -> int:
        return len(self.all)

    def text(self, index: int) -> str:
        return self.all[index].text if 0 <= index < len(self.all) else ""

    def texts(self, start: int, stop: int) -> list[str]:
        return [token.text for token in self.all[start:stop]]

    def partner(self, index: int) -> int:
        """The matching bracket. An unmatched one is its own partner, for the compiler to refuse."""
        return self._partners.get(index, index)

    def find(self, start: int, *wanted: str) -> int:
        """The first of the wanted tokens from `start`, not looking inside brackets."""
        index = start
        while index < len(self.all) and self.text(index) not in wanted:
            index = max(index, self.partner(index)) + 1
        return index

    def closing_angle(self, opener: int) -> int:
        depth, index = 0, opener
        while index < len(self.all):
            depth += {"<": 1, ">": -1}.get(self.text(index), 0)
            if depth == 0:
                break
            index = max(index, self.partner(index)) + 1
        return index

    def opening_angle(self, closer: int) -> int:
        depth, index = 0, closer
        while index > 0:
            depth += {">": 1, "<": -1}.get(self.text(index), 0)
            if depth == 0:
                break
            index = min(index, self.partner(index)) - 1
        return index
