"""The ranks' MPI world, which carries control only."""

import os
import time
from typing import Any

import numpy as np

from shmemtest.core.dtypes import Array
from shmemtest.protocol.mpi_files import mpi_files

_NAP_SECONDS = 0.0002
# A long wait is noticed to have ended at most this part of its length late.
_NAP_SHARE = 1 / 16
_LONGEST_NAP_SECONDS = 0.05


def load_mpi() -> Any:
    """Without starting it, so the process may still fork."""
    import mpi4py

    mpi4py.rc(initialize=False, finalize=False)
    from mpi4py import MPI

    return MPI


class World:
    def __init__(self) -> None:
        self.mpi: Any = load_mpi()
        self.mpi.Init_thread()
        self.communicator: Any = self.mpi.COMM_WORLD
        self.rank: int = self.communicator.rank
        self.size: int = self.communicator.size

    def _sleep_until(self, request: Any) -> None:
        # MPI's own waits spin, and would starve the ranks that are working.
        began = time.monotonic()
        while not request.Test():
            nap = _NAP_SHARE * (time.monotonic() - began)
            time.sleep(min(max(nap, _NAP_SECONDS), _LONGEST_NAP_SECONDS))

    def barrier(self) -> None:
        self._sleep_until(self.communicator.Ibarrier())

    def gather(self, data: bytes) -> list[bytes]:
        """Return every rank's bytes, which must be of one length."""
        everyone: Array = np.empty((self.size, len(data)), np.uint8)
        self._sleep_until(self.communicator.Iallgather(data, everyone))
        return [row.tobytes() for row in everyone]

    def leave(self) -> None:
        # The barrier sleeps, where MPI's finalisation would spin.
        self.barrier()
        self.mpi.Finalize()

    def drop_files(self) -> None:
        """Once all have mapped MPI's files, remove their names, so that no kill can leak them."""
        self.barrier()
        for file in mpi_files(os.getpid()):
            file.unlink(missing_ok=True)
