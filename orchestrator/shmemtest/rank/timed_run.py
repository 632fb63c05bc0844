"""Times one case on one rank, and optionally MPI's own collective on the same input."""

import hashlib
import socket
import time
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from shmemtest.operators.contract import Mismatch
from shmemtest.protocol.orders import Measured, Stage, Timing
from shmemtest.rank.binding import bound_to_own_cpus
from shmemtest.rank.case_run import Buffers, CaseRun

# Launches in one go, which bounds the events in use and the time between heartbeats.
_CALLS_PER_BURST = 100
# MPI's bursts move no more than this from a rank, for the same reason.
_MPI_BYTES_PER_BURST = 256 << 20
_OWN_PUT_BYTES = 1 << 20
_OWN_PUT_TRIES = 10


class TimedRun(CaseRun):
    # Nothing but the calls may be on the stream while it is timed.
    shares_symmetric_buffers = False

    def exercise(self, slots: list[Buffers]) -> Measured:
        timing, buffers = self.order.timing, slots[0]
        assert timing
        digest = self.prepare(0, buffers)
        self._repeat(buffers, timing.warmup)
        # Poisoned again, so that what is verified comes from the timed calls.
        self.prepare(0, buffers)
        times = self._repeat(buffers, timing.calls)
        if self.case.in_place:  # Each timed call took the last one's output for its input.
            self.prepare(0, buffers)
            self._repeat(buffers, 1)
        self.verify(0, buffers, digest)
        mpi_us = self._time_mpi(buffers, timing) if timing.vs_mpi else None
        for iteration in range(1, 1 + timing.checks):
            digest = self.prepare(iteration, buffers)
            self._repeat(buffers, 1)
            self.verify(iteration, buffers, digest)
        return Measured(times_us=tuple(times), mpi_us=mpi_us, own_put_us=self._time_own_put())

    def enqueue(self, calls: list[Buffers]) -> None:
        if self.case.skew or self.case.sequence:
            return super().enqueue(calls)
        # Timed calls all use the same buffers.
        call = self.call_on(self.steps[0], calls[0].of_steps[0])
        self.session.launch_and_mark(self.libraries[0], call, len(calls))

    def _time_own_put(self) -> float | None:
        """To the next rank of this host, so that a link between hosts makes no straggler."""
        session, world = self.session, self.world
        if world.size == 1 or not (
            size := min(self.operator.window_bytes(self.case), _OWN_PUT_BYTES)
        ):
            return None
        hosts = world.gather(hashlib.sha256(socket.gethostname().encode()).digest())
        others = [(world.rank + step) % world.size for step in range(1, world.size)]
        peer = next((rank for rank in others if hosts[rank] == hosts[world.rank]), others[0])
        window = session.pointer(self.window)
        session.call("mark")
        for _ in range(_OWN_PUT_TRIES):
            session.call("enqueue_put", window, window, size, peer)
            session.call("mark")
        self.report_stage(Stage.IN_KERNEL)
        times = session.synchronise(self.order.timeout, _OWN_PUT_TRIES)
        self.report_stage(Stage.PAST_KERNEL)
        session.barrier(world.barrier, self.order.timeout)
        return min(times)

    def _bound(self) -> AbstractContextManager[None]:
        world = self.world
        return bound_to_own_cpus(world.rank, world.size) if self.session.on_model else nullcontext()

    def _repeat(self, buffers: Buffers, calls: int) -> list[float]:
        bursts = (min(_CALLS_PER_BURST, calls - done) for done in range(0, calls, _CALLS_PER_BURST))
        with self._bound():
            return [time for burst in bursts for time in self.call_back_to_back([buffers] * burst)]

    def _time_mpi(self, buffers: Buffers, timing: Timing) -> float | None:
        """Return the microseconds of a call, or None if MPI cannot do this case."""
        case, world = self.case, self.world
        element = case.element.numpy if case.reduce else np.dtype(np.uint8)
        lacks_reduction = case.reduce == "avg" or (case.reduce and case.element.size == 2)
        if lacks_reduction or case.teams > 1 or case.sequence:
            return None
        op = getattr(world.mpi, case.reduce.upper()) if case.reduce else None
        send = self.make_input(0).view(element)
        receive = np.zeros(self.output_bytes, np.uint8).view(element)

        # By the case, and not by this rank's buffers, since all must meet equally often.
        burst = max(
            1, min(_CALLS_PER_BURST, _MPI_BYTES_PER_BURST // (case.ranks * case.bytes or 1))
        )
        collective, communicator = self.operator.run_with_mpi, world.communicator

        def repeat(calls: int) -> float:
            """Only MPI's calls are timed. The heartbeat comes between their bursts."""
            seconds = 0.0
            for done in range(0, calls, burst):
                self.report_stage(Stage.IN_MPI)
                communicator.Barrier()
                began = time.perf_counter()
                for _ in range(min(burst, calls - done)):
                    collective(case, communicator, send, receive, op)
                seconds += time.perf_counter() - began
            return seconds

        try:
            with self._bound():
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
