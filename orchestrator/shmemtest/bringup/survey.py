"""Decides what to measure next, and what the measurements say of each card and link.

A busy machine can slow a transfer, but never speed it up. So the best reading counts, and what
looks slow is measured again, and at last alone, before it is blamed. Wrong data is never forgiven.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol, TypeVar

from shmemtest.bringup.culprits import Culprit, find_culprits
from shmemtest.bringup.limits import Limits, Standards, reach
from shmemtest.bringup.schedule import matchings, one_way_rounds, packed
from shmemtest.core.cluster import FAULTY_STATES, Card, Link, Pair, State

_FIRST_TRIES, *_RETRIES, _TRIES_ALONE = 3, 6, 12, 24
# A busy spell can outlast all those tries. What it could explain is tried again after each pause.
_PAUSE_SECONDS = (0.25, 0.5, 1, 2)
_MOST_SLOWDOWN_BY_A_SPELL = 5
# So many of a culprit's links must be slow alone.
_WITNESSES = 8
# Each hang costs a timeout and a new launch, so a card is given up after this many.
_MOST_HANGS = 4
# If every transfer hangs for this many rounds, the rest are not tried.
_MOST_FRUITLESS_ROUNDS = 16
_COPIES = ("to_device", "to_host", "memory")


@dataclass(frozen=True)
class Sample:
    state: State = "good"
    detail: str = ""
    gb_s: Mapping[str, float] = field(default_factory=dict)
    latency_us: Mapping[str, float] = field(default_factory=dict)


Transfer = Callable[[Sequence[Pair], int], Mapping[Pair, Sample]]


class Fabric(Protocol):
    """What measures. Its answers leave out the ranks that it has lost."""

    def cards(self, ranks: Sequence[int], tries: int, test_memory: bool) -> Mapping[int, Sample]:
        """Copy to, from and within each of these cards."""

    def one_way(self, pairs: Sequence[Pair], tries: int) -> Mapping[Pair, Sample]:
        """Put and get over each of these disjoint links."""

    def both_ways(self, pairs: Sequence[Pair], tries: int) -> Mapping[Pair, Sample]:
        """Put in both directions of each disjoint pair at once, and answer for both."""

    def all_pairs(
        self, peers: Mapping[int, Sequence[int]], tries: int
    ) -> tuple[Mapping[int, Sample], Mapping[Pair, Sample]]:
        """Have every rank put to all its peers at once. Answer for each sender and each link."""

    def pause(self, seconds: float) -> None:
        """Leave the machine alone."""


_Key = TypeVar("_Key")
_Subject = TypeVar("_Subject", Link, Card)


def _undisturbed(subject: _Subject) -> _Subject:
    """The most that its speeds can be, if a busy spell slowed every try."""
    speeds = {test: speed * _MOST_SLOWDOWN_BY_A_SPELL for test, speed in subject.gb_s.items()}
    best = replace(subject, gb_s=speeds)
    if isinstance(best, Link):
        best.latency_us = {t: us / _MOST_SLOWDOWN_BY_A_SPELL for t, us in best.latency_us.items()}
    return best


def _record(subject: Link | Card, sample: Sample) -> None:
    if subject.state not in FAULTY_STATES:
        subject.state, subject.detail = sample.state, sample.detail
    for test, speed in sample.gb_s.items():
        subject.gb_s[test] = max(speed, subject.gb_s.get(test, 0))
    if isinstance(subject, Link):
        for test, latency in sample.latency_us.items():
            subject.latency_us[test] = min(latency, subject.latency_us.get(test, latency))


class _Hangs:
    """Knows the cards whose transfers hang even with partners that work with others."""

    def __init__(self, hosts: Sequence[str]) -> None:
        self._hosts = hosts
        self._hung: list[Pair] = []
        # Each is a rank, its end of the link, and the link's reach.
        self._working: set[tuple[int, int, str]] = set()
        self._hopeless: set[tuple[int, int, str]] = set()

    def _ends(self, pair: Pair) -> list[tuple[int, int, str]]:
        return [(rank, end, reach(self._hosts, *pair)) for end, rank in enumerate(pair)]

    def note(self, samples: Mapping[Pair, Sample]) -> None:
        for pair, sample in samples.items():
            if sample.state in ("hung", "failed"):
                self._hung.append(pair)
            else:
                self._working.update(self._ends(pair))
        strikes = Counter(
            end
            for pair in self._hung
            for end, other in itertools.permutations(self._ends(pair))
            if other in self._working and end not in self._working
        )
        self._hopeless = {end for end, count in strikes.items() if count >= _MOST_HANGS}

    @property
    def nothing_works(self) -> bool:
        return not self._working

    def worth_trying(self, pairs: list[Pair]) -> list[Pair]:
        if not self._hopeless:
            return pairs
        return [pair for pair in pairs if self._hopeless.isdisjoint(self._ends(pair))]


class Survey:
    def __init__(self, fabric: Fabric, hosts: Sequence[str], standards: Standards) -> None:
        self._fabric, self._hosts = fabric, hosts
        self.limits = Limits(standards, hosts)
        ranks = range(len(hosts))
        self.cards = [Card(rank) for rank in ranks]
        self.links = {pair: Link(*pair) for pair in itertools.permutations(ranks, 2)}
        # The operations in which a slow link was slow.
        self._only: dict[Pair, list[str]] = {}

    def culprits(self) -> list[Culprit]:
        return find_culprits(self.links.values(), self._hosts, self._only)

    def test_cards(self) -> None:
        everyone = range(len(self.cards))
        for rank, sample in self._fabric.cards(everyone, _FIRST_TRIES, True).items():
            _record(self.cards[rank], sample)
        self.limits.learn(cards=self.cards)
        for tries in (*_RETRIES, _TRIES_ALONE):
            self._copy_again(self._slow_cards(everyone, _COPIES), tries)
        for doubtful in self._after_pauses(lambda: self._doubtful_cards(everyone, _COPIES)):
            self._copy_again(doubtful, _TRIES_ALONE)
        self._mark_cards(everyone, _COPIES, "slow")

    def _copy_again(self, suspects: Iterable[int], tries: int) -> None:
        # Cards of different hosts share nothing here.
        for ranks in _one_of_each_host(suspects, self._hosts):
            for rank, sample in self._fabric.cards(ranks, tries, False).items():
                _record(self.cards[rank], sample)

    def _after_pauses(self, doubtful: Callable[[], list[_Key]]) -> Iterator[list[_Key]]:
        for seconds in _PAUSE_SECONDS:
            if not (left := doubtful()):
                return
            self._fabric.pause(seconds)
            yield left

    def test_links(self, progress: Callable[[], None] = lambda: None) -> None:
        hangs = _Hangs(self._hosts)
        for number, pairs in enumerate(one_way_rounds(len(self.cards))):
            if number == _MOST_FRUITLESS_ROUNDS and hangs.nothing_works:
                break
            hangs.note(self._measure(self._fabric.one_way, hangs.worth_trying(pairs), _FIRST_TRIES))
            progress()
        self._settle(self._fabric.one_way, ("put", "get"), "slow")

    def test_load(self, progress: Callable[[], None] = lambda: None) -> None:
        """Load the links that are good in both directions."""
        for pairs in matchings(len(self.cards)):
            self._measure(self._fabric.both_ways, list(filter(self._is_good, pairs)), _FIRST_TRIES)
            progress()
        self._settle(self._fabric.both_ways, ("both",), "congested")
        self._load_all_pairs()

    def _is_good(self, pair: Pair) -> bool:
        return self.links[pair].state == self.links[pair[1], pair[0]].state == "good"

    def _measure(self, transfer: Transfer, pairs: list[Pair], tries: int) -> Mapping[Pair, Sample]:
        samples = transfer(pairs, tries) if pairs else {}
        for pair, sample in samples.items():
            _record(self.links[pair], sample)
        return samples

    def _settle(self, transfer: Transfer, tests: tuple[str, ...], state: State) -> None:
        """Measure again what looks slow, and give `state` to what stays so."""
        self.limits.learn(links=self.links.values())
        suspects: Collection[Pair] = self.links
        for tries in _RETRIES:
            suspects = self._slow_links(suspects, tests)
            # A test of both directions serves the way back too.
            once = (
                p for p in suspects if "both" not in tests or p < p[::-1] or p[::-1] not in suspects
            )
            for pairs in packed(once):
                self._measure(transfer, pairs, tries)
        # A slow host has thousands of links. A few of them, tested alone, speak for it; if any of
        # those is cleared, more are called.
        alone: set[Pair] = set()
        witnesses = _WITNESSES
        while suspects := self._slow_links(suspects, tests):
            self._mark_links(suspects, state)
            called = [
                pair
                for culprit in self.culprits()
                if culprit.state == state
                for pair in culprit.links[:: max(1, len(culprit.links) // witnesses)]
                if pair not in alone
            ]
            self._mark_links(suspects, "good")
            for pair in called:
                if pair not in alone:
                    alone.update([pair], self._measure(transfer, [pair], _TRIES_ALONE))
            for doubtful in self._after_pauses(partial(self._doubtful_links, called, tests)):
                for pair in doubtful:
                    self._measure(transfer, [pair], _TRIES_ALONE)
            if len(self._slow_links(called, tests)) == len(called):
                self._mark_links(self._slow_links(suspects, tests), state)
                return
            witnesses *= 2

    def _slow_links(
        self, pairs: Iterable[Pair], tests: Sequence[str]
    ) -> dict[Pair, dict[str, str]]:
        links = ((pair, self.links[pair]) for pair in pairs)
        return {
            pair: complaints
            for pair, link in links
            if link.state == "good" and (complaints := self.limits.link_complaints(link, tests))
        }

    def _doubtful_links(self, pairs: Iterable[Pair], tests: Sequence[str]) -> list[Pair]:
        return [
            pair
            for pair in self._slow_links(pairs, tests)
            if not self.limits.link_complaints(_undisturbed(self.links[pair]), tests)
        ]

    def _mark_links(self, slow: Mapping[Pair, dict[str, str]], state: State) -> None:
        for pair, complaints in slow.items():
            link = self.links[pair]
            link.state, link.detail = state, "" if state == "good" else min(complaints.values())
            if state == "slow":
                self._only[pair] = list(complaints)
            else:
                self._only.pop(pair, None)

    def _load_all_pairs(self) -> None:
        tests = ["all_pairs"]
        for tries in (_FIRST_TRIES, *_RETRIES, _TRIES_ALONE):
            judged = self._send_all_at_once(tries)
            if not self._slow_cards(judged, tests):
                return
        for _ in self._after_pauses(lambda: self._doubtful_cards(judged, tests)):
            self._send_all_at_once(_TRIES_ALONE)
        self._mark_cards(judged, tests, "congested")

    def _send_all_at_once(self, tries: int) -> list[int]:
        """Return the ranks whose speed can be judged."""
        peers: dict[int, list[int]] = defaultdict(list)
        for source, target in filter(self._is_good, self.links):
            peers[source].append(target)
        if not peers:
            return []
        senders, arrivals = self._fabric.all_pairs(peers, tries)
        for rank, sample in senders.items():
            _record(self.cards[rank], sample)
        for pair, sample in arrivals.items():
            _record(self.links[pair], sample)
        # A rank that has few good links left cannot send as fast as the others.
        most = max(map(len, peers.values()))
        judged = [rank for rank in senders if len(peers[rank]) >= 0.75 * most]
        self.limits.learn(cards=[self.cards[rank] for rank in judged])
        return judged

    def _slow_cards(self, ranks: Iterable[int], tests: Sequence[str]) -> dict[int, dict[str, str]]:
        cards = (self.cards[rank] for rank in ranks)
        return {
            card.rank: complaints
            for card in cards
            if card.state == "good" and (complaints := self.limits.card_complaints(card, tests))
        }

    def _doubtful_cards(self, ranks: Iterable[int], tests: Sequence[str]) -> list[int]:
        return [
            rank
            for rank in self._slow_cards(ranks, tests)
            if not self.limits.card_complaints(_undisturbed(self.cards[rank]), tests)
        ]

    def _mark_cards(self, ranks: Iterable[int], tests: Sequence[str], state: State) -> None:
        for rank, complaints in self._slow_cards(ranks, tests).items():
            self.cards[rank].state = state
            self.cards[rank].detail = "\n".join(complaints.values())


def _one_of_each_host(ranks: Iterable[int], hosts: Sequence[str]) -> list[list[int]]:
    by_host = defaultdict(list)
    for rank in ranks:
        by_host[hosts[rank]].append(rank)
    turns = itertools.zip_longest(*by_host.values())
    return [[rank for rank in turn if rank is not None] for turn in turns]
