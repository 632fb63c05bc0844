"""Runs one case on one rank: fresh inputs, back-to-back calls on one window, then the checks."""

import hashlib
import inspect
import mmap
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from shmemtest.core.cases import Case
from shmemtest.core.dtypes import Array
from shmemtest.core.errors import UsageError
from shmemtest.core.units import numbered
from shmemtest.operators.answers import defined_at
from shmemtest.operators.collective import Collective
from shmemtest.operators.contract import Mismatch
from shmemtest.operators.loader import load_operator, spec_errors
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
from shmemtest.rank.session import Session
from shmemtest.rank.world import World
from shmemtest.verify.inputs import POISON

GUARD_BYTES = 512
_GUARD = 0xA5
_HEARTBEAT_SECONDS = 0.1


def batch_size(case: Case, bytes_per_call: int) -> int:
    """Calls in a batch run with no host between them, so each needs buffers of its own."""
    return min(case.iteration_count, 4 if bytes_per_call <= 64 << 20 else 2)


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


def _digest(data: Array) -> bytes:
    return hashlib.sha1(data.data, usedforsecurity=False).digest()


@dataclass(frozen=True)
class Buffers:
    input: int
    guarded_output: int

    @property
    def output(self) -> int:
        return self.guarded_output + GUARD_BYTES


