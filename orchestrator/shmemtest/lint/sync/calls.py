"""Calls of free functions, told apart from their declarations and from methods of that name."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from shmemtest.cxx.lexer import find_words, text_before
from shmemtest.lint.source import Source

MAX_CALL_CHARACTERS = 4096

_OPENING = re.compile(r"\s*(?:<(?P<template>[^;{}]{0,400}?)>\s{0,400})?\(")
_PUNCTUATION = re.compile(r"[()\[\]{},;]")
_CONDITIONAL = re.compile(
    r"#[ \t]*(?:(?P<endif>endif)|ifndef[ \t]+(?P<guard>\w+)\s+#[ \t]*define[ \t]+(?P=guard)\b|if)"
)


class Call(NamedTuple):
    name: str
    offset: int
    template_arguments: list[str]
    arguments: list[str]


def _role(code: str, offset: int) -> Literal["call", "method", "declaration"]:
    before = text_before(code, offset)
    if (stripped := before.rstrip()).endswith("::"):
        before = stripped[:-2].removesuffix("AscendC").removesuffix("::")
        if before[-1:].isalnum() or before.endswith((">", "_")):
            return "method"
    stripped = before.rstrip()
    if stripped.endswith((".", "->", " template", ">template", ".template")):
        return "method"
    last_line = stripped.rpartition("\n")[2].split()
    if last_line and last_line[0].startswith("#"):
        on_next_line = "\n" in before[len(stripped) :]
        if on_next_line or len(last_line) == 2:
            return "call"
    follows_type = stripped[-1:].isalnum() or stripped.endswith(("_", "*"))
    is_statement = stripped.endswith(("return", "else", "do", "ASCEND_IS_AIC", "ASCEND_IS_AIV"))
    return "declaration" if follows_type and not is_statement else "call"


def _arguments(code: str, start: int) -> list[str]:
    arguments, depth = [], 0
    for mark in _PUNCTUATION.finditer(code, start, start + MAX_CALL_CHARACTERS):
        if depth == 0 and mark[0] in ",);":
            arguments.append(code[start : mark.start()].strip())
            start = mark.end()
            if mark[0] != ",":
                break
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
    return arguments


def calls(source: Source, names: re.Pattern[str]) -> Iterator[Call]:
    code = source.code
    for match in find_words(names, code):
        opening = _OPENING.match(code, match.end())
        if opening and _role(code, match.start()) == "call":
            template = [part.strip() for part in (opening["template"] or "").split(",")]
            yield Call(match[0], match.start(), template, _arguments(code, opening.end()))


def declared_names(source: Source, names: re.Pattern[str]) -> set[str]:
    """Which of these functions or types the file declares itself, as a copy of the SDK does."""
    code = source.code
    return {
        match[0]
        for match in find_words(names, code)
        if text_before(code, match.start()).rstrip().endswith(("struct", "class", "define"))
        or (_OPENING.match(code, match.end()) and _role(code, match.start()) == "declaration")
    }


def conditional_test(source: Source) -> Callable[[int], bool]:
    """A test of whether an offset lies under an #if, other than an include guard."""
    offsets, depths = [0], [0]
    steps: list[int] = []
    for match in _CONDITIONAL.finditer(source.code):
        if match["endif"]:
            step = -steps.pop() if steps else 0
        else:
            steps.append(step := 0 if match["guard"] else 1)
        offsets.append(match.start())
        depths.append(depths[-1] + step)
    return lambda offset: depths[bisect_right(offsets, offset) - 1] > 0
