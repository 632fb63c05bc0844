"""Puts clang's messages about the prepared text back into the terms of the user's source."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from shmemtest.build.columns import source_column
from shmemtest.build.kernels import LAUNCHED
from shmemtest.core.resources import NATIVE
from shmemtest.cxx.keywords import ADDRESS_SPACES

_WORDS = {f"__attribute__((address_space({n})))": name for name, n in ADDRESS_SPACES.items()}
_WORDS |= {"__device__": "__aicore__", "__device_stub__": ""}
_WORD = re.compile("|".join(map(re.escape, _WORDS)))
_LINE = re.compile(r"(?P<file>.+?):(?P<line>\d+): (?P<kind>fatal error|error|warning|note): (.*)")
# The line that clang quotes under a message, or the marks under that line.
_QUOTE = re.compile(r" *(?P<number>\d+)? \|(?: (?P<text>.*))?")
_SUMMARY = re.compile(r"\d+ (?:warning|error)s? (?:and \d+ errors? )?generated.*")
_CALLER = re.compile(r": note: (?:in instantiation of|called by|while substituting)")
_UNNAMEABLE = (
    "error: a kernel template is launched with a lambda or a local type, which the model cannot "
    "pass to its cores here; declare the type outside the function"
)


@dataclass
class _Line:
    text: str
    # What clang compiled at this place, and the offset in it that the message is about.
    compiled: str = ""
    caret: int | None = None

    @property
    def parts(self) -> re.Match[str] | None:
        return _LINE.fullmatch(self.text)


@dataclass
class _Message:
    includes: list[str]
    head: _Line
    notes: list[_Line] = field(default_factory=list)


def _messages(output: str) -> list[_Message]:
    messages: list[_Message] = []
    includes: list[str] = []
    line = _Line("")
    for text in output.split("\n"):
        if text.startswith("In file included from "):
            includes.append(text)
            continue
        if quote := _QUOTE.fullmatch(text):
            if quote["number"]:
                line.compiled = quote["text"] or ""
            elif "^" in text:
                line.caret = quote["text"].index("^")
            continue
        line = _Line(_WORD.sub(lambda word: _WORDS[word[0]], text))
        if (parts := line.parts) and parts["kind"] == "note" and messages:
            messages[-1].notes.append(line)
        elif text and not _SUMMARY.fullmatch(text):
            messages.append(_Message(includes, line))
        includes = []
    return messages


def _source_line(file: str, number: int) -> str | None:
    lines = Path(file).read_bytes().splitlines() if Path(file).is_file() else []
    own = lines[number - 1 : number]
    return own[0].decode("utf-8-sig", "surrogateescape") if own else None


def _at(line: _Line, words: str) -> list[str]:
    """The words at the line's place, and the user's own text there."""
    parts = line.parts
    assert parts
    place, number = f"{parts['file']}:{parts['line']}", int(parts["line"])
    written = _source_line(parts["file"], number)
    if written is None:
        return [f"{place}: {words}"]
    column = None if line.caret is None else source_column(written, line.compiled, line.caret)
    return [f"{place}{f':{column}' if column else ''}: {words}", f"{number:5} | {written}"]


def _shown(message: _Message) -> list[str]:
    head = message.head.parts
    if not head:
        return [message.head.text]
    if head["file"] == LAUNCHED:
        return [f"{_UNNAMEABLE} ({head[4]})"]
    notes = [note for note in message.notes if not note.text.startswith(LAUNCHED)]
    place, includes = message.head, message.includes
    if head["file"].startswith(f"{NATIVE}/"):
        # The line to change is the user's call of the model's template.
        users = (note for note in notes if not note.text.startswith(f"{NATIVE}/"))
        callers = [note for note in users if _CALLER.search(note.text)]
        place, includes = (callers[0], []) if callers else (place, includes)
    return [*includes, *_at(place, f"{head['kind']}: {head[4]}"), *(note.text for note in notes)]


def tidy(outputs: Iterable[str]) -> str:
    """Several passes see each line, so a message is kept only the first time."""
    first: dict[str, list[str]] = {}
    messages = _messages("\n".join(outputs))
    own = [message for message in messages if not message.head.text.startswith(LAUNCHED)]
    # An error in a template also fails the line that asks for it.
    has_own_error = any(": error: " in message.head.text for message in own)
    for lines in map(_shown, own if has_own_error else messages):
        first.setdefault(next(t for t in lines if not t.startswith("In file included")), lines)
    return "\n".join(line for lines in first.values() for line in lines)
