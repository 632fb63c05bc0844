"""Runs a user's whole program, once per rank, under the same watchdog and checker as `run`."""

import re
import shlex
import time
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from shmemtest.build.builder import Builder
from shmemtest.build.toolchain import Target
from shmemtest.build.tools import run_tool
from shmemtest.diagnose.evidence import Evidence
from shmemtest.diagnose.hangs import WHOLE_PROGRAM
from shmemtest.diagnose.launches import Launches
from shmemtest.diagnose.sites import Sites
from shmemtest.launch.faults import check_fault_ranks
from shmemtest.launch.job import Job
from shmemtest.launch.machine import Machine
from shmemtest.launch.watchdog import Watchdog
from shmemtest.options import Options
from shmemtest.report.timeline import Timeline
from shmemtest.results import CaseResult, Result
from shmemtest.run.hccl_ban import hccl_errors, hccl_errors_in_headers
from shmemtest.run.reporter import Reporter
from shmemtest.run.schedules import Verdict, try_schedules

# A program's host may wait outside the model for a peer's kernel, as ours never does.
_PATIENCE_SECONDS = 0.5
_PLACEHOLDER = re.compile(r"\{(ranks|rank|ipport)\}")


@dataclass(frozen=True)
class Program:
    target: Target
    ranks: int
    arguments: tuple[str, ...]
    # What follows `shmemtest exec` to build it again.
    build_words: tuple[str, ...] = ()

    def rerun_command(self, options: Options, seed: int) -> str:
        words = ["--ranks", str(self.ranks), *self.build_words, *options.rerun_arguments(seed)]
        return shlex.join(
            ["shmemtest", "exec", *words, *["--"] * bool(self.arguments), *self.arguments]
        )

    def command(self, executable: Path, address: str, rank: int) -> list[str]:
        values = {"ranks": str(self.ranks), "rank": str(rank), "ipport": address}
        filled = (_PLACEHOLDER.sub(lambda match: values[match[1]], w) for w in self.arguments)
        return [str(executable), *filled]

    def forks_its_ranks(self, executable: Path) -> bool:
        if any("{rank}" in argument for argument in self.arguments):
            return False
        return bool(re.search(r"\bU fork\b", run_tool(["nm", "--undefined-only", executable])))


class ProgramRun:
    def __init__(
        self, options: Options, result: Result, reporter: Reporter, timeline: Timeline | None = None
    ) -> None:
        self._options, self._result, self._reporter = options, result, reporter
        self._timeline = timeline
        self._sites = Sites()
        self._launches = Launches()

    def run(self, program: Program) -> None:
        options, name = self._options, program.target.name
        outcome = CaseResult(f"{name}[ranks={program.ranks}]", name, program.ranks)
        self._result.cases.append(outcome)
        banned = hccl_errors(program.target.sources, options.chip)
        verdict = Verdict(banned, options.seed) if banned else self._build_and_run(program, outcome)
        findings = verdict.record(outcome, partial(program.rerun_command, options))
        self._result.findings += findings
        self._reporter.finished(outcome, findings)

    def _evidence(self, seed: int) -> Evidence:
        # One schedule's output stands for the others'.
        evidence = Evidence(
            self._sites, self._reporter.output if seed == self._options.seed else None
        )
        self._launches.follow(evidence)
        if self._timeline:
            self._timeline.follow(evidence, f"seed {seed}")
        return evidence

    def _build_and_run(self, program: Program, outcome: CaseResult) -> Verdict:
        options, notes = self._options, self._result.notes
        builder = Builder(options, self._reporter.building)
        (executable,) = builder.build([program.target])
        self._result.versions[Path(builder.toolchain.compiler).name] = builder.toolchain.version
        if banned := hccl_errors_in_headers(program.target.sources, builder, program.target):
            return Verdict(banned, options.seed)
        forks = program.forks_its_ranks(executable)
        processes = 1 if forks else program.ranks

        def still_running() -> dict[int, str]:
            return dict.fromkeys(set(range(processes)) - watchdog.exited, "still running")

        def attempt(seed: int, evidence: Evidence) -> None:
            watchdog.evidence, machine = evidence, None
            command = partial(program.command, executable, watchdog.bootstrap_address())
            if options.backend == "cpu":
                machine = Machine(
                    options,
                    0 if forks else processes,
                    _PATIENCE_SECONDS,
                    log_puts=False,
                    whole_program=True,
                )
                machine.begin_case(seed)
            files = [executable, *builder.runtime.iterdir()]
            watchdog.start(command, builder.toolchain.environment(), files, machine)
            list(watchdog.messages(options.timeout, WHOLE_PROGRAM, still_running))
            if not evidence.has_death:
                self._launches.report_unfinished(evidence)

        began = time.monotonic()
        check_fault_ranks(options.faults, program.ranks)
        job = Job(options, processes)
        with closing(Watchdog(job, Evidence(self._sites))) as watchdog:
            watchdog.connect(options)
            verdict = try_schedules(options.seeds, outcome, self._evidence, attempt)
        outcome.wall_seconds = round(time.monotonic() - began, 3)
        if forks:
            self._describe_forked(program, outcome)
        if not options.model_checks:
            notes.append("races were not checked: only crashes, hangs and exit statuses")
        elif not self._launches.seen_any and not verdict.findings:
            notes.append("the program launched no kernel")
        return verdict

    def _describe_forked(self, program: Program, outcome: CaseResult) -> None:
        notes, sizes = self._result.notes, self._launches.world_sizes
        notes.append("the program calls fork() and takes no {rank}, so it was started once")
        notes.append("the output of all its processes is labelled rank 0")
        if sizes and program.ranks not in sizes:
            outcome.ranks = max(sizes)
            outcome.id = f"{program.target.name}[ranks={outcome.ranks}]"
            notes.append(f"it ran with n_pes = {outcome.ranks}, though --ranks is {program.ranks}")
