"""AllToAll of `count` elements per peer."""

from typing import Any

from shmemtest.spec import DTYPES, Array, Block, Case, Collective, Region, Slots


class AllToAll(Collective):
    dtypes = tuple(DTYPES)
    supports = ("in_place", "teams", "symmetric")

    def input_count(self, case: Case, rank: int) -> int:
        return case.ranks * case.count

    def output_blocks(self, case: Case, rank: int) -> list[Block]:
        return [
            Block(f"rank {source}'s block for rank {rank}", case.count, {source: rank * case.count})
            for source in range(case.ranks)
        ]

    def window_bytes(self, case: Case) -> int:
        return Slots(case).window_bytes

    def rounds(self, case: Case) -> int:
        if case.symmetric and not case.in_place:
            return 0
        return Slots(case).rounds

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        return Slots(case).fill(round_index, rank, lambda source: (rank * case.bytes, case.bytes))

    def output_layout(self, case: Case, rank: int) -> list[Region] | None:
        return None if case.in_place else self.blocks_put_directly(case, rank)

    def run_with_mpi(self, case: Case, world: Any, send: Array, receive: Array, op: Any) -> None:
        world.Alltoall(send, receive)


OPERATOR = AllToAll()
