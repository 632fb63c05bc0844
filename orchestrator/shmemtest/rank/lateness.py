"""The seeded delays of `skew`."""

import random
import time

from shmemtest.rank.session import Session

_MICROSECONDS_PER_READ = 10
_MOST_READS = 200


def delay_of(skew: int, seed: int, call: int, rank: int, ranks: int) -> int:
    """In microseconds. The ranks take turns to be the latest, and the others are a little late."""
    if not skew or (seed + call) % ranks == rank:
        return skew
    return random.Random(f"{seed} {call} {rank}").randint(0, skew // 8)


def be_late(session: Session, word: int, microseconds: int) -> None:
    """`word` is device memory that no kernel uses.

    The model's checker has no clock, but it lets other ranks run while a host rereads memory.
    """
    until = time.monotonic() + microseconds / 1e6
    for _ in range(min(_MOST_READS, microseconds // _MICROSECONDS_PER_READ)):
        session.download(word, 1)
    time.sleep(max(0.0, until - time.monotonic()))
