"""Paths as people read them."""

from pathlib import Path


def short_path(file: str) -> str:
    """Show a path relative to the working folder when it lies below it."""
    path, here = Path(file), Path.cwd()
    return str(path.relative_to(here)) if path.is_relative_to(here) else file
