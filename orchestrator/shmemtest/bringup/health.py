"""What the inventory says: versions that differ, and cards that report trouble."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from shmemtest.core.cluster import UNKNOWN, Condition, Inventory, Seat, ranks_by_host
from shmemtest.core.results import Finding
from shmemtest.core.units import numbered

_VERSIONS = {"driver": "driver", "firmware": "firmware", "cann": "CANN", "shmem": "SHMEM"}
_MAKES = {"chip": "chip", "vector_cores": "count of vector cores", "memory_bytes": "memory"}
_MOST_HOSTS_NAMED = 4


def _where(ranks: list[int], seats: Sequence[Seat]) -> str:
    hosts = list(ranks_by_host([seats[rank] for rank in ranks]))
    more = len(hosts) - _MOST_HOSTS_NAMED
    names = ", ".join(hosts[:_MOST_HOSTS_NAMED]) + (f" and {more} more" if more > 0 else "")
    return f"{names} ({numbered('rank', ranks)})"


def differences(inventory: Sequence[Inventory], seats: Sequence[Seat]) -> Iterator[Finding]:
    for field, name in (_VERSIONS | _MAKES).items():
        having = defaultdict(list)
        for card in inventory:
            if (value := getattr(card, field)) != UNKNOWN:
                having[value].append(card.rank)
        if len(having) > 1:
            groups = sorted(having.items(), key=lambda group: -len(group[1]))
            lines = [f"{value} on {_where(ranks, seats)}" for value, ranks in groups]
            is_version = field in _VERSIONS
            yield Finding(
                "hardware",
                "versions-differ" if is_version else "cards-differ",
                "\n".join([f"the {name} is not the same everywhere", *lines]),
                severity="error" if is_version else "warning",
                fix=f"install the same {name} on every host" if is_version else None,
                culprits=sorted(rank for _, ranks in groups[1:] for rank in ranks),
            )


def _health(seat: Seat, condition: Condition, when: str) -> Iterator[Finding]:
    if condition.health not in ("ok", UNKNOWN):
        yield Finding(
            "hardware",
            "unhealthy-card",
            f"{when}, the driver gives the health of {seat} as {condition.health}",
            severity="warning" if condition.health == "warning" else "error",
            fix="`npu-smi info -t health` on that host has the error codes",
            culprits=[seat.rank],
        )


def trouble_before(card: Inventory, seat: Seat) -> Iterator[Finding]:
    yield from _health(seat, card.before, "before the tests")
    if card.before.ecc_uncorrected not in (0, UNKNOWN):
        message = f"{seat} has had {card.before.ecc_uncorrected} uncorrected ECC errors already"
        yield Finding("hardware", "ecc-errors", message, "warning", culprits=[seat.rank])


def trouble_after(card: Inventory, seat: Seat) -> Iterator[Finding]:
    before, after = card.before, card.after
    if after.health != before.health:
        yield from _health(seat, after, "after the tests")
    for sort, old, new in (
        ("uncorrected", before.ecc_uncorrected, after.ecc_uncorrected),
        ("corrected", before.ecc_corrected, after.ecc_corrected),
    ):
        if isinstance(old, int) and isinstance(new, int) and new > old:
            yield Finding(
                "hardware",
                "ecc-errors",
                f"during the tests, the {sort} ECC errors of {seat} rose from {old} to {new}",
                severity="error" if sort == "uncorrected" else "warning",
                fix="`npu-smi info -t ecc` on that host shows the isolated pages",
                culprits=[seat.rank],
            )


def unread(inventory: Sequence[Inventory]) -> Iterator[str]:
    """Notes on what could not be read, and so was not checked."""
    missing: dict[tuple[int, ...], list[str]] = defaultdict(list)
    facts = {name: [getattr(c, field) for c in inventory] for field, name in _VERSIONS.items()}
    facts["health"] = [card.before.health for card in inventory]
    facts["ECC counts"] = [card.before.ecc_uncorrected for card in inventory]
    for name, values in facts.items():
        ranks = (card.rank for card, v in zip(inventory, values, strict=True) if v == UNKNOWN)
        missing[tuple(ranks)].append(name)
    for whose, names in missing.items():
        if whose:
            yield f"unknown for {numbered('rank', list(whose))}, so not checked: {', '.join(names)}"
