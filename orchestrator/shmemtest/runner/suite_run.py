"""The strategy for operators' cases: as few launches as will do, each running case after case."""

import math
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from shmemtest.analysis.evidence import Evidence
from shmemtest.core.cases import Case
from shmemtest.core.errors import SetupError
from shmemtest.core.options import Options
from shmemtest.core.results import CaseResult, Finding
from shmemtest.core.settings import Engine
from shmemtest.core.targets import Target
from shmemtest.launch.faults import check_fault_ranks
from shmemtest.launch.memory import available_memory
from shmemtest.launch.watchdog import Aborted
from shmemtest.operators.loader import load_operator, operator_target, spec_errors
from shmemtest.protocol.orders import CaseDone, Timing
from shmemtest.runner.pipeline import Built, Pipeline, Unit
from shmemtest.runner.ranks import Ranks
from shmemtest.runner.schedules import Verdict
from shmemtest.runner.side_by_side import Launch, job_count, run_launches
from shmemtest.runner.vetting import memory_needed, vet
from shmemtest.runner.xfail import conclude_xfail
from shmemtest.suite.axes import case_arguments
from shmemtest.suite.matrix import Entry
from shmemtest.verify.layout import heap_needed

# On the model. Enough that starting the ranks is a small part of a launch.
MOST_CASES_IN_A_LAUNCH = 256


@dataclass
class Trial:
    """One case under one seed, on ranks that are ready for it."""

    ranks: Ranks
    case: Case
    library: Path
    # Whoever goes through seeds of its own leaves the last one here, for the rerun line.
    seed: int
    evidence: Evidence
    outcome: CaseResult

    def run(self, timing: Timing | None = None) -> list[CaseDone]:
        return self.ranks.run(self.case, self.library, self.seed, self.evidence, timing=timing)


def verify(trial: Trial) -> None:
    trial.outcome.time_us = round(max(done.measured.time_us for done in trial.run()), 1)


def rerun_command(case: Case, options: Options, seed: int) -> str:
    return shlex.join(["shmemtest", "run", *case_arguments(case), *options.rerun_arguments(seed)])


@dataclass
class _Task:
    case: Case
    outcome: CaseResult
    xfail: str | None
    memory: int = 0
    # Why it fails without a launch.
    refusal: list[Finding] = field(default_factory=list)


