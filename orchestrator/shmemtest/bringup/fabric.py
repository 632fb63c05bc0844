"""Carries out the survey's tests on live ranks, and goes on without those that it loses."""

import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.sites import Sites
from shmemtest.bringup.survey import Sample
from shmemtest.build.builder import Builder
from shmemtest.core.cluster import Inventory, Pair, Seat
from shmemtest.core.options import Options
from shmemtest.core.results import Finding
from shmemtest.core.units import numbered, round_up
from shmemtest.launch.faults import renumbered
from shmemtest.launch.watchdog import Aborted
from shmemtest.protocol import links
from shmemtest.protocol.links import Answer, Damage, Step
from shmemtest.protocol.orders import Stage
from shmemtest.runner.ranks import Ranks
from shmemtest.verify.layout import HEAP_GRANULE

# More launches than this that lose ranks point at the installation, not at cards.
MOST_LOSSES = 8

_RANKS = re.compile(r"\branks? (\d+(?:-\d+)?(?:, \d+(?:-\d+)?)*)")
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def _failed(test: str, failure: links.Failure) -> Sample:
    return Sample(
        "hung" if failure.hung else "failed", f"{test} never completed ({failure.message})"
    )


def _damaged(damage: Damage, when: str = "") -> Sample:
    if not damage.arrived:
        return Sample("dead", f"nothing of the {damage.test} arrived{when}")
    wrong = f"{damage.wrong_bytes} of the {damage.test}'s {damage.of_bytes} bytes were wrong"
    return Sample("corrupt", wrong + when)


def _sample(*answers: Answer) -> Sample:
    if damage := [damage for answer in answers for damage in answer.damage]:
        return _damaged(damage[0])
    return Sample(
        gb_s={test: speed for answer in answers for test, speed in answer.gb_s.items()},
        latency_us={test: time for answer in answers for test, time in answer.latency_us.items()},
    )


