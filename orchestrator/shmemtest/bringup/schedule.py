"""Arranges pairs of ranks in rounds, so that no rank is in two tests at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from shmemtest.core.cluster import Pair


def matchings(ranks: int) -> Iterator[list[Pair]]:
    """Every two ranks meet once, as in a round-robin tournament."""
    # All but one stand in a circle. With an odd count, whoever would meet that one rests.
    circle = ranks - 1 + ranks % 2
    for turn in range(circle if ranks > 1 else 0):
        pairs = [((turn + k) % circle, (turn - k) % circle) for k in range(1, (circle + 1) // 2)]
        yield [*pairs, (turn, circle)] if circle < ranks else pairs


def one_way_rounds(ranks: int) -> Iterator[list[Pair]]:
    """Every ordered pair, in 2(n-1) rounds for an even n."""
    for pairs in matchings(ranks):
        yield pairs
        yield [(target, source) for source, target in pairs]


def packed(pairs: Iterable[Pair]) -> list[list[Pair]]:
    """Put each pair in the first round that has room for both its ranks."""
    rounds: list[list[Pair]] = []
    busy: dict[int, int] = defaultdict(int)  # A bit for each round.
    for source, target in pairs:
        taken = busy[source] | busy[target]
        free = ~taken & (taken + 1)
        if free.bit_length() > len(rounds):
            rounds.append([])
        rounds[free.bit_length() - 1].append((source, target))
        busy[source] |= free
        busy[target] |= free
    return rounds
