"""Reduce of a buffer of `count` elements."""

from typing import Any

from shmemtest.spec import REDUCTIONS, Array, Block, Case, Reducing, Region, Slots, root_of


class Reduce(Reducing):
    reductions = REDUCTIONS
    axes = ("count", "root")
    supports = ("in_place", "teams", "symmetric")

    def input_count(self, case: Case, rank: int) -> int:
        return case.count

    def output_blocks(self, case: Case, rank: int) -> list[Block]:
        result = Block("the result", case.count, dict.fromkeys(range(case.ranks), 0))
        return [result] if rank == root_of(case) else []

    def window_bytes(self, case: Case) -> int:
        return Slots(case).window_bytes

    def rounds(self, case: Case) -> int:
        if case.symmetric:
            return 0
        return Slots(case).rounds

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        sent = case.bytes * (rank == root_of(case))
        return Slots(case).fill(round_index, rank, lambda source: (0, sent))

    def bus_factor(self, ranks: int) -> float:
        return 1

    def run_with_mpi(self, case: Case, world: Any, send: Array, receive: Array, op: Any) -> None:
        world.Reduce(send, receive if world.rank == root_of(case) else None, op, root_of(case))


OPERATOR = Reduce()
