"""Runs a function as a process of its own, which has all that this one has imported."""

import atexit
import ctypes
import gc
import io
import os
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress


def _exit_in_order(status: int) -> None:
    """The interpreter's own end would take every object apart, and so copy every shared page."""
    # The parent's objects are frozen, and so are not among these.
    files = [each for each in gc.get_objects() if issubclass(type(each), io.IOBase)]
    atexit._run_exitfuncs()
    for file in (*files, sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            file.flush()
    # Runs the native libraries' destructors.
    ctypes.PyDLL(None).exit(status)


def fork(function: Callable[[], object], finalise: bool) -> int:
    """Return the child's pid. With `finalise`, its exit handlers run and its files are flushed."""
    if pid := os.fork():
        return pid
    status = 1
    try:
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGCHLD):
            signal.signal(number, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        function()
        status = 0
    except SystemExit as stop:
        if isinstance(stop.code, int | None):
            status = stop.code or 0
        else:
            print(stop.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        # The child must never return into its parent's callers, and do their clean-up.
        try:
            if finalise:
                _exit_in_order(status)
        finally:
            os._exit(status)
