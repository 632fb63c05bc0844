"""Expands macros far enough to see the names that `##` builds."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from shmemtest.cxx.tokens import TOKEN

MAX_EXPANDED_TOKENS = 100_000
MAX_MACRO_DEPTH = 200

_DEFINITION = re.compile(r"#[ \t]*define[ \t]+(\w+)(?:\(([^()\n]*)\))?(.*)")


class Macro(NamedTuple):
    name: str
    # None without parentheses. The last one takes the rest if the macro is variadic.
    parameters: tuple[str, ...] | None
    is_variadic: bool
    body: tuple[str, ...]

    @property
    def pastes(self) -> bool:
        """`, ## __VA_ARGS__` only drops a comma."""
        pairs = zip(self.body, self.body[1:], strict=False)
        return any(second == "##" and first != "," for first, second in pairs)


class Pasted(str):
    """A token that `##` made."""


class TooLarge(Exception):
    pass


def macros_in(code: str) -> Iterator[Macro]:
    for name, listed, body in (match.groups() for match in _DEFINITION.finditer(code)):
        names = [part.strip(" \t.") or "__VA_ARGS__" for part in (listed or "").split(",")]
        parameters = None if listed is None else tuple(names if listed.strip() else ())
        yield Macro(name, parameters, "..." in (listed or ""), tuple(TOKEN.findall(body)))


def _arguments(words: Sequence[str], opener: int) -> tuple[list[list[str]], int]:
    """The arguments, and the index beyond them. Only parentheses protect a comma."""
    arguments: list[list[str]] = [[]]
    depth = 0
    for index in range(opener + 1, len(words)):
        word = words[index]
        if depth == 0 and word == ")":
            return arguments, index + 1
        depth += (word == "(") - (word == ")")
        if depth == 0 and word == ",":
            arguments.append([])
        else:
            arguments[-1].append(word)
    return arguments, len(words)


class Expansion:
    """One use of a macro. Raises `TooLarge` past the limits."""

    def __init__(self, find: Callable[[str], Macro | None]) -> None:
        self._find = find
        self._budget = MAX_EXPANDED_TOKENS

    def expand(self, words: Sequence[str], active: tuple[str, ...] = ()) -> list[str]:
        self._budget -= len(words)
        if self._budget < 0 or len(active) > MAX_MACRO_DEPTH:
            raise TooLarge
        result: list[str] = []
        index = 0
        while index < len(words):
            word, index = words[index], index + 1
            # The name may be the last token of the expansion before this parenthesis.
            name = result[-1] if word == "(" and result else word
            macro = None if name in active else self._find(name)
            if macro and macro.parameters is None and word != "(":
                result += self.expand(self._substituted(macro, [], active), (*active, name))
            elif macro and macro.parameters is not None and word == "(":
                arguments, index = _arguments(words, index - 1)
                body = self._substituted(macro, arguments, active)
                result[-1:] = self.expand(body, (*active, name))
            else:
                result.append(word)
        return result

    def _substituted(
        self, macro: Macro, arguments: list[list[str]], active: tuple[str, ...]
    ) -> list[str]:
        names = macro.parameters or ()
        values = dict(zip(names, [*arguments, *[[]] * len(names)], strict=False))
        if macro.is_variadic:
            values[names[-1]] = [w for a in arguments[len(names) - 1 :] for w in (",", *a)][1:]
        result: list[str] = []
        # How many tokens the left side of a `##` gave.
        given = 0
        padded = ("", *macro.body, "")
        for before, word, after in zip(padded, macro.body, padded[2:], strict=False):
            if word in ("#", "##"):
                continue
            tokens = ['""'] if before == "#" else values.get(word, [word])
            if word in values and not {before, after} & {"##"} and before != "#":
                # The empty name counts towards the depth.
                tokens = self.expand(tokens, (*active, ""))
            if before == "##" and given and tokens and result[-1] != ",":
                tokens = [Pasted(result.pop() + tokens[0]), *tokens[1:]]
            given = len(tokens) or (given if before == "##" else 0)
            result += tokens
        return result
