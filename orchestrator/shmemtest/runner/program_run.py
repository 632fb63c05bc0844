"""Runs a user's whole program, once per rank, under the same watchdog and checker as `run`."""

import re
import shlex
import time
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.launches import Launches
from shmemtest.analysis.presence import Presence
from shmemtest.build.builder import Builder
from shmemtest.core.errors import UsageError
from shmemtest.core.options import Options
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import CaseResult, Result
from shmemtest.core.targets import Target
from shmemtest.core.tools import run_tool
from shmemtest.launch.deadline import Bound
from shmemtest.launch.debugger import debugging, under_gdb
from shmemtest.launch.faults import check_fault_ranks
from shmemtest.launch.job import Job
from shmemtest.launch.simulation import PROGRAM_PATIENCE_SECONDS, Simulation
from shmemtest.launch.watchdog import Watchdog
from shmemtest.report.timeline import Timeline
from shmemtest.runner.hccl_ban import hccl_errors, hccl_errors_in_headers
from shmemtest.runner.judge import Judge
from shmemtest.runner.rank_environment import rank_environment
from shmemtest.runner.schedules import Verdict, try_schedules
from shmemtest.standin.installation import CANN_LIBRARIES, SHMEM_LIBRARIES

_PLACEHOLDER = re.compile(r"\{(ranks|rank|ipport)\}")


@dataclass(frozen=True)
class Program:
    target: Target
    ranks: int
    arguments: tuple[str, ...]
    # What follows `shmemtest exec` to build it again.
    build_words: tuple[str, ...] = ()
    # The rank that runs under gdb.
    debugged: int | None = None

    def rerun_command(self, options: Options, seed: int) -> str:
        words = ["--ranks", str(self.ranks), *self.build_words, *options.rerun_arguments(seed)]
        return shlex.join(
            ["shmemtest", "exec", *words, *["--"] * bool(self.arguments), *self.arguments]
        )

    def command(self, executable: Path, address: str, rank: int) -> list[str]:
        values = {"ranks": str(self.ranks), "rank": str(rank), "ipport": address}
        filled = (_PLACEHOLDER.sub(lambda match: values[match[1]], w) for w in self.arguments)
        words = [str(executable), *filled]
        return under_gdb(words) if rank == self.debugged else words

    def for_the_model(self) -> "Program":
        """Without the libraries of CANN and SHMEM, all of which the model is."""
        replaced = {f"-l{name}" for name in (*CANN_LIBRARIES, *SHMEM_LIBRARIES)}
        flags = tuple(flag for flag in self.target.link_flags if flag not in replaced)
        # Even a program that never calls the model has it loaded, to tell how its children end.
        flags += ("-Wl,--no-as-needed",)
        return replace(self, target=replace(self.target, link_flags=flags))

    def forks_its_ranks(self, executable: Path) -> bool:
        if any("{rank}" in argument for argument in self.arguments):
            return False
        return bool(re.search(r"\bU fork\b", run_tool(["nm", "--undefined-only", executable])))


class ProgramRun:
    def __init__(
        self, options: Options, result: Result, reporter: Reporter, timeline: Timeline | None = None
    ) -> None:
        self._options, self._result, self._reporter = options, result, reporter
        self._judge = Judge(options, result, reporter, timeline)
        self._launches = Launches()
        self._presence = Presence()

    def run(self, program: Program) -> None:
        options, name = self._options, program.target.name
        outcome = CaseResult(f"{name}[ranks={program.ranks}]", name, program.ranks)
        self._result.cases.append(outcome)
        program = program.for_the_model() if options.backend == "cpu" else program
        banned = hccl_errors(program.target.sources, options.chip)
        verdict = Verdict(banned, options.seed) if banned else self._build_and_run(program, outcome)
        if options.backend == "cpu" and not self._presence.seen_any and not verdict.findings:
            outcome.status, outcome.reason = "skipped", "no process set a device"
            self._reporter.finished(outcome, [])
            raise UsageError(f"nothing to check: {name} ended without calling aclrtSetDevice")
        self._judge.conclude(outcome, verdict, partial(program.rerun_command, options))

    def _evidence(self, outcome: CaseResult, seed: int) -> Evidence:
        # One schedule's output stands for the others'.
        evidence = self._judge.evidence(outcome, seed, show_output=seed == self._options.seed)
        self._launches.follow(evidence)
        self._presence.follow(evidence)
        return evidence

    def _build_and_run(self, program: Program, outcome: CaseResult) -> Verdict:
        options, notes = self._options, self._result.notes
        builder = Builder(options, self._reporter.building)
        (executable,) = builder.build([program.target])
        self._result.versions[Path(builder.toolchain.compiler).name] = builder.toolchain.version
        if banned := hccl_errors_in_headers(program.target.sources, builder, program.target):
            return Verdict(banned, options.seed)
        forks = program.forks_its_ranks(executable)
        if forks and program.debugged:
            raise UsageError(
                "the program forks its own ranks; pass --gdb 0, and `set follow-fork-mode child`"
            )

        began = time.monotonic()
        check_fault_ranks(options.faults, program.ranks)
        job = Job(options, 1 if forks else program.ranks)
        with closing(Watchdog(job, Evidence(self._judge.sites))) as watchdog:
            watchdog.connect(options)
            attempt = partial(self._attempt, program, builder, executable, forks, watchdog)
            verdict = try_schedules(
                options.seeds, outcome, partial(self._evidence, outcome), attempt
            )
        outcome.wall_seconds = round(time.monotonic() - began, 3)
        if forks:
            self._describe_forked(program, outcome)
        if not options.model_checks:
            notes.append("races were not checked: only crashes, hangs and exit statuses")
        elif self._presence.seen_any and not self._launches.seen_any and not verdict.findings:
            notes.append("the program launched no kernel")
        return verdict

    def _attempt(
        self,
        program: Program,
        builder: Builder,
        executable: Path,
        forks: bool,
        watchdog: Watchdog,
        seed: int,
        evidence: Evidence,
    ) -> None:
        options, processes, debugged = self._options, watchdog.job.ranks, program.debugged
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

    def _describe_forked(self, program: Program, outcome: CaseResult) -> None:
        notes, sizes = self._result.notes, self._launches.world_sizes
        notes.append("the program calls fork() and takes no {rank}, so it was started once")
        notes.append("the output of all its processes is labelled rank 0")
        if sizes and program.ranks not in sizes:
            outcome.ranks = max(sizes)
            outcome.id = f"{program.target.name}[ranks={outcome.ranks}]"
            notes.append(f"it ran with n_pes = {outcome.ranks}, though --ranks is {program.ranks}")
