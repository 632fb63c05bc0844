"""Runs a wrapped command, and kills all that it started once the launcher has gone."""

import os
import select
import socket
import subprocess
import sys
from contextlib import suppress

from shmemtest.launch.descendants import (
    adopt_orphans,
    child_signals,
    exit_when_stopped,
    ignore_stops,
    kill_descendants,
    prepare_child,
)
from shmemtest.protocol.supervision import Exit, Start, Unstartable
from shmemtest.protocol.wire import decode, encode


def _keep(launcher: socket.socket) -> None:
    order, signals = decode(launcher.makefile("rb").readline(), Start), child_signals()
    try:
        command = subprocess.Popen(
            order.command,
            env=order.environment,
            preexec_fn=prepare_child,
            # A script's `kill 0` is for its own processes.
            start_new_session=True,
        )
    except OSError as error:
        launcher.sendall(encode(Unstartable(reason=str(error.strerror))))
        return
    while launcher.fileno() not in select.select([signals, launcher.fileno()], [], [])[0]:
        os.read(signals, 1 << 16)
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == command.pid:
                    command.returncode = os.waitstatus_to_exitcode(ended[1])
                    launcher.sendall(encode(Exit(code=command.returncode)))
        except ChildProcessError:
            return


def main() -> None:
    adopt_orphans()
    exit_when_stopped()
    with socket.socket(fileno=int(sys.argv[1])) as launcher:
        try:
            with suppress(ConnectionError, ValueError):
                _keep(launcher)
        finally:
            ignore_stops()
            kill_descendants()


if __name__ == "__main__":
    main()
