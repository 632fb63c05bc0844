"""SendRecv of `count` elements from each rank to the one `shift` places after it."""

from typing import Any

from shmemtest.spec import (
    DTYPES,
    Array,
    Axis,
    Block,
    Case,
    Collective,
    Gap,
    Put,
    Region,
    whole_number,
)


def source_of(case: Case, rank: int) -> int:
    shift: int = case.axis("shift")
    return (rank - shift) % case.ranks


class SendRecv(Collective):
    dtypes = tuple(DTYPES)
    axes = ("count", Axis("shift", whole_number(0, 16383), default=1))
    supports = ("in_place", "teams", "symmetric")

    def input_count(self, case: Case, rank: int) -> int:
        return case.count

    def output_blocks(self, case: Case, rank: int) -> list[Block]:
        source = source_of(case, rank)
        return [Block(f"rank {source}'s input", case.count, {source: 0})]

    def rounds(self, case: Case) -> int:
        if case.symmetric and not case.in_place:
            return 0
        return -(-case.bytes // self.window_bytes(case))

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        window, source = self.window_bytes(case), source_of(case, rank)
        if source == rank:
            return [Gap(0, window, "the rank reads its own input in place")]
        done = round_index * window
        sent = min(window, case.bytes - done)
        return [Put(0, sent, source, done), Gap(sent, window - sent, "not needed")]

    def output_layout(self, case: Case, rank: int) -> list[Region] | None:
        return None if case.in_place else self.blocks_put_directly(case, rank)

    def bus_factor(self, ranks: int) -> float:
        return 1

    def run_with_mpi(self, case: Case, world: Any, send: Array, receive: Array, op: Any) -> None:
        target = (world.rank + case.axis("shift")) % case.ranks
        world.Sendrecv(send, target, recvbuf=receive, source=source_of(case, world.rank))


OPERATOR = SendRecv()
