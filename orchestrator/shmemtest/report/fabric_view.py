"""Arranges the links for the terminal and the page: by rank for a few, by host for many."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from shmemtest.core.cluster import FAULTY_STATES, Link, Pair, ranks_by_host
from shmemtest.core.results import Result
from shmemtest.core.units import numbered, plural

# A table with a column for each rank would be too wide beyond this.
MOST_RANKS_IN_FULL = 16


@dataclass(frozen=True)
class Metric:
    title: str
    test: str
    is_latency: bool = False

    def of(self, link: Link) -> float | None:
        return (link.latency_us if self.is_latency else link.gb_s).get(self.test)

    def worst(self, values: Iterable[float]) -> float | None:
        return (max if self.is_latency else min)(values, default=None)


PUT = Metric("put, GB/s", "put")
LATENCY = Metric("put latency, us", "put", is_latency=True)
METRICS = (PUT, Metric("get, GB/s", "get"), Metric("both ways, GB/s", "both"), LATENCY)


@dataclass(frozen=True)
class Cell:
    """One link, or the worst of the links from one host to another."""

    state: str
    value: float | None
    remark: str


@dataclass(frozen=True)
class Grid:
    metric: Metric
    names: list[str]
    # None where there is no link.
    rows: list[list[Cell | None]]

    @cached_property
    def highest(self) -> float:
        return max([1e-9, *(cell.value or 0 for row in self.rows for cell in row if cell)])


@dataclass(frozen=True)
class Host:
    name: str
    ranks: list[int]
    within: list[Link]
    # From this host to the others.
    outward: list[Link]
    # From or to this host, the worst first.
    bad: list[Link]
    # Whether a finding blames one of its ranks.
    blamed: bool

    @property
    def rank_words(self) -> str:
        return numbered("rank", self.ranks).partition(" ")[2]

    @property
    def untested(self) -> int:
        return sum(link.state == "untested" for link in (*self.within, *self.outward))

    @cached_property
    def figures(self) -> list[str]:
        """In the order of HOST_COLUMNS."""
        return [
            _median_and_worst(metric, links)
            for metric in (PUT, LATENCY)
            for links in (self.within, self.outward)
        ]


HOST_COLUMNS = ("GB/s within", "GB/s outward", "us within", "us outward")


def _median_and_worst(metric: Metric, links: Sequence[Link]) -> str:
    values = [value for link in links if (value := metric.of(link)) is not None]
    return f"{statistics.median(values):.1f} ({metric.worst(values):.1f})" if values else "-"


def _gravity(link: Link) -> int:
    return (*FAULTY_STATES, "untested", "good").index(link.state)


class FabricView:
    def __init__(self, result: Result) -> None:
        self._links: dict[Pair, Link] = {(link.source, link.target): link for link in result.links}
        count = 1 + max((end for pair in self._links for end in pair), default=-1)
        self.ranks = range(max(count, len(result.ranks)))
        self.in_full = len(self.ranks) <= MOST_RANKS_IN_FULL
        self.metrics = [m for m in METRICS if any(m.of(link) is not None for link in result.links)]
        host_of = {seat.rank: seat.host for seat in result.ranks}
        self._by_hosts: dict[tuple[str, str], list[Link]] = defaultdict(list)
        errors = [finding for finding in result.findings if finding.severity == "error"]
        blamed = {rank for finding in errors for rank in finding.culprits or ()}
        # A bad card, a bad host or a lost rank spoils a link of every other host. Those links
        # count only against its own.
        wide = (finding for finding in errors if not finding.rule.endswith(("-link", "-direction")))
        at_fault = {rank for finding in wide for rank in finding.culprits or ()}
        outward, bad = defaultdict(list), defaultdict(list)
        for link in result.links:
            source, target = host_of.get(link.source, ""), host_of.get(link.target, "")
            self._by_hosts[source, target].append(link)
            ends = {link.source, link.target}
            owners = {host_of.get(end, "") for end in ends & at_fault or ends}
            if source != target and (link.state == "good" or source in owners):
                outward[source].append(link)
            for name in owners if link.state in FAULTY_STATES else ():
                bad[name].append(link)
        self.hosts = [
            Host(
                name,
                ranks,
                self._by_hosts[name, name],
                outward[name],
                sorted(bad[name], key=_gravity),
                not blamed.isdisjoint(ranks),
            )
            for name, ranks in ranks_by_host(result.ranks).items()
        ]

    def by_rank(self, ranks: Sequence[int]) -> list[Grid]:
        def cell(metric: Metric, source: int, target: int) -> Cell | None:
            link = self._links.get((source, target))
            return Cell(link.state, metric.of(link), link.detail) if link else None

        return [
            Grid(metric, [*map(str, ranks)], [[cell(metric, s, t) for t in ranks] for s in ranks])
            for metric in self.metrics or [PUT]
        ]

    def by_host(self) -> list[Grid]:
        def cell(metric: Metric, links: list[Link]) -> Cell | None:
            if not links:
                return None
            value = metric.worst(v for link in links if (v := metric.of(link)) is not None)
            bad = sum(link.state in FAULTY_STATES for link in links)
            remark = f"{bad} of {plural(len(links), 'link')} bad" if bad else ""
            return Cell(min(links, key=_gravity).state, value, remark)

        names = [host.name for host in self.hosts]
        return [
            Grid(
                metric, names, [[cell(metric, self._by_hosts[s, t]) for t in names] for s in names]
            )
            for metric in self.metrics or [PUT]
        ]
