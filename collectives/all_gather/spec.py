"""AllGather of `count` elements from each rank."""

from typing import Any

from shmemtest.spec import DTYPES, Array, Block, Case, Collective, Region, Slots


class AllGather(Collective):
    dtypes = tuple(DTYPES)
    supports = ("in_place", "teams", "symmetric")
    same_on_every_rank = True

    def input_count(self, case: Case, rank: int) -> int:
        return case.count

    def output_blocks(self, case: Case, rank: int) -> list[Block]:
        return [
            Block(f"rank {source}'s block", case.count, {source: 0}) for source in range(case.ranks)
        ]

    def in_place_offsets(self, case: Case, rank: int) -> tuple[int, int]:
        return rank * case.bytes, 0

    def window_bytes(self, case: Case) -> int:
        return Slots(case).window_bytes

    def rounds(self, case: Case) -> int:
        if case.symmetric:
            return 0
        return Slots(case).rounds

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        return Slots(case).fill(round_index, rank, lambda source: (0, case.bytes))

    def output_layout(self, case: Case, rank: int) -> list[Region] | None:
        return self.blocks_put_directly(case, rank)

    def run_with_mpi(self, case: Case, world: Any, send: Array, receive: Array, op: Any) -> None:
        world.Allgather(send, receive)


OPERATOR = AllGather()
