"""Tells code from comments and literals, in a source as written or in a preprocessor's output.

Macro bodies and every #if branch stay visible. `tokens.py` splits the code that is left.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_NOT_CODE = re.compile(
    # A backslash after a non-ASCII character is the second byte of a GBK one, not a splice.
    r"//[^\n]*(?:(?:(?<=[\x00-\x7f]\\)|(?<=[\x00-\x7f]\\\r))\n[^\n]*)*"
    r"|/\*.*?(?:\*/|(?P<open_comment>\Z))"
    r'|"(?:(?<=\WR")|(?<=\W[uUL]R")|(?<=\Wu8R"))'
    r'(?P<fence>[^\s()\\"]{0,16})\(.*?(?:\)(?P=fence)"|(?P<open_raw_string>\Z))'
    r'|"[^"\\\n]*(?:\\\r?.[^"\\\n]*)*(?:"|(?P<open_string>))'
    # After a digit, an apostrophe is a digit separator.
    r"|'(?:(?<![0-9a-fA-F]')|(?<=\Wu8')|(?<=\Wcase')|(?<=\Welse'))(?:[^'\\\n]|\\.){1,10}'"
    r"|\\(?<=\w\\)(?P<split_word>\n\w+(?:\\\n\w+)*)"
    r"|\\[ \t\r]*\n",
    re.DOTALL,
)
_DIAGNOSTIC = re.compile(r"^[ \t]*#[ \t]*(?:error|warning)\b.*", re.MULTILINE)
_INCLUDE = re.compile(r'#[ \t]*(?:include_next|include|import)[ \t]*[<"]([^>"\n]{1,1024})[>"]')


class LexError(Exception):
    def __init__(self, reason: str, offset: int) -> None:
        super().__init__(reason)
        self.offset = offset


class Span(NamedTuple):
    start: int
    end: int


class Lexed(NamedTuple):
    # The text with comments, splices and the insides of literals blanked. Offsets are kept.
    code: str
    comments: list[Span]
    strings: list[Span]
    characters: list[Span]
    includes: list[Span]


def blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def lex(text: str) -> Lexed:
    comments: list[Span] = []
    strings: list[Span] = []
    characters: list[Span] = []

    def replace(match: re.Match[str]) -> str:
        start, end = match.span()
        if match.lastgroup in ("open_comment", "open_raw_string"):
            raise LexError(f"this {match.lastgroup[5:].replace('_', ' ')} never ends", start)
        if match.lastgroup == "open_string":
            return match[0]
        if match.lastgroup == "split_word":
            return match[0].replace("\\\n", "").ljust(end - start)
        if text[start] == '"':
            strings.append(Span(start + 1, end - 1))
            return '"'.ljust(end - start - 1) + '"'
        if text[start] == "/":
            comments.append(Span(start, end))
        elif text[start] == "'":
            characters.append(Span(start, end))
        return " " * (end - start)

    code = _NOT_CODE.sub(replace, text)
    if "#error" in code or "#warning" in code:
        code = _DIAGNOSTIC.sub(blank, code)
    includes = [Span(*match.span(1)) for match in _INCLUDE.finditer(code)]
    return Lexed(code, comments, strings, characters, includes)


def find_words(pattern: re.Pattern[str], code: str) -> Iterator[re.Match[str]]:
    """Matches that start a word. A leading \\b would turn off the fast search for a prefix."""
    for match in pattern.finditer(code):
        before = code[match.start() - 1 : match.start()]
        if not (before.isalnum() or before == "_"):
            yield match


def text_before(code: str, offset: int) -> str:
    """Enough of the preceding code to see the last few tokens."""
    return code[max(0, offset - 160) : offset]
