"""Times one case on one rank, and optionally MPI's own collective on the same input."""

import time

import numpy as np

from shmemtest.operators.contract import Mismatch
from shmemtest.protocol.orders import Measured, Stage, Timing
from shmemtest.rank.case_run import Buffers, CaseRun

# Launches in one go, which bounds the events in use and the time between heartbeats.
_CALLS_PER_BURST = 100


class TimedRun(CaseRun):
    def exercise(self, slots: list[Buffers]) -> Measured:
        timing, buffers = self.order.timing, slots[0]
        assert timing
        digest = self.prepare(0, buffers)
        self._repeat(buffers, timing.warmup)
        # Poisoned again, so that what is verified comes from the timed calls.
        self.prepare(0, buffers)
        times = self._repeat(buffers, timing.calls)
        self.verify(0, buffers, digest)
        mpi_us = self._time_mpi(buffers, timing) if timing.vs_mpi else None
        for iteration in range(1, 1 + timing.checks):
            digest = self.prepare(iteration, buffers)
            self._repeat(buffers, 1)
            self.verify(iteration, buffers, digest)
        return Measured(times_us=tuple(times), mpi_us=mpi_us)

    def _repeat(self, buffers: Buffers, calls: int) -> list[float]:
        bursts = (min(_CALLS_PER_BURST, calls - done) for done in range(0, calls, _CALLS_PER_BURST))
        return [time for burst in bursts for time in self.call_back_to_back([buffers] * burst)]

    def _time_mpi(self, buffers: Buffers, timing: Timing) -> float | None:
        """Return the microseconds of a call, or None if MPI cannot do this case."""
        case, world = self.case, self.world
        element = case.element.numpy if case.reduce else np.dtype(np.uint8)
        if case.reduce and case.element.size == 2:
            return None
        op = getattr(world.mpi, case.reduce.upper()) if case.reduce else None
        send = self.make_input(0).view(element)
        receive = np.zeros(self.output_bytes, np.uint8).view(element)

        def repeat(calls: int) -> float:
            world.communicator.Barrier()
            began = time.perf_counter()
            for _ in range(calls):
                self.operator.run_with_mpi(case, world.communicator, send, receive, op)
                self.report_stage(Stage.IN_MPI)
            return time.perf_counter() - began

        try:
            repeat(timing.warmup)
            seconds = repeat(timing.calls)
        except NotImplementedError:
            return None
        world.barrier()
        ours = self.session.download(buffers.output, self.output_bytes)
        if not self.mismatch and not np.array_equal(ours.view(element), receive):
            message = f"rank {world.rank}'s output differs from that of MPI's own collective"
            self.mismatch = Mismatch("wrong-value", "differs-from-mpi", message)
        microseconds: float = seconds * 1e6 / timing.calls
        return microseconds
