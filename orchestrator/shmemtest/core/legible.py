"""Users' text, in whatever encoding it was saved, made fit to be read."""

import codecs
import re
import unicodedata

# Controls but tab and newline, the marks that reorder a line, and what UTF-8 cannot hold.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# GitHub Actions obeys these wherever they come from.
_WORKFLOW_COMMAND = re.compile(r"^([^\S\n]*):(?=:[\w-]+(?: .*)?::)|#(?=#\[[\w-]+[ \]])", re.M)
_RAW_BYTE = re.compile("[\udc80-\udcff]")
# What an input method or a web page gives in place of ASCII.
_LOOK_ALIKE = re.compile("[\xa0\u2000-\u201f\u3000-\u3002\ufeff\uff01-\uff5e]")


def _decode_line(line: bytes) -> str:
    for encoding in ("utf-8", "gb18030"):
        try:
            return line.decode(encoding)
        except UnicodeDecodeError:
            continue
    # UTF-8 that was cut in the middle of a character is still UTF-8.
    is_damaged_utf8 = not line.decode("utf-8", "ignore").isascii()
    return line.decode("utf-8" if is_damaged_utf8 else "cp1252", "backslashreplace")


def decode(content: bytes) -> str:
    """Line by line, because files that several editors have saved mix UTF-8 and GBK."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    return "".join(map(_decode_line, content.removeprefix(codecs.BOM_UTF8).splitlines(True)))


def lines_of(content: bytes) -> list[str]:
    """The lines as a compiler counts them."""
    return re.split(r"\r\n?|\n", decode(content))


def recode(text: str) -> str:
    """Read again the bytes that errors="surrogateescape" has carried here."""
    if not _RAW_BYTE.search(text):
        return text
    return "".join(map(_decode_line, text.encode("utf-8", "surrogateescape").splitlines(True)))


def visible(text: str) -> str:
    """Spell out control characters, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def for_terminal(text: str) -> str:
    """Text that neither a terminal nor a CI system takes for a command."""
    return _WORKFLOW_COMMAND.sub(
        lambda found: "\\x23" if found[1] is None else f"{found[1]}\\x3a", visible(text)
    )


def name_of(character: str) -> str:
    """As in "a full-width colon (U+FF1A)"."""
    name = unicodedata.name(character).lower().replace("fullwidth", "full-width")
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name} (U+{ord(character):04X})"


def look_alike_in(text: str) -> str:
    """Ends the complaint about a value that looks right and is not. Empty for any other."""
    found = _LOOK_ALIKE.search(text)
    return f"; it has {name_of(found[0])}: type it in ASCII" if found else ""
