"""Reads a placement from the options, a hostfile or Slurm."""

import os
import re
from pathlib import Path

from shmemtest.core.errors import SetupError, UsageError
from shmemtest.core.files import read_limited
from shmemtest.core.placement import Placement, address_of
from shmemtest.core.tools import ToolFailed, run_tool

_MAX_HOSTFILE_BYTES = 1 << 20
# "name", MPICH's "name:4" and Open MPI's "name slots=4". A leading - would be an option to ssh.
_HOST = re.compile(
    r"(?P<name>\w[\w.-]*)(?:\s*:\s*(?P<n>\d{1,4})|\s+slots\s*=\s*(?P<slots>\d{1,4})(?:\s+max[-_]slots\s*=\s*\d+)?)?",
    re.ASCII,
)


def slurm_hosts() -> str | None:
    """The nodes of the Slurm allocation that we are in, if it has several, as for --hosts."""
    if os.environ.get("SLURM_JOB_NUM_NODES", "1") == "1":
        return None
    try:
        return ",".join(run_tool(["scontrol", "show", "hostnames"]).split())
    except ToolFailed as error:
        raise SetupError(f"cannot list the allocation's nodes; give --hosts\n{error}") from error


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
    text = read_limited(path, _MAX_HOSTFILE_BYTES).decode("utf-8-sig", "replace")
    lines = (line.partition("#")[0] for line in text.splitlines())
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
        address_of(interface)
    return Placement(
        _parse_hosts(_hostfile_entries(hostfile) if hostfile else entries),
        interface,
        _parse_devices(devices) if devices else (),
    )
