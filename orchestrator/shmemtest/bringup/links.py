"""Tests every ordered pair. A link is the way that data takes: a's put to b, b's get from a."""

import itertools
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from shmemtest.analysis.evidence import Evidence
from shmemtest.build.builder import Builder
from shmemtest.core.options import Options
from shmemtest.core.resources import COLLECTIVES
from shmemtest.core.units import round_up
from shmemtest.operators.loader import operator_target
from shmemtest.protocol.links import (
    BeginLinks,
    CheckPutFrom,
    EndLinks,
    ExpectPut,
    GetFrom,
    LinkAnswer,
    LinkStep,
    PutTo,
)
from shmemtest.protocol.orders import Stage
from shmemtest.runner.ranks import Ranks
from shmemtest.verify.layout import HEAP_GRANULE

PROBES = COLLECTIVES / "probes"
OPERATIONS = ("put", "get")

# A link is slow below this share of its peers' median.
_SLOW_SHARE = 0.5
# One that looks slow is measured again with more and more tries before it is blamed.
_TRIES = (3, 6, 12, 24)

State = Literal["untested", "good", "slow", "corrupt", "dead", "hung", "failed"]


@dataclass
class Link:
    source: int
    target: int
    state: State = "untested"
    detail: str = ""
    # By operation.
    gb_s: dict[str, float] = field(default_factory=dict)
    latency_us: dict[str, float] = field(default_factory=dict)


class LinkTest:
    def __init__(
        self, options: Options, builder: Builder, hosts: list[str], size: int, floor: float | None
    ) -> None:
        self._options, self._builder, self._hosts = options, builder, hosts
        self._size, self._floor = size, floor
        self.links = [Link(*pair) for pair in itertools.permutations(range(len(hosts)), 2)]
        self._ranks: Ranks | None = None

    def run(self, evidence: Evidence, progress: Callable[[], None]) -> None:
        """Raises `Aborted` if a rank is lost; the links tested by then keep their results."""
        try:
            for link in self.links:
                self._measure(link, _TRIES[0], evidence)
                progress()
            for tries in _TRIES[1:]:
                for link, _ in self._slow_links():
                    self._measure(link, tries, evidence)
            for link, detail in self._slow_links():
                link.state, link.detail = "slow", detail
            if self._ranks:
                self._ranks.tell_all(EndLinks(), Stage.TESTING_LINK, "the end of the link test")
                self._ranks.tear_down(evidence)
        finally:
            self._close()

    def _close(self) -> None:
        if self._ranks:
            self._ranks.close()
            self._ranks = None

    def _open(self, evidence: Evidence) -> Ranks:
        if not self._ranks:
            options, folder = self._options, PROBES / "link"
            target = replace(operator_target(folder, options.engine), entry="shmemtest_probe")
            (library,) = self._builder.build([target])
            self._ranks = Ranks(len(self._hosts), options, evidence)
            self._ranks.join(
                self._builder, round_up(2 * self._size, HEAP_GRANULE), {str(folder): library}
            )
            order = BeginLinks(
                library=str(library), bytes=self._size, seed=options.seed, timeout=options.timeout
            )
            self._ranks.tell_all(order, Stage.TESTING_LINK, "the link test")
        return self._ranks

    def _measure(self, link: Link, tries: int, evidence: Evidence) -> None:
        ranks, source, target = self._open(evidence), link.source, link.target

        def ask(rank: int, step: LinkStep) -> LinkAnswer:
            phase = f"the test of link {source} -> {target}"
            return ranks.ask({rank: step}, LinkAnswer, Stage.TESTING_LINK, phase)[rank]

        ask(target, ExpectPut())
        answers = {"put": ask(source, PutTo(peer=target, tries=tries))}
        if not answers["put"].failure:
            check = ask(target, CheckPutFrom(peer=source))
            answers["put"] = LinkAnswer(
                speed=answers["put"].speed, arrival=check.arrival, failure=check.failure
            )
            answers["get"] = ask(target, GetFrom(peer=source, tries=tries))
        link.state = "good"
        for operation, answer in reversed(answers.items()):
            self._judge(link, operation, answer)
        # A kernel that hung has cost its rank the device, so the other links need new ranks.
        if any(answer.failure for answer in answers.values()):
            self._close()

    def _judge(self, link: Link, operation: str, answer: LinkAnswer) -> None:
        if answer.failure:
            link.state = "hung" if answer.failure.hung else "failed"
            link.detail = f"the {operation} never completed ({answer.failure.message})"
            return
        assert answer.arrival and answer.speed
        if not answer.arrival.arrived:
            link.state, link.detail = "dead", f"nothing of the {operation} arrived"
        elif answer.arrival.wrong_bytes:
            link.state = "corrupt"
            link.detail = (
                f"{answer.arrival.wrong_bytes} of the {operation}'s {self._size} bytes were wrong"
            )
        else:
            link.gb_s[operation] = max(answer.speed.gb_s, link.gb_s.get(operation, 0))
            link.latency_us[operation] = min(
                answer.speed.latency_us, link.latency_us.get(operation, float("inf"))
            )

    def _slow_links(self) -> list[tuple[Link, str]]:
        """Links within a host are held against each other, and so are links between hosts."""
        slow: dict[int, tuple[Link, str]] = {}
        for within_host, operation in itertools.product((True, False), OPERATIONS):
            peers = [
                link
                for link in self.links
                if link.state == "good"
                and (self._hosts[link.source] == self._hosts[link.target]) == within_host
            ]
            usual = statistics.median_high([link.gb_s[operation] for link in peers] or [0])
            for link in peers:
                speed = link.gb_s[operation]
                if speed < (usual * _SLOW_SHARE if self._floor is None else self._floor):
                    norm = (
                        f"its peers' median is {usual:.2f}"
                        if self._floor is None
                        else f"the floor is {self._floor:g}"
                    )
                    slow.setdefault(
                        id(link), (link, f"a {operation} moves {speed:.2f} GB/s; {norm}")
                    )
        return list(slow.values())
