"""Where the ranks run: on which hosts, over which interface, and on which devices."""

import socket
from dataclasses import dataclass, replace

from shmemtest.core.errors import SetupError, UsageError, unknown_name


@dataclass(frozen=True)
class Placement:
    # Each host with its slots; None takes an equal share of the ranks.
    hosts: tuple[tuple[str, int | None], ...] = ()
    interface: str | None = None
    # Logical ids, for the ranks of each host in order.
    devices: tuple[int, ...] = ()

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

    def address(self) -> str:
        """This host's address, as the other hosts are to reach it."""
        if self.interface:
            return address_of(self.interface)
        for name, _ in self.hosts:
            # Connecting a datagram socket picks the route and sends nothing.
            with socket.socket(type=socket.SOCK_DGRAM) as probe:
                try:
                    probe.connect((name, 9))
                except (OSError, UnicodeError) as error:
                    raise SetupError(f"cannot reach host {name}: {error}") from error
                address: str = probe.getsockname()[0]
            if not address.startswith("127."):
                break
        return address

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
