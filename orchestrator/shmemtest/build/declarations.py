"""Finds the declarations of preprocessed C++ that lie outside functions."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""^\#.* | (?:u8|[uUL])?R"(?P<tag>[^(\s]{0,16})\((?s:.*?)\)(?P=tag)"
    | "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*' | \.?\d[\w.']* | [\w$]+
    | << | <= | >=(?!=) | == | != | :: | -> | \.\.\. | \S""",
    re.VERBOSE | re.MULTILINE | re.ASCII,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
# The bracket after one of these is not a list of parameters.
_NOT_FUNCTIONS = {"__attribute__", "alignas", "decltype", "__typeof__", "explicit", "requires"}
_NOT_FUNCTIONS |= {"__attribute", "__declspec", "__decltype", "__typeof", "typeof", "_Alignas"}


class Tokens:
    def __init__(self, source: str, spans: Iterable[tuple[int, int]]) -> None:
        found = [m for span in spans for m in _TOKEN.finditer(source, *span) if m[0][0] != "#"]
        self.texts = [match[0] for match in found]
        self.starts = [match.start() for match in found]
        self._partners: dict[int, int] = {}
        still_open = []
        for index, text in enumerate(self.texts):
            if text in _CLOSERS:
                still_open.append(index)
            elif still_open and text == _CLOSERS[self.texts[still_open[-1]]]:
                self._partners[still_open.pop()] = index

    def text(self, index: int) -> str:
        return self.texts[index] if 0 <= index < len(self.texts) else ""

    def closer(self, index: int) -> int:
        """The matching bracket. Any other token stands for itself."""
        return self._partners.get(index, index)

    def find(self, start: int, *wanted: str) -> int:
        """The first of the wanted tokens from `start`, not looking inside brackets."""
        index = start
        while index < len(self.texts) and self.texts[index] not in wanted:
            index = self.closer(index) + 1
        return index


@dataclass
class Declaration:
    """Its head runs from `start` up to `end`, which is a semicolon or an opening brace."""

    start: int
    namespace: str
    in_class: bool
    end: int = 0
    # The first token after any `template <...>`.
    specifiers: int = 0
    parameters: int | None = None
    # The colon before a constructor's member initialisers.
    initialisers: int | None = None
    # The equals sign before a variable's value, or before `default` or `delete`.
    equals: int | None = None
    is_class: bool = False


def _is_declarator(tokens: Tokens, opener: int) -> bool:
    """As in `void (*call)(int)` and `int (Type::*member)(int)`."""
    inside = tokens.texts[opener + 1 : tokens.closer(opener)]
    is_pointer = inside[:1] in (["*"], ["&"]) or inside[-3:-1] == ["::", "*"]
    is_followed = tokens.text(tokens.closer(opener) + 1) in ("(", "[")
    return is_pointer and is_followed and tokens.text(opener - 1) not in _NOT_FUNCTIONS


def _continues_constraint(tokens: Tokens, opener: int) -> bool:
    joiner = tokens.text(opener - 2) + tokens.text(opener - 1)
    return joiner in ("&&", "||") and tokens.text(opener - 3) != "operator"


def _read_head(tokens: Tokens, head: Declaration) -> None:
    index, depth, has_bases, is_variable = head.start, 0, False, False
    head.specifiers = index
    while (text := tokens.text(index)) not in (";", "}", ""):
        before = tokens.text(index - 1)
        if text == "{" and (depth == 0 or tokens.text(tokens.closer(index) + 1) not in ",>"):
            if head.initialisers is None or before in (")", "}", "..."):
                break
        elif head.initialisers is not None:
            pass
        elif text == "requires" and before in ("requires", "&", "|"):
            index = tokens.find(index, "{", ";")
        elif text == "operator" and depth == 0:
            index = tokens.find(index + 2, "(", ";") - 1
        elif text == "<" and (before.isidentifier() or before == "]"):
            depth += 1
        elif text == ">":
            depth = max(0, depth - 1)
            if depth == 0 and tokens.text(head.specifiers) == "template":
                head.specifiers = index + 1
        elif depth > 0 or has_bases:
            pass
        elif text == "=":
            head.equals, index = index, tokens.find(index, ";", "}")
            break
        elif text == "," or (text == "(" and not head.parameters and _is_declarator(tokens, index)):
            head.parameters, is_variable = None, True
        elif is_variable or (text == "(" and _continues_constraint(tokens, index)):
            pass
        elif text == "(" and before not in _NOT_FUNCTIONS and head.parameters is None:
            head.parameters, head.is_class = index, False
        elif text in ("struct", "class", "union") and head.parameters is None:
            head.is_class = before != "enum"
        elif text == ":" and head.parameters is not None:
            head.initialisers = index
        elif text == ":":
            has_bases = True
        index = tokens.closer(index) + 1
    head.end = index


def declarations(tokens: Tokens) -> Iterator[Declaration]:
    # A namespace is its name and `::`; a class is None.
    scopes: list[str | None] = []
    index = 0
    while index < len(tokens.texts):
        if tokens.texts[index] in ("public", "protected", "private"):
            index += 2
            continue
        head = Declaration(index, "".join(filter(None, scopes)), scopes[-1:] == [None])
        _read_head(tokens, head)
        words, index = tokens.texts[head.start : head.end], head.end + 1
        if tokens.text(head.end) == "}":
            del scopes[-1:]
        elif tokens.text(head.end) != "{":
            yield head
        elif "namespace" in words[:2]:
            name = words[words.index("namespace") + 1 :]
            name = name[: name.index("__attribute__")] if "__attribute__" in name else name
            scopes.append("".join(name) + "::" * bool(name))
        elif len(words) == 2 and words[0] == "extern":
            scopes.append("")
        else:
            yield head
            if head.is_class:
                scopes.append(None)
            else:
                index = tokens.closer(head.end) + 1
