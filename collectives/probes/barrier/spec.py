"""`count` barriers, each of which brings one element from the previous rank."""

from shmemtest.spec import Block, Case, Collective, Gap, Put, Region


class Ring(Collective):
    def input_count(self, case: Case, rank: int) -> int:
        return case.count

    def output_blocks(self, case: Case, rank: int) -> list[Block]:
        previous = (rank - 1) % case.ranks
        return [Block(f"rank {previous}'s words", case.count, {previous: 0})]

    def window_bytes(self, case: Case) -> int:
        return case.bytes

    def rounds(self, case: Case) -> int:
        return 1

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        if case.ranks == 1:
            return [Gap(0, case.bytes, "no peer")]
        return [Put(0, case.bytes, (rank - 1) % case.ranks, 0)]


OPERATOR = Ring()
