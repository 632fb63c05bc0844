"""The one way from sources to verdicts: ban HCCL, build, launch, judge.

What is run, and how its processes are started, is a strategy's business.
"""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Protocol

from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.timeline import Timeline
from shmemtest.build.builder import Builder
from shmemtest.core.options import Options
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import CaseResult, Finding, Result
from shmemtest.core.targets import Target
from shmemtest.core.tools import CompileError
from shmemtest.core.units import plural
from shmemtest.runner.hccl_ban import (
    hccl_errors,
    hccl_errors_behind_includes,
    hccl_errors_in_headers,
)
from shmemtest.runner.judge import Judge
from shmemtest.runner.schedules import Verdict, try_schedules

_UNUSED_SHOWN = 10


@dataclass(frozen=True)
class Unit:
    """Files and folders that must be free of HCCL, and what to build from them, if anything."""

    paths: tuple[Path, ...]
    target: Target | None


@dataclass(frozen=True)
class Built:
    # None if the unit was banned, or had no target.
    product: Path | None = None
    banned: list[Finding] = field(default_factory=list)


class Strategy(Protocol):
    def plan(self, pipeline: "Pipeline") -> Iterable[Unit]:
        """Enter the cases that are known already in the result, and say what they need."""

    def launch(self, pipeline: "Pipeline", built: Mapping[Unit, Built]) -> None:
        """Start the processes, and hand each case's verdict to the pipeline's judge."""


class Pipeline:
    def __init__(self, options: Options, result: Result, reporter: Reporter) -> None:
        self.options, self.result, self.reporter = options, result, reporter
        self._timeline = Timeline(result) if options.trace else None
        self.judge = Judge(options, result, reporter, self._timeline)
        # The sources and headers of what has been built.
        self.sources: set[Path] = set()

    @cached_property
    def builder(self) -> Builder:
        return Builder(self.options, self.reporter.building)

    def run(self, strategy: Strategy) -> None:
        units = list(dict.fromkeys(strategy.plan(self)))
        built = self._build(units)
        try:
            strategy.launch(self, built)
        finally:
            if self._timeline:
                self._timeline.flush()

    def _build(self, units: list[Unit]) -> dict[Unit, Built]:
        built = {unit: Built(banned=hccl_errors(unit.paths, self.options.chip)) for unit in units}
        targets = {unit: unit.target for unit in units if unit.target and not built[unit].banned}
        if not targets:
            return built
        try:
            products = self.builder.build(list(targets.values()))
        except CompileError:
            causes = {
                unit: Built(banned=banned)
                for unit, target in targets.items()
                if (banned := hccl_errors_behind_includes(unit.paths, self.options.chip, target))
            }
            if not causes:
                raise
            return self._build([unit for unit in units if unit not in causes]) | causes
        toolchain = self.builder.toolchain
        self.result.versions[Path(toolchain.compiler).name] = toolchain.version
        for (unit, target), product in zip(targets.items(), products, strict=True):
            # Only a build shows which headers are read.
            banned = hccl_errors_in_headers(unit.paths, self.builder, target)
            self.sources.update(self.builder.files_read(target))
            built[unit] = Built(None if banned else product, banned)
        return built

    def try_case(
        self,
        outcome: CaseResult,
        attempt: Callable[[int, Evidence], None],
        show_output: bool = False,
    ) -> Verdict:
        """Call `attempt` with each seed, and sum up the evidence that it leaves."""
        began = time.monotonic()
        evidence = partial(self._evidence, outcome, show_output)
        verdict = try_schedules(self.options.seeds, outcome, evidence, attempt)
        outcome.wall_seconds = round(time.monotonic() - began, 3)
        return verdict

    def _evidence(self, outcome: CaseResult, show_output: bool, seed: int) -> Evidence:
        # One schedule's output stands for the others'.
        return self.judge.evidence(outcome, seed, show_output and seed == self.options.seed)

    def branch(self, reporter: Reporter) -> "Pipeline":
        """Return a pipeline for a launch on another thread, with its own result and judge."""
        branch = Pipeline(self.options, Result(self.result.command), reporter)
        branch.builder = self.builder
        return branch

    def absorb(self, branch: "Pipeline") -> None:
        result, part = self.result, branch.result
        result.findings += part.findings
        result.suppressed_findings += part.suppressed_findings
        result.figures["suppressed"] = len(result.suppressed_findings)
        self.judge.acceptance.used |= branch.judge.acceptance.used
        result.ranks = part.ranks or result.ranks
        for text in part.notes:
            self.note(text)

    def note_unused_suppressions(self) -> None:
        """One that is left behind would accept a new fault at the same place."""
        has_run = self.result.count("passed") or self.result.count("failed")
        if not has_run or not self.options.model_checks:
            return
        if unused := self.judge.acceptance.unused(self.sources):
            more = [f"and {len(unused) - _UNUSED_SHOWN} more"] * (len(unused) > _UNUSED_SHOWN)
            self.note(
                f"{plural(len(unused), 'suppression')} accepted nothing in this run: "
                + ", ".join(unused[:_UNUSED_SHOWN] + more)
            )

    def note(self, text: str) -> None:
        """Tell the user, once, of something that was assumed or left unchecked."""
        if text not in self.result.notes:
            self.result.notes.append(text)
