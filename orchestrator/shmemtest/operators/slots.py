"""The usual window layout: one slot per source rank, refilled until a block has passed through."""

from collections.abc import Callable
from typing import Literal

from shmemtest.core.cases import Case
from shmemtest.core.units import round_up
from shmemtest.operators.contract import Gap, Put, Region

SLOT_ALIGNMENT = 512


class Slots:
    # Whether slots are larger than the blocks need, if the window has room.
    _take_all_room = False

    def __init__(self, case: Case, block_bytes: int | None = None) -> None:
        """`block_bytes` is the most that a rank sends to one peer; by default `count` elements."""
        block = case.bytes if block_bytes is None else block_bytes
        room = case.window_limit // case.ranks // SLOT_ALIGNMENT * SLOT_ALIGNMENT
        if room == 0:
            raise ValueError(
                f"a window of {case.window_limit} bytes is too small: "
                f"{case.ranks} ranks need at least {case.ranks * SLOT_ALIGNMENT}"
            )
        self._ranks = case.ranks
        needed = round_up(max(block, 1), SLOT_ALIGNMENT)
        self.slot_bytes = room if self._take_all_room else min(room, needed)
        self.window_bytes = self.slot_bytes * case.ranks
        self.rounds = -(-block // self.slot_bytes)

    def fill(
        self,
        round_index: int,
        rank: int,
        block_of: Callable[[int], tuple[int, int]],
        buffer: Literal["input", "output"] = "input",
    ) -> list[Region]:
        """Lay out one round. `block_of(source)` gives the offset and size of what it sends."""
        done = round_index * self.slot_bytes
        regions: list[Region] = []
        for source in range(self._ranks):
            slot = source * self.slot_bytes
            start, size = block_of(source)
            sent = 0 if source == rank else max(0, min(self.slot_bytes, size - done))
            if sent:
                regions.append(Put(slot, sent, source, start + done, buffer))
            if sent < self.slot_bytes:
                reason = "own block, read in place" if source == rank else "padding"
                regions.append(Gap(slot + sent, self.slot_bytes - sent, reason))
        return regions


class WideSlots(Slots):
    """Slots that share all of `--window`, so a kernel that lays it out otherwise has room."""

    _take_all_room = True
