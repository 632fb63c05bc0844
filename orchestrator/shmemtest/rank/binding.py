"""Keeps the model's ranks on CPUs of their own while they are timed, as MPI's --bind-to does.

The model's devices wake each other, so Linux tends to put two on one CPU and leave another idle.
"""

import os
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from pathlib import Path


def share_of(cpus: Set[int], rank: int, ranks: int) -> Set[int]:
    """All the CPUs, if some would get more ranks than others."""
    if ranks > len(cpus) and ranks % len(cpus):
        return cpus
    return set(sorted(cpus)[rank % len(cpus) :: ranks])


def _bind_threads(cpus: Set[int]) -> None:
    for thread in Path("/proc/self/task").iterdir():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), cpus)


@contextmanager
def bound_to_own_cpus(rank: int, ranks: int) -> Iterator[None]:
    allowed = os.sched_getaffinity(0)
    _bind_threads(share_of(allowed, rank, ranks))
    try:
        yield
    finally:
        _bind_threads(allowed)
