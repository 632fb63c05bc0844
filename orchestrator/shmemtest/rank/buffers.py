"""The device memory of one call: an input, and an output between guards."""

from dataclasses import dataclass

import numpy as np

from shmemtest.core.cases import Case
from shmemtest.core.dtypes import Array
from shmemtest.operators.contract import Operator
from shmemtest.rank.session import Session
from shmemtest.verify.inputs import POISON

GUARD_BYTES = 512
_GUARD = 0xA5


@dataclass(frozen=True)
class Arrangement:
    """Where a rank's input and output lie. In place, the guarded buffer holds both."""

    input_bytes: int
    output_bytes: int
    in_place: bool
    # The bytes by which the buffers are misaligned.
    shift: int
    input_offset: int
    output_offset: int

    @classmethod
    def of(cls, operator: Operator, case: Case, rank: int) -> "Arrangement":
        return cls(
            operator.input_bytes(case, rank),
            operator.output_bytes(case, rank),
            case.in_place,
            case.misalign * max(case.element.size, operator.output_type(case).size),
            *(operator.in_place_offsets(case, rank) if case.in_place else (0, 0)),
        )

    @property
    def guarded_bytes(self) -> int:
        input_end = self.input_offset + self.input_bytes if self.in_place else 0
        return max(input_end, self.output_offset + self.output_bytes)


class CallBuffers:
    def __init__(self, session: Session, arrangement: Arrangement, tell_model: bool) -> None:
        self._session, self._at = session, arrangement
        self._before = GUARD_BYTES + arrangement.shift
        self._size = arrangement.guarded_bytes
        self._start = session.allocate(self._before + self._size + GUARD_BYTES)
        self._allocations = [self._start]
        self._guarded = self._start + self._before
        self.output = self._guarded + arrangement.output_offset
        self.input = self._guarded + arrangement.input_offset
        if tell_model:
            session.tell_model_of_guards(self._start, self._before, self._size)
        if not arrangement.in_place:
            self._allocations.append(session.allocate(arrangement.shift + arrangement.input_bytes))
            self.input = self._allocations[-1] + arrangement.shift
            if tell_model and arrangement.shift:
                session.tell_model_of_guards(
                    self._allocations[-1], arrangement.shift, arrangement.input_bytes
                )

    def release(self) -> None:
        for address in self._allocations:
            self._session.call("free", address)

    def fill(self, data: Array) -> None:
        self._session.call("fill", self._start, _GUARD, self._before)
        self._session.call("fill", self._guarded + self._size, _GUARD, GUARD_BYTES)
        if self._size:
            self._session.call("fill", self._guarded, POISON, self._size)
        self._session.upload(self.input, data)

    def read_input(self) -> Array:
        return self._session.download(self.input, self._at.input_bytes)

    def read_output(self) -> tuple[Array, str | None]:
        """Return the output and, if a guard was written to, how."""
        whole = self._session.download(self._start, self._before + self._size + GUARD_BYTES)
        output = whole[self.output - self._start :][: self._at.output_bytes]
        guards = {"before the start": whole[: self._before], "past the end": whole[-GUARD_BYTES:]}
        for where, guard in guards.items():
            if changed := int(np.count_nonzero(guard != _GUARD)):
                return output, f"{changed} bytes were written {where}"
        return output, None
