"""Finds the loops that wait for a flag.

A small read that races with a small write is a poll inside such a loop, and a bug anywhere else.
The run cannot tell which, since a poll may succeed at its first try; the source can.
"""

import re
from collections.abc import Iterator

from shmemtest.build.tokens import Tokens

_EXITS = {"break", "return", "goto"}
_STEPS = {"++", "--", "+=", "-="}
# A loop that does any of these is doing the kernel's work, not waiting.
_WORK = re.compile(r"aclshmem.*(barrier|_put)|SyncAll")


def _statement_end(tokens: Tokens, start: int) -> int:
    end = tokens.find(start, ";", "{")
    return tokens.partner(end) if tokens.text(end) == "{" else end


def _only_counts(condition: list[str], body: list[str]) -> bool:
    """Whether the loop is a `for` in disguise: its body steps the variable that it tests."""
    if {"(", "["} & set(condition) or condition[:1] == ["*"] or "if" in body:
        return False
    beside_steps = {
        body[index + side]
        for index, text in enumerate(body[:-1])
        if text in _STEPS
        for side in ((-1, 1) if text in ("++", "--") else (-1,))
    }
    return bool(_STEPS & set(condition)) or any(
        w.isidentifier() and w in beside_steps for w in condition
    )


def _waits(condition: list[str], step: list[str], body: list[str]) -> bool:
    if any(_WORK.match(text) for text in body):
        return False
    return bool(_EXITS & set(body)) or not _only_counts(condition, [*body, ";", *step, ";"])


def find_wait_loops(tokens: Tokens) -> Iterator[tuple[str, int, int]]:
    ends_of_do = set()
    step: list[str]
    for index, token in enumerate(tokens.all):
        if token.text == "do":
            body = range(index + 1, _statement_end(tokens, index + 1) + 1)
            ends_of_do.add(body.stop)
            last = tokens.partner(body.stop + 1)
            condition, step = tokens.texts(body.stop + 2, last), []
        elif token.text in ("while", "for") and index not in ends_of_do:
            close = tokens.partner(index + 1)
            last = _statement_end(tokens, close + 1)
            body = range(close + 1, last + 1)
            condition, step = tokens.texts(index + 2, close), []
            if token.text == "for":
                clauses = " ".join(condition).split(";")
                if len(clauses) != 3:
                    continue
                condition, step = clauses[1].split(), clauses[2].split()
                # A counted `for` waits only if something else can end it.
                if step and condition and not _EXITS & set(tokens.texts(body.start, body.stop)):
                    ends_early = "&" in condition or not set(step) & set(condition) - {"(", ")"}
                    if not ends_early:
                        continue
        else:
            continue
        if last < len(tokens) and _waits(condition, step, tokens.texts(body.start, body.stop)):
            yield token.file, token.line, tokens.all[last].line
