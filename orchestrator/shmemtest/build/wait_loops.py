"""Finds the loops that can only be waiting: they step no variable and do none of the work.

The model proves most polls by running them. This covers those that it cannot hold back, such as a
host's, or one that an older value of the flag already satisfies.
"""

import re
from collections.abc import Iterator

from shmemtest.build.tokens import Tokens

_STEPS = {"++", "--", "+=", "-=", "*=", "/=", "<<=", ">>="}
_WORK = re.compile(r"aclshmem.*(barrier|_put)|SyncAll")


def _statement_end(tokens: Tokens, start: int) -> int:
    end = tokens.find(start, ";", "{")
    return tokens.partner(end) if tokens.text(end) == "{" else end


def _advances(loop: list[str]) -> bool:
    """Whether the loop steps a variable, as `i++` or `i = next(i)` does."""
    statements = (statement.split() for statement in " ".join(loop).split(";"))
    return bool(_STEPS & set(loop)) or any(
        words[index - 1] in words[index + 1 :]
        for words in statements
        for index, word in enumerate(words)
        if word == "=" and index > 0
    )


def find_wait_loops(tokens: Tokens) -> Iterator[tuple[str, int, int]]:
    ends_of_do = set()
    for index, token in enumerate(tokens.all):
        if token.text == "do":
            its_while = _statement_end(tokens, index + 1) + 1
            ends_of_do.add(its_while)
            last = tokens.partner(its_while + 1)
        elif token.text in ("while", "for") and index not in ends_of_do:
            close = tokens.partner(index + 1)
            if token.text == "for" and ";" not in tokens.texts(index, close):
                continue
            last = _statement_end(tokens, close + 1)
        else:
            continue
        loop = tokens.texts(index, last + 1)
        runs_once = loop[-3:] in (["(", "0", ")"], ["(", "false", ")"])
        if last < len(tokens) and not (runs_once or _advances(loop) or any(map(_WORK.match, loop))):
            yield token.file, token.line, tokens.all[last].line
