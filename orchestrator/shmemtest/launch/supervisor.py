"""Runs one rank's real process, and reports on it. mpiexec starts it, or a fork server does.

It outlives a crash, so it can name the signal. When the launcher goes, for whatever reason, it
kills all that the rank started. It imports little, because there is one for every rank.
"""

import codecs
import os
import select
import signal
import subprocess
from collections.abc import Callable
from contextlib import ExitStack, suppress

from shmemtest.core.startup import collect_garbage_rarely
from shmemtest.launch.descendants import (
    adopt_orphans,
    child_signals,
    exit_when_stopped,
    ignore_stops,
    kill_descendants,
    prepare_child,
)
from shmemtest.launch.forking import fork
from shmemtest.launch.ports import free_bootstrap_address
from shmemtest.protocol.channel import Channel
from shmemtest.protocol.shipping import ROOT_NAME, ROOT_VARIABLE, unpack
from shmemtest.protocol.supervision import Exit, Interrupt, Order, Output, Ping, Pong, Role, Start

_RANK_VARIABLES = ("PMI_RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "SLURM_PROCID")
# The most that a pipe can be made to hold, so that one read empties it.
_PIPE_BYTES = 1 << 20


class _Supervisor:
    def __init__(self, channel: Channel, rank_main: Callable[[], None] | None) -> None:
        self._channel, self._rank_main = channel, rank_main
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
                os.kill(self._child, signal.SIGINT)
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

    def _execute(self, order: Start, output: int) -> int:
        command, environment = self._prepare(order)
        # A debugger gets the launcher's own three streams.
        terminal = self._channel.take_descriptors()
        streams = terminal or [subprocess.DEVNULL, output, output]
        child = subprocess.Popen(
            command,
            env=environment,
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            close_fds=False,  # MPI's launcher speaks to the rank over an inherited socket.
            preexec_fn=prepare_child,
        )
        for descriptor in terminal:
            os.close(descriptor)
        # We reap it ourselves, with the orphans.
        child.returncode = 0
        return child.pid

    def _fork(self, order: Start, output: int, rank_main: Callable[[], None]) -> int:
        def become_the_rank() -> None:
            prepare_child()
            # The launcher learns of a supervisor's death when this socket closes.
            self._channel.socket.close()
            os.dup2(output, 1)
            os.dup2(output, 2)
            os.close(output)
            os.environ.update(order.environment)
            with suppress(OSError):
                os.chdir(order.folder)
            rank_main()

        return fork(become_the_rank, finalise=True)

    def _run(self, order: Start) -> None:
        """Run the command until it, and all that it started, has ended."""
        self.busy = True
        output, writer = os.pipe2(os.O_CLOEXEC)
        os.set_blocking(output, False)
        if self._rank_main:
            self._child = self._fork(order, writer, self._rank_main)
        else:
            self._child = self._execute(order, writer)
        os.close(writer)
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
        self._channel.send(Exit(code=status))

    def _reap(self, status: int) -> int:
        """Return the first failure among the processes that have ended."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                status = status or os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            self.busy = False
        return status


def supervise(rank_main: Callable[[], None] | None = None) -> None:
    """`rank_main` does what the launcher's command would, and is forked in its place."""
    adopt_orphans()
    exit_when_stopped()
    rank = next((int(os.environ[name]) for name in _RANK_VARIABLES if name in os.environ), None)
    # The launcher hanging up, or going silent, is the normal way out.
    with suppress(ConnectionError, TimeoutError):
        channel = Channel(Role.SUPERVISOR, rank)
        supervisor = _Supervisor(channel, rank_main)
        try:
            supervisor.serve()
        finally:
            ignore_stops()
            if supervisor.busy:
                kill_descendants()
            supervisor.cleanup.close()


if __name__ == "__main__":
    collect_garbage_rarely()
    supervise()
