"""The baseline file: findings that a project has accepted for now.

An entry holds a hash of the line, not its number or text, so it survives edits elsewhere and
never trips a search for HCCL itself.
"""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.lint.rules import SELECTABLE_RULES
from shmemtest.lint.source import ReadError, read_text

FORMAT = 1
_FIELDS = {"file": str, "rule": str, "line_hash": str, "count": int}
_SPACE_OR_NOT_ASCII = re.compile(r"[^!-~]+")


class Entry(NamedTuple):
    file: Path
    rule: str
    line_hash: str


def hash_line(text: str) -> str:
    return hashlib.sha256(_SPACE_OR_NOT_ASCII.sub("", text).encode()).hexdigest()[:16]


def load_baseline(path: Path) -> Counter[Entry]:
    try:
        document = json.loads(read_text(path))
    except ReadError as error:
        hint = "" if os.path.lexists(path) else "; create it with --write-baseline"
        raise UsageError(f"cannot read the baseline {path}: {error}{hint}") from error
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}: not a baseline: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise UsageError(f"{path}: not a baseline: a value is too deep or too long") from error
    match document:
        case {"lint_baseline": version, "entries": list(entries)} if version == FORMAT:
            folder = path.parent.resolve()
            counts: Counter[Entry] = Counter()
            for number, entry in enumerate(entries, 1):
                _check_entry(entry, f"{path}: entry {number}")
                file = Path(os.path.normpath(folder / entry["file"]))
                counts[Entry(file, entry["rule"], entry["line_hash"])] += entry["count"]
            return counts
    raise UsageError(f'{path}: not a baseline: expected "lint_baseline": {FORMAT} and "entries"')


def _check_entry(entry: object, where: str) -> None:
    if not isinstance(entry, dict):
        raise UsageError(f"{where}: expected an object with {', '.join(_FIELDS)}")
    for name, kind in _FIELDS.items():
        if type(entry.get(name)) is not kind or (kind is int and entry[name] < 1):
            expected = "a number from 1" if kind is int else "a string"
            raise UsageError(f"{where}: {name!r} must be {expected}")
    if entry["rule"] not in SELECTABLE_RULES:
        complaint = unknown_name("rule", entry["rule"], sorted(SELECTABLE_RULES))
        raise UsageError(f"{where}: {complaint}")


def was_checked(entry: Entry, checked: Mapping[Path, frozenset[str]]) -> bool:
    return entry.rule in checked.get(entry.file, ())


def stale_entries(
    unused: Counter[Entry], checked: Mapping[Path, frozenset[str]], roots: Sequence[Path]
) -> Counter[Entry]:
    """Those that this run would have matched, or whose file is gone from the linted paths."""

    def is_gone(file: Path) -> bool:
        return any(map(file.is_relative_to, roots)) and not os.path.lexists(file)

    stale = {e: count for e, count in unused.items() if was_checked(e, checked) or is_gone(e.file)}
    return +Counter(stale)


def render_baseline(
    path: Path, found: Counter[Entry], checked: Mapping[Path, frozenset[str]]
) -> str:
    """Record `found`, and keep the old entries of files and rules that this run left out."""
    entries = found.copy()
    if path.is_file() and path.stat().st_size:
        for entry, count in load_baseline(path).items():
            if not was_checked(entry, checked) and os.path.lexists(entry.file):
                entries[entry] = count
    folder = path.parent.resolve()
    # One entry a line keeps diffs and merges readable.
    lines = ",\n".join(
        json.dumps(dict(zip(_FIELDS, (os.path.relpath(file, folder), *rest, count), strict=True)))
        for (file, *rest), count in sorted(entries.items())
    )
    return f'{{"lint_baseline": {FORMAT}, "entries": [\n{lines}\n]}}\n'
