"""The strategy of --fuzz: Hypothesis draws cases, and shrinks the first one that fails."""

import random
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import NoSuchExample, Unsatisfiable

from shmemtest.analysis.evidence import Evidence
from shmemtest.core.cases import Case
from shmemtest.core.errors import CommandError, UsageError
from shmemtest.core.results import CaseResult
from shmemtest.core.units import plural
from shmemtest.launch.memory import available_memory
from shmemtest.launch.watchdog import Aborted
from shmemtest.operators.loader import load_operator, operator_target, spec_errors
from shmemtest.runner.pipeline import Built, Pipeline, Unit
from shmemtest.runner.ranks import Ranks
from shmemtest.runner.schedules import Verdict
from shmemtest.runner.suite_run import Trial, note_limits, rerun_command, verify
from shmemtest.runner.vetting import vet
from shmemtest.suite.matrix import entry_of
from shmemtest.suite.spaces import Space
from shmemtest.verify.layout import heap_needed

# A crash or a hang costs a new launch each time, so shrinking has a limit.
MAX_SHRINKING_RUNS = 200


class _Stopped(BaseException):
    """Carries an error past Hypothesis, which would take an `Exception` for a failed case."""


class _Hunt:
    """Searches one space, on ranks that stay up from case to case."""

    def __init__(self, pipeline: Pipeline, space: Space, libraries: Mapping[str, Path]) -> None:
        self._pipeline, self._space, self._libraries = pipeline, space, libraries
        self._ranks: Ranks | None = None
        self._heap = 0
        self._memory = available_memory()
        self._tried: dict[Case, tuple[CaseResult, Verdict]] = {}
        self._first_failure: Case | None = None
        self._shrinking_runs = 0
        self._refusal = "the suite excludes them"

    def close(self) -> None:
        if self._ranks:
            self._ranks.close()
            self._ranks = None

    def _tear_down(self) -> None:
        if self._ranks:
            evidence = self._pipeline.judge.evidence(None)
            with suppress(Aborted):
                self._ranks.tear_down(evidence)
            self._pipeline.judge.conclude(None, Verdict.of(evidence, self._pipeline.options.seed))
        self.close()

    def _attempt(self, case: Case, outcome: CaseResult, seed: int, evidence: Evidence) -> None:
        pipeline = self._pipeline
        if not self._ranks:
            self._ranks = Ranks(case.ranks, pipeline.options, evidence)
            self._ranks.data_files = case.files
            table = self._ranks.join(pipeline.builder, self._heap, self._libraries)
            pipeline.result.ranks = table
        verify(Trial(self._ranks, case, self._libraries[case.folder], seed, evidence, outcome))

    def _run(self, case: Case) -> tuple[CaseResult, Verdict]:
        pipeline, operator = self._pipeline, load_operator(case.folder)
        outcome = CaseResult(case.id, case.op, case.ranks, bytes=operator.output_bytes(case, 0))
        if refusal := vet(case, pipeline.options, self._memory):
            return outcome, Verdict(refusal, pipeline.options.seed)
        heap = case.heap or heap_needed(operator, case)
        if heap > self._heap or (
            self._ranks and not set(case.files) <= set(self._ranks.data_files)
        ):
            self._tear_down()
            self._heap = max(heap, self._heap)
        note_limits(pipeline, [case])
        verdict = pipeline.try_case(outcome, partial(self._attempt, case, outcome))
        if verdict.aborted:
            self.close()
        return outcome, verdict

    def _can_run(self, case: Case) -> bool:
        if any(avoided(case) for avoided in self._space.avoided):
            return False
        operator = load_operator(case.folder)
        try:
            with spec_errors(case.folder, f"{case.id}: "):
                reason = entry_of(case).skip or operator.lacks(case, self._pipeline.options.chip)
                operator.window_bytes(case)
        except UsageError as error:
            # A ValueError is how a spec refuses a combination. Anything else is a fault in it.
            if type(error.__cause__) is not ValueError:
                raise
            reason = str(error)
        self._refusal = reason or self._refusal
        return not reason

    def _has_failed(self, verdict: Verdict) -> bool:
        return verdict.aborted or bool(verdict.errors(self._pipeline.options.strict))

    def _try(self, case: Case) -> None:
        with spec_errors(case.folder, f"{case.id}: "):
            outcome, verdict = self._tried[case] = self._run(case)
        if self._first_failure or self._has_failed(verdict):
            # Only the smallest failure is reported.
            self._pipeline.judge.discard(outcome)
            self._shrinking_runs += self._first_failure is not None
            self._first_failure = self._first_failure or case
        else:
            self._report(case)

    def _fails(self, case: Case) -> bool:
        try:
            if case not in self._tried:
                hypothesis.assume(self._shrinking_runs < MAX_SHRINKING_RUNS and self._can_run(case))
                self._try(case)
        except CommandError as error:
            raise _Stopped(error) from error
        return self._has_failed(self._tried[case][1])

    def _report(self, case: Case) -> None:
        outcome, verdict = self._tried[case]
        self._pipeline.result.cases.append(outcome)
        rerun = partial(rerun_command, case, self._pipeline.options)
        self._pipeline.judge.conclude(outcome, verdict, rerun)

    def search(self, draws: int, seed: str) -> None:
        settings = hypothesis.settings(
            hypothesis.settings.get_profile("default"),
            max_examples=draws,
            database=None,
            deadline=None,
            derandomize=False,
            phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        try:
            smallest = hypothesis.find(
                self._space.cases(), self._fails, settings=settings, random=random.Random(seed)
            )
        except _Stopped as stopped:
            raise stopped.args[0] from None
        except (NoSuchExample, Unsatisfiable):
            if not self._tried:
                self._skip()
        else:
            self._report(smallest)
            limit = ", which is the limit" * (self._shrinking_runs >= MAX_SHRINKING_RUNS)
            self._pipeline.note(
                f"--fuzz first failed on {(self._first_failure or smallest).id}, and shrank that "
                f"in {plural(self._shrinking_runs, 'run')}{limit}"
            )
        self._tear_down()

    def _skip(self) -> None:
        outcome = _placeholder(self._space)
        outcome.status, outcome.reason = "skipped", f"no drawn case can run: {self._refusal}"
        self._pipeline.result.cases.append(outcome)
        self._pipeline.reporter.finished(outcome, [])


def _placeholder(space: Space) -> CaseResult:
    op = Path(space.folder).name
    return CaseResult(f"{op}[ranks={space.ranks},fuzz]", op, space.ranks)


@dataclass
class Fuzzing:
    spaces: Sequence[Space]
    draws: int

    def plan(self, pipeline: Pipeline) -> Iterable[Unit]:
        if self.draws < len(self.spaces):
            raise UsageError(
                f"--fuzz {self.draws} is too few to give each operator and number of ranks a case; "
                f"that takes {len(self.spaces)}"
            )
        pipeline.options.check_ranks(max(space.ranks for space in self.spaces))
        self._units = {
            folder: Unit((Path(folder),), operator_target(Path(folder), pipeline.options.engine))
            for folder in dict.fromkeys(folder for space in self.spaces for folder in space.folders)
        }
        return self._units.values()

    def launch(self, pipeline: Pipeline, built: Mapping[Unit, Built]) -> None:
        pipeline.reporter.starting(self.draws)
        # Hypothesis would otherwise leave a folder of caches where the command was run.
        with tempfile.TemporaryDirectory() as home:
            set_hypothesis_home_dir(home)
            try:
                for index, space in enumerate(self.spaces):
                    made = {folder: built[self._units[folder]] for folder in space.folders}
                    self._search(pipeline, index, space, made)
            finally:
                set_hypothesis_home_dir(None)

    def _search(self, pipeline: Pipeline, index: int, space: Space, made: dict[str, Built]) -> None:
        seed = pipeline.options.seed
        if banned := [finding for each in made.values() for finding in each.banned]:
            pipeline.result.cases.append(_placeholder(space))
            pipeline.judge.conclude(pipeline.result.cases[-1], Verdict(banned, seed))
            return
        libraries = {folder: each.product for folder, each in made.items() if each.product}
        with closing(_Hunt(pipeline, space, libraries)) as hunt:
            hunt.search(len(range(index, self.draws, len(self.spaces))), f"{seed} {index}")
