"""A set of live ranks that runs case after case, until one of them ends it."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.put_log import PutLog
from shmemtest.build.builder import SESSION_LIBRARY, Builder
from shmemtest.core.cases import Case
from shmemtest.core.cluster import Seat
from shmemtest.core.errors import ExitCode, SetupError, UsageError
from shmemtest.core.options import Options
from shmemtest.core.results import Finding
from shmemtest.core.settings import MAX_TIMEOUT
from shmemtest.launch.deadline import Deadline
from shmemtest.launch.devices import assign_devices
from shmemtest.launch.faults import check_fault_ranks
from shmemtest.launch.job import Job, PythonRank, Received
from shmemtest.launch.mpi import mismatch
from shmemtest.launch.simulation import Simulation
from shmemtest.launch.watchdog import Aborted, Watchdog, start_seconds
from shmemtest.operators.loader import steps_of
from shmemtest.protocol.orders import (
    Allocated,
    CallFailed,
    CaseDone,
    Closed,
    Join,
    Load,
    Reached,
    Ready,
    Refused,
    RunCase,
    Stage,
    Started,
    Stop,
    Timing,
)
from shmemtest.protocol.supervision import Hello, Order, Reply, Role
from shmemtest.rank.case_run import batch_size
from shmemtest.runner.rank_environment import rank_environment

# The runtime's own timeout comes first, so that a rank can still take its device back.
_RUNTIME_GRACE_SECONDS = 2
_ABANDON_SECONDS = 10

_Reply = TypeVar("_Reply", bound=Reply)


def bytes_per_call(case: Case) -> int:
    return sum(
        max(
            operator.input_bytes(step, r) + operator.output_bytes(step, r)
            for r in range(step.ranks)
        )
        for operator, step in steps_of(case)
    )


class Ranks:
    """Each method raises `Aborted` when the ranks are lost; the evidence then says why."""

    def __init__(
        self, count: int, options: Options, evidence: Evidence, mpi_payload: bool = False
    ) -> None:
        self._count = count
        self._options = options
        options.check_ranks(count)
        check_fault_ranks(options.faults, count)
        self._evidence = evidence
        # What the cases read besides their operators. Set it before the ranks are started.
        self.data_files: Sequence[Path] = ()
        self._mpi_payload = mpi_payload
        self._cleanup = ExitStack()
        self._watchdog: Watchdog
        self.seats: list[Seat] = []
        # The ranks that owe a reply, and those whose call of ACL or SHMEM failed.
        self._owing: dict[int, Stage] = {}
        self._failing: set[int] = set()

    @property
    def lost(self) -> set[int]:
        """After `Aborted`, the ranks that caused it. Of those that hang, the furthest behind."""
        last = min(self._owing.values(), key=list(Stage).index, default=None)
        behind = {rank for rank, stage in self._owing.items() if stage is last}
        return self._watchdog.silent or self._failing or self._watchdog.exited or behind

    @property
    def lost_a_host(self) -> bool:
        return bool(self._watchdog.silent)

    def start(self, builder: Builder, operators: Mapping[str, Path] | None = None) -> list[Started]:
        """Start MPI and ACL, but take no device. Return what each rank sees.

        `operators` gives the library of each folder that will be run.
        """
        options, environment = self._options, rank_environment(builder)
        python = PythonRank("shmemtest.rank.serve", environment)
        job = Job(options, self._count, self._mpi_payload, python)
        watchdog = self._watchdog = Watchdog(job, self._evidence)
        self._cleanup.callback(watchdog.close)
        watchdog.connect(options)
        self._address = watchdog.bootstrap_address()
        simulation = None
        if options.backend == "cpu":
            simulation = Simulation(
                options, self._count, patience=options.timeout / 2, log_puts=True
            )
        files = [*builder.runtime.iterdir(), *self.data_files]
        self._libraries = operators or {}
        for folder, library in self._libraries.items():
            files += [library, *Path(folder).glob("*.py")]
        command = [sys.executable, "-m", "shmemtest.rank"]
        watchdog.start(lambda _: command, environment, files, simulation)
        try:
            self._replies(None, Hello, Stage.STARTING_MPI, "the launch")
        except Aborted:
            if not options.mpiexec or not self._evidence.has_death:
                raise
            said = next(iter(self._evidence.outputs.values()), "").strip()
            raise mismatch(f"{said}\nMPI did not start; most likely") from None
        order = Load(library=str(builder.runtime / SESSION_LIBRARY))
        return self._replies(order, Started, Stage.STARTING_ACL, "the launch")

    def join(
        self, builder: Builder, heap: int, operators: Mapping[str, Path] | None = None
    ) -> list[Seat]:
        """Start, take a device each and join SHMEM. Return each rank's host and device."""
        options = self._options
        self.seats = assign_devices(self.start(builder, operators), options)
        order = Join(
            devices=[seat.logical_device for seat in self.seats],
            address=self._address,
            heap=heap,
            udma=options.engine == "udma",
            timeout=options.timeout,
            join_timeout=start_seconds(options.timeout, self._count),
        )
        self.tell_all(order, Stage.OPENING_DEVICE, "initialisation")
        return self.seats

    def _replies(
        self, order: Order | None, reply: type[_Reply], stage: Stage, phase: str
    ) -> list[_Reply]:
        """For the steps around the cases, which get longer than a case does."""
        seconds = start_seconds(self._options.timeout, self._count)
        orders = dict.fromkeys(range(self._count), order)
        return list(self._gather(orders, reply, stage, seconds, phase).values())

    def tell_all(self, order: Order, stage: Stage, phase: str) -> None:
        self._replies(order, Ready, stage, phase)

    def ask(
        self, orders: Mapping[int, Order], reply: type[_Reply], stage: Stage, phase: str
    ) -> dict[int, _Reply]:
        """Give some ranks an order each, and return their replies."""
        seconds = self._options.timeout + _RUNTIME_GRACE_SECONDS
        return self._gather(orders, reply, stage, seconds, phase)

    def run(
        self,
        case: Case,
        library: Path,
        seed: int,
        evidence: Evidence,
        removed_sites: Sequence[int] = (),
        timing: Timing | None = None,
    ) -> list[CaseDone]:
        """Return each rank's result; what was wrong is in the evidence."""
        options, watchdog = self._options, self._watchdog
        self._evidence = watchdog.evidence = evidence
        if watchdog.simulation:
            watchdog.simulation.begin_case(seed, removed_sites)
        puts = PutLog(case, evidence) if options.model_checks else None
        order = RunCase(
            case=case,
            library=str(library),
            followers=tuple(str(self._libraries[folder]) for folder in case.sequence),
            seed=seed,
            # The model shows its progress, so there only the watchdog keeps time.
            timeout=MAX_TIMEOUT if watchdog.simulation else options.timeout,
            batch=1 if timing else batch_size(case, bytes_per_call(case)),
            model_checks=options.model_checks,
            timing=timing,
        )
        orders = dict.fromkeys(range(self._count), order)
        done: dict[int, CaseDone] = {}
        try:
            for rank, _, message in self._exchange(
                orders, CaseDone, Stage.ALLOCATING, options.timeout, "the case"
            ):
                if isinstance(message, CaseDone):
                    done[rank] = message
                elif isinstance(message, Allocated) and puts:
                    puts.name_buffers(rank, message)
        finally:
            if puts:
                puts.finish(len(done) == self._count, any(d.mismatch for d in done.values()))
        results = [done[rank] for rank in sorted(done)]
        if mismatches := [result.mismatch for result in results if result.mismatch]:
            # Ranks that only differ from a wrong one have nothing of their own to tell.
            first = min(mismatches, key=lambda wrong: wrong.rule == "ranks-differ")
            evidence.add(Finding(first.kind, first.rule, first.message, count=len(mismatches)))
        return results

    def tear_down(self, evidence: Evidence) -> None:
        self._evidence = self._watchdog.evidence = evidence
        seconds = start_seconds(self._options.timeout, self._count)
        self._replies(Stop(), Closed, Stage.TEARING_DOWN, "teardown")
        list(self._watchdog.messages(seconds, "teardown", self._still_alive))

    def close(self) -> None:
        self._cleanup.close()

    def _still_alive(self) -> dict[int, str]:
        alive = set(range(self._count)) - self._watchdog.exited
        return _in_words(dict.fromkeys(alive, Stage.LEAVING_MPI))

    def _gather(
        self,
        orders: Mapping[int, Order | None],
        reply: type[_Reply],
        stage: Stage,
        seconds: float,
        phase: str,
    ) -> dict[int, _Reply]:
        heard = self._exchange(orders, reply, stage, seconds, phase)
        replies = {rank: message for rank, _, message in heard if isinstance(message, reply)}
        return {rank: replies[rank] for rank in sorted(replies)}

    def _exchange(
        self,
        orders: Mapping[int, Order | None],
        reply: type[Reply],
        stage: Stage,
        seconds: float,
        phase: str,
    ) -> Iterator[Received]:
        """Send each rank its order, and yield messages until all of them have replied."""
        watchdog = self._watchdog
        stages = self._owing = dict.fromkeys(orders, stage)
        for rank, order in orders.items():
            if order:
                watchdog.job.send(Role.RANK, rank, order)

        def waiting_for() -> dict[int, str]:
            # Until it is told to stop, even a rank that exits with status 0 has failed.
            if reply is not Closed and not self._evidence.has_death and watchdog.exited:
                self._evidence.death(min(watchdog.exited), 0)
                watchdog.collect_output()
                raise Aborted
            return _in_words(stages)

        grace = _RUNTIME_GRACE_SECONDS if self._options.backend == "ascend" else 0
        for received in watchdog.messages(seconds, phase, waiting_for, grace):
            rank, _, message = received
            if isinstance(message, reply):
                del stages[rank]
            elif isinstance(message, Reached):
                stages[rank] = message.stage
            elif isinstance(message, Allocated):
                stages[rank] = Stage.PREPARING
            elif isinstance(message, Refused):
                error = UsageError if message.code is ExitCode.USAGE else SetupError
                raise error(f"rank {rank}: {message.message}")
            elif isinstance(message, CallFailed):
                self._failing.add(rank)
                self._fail(rank, message, seconds, phase, stages)
            yield received

    def _fail(
        self, rank: int, failure: CallFailed, seconds: float, phase: str, stages: dict[int, Stage]
    ) -> None:
        watchdog = self._watchdog
        in_kernel = {other for other, stage in stages.items() if stage is Stage.IN_KERNEL}
        try:
            if failure.is_timeout:
                watchdog.time_out(Deadline(seconds), phase, _in_words(stages))
            by_kernel = rank in in_kernel or failure.in_launch
            text = f"rank {rank}: {failure.message} during {phase}"
            self._evidence.add(
                Finding("crash" if by_kernel else "environment", "call-failed", text)
            )
            raise Aborted
        finally:
            if self._options.backend == "ascend":
                watchdog.await_abandoned({rank, *in_kernel}, _ABANDON_SECONDS)
            watchdog.collect_output()


def _in_words(stages: dict[int, Stage]) -> dict[int, str]:
    return {rank: stage.value for rank, stage in stages.items()}
