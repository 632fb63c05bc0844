"""How slow is too slow: by the best of its peers, by a floor, and by a known-good machine.

Each of the three adds to the others.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from shmemtest.core.cluster import CARD_SPEEDS, Card, Link, Pair

Reach = Literal["within", "between"]
REACH_WORDS: dict[Reach, str] = {"within": "within a host", "between": "between hosts"}

_TRANSFERS = {"put": "a put", "get": "a get", "both": "with both directions busy, each"}
# Healthy latencies differ more than healthy bandwidths do, since each hop adds to them.
_LATENCY_ALLOWANCE = 4


def reach(hosts: Sequence[str], source: int, target: int) -> Reach:
    return "within" if hosts[source] == hosts[target] else "between"


def best_group(speeds: Iterable[float]) -> float:
    """What the fastest hundredth reach, and at least two of them if there are more than two.

    A median would be slow when most are, and a maximum would rest on one reading.
    """
    ordered = sorted(speeds, reverse=True)
    return ordered[max(1, len(ordered) // 100) if len(ordered) > 2 else 0] if ordered else 0


@dataclass(frozen=True)
class KnownGood:
    """The speeds of a machine that has passed."""

    name: str
    # Medians, by reach and transfer, and by "card" and the card's test.
    usual: Mapping[tuple[str, str], float]
    # Only if that machine has the same ranks on each host.
    links: Mapping[Pair, Link] = field(default_factory=dict)


@dataclass(frozen=True)
class Standards:
    # Of the best group's speed.
    least_share: float = 0.5
    floors: Mapping[Reach, float] = field(default_factory=dict)
    known_good: KnownGood | None = None
    # Of the known-good machine's speed.
    least_known_share: float = 0.8


class Limits:
    def __init__(self, standards: Standards, hosts: Sequence[str]) -> None:
        self._standards, self._hosts = standards, hosts
        self._best: dict[tuple[str, str], float] = {}
        self._best_latency: dict[tuple[str, str], float] = {}

    def learn(self, links: Iterable[Link] = (), cards: Iterable[Card] = ()) -> None:
        """Note the best group of each test that is new.

        Only first readings count: a retest has more tries and no company, so it would raise the
        bar for all that were tested once.
        """
        speeds: dict[tuple[str, str], list[float]] = defaultdict(list)
        rates: dict[tuple[str, str], list[float]] = defaultdict(list)
        for link in links:
            group = reach(self._hosts, link.source, link.target)
            for test, speed in link.gb_s.items():
                speeds[group, test].append(speed)
            for test, latency in link.latency_us.items():
                rates[group, test].append(1 / max(latency, 1e-3))
        for card in cards:
            for test, speed in card.gb_s.items():
                speeds["card", test].append(speed)
        self._best = {key: best_group(values) for key, values in speeds.items()} | self._best
        latencies = {key: 1 / best_group(values) for key, values in rates.items()}
        self._best_latency = latencies | self._best_latency

    def link_complaints(self, link: Link, tests: Iterable[str]) -> dict[str, str]:
        """Say of each test that was too slow by what it falls short."""
        standards, group = self._standards, reach(self._hosts, link.source, link.target)
        known = standards.known_good
        twin = known.links.get((link.source, link.target)) if known else None
        complaints = {}
        for test in tests:
            if (speed := link.gb_s.get(test)) is None:
                continue
            floor = standards.floors.get(group, 0) if test != "both" else 0
            latency, best = link.latency_us.get(test, 0), self._best_latency.get((group, test), 0)
            if norm := self._missed(speed, (group, test), floor, twin.gb_s if twin else {}):
                complaints[test] = f"{_TRANSFERS[test]} moves {speed:.2f} GB/s; {norm}"
            elif latency * standards.least_share > _LATENCY_ALLOWANCE * best > 0:
                complaints[test] = (
                    f"a {test} of 8 bytes takes {latency:.1f} us; its best peers take {best:.1f}"
                )
        return complaints

    def card_complaints(self, card: Card, tests: Iterable[str]) -> dict[str, str]:
        return {
            test: f"{CARD_SPEEDS[test]} moves {card.gb_s[test]:.2f} GB/s; {norm}"
            for test in tests
            if test in card.gb_s and (norm := self._missed(card.gb_s[test], ("card", test), 0, {}))
        }

    def _missed(
        self, speed: float, key: tuple[str, str], floor: float, twin: Mapping[str, float]
    ) -> str | None:
        standards, best = self._standards, self._best.get(key, 0)
        if speed < floor:
            return f"the floor is {floor:g}"
        if known := standards.known_good:
            # The lower of the two: that link may be of a slower sort, or have had a lucky run.
            usual = known.usual.get(key, 0)
            expected = min(usual, twin.get(key[1], usual))
            if speed < expected * standards.least_known_share:
                return f"{known.name} has {expected:.2f}"
        if speed < best * standards.least_share:
            return f"its best peers move {best:.2f}"
        return None

    def unjudged(self) -> list[str]:
        """What was compared only with its peers, and so would pass if all were equally slow."""
        standards = self._standards
        usual = standards.known_good.usual if standards.known_good else {}
        return [
            f"links {words}"
            for group, words in REACH_WORDS.items()
            if (group, "put") in self._best
            and (group, "put") not in usual
            and not standards.floors.get(group)
        ]
