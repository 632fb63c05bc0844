"""Brings built files to ranks on other hosts, so that no shared disk is needed.

A supervisor keeps them under a private folder of its own, at their full paths on the launcher.
"""

import base64
import os
from collections.abc import Iterable
from pathlib import Path

ROOT_VARIABLE = "SHMEMTEST_SHIPPED"
ROOT_NAME = "shmemtest-shipped"


def pack(files: Iterable[Path]) -> dict[str, str]:
    return {str(file): base64.b64encode(file.read_bytes()).decode() for file in files}


def unpack(files: dict[str, str], root: str) -> None:
    for name, content in files.items():
        path = Path(root + name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(base64.b64decode(content))
        path.chmod(0o700)


def local_copy(path: str) -> str:
    """In a rank: where a file of the launcher's is on this host."""
    return os.environ.get(ROOT_VARIABLE, "") + path


def original(path: str) -> str:
    """In the launcher: the file that a rank's path is a copy of."""
    return path.rpartition(f"/{ROOT_NAME}")[2]
