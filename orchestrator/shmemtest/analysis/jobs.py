"""Sorts the processes of a wrapped command into cases: one per SHMEM job or lone program."""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import psutil

from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.kept_output import KeptOutput
from shmemtest.analysis.launches import Launches
from shmemtest.core.results import CaseResult, Finding
from shmemtest.launch.command import is_alive
from shmemtest.protocol.journal import (
    Argument,
    Arrived,
    Cleared,
    Crash,
    Failure,
    Found,
    Joined,
    Joining,
    Left,
    Loaded,
    Note,
    Record,
    Repeats,
    Seated,
)

# What a process has said before it joins a job goes with it.
_CARRIED = (Found, Repeats, Note, Crash, Failure)


@dataclass(eq=False)
class Member:
    """A process that has set a device."""

    pid: int
    program: str
    process: psutil.Process | None
    output: KeptOutput
    slot: int | None = None
    rank: int | None = None
    # It said goodbye, or we killed it.
    accounted_for: bool = False
    modules: set[Path] = field(default_factory=set)
    arguments: list[Path] = field(default_factory=list)

    @property
    def is_alive(self) -> bool:
        return self.process is not None and is_alive(self.process)

    @property
    def scripts(self) -> set[Path]:
        """The one that it interprets, if it is a Python."""
        found = [path for path in self.arguments if path.suffix == ".py"]
        return set(found[:1]) if self.program.startswith("python") else set()

    @property
    def name(self) -> str:
        return next((path.stem for path in self.scripts), self.program)


@dataclass(eq=False)
class WrappedJob:
    outcome: CaseResult
    evidence: Evidence
    members: list[Member]
    # What the command printed while it was open, by writers that cannot be told apart.
    shared_output: KeptOutput
    launches: Launches = field(default_factory=Launches)
    # The n_pes of its latest initialisation; 0 for a program without SHMEM.
    ranks: int = 0
    meeting_point: str = ""
    has_gathered: bool = False
    was_stopped: bool = False
    sources: set[Path] = field(default_factory=set)
    began: float = field(default_factory=time.monotonic)
    carried: list[Record] = field(default_factory=list)

    @property
    def is_gathering(self) -> bool:
        return self.ranks > 0 and not self.has_gathered

    @property
    def slots(self) -> list[int]:
        return [member.slot for member in self.members if member.slot is not None]

    @property
    def outputs(self) -> dict[int, str]:
        """By rank. What cannot be told apart, such as a script's lines, comes before rank 0's."""
        texts = defaultdict(str, {0: str(self.shared_output)})
        for member in self.members:
            texts[(member.rank or 0) if self.ranks else 0] += str(member.output)
        return {rank: text for rank, text in sorted(texts.items()) if text}

    def banned_libraries(self) -> list[Finding]:
        """For code that the stand-in compiler never saw."""
        modules = {path for member in self.members for path in member.modules}
        return [
            Finding("lint", "hccl-link", f"{self.outcome.op} has loaded {path}")
            for path in sorted(modules)
            if path.name.startswith("libhccl")
        ]

    def record(self, record: Record) -> None:
        self.has_gathered |= isinstance(record, Joined)
        if isinstance(record, _CARRIED):
            self.carried.append(record)
        self.evidence.record(record)


class Jobs:
    def __init__(
        self, new_evidence: Callable[[CaseResult], Evidence], discard: Callable[[CaseResult], None]
    ) -> None:
        self._new_evidence, self._discard = new_evidence, discard
        self.open: list[WrappedJob] = []
        self._by_pid: dict[int, tuple[Member, WrappedJob]] = {}
        self._by_number: dict[int, WrappedJob] = {}
        # By pid. A process's output can be read before the record of its arrival is.
        self._outputs: dict[int, KeptOutput] = defaultdict(KeptOutput)
        self._fresh_output = KeptOutput()

    @property
    def pids(self) -> set[int]:
        return set(self._by_pid)

    def job_of(self, pid: int) -> WrappedJob:
        return self._by_pid[pid][1]

    def output(self, pid: int | None, text: str) -> None:
        """With no pid, it may be any open job's."""
        if pid is not None:
            self._outputs[pid].add(text)
            return
        for kept in (self._fresh_output, *(job.shared_output for job in self.open)):
            kept.add(text)

    def journal_was_read(self) -> None:
        """Until then, the output so far may be that of a job whose arrival is still unread."""
        self._fresh_output = KeptOutput()

    def record(self, record: Record) -> bool:
        """Returns False if the record is from a process that has not set a device."""
        if isinstance(record, Cleared):
            self._by_number = {}
        elif isinstance(record, Arrived):
            self._arrive(record.pid, record.program)
        elif record.pid in self._by_pid:
            self._hear(*self._by_pid[record.pid], record)
        else:
            return False
        return True

    def _arrive(self, pid: int, program: str) -> None:
        member = Member(pid, program, None, self._outputs[pid])
        with suppress(psutil.Error):
            member.process = psutil.Process(pid)
        outcome = CaseResult(f"{program}[ranks=1]", program, 1)
        job = WrappedJob(
            outcome, self._new_evidence(outcome), [member], replace(self._fresh_output)
        )
        job.launches.follow(job.evidence)
        self.open.append(job)
        self._by_pid[pid] = member, job

    def _hear(self, member: Member, job: WrappedJob, record: Record) -> None:
        match record:
            case Loaded():
                member.modules.add(Path(record.path))
            case Argument():
                member.arguments.append(Path(record.path))
            case Seated():
                member.slot = member.rank = record.slot
                self._name(job)
            case Left():
                member.accounted_for = True
            case Joining():
                member.rank = record.rank
                self._join(job, record)
            case _:
                member.accounted_for |= isinstance(record, Crash)
                job.record(record)

    def _join(self, own: WrappedJob, record: Joining) -> None:
        job = self._by_number.setdefault(record.job, own)
        if job is own:
            job.ranks, job.meeting_point, job.has_gathered = record.ranks, record.at, False
            self._name(job)
            return
        self.open.remove(own)
        self._discard(own.outcome)
        job.members += own.members
        job.sources |= own.sources
        # The one that opened first has all that the other has.
        job.shared_output = max(job.shared_output, own.shared_output, key=lambda kept: kept.length)
        job.launches.absorb(own.launches)
        self._by_pid |= {member.pid: (member, job) for member in own.members}
        self._by_number = {n: job if j is own else j for n, j in self._by_number.items()}
        for earlier in own.carried:
            job.record(earlier)

    @staticmethod
    def _name(job: WrappedJob) -> None:
        outcome = job.outcome
        outcome.op, outcome.ranks = job.members[0].name, max(1, job.ranks)
        outcome.id = f"{outcome.op}[ranks={outcome.ranks}]"

    def close(self, job: WrappedJob) -> None:
        self.open.remove(job)
        for member in job.members:
            self._outputs.pop(member.pid, None)
        self._by_pid = {pid: pair for pid, pair in self._by_pid.items() if pair[1] is not job}
        self._by_number = {n: other for n, other in self._by_number.items() if other is not job}
