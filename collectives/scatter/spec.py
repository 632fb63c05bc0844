"""Scatter of `count` elements to each rank."""

from typing import Any

from shmemtest.spec import DTYPES, Array, Block, Case, Collective, Gap, Put, Region, root_of


class Scatter(Collective):
    dtypes = tuple(DTYPES)
    axes = ("count", "root")
    supports = ("in_place", "teams", "symmetric")

    def input_count(self, case: Case, rank: int) -> int:
        return case.ranks * case.count * (rank == root_of(case))

    def output_blocks(self, case: Case, rank: int) -> list[Block]:
        return [Block(f"the block for rank {rank}", case.count, {root_of(case): rank * case.count})]

    def in_place_offsets(self, case: Case, rank: int) -> tuple[int, int]:
        return 0, rank * case.bytes * (rank == root_of(case))

    def rounds(self, case: Case) -> int:
        if case.symmetric:
            return 0
        return -(-case.bytes // self.window_bytes(case))

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        window = self.window_bytes(case)
        if rank == root_of(case):
            return [Gap(0, window, "the root reads its input in place")]
        done = round_index * window
        sent = min(window, case.bytes - done)
        put = Put(0, sent, root_of(case), rank * case.bytes + done)
        return [put, Gap(sent, window - sent, "not needed")]

    def output_layout(self, case: Case, rank: int) -> list[Region] | None:
        return self.blocks_put_directly(case, rank)

    def run_with_mpi(self, case: Case, world: Any, send: Array, receive: Array, op: Any) -> None:
        world.Scatter(send if world.rank == root_of(case) else None, receive, root_of(case))


OPERATOR = Scatter()
