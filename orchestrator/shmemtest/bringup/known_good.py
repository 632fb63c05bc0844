"""Takes a known-good machine's speeds from its report."""

import statistics
from collections import defaultdict
from collections.abc import Sequence

from shmemtest.bench.baseline import EarlierReport
from shmemtest.bringup.limits import KnownGood, reach
from shmemtest.core.cluster import Seat, ranks_by_host
from shmemtest.core.errors import UsageError
from shmemtest.core.units import format_bytes


def check_known_good(report: EarlierReport, name: str, link_bytes: int) -> None:
    if report.status != "passed":
        raise UsageError(f"{name} is of a bring-up that did not pass, so it is no baseline")
    if report.link_bytes not in (None, link_bytes):
        raise UsageError(
            f"{name} was measured with a --link-size of {format_bytes(report.link_bytes or 0)}; "
            "pass the same"
        )
    ends = (end for link in report.links for end in (link.source, link.target))
    if not all(0 <= end < len(report.ranks) for end in ends):
        raise UsageError(f"{name} has links between ranks that it does not list")


def known_good(
    report: EarlierReport, name: str, seats: Sequence[Seat], memory_bytes: int
) -> KnownGood:
    hosts = [seat.host for seat in report.ranks]
    same_layout = [*ranks_by_host(report.ranks).values()] == [*ranks_by_host(seats).values()]
    speeds: dict[tuple[str, str], list[float]] = defaultdict(list)
    for link in report.links:
        for test, speed in link.gb_s.items():
            speeds[reach(hosts, link.source, link.target), test].append(speed)
    for card in report.cards:
        for test, speed in card.gb_s.items():
            # A card's speeds depend on its number of peers, and on the size of its copies.
            if same_layout if test == "all_pairs" else report.memory_bytes == memory_bytes:
                speeds["card", test].append(speed)
    return KnownGood(
        name,
        {key: statistics.median(values) for key, values in speeds.items()},
        {(link.source, link.target): link for link in report.links if same_layout},
    )
