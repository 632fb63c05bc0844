"""A set of live ranks that runs case after case, until one of them ends it."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.put_log import PutLog
from shmemtest.build.builder import SESSION_LIBRARY, Builder
from shmemtest.core.cases import Case
from shmemtest.core.errors import ExitCode, SetupError, UsageError
from shmemtest.core.options import MAX_TIMEOUT, Options
from shmemtest.core.results import Finding
from shmemtest.launch.channel import Message
from shmemtest.launch.deadline import Deadline
from shmemtest.launch.devices import assign_devices
from shmemtest.launch.faults import check_fault_ranks
from shmemtest.launch.job import Job
from shmemtest.launch.mpi import mismatch
from shmemtest.launch.simulation import Simulation
from shmemtest.launch.watchdog import Aborted, Watchdog, start_seconds
from shmemtest.operators.loader import load_operator
from shmemtest.rank.case_run import batch_size
from shmemtest.runner.rank_environment import rank_environment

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
        check_fault_ranks(options.faults, count)
        self._watchdog = Watchdog(Job(options, count, mpi_payload), evidence)

    @property
    def lost_a_host(self) -> bool:
        return bool(self._watchdog.silent)

    def start(self, builder: Builder, operators: Mapping[str, Path] | None = None) -> list[Message]:
        """Start MPI and ACL, but take no device. Return what each rank sees.

        `operators` gives the library of each folder that will be run.
        """
        options, watchdog = self._options, self._watchdog
        watchdog.connect(options)
        self._address = watchdog.bootstrap_address()
        simulation = None
        if options.backend == "cpu":
            simulation = Simulation(
                options, self._count, patience=options.timeout / 2, log_puts=True
            )
        files = list(builder.runtime.iterdir())
        for folder, library in (operators or {}).items():
            files += [library, *Path(folder).glob("*.py")]
        command = [sys.executable, "-m", "shmemtest.rank"]
        watchdog.start(lambda _: command, rank_environment(builder), files, simulation)
        try:
            self._replies(None, "hello", "starting MPI", "the launch")
        except Aborted:
            if not options.mpiexec or not watchdog.evidence.has_death:
                raise
            said = next(iter(watchdog.evidence.outputs.values()), "").strip()
            raise mismatch(f"{said}\nMPI did not start; most likely") from None
        order = {"library": str(builder.runtime / SESSION_LIBRARY)}
        return self._replies(order, "started", "starting ACL", "the launch")

    def join(
        self, builder: Builder, heap: int, operators: Mapping[str, Path] | None = None
    ) -> list[Message]:
        """Start, take a device each and join SHMEM. Return each rank's host and device."""
        options = self._options
        table = assign_devices(self.start(builder, operators), options)
        order = {
            "type": "join",
            "devices": [row["logical_device"] for row in table],
            "address": self._address,
            "heap": heap,
            "engine": options.engine,
            "timeout": options.timeout,
            "join_timeout": start_seconds(options.timeout, self._count),
        }
        self._replies(order, "ready", "opening its device", "initialisation")
        return table

    def _replies(self, order: Message | None, reply: str, stage: str, phase: str) -> list[Message]:
        """For the steps around the cases, which get longer than a case does."""
        seconds = start_seconds(self._options.timeout, self._count)
        messages = [
            m for m in self._exchange(order, reply, stage, seconds, phase) if m["type"] == reply
        ]
        return sorted(messages, key=lambda message: message["rank"])

    def tell_all(self, order: Message, phase: str) -> None:
        self._replies(order, "answer", phase, phase)

    def ask(self, rank: int, order: Message, stage: str) -> Message:
        """Have one rank do something alone."""
        seconds = self._options.timeout + _RUNTIME_GRACE_SECONDS
        *_, answer = self._exchange(order, "answer", stage, seconds, stage, [rank])
        return answer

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
        if watchdog.simulation:
            watchdog.simulation.begin_case(seed, removed_sites)
        puts = PutLog(case, evidence) if options.model_checks else None
        order = {
            "type": "case",
            "case": asdict(case),
            "library": str(library),
            "seed": seed,
            # The model shows its progress, so there only the watchdog keeps time.
            "timeout": MAX_TIMEOUT if watchdog.simulation else options.timeout,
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
            first = min(mismatches, key=lambda wrong: wrong["rule"] == "ranks-differ")
            evidence.add(
                Finding(first["kind"], first["rule"], first["message"], count=len(mismatches))
            )
        return [results[rank] for rank in sorted(results)]

    def tear_down(self, evidence: Evidence) -> None:
        self._watchdog.evidence = evidence
        seconds = start_seconds(self._options.timeout, self._count)
        self._replies({"type": "stop"}, "closed", "tearing down", "teardown")
        list(self._watchdog.messages(seconds, "teardown", self._still_alive))

    def close(self) -> None:
        self._watchdog.close()

    def _still_alive(self) -> dict[int, str]:
        return dict.fromkeys(set(range(self._count)) - self._watchdog.exited, "leaving MPI")

    def _exchange(
        self,
        order: Message | None,
        reply: str,
        stage: str,
        seconds: float,
        phase: str,
        only: Sequence[int] = (),
    ) -> Iterator[Message]:
        """Send the order to every rank, and yield messages until all have replied."""
        watchdog = self._watchdog
        stages = dict.fromkeys(only or range(self._count), stage)
        for rank in stages if order else ():
            watchdog.job.send("rank", rank, order or {})

        def waiting_for() -> dict[int, str]:
            # Until it is told to stop, even a rank that exits with status 0 has failed.
            if reply != "closed" and not watchdog.evidence.has_death and watchdog.exited:
                watchdog.evidence.death(min(watchdog.exited), 0)
                watchdog.collect_output()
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
                watchdog.time_out(Deadline(seconds), phase, stages)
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
            watchdog.collect_output()
