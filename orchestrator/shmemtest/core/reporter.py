"""What a run tells its caller while it goes. This one says nothing."""

from shmemtest.core.results import CaseResult, Finding


class Reporter:
    def building(self, what: str, done: int, total: int) -> None:
        pass

    def line(self, text: str) -> None:
        """A remark on how the work goes, or a table."""

    def starting(self, cases: int) -> None:
        pass

    def found(self, finding: Finding) -> None:
        """A case that is still running has this finding. `finished` will have the last word."""

    def finished(self, case: CaseResult | None, findings: list[Finding]) -> None:
        """A case has ended, or there are findings that belong to no case."""

    def checked(self, check: CaseResult, findings: list[Finding]) -> None:
        """One of doctor's checks has ended."""

    def output(self, rank: int | None, text: str) -> None:
        """What a rank has printed or, given None, a wrapped command."""
