"""Finds the fewest parts that explain the bad links: the fabric, hosts, cards, and then links.

The evidence is transfers: a link's put, which its source starts, and its get, which its target
starts. Each state is explained apart from the others. A transfer that was not tested, or whose
link has a worse fault, counts neither for a part nor against it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from shmemtest.bringup.limits import Reach
from shmemtest.core.cluster import FAULTY_STATES, Link, Pair

Scope = Literal["fabric", "host", "card", "link", "direction"]
Way = Literal["from", "to", "start"]

# A card near the limit of slowness has a few links that pass.
_CARD_SHARE = 0.8
_OPERATIONS = ("put", "get")

_Ranks = NDArray[np.intp]
# Indices into an array of transfers by operation, source and target.
_Transfers = NDArray[np.intp]


@dataclass(frozen=True)
class Culprit:
    state: str
    scope: Scope
    # For a direction, its source and then its target.
    ranks: tuple[int, ...]
    links: tuple[Pair, ...]
    # For a card, a host and the fabric: which of its links are bad.
    ways: tuple[tuple[Way, Reach], ...] = ()


@dataclass(frozen=True)
class _Part:
    scope: Scope
    ranks: tuple[int, ...]
    groups: dict[tuple[Way, Reach], _Transfers]


class _Search:
    def __init__(
        self, state: str, hosts: Sequence[str], bad: NDArray[np.bool_], good: NDArray[np.bool_]
    ) -> None:
        self._state, self._count = state, len(hosts)
        self._bad, self._good = bad.ravel(), good.ravel()
        self._ends = set(np.flatnonzero(bad.any(axis=(0, 1)) | bad.any(axis=(0, 2))).tolist())
        self._host_of = np.unique(hosts, return_inverse=True)[1]
        self._hosts = [np.flatnonzero(self._host_of == n) for n in range(self._host_of.max() + 1)]

    def culprits(self) -> list[Culprit]:
        found: dict[tuple[Scope, tuple[int, ...]], Culprit] = {}
        # Last come parts whose puts alone, or whose gets alone, are bad.
        for operations in ((0, 1), (0,), (1,)):
            if not self._bad.any():
                break
            wide = self._explain([self._fabric(operations), *self._whole_hosts(operations)], 1)
            parts = [self._part("card", np.array([r]), operations) for r in sorted(self._ends)]
            for culprit in [*wide, *self._joined_into_hosts(self._explain(parts, _CARD_SHARE))]:
                earlier = found.get((culprit.scope, culprit.ranks), culprit)
                found[culprit.scope, culprit.ranks] = replace(
                    culprit,
                    links=tuple(dict.fromkeys(earlier.links + culprit.links)),
                    ways=tuple(dict.fromkeys(earlier.ways + culprit.ways)),
                )
        return [*found.values(), *self._single_links()]

    def _transfers(self, operations: Sequence[int], sources: _Ranks, targets: _Ranks) -> _Transfers:
        count = self._count
        links = (sources[:, None] * count + targets).ravel()
        return np.concatenate([links + operation * count * count for operation in operations])

    def _part(self, scope: Scope, own: _Ranks, operations: Sequence[int]) -> _Part:
        at_home = self._host_of == self._host_of[own[0]]
        groups: dict[tuple[Way, Reach], _Transfers] = {}
        sides: dict[Reach, _Ranks] = {
            "within": np.flatnonzero(at_home),
            "between": np.flatnonzero(~at_home),
        }
        for reach, peers in sides.items():
            groups["from", reach] = self._transfers(operations, own, peers)
            groups["to", reach] = self._transfers(operations, peers, own)
            groups["start", reach] = np.concatenate(
                [self._transfers((0,), own, peers), self._transfers((1,), peers, own)]
            )
        return _Part(scope, tuple(own.tolist()), groups)

    def _whole_hosts(self, operations: Sequence[int]) -> Iterator[_Part]:
        for ranks in self._hosts if len(self._hosts) > 1 else ():
            if len(self._ends.intersection(ranks.tolist())) > 1:
                yield self._part("host", ranks, operations)

    def _fabric(self, operations: Sequence[int]) -> _Part:
        everyone = np.arange(self._count)
        transfers = self._transfers(operations, everyone, everyone)
        same = np.tile((self._host_of[:, None] == self._host_of).ravel(), len(operations))
        within, between = transfers[same], transfers[~same]
        return _Part("fabric", (), {("from", "within"): within, ("from", "between"): between})

    def _evidence(self, part: _Part, share: float) -> dict[tuple[Way, Reach], _Transfers]:
        """The unexplained bad transfers, in those of the part's groups that are bad throughout."""
        evidence = {}
        for name, transfers in part.groups.items():
            bad = transfers[self._bad[transfers]]
            if len(bad) and len(bad) >= share * (len(bad) + self._good[transfers].sum()):
                evidence[name] = bad
        return evidence

    def _pairs(self, transfers: _Transfers) -> list[Pair]:
        sources, targets = np.divmod(np.unique(transfers % self._count**2), self._count)
        return list(zip(sources.tolist(), targets.tolist(), strict=True))

    def _explain(self, parts: list[_Part], share: float) -> list[Culprit]:
        """Take the parts that explain most first, so that a bad part's peers are not blamed."""

        def weight(part: _Part) -> int:
            evidence = list(self._evidence(part, share).values())
            return len(np.unique(np.concatenate(evidence))) if evidence else 0

        found = []
        for part in sorted(parts, key=weight, reverse=True):
            if not (evidence := self._evidence(part, share)):
                continue
            pairs = self._pairs(np.concatenate(list(evidence.values())))
            if not _says_something_of(part, pairs):
                continue
            ways = []
            for name, transfers in evidence.items():
                if self._bad[transfers].any():
                    ways.append(name)
                self._bad[transfers] = False
            found.append(Culprit(self._state, part.scope, part.ranks, tuple(pairs), tuple(ways)))
        return sorted(found, key=lambda culprit: culprit.ranks)

    def _joined_into_hosts(self, cards: list[Culprit]) -> list[Culprit]:
        by_rank, hosts = {card.ranks[0]: card for card in cards}, []
        for ranks in (tuple(ranks.tolist()) for ranks in self._hosts):
            if len(self._hosts) > 1 and len(ranks) > 1 and all(r in by_rank for r in ranks):
                own = [by_rank.pop(rank) for rank in ranks]
                links = tuple(dict.fromkeys(pair for card in own for pair in card.links))
                hosts.append(replace(own[0], scope="host", ranks=ranks, links=links))
        return [*hosts, *by_rank.values()]

    def _single_links(self) -> Iterator[Culprit]:
        pairs = dict.fromkeys(self._pairs(np.flatnonzero(self._bad)))
        for pair in pairs:
            if (back := (pair[1], pair[0])) not in pairs:
                yield Culprit(self._state, "direction", pair, (pair,))
            elif pair < back:
                yield Culprit(self._state, "link", pair, (pair, back))


