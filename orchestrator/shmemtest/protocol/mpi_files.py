"""MPICH removes its files in /dev/shm only on a clean exit, so we remove them ourselves."""

import os
from contextlib import suppress
from pathlib import Path

_PREFIX = "/dev/shm/mpich_"


def mpi_files(pid: int) -> set[Path]:
    """The files that the process has mapped, or has open and is about to map."""
    process, names = Path(f"/proc/{pid}"), []
    with suppress(OSError):
        names += os.fsdecode((process / "maps").read_bytes()).split()
        for descriptor in (process / "fd").iterdir():
            with suppress(OSError):
                names.append(str(descriptor.readlink()))
    return {Path(name) for name in names if name.startswith(_PREFIX)}
