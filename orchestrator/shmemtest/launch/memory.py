"""How much memory the ranks may use."""

from contextlib import suppress
from pathlib import Path

import psutil

# Python, NumPy and MPI in each rank.
RANK_OVERHEAD_BYTES = 48 << 20

_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_memory() -> int:
    limits = [psutil.virtual_memory().available]
    for name in _CGROUP_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(name).read_text()))
    return min(limits)
