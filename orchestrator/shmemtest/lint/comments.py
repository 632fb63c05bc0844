"""Comments and strings in the languages other than C++."""

import re

from shmemtest.cxx.lexer import blank
from shmemtest.lint.source import Source

QUOTED = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?' + "|" + r"'[^'\\\n]*(?:\\.[^'\\\n]*)*'?"
CMAKE_TOKEN = re.compile(
    r"(?P<comment>#\[(?P<fence>=*)\[.*?(?:\](?P=fence)\]|\Z)|#[^\n]*)"
    r'|"[^"\\]*(?:\\.[^"\\]*)*"?|[()]|[^\s()#"]+',
    re.DOTALL,
)
SCRIPT_TOKEN = re.compile(rf"(?P<comment>(?<!\S)#.*)|{QUOTED}|(?P<separator>;|&&|\|\|)")
PYTHON_TOKEN = re.compile(
    r"(?P<comment>#[^\n]*)|(?P<fence>\"{3}|'{3})(?:[^\\]|\\.)*?(?:(?P=fence)|\\?\Z)|" + QUOTED,
    re.DOTALL,
)


def without_comments(source: Source) -> str:
    """Offsets are kept. C++ and Python lose their strings too, since those are not names."""
    if source.language == "c++":
        return source.code
    if source.language == "python":
        return PYTHON_TOKEN.sub(blank, source.text)
    tokens = CMAKE_TOKEN if source.language == "cmake" else SCRIPT_TOKEN
    return tokens.sub(lambda token: blank(token) if token["comment"] else token[0], source.text)
