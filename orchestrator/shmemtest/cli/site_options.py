"""Options that say where ranks run, and what is to be wrong with the machine."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from shmemtest.core.errors import UsageError
from shmemtest.core.options import MAX_RANKS, Options
from shmemtest.launch.faults import parse_faults
from shmemtest.launch.placement import parse_placement, slurm_hosts

RankCount = Annotated[
    int | None,
    typer.Option("--ranks", metavar="N", min=1, max=MAX_RANKS, help="Default: one per device."),
]
Hosts = Annotated[
    str | None, typer.Option("--hosts", metavar="HOST[:SLOTS],...", help="Run on these hosts.")
]
Hostfile = Annotated[
    Path | None, typer.Option("--hostfile", metavar="FILE", help="--hosts, one on a line.")
]
Interface = Annotated[
    str | None, typer.Option("--interface", metavar="NAME", help="Network interface between hosts.")
]
Devices = Annotated[
    str | None,
    typer.Option("--devices", metavar="IDS", help="Devices of each host, such as 0,2,4-7."),
]
Inject = Annotated[
    list[str] | None,
    typer.Option("--inject", metavar="FAULT", help="Plant a fault in the model: dead-link:2:5."),
]


def placed(
    options: Options,
    hosts: str | None,
    hostfile: Path | None,
    interface: str | None,
    devices: str | None = None,
    inject: list[str] | None = None,
) -> Options:
    if inject and options.backend != "cpu":
        raise UsageError("--inject plants faults in the CPU model, and needs --backend cpu")
    # The model is at home on one host, so it leaves it only when told how.
    if not hosts and not hostfile and (options.backend == "ascend" or interface):
        hosts = slurm_hosts()
    placement = parse_placement(hosts, hostfile, interface, devices)
    return replace(options, placement=placement, faults=parse_faults(inject or ()))