def _says_something_of(part: _Part, pairs: list[Pair]) -> bool:
    """One link says nothing of a card, and one card's links nothing of a host or the fabric."""
    shared = set(pairs[0]).intersection(*pairs)
    return len(shared) == 1 if part.scope == "card" else not shared


def find_culprits(
    links: Collection[Link], hosts: Sequence[str], only: Mapping[Pair, Collection[str]]
) -> list[Culprit]:
    """`only` gives the operations that showed a link's fault, where the other one was sound."""
    order = {state: number for number, state in enumerate((*FAULTY_STATES, "good"))}
    grade = np.full((len(hosts), len(hosts)), -1)
    loaded = np.zeros(grade.shape, bool)
    for link in links:
        grade[link.source, link.target] = order.get(link.state, -1)
        loaded[link.source, link.target] = "both" in link.gb_s
    showed = np.ones((2, *grade.shape), bool)
    for (source, target), operations in only.items():
        showed[:, source, target] = [operation in operations for operation in _OPERATIONS]
    culprits = []
    for number, state in enumerate(FAULTY_STATES):
        if (in_state := grade == number).any():
            better = (grade > number) & (loaded if state == "congested" else True)
            search = _Search(state, hosts, in_state & showed, better | (in_state & ~showed))
            culprits += search.culprits()
    return culprits
