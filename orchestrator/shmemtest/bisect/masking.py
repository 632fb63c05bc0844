"""Makes Ascend C read as plain C++, keeping every byte's offset."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from dataclasses import dataclass

from shmemtest.cxx.keywords import KEYWORDS, Role, keywords
from shmemtest.cxx.lexer import blank, lex

# Stands for __VEC_SCOPE__, whose block runs inside the vector unit.
VECTOR_SCOPE = b"if (__vec)"

# The libraries' macros are here because their headers are not read.
_DEVICE_WORDS = keywords(Role.ON_CORE) | {"ACLSHMEM_DEVICE", "CATLASS_DEVICE"}
# The compiler runs a constexpr function, and has no pipes either.
_NO_PIPE_WORDS = keywords(Role.WITHOUT_PIPES) | {"constexpr", "consteval", "CATLASS_HOST_DEVICE"}
_QUALIFIERS = keywords(Role.ADDRESS_SPACE, Role.SPECIFIER)

_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)(.*)", re.MULTILINE)
_CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "else", "endif")
_EXTENSION = re.compile(
    rf"""<<<[^;]*?>>>(?=\s*\() | \[\[\s*\w+\s*::.*?\]\]
    | \b(?:{"|".join(sorted(keywords(Role.ATTRIBUTE)))})\s*\([^()]*\)
    | \b(?:u8|[uUL])?R(?=")  # The lexer has left an ordinary string after it.
    | =\s*\{{\s*\}}(?=\s*[,)])  # A default argument that the grammar lacks.
    """,
    re.VERBOSE,
)
_CORE_TEST = re.compile(r"\b(if\s+)(ASCEND_IS_\w+)")
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Vocabulary:
    """The words, macros among them, that say where a function runs."""

    device: frozenset[str]
    no_pipes: frozenset[str]


@dataclass(frozen=True)
class Masked:
    code: bytes
    # The offsets of the vocabulary's words.
    device: list[int]
    no_pipes: list[int]


def _code(source: bytes) -> str:
    """One character a byte, in whatever encoding, with no comment and no literal's text."""
    text = source.removeprefix(BOM_UTF8).decode("latin-1").rjust(len(source))
    # The lexer blanks a character literal, but the grammar needs a value there.
    lexed = lex(text)
    code = list(lexed.code)
    for start, _ in lexed.characters:
        code[start] = "0"
    return re.sub(r"[\x80-\xff]", "_", "".join(code))


def learn_vocabulary(sources: Iterable[bytes]) -> Vocabulary:
    macros = [
        (definition[1], set(_WORD.findall(definition[2])))
        for source in sources
        for kind, text in _DIRECTIVE.findall(_code(source))
        if kind == "define" and (definition := re.fullmatch(r"\s*(\w+)\s([^{;]*)", text))
    ]

    def with_macros(words: frozenset[str]) -> frozenset[str]:
        while more := {name for name, body in macros if body & words} - words:
            words = words | more
        return words

    return Vocabulary(with_macros(_DEVICE_WORDS), with_macros(_NO_PIPE_WORDS))


def mask(source: bytes, vocabulary: Vocabulary) -> Masked:
    device: list[int] = []
    no_pipes: list[int] = []

    def directive(match: re.Match[str]) -> str:
        if match[1] not in _CONDITIONALS:
            return blank(match)
        condition = "" if match[1] in ("else", "endif") else " X"
        return ("#" + match[1] + condition).ljust(len(match[0]))[: len(match[0])]

    def word(match: re.Match[str]) -> str:
        text = match[0]
        if text in vocabulary.no_pipes:
            no_pipes.append(match.start())
        elif text in vocabulary.device:
            device.append(match.start())
        elif KEYWORDS.get(text) is Role.VECTOR_SCOPE:
            return VECTOR_SCOPE.decode().ljust(len(text))
        elif text not in _QUALIFIERS:
            return text
        return text if text == "constexpr" else blank(match)

    code = _DIRECTIVE.sub(directive, _code(source))
    code = _EXTENSION.sub(blank, code)
    code = _CORE_TEST.sub(lambda match: match[1] + "(1)".ljust(len(match[2])), code)
    return Masked(_WORD.sub(word, code).encode(), device, no_pipes)
