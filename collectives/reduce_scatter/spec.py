"""ReduceScatter that leaves `count` elements on each rank."""

from typing import Any

from shmemtest.spec import REDUCTIONS, Array, Block, Case, Reducing, Region, Slots


class ReduceScatter(Reducing):
    reductions = REDUCTIONS
    supports = ("in_place", "teams", "symmetric")

    def input_count(self, case: Case, rank: int) -> int:
        return case.ranks * case.count

    def output_blocks(self, case: Case, rank: int) -> list[Block]:
        sources = dict.fromkeys(range(case.ranks), rank * case.count)
        return [Block(f"the result for rank {rank}", case.count, sources)]

    def window_bytes(self, case: Case) -> int:
        return Slots(case).window_bytes

    def rounds(self, case: Case) -> int:
        if case.symmetric and not case.in_place:
            return 0
        return Slots(case).rounds

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        return Slots(case).fill(round_index, rank, lambda source: (rank * case.bytes, case.bytes))

    def run_with_mpi(self, case: Case, world: Any, send: Array, receive: Array, op: Any) -> None:
        world.Reduce_scatter_block(send, receive, op)


OPERATOR = ReduceScatter()
