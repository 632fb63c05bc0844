"""Runs cases: lint and layout first, then the build, then as few launches as will do."""

import shlex
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from shmemtest.analysis.evidence import Evidence
from shmemtest.build.builder import Builder
from shmemtest.core.cases import Case
from shmemtest.core.errors import SetupError, UsageError
from shmemtest.core.options import Options
from shmemtest.core.paths import short_path
from shmemtest.core.reporter import Reporter
from shmemtest.core.resources import COLLECTIVES
from shmemtest.core.results import CaseResult, Finding, Result
from shmemtest.core.units import format_bytes
from shmemtest.launch.memory import RANK_OVERHEAD_BYTES, available_memory
from shmemtest.launch.watchdog import Aborted
from shmemtest.operators.loader import load_operator, operator_target, spec_errors
from shmemtest.rank.case_run import batch_size
from shmemtest.report.timeline import Timeline
from shmemtest.runner.hccl_ban import hccl_errors, hccl_errors_in_headers
from shmemtest.runner.judge import Judge
from shmemtest.runner.ranks import Ranks, bytes_per_call
from shmemtest.runner.schedules import Verdict, try_schedules
from shmemtest.suite.matrix import Entry
from shmemtest.verify.layout import check_heap, check_layout, heap_needed

MAX_PLANNED_PUTS = 2_000_000


def rerun_command(case: Case, options: Options, seed: int) -> str:
    shipped = Path(case.folder).parent == COLLECTIVES
    operator = case.op if shipped else str(Path(".", short_path(case.folder)))
    if not shipped and "/" not in operator:
        operator = f"./{operator}"
    settings = [word for name, value in case.settings.items() for word in (f"--{name}", str(value))]
    return shlex.join(
        ["shmemtest", "run", "--op", operator, *settings, *options.rerun_arguments(seed)]
    )


def _memory_needed(case: Case, options: Options) -> int:
    """Of host memory: the copies that a rank checks and, on the model, its device's memory too."""
    per_call = bytes_per_call(case)
    device = batch_size(case, per_call) * per_call + load_operator(case.folder).window_bytes(case)
    return case.ranks * (
        RANK_OVERHEAD_BYTES + per_call + (device if options.backend == "cpu" else 0)
    )


@dataclass
class Task:
    case: Case
    outcome: CaseResult
    # Set by a run that goes through seeds of its own: the last one that it used.
    seed: int | None = None


