"""AllReduce of a buffer of `count` elements."""

from typing import Any

from shmemtest.spec import (
    REDUCTIONS,
    Array,
    Block,
    Case,
    Gap,
    Put,
    Reducing,
    Region,
    Slots,
    round_up,
)


def share_bytes(case: Case) -> int:
    """Each rank reduces one share, in whole 32-byte units."""
    return round_up(case.bytes, 32 * case.ranks) // case.ranks


class AllReduce(Reducing):
    reductions = REDUCTIONS
    supports = ("in_place", "teams", "symmetric")
    same_on_every_rank = True

    def input_count(self, case: Case, rank: int) -> int:
        return case.count

    def output_blocks(self, case: Case, rank: int) -> list[Block]:
        return [Block("the result", case.count, dict.fromkeys(range(case.ranks), 0))]

    def window_bytes(self, case: Case) -> int:
        return Slots(case, share_bytes(case)).window_bytes

    def rounds(self, case: Case) -> int:
        if case.symmetric:
            return 0
        return 2 * Slots(case, share_bytes(case)).rounds

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        """Even rounds bring the terms of this rank's share; odd ones, the others' results."""
        size = share_bytes(case)
        slots = Slots(case, size)
        piece, gathering = divmod(round_index, 2)

        def share(owner: int) -> tuple[int, int]:
            return owner * size, min(size, case.bytes - owner * size)

        if gathering:
            return slots.fill(piece, rank, share, buffer="output")
        return slots.fill(piece, rank, lambda source: share(rank))

    def output_layout(self, case: Case, rank: int) -> list[Region] | None:
        size = share_bytes(case)
        regions: list[Region] = []
        for owner, start in enumerate(range(0, case.bytes, size or 1)):
            length = min(size, case.bytes - start)
            if owner == rank:
                regions.append(Gap(start, length, "own share, reduced here"))
            else:
                regions.append(Put(start, length, owner, start, "output", "share"))
        return regions

    def bus_factor(self, ranks: int) -> float:
        return 2 * (ranks - 1) / ranks

    def run_with_mpi(self, case: Case, world: Any, send: Array, receive: Array, op: Any) -> None:
        world.Allreduce(send, receive, op)


OPERATOR = AllReduce()
