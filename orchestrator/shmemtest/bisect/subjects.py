"""What can be bisected: an operator's case, or a program."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from shmemtest.analysis.evidence import Evidence
from shmemtest.build.builder import Builder
from shmemtest.core.options import Options
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import Result
from shmemtest.core.targets import Target
from shmemtest.runner.program_run import Program, ProgramRun
from shmemtest.runner.ranks import Ranks
from shmemtest.runner.suite_run import SuiteRun
from shmemtest.suite.matrix import Entry


class Subject(Protocol):
    @property
    def target(self) -> Target:
        """The user's own sources."""

    def run(self, target: Target, options: Options) -> Result:
        """Run, built from the user's sources or from a copy."""


class _RunWithLibrary(SuiteRun):
    """Keeps the case, and so its spec.py and its inputs, but calls another build of the kernel."""

    library: Path

    def open_ranks(self, count: int, evidence: Evidence) -> Ranks:
        self.libraries = dict.fromkeys(self.libraries, self.library)
        return super().open_ranks(count, evidence)


@dataclass(frozen=True)
class CaseSubject:
    entry: Entry
    target: Target

    def run(self, target: Target, options: Options) -> Result:
        run = _RunWithLibrary(options, Result("bisect"), Reporter())
        (run.library,) = Builder(options, run.reporter.building).build([target])
        run.run([self.entry])
        return run.result


@dataclass(frozen=True)
class ProgramSubject:
    program: Program

    @property
    def target(self) -> Target:
        return self.program.target

    def run(self, target: Target, options: Options) -> Result:
        result = Result("bisect")
        ProgramRun(options, result, Reporter()).run(replace(self.program, target=target))
        return result
