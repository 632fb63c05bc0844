"""Runs one rank under gdb, at the user's terminal."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from shmemtest.core.tools import require
from shmemtest.launch.watchdog import Aborted, Watchdog
from shmemtest.protocol.supervision import Interrupt, Role


def under_gdb(command: Sequence[str]) -> list[str]:
    return [require("gdb", "install it"), "-quiet", "-return-child-result", "--args", *command]


@contextmanager
def debugging(watchdog: Watchdog, rank: int) -> Iterator[None]:
    """Ctrl-C goes to gdb, and a failure leaves the ranks there to be looked at until gdb ends."""
    before = signal.signal(
        signal.SIGINT, lambda *_: watchdog.job.send(Role.SUPERVISOR, rank, Interrupt())
    )
    try:
        yield
    except Aborted:
        while rank not in watchdog.exited:
            watchdog.linger(0.1, lambda: rank in watchdog.exited)
            watchdog.evidence.tick()
        raise
    finally:
        signal.signal(signal.SIGINT, before)
