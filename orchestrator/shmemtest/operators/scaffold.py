"""Starts a user's operator as a copy of one of ours."""

import re
from pathlib import Path

from shmemtest.core.errors import UsageError
from shmemtest.core.targets import SOURCE_SUFFIXES
from shmemtest.operators.loader import find_operator, shipped_operators

# Ends the name of a shipped kernel for symmetric buffers.
_DIRECT = "_direct"
_LAYOUT_CHECK = """
# What happens when the kernel's puts depart from layout():
#   "hint"    they are reported only where they explain a failure, so any layout that works passes
#   "strict"  the case fails
#   "off"     layout() is not used
LAYOUT_CHECK = "hint"
"""


def _shipped(name: str) -> Path:
    try:
        folder = find_operator(name, Path.cwd())
    except ValueError as error:
        raise UsageError(f"--like: {error}") from error
    if folder not in shipped_operators().values():
        names = ", ".join(shipped_operators())
        raise UsageError(f"--like takes a shipped operator ({names}); copy your own with cp -r")
    return folder


def _adapted(original: Path, name: str) -> str:
    text = original.read_text(encoding="utf-8")
    if original.name == "spec.py":
        return re.sub(r"\bSlots\b", "WideSlots", text) + _LAYOUT_CHECK
    # Two operators in one process must not register the same kernel name.
    kernel = re.sub(r"[^A-Za-z0-9]+", "_", f"{name}_kernel").lstrip("0123456789_")
    for launched in set(re.findall(r"(\w+)<<<", text)):
        suffix = _DIRECT if launched.endswith(_DIRECT) else ""
        text = re.sub(rf"\b{launched}(?=\(|<<<)", kernel + suffix, text)
    return text


def create_operator(folder: Path, like: str) -> list[Path]:
    """Write the folder, which must be new or empty, and return its files."""
    model = _shipped(like)
    if "," in str(folder):
        raise UsageError(f"{folder} has a comma, which --op would read as a list")
    originals = sorted(
        path for path in model.iterdir() if path.suffix in (*SOURCE_SUFFIXES, ".h", ".py")
    )
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UsageError(f"{folder} already exists; choose another name")
        folder.mkdir(parents=True, exist_ok=True)
        for original in originals:
            with (folder / original.name).open("x", encoding="utf-8") as file:
                file.write(_adapted(original, folder.resolve().name))
    except OSError as error:
        raise UsageError(f"cannot write {folder}: {error.strerror}") from error
    return [folder / original.name for original in originals]
