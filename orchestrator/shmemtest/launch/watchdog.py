"""Watches one launch from outside: holds the deadlines, and notices crashes and hangs."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NoReturn

from shmemtest.core.errors import SetupError
from shmemtest.core.options import Options
from shmemtest.core.units import numbered
from shmemtest.launch.deadline import Bound, Deadline
from shmemtest.launch.job import Job, Received
from shmemtest.launch.simulation import Simulation
from shmemtest.launch.witness import Witness
from shmemtest.protocol.channel import SILENCE_SECONDS, memory_domain
from shmemtest.protocol.journal import Broken, Crash, Deadlock, Failure, Halt
from shmemtest.protocol.shipping import pack
from shmemtest.protocol.supervision import (
    Abandoned,
    Disconnected,
    Exit,
    Output,
    Ping,
    Pong,
    Role,
    Start,
)
from shmemtest.protocol.waits import Hang, State

# Starting Python and MPI can take long on a busy machine, whatever the cases' timeout.
_START_SECONDS = 30
# A rank that died explains the hang that follows, so its news is waited for this long.
_NEWS_SECONDS = 0.3
# After one rank has failed, the others have this long to say what they saw.
_LAST_WORDS_SECONDS = 1.0
_PING_SECONDS = 3
# The journal is read in batches, since waking for each of the model's writes costs more than they.
_JOURNAL_SECONDS = 0.01
# After so many records at once, more are probably waiting.
_RECORDS_OF_A_FLOOD = 100
_TICK_SECONDS = 0.05
# Within this time, a rank that sleeps in the model sends on what it has printed.
FLUSH_SECONDS = 0.15
# Of the environment, only what CANN and SHMEM read is sent to other hosts by us.
_FORWARDED = ("ASCEND_", "ACL", "SHMEM_", "LD_LIBRARY_PATH", "MPI4PY_LIBMPI")


class Aborted(Exception):
    """The ranks cannot go on. The witness has been told why."""


def start_seconds(timeout: float, ranks: int) -> float:
    return max(timeout, _START_SECONDS + ranks)


class Watchdog:
    def __init__(self, job: Job, evidence: Witness) -> None:
        self.job = job
        self.evidence = evidence
        self.simulation: Simulation | None = None
        self.exited: set[int] = set()
        self._halt: Halt | None = None
        self._failed = False
        self.silent: set[int] = set()
        self._pongs: dict[int, Pong] = {}
        self._abandoned: set[int] = set()
        self._hung_up: set[int] = set()
        self._printed = 0
        self._is_flooded = False
        self._next_tick = 0.0

    def connect(self, options: Options) -> None:
        """Wait for the supervisors."""
        job = self.job
        deadline = time.monotonic() + start_seconds(options.timeout, job.ranks)
        while missing := set(range(job.ranks)) - job.connected(Role.SUPERVISOR):
            if time.monotonic() > deadline:
                raise SetupError(f"mpiexec did not start {numbered('rank', list(missing))} in time")
            job.poll(0.1)
        apart = {
            hello.host for hello in job.hellos.values() if hello.memory_domain != memory_domain()
        }
        if apart and options.backend == "cpu":
            raise SetupError(
                "the CPU model needs its ranks to share memory with the launcher, and those on "
                f"{', '.join(sorted(apart))} do not; run it on one host"
            )

    def bootstrap_address(self) -> str:
        """A free port on rank 0's host, where SHMEM's ranks are to meet."""
        if self._unanswered([0], SILENCE_SECONDS):
            self._report_silence({0})
        return self._pongs[0].bootstrap

    def start(
        self,
        command_of: Callable[[int], Sequence[str]],
        environment: dict[str, str],
        files: Iterable[Path],
        simulation: Simulation | None,
        at_terminal: int | None = None,
    ) -> None:
        """Have each supervisor run its rank's command. Other hosts are sent the files it needs.

        The rank `at_terminal` gets our own input and output.
        """
        self._release_simulation()
        self.simulation, self.exited = simulation, set()
        forwarded = {name: text for name, text in os.environ.items() if name.startswith(_FORWARDED)}
        environment = forwarded | self.job.rank_environment | environment
        shipped = pack(files) if self.job.spans_hosts else {}
        for rank in range(self.job.ranks):
            settings = environment | (simulation.environment(rank) if simulation else {})
            order = Start(
                command=list(command_of(rank)),
                environment=settings,
                folder=str(Path.cwd()),
                files=shipped,
            )
            self.job.send(Role.SUPERVISOR, rank, order, [0, 1, 2] * (rank == at_terminal))

    def messages(
        self,
        seconds: float,
        phase: str,
        waiting_for: Callable[[], dict[int, str]],
        grace: float = 0,
        bound: Bound = "stall",
        output_is_progress: bool = False,
    ) -> Iterator[Received]:
        """Yield the ranks' messages until `waiting_for` names no rank. Each counts as progress.

        `waiting_for` says, of each rank that is not done, how far it has got.
        """

        def progress() -> object:
            return (
                self.simulation and self.simulation.progress(),
                output_is_progress and self._printed,
            )

        deadline = Deadline(seconds, bound, progress)
        while waiting_for():
            for message in self._poll(min(0.1, seconds)):
                deadline.renew()
                yield message
            if time.monotonic() >= self._next_tick:
                self._next_tick = time.monotonic() + _TICK_SECONDS
                self.evidence.tick()
            if self._failed or self._halt or self.silent:
                self._abort(waiting_for)
            if deadline.has_passed(grace) and waiting_for():
                self.time_out(deadline, phase, waiting_for())
        self._read_journal()

    def time_out(self, deadline: Deadline, phase: str, stages: dict[int, str]) -> NoReturn:
        statuses = self.simulation.statuses() if self.simulation else []
        self._read_journal()
        silent = self.collect_output()
        if silent and self.job.spans_hosts:
            self._report_silence(silent)
        limit = deadline.as_limit_on(phase)
        self.evidence.hang(
            Hang(statuses=statuses, stages=stages, ranks=self.job.ranks, limit=limit)
        )
        raise Aborted

    def collect_output(self) -> set[int]:
        """Take all that the ranks have printed. Returns those whose supervisors do not answer."""
        running = set(range(self.job.ranks)) - self.exited - self.silent
        return self._unanswered(running, _PING_SECONDS)

    def _unanswered(self, ranks: Iterable[int], seconds: float) -> set[int]:
        """Ping supervisors, which answer whatever state their ranks are in."""
        asked, self._pongs = set(ranks), {}
        for rank in asked:
            self.job.send(Role.SUPERVISOR, rank, Ping())
        self.linger(seconds, lambda: asked <= self._pongs.keys() | self.silent | self._hung_up)
        return asked - self._pongs.keys() - self._hung_up

    def _report_silence(self, ranks: set[int]) -> NoReturn:
        hosts = sorted({self.job.hellos[rank].host for rank in ranks})
        self.silent = {rank for rank, hello in self.job.hellos.items() if hello.host in hosts}
        self.evidence.silence(hosts, self.silent)
        raise Aborted

    def linger(self, seconds: float, until: Callable[[], bool]) -> None:
        deadline = time.monotonic() + seconds
        while not until() and time.monotonic() < deadline:
            self._poll(0.02)
        self._read_journal()

    def await_abandoned(self, ranks: set[int], seconds: float) -> None:
        """Let ranks whose kernels hang take their devices back before they are killed."""
        self.linger(seconds, lambda: ranks <= self._abandoned | self.exited)

    def _abort(self, waiting_for: Callable[[], dict[int, str]]) -> NoReturn:
        if self.silent:
            self._report_silence(self.silent)
        statuses = self.simulation.statuses() if self.simulation else []
        gone = {status.rank for status in statuses if status.state is State.EXITED}
        if isinstance(self._halt, Broken) or gone:
            self.linger(_NEWS_SECONDS, lambda: self._failed or bool(gone and gone <= self.exited))
        if self._failed:
            self.linger(
                _LAST_WORDS_SECONDS, lambda: bool(self._halt) or len(self.exited) == self.job.ranks
            )
        if isinstance(self._halt, Deadlock) and not self.evidence.has_death:
            self.evidence.hang(Hang(statuses=statuses, stages=waiting_for(), ranks=self.job.ranks))
        elif not self.evidence.has_death:
            self.evidence.death(None, None)
        if self._halt and self.simulation and self.simulation.whole_program:
            self.linger(FLUSH_SECONDS, lambda: False)
        self.collect_output()
        raise Aborted

    def _poll(self, seconds: float) -> list[Received]:
        """Deal with the supervisors' messages, and return the ranks' own."""
        from_ranks = []
        if self.simulation:
            seconds = 0 if self._is_flooded else min(seconds, _JOURNAL_SECONDS)
        arrived = self.job.poll(seconds)
        self._read_journal()
        for received in arrived:
            rank = received.rank
            match received.message:
                case Abandoned():
                    self._abandoned.add(rank)
                case Pong() as pong:
                    self._pongs[rank] = pong
                case Output(text=text):
                    self.evidence.output(rank, text)
                    self._printed += len(text)
                case Exit(code=code):
                    self._note_exit(rank, code)
                case Disconnected(silent=True):
                    self.silent.add(rank)
                case Disconnected():
                    if received.role is Role.SUPERVISOR:
                        self._hung_up.add(rank)
                        self._note_exit(rank, None)
                case _ if received.role is Role.RANK:
                    from_ranks.append(received)
        return from_ranks

    def _note_exit(self, rank: int, code: int | None) -> None:
        self._read_journal()
        self.exited.add(rank)
        if self.simulation:
            self.simulation.note_departure(rank)
        # Some launchers end the other ranks after the first death, which is no news.
        if code != 0 and not (code is None and self._failed):
            self.evidence.death(rank, code)
            self._failed = True

    def _read_journal(self) -> None:
        records = self.simulation.read_journal() if self.simulation else []
        self._is_flooded = len(records) >= _RECORDS_OF_A_FLOOD
        for record in records:
            if isinstance(record, Halt):
                self._halt = record
            else:
                self.evidence.record(record)
                # No supervisor hears how a rank that the program forked has ended.
                self._failed |= isinstance(record, Failure | Crash)

    def _release_simulation(self) -> None:
        if self.simulation:
            self.simulation.close()
            self.simulation = None

    def close(self) -> None:
        self._release_simulation()
        self.job.close(self.silent)
