"""One mpiexec, and the launcher's end of the channel to its ranks."""

import hmac
import os
import secrets
import selectors
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from shmemtest.core.errors import SetupError
from shmemtest.core.options import Options
from shmemtest.launch.mpi import find_mpi, mismatch
from shmemtest.launch.open_files import allow_open_files
from shmemtest.protocol.channel import ADDRESS_VARIABLE, SECRET_VARIABLE, keep_alive
from shmemtest.protocol.supervision import Disconnected, Hello, Order, Reply, Role
from shmemtest.protocol.wire import Lines, encode

_HELLO_BYTES = 4096
_GRACE_SECONDS = 10
_MOMENT_SECONDS = 0.02
_RANK_ENVIRONMENT = {
    # The user's working folder must not shadow the ranks' imports.
    "PYTHONSAFEPATH": "1",
    # What a rank has printed must not die with it in a buffer.
    "PYTHONUNBUFFERED": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # UCX would otherwise catch a rank's crash and print its own trace.
    "UCX_HANDLE_ERRORS": "none",
    "UCX_ERROR_SIGNALS": "",
}


class Received(NamedTuple):
    rank: int
    role: Role
    message: Reply


class PythonRank(NamedTuple):
    """What every rank will run. On one machine they can then be forked from one process."""

    # It has `preload()`, which is called before the forks, and `main()`.
    module: str
    # What must be set when the process starts, such as the loader's search path.
    environment: dict[str, str]


@dataclass
class _Peer:
    socket: socket.socket
    lines: Lines[Reply] = field(default_factory=lambda: Lines(Reply))
    role: Role | None = None
    rank: int = 0


