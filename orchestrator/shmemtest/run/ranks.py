"""A set of live ranks that runs case after case, until one of them ends it."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from shmemtest.build.builder import SESSION_LIBRARY, Builder
from shmemtest.cases import Case
from shmemtest.diagnose.evidence import Evidence
from shmemtest.diagnose.put_log import PutLog
from shmemtest.errors import ExitCode, SetupError, UsageError
from shmemtest.launch.channel import Message
from shmemtest.launch.job import Job
from shmemtest.launch.machine import Machine
from shmemtest.launch.mpi import find_mpi
from shmemtest.launch.ports import free_bootstrap_address
from shmemtest.launch.watchdog import Aborted, Watchdog, start_seconds
from shmemtest.operators.loader import load_operator
from shmemtest.options import Options
from shmemtest.rank.case_run import batch_size
from shmemtest.results import Finding

# The runtime's own timeout comes first, so that a rank can still take its device back.
_RUNTIME_GRACE_SECONDS = 2
_ABANDON_SECONDS = 10


def bytes_per_call(case: Case) -> int:
    operator = load_operator(case.folder)
    sizes = (
        operator.input_bytes(case, r) + operator.output_bytes(case, r) for r in range(case.ranks)
    )
    return max(sizes)


class Ranks:
    """Each method raises `Aborted` when the ranks are lost; the evidence then says why."""

    def __init__(
        self, count: int, options: Options, evidence: Evidence, mpi_payload: bool = False
    ) -> None:
        self._count = count
        self._options = options
        self._watchdog = Watchdog(
            Job(find_mpi(options.mpiexec, count, mpi_payload), count), evidence
        )
        self._stages: dict[int, str] = {}

    def join(self, builder: Builder, heap: int) -> None:
        options, watchdog = self._options, self._watchdog
        machine = None
        if options.backend == "cpu":
            machine = Machine(options, self._count, patience=options.timeout / 2, log_puts=True)
        command = [sys.executable, "-m", "shmemtest.rank"]
        watchdog.start(lambda _: command, builder.toolchain.environment(), machine, options.timeout)
        seconds = start_seconds(options.timeout, self._count)
        list(self._exchange(None, "hello", "starting MPI", seconds, "the launch"))
        order = {
            "library": str(builder.runtime / SESSION_LIBRARY),
            "chip": options.chip.name,
            "address": free_bootstrap_address(),
            "heap": heap,
            "engine": options.engine,
            "timeout": options.timeout,
            "join_timeout": seconds,
        }
        list(self._exchange(order, "ready", "opening its device", seconds, "initialisation"))

    def run(
        self,
        case: Case,
        library: Path,
        seed: int,
        evidence: Evidence,
        removed_sites: Sequence[int] = (),
        extra: Message | None = None,
    ) -> list[Message]:
        """Return each rank's result; what was wrong is in the evidence."""
        options, watchdog = self._options, self._watchdog
        watchdog.evidence = evidence
        if watchdog.machine:
            watchdog.machine.begin_case(seed, removed_sites)
        puts = PutLog(case, evidence) if options.model_checks else None
        order = {
            "type": "case",
            "case": asdict(case),
            "library": str(library),
            "seed": seed,
            "timeout": options.timeout,
            "batch": batch_size(case, bytes_per_call(case)),
            "model_checks": options.model_checks,
        } | (extra or {})
        results = {}
        try:
            for message in self._exchange(
                order, "result", "allocating", options.timeout, "the case"
            ):
                if message["type"] == "result":
                    results[message["rank"]] = message
                elif message["type"] == "buffers" and puts:
                    puts.name_buffers(message["rank"], message["buffers"])
        finally:
            if puts:
                wrong_output = any(result["mismatch"] for result in results.values())
                puts.finish(len(results) == self._count, wrong_output)
        mismatches = [
            results[rank]["mismatch"] for rank in sorted(results) if results[rank]["mismatch"]
        ]
        if mismatches:
            # Ranks that only differ from a wrong one have nothing of their own to tell.
            first = min(mismatches, key=lambda mismatch: mismatch["rule"] == "ranks-differ")
            evidence.add(
                Finding(first["kind"], first["rule"], first["message"], count=len(mismatches))
            )
        return [results[rank] for rank in sorted(results)]

    def tear_down(self, evidence: Evidence) -> None:
        self._watchdog.evidence = evidence
        seconds = start_seconds(self._options.timeout, self._count)
        list(self._exchange({"type": "stop"}, "closed", "tearing down", seconds, "teardown"))
        list(self._watchdog.messages(seconds, "teardown", self._still_alive))

    def close(self) -> None:
        self._watchdog.close()

    def _still_alive(self) -> dict[int, str]:
        return dict.fromkeys(set(range(self._count)) - self._watchdog.exited, "leaving MPI")

    def _exchange(
        self, order: Message | None, reply: str, stage: str, seconds: float, phase: str
    ) -> Iterator[Message]:
        """Send the order to every rank, and yield messages until all have replied."""
        watchdog = self._watchdog
        for rank in range(self._count) if order else ():
            watchdog.job.send("rank", rank, order or {})
        stages = dict.fromkeys(range(self._count), stage)

        def waiting_for() -> dict[int, str]:
            # Until it is told to stop, even a rank that exits with status 0 has failed.
            if reply != "closed" and not watchdog.evidence.has_death and watchdog.exited:
                watchdog.evidence.death(min(watchdog.exited), 0)
                raise Aborted
            return stages

        grace = _RUNTIME_GRACE_SECONDS if self._options.backend == "ascend" else 0
        for message in watchdog.messages(seconds, phase, waiting_for, grace):
            rank = message["rank"]
            if message["type"] == reply:
                del stages[rank]
            elif message["type"] == "stage":
                stages[rank] = message["stage"]
            elif message["type"] == "error":
                error = UsageError if message["code"] == ExitCode.USAGE else SetupError
                raise error(f"rank {rank}: {message['message']}")
            elif message["type"] == "failed":
                self._fail(message, seconds, phase, stages)
            yield message

    def _fail(self, message: Message, seconds: float, phase: str, stages: dict[int, str]) -> None:
        watchdog = self._watchdog
        try:
            if message["timeout"]:
                watchdog.time_out(seconds, phase, stages)
            in_kernel = (
                stages[message["rank"]] == "in the kernel" or message["call"] == "shmemtest_launch"
            )
            text = f"rank {message['rank']}: {message['message']} during {phase}"
            watchdog.evidence.add(
                Finding("crash" if in_kernel else "environment", "call-failed", text)
            )
            raise Aborted
        finally:
            if self._options.backend == "ascend":
                hung = [rank for rank, stage in stages.items() if stage == "in the kernel"]
                watchdog.await_abandoned({message["rank"], *hung}, _ABANDON_SECONDS)
