"""What a run tells its caller while it goes. This one says nothing."""

from typing import Literal

from shmemtest.core.results import CaseResult, Finding

Table = Literal["inventory", "cards", "links", "load", "health"]


class Reporter:
    def building(self, what: str, done: int, total: int) -> None:
        pass

    def line(self, text: str) -> None:
        """A remark on how the work goes, or a table."""

    def starting(self, cases: int) -> None:
        pass

    def tick(self) -> None:
        """Called several times a second while ranks run. An exception from it ends the run."""

    def found(self, finding: Finding) -> None:
        """A case that is still running has this finding. `finished` will have the last word."""

    def finished(self, case: CaseResult | None, findings: list[Finding]) -> None:
        """A case has ended, or there are findings that belong to no case."""

    def checked(self, check: CaseResult, findings: list[Finding]) -> None:
        """One of doctor's checks has ended."""

    def stage(self, name: str) -> None:
        """A stage of bring-up begins."""

    def advance(self) -> None:
        """One of the steps that `starting` counted is done."""

    def measured(self, table: Table) -> None:
        """Bring-up has filled this in, in the result."""

    def output(self, rank: int | None, text: str) -> None:
        """What a rank has printed or, given None, a wrapped command."""
