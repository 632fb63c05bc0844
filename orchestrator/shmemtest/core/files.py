"""Reads a source's lines, and writes a file whole or not at all."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from shmemtest.core.languages import MAX_FILE_CHARACTERS
from shmemtest.core.legible import lines_of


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
