"""Finds the column in the user's line for a place in the line that clang compiled.

The two differ: macros are expanded, comments and spaces are gone, and keywords are respelled.
"""

from bisect import bisect_right
from difflib import SequenceMatcher

from shmemtest.cxx.lexer import LexError, lex
from shmemtest.cxx.tokens import TOKEN

# Matching takes time by the square of the length. A longer line gets no column.
_MAX_TOKENS = 1000


def _tokens(line: str) -> tuple[list[str], list[int]]:
    try:
        code = lex(line).code
    except LexError as error:
        code = lex(line[: error.offset]).code
    found = list(TOKEN.finditer(code))
    # Clang prints a literal's unusual bytes in its own way, so their lengths may differ.
    return [m[0][0] if m[0][0] == '"' else m[0] for m in found], [m.start() for m in found]


def source_column(written: str, compiled: str, caret: int) -> int | None:
    """From 1, in characters. A place inside a macro's expansion gives one in the macro's use."""
    (old, old_starts), (new, new_starts) = _tokens(written), _tokens(compiled)
    index = bisect_right(new_starts, caret) - 1
    if index < 0 or not old or max(len(old), len(new)) > _MAX_TOKENS:
        return None
    for kind, first, last, start, end in SequenceMatcher(None, old, new, False).get_opcodes():
        if start <= index < end and kind == "equal":
            # A missing semicolon is reported just beyond a token.
            return old_starts[first + index - start] + caret - new_starts[index] + 1
        if start <= index < end and first < last:
            return old_starts[first] + 1
    return None
