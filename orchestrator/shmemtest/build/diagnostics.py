"""Puts clang's messages about the prepared text back into the terms of the user's source."""

import re
from collections.abc import Iterable
from pathlib import Path

from shmemtest.build.dialect import ADDRESS_SPACES
from shmemtest.build.kernels import LAUNCHED

_WORDS = {f"__attribute__((address_space({n})))": name for name, n in ADDRESS_SPACES.items()}
_WORDS |= {"__device__": "__aicore__", "__device_stub__": ""}
_WORD = re.compile("|".join(map(re.escape, _WORDS)))
_MESSAGE = re.compile(r"(.+?):(\d+): (?:fatal error|error|warning): .*")
_SUMMARY = re.compile(r"\d+ (?:warning|error)s? (?:and \d+ errors? )?generated.*")
_UNNAMEABLE = (
    "error: a kernel template is launched with a lambda or a local type, which the model cannot "
    "pass to its cores; declare the type outside the function"
)


def _quote(file: str, line: int) -> list[str]:
    if not Path(file).is_file():
        return []
    lines = Path(file).read_bytes().splitlines()[line - 1 : line]
    return [f"{line:5} | {text.decode('utf-8-sig', 'replace')}" for text in lines]


def tidy(outputs: Iterable[str]) -> str:
    """Several passes see each line, so a message and its notes are kept only the first time."""
    kept: list[str] = []
    includes: list[str] = []
    seen, is_repeat = set(), False
    text = _WORD.sub(lambda word: _WORDS[word[0]], "\n".join(outputs))
    for line in text.splitlines():
        message = _MESSAGE.fullmatch(line)
        if line.startswith("In file included from "):
            includes.append(line)
        elif message:
            is_repeat = line in seen
            seen.add(line)
            if not is_repeat and message[1] == LAUNCHED:
                kept.append(f"{_UNNAMEABLE} ({line.partition('error: ')[2]})")
            elif not is_repeat:
                kept += [*includes, line, *_quote(message[1], int(message[2]))]
            includes = []
        elif line and not _SUMMARY.fullmatch(line) and not line.startswith(LAUNCHED):
            kept += [] if is_repeat and ": note: " in line else [line]
            includes = []
    return "\n".join(kept)
