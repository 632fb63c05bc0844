"""What can be bisected: an operator's case, or a program."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from shmemtest.core.options import Options
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import Result
from shmemtest.core.settings import Engine
from shmemtest.core.targets import Target
from shmemtest.operators.loader import operator_target
from shmemtest.runner.pipeline import Pipeline, Strategy
from shmemtest.runner.program import Program
from shmemtest.runner.program_run import WholeProgram
from shmemtest.runner.suite_run import Cases
from shmemtest.suite.matrix import Entry


class Subject(Protocol):
    @property
    def target(self) -> Target:
        """The user's own sources."""

    def run(self, target: Target, options: Options) -> Result:
        """Run, built from the user's sources or from a copy."""


def _quietly(strategy: Strategy, options: Options) -> Result:
    result = Result("bisect")
    Pipeline(options, result, Reporter()).run(strategy)
    return result


@dataclass(frozen=True)
class CaseSubject:
    entry: Entry
    target: Target

    def run(self, target: Target, options: Options) -> Result:
        # The case keeps its spec.py and so its inputs, but calls another build of the kernel.
        def target_of(folder: Path, engine: Engine) -> Target:
            is_own = folder == Path(self.entry.case.folder)
            return target if is_own else operator_target(folder, engine)

        # A failure that the suite expects is still the one to be cured.
        return _quietly(Cases([replace(self.entry, xfail=None)], target_of=target_of), options)


@dataclass(frozen=True)
class ProgramSubject:
    program: Program

    @property
    def target(self) -> Target:
        return self.program.target

    def run(self, target: Target, options: Options) -> Result:
        return _quietly(WholeProgram(replace(self.program, target=target)), options)
