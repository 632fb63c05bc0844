"""Watches one launch from outside: holds the deadlines, and notices crashes and hangs."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NoReturn

from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.hangs import explain_hang
from shmemtest.core.errors import SetupError
from shmemtest.core.options import Options
from shmemtest.core.results import Finding
from shmemtest.core.units import numbered
from shmemtest.launch.channel import SILENCE_SECONDS, Message, memory_domain
from shmemtest.launch.deadline import Bound, Deadline
from shmemtest.launch.job import Job
from shmemtest.launch.shipping import pack
from shmemtest.launch.simulation import Simulation

# Starting Python and MPI can take long on a busy machine, whatever the cases' timeout.
_START_SECONDS = 30
# A rank that died explains the hang that follows, so its news is waited for this long.
_NEWS_SECONDS = 0.3
# After one rank has failed, the others have this long to say what they saw.
_LAST_WORDS_SECONDS = 1.0
_PING_SECONDS = 3
# Within this time, a rank that sleeps in the model sends on what it has printed.
FLUSH_SECONDS = 0.15
# Of the environment, only what CANN and SHMEM read is sent to other hosts by us.
_FORWARDED = ("ASCEND_", "ACL", "SHMEM_", "LD_LIBRARY_PATH", "MPI4PY_LIBMPI")


class Aborted(Exception):
    """The ranks cannot go on. The reason is among the evidence's findings."""


def start_seconds(timeout: float, ranks: int) -> float:
    return max(timeout, _START_SECONDS + ranks)


class Watchdog:
    def __init__(self, job: Job, evidence: Evidence) -> None:
        self.job = job
        self.evidence = evidence
        self.simulation: Simulation | None = None
        self.exited: set[int] = set()
        self._halt: str | None = None
        self._failed = False
        self.silent: set[int] = set()
        self._pongs: dict[int, Message] = {}
        self._abandoned: set[int] = set()
        self._hung_up: set[int] = set()
        self._printed = 0

    def connect(self, options: Options) -> None:
        """Wait for the supervisors."""
        job = self.job
        deadline = time.monotonic() + start_seconds(options.timeout, job.ranks)
        while missing := set(range(job.ranks)) - job.connected("supervisor"):
            if time.monotonic() > deadline:
                raise SetupError(f"mpiexec did not start {numbered('rank', list(missing))} in time")
            job.poll(0.1)
        apart = {
            hello["host"] for hello in job.hellos.values() if hello["memory"] != memory_domain()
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
        address: str = self._pongs[0]["bootstrap"]
        return address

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
        if simulation:
            self.job.watch(simulation.journal, self._read_journal)
        forwarded = {name: text for name, text in os.environ.items() if name.startswith(_FORWARDED)}
        environment = forwarded | self.job.rank_environment | environment
        order = {
            "type": "start",
            "folder": str(Path.cwd()),
            "files": pack(files) if self.job.spans_hosts else {},
        }
        for rank in range(self.job.ranks):
            settings = environment | (simulation.environment(rank) if simulation else {})
            own = {"command": command_of(rank), "environment": settings}
            self.job.send("supervisor", rank, order | own, [0, 1, 2] * (rank == at_terminal))

    def messages(
        self,
        seconds: float,
        phase: str,
        waiting_for: Callable[[], dict[int, str]],
        grace: float = 0,
        bound: Bound = "stall",
        output_is_progress: bool = False,
    ) -> Iterator[Message]:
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
        self.evidence.add(
            explain_hang(self.evidence, statuses, stages, self.job.ranks, (deadline, phase))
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
            self.job.send("supervisor", rank, {"type": "ping"})
        self.linger(seconds, lambda: asked <= self._pongs.keys() | self.silent | self._hung_up)
        return asked - self._pongs.keys() - self._hung_up

    def _report_silence(self, ranks: set[int]) -> NoReturn:
        hosts = sorted({self.job.hellos[rank]["host"] for rank in ranks})
        self.silent = {rank for rank, hello in self.job.hellos.items() if hello["host"] in hosts}
        message = (
            f"host {', '.join(hosts)} has gone silent, with {numbered('rank', list(self.silent))}"
        )
        self.evidence.add(
            Finding("timeout", "host-silent", message, fix="check its power and network")
        )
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
        gone = {status["rank"] for status in statuses if status["state"] == "exited"}
        if self._halt == "halted" or gone:
            self.linger(_NEWS_SECONDS, lambda: self._failed or bool(gone and gone <= self.exited))
        if self._failed:
            self.linger(
                _LAST_WORDS_SECONDS, lambda: bool(self._halt) or len(self.exited) == self.job.ranks
            )
        if self._halt == "deadlock" and not self.evidence.has_death:
            self.evidence.add(explain_hang(self.evidence, statuses, waiting_for(), self.job.ranks))
        elif not self.evidence.has_death:
            self.evidence.death(None, None)
        if self._halt and self.simulation and self.simulation.whole_program:
            self.linger(FLUSH_SECONDS, lambda: False)
        self.collect_output()
        raise Aborted

    def _poll(self, seconds: float) -> list[Message]:
        """Deal with the supervisors' messages, and return the ranks' own."""
        from_ranks = []
        for message in self.job.poll(seconds):
            rank = message["rank"]
            if message["type"] == "abandoned":
                self._abandoned.add(rank)
            elif message["type"] == "pong":
                self._pongs[rank] = message
            elif message.get("silent"):
                self.silent.add(rank)
            elif message["role"] == "rank":
                from_ranks.append(message)
            elif message["type"] == "output":
                self.evidence.output(rank, message["text"])
                self._printed += len(message["text"])
            elif message["type"] in ("exit", "disconnected"):
                if message["type"] == "disconnected":
                    self._hung_up.add(rank)
                self._note_exit(rank, message.get("code"))
        return [message for message in from_ranks if message["type"] != "disconnected"]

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
        for record in self.simulation.read_journal() if self.simulation else ():
            if record["type"] in ("deadlock", "halted"):
                self._halt = record["type"]
            else:
                self.evidence.record(record)
                # No supervisor hears how a rank that the program forked has ended.
                self._failed |= record["type"] in ("exit", "crash")

    def _release_simulation(self) -> None:
        if self.simulation:
            self.job.unwatch(self.simulation.journal)
            self.simulation.close()
            self.simulation = None

    def close(self) -> None:
        self._release_simulation()
        self.job.close(self.silent)
