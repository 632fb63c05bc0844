"""Follows a whole program's launches from outside, to find those that it walked away from."""

from collections import defaultdict

from shmemtest.analysis.evidence import Evidence
from shmemtest.core.results import Finding
from shmemtest.core.units import numbered
from shmemtest.launch.channel import Message


class Launches:
    def __init__(self) -> None:
        self.seen_any = False
        # Each n_pes that SHMEM was initialised with.
        self.world_sizes: set[int] = set()
        self._unfinished: dict[str, Message] = {}

    def follow(self, evidence: Evidence) -> None:
        """Begin a new run of the program."""
        self._unfinished = {}
        evidence.listeners["launched"] = self._launched
        evidence.listeners["finished"] = self._finished
        evidence.listeners["joined"] = lambda record: self.world_sizes.add(record["ranks"])

    def absorb(self, other: "Launches") -> None:
        """Take over what a process launched before it joined our job."""
        self.seen_any |= other.seen_any
        self._unfinished |= other._unfinished

    def _launched(self, record: Message) -> None:
        self.seen_any = True
        self._unfinished[record["launch"]] = record

    def _finished(self, record: Message) -> None:
        del self._unfinished[record["launch"]]

    def report_unfinished(self, evidence: Evidence) -> None:
        """Call once the program has ended. A rank's oldest launch stands for those behind it."""
        oldest: dict[int, Message] = {}
        for record in self._unfinished.values():
            oldest.setdefault(record["rank"], record)
        by_launch: dict[tuple[str, int], list[Message]] = defaultdict(list)
        for _, record in sorted(oldest.items()):
            by_launch[record["kernel"], record["site"]].append(record)
        for (kernel, _), records in by_launch.items():
            who = numbered("rank", [record["rank"] for record in records])
            evidence.add(
                Finding(
                    "misuse",
                    "unfinished-kernel",
                    f"{who} exited before kernel {kernel} had finished",
                    locations=evidence.locate(records[0]),
                    fix="call aclrtSynchronizeStream before exiting, and check what it returns",
                    count=len(records),
                )
            )