class Job:
    def __init__(
        self,
        options: Options,
        ranks: int,
        mpi_payload: bool = False,
        python: PythonRank | None = None,
    ) -> None:
        self.ranks = ranks
        self.spans_hosts = options.placement.spans_hosts
        # Each rank's host and memory domain, as its supervisor gave them.
        self.hellos: dict[int, Hello] = {}
        mpi = self._mpi = find_mpi(options, ranks, mpi_payload)
        allow_open_files(ranks, per_rank=3 if mpi.is_gforker else 2)
        self.rank_environment = _RANK_ENVIRONMENT | mpi.environment
        self._secret = secrets.token_hex(16)
        self._peers: dict[tuple[Role, int], _Peer] = {}
        self._sockets: list[socket.socket] = []
        self._inbox: list[Received] = []
        self._launcher_output = b""
        self._selector = selectors.DefaultSelector()

        self._listener = socket.socket(socket.AF_INET if self.spans_hosts else socket.AF_UNIX)
        if self.spans_hosts:
            self._listener.bind((options.placement.address(), 0))
            address = "{}:{}".format(*self._listener.getsockname())
        else:
            address = f"shmemtest-{secrets.token_hex(8)}"
            self._listener.bind("\0" + address)
        self._listener.listen(4 * ranks)
        self.watch(self._listener.fileno(), self._accept)
        environment = os.environ | self.rank_environment
        environment |= {ADDRESS_VARIABLE: address, SECRET_VARIABLE: self._secret}
        command = [*mpi.command, "-n", str(ranks)]
        self._has_fork_server = bool(python) and mpi.is_gforker
        if python and self._has_fork_server:
            command[:0] = [sys.executable, "-m", "shmemtest.launch.fork_server", python.module]
            environment |= python.environment
        else:
            command += [sys.executable, "-m", "shmemtest.launch.supervisor"]
        # In a session of its own, so that Ctrl-C reaches only us and we end the ranks in order.
        self._mpiexec = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        assert self._mpiexec.stdout
        self._output = self._mpiexec.stdout
        self.watch(self._output.fileno(), self._read_launcher)

    def watch(self, descriptor: int, on_readable: Callable[[], None]) -> None:
        self._selector.register(descriptor, selectors.EVENT_READ, on_readable)

    def unwatch(self, descriptor: int) -> None:
        self._selector.unregister(descriptor)

    def poll(self, seconds: float) -> list[Received]:
        for key, _ in self._selector.select(seconds):
            key.data()
        messages, self._inbox = self._inbox, []
        return messages

    def connected(self, role: Role) -> set[int]:
        return {rank for peer_role, rank in self._peers if peer_role == role}

    def send(self, role: Role, rank: int, message: Order, files: Sequence[int] = ()) -> None:
        """Open `files` go with the message, on one host only."""
        connection, data = self._peers[role, rank].socket, encode(message)
        # A rank that has died is reported by its supervisor.
        with suppress(OSError):
            sent = socket.send_fds(connection, [data], files) if files else 0
            connection.sendall(data[sent:])

    def _accept(self) -> None:
        connection, _ = self._listener.accept()
        if self.spans_hosts:
            keep_alive(connection)
        self._sockets.append(connection)
        self.watch(connection.fileno(), partial(self._read, _Peer(connection)))

    def _read(self, peer: _Peer) -> None:
        silent = False
        try:
            data = peer.socket.recv(1 << 20)
            messages = peer.lines.feed(data)
        except OSError as error:
            data, messages = b"", []
            silent = not isinstance(error, ConnectionResetError)
        except ValueError as error:
            if peer.role:
                raise SetupError(
                    f"rank {peer.rank} sent what this shmemtest cannot read; install the same "
                    f"version on every machine\n{error}"
                ) from error
            data, messages = b"", []
        if peer.role is None and messages:
            self._admit(peer, messages[0])
        if peer.role:
            ended = [] if data else [Disconnected(silent=silent)]
            self._inbox += [Received(peer.rank, peer.role, m) for m in [*messages, *ended]]
        stranger = peer.role is None and (messages or len(peer.lines.unfinished) > _HELLO_BYTES)
        if stranger or not data:
            self.unwatch(peer.socket.fileno())
            peer.socket.close()

    def _admit(self, peer: _Peer, hello: Reply) -> None:
        if not isinstance(hello, Hello):
            return
        if not hmac.compare_digest(ascii(hello.secret), ascii(self._secret)):
            return
        role, rank = hello.role, hello.rank
        if hello.size not in (None, self.ranks):
            raise mismatch(f"{self.ranks} ranks were started, but MPI made worlds of {hello.size}:")
        if rank is None and self.ranks == 1:
            rank = 0
        if rank is None or rank not in range(self.ranks) or (role, rank) in self._peers:
            raise mismatch(f"the {self.ranks} processes were not given distinct ranks:")
        peer.role, peer.rank = role, rank
        self._peers[role, rank] = peer
        if role is Role.SUPERVISOR:
            self.hellos[rank] = hello

    def _read_launcher(self) -> None:
        data = os.read(self._output.fileno(), 1 << 16)
        self._launcher_output = (self._launcher_output + data)[-4096:]
        if data:
            return
        self.unwatch(self._output.fileno())
        if len(self.connected(Role.SUPERVISOR)) < self.ranks:
            said = self._launcher_output.decode(errors="replace").strip()
            raise SetupError(
                f"mpiexec ended before it had started {self.ranks} ranks\n{said}".strip()
            )

    def close(self, silent: Collection[int] = ()) -> None:
        """Hanging up tells each supervisor to kill its rank and leave. The silent may not."""
        self._selector.close()
        self._listener.close()
        heard = self.connected(Role.SUPERVISOR) - set(silent)
        supervisors = [self._peers[Role.SUPERVISOR, rank].socket for rank in heard]
        for connection in supervisors:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_WR)
        deadline = time.monotonic() + _GRACE_SECONDS
        for connection in supervisors:
            with suppress(OSError):
                connection.settimeout(max(0.01, deadline - time.monotonic()))
                while connection.recv(1 << 20):
                    pass
        for connection in self._sockets:
            connection.close()
        # Other launchers have files and daemons of their own to clear. gforker has none, and would
        # spin for seconds over ranks that never finalised. A fork server reaps what is left.
        to_leave = _MOMENT_SECONDS if self._mpi.is_gforker else 2
        cleans_up = self._has_fork_server or not self._mpi.is_gforker
        to_clean_up = _GRACE_SECONDS if cleans_up else _MOMENT_SECONDS
        for stop, seconds in ((signal.SIGTERM, to_leave), (signal.SIGKILL, to_clean_up)):
            with suppress(subprocess.TimeoutExpired):
                self._mpiexec.communicate(timeout=seconds)
            if self._mpiexec.returncode is None:
                os.killpg(self._mpiexec.pid, stop)
        self._mpiexec.wait()
        self._output.close()
