"""What a run tells its caller while it goes. This one says nothing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from shmemtest.core.results import CaseResult, Finding

if TYPE_CHECKING:
    from shmemtest.core.cases import Case


class Reporter:
    def building(self, what: str, done: int, total: int) -> None:
        pass

    def line(self, text: str) -> None:
        """A remark on how the work goes, or a table."""

    def expect(self, cases: Sequence["Case"]) -> None:
        """These cases are about to be timed."""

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

    def rank_table(self, table: Sequence[Any]) -> None:
        """Bring-up has learnt each rank's host and device."""

    def link_tables(self, links: Sequence[Any], ranks: int) -> None:
        """Bring-up has measured the links."""

    def output(self, rank: int | None, text: str) -> None:
        """What a rank has printed or, given None, a wrapped command."""
