"""Reads a file up to a limit, and writes a file whole or not at all."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from shmemtest.core.errors import UsageError
from shmemtest.core.languages import MAX_FILE_CHARACTERS
from shmemtest.core.legible import lines_of
from shmemtest.core.units import format_bytes

MAX_REPORT_BYTES = 256 << 20


def read_limited(path: Path, most_bytes: int, if_missing: str = "") -> bytes:
    """It may be a pipe. `if_missing` ends the complaint about a file that does not exist."""
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        hint = "" if os.path.lexists(path) else if_missing
        raise UsageError(f"cannot read {path}: {error.strerror}{hint}") from error
    if len(content) > most_bytes:
        raise UsageError(f"{path} is too large: it may be at most {format_bytes(most_bytes)}")
    return content


def source_lines(file: str) -> list[str]:
    """A file that cannot be read has no lines."""
    with suppress(OSError):
        if Path(file).is_file() and Path(file).stat().st_size <= MAX_FILE_CHARACTERS:
            return lines_of(Path(file).read_bytes())
    return []


def replace_file(path: Path, content: bytes) -> None:
    """A symbolic link stays one, and the file keeps its permissions. Raises `OSError`."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".shmemtest-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
