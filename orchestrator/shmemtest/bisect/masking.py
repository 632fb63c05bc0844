"""Makes Ascend C read as plain C++, keeping every byte's offset."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

# Stands for __VEC_SCOPE__, whose block runs inside the vector unit.
VECTOR_SCOPE = b"if (__vec)"

_DEVICE_WORDS = {b"__aicore__", b"__global__", b"ACLSHMEM_DEVICE", b"CATLASS_DEVICE"}
# Functions that also run where there are no pipes: on the host, in the compiler, in a vector unit.
_NO_PIPE_WORDS = {b"__host__", b"constexpr", b"consteval", b"__simt_vf__", b"__simd_vf__"}
_NO_PIPE_WORDS |= {b"__simt_callee__", b"__simd_callee__", b"CATLASS_HOST_DEVICE"}
_QUALIFIERS = {b"__gm__", b"__ubuf__", b"__cbuf__", b"__ca__", b"__cb__", b"__cc__", b"__fbuf__"}
_QUALIFIERS |= {b"__vector__", b"__cube__", b"__kernel__", b"__forceinline__", b"__inline__"}

_COMMENT_OR_LITERAL = re.compile(
    rb"""(?P<comment> //(?:\\\r?\n|[^\n])* | /\*.*?\*/ | \A\xef\xbb\xbf )
    | (?P<number> \b\d[\w.']* )
    | \b(?:u8|[uUL])?R"(?P<tag>[^(\s]{0,16})\(.*?\)(?P=tag)"
    | "(?:[^"\\\n]|\\\r?.)*" | '(?:[^'\\\n]|\\.)*'""",
    re.VERBOSE | re.DOTALL,
)
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(\w*)((?:\\\r?\n|[^\n])*)", re.MULTILINE)
_CONDITIONALS = (b"if", b"ifdef", b"ifndef", b"elif", b"else", b"endif")
_EXTENSION = re.compile(
    rb"""<<<[^;]*?>>>(?=\s*\() | \[\[\s*\w+\s*::.*?\]\]
    | \b(?:__mix__|__schedmode__|__launch_bounds__|LAUNCH_BOUND)\s*\([^()]*\)
    | =\s*\{\s*\}(?=\s*[,)])  # A default argument that the grammar lacks.
    """,
    re.VERBOSE,
)
_CORE_TEST = re.compile(rb"\b(if\s+)(ASCEND_IS_\w+)")
_WORD = re.compile(rb"\w+")


@dataclass(frozen=True)
class Vocabulary:
    """The words, macros among them, that say where a function runs."""

    device: frozenset[bytes]
    no_pipes: frozenset[bytes]


@dataclass(frozen=True)
class Masked:
    code: bytes
    # The offsets of the vocabulary's words.
    device: list[int]
    no_pipes: list[int]


def _blank(match: re.Match[bytes]) -> bytes:
    return re.sub(rb"[^\n]", b" ", match[0])


def without_comments(source: bytes) -> bytes:
    """Also empties the literals, so that no text is taken for code, in whatever encoding."""

    def replacement(match: re.Match[bytes]) -> bytes:
        if match["number"]:
            return match[0]
        return _blank(match) if match["comment"] else b'"' + b" " * (len(match[0]) - 2) + b'"'

    return _COMMENT_OR_LITERAL.sub(replacement, source)


def learn_vocabulary(sources: Iterable[bytes]) -> Vocabulary:
    macros = [
        (definition[1], set(_WORD.findall(definition[2])))
        for source in sources
        for kind, text in _DIRECTIVE.findall(without_comments(source))
        if kind == b"define" and (definition := re.fullmatch(rb"\s*(\w+)\s([^{;]*)", text))
    ]

    def with_macros(words: set[bytes]) -> frozenset[bytes]:
        while more := {name for name, body in macros if body & words} - words:
            words = words | more
        return frozenset(words)

    return Vocabulary(with_macros(_DEVICE_WORDS), with_macros(_NO_PIPE_WORDS))


def mask(source: bytes, vocabulary: Vocabulary) -> Masked:
    device: list[int] = []
    no_pipes: list[int] = []

    def directive(match: re.Match[bytes]) -> bytes:
        if match[1] not in _CONDITIONALS:
            return _blank(match)
        condition = b"" if match[1] in (b"else", b"endif") else b" X"
        return (b"#" + match[1] + condition).ljust(len(match[0]))[: len(match[0])]

    def word(match: re.Match[bytes]) -> bytes:
        text = match[0]
        if text in vocabulary.no_pipes:
            no_pipes.append(match.start())
        elif text in vocabulary.device:
            device.append(match.start())
        elif text == b"__VEC_SCOPE__":
            return VECTOR_SCOPE.ljust(len(text))
        elif text not in _QUALIFIERS:
            return text
        return text if text == b"constexpr" else _blank(match)

    code = _DIRECTIVE.sub(directive, without_comments(source))
    code = _EXTENSION.sub(_blank, re.sub(rb"[\x80-\xff]", b"_", code))
    code = _CORE_TEST.sub(lambda match: match[1] + b"(1)".ljust(len(match[2])), code)
    return Masked(_WORD.sub(word, code), device, no_pipes)
