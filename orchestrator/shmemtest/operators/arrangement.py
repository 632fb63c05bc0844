"""Where a call's input and output lie, and how much memory they take."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from shmemtest.core.cases import Case
from shmemtest.core.units import round_up
from shmemtest.operators.contract import Operator

GUARD_BYTES = 512
# Of each symmetric allocation: kWindowAlignment in native/host/session.cpp.
HEAP_ALIGNMENT = 512


class Room(NamedTuple):
    """The bytes of the buffer between the guards, and of the input's own."""

    guarded: int
    input: int

    @classmethod
    def for_all(cls, rooms: "Iterable[Room]") -> "Room":
        """A symmetric allocation has one size on every rank."""
        return cls(*map(max, zip(*rooms, strict=True)))


@dataclass(frozen=True)
class Arrangement:
    """Of one rank. In place, the guarded buffer holds both the input and the output."""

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
    def room(self) -> Room:
        if not self.in_place:
            return Room(self.output_bytes, self.input_bytes)
        ends = self.input_offset + self.input_bytes, self.output_offset + self.output_bytes
        return Room(max(ends), 0)

    def allocations(self, room: Room) -> list[int]:
        """The guarded buffer's size, and then the input's if it has one of its own."""
        guarded = GUARD_BYTES + self.shift + room.guarded + GUARD_BYTES
        return [guarded] if self.in_place else [guarded, self.shift + room.input]


def symmetric_bytes(operator: Operator, case: Case) -> int:
    """What one operator's buffers take of the symmetric heap."""
    if not case.symmetric:
        return 0
    team, _ = case.team_of(0)
    ranks = [Arrangement.of(operator, team, rank) for rank in range(team.ranks)]
    sizes = ranks[0].allocations(Room.for_all(each.room for each in ranks))
    return sum(round_up(max(size, 1), HEAP_ALIGNMENT) for size in sizes)
