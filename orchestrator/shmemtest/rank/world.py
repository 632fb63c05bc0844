"""The ranks' MPI world, which carries control only."""

import os
import time
from typing import Any

import numpy as np

from shmemtest.core.dtypes import Array
from shmemtest.protocol.mpi_files import mpi_files

_NAP_SECONDS = 0.0002


class World:
    def __init__(self) -> None:
        from mpi4py import MPI  # Importing it starts MPI.

        self.mpi: Any = MPI
        self.communicator: Any = MPI.COMM_WORLD
        self.rank: int = self.communicator.rank
        self.size: int = self.communicator.size

    def _sleep_until(self, request: Any) -> None:
        # MPI's own waits spin, and would starve the ranks that are working.
        while not request.Test():
            time.sleep(_NAP_SECONDS)

    def barrier(self) -> None:
        self._sleep_until(self.communicator.Ibarrier())

    def gather(self, data: bytes) -> list[bytes]:
        """Return every rank's bytes, which must be of one length."""
        everyone: Array = np.empty((self.size, len(data)), np.uint8)
        self._sleep_until(self.communicator.Iallgather(data, everyone))
        return [row.tobytes() for row in everyone]

    def drop_files(self) -> None:
        """Once all have mapped MPI's files, remove their names, so that no kill can leak them."""
        self.barrier()
        for file in mpi_files(os.getpid()):
            file.unlink(missing_ok=True)