class LiveFabric:
    """Ranks keep their first numbers here, whatever a later launch calls them."""

    def __init__(
        self,
        options: Options,
        builder: Builder,
        ranks: int,
        probes: tuple[Path, Path],
        link_bytes: int,
        memory_bytes: int,
    ) -> None:
        """`probes` is the folder of the link test's kernels, and their library."""
        # Timing wants the checker off.
        self._options, self._builder = replace(options, checks=False), builder
        self._count, self._probes = ranks, probes
        self._link_bytes, self._memory_bytes = link_bytes, memory_bytes
        self.seats: list[Seat] = []
        self.lost: set[int] = set()
        self.gave_up = False
        self._losses = 0
        self._ranks: Ranks | None = None
        self._evidence = Evidence(Sites())
        # Of the ranks in the launch, the number that each has there.
        self._numbers = {rank: rank for rank in range(ranks)}
        self._findings: list[Finding] = []
        self._outputs: dict[int, str] = {}

    def take_news(self) -> tuple[list[Finding], dict[int, str]]:
        """What the launches that have ended since the last call found, and what they printed."""
        news, self._findings, self._outputs = (self._findings, self._outputs), [], {}
        return news

    def inventory(self) -> dict[int, Inventory]:
        def take(ranks: list[int]) -> dict[int, Inventory]:
            live = self._launch()
            orders = {self._numbers[rank]: links.TakeInventory() for rank in ranks}
            replies = live.ask(orders, links.Inventoried, Stage.TESTING_CARD, "the inventory")
            return {r: replace(replies[self._numbers[r]].inventory, rank=r) for r in ranks}

        return self._for_each(range(self._count), take)

    def cards(self, ranks: Sequence[int], tries: int, test_memory: bool) -> dict[int, Sample]:
        step = links.CopyOnCard(tries=tries, bytes=self._memory_bytes, verify=test_memory)

        def copy(ranks: list[int]) -> dict[int, Sample]:
            answers = self._ask(ranks, lambda _: step, Stage.TESTING_CARD, "the memory test")
            return {
                rank: _failed("a copy", answer.failure) if answer.failure else _sample(answer)
                for rank, answer in answers.items()
            }

        return self._for_each(ranks, copy)

    def one_way(self, pairs: Sequence[Pair], tries: int) -> dict[Pair, Sample]:
        def put_and_get(pairs: list[Pair]) -> dict[Pair, Sample]:
            puts = self._ask_ends(pairs, 0, lambda peer: links.PutTo(peer=peer, tries=tries))
            if failures := _failures("the put", puts):
                return failures
            gets = self._ask_ends(pairs, 1, lambda peer: links.GetFrom(peer=peer, tries=tries))
            return {p: _sample(puts[p], gets[p]) for p in pairs} | _failures("the get", gets)

        return self._for_each(pairs, put_and_get)

    def both_ways(self, pairs: Sequence[Pair], tries: int) -> dict[Pair, Sample]:
        def swap(pairs: list[Pair]) -> dict[Pair, Sample]:
            swaps = self._ask_ends(pairs, 0, lambda peer: links.SwapWith(peer=peer, tries=tries))
            if failures := _failures("a transfer in both directions", swaps):
                return failures | {pair[::-1]: sample for pair, sample in failures.items()}
            checks = self._ask_ends(pairs, 1, lambda peer: links.CheckPutFrom(peer=peer))
            return {
                link: _damaged(check.damage[0], ", with both directions busy")
                if check.damage
                else Sample(gb_s=swaps[pair].gb_s)
                for pair in pairs
                for link, check in ((pair, checks[pair]), (pair[::-1], swaps[pair]))
            }

        return self._for_each(pairs, swap)

    def all_pairs(
        self, peers: Mapping[int, Sequence[int]], tries: int
    ) -> tuple[dict[int, Sample], dict[Pair, Sample]]:
        arrivals: dict[Pair, Sample] = {}

        def send(senders: list[int], may_line_up: bool = True) -> dict[int, Sample]:
            self._launch()
            own = {r: [self._numbers[p] for p in peers[r] if p in self._numbers] for r in senders}
            senders = [rank for rank in senders if own[rank]]
            count = len(self._numbers)
            in_step = may_line_up and sum(map(len, own.values())) == count * (count - 1)
            stage, phase = Stage.TESTING_LINK, "the test of all pairs at once"
            sent = self._ask(
                senders,
                lambda rank: links.PutToAll(peers=own[rank], tries=tries, in_step=in_step),
                stage,
                phase,
            )
            failures = _failures("sending to all peers at once", sent)
            if failures and in_step:  # One that hangs holds the others at the barrier.
                return send(senders, may_line_up=False)
            if not failures:
                ranks = list(self._numbers)
                checks = self._ask(senders, lambda r: links.CheckShares(peers=own[r]), stage, phase)
                for rank, check in checks.items():
                    for damage in check.damage:
                        arrivals[ranks[damage.peer], rank] = _damaged(
                            damage, ", with all pairs busy"
                        )
            idle = dict.fromkeys(own, Sample())
            return idle | {rank: _sample(answer) for rank, answer in sent.items()} | failures

        return self._for_each(peers, send), arrivals

    def pause(self, seconds: float) -> None:
        time.sleep(seconds)

    def tear_down(self) -> None:
        """End the launch in order. The next test starts another."""
        if self._ranks:
            try:
                self._ranks.tell_all(links.EndProbes(), Stage.TEARING_DOWN, "teardown")
                self._ranks.tear_down(self._evidence)
            except Aborted:
                self._note_loss()
        self.close()

    def close(self, lost: Sequence[int] = ()) -> None:
        if self._ranks:
            self._ranks.close()
            self._ranks, ranks = None, list(self._numbers)
            self._findings += [self._in_first_numbers(f, lost) for f in self._evidence.findings()]
            self._outputs |= {ranks[n]: text for n, text in self._evidence.outputs.items()}

    def _for_each(
        self, subjects: Collection[_Key], test: Callable[[list[_Key]], Mapping[_Key, _Value]]
    ) -> dict[_Key, _Value]:
        """Test until each rank or pair has an answer, or has been lost."""
        answers: dict[_Key, _Value] = {}
        while not self.gave_up and (
            left := [
                subject
                for subject in subjects
                if subject not in answers
                and self.lost.isdisjoint(subject if isinstance(subject, tuple) else [subject])
            ]
        ):
            try:
                answers |= test(left)
            except Aborted:
                self._note_loss()
        return answers

    def _launch(self) -> Ranks:
        if self._ranks:
            return self._ranks
        kept = [rank for rank in range(self._count) if rank not in self.lost]
        options, (folder, library) = self._options, self._probes
        if self.lost:
            devices = {rank: self.seats[rank].logical_device for rank in kept}
            placement = options.placement.keeping(devices, self._count)
            options = replace(options, placement=placement, faults=renumbered(options.faults, kept))
        self._numbers = {rank: number for number, rank in enumerate(kept)}
        self._evidence = Evidence(Sites())
        ranks = self._ranks = Ranks(len(kept), options, self._evidence)
        heap = round_up(links.probe_window_bytes(self._link_bytes, len(kept)), HEAP_GRANULE)
        try:
            ranks.join(self._builder, heap, {str(folder): library})
        finally:
            self.seats = self.seats or ranks.seats
        order = links.BeginProbes(
            library=str(library), bytes=self._link_bytes, seed=options.seed, timeout=options.timeout
        )
        ranks.tell_all(order, Stage.ALLOCATING, "the start of the tests")
        return ranks

    def _ask(
        self, ranks: Sequence[int], step_of: Callable[[int], Step], stage: Stage, phase: str
    ) -> dict[int, Answer]:
        live = self._launch()
        replies = live.ask({self._numbers[r]: step_of(r) for r in ranks}, Answer, stage, phase)
        answers = {rank: replies[self._numbers[rank]] for rank in ranks}
        # A call that failed has cost its rank the device, so the next test needs a new launch.
        if any(answer.failure for answer in answers.values()):
            self.close()
        return answers

    def _ask_ends(
        self, pairs: list[Pair], end: int, step_with: Callable[[int], Step]
    ) -> dict[Pair, Answer]:
        peers = {pair[end]: pair[1 - end] for pair in pairs}
        answers = self._ask(
            list(peers),
            lambda rank: step_with(self._numbers[peers[rank]]),
            Stage.TESTING_LINK,
            "the link test",
        )
        return {pair: answers[pair[end]] for pair in pairs}

    def _note_loss(self) -> None:
        ranks = list(self._numbers)
        lost = sorted(ranks[number] for number in self._ranks.lost) if self._ranks else []
        self.lost.update(lost)
        self._losses += 1
        nobody_left = len(self.lost) == self._count
        self.gave_up = nobody_left or not lost or not self.seats or self._losses > MOST_LOSSES
        self.close(lost)

    def _in_first_numbers(self, finding: Finding, lost: Sequence[int]) -> Finding:
        ranks = list(self._numbers)

        def first_numbers(match: re.Match[str]) -> str:
            runs = [[int(end) for end in run.split("-")] for run in match[1].split(", ")]
            with suppress(IndexError):
                own = [ranks[number] for run in runs for number in range(run[0], run[-1] + 1)]
                return numbered("rank", own)
            return match[0]

        message = _RANKS.sub(first_numbers, finding.message)
        # Like deaths in one launch are one finding, whose text names only the first.
        if self.seats:
            message += "".join(f"\nlost: {self.seats[rank]}" for rank in lost)
        return replace(finding, message=message, culprits=list(lost) or None)


def _failures(test: str, answers: Mapping[_Key, Answer]) -> dict[_Key, Sample]:
    return {key: _failed(test, answer.failure) for key, answer in answers.items() if answer.failure}
