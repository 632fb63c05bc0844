"""The one protocol between the launcher and the ranks: JSON objects, a line each, on a socket.

The first line carries the run's secret; a connection without it is dropped unheard.
"""

import json
import os
import socket
from collections import deque
from pathlib import Path
from typing import Any

Message = dict[str, Any]

ADDRESS_VARIABLE = "SHMEMTEST_CHANNEL"
SECRET_VARIABLE = "SHMEMTEST_SECRET"
SILENCE_SECONDS = 10


class Lines:
    """Reassembles messages from whatever pieces a stream delivers."""

    def __init__(self) -> None:
        self.unfinished = b""

    def feed(self, data: bytes) -> list[Message]:
        *lines, self.unfinished = (self.unfinished + data).split(b"\n")
        return [json.loads(os.fsdecode(line)) for line in lines]


def encode(message: Message) -> bytes:
    return json.dumps(message).encode() + b"\n"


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

    def __init__(self, role: str, rank: int | None, **details: Any) -> None:
        host, is_tcp, port = os.environ[ADDRESS_VARIABLE].partition(":")
        self.socket = socket.socket(socket.AF_INET if is_tcp else socket.AF_UNIX)
        if is_tcp:
            keep_alive(self.socket)
        self.socket.connect((host, int(port)) if is_tcp else f"\0{host}")
        self.own_address: str = self.socket.getsockname()[0] if is_tcp else "127.0.0.1"
        self._lines = Lines()
        self._received: deque[Message] = deque()
        self._descriptors: list[int] = []
        self.send("hello", secret=os.environ[SECRET_VARIABLE], role=role, rank=rank, **details)

    def send(self, kind: str, **details: Any) -> None:
        self.socket.sendall(encode({"type": kind, **details}))

    @property
    def has_message(self) -> bool:
        """Whether one has been read from the socket already."""
        return bool(self._received)

    def take_descriptors(self) -> list[int]:
        """The open files that came with the messages so far."""
        taken, self._descriptors = self._descriptors, []
        return taken

    def receive(self) -> Message:
        """Raises OSError once the launcher has gone."""
        while not self._received:
            data, descriptors, _, _ = socket.recv_fds(self.socket, 1 << 16, 3)
            self._descriptors += descriptors
            if not data:
                raise ConnectionResetError
            self._received += self._lines.feed(data)
        return self._received.popleft()
