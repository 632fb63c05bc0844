"""For a process that answers for all that it starts: adopts orphans, and leaves none behind."""

import ctypes
import os
import resource
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from shmemtest.protocol.mpi_files import mpi_files

if TYPE_CHECKING:
    import psutil

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_STOPS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)

_prctl = ctypes.CDLL(None).prctl


def adopt_orphans() -> None:
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def exit_when_stopped() -> None:
    """So that the clean-up runs."""
    for number in _STOPS:
        signal.signal(number, lambda *_: sys.exit(0))


def ignore_stops() -> None:
    """So that the clean-up is finished."""
    for number in _STOPS:
        signal.signal(number, signal.SIG_IGN)


def prepare_child() -> None:
    """Call between fork and exec."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))


def child_signals() -> int:
    """Return a pipe that gets a byte when a child ends, so that one select() sees everything."""
    reader, writer = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    return reader


def kill_all(processes: Iterable["psutil.Process"]) -> None:
    """All are stopped first, so that none sees another die and acts on it."""
    import psutil

    victims = list(processes)
    for process in victims:
        with suppress(psutil.Error):
            process.suspend()
    for process in victims:
        with suppress(psutil.Error):
            for file in mpi_files(process.pid):
                file.unlink(missing_ok=True)
            process.kill()


def _has_living_children() -> bool:
    """Reaps the others."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def kill_descendants() -> None:
    # Orphans come to us, so each round finds what the last one's victims had started.
    while _has_living_children():
        import psutil

        kill_all(psutil.Process().children(recursive=True))
        os.wait()
