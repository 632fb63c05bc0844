"""AllToAllV, as in MoE dispatch. `traffic` says how many elements each rank sends each other."""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from shmemtest.spec import DTYPES, Array, Block, Case, Chip, Collective, Region, Slots

MAX_RANKS = 64
MAX_FILE_BYTES = 1 << 20

# From the source, the target and the number of ranks to a block's size, in units of `count`.
TRAFFIC: dict[str | None, Callable[[int, int, int], int]] = {
    # Of every four ranks, the third receives nothing and the fourth sends nothing.
    None: lambda source, target, ranks: (source + 1) * (target + 2) % 4,
    "uniform": lambda source, target, ranks: 1,
    "skewed": lambda source, target, ranks: ranks // (target + 1),
    "hot": lambda source, target, ranks: ranks * (target == ranks - 1),
    "empty": lambda source, target, ranks: int(source % 3 != 1 and target % 3 != 1),
}


def read_counts(path: Path, ranks: int) -> list[list[int]]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"{path} is larger than 1 MiB")
    rows = []
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        words = re.findall(r"[^\s,;\uff0c]+", line.partition("#")[0])
        if words and (len(words) != ranks or not all(map(str.isdecimal, words))):
            raise ValueError(f"{path}:{number}: expected {ranks} whole numbers, one for each rank")
        rows += [list(map(int, words))] if words else []
    if len(rows) != ranks:
        raise ValueError(f"{path} has {len(rows)} rows of counts; {ranks} ranks need {ranks}")
    return rows


@lru_cache(maxsize=4)
def counts(case: Case) -> list[list[int]]:
    """The elements of each block, by source and target."""
    traffic, peers = case.axis("traffic"), range(case.ranks)
    if traffic not in TRAFFIC:
        return read_counts(Path(traffic), case.ranks)
    return [[TRAFFIC[traffic](s, t, case.ranks) * case.count for t in peers] for s in peers]


def block_start(case: Case, source: int, target: int) -> int:
    return sum(counts(case)[source][:target])


def largest_bytes(case: Case) -> int:
    return max(map(max, counts(case))) * case.element.size


def slots(case: Case) -> Slots:
    return Slots(case, largest_bytes(case))


class AllToAllV(Collective):
    dtypes = tuple(DTYPES)
    axes = ("count", "traffic")
    # In place, MPI needs each pair of ranks to swap equal amounts, which MoE traffic does not.
    supports = ("teams", "symmetric")

    def input_count(self, case: Case, rank: int) -> int:
        return block_start(case, rank, case.ranks)

    def output_blocks(self, case: Case, rank: int) -> list[Block]:
        return [
            Block(
                f"rank {source}'s block for rank {rank}",
                counts(case)[source][rank],
                {source: block_start(case, source, rank)},
            )
            for source in range(case.ranks)
        ]

    def lacks(self, case: Case, chip: Chip) -> str | None:
        if case.ranks > MAX_RANKS:
            return f"its kernel takes at most {MAX_RANKS} ranks"
        return super().lacks(case, chip)

    def parameters(self, case: Case, chip: Chip) -> list[int]:
        sizes = (count * case.element.size for row in counts(case) for count in row)
        return [largest_bytes(case), *sizes]

    def window_bytes(self, case: Case) -> int:
        return slots(case).window_bytes

    def rounds(self, case: Case) -> int:
        if case.symmetric:
            return 0
        return slots(case).rounds

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        def block(source: int) -> tuple[int, int]:
            size = case.element.size
            return block_start(case, source, rank) * size, counts(case)[source][rank] * size

        return slots(case).fill(round_index, rank, block)

    def output_layout(self, case: Case, rank: int) -> list[Region] | None:
        return self.blocks_put_directly(case, rank)

    def run_with_mpi(self, case: Case, world: Any, send: Array, receive: Array, op: Any) -> None:
        size = case.element.size
        sent = [count * size for count in counts(case)[world.rank]]
        received = [row[world.rank] * size for row in counts(case)]
        world.Alltoallv([send, sent], [receive, received])


OPERATOR = AllToAllV()
