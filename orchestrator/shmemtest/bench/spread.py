"""Tells a slower run from a noisy one, and a slow rank from its peers."""

import statistics
from collections.abc import Sequence

# A rank is a straggler if its own put takes this many times as long as the quickest ranks' do.
_STRAGGLER_FACTOR = 3


def is_regression(lower_quartile: float, earlier_upper_quartile: float, percent: float) -> bool:
    """Whether three quarters of the calls are slower, by the threshold, than three quarters were.

    Means would not do: one call that the machine held up moves a mean, and moves no quartile.
    """
    return lower_quartile > earlier_upper_quartile * (1 + percent / 100)


def stragglers(own_put_us: Sequence[float]) -> list[int]:
    """Ranks wait for each other in a collective, so only work that each does alone shows one."""
    if len(own_put_us) < 2:
        return []
    quickest = statistics.fmean(sorted(own_put_us)[: max(1, len(own_put_us) // 8)])
    return [rank for rank, time in enumerate(own_put_us) if time > _STRAGGLER_FACTOR * quickest > 0]
