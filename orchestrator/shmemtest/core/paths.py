"""Paths as people read them."""

import os
from collections.abc import Iterable
from pathlib import Path

from shmemtest.core.errors import UsageError


def typed_path(text: str, folder: Path) -> Path:
    """What a user's ~ and relative path stand for. Path.expanduser raises for an unknown user."""
    return folder / os.path.expanduser(text)  # noqa: PTH111


def real_path(path: Path | str) -> Path:
    """Path.resolve raises for a loop of links."""
    return Path(os.path.realpath(path))


def is_there(path: Path) -> bool:
    """Raises `UsageError` if that cannot be known, as behind a forbidden folder."""
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return False
    except OSError as error:
        raise UsageError(f"cannot read {path}: {str(error.strerror).lower()}") from error
    return True


def is_inside(file: Path | str, folders: Iterable[Path]) -> bool:
    """As written or through links. Following links is slow, so that is tried second."""
    starts = tuple(f"{folder}/" for folder in folders)
    return os.path.normpath(file).startswith(starts) or os.path.realpath(file).startswith(starts)


def short_path(file: str) -> str:
    """Show a path relative to the working folder when it lies below it."""
    path, here = Path(file), Path.cwd()
    return str(path.relative_to(here)) if path.is_relative_to(here) else file
