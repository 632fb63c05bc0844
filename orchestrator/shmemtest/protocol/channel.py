"""The socket between the launcher and a rank or its supervisor."""

import os
import socket
from collections import deque
from pathlib import Path
from typing import TypeVar

from shmemtest.protocol.supervision import Hello, Order, Reply, Role
from shmemtest.protocol.wire import Lines, encode

ADDRESS_VARIABLE = "SHMEMTEST_CHANNEL"
SECRET_VARIABLE = "SHMEMTEST_SECRET"
SILENCE_SECONDS = 10

_Order = TypeVar("_Order", bound=Order)


def keep_alive(connection: socket.socket) -> None:
    """Have the kernel end a connection to a host that has gone silent."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option, value in (
        (socket.TCP_NODELAY, 1),
        (socket.TCP_KEEPIDLE, 2),
        (socket.TCP_KEEPINTVL, 1),
        (socket.TCP_USER_TIMEOUT, SILENCE_SECONDS * 1000),
    ):
        connection.setsockopt(socket.IPPROTO_TCP, option, value)


def memory_domain() -> str:
    """Equal for processes that can open each other's memory through /proc."""
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return f"{boot} {Path('/proc/self/ns/pid').readlink()}"


class Channel:
    """The rank's end."""

    def __init__(self, role: Role, rank: int | None, size: int | None = None) -> None:
        host, is_tcp, port = os.environ[ADDRESS_VARIABLE].partition(":")
        self.socket = socket.socket(socket.AF_INET if is_tcp else socket.AF_UNIX)
        if is_tcp:
            keep_alive(self.socket)
        self.socket.connect((host, int(port)) if is_tcp else f"\0{host}")
        self.own_address: str = self.socket.getsockname()[0] if is_tcp else "127.0.0.1"
        self._lines = Lines(Order)
        self._received: deque[Order] = deque()
        self._descriptors: list[int] = []
        self.send(
            Hello(
                secret=os.environ[SECRET_VARIABLE],
                role=role,
                rank=rank,
                size=size,
                host=socket.gethostname(),
                memory_domain=memory_domain(),
            )
        )

    def send(self, reply: Reply) -> None:
        self.socket.sendall(encode(reply))

    @property
    def has_message(self) -> bool:
        """Whether one has been read from the socket already."""
        return bool(self._received)

    def take_descriptors(self) -> list[int]:
        """The open files that came with the messages so far."""
        taken, self._descriptors = self._descriptors, []
        return taken

    def receive(self) -> Order:
        """Raises OSError once the launcher has gone."""
        while not self._received:
            data, descriptors, _, _ = socket.recv_fds(self.socket, 1 << 16, 3)
            self._descriptors += descriptors
            if not data:
                raise ConnectionResetError
            self._received += self._lines.feed(data)
        return self._received.popleft()

    def expect(self, kind: type[_Order]) -> _Order:
        order = self.receive()
        assert isinstance(order, kind), order
        return order
