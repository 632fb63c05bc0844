"""Runs one case on one rank: fresh inputs, back-to-back calls on one window, then the checks."""

import ctypes
import mmap
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from shmemtest.core.cases import Case
from shmemtest.core.dtypes import Array
from shmemtest.operators.contract import Mismatch
from shmemtest.operators.loader import load_operator, steps_of
from shmemtest.protocol.channel import Channel
from shmemtest.protocol.orders import (
    Allocated,
    Buffer,
    CaseDone,
    Measured,
    Reached,
    RunCase,
    Stage,
    WrongOutput,
)
from shmemtest.protocol.shipping import local_copy
from shmemtest.rank.buffers import CallBuffers
from shmemtest.rank.call import Call
from shmemtest.rank.lateness import be_late, delay_of
from shmemtest.rank.session import Session
from shmemtest.rank.step import Step, likeness_of
from shmemtest.rank.world import World

_HEARTBEAT_SECONDS = 0.1
_WORLD_TEAM = 0
_STATM = Path("/proc/self/statm")

# Of each operator's input.
Digests = list[bytes]


def batch_size(case: Case, bytes_per_call: int) -> int:
    """Calls in a batch run with no host between them, so each needs buffers of its own."""
    return min(case.iteration_count, 4 if bytes_per_call <= 64 << 20 else 2)


def _resident_bytes() -> int:
    return int(_STATM.read_bytes().split()[1]) * mmap.PAGESIZE


@dataclass(frozen=True)
class Buffers:
    """Those of one iteration."""

    of_steps: list[CallBuffers]

    @property
    def output(self) -> int:
        return self.of_steps[0].output


