"""Watches one launch from outside: holds the deadlines, and notices crashes and hangs."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NoReturn

from shmemtest.diagnose.evidence import Evidence
from shmemtest.diagnose.hangs import explain_hang
from shmemtest.errors import SetupError
from shmemtest.launch.channel import Message
from shmemtest.launch.job import Job
from shmemtest.launch.machine import Machine
from shmemtest.units import numbered

# Starting Python and MPI can take long on a busy machine, whatever the cases' timeout.
_START_SECONDS = 30
# A rank that died explains the hang that follows, so its news is waited for this long.
_NEWS_SECONDS = 0.3
# After one rank has failed, the others have this long to say what they saw.
_LAST_WORDS_SECONDS = 1.0


class Aborted(Exception):
    """The ranks cannot go on. The reason is among the evidence's findings."""


def start_seconds(timeout: float, ranks: int) -> float:
    return max(timeout, _START_SECONDS + ranks)


class Watchdog:
    def __init__(self, job: Job, evidence: Evidence) -> None:
        self.job = job
        self.evidence = evidence
        self.machine: Machine | None = None
        self.exited: set[int] = set()
        self._halt: str | None = None
        self._failed = False
        self._abandoned: set[int] = set()

    def start(
        self,
        command_of: Callable[[int], Sequence[str]],
        environment: dict[str, str],
        machine: Machine | None,
        timeout: float,
    ) -> None:
        """Have each supervisor run its rank's command."""
        self._release_machine()
        self.machine, self.exited = machine, set()
        if machine:
            self.job.watch(machine.journal, self._read_journal)
        deadline = time.monotonic() + start_seconds(timeout, self.job.ranks)
        while missing := set(range(self.job.ranks)) - self.job.connected("supervisor"):
            if time.monotonic() > deadline:
                raise SetupError(f"mpiexec did not start {numbered('rank', list(missing))} in time")
            self.job.poll(0.1)
        for rank in range(self.job.ranks):
            settings = environment | (machine.environment(rank) if machine else {})
            self.job.send(
                "supervisor", rank, {"command": command_of(rank), "environment": settings}
            )

    def messages(
        self,
        seconds: float,
        phase: str,
        waiting_for: Callable[[], dict[int, str]],
        grace: float = 0,
    ) -> Iterator[Message]:
        """Yield the ranks' messages until `waiting_for` names no rank. Each restarts the deadline.

        `waiting_for` says, of each rank that is not done, how far it has got.
        """
        deadline = time.monotonic() + seconds + grace
        while waiting_for():
            for message in self._poll(min(0.1, max(0, deadline - time.monotonic()))):
                deadline = time.monotonic() + seconds + grace
                yield message
            if self._failed or self._halt:
                self._abort(waiting_for)
            if time.monotonic() >= deadline and waiting_for():
                self.time_out(seconds, phase, waiting_for())
        self._read_journal()

    def time_out(self, seconds: float, phase: str, stages: dict[int, str]) -> NoReturn:
        statuses = self.machine.statuses() if self.machine else []
        self._read_journal()
        self.evidence.add(
            explain_hang(self.evidence, statuses, stages, self.job.ranks, (seconds, phase))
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
        statuses = self.machine.statuses() if self.machine else []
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
        raise Aborted

    def _poll(self, seconds: float) -> list[Message]:
        """Deal with the supervisors' messages, and return the ranks' own."""
        from_ranks = []
        for message in self.job.poll(seconds):
            rank = message["rank"]
            if message["type"] == "abandoned":
                self._abandoned.add(rank)
            elif message["role"] == "rank":
                from_ranks.append(message)
            elif message["type"] == "output":
                self.evidence.output(rank, message["text"])
            elif message["type"] in ("exit", "disconnected"):
                self._note_exit(rank, message.get("code"))
        return [message for message in from_ranks if message["type"] != "disconnected"]

    def _note_exit(self, rank: int, code: int | None) -> None:
        self._read_journal()
        self.exited.add(rank)
        if self.machine:
            self.machine.note_departure(rank)
        if code != 0:
            self.evidence.death(rank, code)
            self._failed = True

    def _read_journal(self) -> None:
        for record in self.machine.read_journal() if self.machine else ():
            if record["type"] in ("deadlock", "halted"):
                self._halt = record["type"]
            else:
                self.evidence.record(record)

    def _release_machine(self) -> None:
        if self.machine:
            self.job.unwatch(self.machine.journal)
            self.machine.close()
            self.machine = None

    def close(self) -> None:
        self._release_machine()
        self.job.close()
