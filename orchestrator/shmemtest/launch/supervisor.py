"""What mpiexec starts for each rank: runs the rank's real process, and reports on it.

It outlives a crash, so it can name the signal. When the launcher goes, for whatever reason, it
kills all that the rank started. It imports little, because there is one for every rank.
"""

import codecs
import os
import select
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress

from shmemtest.core.startup import collect_garbage_rarely
from shmemtest.launch.descendants import (
    adopt_orphans,
    child_signals,
    kill_descendants,
    prepare_child,
)
from shmemtest.launch.ports import free_bootstrap_address
from shmemtest.protocol.channel import Channel
from shmemtest.protocol.shipping import ROOT_NAME, ROOT_VARIABLE, unpack
from shmemtest.protocol.supervision import Exit, Interrupt, Order, Output, Ping, Pong, Role, Start

_RANK_VARIABLES = ("PMI_RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "SLURM_PROCID")
# The most that a pipe can be made to hold, so that one read empties it.
_PIPE_BYTES = 1 << 20


class _Supervisor:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self.busy = False
        self.cleanup = ExitStack()
        self._signals = child_signals()
        # Passes on what the running rank has printed so far.
        self._drain: Callable[[], object] = lambda: None

    def serve(self) -> None:
        while True:
            self._answer(self._channel.receive())

    def _answer(self, order: Order) -> None:
        if isinstance(order, Ping):
            self._drain()
            self._channel.send(Pong(bootstrap=free_bootstrap_address(self._channel.own_address)))
        elif isinstance(order, Interrupt):
            if self.busy:
                os.kill(self._child.pid, signal.SIGINT)
        elif isinstance(order, Start):
            self._run(order)

    def _prepare(self, order: Start) -> tuple[list[str], dict[str, str]]:
        command, environment = order.command, os.environ | order.environment
        with suppress(OSError):
            os.chdir(order.folder)
        if files := order.files:
            import tempfile

            root = f"{self.cleanup.enter_context(tempfile.TemporaryDirectory())}/{ROOT_NAME}"
            unpack(files, root)
            folders = dict.fromkeys((root + name).rpartition("/")[0] for name in files)
            search = ":".join(filter(None, [*folders, environment.get("LD_LIBRARY_PATH")]))
            environment |= {ROOT_VARIABLE: root, "LD_LIBRARY_PATH": search}
            command = [root + word if word in files else word for word in command]
        return command, environment

    def _run(self, order: Start) -> None:
        """Run the command until it, and all that it started, has ended."""
        command, environment = self._prepare(order)
        self.busy = True
        output, writer = os.pipe2(os.O_CLOEXEC)
        os.set_blocking(output, False)
        # A debugger gets the launcher's own three streams.
        streams = self._channel.take_descriptors() or [subprocess.DEVNULL, writer, writer]
        try:
            child = subprocess.Popen(
                command,
                env=environment,
                stdin=streams[0],
                stdout=streams[1],
                stderr=streams[2],
                close_fds=False,  # MPI's launcher speaks to the rank over an inherited socket.
                preexec_fn=prepare_child,
            )
        finally:
            for descriptor in {*streams, writer} - {subprocess.DEVNULL}:
                os.close(descriptor)
        self._child = child
        decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        watched = [self._channel.socket.fileno(), self._signals, output]

        def forward() -> None:
            with suppress(BlockingIOError):
                if output in watched:
                    data = os.read(output, _PIPE_BYTES)
                    self._channel.send(Output(text=decoder.decode(data, final=not data)))
                    if not data:
                        watched.remove(output)

        self._drain = forward
        status = 0
        while output in watched or self.busy:
            ready, _, _ = select.select(watched, [], [])
            if watched[0] in ready or self._channel.has_message:
                self._answer(self._channel.receive())
            if output in ready:
                forward()
            if self._signals in ready:
                os.read(self._signals, 1 << 16)
                status = self._reap(status)
                if status:
                    kill_descendants()
                    self.busy = False
        os.close(output)
        child.returncode = status
        self._channel.send(Exit(code=status))

    def _reap(self, status: int) -> int:
        """Return the first failure among the processes that have ended."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                status = status or os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            self.busy = False
        return status


def main() -> None:
    collect_garbage_rarely()
    adopt_orphans()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))
    rank = next((int(os.environ[name]) for name in _RANK_VARIABLES if name in os.environ), None)
    # The launcher hanging up, or going silent, is the normal way out.
    with suppress(ConnectionError, TimeoutError):
        channel = Channel(Role.SUPERVISOR, rank)
        supervisor = _Supervisor(channel)
        try:
            supervisor.serve()
        finally:
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                signal.signal(number, signal.SIG_IGN)
            if supervisor.busy:
                kill_descendants()
            supervisor.cleanup.close()


if __name__ == "__main__":
    main()
