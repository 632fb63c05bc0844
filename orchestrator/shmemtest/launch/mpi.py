"""Which mpiexec to run, and how."""

import os
import shlex
import shutil
from dataclasses import dataclass
from importlib import metadata

from shmemtest.errors import SetupError
from shmemtest.units import format_bytes

# What the embedded MPICH keeps in /dev/shm, with its default of 64 cells of 16 KiB a rank.
_CELL_BYTES = 17 << 10
_DEFAULT_CELLS = 64
_CONTROL_CELLS = 4


@dataclass(frozen=True)
class Mpi:
    command: list[str]
    environment: dict[str, str]
    cleans_up: bool = False


def _embedded(ranks: int, carries_payload: bool) -> Mpi:
    try:
        files = metadata.files("mpich") or []
    except metadata.PackageNotFoundError:
        files = []
    # Unlike the default launcher, gforker opens no port.
    launcher = next((str(f.locate()) for f in files if f.name == "mpiexec.gforker"), None)
    if not launcher:
        raise SetupError("the mpich package is missing; reinstall shmemtest, or pass --mpiexec")
    cells = _DEFAULT_CELLS if carries_payload else _CONTROL_CELLS
    needed = ranks * (cells + 1) * _CELL_BYTES
    free = shutil.disk_usage("/dev/shm").free if os.access("/dev/shm", os.W_OK) else 0
    if free < needed:
        raise SetupError(
            f"MPI needs {format_bytes(needed)} in /dev/shm for {ranks} ranks, and "
            f"{format_bytes(free)} is free; clear it, or give the container a larger --shm-size"
        )
    environment = {"UCX_TLS": "self,sm", "MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_NUM_CELLS": str(cells)}
    return Mpi([launcher], environment)


def find_mpi(chosen: str | None, ranks: int, carries_payload: bool = False) -> Mpi:
    """Use the site's launcher if one is named, else the embedded MPICH's."""
    if not chosen:
        return _embedded(ranks, carries_payload)
    try:
        command = shlex.split(chosen)
    except ValueError as error:
        raise SetupError(f"--mpiexec {chosen!r}: {error}") from error
    if not command or not shutil.which(command[0]):
        raise SetupError(f"the MPI launcher {chosen!r} was not found")
    return Mpi(command, {}, cleans_up=True)


def mismatch(detail: str) -> SetupError:
    return SetupError(
        f"{detail}: the launcher and the MPI library are from different MPIs. Drop --mpiexec to "
        "use the embedded MPICH, or set MPI4PY_LIBMPI to the launcher's own library"
    )
