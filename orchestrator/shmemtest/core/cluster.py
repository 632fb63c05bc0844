"""What bring-up learns about cards and links, as the reports draw it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Final, Literal

# Bring-up tests every pair, so its time and its report grow with the square of this.
MAX_BRINGUP_RANKS = 1024

UNKNOWN: Final = "unknown"
Reading = int | Literal["unknown"]

# From the worst down. A link that is in several of them has the first.
FAULTY_STATES = ("hung", "failed", "dead", "corrupt", "slow", "congested")
State = Literal["untested", "good", "hung", "failed", "dead", "corrupt", "slow", "congested"]
Pair = tuple[int, int]


@dataclass(frozen=True)
class Seat:
    """Where a rank runs."""

    rank: int
    host: str
    logical_device: int
    physical_device: Reading
    soc: str

    def __str__(self) -> str:
        device = (
            f"logical device {self.logical_device}"
            if self.physical_device == UNKNOWN
            else f"device {self.physical_device}"
        )
        return f"rank {self.rank} ({device} on {self.host})"


@dataclass
class Link:
    """The way that data takes: the source's put to the target, and the target's get."""

    source: int
    target: int
    state: State = "untested"
    detail: str = ""
    # By "put" and "get", and "both" for a put while the target puts back.
    gb_s: dict[str, float] = field(default_factory=dict)
    latency_us: dict[str, float] = field(default_factory=dict)


@dataclass
class Card:
    """The tests that concern one card."""

    rank: int
    state: State = "untested"
    detail: str = ""
    # By the keys of CARD_SPEEDS.
    gb_s: dict[str, float] = field(default_factory=dict)


CARD_SPEEDS = {
    "to_device": "a copy from the host",
    "to_host": "a copy to the host",
    "memory": "a copy within device memory",
    "all_pairs": "sending while all pairs send at once",
}


@dataclass(frozen=True)
class Condition:
    # As npu-smi words it: ok, warning, alarm or critical.
    health: str = UNKNOWN
    ecc_corrected: Reading = UNKNOWN
    ecc_uncorrected: Reading = UNKNOWN
    temperature_c: Reading = UNKNOWN


@dataclass(frozen=True)
class Inventory:
    rank: int
    chip: str = UNKNOWN
    cube_cores: Reading = UNKNOWN
    vector_cores: Reading = UNKNOWN
    memory_bytes: Reading = UNKNOWN
    driver: str = UNKNOWN
    firmware: str = UNKNOWN
    cann: str = UNKNOWN
    shmem: str = UNKNOWN
    pci_id: str = UNKNOWN
    before: Condition = Condition()
    after: Condition = Condition()


def ranks_by_host(seats: Iterable[Seat]) -> dict[str, list[int]]:
    hosts: dict[str, list[int]] = {}
    for seat in seats:
        hosts.setdefault(seat.host, []).append(seat.rank)
    return hosts
