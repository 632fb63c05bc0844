"""Words the survey's culprits as findings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from shmemtest.bringup.culprits import Culprit
from shmemtest.bringup.limits import REACH_WORDS
from shmemtest.core.cluster import FAULTY_STATES, Card, Link, Pair, Seat, ranks_by_host
from shmemtest.core.results import Finding, Kind
from shmemtest.core.units import numbered

# Of one rule. The report's table of links has the rest.
_MOST_FINDINGS = 32

_KINDS: dict[str, Kind] = {
    "hung": "timeout",
    "failed": "crash",
    "dead": "hardware",
    "corrupt": "hardware",
    "slow": "performance",
    "congested": "performance",
}
# For one link, and for several.
_PREDICATES = {
    "hung": ("hangs", "hang"),
    "failed": ("fails", "fail"),
    "dead": ("is dead", "are dead"),
    "corrupt": ("corrupts data", "corrupt data"),
    "slow": ("is slow", "are slow"),
    "congested": ("is slow under load", "are slow under load"),
}
_WAYS = {"from": "from it", "to": "to it", "start": "when it starts the transfer"}
_FIXES = {
    "fabric": "look at what the cards share: the switches, the driver or the SHMEM build",
    "host": "look at what that host's cards share: its board, its uplinks, its power and cooling",
    "card": "check or reseat that card",
    "link": "check its cable and ports",
    "direction": "check its cable and ports",
}


def _which_links(culprit: Culprit, several_hosts: bool) -> str:
    reaches = defaultdict(list)
    for way, reach in culprit.ways:
        reaches[way].append(reach)
    ways = defaultdict(list)
    for way, own in reaches.items():
        ways[f" {REACH_WORDS[own[0]]}" if several_hosts and len(own) == 1 else ""].append(
            _WAYS[way]
        )
    return ", and ".join(" and ".join(words) + where for where, words in ways.items())


def _headline(culprit: Culprit, seats: Sequence[Seat], several_hosts: bool) -> str:
    one, many = _PREDICATES[culprit.state]
    ends = [seats[rank] for rank in culprit.ranks]
    if culprit.scope == "direction":
        return f"the direction from {ends[0]} to {ends[1]} {one}"
    if culprit.scope == "link":
        return f"the link between {ends[0]} and {ends[1]}, both ways, {one}"
    if culprit.scope == "fabric":
        partial = several_hosts and len(culprit.ways) == 1
        return f"every link {REACH_WORDS[culprit.ways[0][1]] + ' ' if partial else ''}{one}"
    part = (
        f"the card of {ends[0]}"
        if culprit.scope == "card"
        else f"host {ends[0].host}, with {numbered('rank', list(culprit.ranks))},"
    )
    links = f"{len(culprit.links)} links {many} {_which_links(culprit, several_hosts)}"
    return f"{part} is at fault: {links}"


def link_findings(
    culprits: Sequence[Culprit], links: Mapping[Pair, Link], seats: Sequence[Seat]
) -> list[Finding]:
    several_hosts = len(ranks_by_host(seats)) > 1
    by_rule = defaultdict(list)
    for culprit in culprits:
        by_rule[f"{culprit.state}-{culprit.scope}"].append(culprit)
    findings = []
    for rule, alike in by_rule.items():
        for culprit in alike[:_MOST_FINDINGS]:
            first = links[culprit.links[0]]
            example = f"{first.source} -> {first.target}: {first.detail}"
            findings.append(
                Finding(
                    _KINDS[culprit.state],
                    rule,
                    f"{_headline(culprit, seats, several_hosts)}\n{example}",
                    fix=_FIXES[culprit.scope],
                    count=len(culprit.links),
                    culprits=list(culprit.ranks),
                )
            )
        if rest := alike[_MOST_FINDINGS:]:
            ranks = sorted({rank for culprit in rest for rank in culprit.ranks})
            message = f"and {len(rest)} more such faults, among {numbered('rank', ranks)}"
            count = sum(len(culprit.links) for culprit in rest)
            findings.append(
                Finding(_KINDS[rest[0].state], rule, message, count=count, culprits=ranks)
            )
    return findings


def card_findings(cards: Sequence[Card], seats: Sequence[Seat]) -> Iterator[Finding]:
    hosts = ranks_by_host(seats)
    bad: dict[tuple[str, str], list[Card]] = defaultdict(list)
    for card in cards:
        if card.state in FAULTY_STATES:
            bad[seats[card.rank].host, card.state].append(card)
    for (host, state), alike in bad.items():
        whole_host = len(hosts) > 1 and len(alike) == len(hosts[host]) > 1
        for group in [alike] if whole_host else [[card] for card in alike]:
            scope = "host" if whole_host else "card"
            part = (
                f"host {host}, in every card,"
                if whole_host
                else f"the card of {seats[group[0].rank]}"
            )
            rule, fault, fix = {
                "corrupt": ("bad-memory", "has bad memory", "read its ECC log; replace it"),
                "slow": ("slow-copy", "copies slowly", "check its PCIe width, clocks and cooling"),
            }.get(state, (f"{state}-{scope}", _PREDICATES[state][0], _FIXES[scope]))
            yield Finding(
                _KINDS[state],
                rule,
                f"{part} {fault}\n{group[0].detail}",
                fix=fix,
                count=len(group),
                culprits=[card.rank for card in group],
            )
