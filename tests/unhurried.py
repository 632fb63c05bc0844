"""Runs the command with deadlines that a busy machine cannot bring forward.

A test of a timeout needs a short one, and must still pass when the ranks get no CPU for that long.
So while any of them has work to do, this clock goes only as fast as they are given time.
"""

import runpy
import sys
import time
from contextlib import suppress

import psutil

_STEP_SECONDS = 0.1


def unhurried(default_timeout=60):
    """The words to put before `python -m shmemtest`."""
    return [sys.executable, __file__, str(default_timeout)]


def _census():
    """Each process's CPU time so far, and whether any thread waits for a CPU or for the disk."""
    spent, is_busy = {}, False
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            spent[process.pid] = sum(process.cpu_times()[:2])
            states = {psutil.Process(thread.id).status() for thread in process.threads()}
            is_busy |= bool(states & {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP})
    return spent, is_busy


class Clock:
    def __init__(self, census=_census, wall=time.monotonic):
        self._census, self._wall = census, wall
        self._now, self._looked, self._spent = 0.0, wall(), {}

    def monotonic(self):
        if (passed := self._wall() - self._looked) >= _STEP_SECONDS:
            spent, is_busy = self._census()
            given = max((spent[pid] - self._spent.get(pid, 0) for pid in spent), default=0)
            # If we were starved ourselves, the others may have been waiting for us.
            self._now += min(passed, given if is_busy else 3 * _STEP_SECONDS)
            self._looked, self._spent = self._looked + passed, spent
        return self._now


if __name__ == "__main__":
    from shmemtest.core import settings

    settings.DEFAULT_TIMEOUT = float(sys.argv[1])
    from shmemtest.launch import deadline

    deadline.time = Clock()
    del sys.argv[1:5]
    runpy.run_module("shmemtest", run_name="__main__")
