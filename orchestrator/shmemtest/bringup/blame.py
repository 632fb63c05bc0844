"""Names the culprit behind bad links: a card, a link, or one direction of one."""

from collections.abc import Sequence

from shmemtest.bringup.links import Link
from shmemtest.core.results import Finding, Kind
from shmemtest.launch.devices import DeviceRow

_KINDS: dict[str, Kind] = {"hung": "timeout", "failed": "crash"}
_ADJECTIVES = {"corrupt": "corrupts data", "hung": "hangs", "failed": "fails"}


def _finding(
    scope: str, subject: str, links: Sequence[Link], ranks: list[int], fix: str
) -> Finding:
    first = links[0]
    state = _ADJECTIVES.get(first.state, f"is {first.state}")
    message = f"{subject} {state}\n{first.source} -> {first.target}: {first.detail}"
    kind = _KINDS.get(first.state, "wrong-value")
    return Finding(
        kind, f"{first.state}-{scope}", message, fix=fix, count=len(links), culprits=ranks
    )


def blame(links: Sequence[Link], table: Sequence[DeviceRow]) -> list[Finding]:
    def card(rank: int) -> str:
        return f"rank {rank} (device {table[rank]['physical_device']} on {table[rank]['host']})"

    bad = {
        (link.source, link.target): link for link in links if link.state not in ("good", "untested")
    }
    if len(links) > 2 and len(bad) == len(links):
        fix = "look at what the cards share: the switch, the driver or the SHMEM build"
        return [_finding("fabric", "every link", links, [], fix)]
    findings, explained = [], set()
    # With two ranks a row is a single link, which says nothing of the card.
    for rank in range(len(table)) if len(table) > 2 else ():
        ways = {
            way: pairs
            for way, end in (("from", 0), ("to", 1))
            if len(pairs := [pair for pair in bad if pair[end] == rank]) == len(table) - 1
        }
        if ways:
            pairs = [pair for row in ways.values() for pair in row]
            subject = f"the card of {card(rank)} is at fault: every link {' and '.join(ways)} it"
            findings.append(
                _finding(
                    "card",
                    subject,
                    [bad[pair] for pair in pairs],
                    [rank],
                    "check or reseat that card",
                )
            )
            explained.update(pairs)
    for (source, target), link in bad.items():
        if (source, target) in explained:
            continue
        back = (target, source)
        if back in bad and back not in explained:
            subject = f"the link between {card(source)} and {card(target)}, both ways,"
            findings.append(
                _finding(
                    "link",
                    subject,
                    [link, bad[back]],
                    [source, target],
                    "check its cable and ports",
                )
            )
            explained.add(back)
        else:
            subject = f"the direction from {card(source)} to {card(target)}"
            findings.append(
                _finding(
                    "direction", subject, [link], [source, target], "check its cable and ports"
                )
            )
    return findings
