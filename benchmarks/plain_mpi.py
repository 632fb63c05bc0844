"""One rank of a plain mpi4py loop, with nothing of shmemtest. Rank 0 prints the times as JSON.

The arguments are the calls to time, the calls before them, and the sizes in bytes.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from mpi4py import MPI

WORLD = MPI.COMM_WORLD


def microseconds(call: Callable[[Any, Any], object], *buffers: Any) -> float:
    """The slowest rank's mean, as `shmemtest bench` takes it."""
    calls, warmup = map(int, sys.argv[1:3])
    for _ in range(warmup):
        call(*buffers)
    WORLD.Barrier()
    began = time.perf_counter()
    for _ in range(calls):
        call(*buffers)
    ended = time.perf_counter()
    # Copies do not wait for each other, so ranks that share a CPU could take turns unnoticed.
    if call is np.copyto:
        began = WORLD.allreduce(began, MPI.MIN)
    return float(WORLD.allreduce((ended - began) * 1e6 / calls, MPI.MAX))


def main() -> None:
    times = []
    for size in map(int, sys.argv[3:]):
        send, receive = np.ones(size // 4, np.float32), np.ones(size // 4, np.float32)
        times += [
            ("all_to_all", size, microseconds(WORLD.Alltoall, send, receive)),
            (
                "all_gather",
                size,
                microseconds(WORLD.Allgather, send[: size // 4 // WORLD.size], receive),
            ),
            ("all_reduce", size, microseconds(WORLD.Allreduce, send, receive)),
            ("copy", size, microseconds(np.copyto, receive, send)),
        ]
    if WORLD.rank == 0:
        print(json.dumps(times))


if __name__ == "__main__":
    main()
