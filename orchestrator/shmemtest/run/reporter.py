"""What a run tells its caller while it goes. This one says nothing."""

from shmemtest.results import CaseResult, Finding


class Reporter:
    def building(self, what: str, done: int, total: int) -> None:
        pass

    def starting(self, cases: int) -> None:
        pass

    def finished(self, case: CaseResult | None, findings: list[Finding]) -> None:
        """A case has ended, or there are findings that belong to no case."""

    def checked(self, check: CaseResult, findings: list[Finding]) -> None:
        """One of doctor's checks has ended."""

    def output(self, rank: int, text: str) -> None:
        pass
