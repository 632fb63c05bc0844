"""Gather of `count` elements from each rank."""

from typing import Any

from shmemtest.spec import DTYPES, Array, Block, Case, Collective, Region, Slots, root_of


class Gather(Collective):
    dtypes = tuple(DTYPES)
    axes = ("count", "root")
    supports = ("in_place", "teams", "symmetric")

    def input_count(self, case: Case, rank: int) -> int:
        return case.count

    def output_blocks(self, case: Case, rank: int) -> list[Block]:
        sources = range(case.ranks if rank == root_of(case) else 0)
        return [Block(f"rank {source}'s block", case.count, {source: 0}) for source in sources]

    def in_place_offsets(self, case: Case, rank: int) -> tuple[int, int]:
        return rank * case.bytes * (rank == root_of(case)), 0

    def window_bytes(self, case: Case) -> int:
        return Slots(case).window_bytes

    def rounds(self, case: Case) -> int:
        if case.symmetric:
            return 0
        return Slots(case).rounds

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        sent = case.bytes * (rank == root_of(case))
        return Slots(case).fill(round_index, rank, lambda source: (0, sent))

    def output_layout(self, case: Case, rank: int) -> list[Region] | None:
        return self.blocks_put_directly(case, rank)

    def run_with_mpi(self, case: Case, world: Any, send: Array, receive: Array, op: Any) -> None:
        world.Gather(send, receive if world.rank == root_of(case) else None, root_of(case))


OPERATOR = Gather()
