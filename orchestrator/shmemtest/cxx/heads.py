"""Reads the head of one declaration outside functions: all that comes before its body."""

from dataclasses import dataclass

from shmemtest.cxx.keywords import Role, keywords
from shmemtest.cxx.tokens import Tokens

# The bracket after one of these is not a list of parameters.
_NOT_FUNCTIONS = keywords(Role.ATTRIBUTE) | {
    *("__attribute__", "__attribute", "__declspec", "alignas", "_Alignas", "explicit", "requires"),
    *("decltype", "__decltype", "__typeof__", "__typeof", "typeof"),
}


@dataclass
class Head:
    """Token indices. It runs from `start` up to `end`, a semicolon or an opening brace."""

    start: int
    # With `::` after each name.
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
    # The word `class`, `struct` or `union`.
    class_key: int | None = None


def _is_declarator(tokens: Tokens, opener: int) -> bool:
    """As in `void (*call)(int)` and `int (Type::*member)(int)`."""
    inside = tokens.words[opener + 1 : tokens.closer(opener)]
    is_pointer = inside[:1] in (["*"], ["&"]) or inside[-3:-1] == ["::", "*"]
    is_followed = tokens.word(tokens.closer(opener) + 1) in ("(", "[")
    return is_pointer and is_followed and tokens.word(opener - 1) not in _NOT_FUNCTIONS


def _continues_constraint(tokens: Tokens, opener: int) -> bool:
    joiner = tokens.word(opener - 2) + tokens.word(opener - 1)
    return joiner in ("&&", "||") and tokens.word(opener - 3) != "operator"


def read_head(tokens: Tokens, head: Head, limit: int) -> None:
    """Fill in a head of which only the start is known, reading no further than `limit`."""
    index, depth, has_bases, is_variable = head.start, 0, False, False
    head.specifiers = index
    while index < limit and (text := tokens.words[index]) not in (";", "}"):
        before = tokens.word(index - 1)
        if text == "{" and (depth == 0 or tokens.word(tokens.closer(index) + 1) not in ",>"):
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
            if depth == 0 and tokens.word(head.specifiers) == "template":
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
            head.parameters, head.class_key = index, None
        elif text == "namespace":
            # What stands before it is a macro without a semicolon.
            head.start, head.parameters = index - (before == "inline"), None
        elif text in ("struct", "class", "union") and head.parameters is None:
            head.class_key = None if before == "enum" else index
        elif text == ":" and head.parameters is not None:
            head.initialisers = index
        elif text == ":":
            has_bases = True
        index = tokens.closer(index) + 1
    head.end = min(index, limit)
