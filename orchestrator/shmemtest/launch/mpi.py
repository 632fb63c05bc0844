"""Which mpiexec to run, and how."""

import functools
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from shmemtest.core.errors import SetupError
from shmemtest.core.options import Options
from shmemtest.core.placement import Placement
from shmemtest.core.units import format_bytes
from shmemtest.protocol.channel import ADDRESS_VARIABLE, SECRET_VARIABLE

# What the embedded MPICH keeps in /dev/shm, with its default of 64 cells of 16 KiB a rank.
_CELL_BYTES = 17 << 10
_DEFAULT_CELLS = 64
_CONTROL_CELLS = 4
_LIBRARIES = {"Open MPI": "libmpi.so.40", "HYDRA": "libmpi.so.12"}
_VERSION_SECONDS = 20


@dataclass(frozen=True)
class Mpi:
    command: list[str]
    # For the launcher, and so for the ranks.
    environment: dict[str, str]
    # The embedded launcher for one machine, which only forks.
    is_gforker: bool = False


def _host_list(placement: Placement, ranks: int) -> str:
    return ",".join(f"{name}:{slots}" for name, slots in placement.shares(ranks))


def _hydra_placement(placement: Placement, ranks: int) -> list[str]:
    route = (
        ["-iface", placement.interface]
        if placement.interface
        else ["-localhost", placement.address()]
    )
    return ["-wdir", "/", "-hosts", _host_list(placement, ranks), *route]


def _open_mpi_placement(placement: Placement, ranks: int, version: str) -> list[str]:
    words = ["--wdir", "/", "-x", ADDRESS_VARIABLE, "-x", SECRET_VARIABLE]
    words += ["--host", _host_list(placement, ranks)]
    if placement.interface:
        words += ["--mca", "btl_tcp_if_include", placement.interface]
        # From release 5 on, the daemons are PRRTE's, and have options of their own.
        older = re.search(r"\(Open MPI\) [1-4]\.", version)
        daemons = ["--mca", "oob_tcp_if_include"] if older else ["--prtemca", "prte_if_include"]
        words += [*daemons, placement.interface]
    return words


def _slurm_placement(placement: Placement, ranks: int) -> list[str]:
    nodes = ",".join(name for name, share in placement.shares(ranks) for _ in range(share))
    return ["--chdir=/", "--distribution=arbitrary", f"--nodelist={nodes}"]


def _embedded(placement: Placement, ranks: int, carries_payload: bool) -> Mpi:
    try:
        files = metadata.files("mpich") or []
    except metadata.PackageNotFoundError:
        files = []
    # On one host gforker will do, and unlike Hydra it opens no port.
    name = "mpiexec.hydra" if placement.spans_hosts else "mpiexec.gforker"
    launcher = next((os.path.normpath(f.locate()) for f in files if f.name == name), None)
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
    environment = {"UCX_TLS": "self,sysv", "MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_NUM_CELLS": str(cells)}
    if not placement.spans_hosts:
        return Mpi([launcher], environment, is_gforker=True)
    # Hosts that meet over loopback are all this machine, and keep to shared memory. UCX cannot
    # use loopback between what MPI takes for different hosts: it garbles the address.
    if not placement.address().startswith("127."):
        environment["UCX_TLS"] = "self,tcp"
        if placement.interface:
            environment["UCX_NET_DEVICES"] = placement.interface
    return Mpi([launcher, *_hydra_placement(placement, ranks)], environment)


@functools.cache
def launcher_version(launcher: str) -> str:
    try:
        done = subprocess.run(
            [launcher, "--version"],
            capture_output=True,
            errors="replace",
            stdin=subprocess.DEVNULL,
            timeout=_VERSION_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SetupError(f"the MPI launcher {launcher} does not run: {error}") from error
    return done.stdout.replace("OpenRTE", "Open MPI")


def _clusters_own(chosen: str, placement: Placement, ranks: int) -> Mpi:
    try:
        command = shlex.split(chosen)
    except ValueError as error:
        raise SetupError(f"--mpiexec {chosen!r}: {error}") from error
    launcher = shutil.which(command[0]) if command else None
    if not launcher:
        raise SetupError(f"the MPI launcher {chosen!r} was not found")
    version = launcher_version(launcher)
    family = next((name for name in _LIBRARIES if name in version), None)
    environment = {}
    # Left alone, mpi4py would load the embedded library, whoever launched it.
    if family and "MPI4PY_LIBMPI" not in os.environ:
        beside = Path(launcher).absolute().parents[1] / "lib" / _LIBRARIES[family]
        environment["MPI4PY_LIBMPI"] = str(beside) if beside.exists() else beside.name
    if family == "Open MPI":
        command += ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
        command += _open_mpi_placement(placement, ranks, version) if placement.spans_hosts else []
    elif family and placement.spans_hosts:
        command += _hydra_placement(placement, ranks)
    elif version.startswith("slurm") and placement.spans_hosts:
        command += _slurm_placement(placement, ranks)
    elif placement.hosts:
        raise SetupError(
            f"{launcher} is not MPICH's, Open MPI's or Slurm's; name its hosts in --mpiexec"
        )
    return Mpi(command, environment)


def find_mpi(options: Options, ranks: int, carries_payload: bool = False) -> Mpi:
    """Use the cluster's launcher if one is named, else the embedded MPICH's."""
    if options.mpiexec:
        return _clusters_own(options.mpiexec, options.placement, ranks)
    return _embedded(options.placement, ranks, carries_payload)


def mismatch(detail: str) -> SetupError:
    return SetupError(
        f"{detail} the launcher and the MPI library are from different MPIs. Drop --mpiexec to "
        "use the embedded MPICH, or set MPI4PY_LIBMPI to the launcher's own library"
    )
