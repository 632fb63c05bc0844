"""The suppressions file: one accepted finding on each line, as `RULE PLACE... # reason`."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from shmemtest.core.accepted import ANYWHERE, Entry, Place
from shmemtest.core.errors import UsageError
from shmemtest.core.files import read_limited
from shmemtest.core.legible import lines_of
from shmemtest.core.results import Finding
from shmemtest.core.rules.suppressible import require_hazard_rule

FORMAT = 1
MAX_FILE_BYTES = 16 << 20
MAX_LINE_CHARACTERS = 1 << 16
BASELINE_REASON = "accepted with --write-baseline"

_TITLE = "# shmemtest suppressions, format "
_HEADER = f"{_TITLE}{FORMAT}\n# RULE FILE[:LINE]... [id=FINGERPRINT]  # reason\n"
_FORM = "write: RULE FILE[:LINE]  # reason"
# The number sign, the colon and the spaces may be those of a Chinese input method.
_ENTRY = re.compile(r"""((?:[^#\uff03'"]|'[^']*'|"[^"]*")*)(?:[#\uff03](.*))?""")
_SPACES = " \t\xa0\u3000"
_PLACE = re.compile(r"(.*?)(?:[:\uff1a](\d{1,9})(?:-(\d{1,9}))?)?")


def _place(word: str, folder: str) -> Place:
    parts = _PLACE.fullmatch(word)
    if not parts or not parts[1]:
        raise UsageError(f"{word!r} names no file; {_FORM}")
    lines = range(int(parts[2]), int(parts[3] or parts[2]) + 1) if parts[2] else None
    if lines is not None and (not lines or not lines.start or parts[1] == ANYWHERE):
        raise UsageError(f"{word!r} names no line of a file; {_FORM}")
    return Place(parts[1], os.path.realpath(Path(folder, parts[1])), lines)


def _entry(line: str, folder: str, origin: str) -> Entry | None:
    parts = _ENTRY.fullmatch(line)
    if not parts:
        raise UsageError("a quotation mark is not closed")
    lexer = shlex.shlex(parts[1], posix=True)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = _SPACES, True, ""
    try:
        words = list(lexer)
    except ValueError as error:
        raise UsageError(f"{str(error).lower()}; {_FORM}") from error
    if not words:
        return None
    rule, *names = words
    require_hazard_rule(rule)
    fingerprint = names.pop()[3:] if names and names[-1].startswith("id=") else None
    if not names:
        raise UsageError(f"this suppression names no file; {_FORM}")
    if not re.search(r"\w", parts[2] or ""):
        raise UsageError(f"this suppression gives no reason; {_FORM}")
    places = tuple(_place(name, folder) for name in names)
    return Entry(rule, places, fingerprint, parts[2].strip(), origin)


def _folder(path: Path) -> str:
    """What the file's paths start from. A pipe has no folder, so they start from here."""
    return os.path.realpath(path.parent if path.is_file() or not path.exists() else ".")


def _parse(content: bytes, path: Path) -> Iterator[Entry]:
    folder = _folder(path)
    for number, line in enumerate(lines_of(content), 1):
        try:
            if line.startswith(_TITLE) and line.strip() != f"{_TITLE}{FORMAT}":
                raise UsageError(f"this release reads format {FORMAT}")
            if "\0" in line:
                raise UsageError("it holds NUL bytes, so it is not a suppressions file")
            if len(line) > MAX_LINE_CHARACTERS:
                raise UsageError(f"a line may have at most {MAX_LINE_CHARACTERS} characters")
            if entry := _entry(line, folder, f"{path}:{number}"):
                yield entry
        except UsageError as error:
            raise UsageError(f"{path}:{number}: {error}") from error


def read_entries(path: Path) -> list[Entry]:
    content = read_limited(path, MAX_FILE_BYTES, "; create it with --write-baseline")
    if b'"lint_baseline"' in content[:100]:
        raise UsageError(f"{path} is a baseline of the lint; a run needs a suppressions file")
    return list(_parse(content, path))


def is_suppressions_file(content: bytes) -> bool:
    if len(content) > MAX_FILE_BYTES:
        return False
    try:
        return lines_of(content)[0].startswith(_TITLE) or bool(list(_parse(content, Path())))
    except UsageError:
        return False


def _written_place(file: str, line: int, folder: str) -> str:
    real = os.path.realpath(file)
    name = real if os.path.commonpath([real, folder]) == "/" else os.path.relpath(real, folder)
    if not name.isprintable():
        return ANYWHERE
    # Code that the compiler made up has line 0.
    return shlex.quote(f"{'./' * name.startswith(('*', 'id='))}{name}" + f":{line}" * bool(line))


def extended(path: Path, accepted: Iterable[Finding]) -> str:
    """The file's text, with a line added for each finding that neither it nor a comment covers.

    Nothing is removed: the run may have left out the cases that the old lines are for.
    """
    content = read_limited(path, MAX_FILE_BYTES) if path.is_file() else b""
    entries: dict[str | None, list[Entry]] = defaultdict(list)
    for entry in _parse(content, path):
        entries[entry.fingerprint].append(entry)
    added, folder = set(), _folder(path)
    for finding in accepted:
        places = {_written_place(at.file, at.line, folder) for at in finding.locations}
        where = " ".join(sorted(places)) or ANYWHERE
        for id in by.ids if (by := finding.suppression) else ():
            if not any(e.covers(finding, id) for e in [*entries[id], *entries[None]]):
                added.add(f"{finding.rule} {where} id={id}  # {by and by.reason}\n")
    old = "\n".join(lines_of(content)).rstrip("\n")
    return (f"{old}\n" if old else _HEADER) + "".join(sorted(added))
