"""The output of a wrapped command: one pipe for all, and one for each process that asks.

A process that sets a device sends the reading end of a new pipe, and writes to that from then on.
"""

import codecs
import os
import secrets
import select
import socket
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

# The most that a pipe can be made to hold, so that one read empties it.
_PIPE_BYTES = 1 << 20


@dataclass
class _Pipe:
    pid: int | None
    decoder: codecs.IncrementalDecoder = field(
        default_factory=lambda: codecs.getincrementaldecoder("utf-8")("surrogateescape")
    )


class Outputs:
    def __init__(self, on_output: Callable[[int | None, str], None]) -> None:
        """`on_output` is given the writer's pid, or None for the pipe that all share."""
        self._on_output = on_output
        self._shared, self.writer = os.pipe2(os.O_CLOEXEC)
        self._pipes = {self._shared: _Pipe(None)}
        name = f"shmemtest-{secrets.token_hex(8)}"
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        self._socket.bind("\0" + name)
        self.settings = {
            "SHMEMTEST_MODEL_OUTPUT_SOCKET": name,
            "SHMEMTEST_MODEL_OUTPUT_INODE": str(os.fstat(self.writer).st_ino),
        }

    @property
    def descriptors(self) -> list[int]:
        return [self._socket.fileno(), *self._pipes]

    def read(self) -> None:
        """A script prints before it starts a rank, and after the rank has ended."""
        if new := self._new_pipes():
            self._read_from([self._shared])
            self._pipes |= new
        self._read_from(sorted(self._pipes, key=lambda pipe: pipe == self._shared))

    def _new_pipes(self) -> dict[int, _Pipe]:
        new = {}
        with suppress(BlockingIOError):
            while True:
                room = socket.CMSG_SPACE(12) + socket.CMSG_SPACE(4)
                _, extras, _, _ = self._socket.recvmsg(1, room, socket.MSG_CMSG_CLOEXEC)
                parts = {kind: data for _, kind, data in extras}
                pid, user, _ = struct.unpack("=iII", parts[socket.SCM_CREDENTIALS])
                for descriptor in memoryview(parts.get(socket.SCM_RIGHTS, b"")).cast("i"):
                    # Anyone on the machine can reach the socket.
                    if user in (os.getuid(), 0):
                        new[descriptor] = _Pipe(pid)
                    else:
                        os.close(descriptor)
        return new

    def _read_from(self, descriptors: list[int]) -> None:
        for descriptor in filter(readable(descriptors, 0).__contains__, descriptors):
            pipe, data = self._pipes[descriptor], os.read(descriptor, _PIPE_BYTES)
            if text := pipe.decoder.decode(data, final=not data):
                self._on_output(pipe.pid, text)
            if not data:
                del self._pipes[descriptor]
                os.close(descriptor)

    def close(self) -> None:
        self._socket.close()
        for descriptor in (self.writer, *self._pipes):
            os.close(descriptor)


def readable(descriptors: list[int], seconds: float) -> set[int]:
    """By poll(), since select() takes no descriptor past 1023."""
    poller = select.poll()
    for descriptor in descriptors:
        poller.register(descriptor, select.POLLIN)
    return {descriptor for descriptor, _ in poller.poll(seconds * 1000)}