class CaseRun:
    # With symmetric buffers, whether all calls share one set, which the stream fills just before
    # each call and empties just after it. That is what a program's own kernels would do, and it
    # exposes a kernel that uses a peer's buffers while the peer is outside the call.
    shares_symmetric_buffers = True

    def __init__(self, session: Session, world: World, channel: Channel, order: RunCase) -> None:
        self.session, self.world, self.channel, self.order = session, world, channel, order
        self.case = order.case.relocated(local_copy)
        self.operator = load_operator(self.case.folder)
        # An operator that comes twice in a sequence gets other data the second time.
        self.steps = [
            Step(operator, case, world, order.seed + (index << 40), session.chip())
            for index, (operator, case) in enumerate(steps_of(self.case))
        ]
        self.output_bytes = self.steps[0].arrangement.output_bytes
        self.libraries = [local_copy(name) for name in (order.library, *order.followers)]
        self.window = 0
        self._shared: Buffers | None = None
        self.mismatch: Mismatch | None = None
        self._team = ctypes.c_int(_WORLD_TEAM)
        self._idle_word = 0
        self._launches = 0
        self._stage, self._last_heard = Stage.ALLOCATING, time.monotonic()

    def run(self) -> None:
        slots = self.allocate(self.order.batch)
        measured = self.exercise(slots)
        self.release(slots)
        for step in self.steps:
            step.require_a_check_that_can_fail(self.mismatch is not None)
        mismatch = WrongOutput(**asdict(self.mismatch)) if self.mismatch else None
        self.channel.send(CaseDone(mismatch=mismatch, measured=measured))

    def exercise(self, slots: list[Buffers]) -> Measured:
        total, microseconds = self.case.iteration_count, 0.0
        for first in range(0, total, len(slots)):
            batch = dict(zip(range(first, total), slots, strict=False))
            digests = [self.prepare(iteration, buffers) for iteration, buffers in batch.items()]
            microseconds += sum(self.call_back_to_back(list(batch.values())))
            for (iteration, buffers), digest in zip(batch.items(), digests, strict=True):
                self.verify(iteration, buffers, digest)
        return Measured(time_us=microseconds / total, resident_bytes=_resident_bytes())

    def report_stage(self, stage: Stage) -> None:
        """Tells the watchdog how far this rank has got, before a step that may hang."""
        self._beat(stage, at_once=stage is not self._stage)

    def _beat(self, stage: Stage, at_once: bool = False) -> None:
        """Each wakes the launcher, so a quick case sends none that it need not."""
        if at_once or time.monotonic() - self._last_heard > _HEARTBEAT_SECONDS:
            self._stage, self._last_heard = stage, time.monotonic()
            self.channel.send(Reached(stage=stage))

    def allocate(self, count: int) -> list[Buffers]:
        session, case = self.session, self.case
        if case.teams > 1:
            start, size = self.world.rank % case.teams, case.ranks // case.teams
            session.call("split_team", start, case.teams, size, ctypes.byref(self._team))
        if case.skew:
            self._idle_word = session.allocate(1)
            session.call("fill", self._idle_word, 0, 1)
        window_bytes = self.operator.window_bytes(case)
        self.window = session.allocate(window_bytes, symmetric=True)
        checks = self.order.model_checks
        needs = [(step.arrangement, step.agree_on_room()) for step in self.steps]

        def new_buffers(is_symmetric: bool) -> Buffers:
            return Buffers([CallBuffers(session, *need, checks, is_symmetric) for need in needs])

        if case.symmetric and self.shares_symmetric_buffers:
            self._shared = new_buffers(True)
        slots = [new_buffers(case.symmetric and not self._shared) for _ in range(count)]
        given_to_kernels = [self._shared] if self._shared else slots
        named = [name for slot in given_to_kernels for own in slot.of_steps for name in own.named()]
        window = Buffer(name="window", address=self.window, bytes=window_bytes)
        self.channel.send(Allocated(window=window, others=named))
        self._stage = Stage.PREPARING  # The launcher takes that message to say so.
        return slots

    def release(self, slots: list[Buffers]) -> None:
        self.session.call("free_window", self.window)
        for slot in [*slots, self._shared] if self._shared else slots:
            for buffers in slot.of_steps:
                buffers.release()
        if self.case.skew:
            self.session.call("free", self._idle_word)
        if self.case.teams > 1:
            self.session.call("destroy_team", self._team.value)

    def make_input(self, iteration: int) -> Array:
        return self.steps[0].make_input(iteration)

    def prepare(self, iteration: int, slot: Buffers) -> Digests:
        digests = []
        for step, buffers in zip(self.steps, slot.of_steps, strict=True):
            data = step.make_input(iteration)
            buffers.fill(data)
            digests.append(likeness_of(data))
            self.report_stage(Stage.PREPARING)
        return digests

    def call_back_to_back(self, calls: list[Buffers]) -> list[float]:
        """Return the microseconds that each took."""
        session = self.session
        session.barrier(self.world.barrier, self.order.timeout)
        session.call("mark")
        self.enqueue(calls)
        self.report_stage(Stage.IN_KERNEL)
        microseconds = session.synchronise(self.order.timeout, len(calls))
        self.report_stage(Stage.PAST_KERNEL)
        session.barrier(self.world.barrier, self.order.timeout)
        return microseconds

    def enqueue(self, calls: list[Buffers]) -> None:
        """Launch each call, with a mark after it."""
        for slot in calls:
            for index, buffers in enumerate(slot.of_steps):
                self._launch(index, buffers)
            self.session.call("mark")

    def call_on(self, step: Step, buffers: CallBuffers) -> Call:
        session, call = self.session, step.call
        call.stream, call.team = session.stream, self._team.value
        call.input, call.output = session.pointer(buffers.input), session.pointer(buffers.output)
        call.window = session.pointer(self.window)
        return call

    def _launch(self, index: int, own: CallBuffers) -> None:
        session, case = self.session, self.case
        buffers = self._shared.of_steps[index] if self._shared else own
        call = self.call_on(self.steps[index], buffers)
        if case.skew:
            call.delay_us = delay_of(
                case.skew, self.order.seed, self._launches, self.world.rank, case.ranks
            )
            be_late(session, self._idle_word, call.delay_us)
        self._launches += 1
        if self._shared:
            buffers.enqueue_copy_of(own)
        session.launch(self.libraries[index], call)
        if self._shared:
            own.enqueue_copy_of(buffers)
            # The next call's copy is what races with a late read of the input, and there is none.
            if case.iteration_count == 1:
                buffers.enqueue_copy_of(own)

    def verify(self, iteration: int, slot: Buffers, digests: Digests) -> None:
        for index, step in enumerate(self.steps):
            found = step.judge(iteration, slot.of_steps[index], digests[index])
            if found and self.case.sequence:
                place = f"in {step.case.op}, operator {index + 1} of the sequence"
                found = replace(found, message=f"{found.message}\n{place}")
            self.mismatch = self.mismatch or found
            self._beat(Stage.CHECKING)
