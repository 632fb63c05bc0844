"""Banned names that a macro builds with `##`."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from shmemtest.cxx.lexer import LexError
from shmemtest.cxx.macros import (
    MAX_EXPANDED_TOKENS,
    MAX_MACRO_DEPTH,
    Expansion,
    Macro,
    Pasted,
    TooLarge,
    macros_in,
)
from shmemtest.lint.banned import Ban
from shmemtest.lint.hccl.names import hit_for_name
from shmemtest.lint.operators import Operators
from shmemtest.lint.source import Hit, Source

_WORD = re.compile(r"\w+")
# A macro with more definitions than this, under different #ifs, is tried with the first ones.
_MAX_VARIANTS = 4


class PastedNames:
    def __init__(self, operators: Operators, bans: Callable[[Source], Sequence[Ban]]) -> None:
        self._operators, self._bans = operators, bans
        self._macros_of = cache(lambda source: list(macros_in(source.code)))
        self._in_reach = {
            user
            for source in operators.sources
            if "##" in source.code and any(macro.pastes for macro in self._macros_of(source))
            for user in operators.users_of(source)
        }

    def check(self, source: Source) -> Iterator[Hit]:
        if source not in self._in_reach:
            return
        macros: dict[str, list[Macro]] = defaultdict(list)
        for file in self._operators.visible_from(source):
            for macro in self._macros_of(file):
                macros[macro.name].append(macro)
        pasting = _leading_to_pastes(macros)
        if pasting.isdisjoint(_WORD.findall(source.code)):
            return
        variants = min(_MAX_VARIANTS, max(len(macros[name]) for name in pasting))
        for offset, words in _uses(source, pasting):
            try:
                names = {n: None for v in range(variants) for n in _pasted(words, macros, v)}
            except TooLarge:
                limits = f"{MAX_EXPANDED_TOKENS} tokens or {MAX_MACRO_DEPTH} levels"
                source.failure = LexError(f"this macro expands to more than {limits}", offset)
                return
            for name in names:
                if hit := hit_for_name(source, offset, name):
                    yield hit
                for ban in self._bans(source):
                    if ban.pattern.fullmatch(name):
                        yield ban.hit(source, offset, name)


def _leading_to_pastes(macros: dict[str, list[Macro]]) -> set[str]:
    users: dict[str, set[str]] = defaultdict(set)
    found = []
    for name, definitions in macros.items():
        for macro in definitions:
            found += [name] * macro.pastes
            for word in macros.keys() & macro.body:
                users[word].add(name)
    for name in found:
        found += users.pop(name, ())
    return set(found)


def _uses(source: Source, pasting: set[str]) -> Iterator[tuple[int, list[str]]]:
    """Each use of these macros outside a definition, with its arguments."""
    outline, beyond = source.outline, 0
    for match in _WORD.finditer(source.code):
        if match[0] in pasting:
            index = bisect_left(outline.offsets, match.start())
            is_use = outline.word(index) == match[0] and index >= beyond
            if is_use and not _is_in_macro(source, index):
                beyond = index + 1
                while outline.word(beyond) == "(":
                    beyond = outline.closer(beyond) + 1
                yield match.start(), outline.words[index:beyond]


def _is_in_macro(source: Source, index: int) -> bool:
    return any(block.kind == "macro" for block in source.outline.blocks[index].outwards())


def _pasted(words: list[str], macros: dict[str, list[Macro]], variant: int) -> list[str]:
    def find(name: str) -> Macro | None:
        definitions = macros.get(name)
        return definitions[variant % len(definitions)] if definitions else None

    return [word for word in Expansion(find).expand(words) if isinstance(word, Pasted)]
