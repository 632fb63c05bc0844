"""Imports a rank's modules once, and forks a supervisor for each place that mpiexec makes.

Importing is most of a rank's start, and what it leaves is most of a rank's memory.
Usage: python -m shmemtest.launch.fork_server MODULE MPIEXEC...
"""

import gc
import importlib
import os
import socket
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from shmemtest.core.startup import collect_garbage_rarely
from shmemtest.launch.descendants import (
    adopt_orphans,
    exit_when_stopped,
    ignore_stops,
    kill_descendants,
)
from shmemtest.launch.forking import fork
from shmemtest.launch.supervisor import supervise

_STUB = Path(__file__).with_name("stub.py")
_MOST_BYTES = 1 << 16


def _take_place(
    stubs: socket.socket, variables: bytes, to_mpiexec: int, rank_main: Callable[[], None]
) -> None:
    stubs.close()
    for entry in variables.split(b"\0"):
        name, _, value = entry.partition(b"=")
        os.environb[name] = value
    os.environ["PMI_FD"] = str(to_mpiexec)
    supervise(rank_main)


def _serve(module_name: str, mpiexec: list[str]) -> None:
    """Return once mpiexec has ended."""
    # Only mpiexec and its children have the other end, so nobody else can ask for a process.
    stubs, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with theirs:
        stub = [sys.executable, "-S", str(_STUB), str(theirs.fileno())]
        launcher = subprocess.Popen([*mpiexec, *stub], pass_fds=[theirs.fileno()])
    module = importlib.import_module(module_name)
    module.preload()
    # Every supervisor needs it to end a rank that has not finished.
    importlib.import_module("psutil")
    # A search for garbage would write to every shared page, and so copy it.
    gc.freeze()
    while True:
        variables, files, _, _ = socket.recv_fds(stubs, _MOST_BYTES, 2)
        if not variables:
            break
        fork(partial(_take_place, stubs, variables, files[0], module.main), finalise=False)
        for file in files:
            os.close(file)
    launcher.wait()


def main() -> None:
    collect_garbage_rarely()
    adopt_orphans()
    exit_when_stopped()
    try:
        _serve(sys.argv[1], sys.argv[2:])
    finally:
        ignore_stops()
        kill_descendants()


if __name__ == "__main__":
    main()
