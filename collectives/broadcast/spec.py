"""Broadcast of `count` elements."""

from typing import Any

from shmemtest.spec import DTYPES, Array, Block, Case, Collective, Gap, Put, Region, root_of


class Broadcast(Collective):
    dtypes = tuple(DTYPES)
    axes = ("count", "root")
    supports = ("in_place", "teams", "symmetric")
    same_on_every_rank = True

    def input_count(self, case: Case, rank: int) -> int:
        return case.count

    def output_blocks(self, case: Case, rank: int) -> list[Block]:
        return [Block(f"rank {root_of(case)}'s input", case.count, {root_of(case): 0})]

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
        return [Put(0, sent, root_of(case), done), Gap(sent, window - sent, "not needed")]

    def output_layout(self, case: Case, rank: int) -> list[Region] | None:
        return self.blocks_put_directly(case, rank)

    def bus_factor(self, ranks: int) -> float:
        return 1

    def run_with_mpi(self, case: Case, world: Any, send: Array, receive: Array, op: Any) -> None:
        if world.rank == root_of(case):
            receive[:] = send
        world.Bcast(receive, root_of(case))


OPERATOR = Broadcast()