class CaseRun:
    def __init__(self, session: Session, world: World, channel: Channel, order: RunCase) -> None:
        self.session, self.world, self.channel, self.order = session, world, channel, order
        self.case = replace(order.case, folder=local_copy(order.case.folder))
        self.operator = load_operator(self.case.folder)
        self.input_bytes = self.operator.input_bytes(self.case, world.rank)
        self.output_bytes = self.operator.output_bytes(self.case, world.rank)
        self.window_bytes = self.operator.window_bytes(self.case)
        self.window = 0
        self.mismatch: Mismatch | None = None
        self._stage = (Stage.ALLOCATING, 0.0)

    def run(self) -> None:
        slots = self.allocate(self.order.batch)
        measured = self.exercise(slots)
        self.release(slots)
        self.require_a_check_that_can_fail()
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
        """A heartbeat. It also tells the watchdog how far this rank has got."""
        last, when = self._stage
        if stage != last or time.monotonic() - when > _HEARTBEAT_SECONDS:
            self._stage = stage, time.monotonic()
            self.channel.send(Reached(stage=stage))

    def allocate(self, count: int) -> list[Buffers]:
        session = self.session
        self.window = session.allocate(self.window_bytes, symmetric=True)
        guarded = self.output_bytes + 2 * GUARD_BYTES
        slots = [
            Buffers(session.allocate(self.input_bytes), session.allocate(guarded))
            for _ in range(count)
        ]
        window = Buffer(name="window", address=self.window, bytes=self.window_bytes)
        named = []
        for buffers in slots:
            named += [
                Buffer(name="input", address=buffers.input, bytes=self.input_bytes),
                Buffer(name="output", address=buffers.output, bytes=self.output_bytes),
            ]
            if self.order.model_checks:
                session.tell_model_of_guards(buffers.guarded_output, GUARD_BYTES, self.output_bytes)
        self.channel.send(Allocated(window=window, others=named))
        return slots

    def release(self, slots: list[Buffers]) -> None:
        self.session.call("free_window", self.window)
        for buffers in slots:
            self.session.call("free", buffers.input)
            self.session.call("free", buffers.guarded_output)

    def make_input(self, iteration: int) -> Array:
        with spec_errors(self.case.folder):
            data = self.operator.make_input(self.case, self.order.seed, iteration, self.world.rank)
            if data.nbytes != self.input_bytes:
                raise ValueError(f"make_input gives {data.nbytes} bytes, not {self.input_bytes}")
        return np.ascontiguousarray(data)

    def prepare(self, iteration: int, buffers: Buffers) -> bytes:
        """Return a digest of the input."""
        data = self.make_input(iteration)
        self.session.upload(buffers.input, data)
        for guard in (buffers.guarded_output, buffers.output + self.output_bytes):
            self.session.call("fill", guard, _GUARD, GUARD_BYTES)
        if self.output_bytes:
            self.session.call("fill", buffers.output, POISON, self.output_bytes)
        self.report_stage(Stage.PREPARING)
        return _digest(data)

    def call_back_to_back(self, calls: list[Buffers]) -> list[float]:
        """Return the microseconds that each took."""
        session, library = self.session, local_copy(self.order.library)
        session.call("barrier")
        session.call("mark")
        for buffers in calls:
            session.launch(
                library, self.case, buffers.input, buffers.output, self.window, self.window_bytes
            )
            session.call("mark")
        self.report_stage(Stage.IN_KERNEL)
        microseconds = session.synchronise(self.order.timeout, len(calls))
        self.report_stage(Stage.PAST_KERNEL)
        # Inside SHMEM, so that the model sees this rank wait and can prove a peer's deadlock.
        session.call("barrier")
        return microseconds

    def verify(self, iteration: int, buffers: Buffers, input_digest: bytes) -> None:
        found = self._judge(iteration, buffers, input_digest)
        self.mismatch = self.mismatch or found

    def _judge(self, iteration: int, buffers: Buffers, input_digest: bytes) -> Mismatch | None:
        rank = self.world.rank
        guarded = self.session.download(buffers.guarded_output, self.output_bytes + 2 * GUARD_BYTES)
        output = guarded[GUARD_BYTES:-GUARD_BYTES]
        others = []
        if self.operator.same_on_every_rank:
            digests = self.world.gather(_digest(output))
            others = [peer for peer, digest in enumerate(digests) if digest != digests[rank]]
        shared = self.operator.same_on_every_rank and not others
        with spec_errors(self.case.folder):
            found = self.operator.check_output(
                self.case, self.order.seed, iteration, rank, output, shared
            )
        self.report_stage(Stage.CHECKING)
        if damage := self._check_guards(guarded):
            return damage
        if _digest(self.session.download(buffers.input, self.input_bytes)) != input_digest:
            return Mismatch("wrong-value", "input-changed", f"rank {rank}'s input was written to")
        if others and not found:
            message = f"rank {rank}'s output has other bits than that of {numbered('rank', others)}"
            return Mismatch("wrong-value", "ranks-differ", message, wrong_elements=0)
        return found

    def require_a_check_that_can_fail(self) -> None:
        """A spec's own check must reject, on some rank, what a kernel that does nothing leaves."""
        check = self.operator.check_output
        if getattr(inspect.unwrap(check), "__func__", None) is Collective.check_output:
            return
        untouched = np.full(self.output_bytes, POISON, np.uint8)
        try:
            with np.errstate(all="ignore"):
                accepts = not self.mismatch and not check(
                    self.case, self.order.seed, 0, self.world.rank, untouched, False
                )
        except UsageError:
            raise
        except Exception:  # As from an assert, which is one way to reject it.
            accepts = False
        accepted, has_output = zip(
            *self.world.gather(bytes([accepts, self.output_bytes > 0])), strict=True
        )
        if all(accepted) and any(has_output):
            raise UsageError(
                f"{defined_at(check, self.case.folder)}: in {self.case.id}, check_output accepts "
                f"an output that nothing has written (every byte {POISON:#x}, a NaN in fp16), so "
                "it checks nothing; it must return a Mismatch for a wrong output"
            )

    def _check_guards(self, guarded: Array) -> Mismatch | None:
        for where, guard in (
            ("before the start", guarded[:GUARD_BYTES]),
            ("past the end", guarded[-GUARD_BYTES:]),
        ):
            if changed := int(np.count_nonzero(guard != _GUARD)):
                message = f"{changed} bytes were written {where} of rank {self.world.rank}'s output"
                return Mismatch("out-of-bounds", "output-guard", message)
        return None