class SuiteRun:
    def __init__(
        self, options: Options, result: Result, reporter: Reporter, timeline: Timeline | None = None
    ) -> None:
        self.options, self.result, self.reporter = options, result, reporter
        self._judge = Judge(options, result, reporter, timeline)
        self._host_lost = False
        self.libraries: dict[str, Path] = {}

    def run(self, entries: Sequence[Entry]) -> None:
        tasks = [self._task(entry) for entry in entries]
        self.result.cases += [task.outcome for task in tasks]
        refused = self._vet([task for task in tasks if not task.outcome.reason])
        runnable = [t for t in tasks if not t.outcome.reason and t.case.id not in refused]

        builder = Builder(self.options, self.reporter.building)
        folders = list(dict.fromkeys(task.case.folder for task in runnable))
        targets = {folder: operator_target(Path(folder), self.options.engine) for folder in folders}
        built = dict(zip(folders, builder.build(list(targets.values())), strict=True))
        banned = {f: hccl_errors_in_headers([Path(f)], builder, targets[f]) for f in folders}
        refused |= {t.case.id: banned[t.case.folder] for t in runnable if banned[t.case.folder]}
        runnable = [task for task in runnable if task.case.id not in refused]
        self.libraries = {folder: built[folder] for folder in folders if not banned[folder]}
        self._note_limits(runnable)
        self.result.versions[Path(builder.toolchain.compiler).name] = builder.toolchain.version

        self.reporter.starting(len(tasks))
        for task in tasks:
            if task.outcome.reason:
                task.outcome.status = "skipped"
                self.reporter.finished(task.outcome, [])
            elif task.case.id in refused:
                self._conclude(task, Verdict(refused[task.case.id], self.options.seed))
        launches: dict[tuple[int, int | None], list[Task]] = defaultdict(list)
        for task in runnable:
            launches[task.case.ranks, task.case.heap].append(task)
        for pending in launches.values():
            while pending and not self._host_lost:
                pending = self._launch(builder, pending)

    def _task(self, entry: Entry) -> Task:
        case = entry.case
        with spec_errors(case.folder, f"{case.id}: "):
            reason = entry.skip or load_operator(case.folder).lacks(case, self.options.chip)
        return Task(case, CaseResult(case.id, case.op, case.ranks, reason=reason))

    def _vet(self, tasks: list[Task]) -> dict[str, list[Finding]]:
        """Return the findings of the cases that fail before any launch."""
        folders = dict.fromkeys(task.case.folder for task in tasks)
        banned = {folder: hccl_errors([Path(folder)], self.options.chip) for folder in folders}
        memory = available_memory()
        refused = {}
        for task in tasks:
            case = task.case
            with spec_errors(case.folder, f"{case.id}: "):
                task.outcome.bytes = load_operator(case.folder).output_bytes(case, 0)
                if findings := banned[case.folder] or self._vet_case(case, memory):
                    refused[case.id] = findings
        return refused

    def _vet_case(self, case: Case, memory: int) -> list[Finding]:
        operator = load_operator(case.folder)
        if too_small := check_heap(operator, case):
            return [too_small]
        if (needed := _memory_needed(case, self.options)) > memory:
            message = f"it needs {format_bytes(needed)} of memory; {format_bytes(memory)} is free"
            return [
                Finding(
                    "environment",
                    "out-of-memory",
                    message,
                    fix="use a smaller count, or fewer ranks",
                )
            ]
        rounds = operator.rounds(case) or 0
        if rounds * case.ranks**2 > MAX_PLANNED_PUTS:
            raise UsageError(
                f"{case.id} has {rounds} rounds, over {MAX_PLANNED_PUTS} puts; use a larger window"
            )
        fault = check_layout(operator, case, range(rounds))
        return [fault] if fault else []

    def _note_limits(self, tasks: list[Task]) -> None:
        notes = self.result.notes
        for op in dict.fromkeys(
            t.case.op for t in tasks if load_operator(t.case.folder).rounds(t.case) is None
        ):
            notes.append(f"{op} declares no layout, so its puts got bounds and output checks only")
        if not self.options.model_checks:
            why = "with --no-check" if self.options.backend == "cpu" else "on hardware"
            notes.append(f"{why}, races and single puts are not checked: only layouts and outputs")
        notes[:] = dict.fromkeys(notes)

    def open_ranks(self, count: int, evidence: Evidence) -> Ranks:
        return Ranks(count, self.options, evidence)

    def _launch(self, builder: Builder, tasks: list[Task]) -> list[Task]:
        """Run cases until the ranks are lost. Return those that are left for a new launch."""
        first = tasks[0].case
        heap = first.heap or max(heap_needed(load_operator(t.case.folder), t.case) for t in tasks)
        evidence = self._judge.evidence(None)
        with closing(self.open_ranks(first.ranks, evidence)) as ranks:
            try:
                self.result.sections["ranks"] = ranks.join(builder, heap, self.libraries)
                for index, task in enumerate(tasks):
                    if not self._run_task(ranks, task):
                        self._host_lost = ranks.lost_a_host
                        return tasks[index + 1 :]
                ranks.tear_down(evidence)
            except Aborted:
                pass
        verdict = Verdict.of(evidence, self.options.seed)
        for finding in verdict.findings:
            if finding.kind == "crash" and tasks[0].outcome.status == "not-run":
                said = next(iter(evidence.outputs.values()), "").strip()
                raise SetupError(f"{finding.message} before the first case\n{said}".strip())
        self._judge.conclude(None, verdict)
        return []

    def run_case(self, ranks: Ranks, task: Task, seed: int, evidence: Evidence) -> None:
        results = ranks.run(task.case, self.libraries[task.case.folder], seed, evidence)
        task.outcome.time_us = round(max(result.measured.time_us for result in results), 1)

    def _run_task(self, ranks: Ranks, task: Task) -> bool:
        """Return whether the ranks are still there."""
        began = time.monotonic()
        verdict = try_schedules(
            self.options.seeds,
            task.outcome,
            partial(self._judge.evidence, task.outcome),
            partial(self.run_case, ranks, task),
        )
        task.outcome.wall_seconds = round(time.monotonic() - began, 3)
        self._conclude(task, verdict)
        return not verdict.aborted

    def _conclude(self, task: Task, verdict: Verdict) -> None:
        if task.seed is not None:
            verdict = replace(verdict, seed=task.seed)
        self._judge.conclude(task.outcome, verdict, partial(rerun_command, task.case, self.options))
