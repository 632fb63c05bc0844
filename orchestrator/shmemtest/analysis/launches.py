"""Follows a whole program's launches from outside, to find those that it walked away from."""

from collections import defaultdict

from shmemtest.analysis.evidence import Evidence
from shmemtest.core.results import Finding
from shmemtest.core.units import numbered
from shmemtest.protocol.journal import Finished, Joined, Launched


class Launches:
    def __init__(self) -> None:
        self.seen_any = False
        # Each n_pes that SHMEM was initialised with.
        self.world_sizes: set[int] = set()
        self._unfinished: dict[str, Launched] = {}

    def follow(self, evidence: Evidence) -> None:
        """Begin a new run of the program."""
        self._unfinished = {}
        evidence.listen(Launched, self._launched)
        evidence.listen(Finished, self._finished)
        evidence.listen(Joined, lambda record: self.world_sizes.add(record.ranks))

    def absorb(self, other: "Launches") -> None:
        """Take over what a process launched before it joined our job."""
        self.seen_any |= other.seen_any
        self._unfinished |= other._unfinished

    def _launched(self, record: Launched) -> None:
        self.seen_any = True
        self._unfinished[record.launch] = record

    def _finished(self, record: Finished) -> None:
        del self._unfinished[record.launch]

    def report_unfinished(self, evidence: Evidence) -> None:
        """Call once the program has ended. A rank's oldest launch stands for those behind it."""
        oldest: dict[int, Launched] = {}
        for record in self._unfinished.values():
            oldest.setdefault(record.rank, record)
        by_launch: dict[tuple[str, int], list[Launched]] = defaultdict(list)
        for _, record in sorted(oldest.items()):
            by_launch[record.kernel, record.site].append(record)
        for (kernel, _), records in by_launch.items():
            who = numbered("rank", [record.rank for record in records])
            evidence.add(
                Finding(
                    "misuse",
                    "unfinished-kernel",
                    f"{who} exited before kernel {kernel} had finished",
                    locations=evidence.spelling.locate(records[0].place),
                    fix="call aclrtSynchronizeStream before exiting, and check what it returns",
                    count=len(records),
                )
            )
