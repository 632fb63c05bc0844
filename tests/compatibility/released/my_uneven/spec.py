"""AllToAllV, as in MoE dispatch: each peer gets 0, 1, 2 or 3 times `count` elements."""

from typing import Any

from shmemtest.spec import Array, Block, Case, Collective, Region, WideSlots

MAX_WEIGHT = 3


def block_count(case: Case, source: int, target: int) -> int:
    """Of every four ranks, the third receives nothing and the fourth sends nothing."""
    return (source + 1) * (target + 2) % (MAX_WEIGHT + 1) * case.count


def block_start(case: Case, source: int, target: int) -> int:
    return sum(block_count(case, source, earlier) for earlier in range(target))


def slots(case: Case) -> WideSlots:
    return WideSlots(case, MAX_WEIGHT * case.bytes)


class AllToAllV(Collective):
    def input_count(self, case: Case, rank: int) -> int:
        return block_start(case, rank, case.ranks)

    def output_blocks(self, case: Case, rank: int) -> list[Block]:
        return [
            Block(
                f"rank {source}'s block for rank {rank}",
                block_count(case, source, rank),
                {source: block_start(case, source, rank)},
            )
            for source in range(case.ranks)
        ]

    def window_bytes(self, case: Case) -> int:
        return slots(case).window_bytes

    def rounds(self, case: Case) -> int:
        return slots(case).rounds

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        def block(source: int) -> tuple[int, int]:
            size = case.element.size
            return block_start(case, source, rank) * size, block_count(case, source, rank) * size

        return slots(case).fill(round_index, rank, block)

    def run_with_mpi(self, case: Case, world: Any, send: Array, receive: Array, op: Any) -> None:
        size, peers = case.element.size, range(case.ranks)
        sent = [block_count(case, world.rank, peer) * size for peer in peers]
        received = [block_count(case, peer, world.rank) * size for peer in peers]
        world.Alltoallv([send, sent], [receive, received])


OPERATOR = AllToAllV()

# What happens when the kernel's puts depart from layout():
#   "hint"    they are reported only where they explain a failure, so any layout that works passes
#   "strict"  the case fails
#   "off"     layout() is not used
LAYOUT_CHECK = "hint"
