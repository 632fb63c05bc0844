"""The device memory of one call: an input, and an output between guards."""

import numpy as np

from shmemtest.core.dtypes import Array
from shmemtest.operators.arrangement import GUARD_BYTES, Arrangement, Room
from shmemtest.protocol.orders import Buffer
from shmemtest.rank.session import Session
from shmemtest.verify.inputs import POISON

_GUARD = 0xA5


class CallBuffers:
    def __init__(
        self,
        session: Session,
        arrangement: Arrangement,
        room: Room,
        tell_model: bool,
        is_symmetric: bool = False,
    ) -> None:
        """Whatever the output leaves of the `room` is a part of the guard after it."""
        self._session, self._at, self._room = session, arrangement, room
        self._is_symmetric = is_symmetric
        self._before = GUARD_BYTES + arrangement.shift
        self._size = arrangement.room.guarded
        self._whole = self._before + room.guarded + GUARD_BYTES
        self._allocations = [
            session.allocate(size, self._is_symmetric) for size in arrangement.allocations(room)
        ]
        self._start = self._allocations[0]
        self._guarded = self._start + self._before
        self.output = self._guarded + arrangement.output_offset
        self.input = self._guarded + arrangement.input_offset
        if tell_model:
            session.tell_model_of_guards(self._start, self._before, room.guarded)
        if not arrangement.in_place:
            self.input = self._allocations[-1] + arrangement.shift
            if tell_model and arrangement.shift:
                session.tell_model_of_guards(self._allocations[-1], arrangement.shift, room.input)

    def release(self) -> None:
        for address in self._allocations:
            self._session.call("free_window" if self._is_symmetric else "free", address)

    def named(self) -> list[Buffer]:
        """A symmetric buffer is as long as the longest rank's, since a put may name any of that."""
        at, room = self._at, self._room
        output = room.guarded - at.output_offset if self._is_symmetric else at.output_bytes
        return [
            Buffer(name="input", address=self.input, bytes=max(at.input_bytes, room.input)),
            Buffer(name="output", address=self.output, bytes=output),
        ]

    def fill(self, data: Array) -> None:
        self._session.call("fill", self._start, _GUARD, self._before)
        end = self._guarded + self._size
        self._session.call("fill", end, _GUARD, self._start + self._whole - end)
        if self._size:
            self._session.call("fill", self._guarded, POISON, self._size)
        if self._at.shift and not self._at.in_place:
            self._session.call("fill", self._allocations[-1], _GUARD, self._at.shift)
        self._session.upload(self.input, data)

    def enqueue_copy_of(self, other: "CallBuffers") -> None:
        """Have the stream fill these buffers, and their guards, from others of the same call."""
        self._session.call("enqueue_copy", self._start, other._start, self._whole)
        if not self._at.in_place and self._at.input_bytes:
            # A card's asynchronous copy wants aligned addresses, so the shift goes along.
            size = self._at.shift + self._at.input_bytes
            self._session.call("enqueue_copy", self._allocations[-1], other._allocations[-1], size)

    def read_input(self) -> Array:
        return self._session.download(self.input, self._at.input_bytes)

    def read_output(self) -> tuple[Array, str | None]:
        """Return the output and, if a guard was written to, how."""
        whole = self._session.download(self._start, self._whole)
        output = whole[self.output - self._start :][: self._at.output_bytes]
        guards = {
            "before the start": whole[: self._before],
            "past the end": whole[self._before + self._size :],
        }
        for where, guard in guards.items():
            if changed := int(np.count_nonzero(guard != _GUARD)):
                return output, f"{changed} bytes were written {where}"
        return output, None
