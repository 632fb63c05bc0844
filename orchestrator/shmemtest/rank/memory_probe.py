"""Tests one card's memory, and its copies to and from the host."""

import ctypes
import time
from collections.abc import Callable

import numpy as np

from shmemtest.core.dtypes import Array
from shmemtest.protocol.links import Answer, CopyOnCard, Damage
from shmemtest.rank.session import Session
from shmemtest.verify.inputs import random_bits

# Larger than the L2 cache, so that a timed copy reaches the memory.
_MOST_BLOCK_BYTES = 256 << 20


def gb_s(size: int, microseconds: float) -> float:
    return float(f"{size / max(microseconds, 1e-3) / 1e3:.4g}")


def _wrong_bytes(
    session: Session, blocks: list[int], size: int, heartbeat: Callable[[], None]
) -> int:
    """Every bit is stored as 0 and as 1. All is written before any is read, to show aliasing."""
    noise, wrong = random_bits("memory", 0, size // 8, 8), 0
    for flip in (0, 2**64 - 1):

        def pattern(number: int, flip: int = flip) -> Array:
            words: Array = noise ^ np.uint64(number ^ flip)
            return words.view(np.uint8)

        for number, block in enumerate(blocks):
            session.upload(block, pattern(number))
            heartbeat()
        for number, block in enumerate(blocks):
            wrong += int(np.count_nonzero(session.download(block, size) != pattern(number)))
            heartbeat()
    return wrong


def _by_the_clock(session: Session, tries: int, *call: object) -> float:
    def once() -> float:
        began = time.perf_counter()
        session.call(str(call[0]), *call[1:])
        return (time.perf_counter() - began) * 1e6

    return min(once() for _ in range(tries))


def probe_memory(
    session: Session, rank: int, step: CopyOnCard, timeout: float, heartbeat: Callable[[], None]
) -> Answer:
    size = min(step.bytes // 2 // 8 * 8, _MOST_BLOCK_BYTES)
    blocks = [session.allocate(size) for _ in range(step.bytes // size if step.verify else 2)]
    wrong = _wrong_bytes(session, blocks, size, heartbeat) if step.verify else 0
    pinned = ctypes.c_void_p()
    session.call("allocate_pinned", size, ctypes.byref(pinned))
    times = {
        "to_host": _by_the_clock(session, step.tries, "download", pinned, blocks[0], size),
        "to_device": _by_the_clock(session, step.tries, "upload", blocks[0], pinned, size),
    }
    session.call("free_pinned", pinned)
    session.call("mark")
    for _ in range(step.tries):
        session.call("enqueue_copy", blocks[1], blocks[0], size)
        session.call("mark")
    times["memory"] = min(session.synchronise(timeout, step.tries))
    for block in blocks:
        session.call("free", block)
    tested = size * len(blocks)
    damage = Damage(peer=rank, test="memory", wrong_bytes=wrong, of_bytes=tested, arrived=True)
    return Answer(
        gb_s={test: gb_s(size, microseconds) for test, microseconds in times.items()},
        latency_us={},
        damage=[damage] if wrong else [],
    )
