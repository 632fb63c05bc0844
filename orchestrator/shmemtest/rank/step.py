"""One operator of a case on one rank: its inputs, its launch, and the verdict on its output."""

import hashlib
import inspect
import struct
from dataclasses import replace

import numpy as np

from shmemtest.core.cases import Case
from shmemtest.core.chips import Chip
from shmemtest.core.dtypes import Array
from shmemtest.core.errors import UsageError
from shmemtest.core.units import numbered
from shmemtest.operators.answers import defined_at
from shmemtest.operators.arrangement import Arrangement, Room
from shmemtest.operators.contract import Mismatch, Operator
from shmemtest.operators.loader import spec_errors
from shmemtest.rank.buffers import CallBuffers
from shmemtest.rank.call import describe_call
from shmemtest.rank.world import World
from shmemtest.verify.collective import Collective
from shmemtest.verify.data_files import judge_by_golden, read_input
from shmemtest.verify.inputs import POISON

_LONGEST_COPIED_BYTES = 1 << 20


def digest_of(data: Array) -> bytes:
    return hashlib.sha1(data.data, usedforsecurity=False).digest()


def likeness_of(data: Array) -> bytes:
    """Equal only for equal data. A copy is quicker than a digest, where there is room for one."""
    return data.tobytes() if data.nbytes <= _LONGEST_COPIED_BYTES else digest_of(data)


class Step:
    def __init__(self, operator: Operator, case: Case, world: World, seed: int, chip: Chip) -> None:
        self.operator, self._world = operator, world
        # From here on, the case and the rank are those of this rank's team.
        self.case, self.rank = case.team_of(world.rank)
        # Teams get different data, so that one team's block in another's output shows.
        self._seed = seed + (world.rank % case.teams << 48)
        with spec_errors(case.folder):
            self.arrangement = Arrangement.of(operator, self.case, self.rank)
            self.call = describe_call(self.case, operator.parameters(self.case, chip))
            self.call.window_bytes = operator.window_bytes(self.case)

    def agree_on_room(self) -> Room:
        """For symmetric buffers, every rank must call this."""
        own = self.arrangement.room
        if not self.case.symmetric:
            return own
        everyone = self._world.gather(struct.pack("2Q", *own))
        return Room.for_all(Room(*struct.unpack("2Q", each)) for each in everyone)

    def make_input(self, iteration: int) -> Array:
        if self.case.input_files:
            return read_input(self.operator, self.case, self.rank)
        size = self.arrangement.input_bytes
        with spec_errors(self.case.folder):
            data = self.operator.make_input(self.case, self._seed, iteration, self.rank)
            if data.nbytes != size:
                raise ValueError(f"make_input gives {data.nbytes} bytes, not {size}")
        return np.ascontiguousarray(data)

    def judge(self, iteration: int, buffers: CallBuffers, input_digest: bytes) -> Mismatch | None:
        found = self._judge(iteration, buffers, input_digest)
        if not found or not self.case.members:
            return found
        team = f"the team of {numbered('rank', list(self.case.members))}"
        return replace(found, message=f"{found.message}\nin {team}, numbered here from 0")

    def _check(self, iteration: int, output: Array, shared: bool) -> Mismatch | None:
        case, rank = self.case, self.rank
        if case.golden:
            return judge_by_golden(self.operator, case, rank, output)
        return self.operator.check_output(case, self._seed, iteration, rank, output, shared)

    def _judge(self, iteration: int, buffers: CallBuffers, input_digest: bytes) -> Mismatch | None:
        case, rank = self.case, self.rank
        output, damage = buffers.read_output()
        others = []
        if self.operator.same_on_every_rank:
            everyone = self._world.gather(digest_of(output))
            digests = [everyone[case.world_rank(peer)] for peer in range(case.ranks)]
            others = [peer for peer, digest in enumerate(digests) if digest != digests[rank]]
        with spec_errors(case.folder):
            found = self._check(iteration, output, self.operator.same_on_every_rank and not others)
        if damage:
            return Mismatch("out-of-bounds", "output-guard", f"{damage} of rank {rank}'s output")
        may_change = case.in_place and len(output)
        if not may_change and likeness_of(buffers.read_input()) != input_digest:
            return Mismatch("wrong-value", "input-changed", f"rank {rank}'s input was written to")
        if others and not found:
            message = f"rank {rank}'s output has other bits than that of {numbered('rank', others)}"
            return Mismatch("wrong-value", "ranks-differ", message, wrong_elements=0)
        return found

    def require_a_check_that_can_fail(self, has_failed: bool) -> None:
        """The check must reject, on some rank, what a kernel that does nothing leaves."""
        case, check = self.case, self.operator.check_output
        is_ours = getattr(inspect.unwrap(check), "__func__", None) is Collective.check_output
        if is_ours and not case.has_tolerance and not case.golden:
            return
        untouched = np.full(self.arrangement.output_bytes, POISON, np.uint8)
        try:
            with np.errstate(all="ignore"):
                accepts = not has_failed and not self._check(0, untouched, False)
        except UsageError:
            raise
        except Exception:  # As from an assert, which is one way to reject it.
            accepts = False
        accepted, has_output = zip(
            *self._world.gather(bytes([accepts, len(untouched) > 0])), strict=True
        )
        if not all(accepted) or not any(has_output):
            return
        unwritten = f"an output that nothing has written (every byte {POISON:#x}, a NaN in fp16)"
        if is_ours or case.golden:
            what = "tolerance" if case.has_tolerance else "golden"
            raise UsageError(f"in {case.id}, the {what} accepts {unwritten}, so it checks nothing")
        raise UsageError(
            f"{defined_at(check, case.folder)}: in {case.id}, check_output accepts {unwritten}, so "
            "it checks nothing; it must return a Mismatch for a wrong output"
        )
