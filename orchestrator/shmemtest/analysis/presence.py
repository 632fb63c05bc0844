"""Follows the processes of a user's program by what the model says of them."""

from shmemtest.analysis.evidence import Evidence
from shmemtest.protocol.journal import Arrived, Left, Seated


class Presence:
    """The supervisors hear how their own ranks end. This is for the ranks that those fork."""

    def __init__(self) -> None:
        self.seen_any = False
        self._forked: dict[int, int | None] = {}

    def follow(self, evidence: Evidence) -> None:
        """Begin a new run of the program."""
        self._forked = {}
        evidence.listen(Arrived, self._arrived)
        evidence.listen(Seated, self._seated)
        evidence.listen(Left, self._left)

    def _arrived(self, record: Arrived) -> None:
        self.seen_any = True
        if record.forked:
            self._forked[record.pid] = None

    def _seated(self, record: Seated) -> None:
        if record.pid in self._forked:
            self._forked[record.pid] = record.slot

    def _left(self, record: Left) -> None:
        self._forked.pop(record.pid, None)

    def report_lost(self, evidence: Evidence) -> None:
        """Call once the program has ended."""
        for rank in self._forked.values():
            evidence.death(rank, None)
