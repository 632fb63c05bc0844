"""The one protocol between the launcher and the ranks: JSON objects, a line each, on a socket.

The first line carries the run's secret; a connection without it is dropped unheard.
"""

import json
import os
import socket
from collections import deque
from typing import Any

Message = dict[str, Any]

ADDRESS_VARIABLE = "SHMEMTEST_CHANNEL"
SECRET_VARIABLE = "SHMEMTEST_SECRET"


class Lines:
    """Reassembles messages from whatever pieces a stream delivers."""

    def __init__(self) -> None:
        self.unfinished = b""

    def feed(self, data: bytes) -> list[Message]:
        *lines, self.unfinished = (self.unfinished + data).split(b"\n")
        return [json.loads(os.fsdecode(line)) for line in lines]


def encode(message: Message) -> bytes:
    return json.dumps(message).encode() + b"\n"


class Channel:
    """The rank's end."""

    def __init__(self, role: str, rank: int | None, **details: Any) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect("\0" + os.environ[ADDRESS_VARIABLE])
        self._lines = Lines()
        self._received: deque[Message] = deque()
        self.send("hello", secret=os.environ[SECRET_VARIABLE], role=role, rank=rank, **details)

    def send(self, kind: str, **details: Any) -> None:
        self.socket.sendall(encode({"type": kind, **details}))

    def receive(self) -> Message:
        """Raises ConnectionError once the launcher has gone."""
        while not self._received:
            data = self.socket.recv(1 << 16)
            if not data:
                raise ConnectionResetError
            self._received += self._lines.feed(data)
        return self._received.popleft()
