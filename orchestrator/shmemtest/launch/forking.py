"""Runs a function as a process of its own, which has all that this one has imported."""

import ctypes
import os
import signal
import sys
import traceback
from collections.abc import Callable


def fork(function: Callable[[], object], finalise: bool) -> int:
    """Return the child's pid. With `finalise` it ends as a script does, with every exit handler."""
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
        if finalise:
            ctypes.pythonapi.Py_Exit(status)
        os._exit(status)
