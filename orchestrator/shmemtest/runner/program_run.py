"""The strategy for a user's whole program, which is started once per rank."""

from collections.abc import Iterable, Mapping
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path

from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.launches import Launches
from shmemtest.analysis.presence import Presence
from shmemtest.core.errors import UsageError
from shmemtest.core.results import CaseResult
from shmemtest.launch.deadline import Bound
from shmemtest.launch.debugger import debugging
from shmemtest.launch.faults import check_fault_ranks
from shmemtest.launch.job import Job
from shmemtest.launch.simulation import PROGRAM_PATIENCE_SECONDS, Simulation
from shmemtest.launch.watchdog import Watchdog
from shmemtest.runner.pipeline import Built, Pipeline, Unit
from shmemtest.runner.program import Program
from shmemtest.runner.rank_environment import rank_environment
from shmemtest.runner.schedules import Verdict


class WholeProgram:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._launches = Launches()
        self._presence = Presence()

    def plan(self, pipeline: Pipeline) -> Iterable[Unit]:
        pipeline.options.check_ranks(self._program.ranks)
        if pipeline.options.backend == "cpu":
            self._program = self._program.for_the_model()
        target, ranks = self._program.target, self._program.ranks
        self._outcome = CaseResult(f"{target.name}[ranks={ranks}]", target.name, ranks)
        pipeline.result.cases.append(self._outcome)
        return [Unit(target.sources, target)]

    def launch(self, pipeline: Pipeline, built: Mapping[Unit, Built]) -> None:
        options, outcome = pipeline.options, self._outcome
        (made,) = built.values()
        verdict = (
            self._run(pipeline, made.product)
            if made.product
            else Verdict(made.banned, options.seed)
        )
        if options.backend == "cpu" and not self._presence.seen_any and not verdict.findings:
            outcome.status, outcome.reason = "skipped", "no process set a device"
            pipeline.reporter.finished(outcome, [])
            raise UsageError(f"nothing to check: {outcome.op} ended without calling aclrtSetDevice")
        pipeline.judge.conclude(outcome, verdict, partial(self._program.rerun_command, options))

    def _run(self, pipeline: Pipeline, executable: Path) -> Verdict:
        options, program = pipeline.options, self._program
        forks = program.forks_its_ranks(executable)
        if forks and program.debugged:
            raise UsageError(
                "the program forks its own ranks; pass --gdb 0, and `set follow-fork-mode child`"
            )
        check_fault_ranks(options.faults, program.ranks)
        job = Job(options, 1 if forks else program.ranks)
        with closing(Watchdog(job, Evidence(pipeline.judge.sites))) as watchdog:
            watchdog.connect(options)
            attempt = partial(self._attempt, pipeline, executable, forks, watchdog)
            verdict = pipeline.try_case(self._outcome, attempt, show_output=True)
        if forks:
            self._describe_forked(pipeline)
        if not options.model_checks:
            pipeline.note("races were not checked: only crashes, hangs and exit statuses")
        elif self._presence.seen_any and not self._launches.seen_any and not verdict.findings:
            pipeline.note("the program launched no kernel")
        return verdict

    def _attempt(
        self,
        pipeline: Pipeline,
        executable: Path,
        forks: bool,
        watchdog: Watchdog,
        seed: int,
        evidence: Evidence,
    ) -> None:
        options, builder, program = pipeline.options, pipeline.builder, self._program
        processes, debugged = watchdog.job.ranks, program.debugged
        self._launches.follow(evidence)
        self._presence.follow(evidence)
        watchdog.evidence, simulation = evidence, None
        command = partial(program.command, executable, watchdog.bootstrap_address())
        if options.backend == "cpu":
            ranks = 0 if forks else processes
            simulation = Simulation(
                options, ranks, PROGRAM_PATIENCE_SECONDS, log_puts=False, whole_program=True
            )
            simulation.begin_case(seed)
        files = [executable, *builder.runtime.iterdir()]
        watchdog.start(command, rank_environment(builder), files, simulation, debugged)

        def still_running() -> dict[int, str]:
            return dict.fromkeys(set(range(processes)) - watchdog.exited, "still running")

        bound: Bound = "whole" if options.timeout_given else "stall"
        with nullcontext() if debugged is None else debugging(watchdog, debugged):
            waiting = watchdog.messages(
                options.timeout,
                "the program",
                still_running,
                bound=bound if debugged is None else "none",
                # A card shows no progress of its own.
                output_is_progress=not simulation,
            )
            list(waiting)
        if not evidence.has_death:
            self._presence.report_lost(evidence)
        if not evidence.has_death:
            self._launches.report_unfinished(evidence)

    def _describe_forked(self, pipeline: Pipeline) -> None:
        outcome, asked, sizes = self._outcome, self._program.ranks, self._launches.world_sizes
        pipeline.note("the program calls fork() and takes no {rank}, so it was started once")
        pipeline.note("the output of all its processes is labelled rank 0")
        if sizes and asked not in sizes:
            outcome.ranks = max(sizes)
            outcome.id = f"{outcome.op}[ranks={outcome.ranks}]"
            pipeline.note(f"it ran with n_pes = {outcome.ranks}, though --ranks is {asked}")