@dataclass
class Cases:
    entries: Sequence[Entry]
    # What to do with a case once its ranks are ready.
    attempt: Callable[[Trial], None] = verify
    rerun: Callable[[Case, Options, int], str] = rerun_command
    # What to build for an operator's folder.
    target_of: Callable[[Path, Engine], Target] = operator_target
    # MPI is to carry more than control messages, so that it can be timed.
    mpi_payload: bool = False

    def plan(self, pipeline: Pipeline) -> Iterable[Unit]:
        options, memory = pipeline.options, available_memory()
        self._tasks = [_task(entry, options) for entry in self.entries]
        pipeline.result.cases += [task.outcome for task in self._tasks]
        wanted = [task for task in self._tasks if not task.outcome.reason]
        for task in wanted:
            case = task.case
            with spec_errors(case.folder, f"{case.id}: "):
                task.outcome.bytes = load_operator(case.folder).output_bytes(case, 0)
                task.refusal = vet(case, options, memory)
                task.memory = 0 if task.refusal else memory_needed(case, options)
        needed = {folder for task in wanted if not task.refusal for folder in task.case.folders}
        self._units = {
            folder: Unit(
                (Path(folder),),
                self.target_of(Path(folder), options.engine) if folder in needed else None,
            )
            for folder in dict.fromkeys(folder for task in wanted for folder in task.case.folders)
        }
        return self._units.values()

    def launch(self, pipeline: Pipeline, built: Mapping[Unit, Built]) -> None:
        by_folder = {folder: built[unit] for folder, unit in self._units.items()}
        self._libraries = {name: made.product for name, made in by_folder.items() if made.product}
        pipeline.reporter.starting(len(self._tasks))
        alike: dict[tuple[int, int | None], list[_Task]] = defaultdict(list)
        for task in self._tasks:
            used = (by_folder[name] for name in dict.fromkeys(task.case.folders))
            if task.outcome.reason:
                task.outcome.status = "skipped"
                pipeline.reporter.finished(task.outcome, [])
            elif refusal := [found for made in used for found in made.banned] or task.refusal:
                self._conclude(pipeline, task, Verdict(refusal, pipeline.options.seed))
            else:
                alike[task.case.ranks, task.case.heap].append(task)
        note_limits(pipeline, [task.case for tasks in alike.values() for task in tasks])
        self._host_lost = False
        # A case that is timed or soaked needs the machine to itself, and so does one on cards.
        is_shared = self.attempt is verify and pipeline.options.backend == "cpu"
        launches = [
            Launch(
                partial(self._run_all, tasks=part),
                work=sum(task.case.ranks * task.case.ranks for task in part),
                memory=max(task.memory for task in part),
            )
            for tasks in alike.values()
            for part in (_parts(tasks) if is_shared else [tasks])
        ]
        run_launches(pipeline, launches, job_count(pipeline.options, launches) if is_shared else 1)

    def _run_all(self, pipeline: Pipeline, tasks: list[_Task]) -> None:
        while tasks and not self._host_lost:
            tasks = self._launch(pipeline, tasks)

    def _launch(self, pipeline: Pipeline, tasks: list[_Task]) -> list[_Task]:
        """Run cases until the ranks are lost. Return those that are left for a new launch."""
        options, first = pipeline.options, tasks[0].case
        heap = first.heap or max(heap_needed(load_operator(t.case.folder), t.case) for t in tasks)
        evidence = pipeline.judge.evidence(None)
        ranks = Ranks(first.ranks, options, evidence, self.mpi_payload)
        ranks.data_files = sorted({file for task in tasks for file in task.case.files})
        with closing(ranks), suppress(Aborted):
            pipeline.result.ranks = ranks.join(pipeline.builder, heap, self._libraries)
            for index, task in enumerate(tasks):
                if self._run(pipeline, ranks, task).aborted:
                    self._host_lost = ranks.lost_a_host
                    return tasks[index + 1 :]
            ranks.tear_down(evidence)
        verdict = Verdict.of(evidence, options.seed)
        for finding in verdict.findings:
            if finding.kind == "crash" and tasks[0].outcome.status == "not-run":
                said = next(iter(evidence.outputs.values()), "").strip()
                raise SetupError(f"{finding.message} before the first case\n{said}".strip())
        pipeline.judge.conclude(None, verdict)
        return []

    def _run(self, pipeline: Pipeline, ranks: Ranks, task: _Task) -> Verdict:
        library, last_seeds = self._libraries[task.case.folder], {}

        def attempt(seed: int, evidence: Evidence) -> None:
            trial = Trial(ranks, task.case, library, seed, evidence, task.outcome)
            try:
                self.attempt(trial)
            finally:
                last_seeds[seed] = trial.seed

        verdict = pipeline.try_case(task.outcome, attempt)
        self._conclude(pipeline, task, replace(verdict, seed=last_seeds[verdict.seed]))
        return verdict

    def _conclude(self, pipeline: Pipeline, task: _Task, verdict: Verdict) -> None:
        rerun = partial(self.rerun, task.case, pipeline.options)
        if task.xfail:
            conclude_xfail(pipeline, task.outcome, verdict, task.xfail, rerun)
        else:
            pipeline.judge.conclude(task.outcome, verdict, rerun)


def _task(entry: Entry, options: Options) -> _Task:
    case = entry.case
    options.check_ranks(case.ranks)
    if not entry.skip:
        check_fault_ranks(options.faults, case.ranks)
    with spec_errors(case.folder, f"{case.id}: "):
        reason = entry.skip or load_operator(case.folder).lacks(case, options.chip)
    return _Task(case, CaseResult(case.id, case.op, case.ranks, reason=reason), entry.xfail)


def _parts(tasks: list[_Task]) -> list[list[_Task]]:
    """The same whatever --jobs is, so that it cannot change a result."""
    size = math.ceil(len(tasks) / math.ceil(len(tasks) / MOST_CASES_IN_A_LAUNCH))
    return [tasks[start : start + size] for start in range(0, len(tasks), size)]


def note_limits(pipeline: Pipeline, cases: list[Case]) -> None:
    for case in cases:
        if case.sequence:
            pipeline.note("in a sequence, puts were not held against the operators' layouts")
        elif load_operator(case.folder).rounds(case) is None:
            pipeline.note(
                f"{case.op} declares no layout, so its puts got bounds and output checks only"
            )
    if not pipeline.options.model_checks:
        why = "with --no-check" if pipeline.options.backend == "cpu" else "on hardware"
        pipeline.note(f"{why}, races and single puts are not checked: only layouts and outputs")
