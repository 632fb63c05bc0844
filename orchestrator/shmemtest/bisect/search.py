"""Narrows a set that cures a failure to one from which nothing can be dropped."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

# The chance that a set which cures nothing passes all of a trial's runs.
_LUCK = 0.01


def runs_per_trial(failures: int, runs: int) -> int:
    """Counts one more pass than was seen, since a few failures in a row prove no certainty."""
    return math.ceil(math.log(_LUCK) / math.log(1 - failures / (runs + 1)))


def narrow(candidates: Sequence[T], cures: Callable[[list[T]], bool]) -> list[T]:
    """All the candidates must cure, and none must not. What is returned was seen to cure.

    The last member of the shortest prefix that cures is needed, and so on for those before it.
    In straight-line code, where any barrier between two accesses orders them, that gives the
    fewest possible. Each member costs log2(candidates) + 1 trials.
    """
    needed: list[T] = []
    rest = list(candidates)
    while rest and not (needed and cures(needed)):
        last = bisect_left(range(len(rest) - 1), True, key=lambda i: cures(rest[: i + 1] + needed))
        needed.insert(0, rest[last])
        del rest[last:]
    return needed
