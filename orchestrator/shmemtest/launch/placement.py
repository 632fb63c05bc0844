"""Where the ranks run: on which hosts, over which interface, and on which devices."""

import os
import re
import socket
from dataclasses import dataclass, replace
from pathlib import Path

from shmemtest.build.tools import ToolFailed, run_tool
from shmemtest.core.errors import SetupError, UsageError, unknown_name

_MAX_HOSTFILE_BYTES = 1 << 20
# "name", MPICH's "name:4" and Open MPI's "name slots=4". A leading - would be an option to ssh.
_HOST = re.compile(
    r"(?P<name>\w[\w.-]*)(?:\s*:\s*(?P<n>\d{1,4})|\s+slots\s*=\s*(?P<slots>\d{1,4})(?:\s+max[-_]slots\s*=\s*\d+)?)?",
    re.ASCII,
)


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
            return _address_of(self.interface)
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

    def rerun_arguments(self) -> list[str]:
        hosts = ",".join(f"{name}:{slots}" if slots else name for name, slots in self.hosts)
        given = {
            "--hosts": hosts,
            "--interface": self.interface,
            "--devices": ",".join(map(str, self.devices)),
        }
        return [word for option, value in given.items() if value for word in (option, value)]


def slurm_hosts() -> str | None:
    """The nodes of the Slurm allocation that we are in, if it has several, as for --hosts."""
    if os.environ.get("SLURM_JOB_NUM_NODES", "1") == "1":
        return None
    try:
        return ",".join(run_tool(["scontrol", "show", "hostnames"]).split())
    except ToolFailed as error:
        raise SetupError(f"cannot list the allocation's nodes; give --hosts\n{error}") from error


def _address_of(interface: str) -> str:
    import psutil

    interfaces = psutil.net_if_addrs()
    if interface not in interfaces:
        raise UsageError(unknown_name("interface", interface, interfaces))
    for address in interfaces[interface]:
        if address.family == socket.AF_INET:
            return address.address
    raise SetupError(f"interface {interface} has no IPv4 address")


def _parse_hosts(entries: list[tuple[str, str]]) -> tuple[tuple[str, int | None], ...]:
    hosts: dict[str, int | None] = {}
    for origin, text in entries:
        match = _HOST.fullmatch(text.strip())
        slots = match and (match["n"] or match["slots"])
        if not match or (slots and not int(slots)):
            raise UsageError(f"{origin}: {text.strip()!r} is not HOST, HOST:SLOTS or HOST slots=N")
        name, count = match["name"], int(slots) if slots else None
        # As for both MPIs, a host named again gets more slots.
        hosts[name] = (hosts[name] or 1) + (count or 1) if name in hosts else count
    return tuple(hosts.items())


def _hostfile_entries(path: Path) -> list[tuple[str, str]]:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(_MAX_HOSTFILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    if len(text) > _MAX_HOSTFILE_BYTES:
        raise UsageError(f"{path} is larger than 1 MiB")
    lines = (line.partition("#")[0] for line in text.split("\n"))
    entries = [(f"{path}:{number}", line) for number, line in enumerate(lines, 1) if line.strip()]
    if not entries:
        raise UsageError(f"{path} names no host")
    return entries


def _parse_devices(text: str) -> tuple[int, ...]:
    devices: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,3})(?:-(\d{1,3}))?\s*", part, re.ASCII)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise UsageError(f"--devices takes ids and ranges, such as 0,2,4-7, not {text!r}")
        devices += range(int(match[1]), int(match[2] or match[1]) + 1)
    if len(set(devices)) < len(devices):
        raise UsageError(f"--devices {text} names a device twice")
    return tuple(devices)


def parse_placement(
    hosts: str | None, hostfile: Path | None, interface: str | None, devices: str | None
) -> Placement:
    if hosts and hostfile:
        raise UsageError("give --hosts or --hostfile, not both")
    entries = [("--hosts", part) for part in hosts.split(",")] if hosts else []
    if interface:
        _address_of(interface)
    return Placement(
        _parse_hosts(_hostfile_entries(hostfile) if hostfile else entries),
        interface,
        _parse_devices(devices) if devices else (),
    )
