"""One file under lint, and what a rule reports about it."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from shmemtest.core.languages import MAX_FILE_CHARACTERS, SOURCE_ENDINGS, Language
from shmemtest.cxx.lexer import Lexed, LexError, lex
from shmemtest.cxx.outline import Outline

_BINARY_PROBE = 8000


class ReadError(Exception):
    """The file's text cannot be had. The message says why."""


class BinaryFileError(ReadError):
    pass


def read_text(path: Path, limit: int = MAX_FILE_CHARACTERS) -> str:
    """Rules match only ASCII, so bytes that are not UTF-8, such as GBK, are just replaced."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(_BINARY_PROBE)
            if "\0" in text:
                raise BinaryFileError("it holds NUL bytes; if it is UTF-16, save it as UTF-8")
            while len(text) <= limit and (more := file.read(max(len(text), 1 << 16))):
                text += more
    except OSError as error:
        raise ReadError(str(error.strerror).lower()) from error
    if len(text) > limit:
        raise ReadError(f"it is larger than the limit of {limit >> 20} MiB")
    return text


@dataclass(eq=False)
class Source:
    # As the user would write it, and with links resolved.
    path: str
    real_path: Path
    text: str
    language: Language
    # Set once the file proves to be beyond the lexer or a limit.
    failure: LexError | None = field(default=None, init=False)

    @cached_property
    def lexed(self) -> Lexed:
        try:
            return lex(self.text)
        except LexError as error:
            self.failure = error
            return lex("")

    @property
    def code(self) -> str:
        return self.lexed.code

    @property
    def is_header(self) -> bool:
        return not self.path.lower().endswith(SOURCE_ENDINGS)

    @property
    def included_names(self) -> list[str]:
        return [self.text[start:end] for start, end in self.lexed.includes]

    @cached_property
    def outline(self) -> Outline:
        try:
            outline = Outline([(0, self.code)])
            # Found now, so that nesting past the limit is this file's failure.
            _ = outline.blocks
            return outline
        except LexError as error:
            self.failure = error
            return Outline([])

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text)), len(self.text) + 1]

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line_text(self, line: int) -> str:
        return self.text[self._line_starts[line - 1] : self._line_starts[line] - 1]


class Hit(NamedTuple):
    """A finding before suppressions and the baseline apply."""

    source: Source
    offset: int
    rule: str
    message: str
    fix: str | None = None
