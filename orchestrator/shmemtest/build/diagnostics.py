"""Puts clang's messages about the prepared text back into the terms of the user's source."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from shmemtest.build.dialect import ADDRESS_SPACES
from shmemtest.build.kernels import LAUNCHED
from shmemtest.core.resources import NATIVE

_WORDS = {f"__attribute__((address_space({n})))": name for name, n in ADDRESS_SPACES.items()}
_WORDS |= {"__device__": "__aicore__", "__device_stub__": ""}
_WORD = re.compile("|".join(map(re.escape, _WORDS)))
_LINE = re.compile(r"(?P<file>.+?):(?P<line>\d+): (?P<kind>fatal error|error|warning|note): (.*)")
_SUMMARY = re.compile(r"\d+ (?:warning|error)s? (?:and \d+ errors? )?generated.*")
_CALLER = re.compile(r"in instantiation of|called by|while substituting")
_UNNAMEABLE = (
    "error: a kernel template is launched with a lambda or a local type, which the model cannot "
    "pass to its cores here; declare the type outside the function"
)


@dataclass
class _Message:
    includes: list[str]
    text: str
    notes: list[re.Match[str]] = field(default_factory=list)


def _messages(output: str) -> Iterator[_Message]:
    includes: list[str] = []
    last = None
    for text in output.split("\n"):
        line = _LINE.fullmatch(text)
        if text.startswith("In file included from "):
            includes.append(text)
            continue
        if line and line["kind"] == "note" and last:
            last.notes.append(line)
        elif text and not _SUMMARY.fullmatch(text):
            yield (last := _Message(includes, text))
        includes = []


def _quoted(file: str, number: int) -> list[str]:
    lines = Path(file).read_bytes().splitlines() if Path(file).is_file() else []
    own = lines[number - 1 : number]
    return [f"{number:5} | {text.decode('utf-8-sig', 'surrogateescape')}" for text in own]


def _shown(message: _Message) -> list[str]:
    head = _LINE.fullmatch(message.text)
    if not head:
        return [message.text]
    if head["file"] == LAUNCHED:
        return [f"{_UNNAMEABLE} ({head[4]})"]
    notes = [note for note in message.notes if note["file"] != LAUNCHED]
    place, includes = head, message.includes
    if head["file"].startswith(f"{NATIVE}/"):
        # The line to change is the user's call of the model's template.
        callers = [n for n in notes if _CALLER.match(n[4]) and not n[0].startswith(f"{NATIVE}/")]
        place, includes = (callers[0], []) if callers else (head, includes)
    return [
        *includes,
        f"{place['file']}:{place['line']}: {head['kind']}: {head[4]}",
        *_quoted(place["file"], int(place["line"])),
        *(note[0] for note in notes),
    ]


def tidy(outputs: Iterable[str]) -> str:
    """Several passes see each line, so a message is kept only the first time."""
    text = _WORD.sub(lambda word: _WORDS[word[0]], "\n".join(outputs))
    first: dict[str, list[str]] = {}
    messages = list(_messages(text))
    own = [message for message in messages if not message.text.startswith(LAUNCHED)]
    # An error in a template also fails the line that asks for it.
    has_own_error = any(": error: " in message.text for message in own)
    for lines in map(_shown, own if has_own_error else messages):
        first.setdefault(next(t for t in lines if not t.startswith("In file included")), lines)
    return "\n".join(line for lines in first.values() for line in lines)
