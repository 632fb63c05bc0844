"""Where the ranks run: on which hosts, over which interface, and on which devices."""

import socket
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from shmemtest.core.errors import SetupError, UsageError, unknown_name


@dataclass(frozen=True)
class Placement:
    # Each host with its slots; None takes an equal share of the ranks.
    hosts: tuple[tuple[str, int | None], ...] = ()
    interface: str | None = None
    # Logical ids, for the ranks of each host in order.
    devices: tuple[int, ...] = ()
    # A logical id for each rank, when bring-up goes on without some cards.
    pinned: tuple[int, ...] = ()

    @property
    def spans_hosts(self) -> bool:
        return bool(self.hosts)

    def evenly(self) -> "Placement":
        """The same hosts, without their slots."""
        return replace(self, hosts=tuple((name, None) for name, _ in self.hosts))

    def shares(self, ranks: int) -> list[tuple[str, int]]:
        """How many of the ranks each host gets, in order."""
        given = sum(slots for _, slots in self.hosts if slots)
        sharing = sum(slots is None for _, slots in self.hosts)
        if not sharing and given < ranks:
            raise UsageError(f"the hosts have {given} slots, which is too few for {ranks} ranks")
        left, to_share, shares = ranks, max(0, ranks - given), []
        for name, slots in self.hosts:
            if slots is None:
                slots = -(-to_share // sharing)
                to_share, sharing = to_share - slots, sharing - 1
            if taken := min(left, slots):
                shares.append((name, taken))
                left -= taken
        return shares

    def with_slots(self, slots: int) -> "Placement":
        return replace(self, hosts=tuple((name, slots) for name, _ in self.hosts))

    def keeping(self, devices: Mapping[int, int], ranks: int) -> "Placement":
        """For a launch of only some of the ranks, each on its own host and the device given."""
        names = (
            [name for name, share in self.shares(ranks) for _ in range(share)] if self.hosts else []
        )
        hosts = Counter(names[rank] for rank in devices if names)
        return replace(self, hosts=tuple(hosts.items()), pinned=tuple(devices.values()))

    def address(self) -> str:
        """This host's address, as the other hosts are to reach it."""
        chosen = address_of(self.interface) if self.interface else ""
        if chosen and not chosen.startswith("127."):
            return chosen
        for name, _ in self.hosts:
            # Connecting a datagram socket picks the route and sends nothing.
            with socket.socket(type=socket.SOCK_DGRAM) as probe:
                try:
                    probe.connect((name, 9))
                except (OSError, UnicodeError) as error:
                    raise SetupError(f"cannot reach host {name}: {error}") from error
                address: str = probe.getsockname()[0]
                is_here = address.startswith("127.") or address == probe.getpeername()[0]
            if chosen and not is_here:
                raise UsageError(
                    f"--interface {self.interface} is this machine's loopback, which host {name} "
                    "cannot reach; name the interface of the network between the hosts"
                )
            if not chosen and not address.startswith("127."):
                return address
        return chosen or address

    @property
    def hosts_text(self) -> str:
        """As for --hosts."""
        return ",".join(f"{name}:{slots}" if slots else name for name, slots in self.hosts)


def address_of(interface: str) -> str:
    import psutil

    interfaces = psutil.net_if_addrs()
    if interface not in interfaces:
        raise UsageError(unknown_name("interface", interface, interfaces))
    for address in interfaces[interface]:
        if address.family == socket.AF_INET:
            return address.address
    raise SetupError(f"interface {interface} has no IPv4 address")
