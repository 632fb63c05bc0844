"""What is to be built."""

from dataclasses import dataclass
from pathlib import Path

SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".asc", ".cce", ".c")


@dataclass(frozen=True)
class Target:
    """Sources that become one operator's library, or one program."""

    name: str
    sources: tuple[Path, ...]
    executable: bool = False
    compile_flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    # The function that a library must define.
    entry: str = "shmemtest_launch"
