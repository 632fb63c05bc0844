"""Paths as people read them."""

import os
from collections.abc import Iterable
from pathlib import Path


def is_inside(file: Path | str, folders: Iterable[Path]) -> bool:
    """As written or through links. Following links is slow, so that is tried second."""
    starts = tuple(f"{folder}/" for folder in folders)
    return os.path.normpath(file).startswith(starts) or os.path.realpath(file).startswith(starts)


def short_path(file: str) -> str:
    """Show a path relative to the working folder when it lies below it."""
    path, here = Path(file), Path.cwd()
    return str(path.relative_to(here)) if path.is_relative_to(here) else file
