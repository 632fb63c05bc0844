"""C++ lexing without a preprocessor, so macro bodies and every #if branch stay visible.

Ascend C's extensions (`__gm__`, `<<<>>>`) are ordinary tokens at this level.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_NOT_CODE = re.compile(
    # A backslash after a non-ASCII character is the second byte of a GBK one, not a splice.
    r"//[^\n]*(?:(?<=[\x00-\x7f]\\)\n[^\n]*)*"
    r"|/\*.*?(?:\*/|(?P<open_comment>\Z))"
    r'|"(?:(?<=\WR")|(?<=\W[uUL]R")|(?<=\Wu8R"))'
    r'(?P<fence>[^\s()\\"]{0,16})\(.*?(?:\)(?P=fence)"|(?P<open_raw_string>\Z))'
    r'|"[^"\\\n]*(?:\\.[^"\\\n]*)*(?:"|(?P<open_string>))'
    # After a digit, an apostrophe is a digit separator.
    r"|'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.){1,10}'"
    r"|\\(?<=\w\\)(?P<split_word>\n\w+(?:\\\n\w+)*)"
    r"|\\[ \t]*\n",
    re.DOTALL,
)
_DIAGNOSTIC = re.compile(r"^[ \t]*#[ \t]*(?:error|warning)\b.*", re.MULTILINE)
_INCLUDE = re.compile(r'#[ \t]*(?:include_next|include|import)[ \t]*[<"]([^>"\n]{1,1024})[>"]')
_TOKEN = re.compile(r"#[ \t]*(?P<directive>\w+).*|\w+|::|->|\S")
_MACRO_TOKEN = re.compile(r"\w+|::|->|\S")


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
    includes: list[Span]


def blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def lex(text: str) -> Lexed:
    comments: list[Span] = []
    strings: list[Span] = []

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
        return " " * (end - start)

    code = _NOT_CODE.sub(replace, text)
    if "#error" in code or "#warning" in code:
        code = _DIAGNOSTIC.sub(blank, code)
    return Lexed(code, comments, strings, [Span(*m.span(1)) for m in _INCLUDE.finditer(code)])


def tokens(code: str) -> Iterator[tuple[str, int]]:
    """Yield each token and its offset. A directive is one token, such as `#ifdef`.

    A macro's name, parameters and body follow its `#define`, and `#end` closes them.
    """
    for match in _TOKEN.finditer(code):
        if not match.lastgroup:
            yield match[0], match.start()
            continue
        if match["directive"] != "end":
            yield "#" + match["directive"], match.start()
        if match["directive"] == "define":
            for inner in _MACRO_TOKEN.finditer(code, match.end("directive"), match.end()):
                yield inner[0], inner.start()
            yield "#end", match.end()


def find_words(pattern: re.Pattern[str], code: str) -> Iterator[re.Match[str]]:
    """Matches that start a word. A leading \\b would turn off the fast search for a prefix."""
    for match in pattern.finditer(code):
        before = code[match.start() - 1 : match.start()]
        if not (before.isalnum() or before == "_"):
            yield match


def text_before(code: str, offset: int) -> str:
    """Enough of the preceding code to see the last few tokens."""
    return code[max(0, offset - 160) : offset]
